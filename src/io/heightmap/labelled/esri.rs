//! ESRI's header: a keyword and a value on each line. What it leaves out is taken as GDAL takes it.

use super::{Keys, Label, strides};
use crate::base::{Error, Result};
use crate::io::heightmap::georeference::{Claim, Georeference};
use crate::io::heightmap::raster::Meaning;
use crate::io::heightmap::units::Units;
use crate::io::sample::{Kind, SampleType};
use crate::io::text::{filled_lines, words};

pub(super) fn keys(text: &[u8]) -> Option<Keys> {
    let pair = |line: Vec<u8>| {
        let mut words = words(&line).map(|word| String::from_utf8_lossy(word).to_lowercase());
        Some((words.next()?, words.find(|word| word != "=")?))
    };
    Some(Keys(filled_lines(text).filter_map(pair).collect())).filter(|keys| keys.text("ncols").is_some())
}

pub(super) fn label(keys: &Keys, extension: &str, length: u64) -> Result<Label> {
    let (size, bands) = (keys.size(["ncols", "nrows"])?, keys.count("nbands")?.unwrap_or(1).max(1));
    let (nodata, skip) =
        (keys.number("nodata_value")?.or(keys.number("nodata")?), keys.count("skipbytes")?.unwrap_or(0));
    let (bits, initial) = (keys.count("nbits")?, |name| keys.text(name).and_then(|text| text.chars().next()));
    let bits_by_length = 8 * (length.saturating_sub(skip) / (size[0] * size[1]) / bands);
    let kind = match initial("pixeltype") {
        Some('f') => Kind::Float,
        Some('s') => Kind::Signed,
        Some(_) => Kind::Unsigned,
        None if (extension == "flt" && bits.is_none_or(|bits| bits == 32))
            || (bits.is_none() && bits_by_length == 32) =>
        {
            Kind::Float
        }
        None if nodata.is_some_and(|nodata| nodata < 0.0) => Kind::Signed,
        None => Kind::Unsigned,
    };
    let bits = bits.unwrap_or(if kind == Kind::Float { 32 } else { bits_by_length });
    let sample =
        SampleType::new(kind, bits.min(128) as usize, !matches!(initial("byteorder"), Some('i' | 'l')))?;

    let layout = keys.text("layout").unwrap_or("bil");
    let [across, down] = strides(layout, size[0], bands, sample)?;
    let padded = keys.count(if layout == "bsq" { "bandrowbytes" } else { "totalrowbytes" })?;
    let meaning = Meaning { nodata, ..Meaning::default() };
    let in_degrees = keys.text("projection") == Some("geographic");
    let claim = Claim::new(georeference(keys, size[1])?, Units { in_degrees, ..Units::default() });
    Ok(Label { size, claim, meaning, sample, skip, strides: [across, padded.unwrap_or(0).max(down)] })
}

fn georeference(keys: &Keys, rows: u64) -> Result<Option<Georeference>> {
    let step = |name| Ok::<_, Error>(keys.number(name)?.or(keys.number("cellsize")?));
    let steps = [step("xdim")?, step("ydim")?];
    let [dx, dy] = steps.map(|step| step.unwrap_or(1.0));
    let centre = |centre, corner, step: f64| {
        Ok::<_, Error>(keys.number(centre)?.or(keys.number(corner)?.map(|corner| corner + step / 2.0)))
    };
    let west = keys.number("ulxmap")?.or(centre("xllcenter", "xllcorner", dx)?);
    let south = centre("yllcenter", "yllcorner", dy)?;
    let north = south.map(|south| south + dy * (rows - 1) as f64).or(keys.number("ulymap")?);
    let is_placed = west.or(north).or(steps[0]).or(steps[1]).is_some();
    Ok(is_placed.then(|| Georeference::new([west, north].map(|at| at.unwrap_or(0.5)), [dx, -dy])))
}
