//! Heights in a colour picture: packed as in map tiles, or as a grey that is not quite one.

use super::{Encoding, HeightmapOptions};
use crate::base::{Error, Result};

/// Of 255. Lossy compression and dithering part the channels of a grey by this much.
const NOISE: f64 = 8.0;
/// The share of a grey picture that may be marked in colour.
const MOST_MARKED: f64 = 0.01;
/// Of 255. A channel that rises by less shows no tint.
const LEAST_RISE: f64 = 16.0;
const ON_EARTH: std::ops::RangeInclusive<f64> = -11_500.0..=9000.0;
const CHANNELS: [&str; 3] = ["red", "green", "blue"];

pub type Rgb = [f64; 3];

#[derive(Clone, Copy)]
pub enum Reading {
    Packed(Encoding),
    Channel(usize),
}

impl Reading {
    /// The `pixels` are those that are not transparent, and `white` is the greatest value of a channel.
    pub fn of(
        pixels: impl Iterator<Item = Rgb> + Clone,
        white: f64,
        options: &HeightmapOptions,
    ) -> Result<Self> {
        let fits = |encoding| {
            let is_height = |rgb| rgb == [0.0; 3] || ON_EARTH.contains(&Self::Packed(encoding).height(rgb));
            white == 255.0 && pixels.clone().all(is_height)
        };
        let advise = |error: Error| match [Encoding::Terrarium, Encoding::TerrainRgb].map(fits) {
            [true, _] => {
                error.then("; if it is a Terrarium tile, give ").option("encoding").then(" terrarium")
            }
            [_, true] => {
                error.then("; if it is a Terrain-RGB tile, give ").option("encoding").then(" terrain-rgb")
            }
            _ => error.then("; it is no Terrarium or Terrain-RGB tile, so export its heights as grey"),
        };
        if let Some(encoding) = options.encoding {
            if white != 255.0 {
                return Err(not_for_this());
            } else if !fits(encoding) {
                let warning =
                    Error::input("").option("encoding").then(" gives heights that are nowhere on Earth");
                options.notes.warn(advise(warning));
            }
            return Ok(Self::Packed(encoding));
        }

        let (mut count, mut marked, mut widest) = (0.0, 0.0, 0.0f64);
        for [red, green, blue] in pixels.clone() {
            let spread = red.max(green).max(blue) - red.min(green).min(blue);
            (count, widest) = (count + 1.0, widest.max(spread));
            marked += f64::from(spread * 255.0 > NOISE * white);
        }
        let (channel, what) = if widest == 0.0 {
            return Ok(Self::Channel(0));
        } else if marked <= MOST_MARKED * count {
            (0, format!("almost grey, with channels up to {widest} apart"))
        } else {
            let tint = tinted(pixels.clone().map(|rgb| rgb.map(|value| value * 255.0 / white)));
            (tint.ok_or_else(|| advise(Error::input("it is not grey")))?, "a tinted grey".into())
        };
        options
            .notes
            .warn(Error::input(format!("it is {what}; the heights are its {} channel", CHANNELS[channel])));
        Ok(Self::Channel(channel))
    }

    #[inline]
    pub fn height(self, rgb @ [red, green, blue]: Rgb) -> f64 {
        let packed = (red * 256.0 + green) * 256.0 + blue;
        match self {
            Self::Packed(Encoding::Terrarium) => packed / 256.0 - 32768.0,
            Self::Packed(Encoding::TerrainRgb) => (packed - 100_000.0) / 10.0,
            Self::Channel(channel) => rgb[channel],
        }
    }
}

pub fn not_for_this() -> Error {
    Error::input("").option("encoding").then(" is for 8-bit colour pictures, and this is not one")
}

/// The channel with the widest range, if each other one is dark or rises with it. A map tile's red is level or leaps,
/// and a colour ramp's channels fall too.
fn tinted(pixels: impl Iterator<Item = Rgb> + Clone) -> Option<usize> {
    let grow = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
    let none = [f64::MAX, f64::MIN];
    let ranges = pixels.clone().fold([none; 3], |ranges, rgb| [0, 1, 2].map(|k| grow(ranges[k], rgb[k])));
    let rise = |k: usize| ranges[k][1] - ranges[k][0];
    let lead = (0..3).fold(0, |lead, k| if rise(k) > rise(lead) { k } else { lead });

    let mut at_level = [[none; 3]; 256];
    for rgb in pixels {
        let ranges = &mut at_level[rgb[lead] as u8 as usize];
        *ranges = [0, 1, 2].map(|k| grow(ranges[k], rgb[k]));
    }
    let follows = |k: usize| {
        let mut levels = at_level.iter().filter(|ranges| ranges[k][0] <= ranges[k][1]);
        let mut so_far = *levels.clone().next().unwrap_or(&[none; 3]);
        let keeps_pace = levels.all(|ranges| {
            let ([low, high], step) = (ranges[k], ranges[lead][0] - so_far[lead][0]);
            let is_steady = high - so_far[k][1] <= 2.0 * (step + NOISE);
            (so_far[lead], so_far[k][1]) = (ranges[lead], so_far[k][1].max(high));
            is_steady && low >= so_far[k][1] - NOISE
        });
        ranges[k][1] <= NOISE || (keeps_pace && rise(k) >= LEAST_RISE)
    };
    (rise(lead) >= LEAST_RISE && (0..3).all(follows)).then_some(lead)
}
