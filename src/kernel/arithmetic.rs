//! What the kernels need beyond IEEE's five operations.

use super::lanes::Lanes;
use crate::range::TINY;

/// Makes +0 of whatever is too small to multiply without meeting a subnormal.
#[inline(always)]
pub(crate) fn flush<L: Lanes>(value: L) -> L {
    L::select(value.abs().lt(L::splat(TINY)), L::splat(0.0), value)
}

#[inline(always)]
pub(crate) fn divide<L: Lanes>(a: L, b: L) -> L {
    flush(a / b)
}
