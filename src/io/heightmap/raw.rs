//! Samples with no header: engine exports and SRTM tiles.

use super::HeightmapOptions;
use super::georeference::{Claim, Georeference};
use super::raster::{Grid, Meaning, Raster};
use super::units::Units;
use crate::base::{Count, Error, Result};
use crate::ground::Heightfield;
use crate::io::sample::{Kind, SampleType};

const SRTM_SAMPLE: SampleType = SampleType { kind: Kind::Signed, bytes: 2, big_endian: true };

pub fn sample_type(extension: &str) -> Option<SampleType> {
    let name = match extension {
        "r8" => "u8",
        "r16" | "raw" => "u16",
        "r32" | "f32" => "f32",
        _ => return None,
    };
    name.parse().ok()
}

pub fn read(bytes: &[u8], sample: SampleType, options: &HeightmapOptions) -> Result<Grid> {
    let meaning =
        Meaning { is_single: sample.kind == Kind::Float && sample.bytes == 4, ..Meaning::default() };
    let size = size(bytes.len(), sample, options)?;
    let mut raster = decode(bytes, sample, meaning, options)?;
    if options.is_column_major() {
        raster.transpose(size[1]);
    }
    raster.finish(size, Claim::none())
}

/// MuJoCo's own format: the numbers of rows and of columns, then f32.
pub fn read_mujoco(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let (header, samples) =
        bytes.split_at_checked(8).ok_or_else(|| Error::input("it ends within its header"))?;
    let [columns, rows] =
        [4, 0].map(|at| SampleType { kind: Kind::Unsigned, bytes: 4, big_endian: false }.word(&header[at..]));
    if u128::from(columns * rows) * 4 != samples.len() as u128 {
        return Err(Error::input(format!(
            "as MuJoCo reads it, it claims {columns} x {rows} samples, but {} bytes follow",
            Count(samples.len())
        )));
    }
    let meaning = Meaning { is_single: true, ..Meaning::default() };
    decode(samples, "f32".parse()?, meaning, options)?.finish([columns, rows], Claim::none())
}

/// A tile is a degree square, named for its south-west sample.
pub fn read_srtm(bytes: &[u8], stem: &str, options: &HeightmapOptions) -> Result<Grid> {
    let (size, claim) = srtm_outline(bytes.len(), stem, options)?;
    let meaning = Meaning { nodata: Some(-32768.0), ..Meaning::default() };
    decode(bytes, SRTM_SAMPLE, meaning, options)?.finish(size, claim)
}

pub fn srtm_outline(length: usize, stem: &str, options: &HeightmapOptions) -> Result<([u64; 2], Claim)> {
    let size = size(length, SRTM_SAMPLE, options)?;
    let first =
        south_west(stem).map(|[west, south]| [west, south + 1.0]).or(options.origin).ok_or_else(|| {
            Error::input("an SRTM tile's name gives its place, as N57E011.hgt does; rename it, or give ")
                .option("origin")
        })?;
    let step = [1.0 / (size[0] - 1) as f64, -1.0 / (size[1] - 1) as f64];
    Ok((size, Claim::new(Some(Georeference::new(first, step)), Units::DEGREES)))
}

fn south_west(stem: &str) -> Option<[f64; 2]> {
    let degrees = |text: &str, positive: char, negative: char| match text.strip_prefix(positive) {
        Some(digits) => digits.parse::<u8>().ok().map(f64::from),
        None => text.strip_prefix(negative)?.parse::<u8>().ok().map(|degrees| 0.0 - f64::from(degrees)),
    };
    Some([degrees(stem.get(3..7)?, 'e', 'w')?, degrees(stem.get(..3)?, 'n', 's')?])
}

fn decode<'a>(
    bytes: &[u8],
    sample: SampleType,
    meaning: Meaning,
    options: &'a HeightmapOptions,
) -> Result<Raster<'a>> {
    let mut raster = Raster::new(meaning, options)?;
    raster.extend(bytes.chunks_exact(sample.bytes).map(|bytes| sample.read(bytes)))?;
    Ok(raster)
}

pub fn size(bytes: usize, sample: SampleType, options: &HeightmapOptions) -> Result<[u64; 2]> {
    let (length, samples) = (Count(bytes), (bytes / sample.bytes) as u64);
    let (side, bits) = (samples.isqrt(), 8 * sample.bytes);
    let is_square = side * side == samples;
    let (claim, count) = (options.claimed_size(), Count(samples));
    Err(match claim.map_or([side; 2], |size| size.map(u64::from)) {
        _ if !bytes.is_multiple_of(sample.bytes) => {
            Error::input(format!("{length} bytes is not a whole number of {bits}-bit samples; give "))
                .option("sample_type")
        }
        size @ [width, height] if width * height == samples => {
            return Heightfield::sample_count(size).map(|_| size);
        }
        _ if is_square => options.against_claim(format!("{length} bytes is {side} x {side} samples")),
        _ if claim.is_some() => {
            options.against_claim(format!("{length} bytes is {count} {bits}-bit samples"))
        }
        _ => Error::input(format!("{length} bytes is {count} {bits}-bit samples, which is no square; give "))
            .option("size")
            .then(" WxH or ")
            .option("sample_type"),
    })
}
