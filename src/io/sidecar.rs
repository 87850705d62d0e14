//! The JSON file beside a heightmap, which says what the heightmap cannot. `docs/formats.md` defines it.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::bake::{Certificate, Gap};
use crate::base::{Error, Result};
use crate::ground::{Diagonals, Engine};
use crate::io::number::Number;
use crate::io::{SampleType, file, json};

/// The JSON file beside a heightmap: how to read it and, for a bake, its certificate. Its text is what it displays.
///
/// Any key may be left out, and others are passed over.
#[derive(Clone, Debug, Default)]
pub struct Sidecar {
    pub(super) size: Option<[u32; 2]>,
    pub(super) origin: Option<[f64; 2]>,
    pub(super) spacing: Option<[f64; 2]>,
    pub(super) diagonals: Option<Diagonals>,
    pub(super) z_up: Option<bool>,
    pub(super) sample_type: Option<SampleType>,
    pub(super) nodata: Option<f64>,
    pub(super) height_scale: Option<f64>,
    pub(super) height_offset: Option<f64>,
    pub(super) engine: Option<Engine>,
    /// Whether a raw file goes column by column.
    pub(super) is_column_major: Option<bool>,
    /// Whether the second horizontal coordinate falls from row to row, as a northing does.
    pub(super) rows_descend: Option<bool>,
    pub(super) in_degrees: Option<bool>,
    pub(super) bake: Option<BakeRecord>,
}

/// What a bake adds. Reading the heightmap needs none of it.
#[derive(Clone, Debug)]
pub(super) struct BakeRecord {
    pub fit: String,
    pub certificate: Certificate,
    pub either_diagonal: bool,
    pub holes: u64,
    pub tile: Option<[u32; 2]>,
    pub import: Vec<(String, String)>,
    /// A hash of all that decided the file's bytes, and their checksum.
    pub recipe: String,
    pub crc32: String,
}

impl Sidecar {
    /// `None` for the JSON of some other tool, which has no format number.
    ///
    /// # Errors
    /// It is not JSON, is of a later format, or has a wrong value.
    pub fn parse(text: &[u8]) -> Result<Option<Self>> {
        let all = json::parse_value(&file::unmarked(text));
        Self::from_json(&all.map_err(|why| Error::because("it is not JSON", why))?)
    }

    pub(super) fn from_json(all: &Value) -> Result<Option<Self>> {
        match all["format"].as_f64() {
            None => return Ok(None),
            Some(1.0) => {}
            Some(other) => {
                return Err(Error::input(format!("its format is {other}, and this version reads only 1")));
            }
        }
        let layout: Value = get::<serde_json::Map<_, _>>(all, "layout")?.into_iter().flatten().collect();
        Ok(Some(Self {
            size: get(all, "width")?.zip(get(all, "height")?).map(Into::into),
            origin: get(all, "origin")?,
            spacing: get(all, "spacing")?,
            diagonals: named(all, "diagonal")?,
            z_up: choice(all, "up", &["y"], &["z"])?,
            sample_type: named(all, "sample_type")?,
            nodata: get(all, "nodata")?,
            height_scale: get(all, "height_scale")?,
            height_offset: get(all, "height_offset")?,
            engine: named(all, "engine").unwrap_or_default(),
            is_column_major: choice(&layout, "fastest", &["x"], &["y", "z"])?,
            rows_descend: choice(&layout, "rows", &["+y", "+z"], &["-y", "-z"])?,
            in_degrees: get(all, "degrees")?,
            bake: BakeRecord::parse(all),
        }))
    }

    /// With the other's values for the keys that it lacks.
    pub(super) fn over(&self, other: Self) -> Self {
        Self {
            size: self.size.or(other.size),
            origin: self.origin.or(other.origin),
            spacing: self.spacing.or(other.spacing),
            diagonals: self.diagonals.or(other.diagonals),
            z_up: self.z_up.or(other.z_up),
            sample_type: self.sample_type.or(other.sample_type),
            nodata: self.nodata.or(other.nodata),
            height_scale: self.height_scale.or(other.height_scale),
            height_offset: self.height_offset.or(other.height_offset),
            engine: self.engine.or(other.engine),
            is_column_major: self.is_column_major.or(other.is_column_major),
            rows_descend: self.rows_descend.or(other.rows_descend),
            in_degrees: self.in_degrees.or(other.in_degrees),
            bake: other.bake,
        }
    }

