//! The heights that an integer format can hold.

use std::ops::RangeInclusive;

use super::Fit;
use crate::base::{Error, MAX_MAGNITUDE, Result, flush};

/// The evenly spaced levels of an integer format: `code * scale + offset` in f64, rounded to f32, as the readers compute them.
///
/// ```
/// let quantizer = trueground::Quantizer::spanning([-10.0, 245.0], 0..=255)?;
/// assert_eq!((quantizer.code(0.2), quantizer.height(10)), (10, 0.0));
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantizer {
    scale: f64,
    offset: f64,
    codes: [i32; 2],
}

impl Quantizer {
    /// The levels of a known encoding.
    ///
    /// # Errors
    /// There are under two codes, the scale is not positive, or a level is beyond [`MAX_MAGNITUDE`].
    pub fn new(scale: f64, offset: f64, codes: RangeInclusive<i32>) -> Result<Self> {
        let quantizer = Self { scale, offset, codes: codes.clone().into_inner().into() };
        let is_in_range = quantizer.range().iter().all(|end| end.abs() <= MAX_MAGNITUDE);
        if codes.start() < codes.end() && scale > 0.0 && is_in_range {
            return Ok(quantizer);
        }
        Err(Error::input(format!(
            "codes {codes:?} times {scale} plus {offset} are no levels; they must rise, within ±{MAX_MAGNITUDE:e}"
        )))
    }

    /// The finest levels that reach from the lowest height to the highest.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn spanning([low, high]: [f32; 2], codes: RangeInclusive<i32>) -> Result<Self> {
        let [first, last] = [*codes.start(), *codes.end()].map(f64::from);
        let span = if low == high { 1.0 } else { f64::from(high) - f64::from(low) };
        let reaching = |margin: f64| {
            let scale = (span + 2.0 * margin) / (last - first);
            Self::new(scale, f64::from(low) - margin - first * scale, codes.clone())
        };
        // Next to an end that is nearly zero, even the rounding of f64 shows.
        reaching(0.0)
            .and_then(|tight| if tight.covers([low, high]) { Ok(tight) } else { reaching(span * 1e-9) })
    }

    /// The step from one level to the next.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The height of code 0.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// The height that a code stands for.
    #[inline]
    pub fn height(&self, code: i32) -> f32 {
        flush((f64::from(code) * self.scale + self.offset) as f32)
    }

    /// The code of the nearest level.
    #[inline]
    pub fn code(&self, height: f32) -> i32 {
        let code = ((f64::from(height) - self.offset) / self.scale).round() as i32;
        code.clamp(self.codes[0], self.codes[1])
    }

    pub(super) fn range(&self) -> [f32; 2] {
        self.codes.map(|code| self.height(code))
    }

    pub(super) fn covers(&self, [low, high]: [f32; 2]) -> bool {
        self.range()[0] <= low && high <= self.range()[1]
    }

    /// The nearest level on the side that the fit allows.
    pub(super) fn round(&self, height: f32, fit: Fit) -> f32 {
        let code = self.code(height);
        match (self.height(code), fit) {
            _ if height.is_nan() => height,
            (level, Fit::Above) if level < height && code < self.codes[1] => self.height(code + 1),
            (level, Fit::Below) if level > height && code > self.codes[0] => self.height(code - 1),
            (level, _) => level,
        }
    }
}

/// The nearest height, on the side that the fit allows, that is an f32 times `unit`.
pub(super) fn in_units(height: f32, unit: f64, fit: Fit) -> f32 {
    let (stored, read) =
        ((f64::from(height) / unit) as f32, |stored: f32| flush((f64::from(stored) * unit) as f32));
    match fit {
        _ if height.is_nan() => height,
        Fit::Above if read(stored) < height => read(stored.next_up()),
        Fit::Below if read(stored) > height => read(stored.next_down()),
        _ => read(stored),
    }
}
