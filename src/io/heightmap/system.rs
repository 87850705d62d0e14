//! Tells reference systems apart, with no database of them. Two differ if they differ in something that both state.

use std::path::Path;

use super::prj;
use crate::base::{Error, Result};
use crate::ground::Anchor;
use crate::io::file;

const USER_DEFINED: u16 = 32767;
const DOUBLES_TAG: u16 = 34736;
/// Geo keys.
const MODEL: u16 = 1024;
const GEOGRAPHIC: u16 = 2048;
const PROJECTED: u16 = 3072;
const VERTICAL: u16 = 4096;

#[derive(Clone, Copy)]
enum Aspect {
    Code,
    Units,
    Zone,
    Heights,
    /// The whole definition, which is comparable only within one notation.
    GeoKeys,
    WellKnownText,
}

const ASPECTS: usize = Aspect::WellKnownText as usize + 1;

/// Each aspect in words that follow "is in".
#[derive(Clone, Default)]
pub struct System([Option<String>; ASPECTS]);

impl System {
    pub fn wgs_84() -> Self {
        Self::default().with_code(Some(4326)).with_units(true)
    }

    pub fn of_geo_keys(keys: &[u16], doubles: &[f64]) -> Self {
        let entries = || keys.chunks_exact(4).skip(1);
        let value = |key| entries().find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3]);
        let code = |key| value(key).filter(|code| !matches!(*code, 0 | USER_DEFINED));
        let horizontal = code(if value(MODEL) == Some(2) { GEOGRAPHIC } else { PROJECTED });
        let parameters = entries().filter(|entry| (PROJECTED + 1..VERTICAL).contains(&entry[0]));
        let parameters = parameters.filter_map(|entry| match entry[1] {
            0 => Some(entry[3].into()),
            DOUBLES_TAG => doubles.get(usize::from(entry[3])).copied(),
            _ => None,
        });
        let definition = match horizontal {
            Some(code) => Some(format!("EPSG:{code}")),
            None => value(PROJECTED).and_then(|_| described(parameters.collect())),
        };
        (Self::default().with_code(horizontal.map(u32::from)).with(Aspect::GeoKeys, definition))
            .with(Aspect::Heights, code(VERTICAL).map(|code| format!("heights of EPSG:{code}")))
    }

    /// Well-known text, or a code such as `EPSG:4326`.
    pub fn of_prj(prj: &[u8]) -> Self {
        let text = String::from_utf8_lossy(&file::unmarked(prj)).to_uppercase().replace(['_', '"'], "");
        let text: String = text.split_whitespace().collect();
        if let Some(code) = text.strip_prefix("EPSG:") {
            return Self::default().with_code(code.parse().ok());
        }
        let Some(own) =
            ["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS["].iter().find_map(|key| node(&text, key))
        else {
            return Self::default();
        };
        // A node's own authority is its last child.
        let last = own.strip_suffix(']').and_then(|own| own.rsplit_once('['));
        let last = last.filter(|(before, _)| before.ends_with(",AUTHORITY") || before.ends_with(",ID"));
        let code = last.and_then(|(_, child)| child.strip_prefix("EPSG,")?.parse().ok());

        let name = own.split(',').next().unwrap_or_default();
        let zone = name.split_once("UTMZONE").map(|(_, zone)| zone).filter(|zone| zone.ends_with(['N', 'S']));
        let numbers = ["SPHEROID[", "PARAMETER["].into_iter().flat_map(|key| own.split(key).skip(1));
        let numbers = numbers.filter_map(|rest| rest.split([',', ']']).nth(1)?.parse().ok());
        let mut numbers: Vec<f64> = numbers.filter(|&number| number != 0.0 && number != 1.0).collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        (Self::default().with(Aspect::Zone, zone.map(|zone| format!("UTM zone {zone}"))).with_code(code))
            .with(Aspect::WellKnownText, described(numbers).filter(|_| text.contains("GEOGCS[")))
            .with_units(prj::is_in_degrees(prj))
    }

    /// Ground that is not georeferenced is in no units of a map.
    pub fn of_ground_at(self, anchor: Anchor) -> Self {
        if anchor.is_north_up() { self.with_units(anchor.is_geographic()) } else { self }
    }

    fn with_units(self, in_degrees: bool) -> Self {
        self.with(Aspect::Units, Some(if in_degrees { "degrees" } else { "projected units" }.into()))
    }

    fn with_code(self, code: Option<u32>) -> Self {
        // A `.prj` from ESRI has no code, but names its zone.
        let zone = code.and_then(|code| match code {
            32601..=32660 | 26901..=26923 | 25828..=25838 => Some(format!("UTM zone {}N", code % 100)),
            32701..=32760 => Some(format!("UTM zone {}S", code % 100)),
            _ => None,
        });
        self.with(Aspect::Code, code.map(|code| format!("EPSG:{code}"))).with(Aspect::Zone, zone)
    }

    fn with(mut self, aspect: Aspect, words: Option<String>) -> Self {
        self.0[aspect as usize] = words.or(self.0[aspect as usize].take());
        self
    }
}

/// What is between the brackets of the first node that starts with `key`.
fn node<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let (inside, mut depth) = (text.split_once(key)?.1, 1);
    let is_end = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    };
    Some(&inside[..inside.find(is_end)?])
}

/// Programs round parameters differently.
fn described(parameters: Vec<f64>) -> Option<String> {
    let rounded: Vec<_> = parameters.into_iter().map(|value| (value as f32).to_string()).collect();
    (!rounded.is_empty()).then(|| format!("a system with the parameters {}", rounded.join(", ")))
}

/// The system of several files: each aspect, and the first file that stated it.
#[derive(Clone, Default)]
pub struct Agreement([Option<(String, String)>; ASPECTS]);

impl Agreement {
    pub fn of(system: System, path: &Path) -> Self {
        Self(system.0.map(|words| Some((words?, path.display().to_string()))))
    }

    pub fn add(&mut self, other: &Self) -> Result<()> {
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            match (&*ours, theirs) {
                (Some((system, file)), Some((other, other_file))) if system != other => {
                    return Err(Error::input(format!(
                        "{other_file} is in {other}, but {file} is in {system}; \
                         bring them into one reference system with: gdalwarp -t_srs SYSTEM IN.tif OUT.tif"
                    )));
                }
                (None, _) => ours.clone_from(theirs),
                _ => {}
            }
        }
        Ok(())
    }
}
