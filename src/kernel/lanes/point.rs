//! Three coordinates in one vector, for kernels that work on a point at a time.

use std::ops::{Add, Div, Mul, Sub};

use glam::{Vec3A, Vec3Swizzles};

use crate::range::TINY;

/// glam supplies SSE2, NEON and WebAssembly's SIMD. Only its single IEEE operations are let through: others fuse.
#[derive(Clone, Copy)]
pub(crate) struct Point(Vec3A);

impl Point {
    pub const ZERO: Self = Self(Vec3A::ZERO);

    inline! {
        pub fn load(from: &[f32; 3]) -> Self { Self(Vec3A::from_array(*from)) }
        pub fn to_array(self) -> [f32; 3] { self.0.to_array() }
        fn lanes(self) -> Vec3A { self.0 }
        pub fn yzx(self) -> Self { Self(self.0.yzx()) }
        pub fn largest_magnitude(self) -> f32 { self.0.abs().max_element() }
        pub fn flush(self) -> Self { Self(Vec3A::select(self.0.abs().cmplt(Vec3A::splat(TINY)), Vec3A::ZERO, self.0)) }
    }
}

macro_rules! lane_by_lane {
    ($($trait:ident<$other:ty> $method:ident $unwrap:expr),+) => {$(
        impl $trait<$other> for Point {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $other) -> Self {
                Self(self.0.$method($unwrap(other)))
            }
        }
    )+};
}

lane_by_lane!(Add<Self> add Self::lanes, Sub<Self> sub Self::lanes, Mul<Self> mul Self::lanes);
lane_by_lane!(Mul<f32> mul Vec3A::splat, Div<f32> div Vec3A::splat);
