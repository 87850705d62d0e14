//! Catmull–Clark's rules where the mesh is a regular lattice, and stencils for where it is not.
//!
//! The rules are written as means of means, so that a coordinate that is constant comes back exact.

use super::arithmetic::flush;
use super::lanes::{Ints, Lanes, Point, Points};
use super::vector::{Vector, each_axis};
use crate::ground::cage::Term;

/// A point and its eight neighbours, row by row.
pub(crate) type Window<P> = [[P; 3]; 3];

#[inline(always)]
pub(crate) fn middle<P: Points>(a: P, b: P) -> P {
    (a + b) * 0.5
}

/// A face point is the mean of its corners; an edge point that of its ends and its two face points.
#[inline(always)]
pub(crate) fn mean<P: Points>(a: P, b: P, c: P, d: P) -> P {
    ((a + b) + (c + d)) * 0.25
}

/// (F + 2R + P) / 4, from the means of the four neighbours and the four face points.
#[inline(always)]
pub(crate) fn vertex_point<P: Points>(old: P, neighbours: P, faces: P) -> P {
    middle(old, middle(neighbours, faces))
}

/// (A + 6P + B) / 8.
#[inline(always)]
pub(crate) fn crease_point<P: Points>(before: P, old: P, after: P) -> P {
    middle(old, middle(old, middle(before, after)))
}

#[inline(always)]
pub(crate) fn sharpen<P: Points>(smooth: P, sharp: P, share: f32) -> P {
    match share {
        0.0 => smooth,
        1.0 => sharp,
        _ => smooth + (sharp - smooth).flush() * share,
    }
}

/// The weighted differences from a stencil's anchor.
#[inline(always)]
pub(crate) fn stencil_offset(stencil: &[Term], points: &[[f32; 3]]) -> Point {
    let anchor = Point::load(&points[stencil[0].point as usize]);
    let add = |sum, term: &Term| sum + (Point::load(&points[term.point as usize]) - anchor) * term.weight;
    stencil[1..].iter().fold(Point::ZERO, add)
}

#[inline(always)]
pub(crate) fn stencil_point(stencil: &[Term], points: &[[f32; 3]]) -> Point {
    Point::load(&points[stencil[0].point as usize]) + stencil_offset(stencil, points)
}

/// With `is_sharp`, a crease runs along the middle row.
#[inline(always)]
pub(crate) fn limit_point<P: Points>([above, [left, centre, right], below]: Window<P>, is_sharp: bool) -> P {
    if is_sharp {
        return centre + (middle(left, right) - centre) * (1.0 / 3.0);
    }
    let neighbours = mean(left, right, above[1], below[1]) - centre;
    let diagonals = mean(above[0], above[2], below[0], below[2]) - centre;
    centre + (neighbours * 4.0 + diagonals) * (1.0 / 9.0)
}

/// With `is_boundary`, the first row repeats the middle one.
#[inline(always)]
pub(crate) fn limit_tangents<P: Points>([above, row, below]: Window<P>, is_boundary: bool) -> [P; 2] {
    let mut along = row[2] - row[0];
    if !is_boundary {
        along = along * 4.0 + ((above[2] - above[0]) + (below[2] - below[0]));
    }
    let across = (below[1] - above[1]) * 4.0 + ((below[0] - above[0]) + (below[2] - above[2]));
    [along, across]
}

/// Zero where the tangents span no plane.
#[inline(always)]
pub(crate) fn unit_normal<L: Lanes>(along: [L; 3], across: [L; 3]) -> [L; 3] {
    let (a, b) = (rescale(Vector(along)).0, rescale(Vector(across)).0);
    let Vector(normal @ [x, y, z]) =
        rescale(each_axis!(k => a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]));
    let length = ((x * x + y * y) + z * z).max(L::splat(1.0)).sqrt();
    each_axis!(k => flush(normal[k] / length)).0
}

/// Scales by a power of two until the largest component is in 1..2, so that products neither overflow nor vanish.
#[inline(always)]
fn rescale<L: Lanes>(direction: Vector<L>) -> Vector<L> {
    let direction = direction.flushed();
    let exponent = direction.largest_magnitude().to_bits() & L::Int::splat(f32::INFINITY.to_bits());
    direction * L::from_bits(L::Int::splat(254 << 23) - exponent)
}
