//! The ranges of settings, and the margin that rounding needs.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::base::{Error, Result};

/// Low enough that whatever is derived from a setting is still a valid radius or height.
const GREATEST: f32 = 1e7;

pub const POSITIVE: RangeInclusive<f32> = 1e-6..=GREATEST;
pub const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=GREATEST;
pub const ANY: RangeInclusive<f32> = -GREATEST..=GREATEST;
/// Up to just over 89°.
pub const ACUTE: RangeInclusive<f32> = 0.0..=1.56;

pub fn check<const N: usize>(model: &str, settings: [(&str, f32, RangeInclusive<f32>); N]) -> Result<()> {
    match settings.into_iter().find(|(_, value, range)| !range.contains(value)) {
        Some((name, value, range)) => Err(Error::input(format!(
            "the {model}'s {name} is {value:?}; it must be from {} to {}",
            range.start(),
            range.end()
        ))),
        None => Ok(()),
    }
}

pub fn check_time(seconds: f32) -> Result<()> {
    match (0.0..=f32::MAX).contains(&seconds) {
        true => Ok(()),
        false => {
            Err(Error::input(format!("the time step is {seconds:?}; it must be finite and not negative")))
        }
    }
}

/// A few units in the last place of a position: what keeps a body that rests on the ground out of it.
#[inline]
pub fn skin(position: impl Into<Vec3>) -> f32 {
    position.into().abs().max_element() * (4.0 * f32::EPSILON)
}
