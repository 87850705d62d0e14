//! Boxes, for building a hierarchy.

use std::ops::{Add, Mul};

use glam::Vec3A;

use super::EMPTY;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3A::splat(EMPTY[0]), high: Vec3A::splat(EMPTY[1]) };

    #[inline]
    pub fn around(corners: [[f32; 3]; 3]) -> Self {
        let (a, b, c) = (Vec3A::from(corners[0]), Vec3A::from(corners[1]), Vec3A::from(corners[2]));
        Self { low: a.min(b).min(c), high: a.max(b).max(c) }
    }

    inline! {
        pub fn joined(self, other: Self) -> Self { Self { low: self.low.min(other.low), high: self.high.max(other.high) } }
        pub fn size(self) -> Vec3A { self.high - self.low }
        pub fn holds(self, point: Vec3A) -> bool { (self.low.cmple(point) & point.cmple(self.high)).all() }
    }

    #[inline]
    pub fn exposure(self) -> f32 {
        exposure(self.size().to_array())
    }
}

/// In proportion to the chance that a query meets a box of a size: its surface area, with the top counted twice for drops.
#[inline(always)]
pub(super) fn exposure<T: Copy + Add<Output = T> + Mul<Output = T>>([x, y, z]: [T; 3]) -> T {
    (x + x) * z + y * (x + z)
}
