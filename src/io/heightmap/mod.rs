//! Heightmap files.

pub(super) mod archive;
mod ascii_grid;
mod aux_xml;
pub(super) mod beside;
mod bmp;
mod colour;
mod exr;
pub(super) mod geo_keys;
pub(super) mod georeference;
pub(super) mod geotiff;
pub(crate) mod ground;
mod labelled;
pub(super) mod outline;
mod picture;
pub(super) mod placement;
mod png;
pub(super) mod raster;
mod raw;
pub(super) mod recoding;
mod rim;
mod settle;
pub(super) mod system;
mod table;
mod tiff_codec;
mod tiff_lerc;
mod tiff_mask;
mod tiff_pixels;
pub(super) mod units;
pub(super) mod wkt;
mod xyz;

use std::path::{Path, PathBuf};

pub use settle::sidecar_path;
pub(super) use settle::{files_beside, find_sidecar};

use self::archive::Archive;
use self::beside::{Companion, LABELLED};
use self::labelled::Label;
use self::raster::Grid;
use self::recoding::Recoding;
use super::notes::Notes;
use super::sidecar::Sidecar;
use super::{Dialect, SampleType, file, foreign};
use crate::base::{Error, Result};
use crate::ground::{Diagonals, Engine, Heightfield};

/// What a heightmap does not say about itself, or says wrongly. Each `Some` wins over the
/// [`engine`](Self::engine), that over a sidecar, and that over the file and its companions.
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
    /// How a colour picture packs its heights. This is never guessed.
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
    /// Whether a table lists the x, y and z of a grid's points, or its heights. Else its header, its name or its first
    /// two columns decide.
    pub xyz: Option<bool>,
    /// Hears of what was guessed or passed over, such as the channel of a tinted picture.
    pub on_warning: Option<fn(Error)>,
    /// Whether the ground goes on level from the outermost samples to the edges of their pixels. No [`Heightfield`] can,
    /// so this is for [`parse_raster`](super::parse_raster) and [`WorldFiles`](super::WorldFiles).
    pub to_pixel_edges: bool,
    pub(super) sidecar: Option<Sidecar>,
    sidecar_path: Option<PathBuf>,
    companions: Vec<Companion>,
    /// The height scale, if that was filled in from the file.
    files_scale: Option<f64>,
    pub(super) recoding: Option<Recoding>,
    notes: Notes,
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

/// Reads a GeoTIFF, PNG, BMP, EXR, ASCII grid, SRTM tile, BIL, FLT or XYZ grid, raw file, `.npy` array or delimited
/// text, zipped or not, and the [files beside it](HeightmapOptions::with_sidecar_of).
///
/// # Errors
/// The file cannot be read, is damaged, or needs an option. The message starts with its path.
pub fn read_heightfield(path: impl AsRef<Path>, options: &HeightmapOptions) -> Result<Heightfield> {
    let path = path.as_ref();
    let options = match options.sidecar {
        Some(_) => options.clone().with_companions_of(path)?,
        None => options.clone().with_sidecar_of(path)?,
    };
    parse_heightfield(&file::read(path)?, path, &options)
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
    parse_named(bytes, name.as_ref(), options, Grid::into_field).map(|(field, _)| field)
}

/// What `finish` makes of a file's samples, and the files beside it that were used.
pub(super) fn parse_named<T>(
    bytes: &[u8],
    name: &Path,
    options: &HeightmapOptions,
    finish: impl FnOnce(Grid) -> Result<T>,
) -> Result<(T, Vec<PathBuf>)> {
    let grid = file::content(bytes, name).and_then(|bytes| parse(&bytes, &file::plain_name(name), options));
    let grid = grid.map_err(|error| error.at(name.display()))?;
    let used = grid.notes.deliver(name, options.on_warning);
    Ok((finish(grid).map_err(|error| error.at(name.display()))?, used))
}

