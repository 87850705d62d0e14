//! Heightmap files.

mod ascii_grid;
mod exr;
mod geotiff;
pub(super) mod outline;
pub(super) mod placement;
mod png;
pub(super) mod prj;
pub(super) mod raster;
mod raw;
pub(super) mod recoding;
mod settle;
pub(super) mod system;
mod table;
mod tiff_codec;
mod tiff_pixels;

use std::path::Path;

pub(super) use settle::files_beside;
pub use settle::sidecar_path;

use self::raster::Grid;
use self::recoding::Recoding;
use super::sidecar::Sidecar;
use super::{Dialect, SampleType, file};
use crate::base::{Error, Result};
use crate::ground::{Diagonals, Engine, Heightfield};

/// What a heightmap does not say about itself, or says wrongly. Each `Some` wins over the
/// [`engine`](Self::engine), that over a sidecar, and that over the file.
///
/// ```
/// use trueground::io::{HeightmapOptions, parse_heightfield};
///
/// let mut options = HeightmapOptions::default();
/// options.size = Some([3, 2]);
/// options.spacing = Some([0.5, 0.5]);
/// options.height_scale = Some(10.0);
/// let field = parse_heightfield(&[0, 1, 2, 3, 4, 5], "hills.r8", &options)?;
/// assert_eq!(field.vertex([2, 1]), [1.0, 50.0, 0.5]);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HeightmapOptions {
    /// The distance between samples along each axis, in map units. Else the file's, else 1.
    pub spacing: Option<[f64; 2]>,
    /// The map coordinates of sample (0, 0), which is the north-west one of a georeferenced raster. They become the
    /// field's [`Anchor`](crate::Anchor).
    pub origin: Option<[f64; 2]>,
    /// A height is the stored value times this, plus the offset.
    pub height_scale: Option<f64>,
    /// See [`height_scale`](Self::height_scale).
    pub height_offset: Option<f64>,
    /// The stored value that marks a missing sample.
    pub nodata: Option<f64>,
    /// How cells are cut.
    pub diagonals: Option<Diagonals>,
    /// The width and height of a file without a header. Else it is square.
    pub size: Option<[u32; 2]>,
    /// The samples of a file without a header. Else its extension decides.
    pub sample_type: Option<SampleType>,
    /// How a colour PNG packs its heights. This is never guessed.
    pub encoding: Option<Encoding>,
    /// For a grid in delimited text. In an ASCII grid, a decimal comma settles numbers such as `1,234`.
    pub dialect: Dialect,
    /// Takes this engine's diagonals and its encoding of values. Rows and columns stay as they are.
    pub engine: Option<Engine>,
    /// Swaps the samples' rows and columns. Spacing, origin and diagonals apply to the result.
    pub transpose: bool,
    /// Reverses the samples along X and along Z, after any transposition.
    pub flip: [bool; 2],
    /// Whether the heightmap's users call up Z. The field is the same either way; see [`settled`](Self::settled).
    pub z_up: Option<bool>,
    pub(super) sidecar: Option<Sidecar>,
    is_prj_in_degrees: bool,
    pub(super) recoding: Option<Recoding>,
}

/// How map tiles pack a height into red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// R × 256 + G + B / 256 − 32768.
    Terrarium,
    /// (R × 65536 + G × 256 + B) / 10 − 10000.
    TerrainRgb,
}

/// Reads a GeoTIFF, PNG, EXR, ASCII grid, SRTM tile, raw file, `.npy` array or delimited text, gzipped or not, and
/// the [files beside it](HeightmapOptions::with_sidecar_of).
///
/// # Errors
/// The file cannot be read, is damaged, or needs an option. The message starts with its path.
pub fn read_heightfield(path: impl AsRef<Path>, options: &HeightmapOptions) -> Result<Heightfield> {
    let path = path.as_ref();
    let options = if options.sidecar.is_some() { options } else { &options.clone().with_sidecar_of(path)? };
    parse_heightfield(&file::read(path)?, path, options)
}

/// As [`read_heightfield`], from memory: no other file is read. The `name` tells apart the formats that have no
/// signature.
///
/// # Errors
/// The content is damaged or needs an option. The message starts with `name`.
pub fn parse_heightfield(
    bytes: &[u8],
    name: impl AsRef<Path>,
    options: &HeightmapOptions,
) -> Result<Heightfield> {
    let name = name.as_ref();
    let grid = file::content(bytes, name).and_then(|bytes| parse(&bytes, &file::plain_name(name), options));
    grid.and_then(Grid::into_field).map_err(|error| error.at(name.display()))
}

pub(super) fn parse(bytes: &[u8], file_name: &str, options: &HeightmapOptions) -> Result<Grid> {
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let is_png = bytes.starts_with(b"\x89PNG");
    if options.encoding.is_some() && !is_png {
        return Err(Error::input("")
            .option("encoding")
            .then(" is for colour PNG files, and this is not one"));
    }
    let options = &options.over_engine_and_sidecar(file_name);
    match (extension, options.sample_type) {
        ("hgt", _) => raw::read_srtm(bytes, stem, options),
        ("bin", _) if options.engine_or_sidecars() == Some(Engine::MuJoCo) => raw::read_mujoco(bytes, options),
        (_, Some(sample)) => raw::read(bytes, sample, options),
        _ if is_png => png::read(bytes, options),
        _ if geotiff::is_one(bytes) => geotiff::read(bytes, options),
        _ if bytes.starts_with(exr::MAGIC) => exr::read(bytes, options),
        ("png" | "tif" | "tiff" | "exr", _) => {
            Err(Error::input(format!("it does not start as a .{extension} file does")))
        }
        _ if ascii_grid::is_one(bytes) => ascii_grid::read(bytes, options),
        _ if ascii_grid::is_grass(bytes) => Err(Error::input(
            "it is an ASCII grid of GRASS, not of ESRI; convert it with: gdal_translate IN.asc OUT.tif",
        )),
        ("asc" | "csv" | "tsv" | "txt" | "dat" | "npy" | "", _) => table::read(bytes, options),
        _ => Err(Error::input(format!(
            "a .{extension} file cannot be read as a heightmap; those are GeoTIFF, PNG, EXR, .asc, .hgt, .npy, .csv, \
             and raw (.r8, .r16, .raw, .r32, or any name with "
        )).option("sample_type").then("); meshes are OBJ, glTF, GLB, PLY and STL")),
    }
}
