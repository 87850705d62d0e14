//! The JSON file beside a heightmap, which says what the heightmap cannot. `docs/formats.md` defines it.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value;

use crate::base::{Error, Result};
use crate::ground::{Diagonals, Engine};
use crate::io::{SampleType, file, json};

/// Any key may be left out, and others are passed over.
#[derive(Clone, Debug, Default)]
pub struct Sidecar {
    pub size: Option<[u32; 2]>,
    pub origin: Option<[f64; 2]>,
    pub spacing: Option<[f64; 2]>,
    pub diagonals: Option<Diagonals>,
    pub z_up: Option<bool>,
    pub sample_type: Option<SampleType>,
    pub nodata: Option<f64>,
    pub height_scale: Option<f64>,
    pub height_offset: Option<f64>,
    pub engine: Option<Engine>,
    /// Whether a raw file goes column by column.
    pub is_column_major: bool,
    /// Whether the second horizontal coordinate falls from row to row, as a northing does.
    pub rows_descend: Option<bool>,
    pub in_degrees: Option<bool>,
}

impl Sidecar {
    /// `None` for the JSON of some other tool, which has no format number.
    pub fn parse(text: &[u8]) -> Result<Option<Self>> {
        let all = json::parse_value(&file::unmarked(text));
        let all = all.map_err(|why| Error::input(format!("it is not JSON: {why}")))?;
        match all["format"].as_f64() {
            None => return Ok(None),
            Some(1.0) => {}
            Some(other) => {
                return Err(Error::input(format!("its format is {other}, and this version reads only 1")));
            }
        }
        let layout: Value = get::<serde_json::Map<_, _>>(&all, "layout")?.into_iter().flatten().collect();
        Ok(Some(Self {
            size: get(&all, "width")?.zip(get(&all, "height")?).map(Into::into),
            origin: get(&all, "origin")?,
            spacing: get(&all, "spacing")?,
            diagonals: named(&all, "diagonal")?,
            z_up: choice(&all, "up", &["y"], &["z"])?,
            sample_type: named(&all, "sample_type")?,
            nodata: get(&all, "nodata")?,
            height_scale: get(&all, "height_scale")?,
            height_offset: get(&all, "height_offset")?,
            engine: named(&all, "engine").unwrap_or_default(),
            is_column_major: choice(&layout, "fastest", &["x"], &["y", "z"])?.unwrap_or(false),
            rows_descend: choice(&layout, "rows", &["+y", "+z"], &["-y", "-z"])?,
            in_degrees: get(&all, "degrees")?,
        }))
    }
}

fn get<'a, T: Deserialize<'a>>(object: &'a Value, key: &str) -> Result<Option<T>> {
    Option::deserialize(&object[key]).map_err(|why| Error::input(format!("{key:?}: {why}")))
}

fn named<T: FromStr<Err = Error>>(object: &Value, key: &str) -> Result<Option<T>> {
    get::<&str>(object, key)?.map(str::parse).transpose()
}

fn choice(object: &Value, key: &str, no: &[&str], yes: &[&str]) -> Result<Option<bool>> {
    match get::<&str>(object, key)?.map(str::to_lowercase).as_deref() {
        Some(text) if !no.contains(&text) && !yes.contains(&text) => Err(Error::input(format!(
            "{key:?} is {text:?}; it must be one of {}",
            [no, yes].concat().join(", ")
        ))),
        text => Ok(text.map(|text| yes.contains(&text))),
    }
}