    /// How far the heightmap lies from what it was baked from.
    pub fn certificate(&self) -> Option<Certificate> {
        self.bake.as_ref().map(|bake| bake.certificate)
    }

    /// How many samples of a bake have no ground under them.
    pub fn holes(&self) -> Option<u64> {
        self.bake.as_ref().map(|bake| bake.holes)
    }

    /// What to type into the importer of the engine that it was baked for, under that engine's names.
    pub fn import_settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.bake.iter().flat_map(|bake| &bake.import).map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl fmt::Display for Sidecar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |value: f64| Number::Double(value + 0.0).json();
        let [up, second] = if self.z_up == Some(true) { ["z", "y"] } else { ["y", "z"] };
        let mut all = json!({
            "format": 1,
            "width": self.size.map(|[width, _]| width),
            "height": self.size.map(|[_, height]| height),
            "origin": self.origin.map(|origin| origin.map(number)),
            "spacing": self.spacing.map(|spacing| spacing.map(number)),
            "degrees": self.in_degrees,
            "diagonal": self.diagonals.map(|pattern| pattern.to_string()),
            "up": self.z_up.map(|_| up),
            "sample_type": self.sample_type.map(SampleType::name),
            "layout": {
                "fastest": if self.is_column_major == Some(true) { second } else { "x" },
                "rows": self.rows_descend.map(|descend| format!("{}{second}", if descend { '-' } else { '+' })),
            },
            "nodata": self.nodata.map(number),
            "height_scale": self.height_scale.map(number),
            "height_offset": self.height_offset.map(number),
        });
        let engine = ("engine", json!(self.engine.map(|engine| engine.to_string())));
        let rest = match &self.bake {
            None => vec![engine],
            Some(bake @ BakeRecord { certificate, .. }) => {
                let at = |gap: Gap| json!(gap.place().map(|place| place.map(number)));
                vec![
                    ("fit", json!(bake.fit)),
                    ("max_above", number(certificate.above().distance())),
                    ("max_above_at", at(certificate.above())),
                    ("max_below", number(certificate.below().distance())),
                    ("max_below_at", at(certificate.below())),
                    ("is_bound", json!(certificate.is_bound())),
                    ("either_diagonal", json!(bake.either_diagonal)),
                    ("holes", json!(bake.holes)),
                    ("tile", json!(bake.tile)),
                    engine,
                    ("import", json!(self.engine.map(|_| Value::from_iter(self.import_settings())))),
                    ("recipe", json!(bake.recipe)),
                    ("crc32", json!(bake.crc32)),
                ]
            }
        };
        rest.into_iter().for_each(|(key, value)| all[key] = value);
        writeln!(f, "{all:#}")
    }
}

impl BakeRecord {
    fn parse(all: &Value) -> Option<Self> {
        let gap = |side: &str| {
            Some((all[format!("max_{side}")].as_f64()?, get(all, &format!("max_{side}_at")).ok()?))
        };
        let text = |value: &Value| value.as_str().map(String::from);
        let import = all["import"].as_object().into_iter().flatten();
        Some(Self {
            fit: text(&all["fit"])?,
            certificate: Certificate::recorded([gap("above")?, gap("below")?], all["is_bound"].as_bool()?),
            either_diagonal: all["either_diagonal"].as_bool()?,
            holes: all["holes"].as_u64()?,
            tile: get(all, "tile").ok()?,
            import: import.map(|(name, value)| Some((name.clone(), text(value)?))).collect::<Option<_>>()?,
            recipe: text(&all["recipe"])?,
            crc32: text(&all["crc32"])?,
        })
    }
}

pub(super) fn get<'a, T: Deserialize<'a>>(object: &'a Value, key: &str) -> Result<Option<T>> {
    Option::deserialize(&object[key]).map_err(|why| Error::because(&format!("{key:?}"), why))
}

fn named<T: FromStr<Err = Error>>(object: &Value, key: &str) -> Result<Option<T>> {
    get::<&str>(object, key)?.map(str::parse).transpose()
}

pub(super) fn choice(object: &Value, key: &str, no: &[&str], yes: &[&str]) -> Result<Option<bool>> {
    match get::<&str>(object, key)?.map(str::to_lowercase).as_deref() {
        Some(text) if !no.contains(&text) && !yes.contains(&text) => Err(Error::input(format!(
            "{key:?} is {text:?}; it must be one of {}",
            [no, yes].concat().join(", ")
        ))),
        text => Ok(text.map(|text| yes.contains(&text))),
    }
}
