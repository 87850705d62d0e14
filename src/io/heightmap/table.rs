//! Delimited text or a `.npy` array: a grid of heights, or the points of one.

use std::io::Cursor;

use super::HeightmapOptions;
use super::georeference::Claim;
use super::raster::{Grid, Meaning, Raster};
use super::units::Units;
use super::xyz::Lattice;
use crate::base::{Count, Error, Result, memory};
use crate::io::Table;

const IN_DEGREES: [&str; 4] = ["lon", "long", "lng", "longitude"];
const COORDINATES: [&[&str]; 3] = [
    &["x", "easting", "east", "lon", "long", "lng", "longitude"],
    &["y", "northing", "north", "lat", "latitude"],
    &["z", "elevation", "elev", "altitude", "alt", "height"],
];

pub fn read(bytes: &[u8], extension: &str, options: &HeightmapOptions) -> Result<Grid> {
    let table = Table::seekable(Cursor::new(bytes), options.dialect, &COORDINATES.concat())?;
    let named =
        COORDINATES.map(|names| names.iter().find_map(|name| table.columns_named(name).first().copied()));
    let is_named = named.iter().flatten().count() >= 2;
    let sidecar = options.sidecar.clone().unwrap_or_default();
    let is_narrow = options.claimed_size().is_some_and(|[width, _]| width == 3) && !is_named;
    let settled = options.xyz.or(sidecar.xyz).or(sidecar.bake.map(|_| false)).or(is_narrow.then_some(false));
    match settled.or((is_named || extension == "xyz").then_some(true)) {
        Some(true) => points(table, named, options),
        None if table.width() == 3 => either(table, options),
        _ => heights(table, options),
    }
}

fn points(mut table: Table, named: [Option<usize>; 3], options: &HeightmapOptions) -> Result<Grid> {
    let mut spare = (0..table.width()).filter(|column| !named.contains(&Some(*column)));
    let [Some(x), Some(y), Some(z)] = named.map(|column| column.or_else(|| spare.next())) else {
        return Err(Error::input("it is a list of points without heights, which is no terrain"));
    };
    let in_degrees = IN_DEGREES.iter().any(|name| table.columns_named(name).contains(&x));
    let points = rows(&mut table, [x, y, z])?;
    let is_y_named = !table.columns_named("y").is_empty();
    let y_up = || Lattice::of(&points, 1).filter(|lattice| is_y_named && lattice.is_beyond_chance());
    let lattice = options.z_up.filter(|&z_up| !z_up).and_then(|_| y_up()).or_else(|| Lattice::of(&points, 2));
    let lattice = lattice.or_else(y_up).ok_or_else(|| {
        Error::input(
            "it is a list of points that are not those of a grid; make one of it with: ogr2ogr -oo X_POSSIBLE_NAMES=x,field_1 \
             -oo Y_POSSIBLE_NAMES=y,field_2 -oo Z_POSSIBLE_NAMES=z,field_3 POINTS.fgb CSV:IN && \
             gdal_grid -a linear:radius=0:nodata=-9999 POINTS.fgb OUT.tif",
        )
    })?;
    lattice.read(Units { in_degrees, ..Units::default() }, options)
}

/// Three columns, of which nothing is said.
fn either(table: Table, options: &HeightmapOptions) -> Result<Grid> {
    if has_labels(&table) {
        return heights(table, options);
    }
    let points = rows(&mut table.with_every_column_read(), [0, 1, 2])?;
    if let Some(lattice) = Lattice::of(&points, 2).filter(Lattice::is_beyond_chance) {
        return lattice.read(Units::default(), options);
    }
    let warning = "its three columns are read as heights, since the first two are no lattice of x and y; settle it with ";
    options.notes.warn(Error::input(warning).option("xyz"));
    let mut raster = Raster::new(MEANING, options)?;
    raster.extend(points.as_flattened().iter().copied())?;
    raster.finish([3, points.len() as u64], Claim::none())
}

fn rows(table: &mut Table, columns: [usize; 3]) -> Result<Vec<[f64; 3]>> {
    let mut points = Vec::new();
    while table.next_row().map_err(in_dialect)? {
        let [x, y, z] = columns.map(|column| table.number(column).map_err(in_dialect));
        points
            .try_reserve(1)
            .map_err(|_| memory::none_for(format_args!("over {} points", Count(points.len()))))?;
        points.push([x?, y?, z?]);
    }
    Ok(points)
}

/// Every value ends as f32, so a nodata mark is matched at that precision.
const MEANING: Meaning = Meaning { scale: None, offset: None, nodata: None, is_single: true, is_tiff: false };

/// R and pandas leave the corner empty, and number the rows under it.
fn has_labels(table: &Table) -> bool {
    matches!(table.header(), Some([corner, names @ ..]) if corner.is_empty() && !names.iter().any(Vec::is_empty))
}

fn heights(table: Table, options: &HeightmapOptions) -> Result<Grid> {
    let (mut table, mut raster) = (table.with_every_column_read(), Raster::new(MEANING, options)?);
    let columns = usize::from(has_labels(&table))..table.width();
    let (mut row, mut size) = (Vec::new(), [columns.len() as u64, 0]);
    while table.next_row().map_err(in_dialect)? {
        row.clear();
        for column in columns.clone() {
            row.push(table.number(column).map_err(in_dialect)?);
        }
        raster.extend(row.iter().copied())?;
        size[1] += 1;
    }
    if options.is_column_major() && size[1] > 0 {
        raster.transpose(size[0]);
        size.reverse();
    }
    raster.finish(size, Claim::none())
}

fn in_dialect(error: Error) -> Error {
    error.within("dialect")
}
