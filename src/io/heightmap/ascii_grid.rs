//! ESRI's ASCII grid.

use std::collections::HashMap;

use super::HeightmapOptions;
use super::raster::{Georeference, Meaning, Raster};
use crate::error::{Count, Error, Result};
use crate::field::Heightfield;
use crate::io::text::{Lines, quoted, ungrouped_number, words};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

pub fn is_one(bytes: &[u8]) -> bool {
    let (Ok(mut lines), mut line) = (Lines::new(bytes), Vec::new()) else { return false };
    next_line(&mut lines, &mut line).is_ok_and(|found| found && key(&line).is_some())
}

pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Heightfield> {
    let (mut lines, mut line) = (Lines::new(bytes)?, Vec::new());
    let at = |error: Error, lines: &Lines| error.at(format_args!("line {}", lines.number));

    let mut header = Header(HashMap::new());
    while next_line(&mut lines, &mut line)?
        && let Some(key) = key(&line)
    {
        let value = ungrouped_number(words(&line).nth(1).unwrap_or_default());
        header.0.insert(key, value.map_err(|error| at(error, &lines))?);
    }
    let size = [header.count("ncols")?, header.count("nrows")?];
    let (count, georeference) = (Heightfield::sample_count(size)?, header.georeference(size[1])?);

    let meaning =
        Meaning { nodata: header.0.get("nodata_value").copied(), is_single: true, ..Meaning::default() };
    let mut raster = Raster::new(meaning, options)?;
    while !line.is_empty() {
        let values: Result<Vec<_>> = words(&line).map(ungrouped_number).collect();
        raster.extend(values.map_err(|error| at(error, &lines))?.into_iter())?;
        if raster.len() > count {
            let message =
                format!("{} goes past the header's {} x {} samples", quoted(&line), size[0], size[1]);
            return Err(at(Error::input(message), &lines));
        }
        next_line(&mut lines, &mut line)?;
    }
    if raster.len() < count {
        return Err(Error::input(format!(
            "the header promises {} x {} = {} samples, but the file ends after {}",
            size[0],
            size[1],
            Count(count),
            Count(raster.len())
        )));
    }
    raster.finish(size, Some(georeference))
}

/// Skips blank lines and comments. Leaves `line` empty at the end of the file.
fn next_line(lines: &mut Lines, line: &mut Vec<u8>) -> Result<bool> {
    loop {
        line.clear();
        if !lines.append_next(line)? {
            return Ok(false);
        } else if !matches!(line.trim_ascii(), [] | [b'#', ..]) {
            return Ok(true);
        }
    }
}

fn key(line: &[u8]) -> Option<&'static str> {
    let word = words(line).next()?;
    KEYS.into_iter().find(|key| word.eq_ignore_ascii_case(key.as_bytes()))
}

struct Header(HashMap<&'static str, f64>);

impl Header {
    fn get(&self, key: &str) -> Result<f64> {
        self.0.get(key).copied().ok_or_else(|| Error::input(format!("the header has no {key}")))
    }

    fn count(&self, key: &str) -> Result<u64> {
        match self.get(key)? {
            value if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
            value => Err(Error::input(format!("{key} is {value}, which is no count"))),
        }
    }

    fn georeference(&self, rows: u64) -> Result<Georeference> {
        let step = |key| match self.get(key).or_else(|_| self.get("cellsize"))? {
            step if step > 0.0 => Ok(step),
            step => Err(Error::input(format!("the cell size is {step}; it must be positive"))),
        };
        let centre = |centre, corner, step: f64| {
            self.get(centre).or_else(|_| self.get(corner).map(|at| at + step / 2.0))
        };
        let (dx, dy) = (step("dx")?, step("dy")?);
        let (west, south) = (centre("xllcenter", "xllcorner", dx)?, centre("yllcenter", "yllcorner", dy)?);
        Ok(Georeference { first: [west, south + dy * (rows - 1) as f64], step: [dx, -dy], in_degrees: false })
    }
}
