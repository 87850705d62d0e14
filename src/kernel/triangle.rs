//! Interpolation inside one triangle.

use super::lanes::Lanes;

#[derive(Clone, Copy)]
struct Corner<L> {
    weight: L,
    value: L,
}

/// The value between three corners, given in the order of their vertex indices.
///
/// It is measured from the heaviest corner, so vertices and level ground come back exact and the result stays
/// between the corners. Ties go to the earlier corner, so two triangles agree on their shared edge.
#[inline(always)]
pub(crate) fn interpolate<L: Lanes>(weights: [L; 3], values: [L; 3]) -> L {
    let a = Corner { weight: weights[0], value: values[0] };
    let b = Corner { weight: weights[1], value: values[1] };
    let c = Corner { weight: weights[2], value: values[2] };
    let a_is_heaviest = b.weight.max(c.weight).le(a.weight);
    let c_is_heaviest = a.weight.max(b.weight).lt(c.weight);
    let anchor = L::select(a_is_heaviest, a.value, L::select(c_is_heaviest, c.value, b.value));
    blend(anchor, pick(a_is_heaviest, b, a), pick(c_is_heaviest, b, c))
}

#[inline(always)]
fn blend<L: Lanes>(anchor: L, b: Corner<L>, c: Corner<L>) -> L {
    anchor + (b.weight * (b.value - anchor) + c.weight * (c.value - anchor))
}

#[inline(always)]
fn pick<L: Lanes>(mask: L::Mask, yes: Corner<L>, no: Corner<L>) -> Corner<L> {
    Corner { weight: L::select(mask, yes.weight, no.weight), value: L::select(mask, yes.value, no.value) }
}
