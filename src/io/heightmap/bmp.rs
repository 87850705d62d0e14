//! Windows bitmaps.

use zune_bmp::BmpDecoder;
use zune_bmp::zune_core::bytestream::ZCursor;
use zune_bmp::zune_core::options::DecoderOptions;

use super::HeightmapOptions;
use super::georeference::Claim;
use super::picture::Picture;
use super::raster::{self, Grid, Meaning, Raster};
use crate::base::{Count, Error, Result, memory};
use crate::ground::Heightfield;

/// A run of two bytes stands for up to 255 pixels.
const MOST_PIXELS_PER_BYTE: u64 = 128;

pub fn is_one(bytes: &[u8]) -> bool {
    zune_bmp::probe_bmp(bytes)
}

pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let damaged = |why| Error::input(format!("the BMP is damaged: {}", format!("{why:?}").trim()));
    let limits =
        DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX).set_strict_mode(true);
    let mut decoder = BmpDecoder::new_with_options(ZCursor::new(bytes), limits);
    decoder.decode_headers().map_err(damaged)?;
    let size = <[usize; 2]>::from(decoder.dimensions().unwrap_or_default()).map(|side| side as u64);
    let count = Heightfield::sample_count(size)?;
    if count as u64 > MOST_PIXELS_PER_BYTE * bytes.len() as u64 {
        return Err(raster::too_short(bytes, size));
    }
    check_whole(bytes, size)?;

    let mut raster = Raster::new(Meaning::default(), options)?;
    raster.reserve(count)?;
    let channels = decoder.colorspace().map_or(1, |colours| colours.num_components()).max(1);
    let mut pixels = memory::zeroed(count.saturating_mul(channels), format_args!("{} pixels", Count(count)))?;
    decoder.decode_into(&mut pixels).map_err(damaged)?;
    // Most programs leave a fourth byte at zero, and mean no alpha by it.
    if channels == 4 && pixels.iter().skip(3).step_by(4).all(|&alpha| alpha == 0) {
        pixels.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
    }
    Picture { pixels: &pixels, channels, sample: "u8".parse()?, stretch: 1.0 }.pour(&mut raster, options)?;
    raster.finish(size, Claim::none())
}

/// The decoder reads zeros past the end of a file.
fn check_whole(bytes: &[u8], size @ [width, height]: [u64; 2]) -> Result<()> {
    let field = |at: usize, length: usize| {
        bytes.iter().skip(at).take(length).rfold(0, |word, &byte| word << 8 | u64::from(byte))
    };
    let (bits, compression) =
        if field(14, 4) == 12 { (field(24, 2), 0) } else { (field(28, 2), field(30, 4)) };
    let is_run_length = matches!(compression, 1 | 2);
    let stored = if is_run_length { field(34, 4) } else { (width * bits).div_ceil(32) * 4 * height };
    if field(10, 4) + stored > bytes.len() as u64 { Err(raster::too_short(bytes, size)) } else { Ok(()) }
}
