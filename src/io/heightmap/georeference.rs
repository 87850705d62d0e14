//! Where a raster says that it lies, itself or through its companions.

use super::beside::Role;
use super::units::Units;
use super::{HeightmapOptions, aux_xml};
use crate::base::{Error, Result};
use crate::io::text::{filled_lines, ungrouped_number, words};

#[derive(Clone, Copy)]
pub struct Georeference {
    /// The centre of the first stored sample.
    pub first: [f64; 2],
    /// East from one column to the next, and north from one stored row to the next.
    pub step: [f64; 2],
    /// East from one row to the next, and north from one column to the next.
    pub skew: [f64; 2],
}

impl Georeference {
    pub const NORTH_UP: Self = Self::new([0.0; 2], [1.0, -1.0]);

    pub const fn new(first: [f64; 2], step: [f64; 2]) -> Self {
        Self { first, step, skew: [0.0; 2] }
    }

    /// From GDAL's six numbers, which start at the first pixel's outer corner.
    pub fn of_gdal([x, dx, x_per_row, y, y_per_column, dy]: [f64; 6]) -> Self {
        let first = [x + 0.5 * (dx + x_per_row), y + 0.5 * (dy + y_per_column)];
        Self { first, step: [dx, dy], skew: [x_per_row, y_per_column] }
    }

    pub fn of_gdal_text(text: &str) -> Result<Self> {
        let numbers =
            text.split(',').map(|word| word.trim().parse().ok().filter(|value: &f64| value.is_finite()));
        let numbers = numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
        numbers.map(Self::of_gdal).ok_or_else(|| Error::input("its GeoTransform is not six finite numbers"))
    }

    fn of_world_file(bytes: &[u8]) -> Result<Option<Self>> {
        let numbers = filled_lines(bytes).flat_map(|line| Vec::from_iter(words(&line).map(ungrouped_number)));
        match numbers.take(6).collect::<Result<Vec<_>>>()?[..] {
            [dx, y_per_column, x_per_row, dy, x, y] => {
                Ok(Some(Self { first: [x, y], step: [dx, dy], skew: [x_per_row, y_per_column] }))
            }
            _ => Err(Error::input("a world file has six numbers, one on each line")),
        }
    }

    pub fn is_rotated(self) -> bool {
        self.skew != [0.0; 2]
    }

    /// From the first sample to a place among the columns and rows.
    pub fn offset(self, [column, row]: [f64; 2]) -> [f64; 2] {
        [column * self.step[0] + row * self.skew[0], row * self.step[1] + column * self.skew[1]]
    }
}

pub fn by_control_points() -> Error {
    Error::input("the raster is placed by control points; run: gdalwarp IN OUT.tif")
}

pub fn rotated() -> Error {
    Error::input("the raster is rotated, so it is no grid along the map's axes; run: gdalwarp IN OUT.tif")
}

/// What a raster's own bytes say of its place.
#[derive(Clone)]
pub struct Claim {
    pub georeference: Result<Option<Georeference>>,
    pub units: Units,
    /// GDAL lets an `.aux.xml` win over a TIFF, and only fill the gaps of other formats.
    pub is_tiff: bool,
}

impl Claim {
    pub fn new(georeference: Option<Georeference>, units: Units) -> Self {
        Self { georeference: Ok(georeference), units, is_tiff: false }
    }

    pub fn none() -> Self {
        Self::new(None, Units::default())
    }

    /// Takes in what the companions say, in GDAL's order.
    pub fn with_companions(self, options: &HeightmapOptions) -> Result<Self> {
        let aux = || options.ask(Role::AuxXml, aux_xml::georeference).transpose();
        let own = || self.georeference.clone().transpose();
        let world_file = || options.ask(Role::WorldFile, Georeference::of_world_file).transpose();
        let found = match self.is_tiff {
            true => aux().or_else(own).or_else(world_file),
            false => own().or_else(world_file).or_else(aux),
        };
        let Some(georeference) = found.or_else(|| unread(options).map(Err)).transpose()? else {
            return Ok(Self::none());
        };
        unread(options).into_iter().for_each(|warning| options.notes.warn(warning));
        Ok(Self::new(Some(georeference), self.units_with_companions(options)?))
    }

    pub fn units_with_companions(&self, options: &HeightmapOptions) -> Result<Units> {
        let aux = options.ask(Role::AuxXml, aux_xml::units)?.unwrap_or_default();
        let mut units = if self.is_tiff { aux.or(self.units) } else { self.units.or(aux) };
        if !(self.is_tiff && (units.in_degrees || units.across.is_some())) {
            units = units.or(options.ask(Role::Prj, |prj| Units::of_prj(prj).map(Some))?.unwrap_or_default());
        }
        Ok(units)
    }
}

/// Other programs' files have these extensions too.
pub fn unread(options: &HeightmapOptions) -> Option<Error> {
    let companion = options.companion(Role::Unread)?;
    let starts = [&b"!table"[..], b"EHFA_HEADER_TAG", b"AuxilaryTarget"];
    starts.iter().any(|start| companion.bytes.starts_with(start)).then(|| {
        let path = companion.path.display();
        Error::input(format!(
            "{path} may place it or mark its holes, and is not read; run: gdal_translate IN OUT.tif"
        ))
    })
}
