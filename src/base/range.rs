//! The range of magnitudes in which the arithmetic neither overflows nor meets a subnormal.

use crate::base::{Error, Result};

/// The greatest magnitude of a height or coordinate of the ground.
pub const MAX_MAGNITUDE: f32 = 1e9;

/// Smaller magnitudes are stored as +0. GPUs may flush subnormals and CPUs do not; sums and products of numbers
/// above 2⁻⁶⁰ stay clear of the question.
pub(crate) const TINY: f32 = 1.0 / (1u64 << 60) as f32;

#[inline]
pub(crate) fn flush(value: f32) -> f32 {
    if value.abs() < TINY { 0.0 } else { value }
}

/// Each item has `width` values.
pub(crate) fn check_values(values: &[f32], width: usize, item: &str) -> Result<()> {
    // With no early exit, this runs on vectors.
    if values.iter().fold(true, |are_all, &value| are_all & is_in_range(value)) {
        return Ok(());
    }
    let at = values.iter().take_while(|&&value| is_in_range(value)).count();
    let (index, found) = (at / width, &values[at / width * width..][..width]);
    Err(Error::input(format!("{item} {index} is {found:?}; it must be finite and within ±{MAX_MAGNITUDE:e}")))
}

pub(crate) fn is_in_range(value: f32) -> bool {
    value.abs() <= MAX_MAGNITUDE
}

pub(crate) fn is_radius(radius: f32) -> bool {
    (0.0..=MAX_MAGNITUDE).contains(&radius)
}
