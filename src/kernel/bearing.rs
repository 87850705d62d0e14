//! Where a point lies beside a triangle's plane and edges.
//!
//! In plain f32 such a distance is out by a share of the triangle's size. These cancel in double-float, so they are out
//! by a share of themselves, and by a `doubt` that is some 2⁻⁴⁰ of the triangle.

use super::arithmetic::{divide, flush, half_to_the, power_below, root};
use super::lanes::Lanes;
use super::vector::{Vector, each_axis};
use super::wide::Wide;

/// A triangle narrower than this share of its length has no face. The doubt of its neighbours' edges covers it.
const THINNEST: f32 = half_to_the(42);

/// More than flushing can take from a distance.
const FLUSHED: f32 = half_to_the(56);

#[derive(Clone, Copy)]
pub(crate) struct Face<L: Lanes> {
    pub has_area: L::Mask,
    pub normal: Vector<L>,
    /// Of the point, along the normal.
    pub distance: L,
    pub doubt: L,
    /// The doubt of each coordinate of the normal. Only a sliver's matters.
    pub wobble: Vector<L>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge<L> {
    pub along: Vector<L>,
    /// In the face's plane.
    pub inward: Vector<L>,
    /// The shortest way from the edge's line to the point.
    pub away: Vector<L>,
    /// Of the point, along `inward`.
    pub depth: L,
    /// Takes in the rounding of `depth`, or of any other part of `away`.
    pub doubt: L,
}

#[inline(always)]
pub(crate) fn face_from<L: Lanes>(point: Vector<L>, corners @ [a, b, c]: [Vector<L>; 3]) -> Face<L> {
    let scale = power_below(size(corners).largest_magnitude())[1];
    let (u, v, w) =
        (Wide::between(a, b).scaled(scale), Wide::between(a, c).scaled(scale), Wide::between(a, point));
    let area = u.cross(v);
    let growth = area.scale().min(L::splat(1.0 / THINNEST));
    let area = area.scaled(growth);
    let length = root(area.high.dot(area.high)).max(L::splat(1.0));

    let (u, v) = (u.high.abs().0, v.high.abs().0);
    let cancelled = each_axis!(k => flush(u[(k + 1) % 3] * v[(k + 2) % 3] + u[(k + 2) % 3] * v[(k + 1) % 3]));
    let wobble = (cancelled + Vector::splat([half_to_the(16); 3])) * (growth * L::splat(half_to_the(42)));
    Face {
        has_area: L::splat(1.0).le(area.high.largest_magnitude()),
        normal: each_axis!(k => divide(area.high.0[k], length)),
        distance: divide(area.dot(w), length),
        doubt: wobble.dot(w.high.abs()) + L::splat(FLUSHED),
        wobble,
    }
}

#[inline(always)]
pub(crate) fn edge_from<L: Lanes>(point: Vector<L>, [a, b]: [Vector<L>; 2], normal: Vector<L>) -> Edge<L> {
    let (run, w) = (Wide::between(a, b), Wide::between(a, point));
    let run = run.scaled(run.scale());
    let shrink = divide(L::splat(1.0), root(run.high.dot(run.high)).max(L::splat(1.0)));
    let (along, moment) = (run.high * shrink, run.cross(w).high * shrink);
    let doubt = moment.largest_magnitude() * L::splat(half_to_the(20))
        + (w.high.largest_magnitude() * L::splat(half_to_the(40)) + L::splat(FLUSHED));
    Edge {
        along,
        inward: normal.plain_cross(along),
        away: moment.plain_cross(along),
        depth: normal.dot(moment),
        doubt,
    }
}

impl<L: Lanes> Face<L> {
    /// A sliver's normal is in doubt, so its distance is better measured from an edge than from a far corner.
    #[inline(always)]
    pub fn sharpened(self, edge: &Edge<L>) -> Self {
        let doubt = self.wobble.dot(edge.away.abs()) + edge.doubt;
        let is_better = doubt.lt(self.doubt);
        let distance = L::select(is_better, self.normal.dot(edge.away), self.distance);
        Self { distance, doubt: doubt.min(self.doubt), ..self }
    }

    /// 1 if the normal points up or is level, and else -1.
    #[inline(always)]
    pub fn up(&self) -> L {
        L::select(self.normal.0[1].lt(L::splat(0.0)), L::splat(-1.0), L::splat(1.0))
    }

    /// 1 or -1, as the normal points at the point. A point on the plane is above it, or in front of a wall.
    #[inline(always)]
    pub fn side(&self) -> L {
        let sign = L::select(self.distance.lt(L::splat(0.0)), L::splat(-1.0), L::splat(1.0));
        L::select(self.distance.abs().le(self.doubt), self.up(), sign)
    }
}

#[inline(always)]
pub(crate) fn bounds<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> [Vector<L>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

#[inline(always)]
pub(crate) fn size<L: Lanes>(corners: [Vector<L>; 3]) -> Vector<L> {
    let [low, high] = bounds(corners);
    high - low
}

/// The gap that a particle keeps from a triangle in this box. `stride` is its step and its radius.
///
/// No promise rests on it. It outweighs the rounding of a position, of the height formula and of a step, so that those
/// do not get in a particle's way.
#[inline(always)]
pub(crate) fn skin<L: Lanes>(normal: Vector<L>, [low, high]: [Vector<L>; 2], stride: L) -> L {
    let (normal, place, size) = (normal.abs(), low.abs().max(high.abs()), high - low);
    let across = normal.dot(place) * L::splat(half_to_the(22)) + normal.dot(size) * L::splat(half_to_the(20));
    let least = size.largest_magnitude() * L::splat(half_to_the(28)) + L::splat(half_to_the(40));
    (across + stride * L::splat(half_to_the(18))) + least
}

/// Over twice the skin of anything in a box, in any direction.
#[inline(always)]
pub(crate) fn zone<L: Lanes>([low, high]: [Vector<L>; 2], stride: L) -> L {
    let (place, size) = (low.abs().max(high.abs()).largest_magnitude(), (high - low).largest_magnitude());
    (place * L::splat(half_to_the(19)) + size * L::splat(half_to_the(17)))
        + (stride * L::splat(half_to_the(16)) + L::splat(half_to_the(36)))
}
