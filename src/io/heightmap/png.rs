//! Grey PNG, and map tiles that pack heights into colours.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Transformations};

use super::raster::{self, Grid, Meaning, Raster};
use super::{Encoding, HeightmapOptions};
use crate::base::{Count, Error, Result};
use crate::ground::Heightfield;
use crate::io::sample::{Kind, SampleType};
use crate::io::{file, memory};

/// From the start of a file, if that is a PNG's.
pub fn size(start: &[u8]) -> Option<[u64; 2]> {
    Decoder::new(Cursor::new(start))
        .read_header_info()
        .ok()
        .map(|info| [info.width, info.height].map(u64::from))
}

pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let damaged = |why| Error::because("the PNG is damaged", why);
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    let size = [info.width, info.height].map(u64::from);
    let count = Heightfield::sample_count(size)?;
    if count as u64 * info.bits_per_pixel() as u64 / 8 > file::BEST_DEFLATE * bytes.len() as u64 {
        return Err(raster::too_short(bytes, size));
    }
    // Expanding stretches grey of under eight bits to 0..255. Heights are the stored values.
    let stretch = match (info.color_type, info.bit_depth as u8) {
        (ColorType::Grayscale, bits @ ..8) => f64::from(255 / ((1 << bits) - 1)),
        _ => 1.0,
    };

    let (colour, depth) = reader.output_color_type();
    let sample = SampleType::new(Kind::Unsigned, depth as usize, true)?;
    let (channels, is_colour) = (colour.samples(), colour.samples() >= 3);
    if options.encoding.is_some() && (!is_colour || depth != BitDepth::Eight) {
        return Err(Error::input("")
            .option("encoding")
            .then(" is for 8-bit colour PNG files, and this is not one"));
    }
    let mut raster = Raster::new(Meaning::default(), options)?;
    raster.reserve(count)?;
    let mut pixels = memory::zeroed(
        count.saturating_mul(channels * sample.bytes),
        format_args!("{} pixels", Count(count)),
    )?;
    reader.next_frame(&mut pixels).map_err(damaged)?;

    let pixels = pixels.chunks_exact(channels * sample.bytes);
    let channel = |pixel: &[u8], k: usize| sample.read(&pixel[k * sample.bytes..]);
    let is_transparent = |pixel: &[u8]| channels % 2 == 0 && channel(pixel, channels - 1) == 0.0;
    let is_grey = |pixel: &[u8]| (1..3).all(|k| channel(pixel, k) == channel(pixel, 0));
    if is_colour
        && options.encoding.is_none()
        && let Some(index) = pixels.clone().position(|pixel| !is_grey(pixel) && !is_transparent(pixel))
    {
        return Err(Error::input(format!(
            "the pixel at column {}, row {} is not grey; if the colours hold heights, \
             say how with ",
            index as u64 % size[0],
            index as u64 / size[0]
        ))
        .option("encoding")
        .then(" terrarium or ")
        .option("encoding")
        .then(" terrain-rgb"));
    }

    let packed = |pixel: &[u8]| (channel(pixel, 0) * 256.0 + channel(pixel, 1)) * 256.0 + channel(pixel, 2);
    raster.extend(pixels.map(|pixel| match options.encoding {
        _ if is_transparent(pixel) => f64::NAN,
        Some(Encoding::Terrarium) => packed(pixel) / 256.0 - 32768.0,
        Some(Encoding::TerrainRgb) => (packed(pixel) - 100_000.0) / 10.0,
        None => channel(pixel, 0) / stretch,
    }))?;
    raster.finish(size, None)
}
