//! A grid of heights in delimited text or a `.npy` array.

use super::HeightmapOptions;
use super::raster::{Meaning, Raster};
use crate::error::{Error, Result};
use crate::field::Heightfield;
use crate::io::Table;

const COORDINATES: [&str; 9] = ["x", "y", "z", "easting", "northing", "lon", "lat", "longitude", "latitude"];

pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Heightfield> {
    let mut table = Table::new(bytes, options.dialect, &COORDINATES)?;
    if COORDINATES.iter().filter(|name| !table.columns_named(name).is_empty()).count() >= 2 {
        return Err(Error::input(
            "its header names coordinates, so it is a list of points, not a grid of heights",
        ));
    }
    // Every value ends as f32, so a nodata mark is matched at that precision.
    let mut raster = Raster::new(Meaning { is_single: true, ..Meaning::default() }, options)?;
    let (mut row, mut rows) = (Vec::new(), 0);
    while table.next_row()? {
        row.clear();
        for column in 0..table.width() {
            row.push(table.number(column)?);
        }
        raster.extend(row.iter().copied())?;
        rows += 1;
    }
    raster.finish([table.width() as u64, rows], None)
}
