//! The text of a world file. `docs/world-files.md` defines it.

use std::path::Path;

use serde_json::{Map, Value};

use super::place::Place;
use crate::base::{Count, Error, Result};
use crate::io::mesh::Smoothing;
use crate::io::sidecar::{FOR_ANY_FILE, FOR_HEIGHTMAPS, RECORD, choice, get, unknown_keys};
use crate::io::text::quoted;
use crate::io::{Encoding, Sidecar, file, json};

/// For a name with those of the world files round it.
pub const MAX_NAME_BYTES: usize = 1024;

const PLACING: [&str; 6] = ["file", "name", "translation", "rotation", "scale", "layers"];
const FOR_MESHES: [&str; 2] = ["subdivide", "limit_tolerance"];
const FOR_PICTURES: [&str; 1] = ["encoding"];

pub struct Manifest {
    pub z_up: Option<bool>,
    pub parts: Vec<Entry>,
}

pub struct Entry {
    pub file: String,
    pub name: Option<String>,
    /// In the world file's own axes.
    pub place: Place,
    pub layers: Option<u32>,
    pub keys: Keys,
}

/// How a part's file is read.
#[derive(Default)]
pub struct Keys {
    pub sidecar: Sidecar,
    pub encoding: Option<Encoding>,
    pub subdivide: Smoothing,
    /// As they were given, in the order of their names.
    given: Map<String, Value>,
}

pub fn json_of(path: &Path) -> Result<Value> {
    let bytes = std::fs::read(path)?;
    json::parse_value(&file::unmarked(&file::content(&bytes, path)?))
        .map_err(|why| Error::because("it is not JSON", why))
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let all = json_of(path)?;
        if let Some(other) = all["format"].as_f64().filter(|&format| format != 1.0) {
            return Err(Error::input(format!("its format is {other}, and this version reads only 1")));
        }
        check_keys(&all, &["format", "up", "parts"])?;
        get::<u32>(&all, "format")?.ok_or_else(|| Error::input("it has no \"format\", which must be 1"))?;
        let parts = all["parts"].as_array().filter(|parts| !parts.is_empty());
        let parts = parts.ok_or_else(|| Error::input("\"parts\" must be a list of one part or more"))?;
        let entry = |(number, part)| Entry::parse(part).map_err(at_part(number));
        Ok(Self {
            z_up: choice(&all, "up", &["y"], &["z"])?,
            parts: parts.iter().enumerate().map(entry).collect::<Result<_>>()?,
        })
    }
}

pub fn at_part(number: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("parts[{number}]"))
}

impl Entry {
    fn parse(part: &Value) -> Result<Self> {
        let reading = [&FOR_ANY_FILE[..], &FOR_MESHES, &FOR_HEIGHTMAPS, &FOR_PICTURES].concat();
        let all = check_keys(part, &[&PLACING[..], &reading, &RECORD].concat())?;
        if !part["layout"].is_null() {
            check_keys(&part["layout"], &["fastest", "rows"]).map_err(|error| error.at("\"layout\""))?;
        }
        let is_given = |(key, value): &(&String, &Value)| reading.contains(&key.as_str()) && !value.is_null();
        let mut given: Map<_, _> =
            all.iter().filter(is_given).map(|(key, value)| (key.clone(), value.clone())).collect();
        given.sort_keys();
        let as_sidecar = given
            .clone()
            .into_iter()
            .filter(|(key, _)| key != "encoding" && !FOR_MESHES.contains(&key.as_str()))
            .chain([("format".into(), 1.into())])
            .collect();
        let encoding = choice(part, "encoding", &["terrarium"], &["terrain-rgb"])?;
        let keys = Keys {
            sidecar: Sidecar::from_json(&as_sidecar)?.unwrap_or_default(),
            encoding: encoding.map(|is_rgb| if is_rgb { Encoding::TerrainRgb } else { Encoding::Terrarium }),
            subdivide: match (part["subdivide"] == "limit", get(part, "limit_tolerance")?) {
                (true, tolerance) => Smoothing::Limit(tolerance),
                (false, None) if part["subdivide"].is_string() => {
                    return Err(Error::input("\"subdivide\" must be a number of levels, or \"limit\""));
                }
                (false, None) => Smoothing::Levels(get(part, "subdivide")?.unwrap_or(0)),
                (false, Some(_)) => {
                    return Err(Error::input("\"limit_tolerance\" needs \"subdivide\": \"limit\""));
                }
            },
            given,
        };

        let unmoved = Place::default();
        let place = Place {
            translation: get::<[f64; 3]>(part, "translation")?.map_or(unmoved.translation, Into::into),
            rotation: get(part, "rotation")?.unwrap_or(unmoved.rotation),
            scale: get::<[f64; 3]>(part, "scale")?.map_or(unmoved.scale, Into::into),
            ..unmoved
        };
        place.linear()?;
        let file = get::<String>(part, "file")?.filter(|file| !file.is_empty());
        let file = file.ok_or_else(|| Error::input("it has no \"file\""))?;
        Ok(Self { file, name: get(part, "name")?, place, layers: get(part, "layers")?, keys })
    }
}

impl Keys {
    /// Two parts whose keys have the same text read a file alike.
    pub fn text(&self) -> String {
        Value::from(self.given.clone()).to_string()
    }

    pub fn check_for_mesh(&self) -> Result<()> {
        self.refuse(&[&FOR_HEIGHTMAPS[..], &FOR_PICTURES].concat(), "is for heightmaps, and this is a mesh")
    }

    pub fn check_for_heightmap(&self) -> Result<()> {
        self.refuse(&FOR_MESHES, "is for meshes, and this is not one")
    }

    pub fn check_for_world(&self) -> Result<()> {
        let all = [&FOR_ANY_FILE[..], &FOR_MESHES, &FOR_HEIGHTMAPS, &FOR_PICTURES].concat();
        self.refuse(&all, "cannot be given for a world file; put it in that file")
    }

    fn refuse(&self, keys: &[&str], why: &str) -> Result<()> {
        let given = keys.iter().find(|&&key| self.given.contains_key(key));
        given.map_or(Ok(()), |key| Err(Error::input(format!("{key:?} {why}"))))
    }
}

pub fn checked_name(name: String) -> Result<String> {
    if name.len() <= MAX_NAME_BYTES {
        return Ok(name);
    }
    Err(Error::too_large(format!(
        "the name {} is over {} bytes",
        quoted(name.as_bytes()),
        Count(MAX_NAME_BYTES)
    )))
}

fn check_keys<'a>(object: &'a Value, known: &[&str]) -> Result<&'a Map<String, Value>> {
    let all = object.as_object().ok_or_else(|| Error::input("it must be a JSON object, in braces"))?;
    unknown_keys(object, known).next().map_or(Ok(all), Err)
}
