//! What the kernels need beyond IEEE's five operations.

use super::lanes::{Ints, Lanes};
use crate::base::TINY;

/// Makes +0 of whatever is too small to multiply without meeting a subnormal.
#[inline(always)]
pub(crate) fn flush<L: Lanes>(value: L) -> L {
    value.zeroed_under(TINY)
}

#[inline(always)]
pub(crate) fn divide<L: Lanes>(a: L, b: L) -> L {
    flush(a / b)
}

/// Areas are kept down to here, so that a tiny sliver still has one. Flush or rescale one before multiplying by it.
const TINY_AREA: f32 = half_to_the(96);

#[inline(always)]
pub(crate) fn flush_area<L: Lanes>(area: L) -> L {
    area.zeroed_under(TINY_AREA)
}

/// 2⁻ⁿ.
pub(crate) const fn half_to_the(n: u32) -> f32 {
    f32::from_bits((127 - n) << 23)
}

/// The square root, or 0 for whatever is negative or tiny.
#[inline(always)]
pub(crate) fn root<L: Lanes>(value: L) -> L {
    L::select(value.lt(L::splat(TINY)), L::splat(0.0), value).sqrt()
}

#[inline(always)]
pub(crate) fn clamp<L: Lanes>(value: L, low: L, high: L) -> L {
    value.max(low).min(high)
}

/// `a[0] * b[1] - a[1] * b[0]`, right to its last bits however much cancels. Swapping `a` and `b` negates it exactly.
#[inline(always)]
pub(crate) fn determinant<L: Lanes>(a: [L; 2], b: [L; 2]) -> L {
    let (left, right) = (a[0] * b[1], a[1] * b[0]);
    flush_area((left - right) + flush_area(a[0].product_error(b[1], left) - a[1].product_error(b[0], right)))
}

/// The power of two at or below a magnitude, and its reciprocal. Both are kept normal.
#[inline(always)]
pub(crate) fn power_below<L: Lanes>(magnitude: L) -> [L; 2] {
    let magnitude = clamp(magnitude, L::splat(TINY_AREA), L::splat(1.0 / f32::MIN_POSITIVE));
    let exponent = magnitude.to_bits() & L::Int::splat(f32::INFINITY.to_bits());
    [L::from_bits(exponent), L::from_bits(L::Int::splat(254 << 23) - exponent)]
}
