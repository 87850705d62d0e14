//! PNG.

use std::io::Cursor;

use png::{ColorType, Decoder, Transformations};

use super::HeightmapOptions;
use super::georeference::Claim;
use super::picture::Picture;
use super::raster::{self, Grid, Meaning, Raster};
use crate::base::{Count, Error, Result, memory};
use crate::ground::Heightfield;
use crate::io::file;
use crate::io::sample::{Kind, SampleType};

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
    let channels = colour.samples();
    let mut raster = Raster::new(Meaning::default(), options)?;
    raster.reserve(count)?;
    let mut pixels = memory::zeroed(
        count.saturating_mul(channels * sample.bytes),
        format_args!("{} pixels", Count(count)),
    )?;
    reader.next_frame(&mut pixels).map_err(damaged)?;
    Picture { pixels: &pixels, channels, sample, stretch }.pour(&mut raster, options)?;
    raster.finish(size, Claim::none())
}
