//! Catmull–Clark's rules where the mesh is a regular lattice, and stencils for where it is not.
//!
//! The rules are written as means of means, so that a coordinate that is constant comes back exact.

use super::lanes::{Point, Points};
use crate::ground::cage::Term;

/// A point and its eight neighbours, row by row.
pub(crate) type Window = [[Point; 3]; 3];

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
pub(crate) fn limit_point([above, [left, centre, right], below]: Window, is_sharp: bool) -> Point {
    if is_sharp {
        return centre + (middle(left, right) - centre) * (1.0 / 3.0);
    }
    let neighbours = mean(left, right, above[1], below[1]) - centre;
    let diagonals = mean(above[0], above[2], below[0], below[2]) - centre;
    centre + (neighbours * 4.0 + diagonals) * (1.0 / 9.0)
}

/// With `is_boundary`, the first row repeats the middle one.
#[inline(always)]
pub(crate) fn limit_normal([above, row, below]: Window, is_boundary: bool) -> [f32; 3] {
    let mut along = row[2] - row[0];
    if !is_boundary {
        along = along * 4.0 + ((above[2] - above[0]) + (below[2] - below[0]));
    }
    let across = (below[1] - above[1]) * 4.0 + ((below[0] - above[0]) + (below[2] - above[2]));
    unit_normal(along, across)
}

/// Zero where the tangents span no plane.
#[inline(always)]
pub(crate) fn unit_normal(along: Point, across: Point) -> [f32; 3] {
    let (a, b) = (rescale(along), rescale(across));
    let normal = rescale((a * b.yzx() - a.yzx() * b).yzx());
    let [x, y, z] = (normal * normal).to_array();
    (normal / ((x + y) + z).max(1.0).sqrt()).flush().to_array()
}

/// Scales by a power of two until the largest component is in 1..2, so that products neither overflow nor vanish.
#[inline(always)]
fn rescale(direction: Point) -> Point {
    let direction = direction.flush();
    let exponent = direction.largest_magnitude().to_bits() >> 23;
    (direction * f32::from_bits((254 - exponent) << 23)).flush()
}
