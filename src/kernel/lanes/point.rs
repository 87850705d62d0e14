//! Three coordinates in one vector, for kernels that work on a point at a time.

use std::ops::{Add, Mul, Sub};

use glam::Vec3A;

use crate::range::TINY;

/// glam supplies SSE2, NEON and WebAssembly's SIMD. Only its single IEEE operations are let through: others fuse.
#[derive(Clone, Copy)]
pub(crate) struct Point(Vec3A);

impl Point {
    pub const ZERO: Self = Self(Vec3A::ZERO);

    inline! {
        pub fn load(from: &[f32; 3]) -> Self { Self(Vec3A::from_array(*from)) }
        pub fn to_array(self) -> [f32; 3] { self.0.to_array() }
        pub fn flush(self) -> Self { Self(Vec3A::select(self.0.abs().cmplt(Vec3A::splat(TINY)), Vec3A::ZERO, self.0)) }
    }
}

impl Add for Point {
    type Output = Self;

    inline! {
        fn add(self, other: Self) -> Self { Self(self.0 + other.0) }
    }
}

impl Sub for Point {
    type Output = Self;

    inline! {
        fn sub(self, other: Self) -> Self { Self(self.0 - other.0) }
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    inline! {
        fn mul(self, factor: f32) -> Self { Self(self.0 * factor) }
    }
}
