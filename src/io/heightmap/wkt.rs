//! Well-known text, as far as it takes to find a node in it.

use crate::io::file;

/// In upper case, without spaces, quotes or underscores, in which programs differ.
pub struct Wkt(String);

impl Wkt {
    pub fn new(prj: &[u8]) -> Self {
        let text = String::from_utf8_lossy(&file::unmarked(prj)).to_uppercase().replace(['_', '"'], "");
        Self(text.split_whitespace().collect())
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// What is between the brackets of the first node that starts with the first of the keys that any does.
    pub fn node(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| {
            let (inside, mut depth) = (self.0.split_once(key)?.1, 1);
            let is_end = |c: char| {
                depth += i64::from(c == '[') - i64::from(c == ']');
                depth == 0
            };
            Some(&inside[..inside.find(is_end)?])
        })
    }

    /// The horizontal system. A projected one holds the geographic one that it is made from.
    pub fn horizontal(&self) -> Option<&str> {
        self.node(&["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS["])
    }

    /// That system's number in EPSG's register.
    pub fn code(&self) -> Option<u32> {
        if let Some(code) = self.0.strip_prefix("EPSG:") {
            return code.parse().ok();
        }
        // A node's own authority is its last child.
        let (before, child) = self.horizontal()?.strip_suffix(']')?.rsplit_once('[')?;
        (before.ends_with(",AUTHORITY") || before.ends_with(",ID")).then_some(())?;
        child.strip_prefix("EPSG,")?.parse().ok()
    }
}
