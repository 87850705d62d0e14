//! Double-float vectors: each coordinate is the unevaluated sum of two f32, which holds about 48 bits (Dekker, 1971).

use super::arithmetic::{flush, flush_area, power_below};
use super::lanes::Lanes;
use super::vector::{Vector, each_axis};

#[derive(Clone, Copy)]
pub(crate) struct Wide<L> {
    pub high: Vector<L>,
    pub low: Vector<L>,
}

/// The rounded sum, and exactly what rounding took from it.
#[inline(always)]
fn two_sum<L: Lanes>(a: L, b: L) -> [L; 2] {
    let sum = a + b;
    let from_b = sum - a;
    [sum, (a - (sum - from_b)) + (b - from_b)]
}

impl<L: Lanes> Wide<L> {
    #[inline(always)]
    fn of(pairs: [[L; 2]; 3]) -> Self {
        Self { high: each_axis!(k => flush(pairs[k][0])), low: each_axis!(k => flush(pairs[k][1])) }
    }

    /// `to - from`, with no rounding.
    #[inline(always)]
    pub fn between(from: Vector<L>, to: Vector<L>) -> Self {
        Self::of(each_axis!(k => two_sum(to.0[k], L::splat(0.0) - from.0[k])).0)
    }

    /// The power of two that brings its largest coordinate near 1.
    #[inline(always)]
    pub fn scale(self) -> L {
        power_below(self.high.largest_magnitude())[1]
    }

    /// By a power of two.
    #[inline(always)]
    pub fn scaled(self, scale: L) -> Self {
        Self { high: self.high * scale, low: self.low * scale }
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::of(each_axis!(k => self.minor(other, (k + 1) % 3, (k + 2) % 3)).0)
    }

    /// `self[i] * other[j] - self[j] * other[i]`.
    #[inline(always)]
    fn minor(self, other: Self, i: usize, j: usize) -> [L; 2] {
        let (a, a_low, b, b_low) = (self.high.0, self.low.0, other.high.0, other.low.0);
        let (left, right) = (a[i] * b[j], a[j] * b[i]);
        let errors = flush_area(a[i].product_error(b[j], left) - a[j].product_error(b[i], right));
        let mixed = flush_area((a[i] * b_low[j] + a_low[i] * b[j]) - (a[j] * b_low[i] + a_low[j] * b[i]));
        let [difference, lost] = two_sum(flush_area(left), L::splat(0.0) - flush_area(right));
        two_sum(difference, (lost + errors) + mixed)
    }

    /// Rounded once, at the end.
    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        let (mut sum, mut rest) = (L::splat(0.0), self.high.dot(other.low) + self.low.dot(other.high));
        for k in 0..3 {
            let (a, b) = (self.high.0[k], other.high.0[k]);
            let [next, lost] = two_sum(sum, flush_area(a * b));
            (sum, rest) = (next, rest + (lost + flush_area(a.product_error(b, a * b))));
        }
        flush(sum + rest)
    }
}
