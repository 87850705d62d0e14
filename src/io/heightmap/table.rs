//! A grid of heights in delimited text or a `.npy` array.

use std::io::Cursor;

use super::HeightmapOptions;
use super::raster::{Grid, Meaning, Raster};
use crate::base::{Error, Result};
use crate::io::Table;

const COORDINATES: [&str; 9] = ["x", "y", "z", "easting", "northing", "lon", "lat", "longitude", "latitude"];

pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let mut table =
        Table::seekable(Cursor::new(bytes), options.dialect, &COORDINATES)?.with_every_column_read();
    if COORDINATES.iter().filter(|name| !table.columns_named(name).is_empty()).count() >= 2 {
        return Err(Error::input(
            "its header names coordinates, so it is a list of points, not a grid of heights; \
             if that line is a title, pass over it with ",
        )
        .option("dialect.skip"));
    }
    // Every value ends as f32, so a nodata mark is matched at that precision.
    let mut raster = Raster::new(Meaning { is_single: true, ..Meaning::default() }, options)?;
    // R and pandas leave the corner empty, and number the rows under it.
    let has_labels = matches!(
        table.header(),
        Some([corner, names @ ..]) if corner.is_empty() && !names.iter().any(Vec::is_empty)
    );
    let columns = usize::from(has_labels)..table.width();
    let (mut row, mut rows) = (Vec::new(), 0);
    while table.next_row().map_err(in_dialect)? {
        row.clear();
        for column in columns.clone() {
            row.push(table.number(column).map_err(in_dialect)?);
        }
        raster.extend(row.iter().copied())?;
        rows += 1;
    }
    raster.finish([columns.len() as u64, rows], None)
}

fn in_dialect(error: Error) -> Error {
    error.within("dialect")
}
