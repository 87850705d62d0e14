//! Three coordinates in each lane. Every result is flushed, so that any of them can be multiplied again.

use std::ops::{Add, Mul, Sub};

use super::arithmetic::{determinant, divide, flush, power_below, root};
use super::lanes::Lanes;

#[derive(Clone, Copy)]
pub(crate) struct Vector<L>(pub [L; 3]);

/// Builds a vector from an expression in the axis `k`. A closure would not take on the caller's instruction set.
macro_rules! each_axis {
    ($k:ident => $value:expr) => {
        Vector([
            {
                let $k = 0;
                $value
            },
            {
                let $k = 1;
                $value
            },
            {
                let $k = 2;
                $value
            },
        ])
    };
}

pub(crate) use each_axis;

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    pub fn lane(self, lane: usize) -> [f32; 3] {
        each_axis!(k => self.0[k].lane(lane)).0
    }

    /// To an array for each axis.
    #[inline(always)]
    pub fn store<const N: usize>(self, [x, y, z]: &mut [[f32; N]; 3], at: usize) {
        self.0[0].store(&mut x[at..]);
        self.0[1].store(&mut y[at..]);
        self.0[2].store(&mut z[at..]);
    }

    inline! {
        pub fn load<const N: usize>(rows: &[[f32; N]; 3], at: usize) -> Self { each_axis!(k => L::load(&rows[k][at..])) }
        pub fn splat(value: [f32; 3]) -> Self { each_axis!(k => L::splat(value[k])) }
        pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self { each_axis!(k => L::select(mask, yes.0[k], no.0[k])) }
        pub fn flushed(self) -> Self { each_axis!(k => flush(self.0[k])) }
        pub fn abs(self) -> Self { each_axis!(k => self.0[k].abs()) }
        pub fn min(self, other: Self) -> Self { each_axis!(k => self.0[k].min(other.0[k])) }
        pub fn max(self, other: Self) -> Self { each_axis!(k => self.0[k].max(other.0[k])) }
    }

    #[inline(always)]
    pub fn largest_magnitude(self) -> L {
        let [x, y, z] = self.abs().0;
        x.max(y).max(z)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        let (a, b) = (self.0, other.0);
        flush((a[0] * b[0] + a[1] * b[1]) + a[2] * b[2])
    }

    /// Its coordinates are areas.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        each_axis!(k => determinant([a[(k + 1) % 3], a[(k + 2) % 3]], [b[(k + 1) % 3], b[(k + 2) % 3]]))
    }

    /// For vectors that are nowhere near parallel, so that little cancels.
    #[inline(always)]
    pub fn plain_cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        each_axis!(k => flush(a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]))
    }

    /// The same direction with its largest coordinate near 1. Scaling by a power of two rounds nothing.
    #[inline(always)]
    pub fn rescaled(self) -> Self {
        self * power_below(self.largest_magnitude())[1]
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        let scaled = self.rescaled();
        let length = root(scaled.dot(scaled)).max(L::splat(1.0));
        each_axis!(k => divide(scaled.0[k], length))
    }

    /// Turned round, if it points down.
    #[inline(always)]
    pub fn upward(self) -> Self {
        Self::select(self.0[1].lt(L::splat(0.0)), each_axis!(k => L::splat(0.0) - self.0[k]), self)
    }
}

/// Twice the triangle's area long.
#[inline(always)]
pub(crate) fn area_normal<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> Vector<L> {
    (b - a).cross(c - a)
}

/// The highest corner minus the lowest.
#[inline(always)]
pub(crate) fn rise<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> L {
    flush(a.max(b).max(c).0[1] - a.min(b).min(c).0[1])
}

impl<L: Lanes> Add for Vector<L> {
    type Output = Self;

    inline! { fn add(self, other: Self) -> Self { each_axis!(k => flush(self.0[k] + other.0[k])) } }
}

impl<L: Lanes> Sub for Vector<L> {
    type Output = Self;

    inline! { fn sub(self, other: Self) -> Self { each_axis!(k => flush(self.0[k] - other.0[k])) } }
}

impl<L: Lanes> Mul<L> for Vector<L> {
    type Output = Self;

    inline! { fn mul(self, factor: L) -> Self { each_axis!(k => flush(self.0[k] * factor)) } }
}
