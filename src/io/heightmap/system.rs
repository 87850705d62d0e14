//! Tells reference systems apart, with no database of them. Two differ if they differ in something that both state.

use std::path::Path;

use super::geo_keys::{DOUBLES_TAG, GeoKeys, PROJECTED, VERTICAL};
use super::units::Units;
use super::wkt::Wkt;
use crate::base::{Error, Result};
use crate::ground::Anchor;

#[derive(Clone, Copy)]
enum Aspect {
    Code,
    Units,
    Zone,
    Heights,
    HeightUnit,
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

    pub fn of_geo_keys(keys: &GeoKeys) -> Self {
        let horizontal = keys.horizontal_code();
        let parameters = keys.entries().filter(|entry| (PROJECTED + 1..VERTICAL).contains(&entry[0]));
        let parameters = parameters.filter_map(|entry| match entry[1] {
            0 => Some(entry[3].into()),
            DOUBLES_TAG => keys.doubles.get(usize::from(entry[3])).copied(),
            _ => None,
        });
        let definition = match horizontal {
            Some(code) => Some(format!("EPSG:{code}")),
            None => keys.value(PROJECTED).and_then(|_| described(parameters.collect())),
        };
        (Self::default().with_code(horizontal.map(u32::from)).with(Aspect::GeoKeys, definition))
            .with(Aspect::Heights, keys.code(VERTICAL).map(|code| format!("heights of EPSG:{code}")))
    }

    /// Well-known text, or a code such as `EPSG:4326`.
    pub fn of_prj(prj: &[u8]) -> Self {
        let wkt = Wkt::new(prj);
        let (text, code) = (wkt.text(), wkt.code());
        let Some(own) = wkt.horizontal() else { return Self::default().with_code(code) };
        let name = own.split(',').next().unwrap_or_default();
        let zone = name.split_once("UTMZONE").map(|(_, zone)| zone).filter(|zone| zone.ends_with(['N', 'S']));
        let numbers = ["SPHEROID[", "PARAMETER["].into_iter().flat_map(|key| own.split(key).skip(1));
        let numbers = numbers.filter_map(|rest| rest.split([',', ']']).nth(1)?.parse().ok());
        let mut numbers: Vec<f64> = numbers.filter(|&number| number != 0.0 && number != 1.0).collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        (Self::default().with(Aspect::Zone, zone.map(|zone| format!("UTM zone {zone}"))).with_code(code))
            .with(Aspect::WellKnownText, described(numbers).filter(|_| text.contains("GEOGCS[")))
            .with_units(Units::of_prj(prj).is_ok_and(|units| units.in_degrees))
    }

    /// Ground that is not georeferenced is in no units of a map.
    pub fn of_ground_at(self, anchor: Anchor) -> Self {
        let height_unit = match anchor.height_unit() as f32 {
            1.0 => "one unit across and up".into(),
            unit => format!("heights of {unit} times its unit across"),
        };
        match anchor.is_north_up() {
            true => self.with_units(anchor.is_geographic()).with(Aspect::HeightUnit, Some(height_unit)),
            false => self,
        }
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
