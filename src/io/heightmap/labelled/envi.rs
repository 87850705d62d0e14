//! ENVI's header: `name = value`, where a value in braces may take several lines.

use super::{Keys, Label, strides};
use crate::base::{Error, Result};
use crate::io::file;
use crate::io::heightmap::georeference::{Claim, Georeference};
use crate::io::heightmap::raster::Meaning;
use crate::io::heightmap::units::{Units, length_named};
use crate::io::sample::{Kind, SampleType};
use crate::io::text::ungrouped_number;

pub(super) fn keys(text: &[u8]) -> Option<Keys> {
    let text = String::from_utf8_lossy(&file::unmarked(text)).into_owned();
    let (mut rest, mut keys) = (text.trim_start().strip_prefix("ENVI")?, Keys(Default::default()));
    while let Some((before, after)) = rest.split_once('=') {
        let after = after.trim_start_matches([' ', '\t']);
        let ends: &[char] = if after.starts_with('{') { &['}'] } else { &['\n', '\r'] };
        let value;
        (value, rest) = after.split_once(ends).unwrap_or((after, ""));
        let name = before.rsplit(['\n', '\r']).next().unwrap_or(before).trim();
        keys.0.insert(name.to_lowercase().replace('_', " "), value.trim().into());
    }
    Some(keys)
}

pub(super) fn label(keys: &Keys) -> Result<Label> {
    let refused =
        |what: &str| Error::input(format!("{what} is not supported; run: gdal_translate IN OUT.tif"));
    let (kind, bits) = match keys.count("data type")?.unwrap_or(1) {
        1 => (Kind::Unsigned, 8),
        2 => (Kind::Signed, 16),
        3 => (Kind::Signed, 32),
        4 => (Kind::Float, 32),
        5 => (Kind::Float, 64),
        12 => (Kind::Unsigned, 16),
        13 => (Kind::Unsigned, 32),
        14 => (Kind::Signed, 64),
        15 => (Kind::Unsigned, 64),
        other => return Err(refused(&format!("the data type {other}"))),
    };
    let is_set = |name: &&str| keys.text(name).is_some_and(|text| text.contains(|c| matches!(c, '1'..='9')));
    if let Some(name) = ["file compression", "major frame offsets", "geo points"].into_iter().find(is_set) {
        return Err(refused(name));
    }
    let (size, sample) =
        (keys.size(["samples", "lines"])?, SampleType::new(kind, bits, is_set(&"byte order"))?);
    let [scale, offset, nodata] =
        ["data gain values", "data offset values", "data ignore value"].map(|name| keys.number(name));
    let strides = strides(
        keys.text("interleave").unwrap_or("bsq"),
        size[0],
        keys.count("bands")?.unwrap_or(1),
        sample,
    )?;
    let meaning = Meaning { scale: scale?, offset: offset?, nodata: nodata?, ..Meaning::default() };
    Ok(Label {
        size,
        claim: claim(keys)?,
        meaning,
        sample,
        skip: keys.count("header offset")?.unwrap_or(0),
        strides,
    })
}

/// The projection, a pixel counted from 1, that pixel's outer corner on the map, the steps, and then more.
fn claim(keys: &Keys) -> Result<Claim> {
    let Some(text) = keys.text("map info").map(str::to_lowercase) else { return Ok(Claim::none()) };
    let items: Vec<_> = text.trim_start_matches('{').split(',').map(str::trim).collect();
    let number = |text: &&str| ungrouped_number(text.as_bytes()).map_err(|error| error.at("map info"));
    let [column, row, x, y, dx, dy] =
        items.iter().skip(1).take(6).map(number).collect::<Result<Vec<_>>>()?[..]
    else {
        return Err(Error::input("map info has fewer than seven values"));
    };
    let named = |name: &str| items.iter().find_map(|item| item.strip_prefix(name));
    let first = [x + (1.5 - column) * dx, y - (1.5 - row) * dy];
    let georeference = match named("rotation=").as_ref().map(number).transpose()?.unwrap_or(0.0).abs() {
        0.0 => Georeference::new(first, [dx, -dy]),
        // So GDAL writes rows that run north.
        180.0 => Georeference::new([first[0], first[1] + dy], [dx, dy]),
        _ => {
            return Err(Error::input(
                "a rotation in an ENVI header is not supported; run: gdalwarp IN OUT.tif",
            ));
        }
    };
    let system =
        keys.text("coordinate system string").map(|text| Units::of_prj(text.as_bytes())).transpose()?;
    let across = named("units=").and_then(length_named);
    let own = Units { in_degrees: items[0].starts_with("geographic"), across, up: None };
    Ok(Claim::new(Some(georeference), system.unwrap_or_default().or(own)))
}
