//! Decoded pixels of grey or colour, with or without alpha.

use super::HeightmapOptions;
use super::colour::{Reading, not_for_this};
use super::raster::Raster;
use crate::base::Result;
use crate::io::SampleType;

pub struct Picture<'a> {
    pub pixels: &'a [u8],
    pub channels: usize,
    pub sample: SampleType,
    /// What a grey was multiplied by to fill its byte.
    pub stretch: f64,
}

impl Picture<'_> {
    /// A pixel that is fully transparent is a hole.
    pub fn pour(&self, raster: &mut Raster, options: &HeightmapOptions) -> Result<()> {
        let Self { channels, sample, stretch, .. } = *self;
        let pixels = self.pixels.chunks_exact(channels * sample.bytes);
        let channel = |pixel: &[u8], k: usize| sample.read(&pixel[k * sample.bytes..]);
        let is_opaque = |pixel: &&[u8]| channels % 2 == 1 || channel(pixel, channels - 1) != 0.0;
        let rgb = |pixel: &[u8]| [0, 1, 2].map(|k| channel(pixel, k));
        let reading = match channels {
            3.. => {
                Some(Reading::of(pixels.clone().filter(is_opaque).map(rgb), sample.value(u64::MAX), options)?)
            }
            _ if options.encoding.is_some() => return Err(not_for_this()),
            _ => None,
        };
        raster.extend(pixels.map(|pixel| match reading {
            _ if !is_opaque(&pixel) => f64::NAN,
            Some(reading) => reading.height(rgb(pixel)),
            None => channel(pixel, 0) / stretch,
        }))
    }
}
