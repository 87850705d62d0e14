//! Vectors of whole points, for kernels that treat x, y and z alike.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use super::{Lanes, MAX_WIDTH};
use crate::base::TINY;
use crate::kernel::arithmetic::flush;

/// The most points that any vector holds.
pub(crate) const MAX_POINTS: usize = MAX_WIDTH / 4;

/// Some points, in four lanes each. The fourth is spare, and may hold any coordinate.
pub(crate) trait Points:
    Pod + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
    const COUNT: usize = size_of::<Self>() / size_of::<[f32; 4]>();

    fn flush(self) -> Self;

    #[inline(always)]
    fn slot(&mut self, slot: usize) -> &mut [f32; 4] {
        &mut bytemuck::cast_slice_mut(std::slice::from_mut(self))[slot]
    }
}

/// Copies the points in one slot to the start of `to`.
#[inline(always)]
pub(crate) fn unpack<P: Points>(from: &[P], slot: usize, to: &mut [[f32; 3]]) {
    let point = |points: &P| bytemuck::cast_slice::<_, [f32; 4]>(std::slice::from_ref(points))[slot];
    let (Some((last, from)), to) = (from.split_last(), &mut to[..from.len()]) else { return };
    for (index, points) in from.iter().enumerate() {
        // SAFETY: `to` has a point after this one, whose x is written again.
        unsafe { to.as_mut_ptr().add(index).cast::<[f32; 4]>().write(point(points)) };
    }
    to[from.len()].copy_from_slice(&point(last)[..3]);
}

/// glam supplies SSE2, NEON and WebAssembly's SIMD. Only its single IEEE operations are let through: others fuse.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Point(Vec3A);

impl Point {
    pub const ZERO: Self = Self(Vec3A::ZERO);

    inline! {
        pub fn load(from: &[f32; 3]) -> Self { Self(Vec3A::from_array(*from)) }
        pub fn to_array(self) -> [f32; 3] { self.0.to_array() }
        fn lanes(self) -> Vec3A { self.0 }
    }
}

impl Points for Point {
    inline! {
        fn flush(self) -> Self { Self(Vec3A::select(self.0.abs().cmplt(Vec3A::splat(TINY)), Vec3A::ZERO, self.0)) }
    }
}

/// As many points as fit in a vector of more than four lanes. Its arithmetic does for any run of coordinates too.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Pack<L>(pub L);

impl<L: Lanes> Pack<L> {
    inline! { fn lanes(self) -> L { self.0 } }
}

impl<L: Lanes> Points for Pack<L> {
    inline! { fn flush(self) -> Self { Self(flush(self.0)) } }
}

macro_rules! lane_by_lane {
    ($type:ident $(<$lanes:ident>)?: $trait:ident<$other:ty> $method:ident $unwrap:expr $(, $($rest:tt)+)?) => {
        impl$(<$lanes: Lanes>)? $trait<$other> for $type$(<$lanes>)? {
            type Output = Self;

            inline! { fn $method(self, other: $other) -> Self { Self(self.0.$method($unwrap(other))) } }
        }

        lane_by_lane!($type $(<$lanes>)?: $($($rest)+)?);
    };
    ($type:ident $(<$lanes:ident>)?:) => {};
}

lane_by_lane!(Point: Add<Self> add Self::lanes, Sub<Self> sub Self::lanes, Mul<f32> mul Vec3A::splat);
lane_by_lane!(Pack<L>: Add<Self> add Self::lanes, Sub<Self> sub Self::lanes, Mul<f32> mul L::splat);
