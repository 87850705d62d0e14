//! The rule of a clamp.

use super::{Height, Miss, Probe};
use crate::base::{Error, MAX_MAGNITUDE, Result, flush, is_in_range};

/// What clamping does to a position's y. A position with no ground under it stays where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clamp {
    pub(crate) offset: f32,
    pub(crate) only_lifts: bool,
    pub(crate) probe: Probe,
}

impl Clamp {
    /// Puts every position `offset` above the ground.
    pub const fn snap(offset: f32) -> Self {
        Self { offset, only_lifts: false, probe: Probe::topmost() }
    }

    /// Lifts the positions that are less than `offset` above the ground, and leaves the others.
    pub const fn above(offset: f32) -> Self {
        Self { offset, only_lifts: true, probe: Probe::topmost() }
    }

    /// Sets which floor is the ground, and whether the positions are centres of spheres.
    #[must_use]
    pub const fn with_probe(self, probe: Probe) -> Self {
        Self { probe, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if !is_in_range(self.offset) {
            let offset = self.offset;
            return Err(Error::input(format!(
                "the offset is {offset:?}; it must be within ±{MAX_MAGNITUDE:e}"
            )));
        }
        Ok(Self { offset: flush(self.offset), probe: self.probe.checked()?, ..self })
    }

    /// Where a y goes, for the ground under it. An f64 is compared as it is, and so keeps its digits if it stays.
    #[inline]
    pub(crate) fn moved<Y: Copy + From<f32> + Into<f64> + PartialOrd>(self, y: Y, ground: Height) -> Y {
        match ground.get().map(|height| Y::from(height + self.offset)) {
            Ok(floor) if y.into().is_finite() && !(self.only_lifts && y >= floor) => floor,
            _ => y,
        }
    }

    /// Moves one position, and returns its answer.
    #[inline]
    pub(crate) fn apply<P: Copy + From<[f32; 3]> + Into<[f32; 3]>>(
        self,
        position: &mut P,
        ground: Height,
    ) -> Height {
        let [x, y, z] = (*position).into();
        if !y.is_finite() {
            return Miss::NonFinite.into();
        }
        if ground.get().is_ok() {
            *position = [x, self.moved(y, ground), z].into();
        }
        ground
    }
}