pub(super) fn parse(bytes: &[u8], file_name: &str, given: &HeightmapOptions) -> Result<Grid> {
    let options = &given.for_reading(file_name);
    if is_archive(bytes, &file::extension(file_name.as_ref()), options) {
        let (archive, given) =
            (Archive::new(bytes)?, HeightmapOptions { notes: options.notes.clone(), ..given.clone() });
        let member = archive.heightmap()?;
        let (bytes, given) = archive.unpack(member, &given)?;
        let name = file::plain_name(&member.path);
        let grid = parse_plain(&bytes, &name, &given, &given.over_engine_and_sidecar(&name));
        return grid.map_err(|error| error.at(member.path.display()));
    }
    parse_plain(bytes, file_name, given, options)
}

/// Raw samples can start with any four bytes.
pub(super) fn is_archive(bytes: &[u8], extension: &str, options: &HeightmapOptions) -> bool {
    let is_raw = options.sample_type.is_some() || extension == "hgt" || LABELLED.contains(&extension);
    archive::is_one(bytes) && (extension == "zip" || !is_raw)
}

fn parse_plain(
    bytes: &[u8],
    file_name: &str,
    given: &HeightmapOptions,
    options: &HeightmapOptions,
) -> Result<Grid> {
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    options.note_sidecar();
    let is_png = bytes.starts_with(b"\x89PNG");
    if options.encoding.is_some() && !(is_png || geotiff::is_one(bytes) || bmp::is_one(bytes)) {
        return Err(colour::not_for_this());
    }
    let is_typed = given.sample_type.or(given.sidecar.as_ref().and_then(|own| own.sample_type)).is_some();
    if !is_typed && let Some(label) = Label::find(extension, bytes.len(), options)? {
        return label.read(bytes, options);
    } else if !is_typed && options.sample_type.is_some() {
        georeference::unread(options).map_or(Ok(()), Err)?;
    }
    match (extension, options.sample_type) {
        ("hgt", _) => raw::read_srtm(bytes, stem, options),
        ("bin", _) if options.engine_or_sidecars() == Some(Engine::MuJoCo) => {
            raw::read_mujoco(bytes, options)
        }
        (_, Some(sample)) => raw::read(bytes, sample, options),
        _ if LABELLED.contains(&extension) => Err(Error::input(format!(
            "a .{extension} file needs its header, a .hdr file of the same name, beside it"
        ))),
        _ if is_png => png::read(bytes, options),
        _ if geotiff::is_one(bytes) => geotiff::read(bytes, options),
        _ if bytes.starts_with(exr::MAGIC) => exr::read(bytes, options),
        _ if bmp::is_one(bytes) => bmp::read(bytes, options),
        _ => foreign::check_start(bytes).and_then(|()| parse_text(bytes, extension, options)),
    }
}

fn parse_text(bytes: &[u8], extension: &str, options: &HeightmapOptions) -> Result<Grid> {
    match extension {
        "png" | "tif" | "tiff" | "exr" | "bmp" | "zip" => {
            Err(Error::input(format!("it does not start as a .{extension} file does")))
        }
        _ if ascii_grid::is_one(bytes) => ascii_grid::read(bytes, options),
        _ if ascii_grid::is_grass(bytes) => Err(Error::input(
            "it is an ASCII grid of GRASS, not of ESRI; convert it with: gdal_translate IN.asc OUT.tif",
        )),
        "asc" | "csv" | "tsv" | "txt" | "dat" | "xyz" | "npy" | "" => table::read(bytes, extension, options),
        "hdr" => Err(Error::input("it is a header; name the file of samples beside it")),
        _ => foreign::check_extension(extension).and(Err(Error::input(format!(
            "a .{extension} file cannot be read as a heightmap or a mesh; if GDAL reads it, convert it with: \
             gdal_translate IN OUT.tif; if it is nothing but samples, give "
        ))
        .option("sample_type"))),
    }
}
