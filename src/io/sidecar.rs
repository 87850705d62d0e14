//! The JSON file beside a heightmap, which says what the heightmap cannot. `docs/heightmaps.md` defines it.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::bake::{Certificate, Gap};
use crate::base::{Error, Result};
use crate::ground::{Diagonals, Engine};
use crate::io::number::Number;
use crate::io::text::quoted;
use crate::io::{SampleType, file, json};

const MOST_WARNINGS: usize = 8;

/// The JSON file beside a heightmap: how to read it and, for a bake, its certificate. Its text is what it displays.
///
/// Any key may be left out, and others are passed over with a warning.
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
    /// A unit of height in units of the map, or in metres if those are degrees.
    pub(super) height_unit: Option<f64>,
    pub(super) xyz: Option<bool>,
    pub(super) bake: Option<BakeRecord>,
    pub(super) warnings: Vec<Error>,
}

/// The keys that any file may have in a world file, those of heightmaps alone, and those that are a record.
pub(super) const FOR_ANY_FILE: [&str; 3] = ["up", "height_scale", "height_offset"];
pub(super) const FOR_HEIGHTMAPS: [&str; 12] = [
    "width",
    "height",
    "origin",
    "spacing",
    "degrees",
    "height_unit",
    "layout",
    "diagonal",
    "sample_type",
    "nodata",
    "engine",
    "xyz",
];
pub(super) const RECORD: [&str; 14] = [
    "format",
    "fit",
    "max_above",
    "max_below",
    "max_above_at",
    "max_below_at",
    "is_bound",
    "either_diagonal",
    "holes",
    "bridged_hole_at",
    "tile",
    "import",
    "recipe",
    "crc32",
];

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
    /// `None` for the JSON of some other tool, which has no `format`.
    ///
    /// # Errors
    /// It is not JSON, is of a later format, or has a wrong value.
    pub fn parse(text: &[u8]) -> Result<Option<Self>> {
        let all = json::parse_value(&file::unmarked(text));
        Self::from_json(&all.map_err(|why| Error::because("it is not JSON", why))?)
    }

    pub(super) fn from_json(all: &Value) -> Result<Option<Self>> {
        match all.get("format").map(|format| (format, format.as_f64())) {
            None => return Ok(None),
            Some((_, Some(1.0))) => {}
            Some((_, Some(other))) => {
                return Err(Error::input(format!("its format is {other}, and this version reads only 1")));
            }
            Some((other, None)) => {
                let other = quoted(other.as_str().map_or(other.to_string(), String::from).as_bytes());
                return Err(Error::input(format!("\"format\" is {other}, which is no number; it must be 1")));
            }
        }
        let layout: Value = get::<serde_json::Map<_, _>>(all, "layout")?.into_iter().flatten().collect();
        let known = [&FOR_ANY_FILE[..], &FOR_HEIGHTMAPS, &RECORD].concat();
        let warnings = unknown_keys(all, &known).chain(unknown_keys(&layout, &["fastest", "rows"]));
        let size = match (get(all, "width")?, get(all, "height")?) {
            (Some(width), Some(height)) => Some([width, height]),
            (None, None) => None,
            _ => return Err(Error::input("\"width\" and \"height\" count samples, and are given together")),
        };
        let is_length = |length: &f64| (1e-6..1e6).contains(length);
        let (spacing, height_unit) = (get::<[f64; 2]>(all, "spacing")?, get(all, "height_unit")?);
        if spacing.is_some_and(|spacing| spacing.iter().any(|&step| step <= 0.0)) {
            return Err(Error::input("\"spacing\" must be two positive numbers"));
        } else if !height_unit.iter().all(is_length) {
            return Err(Error::input("\"height_unit\" must be from 1e-6 to 1e6"));
        }
        Ok(Some(Self {
            size,
            origin: get(all, "origin")?,
            spacing,
            diagonals: named(all, "diagonal")?,
            z_up: choice(all, "up", &["y"], &["z"])?,
            sample_type: named(all, "sample_type")?,
            nodata: get(all, "nodata")?,
            height_scale: get(all, "height_scale")?,
            height_offset: get(all, "height_offset")?,
            engine: named(all, "engine")?,
            is_column_major: choice(&layout, "fastest", &["x"], &["y", "z"])?,
            rows_descend: choice(&layout, "rows", &["+y", "+z"], &["-y", "-z"])?,
            in_degrees: get(all, "degrees")?,
            height_unit,
            xyz: get(all, "xyz")?,
            bake: BakeRecord::parse(all)?,
            warnings: warnings.take(MOST_WARNINGS).collect(),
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
            height_unit: self.height_unit.or(other.height_unit),
            xyz: self.xyz.or(other.xyz),
            bake: other.bake,
            warnings: other.warnings,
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
        let bridged = self.certificate().and_then(|certificate| certificate.bridged_hole());
        let rare = [
            ("height_unit", json!(self.height_unit)),
            ("xyz", json!(self.xyz)),
            ("bridged_hole_at", json!(bridged.map(|place| place.map(number)))),
        ];
        let rare = rare.into_iter().filter(|(_, value)| !value.is_null());
        rest.into_iter().chain(rare).for_each(|(key, value)| all[key] = value);
        writeln!(f, "{all:#}")
    }
}

impl BakeRecord {
    /// `None` unless it is whole.
    fn parse(all: &Value) -> Result<Option<Self>> {
        let gap = |side: &str| {
            let (distance, place) = (get(all, &format!("max_{side}"))?, get(all, &format!("max_{side}_at"))?);
            Ok::<_, Error>(distance.map(|distance| (distance, place)))
        };
        let (above, below, is_bound) = (gap("above")?, gap("below")?, get(all, "is_bound")?);
        let (fit, either_diagonal, holes) =
            (get(all, "fit")?, get(all, "either_diagonal")?, get(all, "holes")?);
        let (tile, bridged) = (get(all, "tile")?, get(all, "bridged_hole_at")?);
        let (recipe, crc32) = (get(all, "recipe")?, get(all, "crc32")?);
        let settings = get::<serde_json::Map<_, _>>(all, "import")?.unwrap_or_default();
        let setting = |name: &String| Ok((name.clone(), get(&all["import"], name)?.unwrap_or_default()));
        let import = settings.keys().map(setting).collect::<Result<_>>()?;
        let whole = || {
            let certificate = Certificate::recorded([above?, below?], is_bound?, bridged);
            let (fit, either_diagonal, holes) = (fit?, either_diagonal?, holes?);
            Some(Self {
                fit,
                certificate,
                either_diagonal,
                holes,
                tile,
                import,
                recipe: recipe?,
                crc32: crc32?,
            })
        };
        Ok(whole())
    }
}

/// Each with the key that it may have been meant for.
pub(super) fn unknown_keys<'a>(object: &'a Value, known: &'a [&str]) -> impl Iterator<Item = Error> + 'a {
    let keys = object.as_object().into_iter().flat_map(|all| all.keys());
    keys.filter(|key| !known.contains(&key.as_str())).map(|wrong| {
        let start: String = wrong.to_lowercase().chars().take(40).collect();
        let hint = match known.iter().map(|key| (strsim::damerau_levenshtein(&start, key), key)).min() {
            Some((distance, key)) if 3 * distance <= key.len() + 1 => format!("is it {key:?}?"),
            _ => {
                let listed = known.iter().copied().filter(|key| !RECORD[1..].contains(key));
                format!("the keys are {}", Vec::from_iter(listed).join(", "))
            }
        };
        Error::input(format!("there is no key {}; {hint}", quoted(wrong.as_bytes())))
    })
}

pub(super) fn get<'a, T: Deserialize<'a>>(object: &'a Value, key: &str) -> Result<Option<T>> {
    Option::deserialize(&object[key]).map_err(|why| Error::because(&format!("{key:?}"), why))
}

fn named<T: FromStr<Err = Error>>(object: &Value, key: &str) -> Result<Option<T>> {
    get::<&str>(object, key)?
        .map(|name| name.parse().map_err(|error: Error| error.at(format_args!("{key:?}"))))
        .transpose()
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
