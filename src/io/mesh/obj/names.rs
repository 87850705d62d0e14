//! The name of an OBJ's face: its group, else its material, else its object.

/// What exporters write where there is no group or no material.
const PLACEHOLDERS: [&str; 4] = ["default", "off", "(null)", "None"];

#[derive(Default)]
pub struct Names {
    group: String,
    material: String,
    object: String,
}

impl Names {
    /// Takes a `g`, `usemtl` or `o` statement, as it was `written`.
    pub fn set(&mut self, keyword: &[u8], written: &[u8]) {
        let name = written.trim_ascii().get(keyword.len()..).unwrap_or_default().trim_ascii();
        let name = match str::from_utf8(name) {
            Ok(name) => name.into(),
            Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(name).0.into_owned(),
        };
        let unless_placeholder =
            |name: String| if PLACEHOLDERS.contains(&name.as_str()) { String::new() } else { name };
        match keyword {
            b"g" => self.group = unless_placeholder(name),
            b"usemtl" => self.material = unless_placeholder(name),
            // A group is a part of the object before.
            _ => (self.object, self.group) = (name, String::new()),
        }
    }

    pub fn current(&self) -> &str {
        [&self.group, &self.material].into_iter().find(|name| !name.is_empty()).unwrap_or(&self.object)
    }
}
