//! Where a moving sphere first touches a triangle's face, edges and vertices.
//!
//! Seen along a plane, a line or a point, all three are one problem: a sphere that moves toward a point.

use super::arithmetic::{clamp, divide, flush, half_to_the, root};
use super::lanes::{Lanes, Mask};
use super::ray::{Line, extent};
use super::search::NOWHERE;
use super::vector::{Vector, area_normal, each_axis};

/// The s of a sphere that overlaps at its start. It beats every contact.
pub(crate) const OVERLAP: f32 = -1.0;

/// Beyond all ground, from any start.
pub(crate) const FAR: f32 = (1u64 << 40) as f32;

#[derive(Clone, Copy)]
pub(crate) struct Touch<L> {
    /// [`NOWHERE`] if the sphere passes by.
    pub s: L,
    /// From the contact to the centre, of any length.
    pub normal: Vector<L>,
}

/// A face, an edge or a vertex, with everything along it taken out.
struct Feature<L> {
    /// From the sphere's start to it.
    offset: Vector<L>,
    velocity: Vector<L>,
    /// From where to where on the line the centre is beside it.
    span: [L; 2],
}

struct Ball<L> {
    radius_squared: L,
    /// How far rounding can have moved the triangle along each axis.
    noise: Vector<L>,
}

#[inline(always)]
pub(crate) fn sweep_triangle<L: Lanes>(line: &Line<L>, radius: L, triangle: [Vector<L>; 3]) -> Touch<L> {
    let (corners, heading) = (line.relative(triangle), line.heading);
    let (zero, whole) = (L::splat(0.0), [L::splat(0.0), L::splat(FAR)]);
    let noise = (extent(corners) + Vector([radius; 3])) * L::splat(half_to_the(19))
        + line.start.abs() * L::splat(half_to_the(22));
    let ball = Ball { radius_squared: flush(radius * radius), noise };

    let (normal, mut prism) = (area_normal(triangle).unit(), whole);
    let mut first = Touch { s: L::splat(NOWHERE), normal };
    for k in 0..3 {
        let (from, to) = (corners[k], corners[(k + 1) % 3]);
        let along = (triangle[(k + 1) % 3] - triangle[k]).unit();
        let (inward, begins, rate) = (normal.cross(along).flushed(), from.dot(along), heading.dot(along));
        prism = clip(prism, zero - from.dot(inward), heading.dot(inward));

        let span = clip(clip(whole, zero - begins, rate), to.dot(along), zero - rate);
        let edge = Feature { offset: from - along * begins, velocity: heading - along * rate, span };
        first = earlier(first, touch(&ball, &edge));
        first = earlier(first, touch(&ball, &Feature { offset: from, velocity: heading, span: whole }));
    }

    let distance = corners[0].dot(normal);
    let face = Feature { offset: normal * distance, velocity: normal * heading.dot(normal), span: prism };
    let s = touch(&ball, &face).s;
    let is_on_face = zero.lt(normal.largest_magnitude()) & is_in_box(corners, heading, &face, s);
    let normal = normal * L::select(zero.lt(distance), L::splat(-1.0), L::splat(1.0));
    earlier(Touch { s: L::select(is_on_face, s, L::splat(NOWHERE)), normal }, first)
}

/// A graze that goes no deeper than the noise is no contact, so a resting sphere slides over flat ground's edges.
#[inline(always)]
fn touch<L: Lanes>(
    ball: &Ball<L>,
    &Feature { offset, velocity, span: [enters, leaves] }: &Feature<L>,
) -> Touch<L> {
    let (zero, speed) = (L::splat(0.0), root(velocity.dot(velocity)));
    let ahead = L::select(zero.lt(speed), divide(offset.dot(velocity), speed), zero);
    let closest = L::select(zero.lt(speed), divide(ahead, speed), zero);
    let deepest = offset - velocity * clamp(closest, enters, leaves);
    let is_met = enters.le(leaves) & zero.lt(closest) & is_within(ball, deepest, 2.0);
    let is_beside = enters.eq(zero) & zero.le(leaves);
    let mut s = L::splat(NOWHERE);
    if is_met.any() {
        let aside = offset - velocity * closest;
        let reached = divide(flush(ahead - root(ball.radius_squared - aside.dot(aside))), speed);
        let is_touching = is_beside & is_within(ball, offset, -2.0);
        s = L::select(is_met, L::select(is_touching, zero, clamp(reached, enters, leaves)), s);
    }
    let normal = velocity * s.min(L::splat(FAR)) - offset;
    Touch { s: L::select(is_beside & is_within(ball, offset, 4.0), L::splat(OVERLAP), s), normal }
}

/// Whether a point lies inside the ball by `margin` / 2 times the noise in its direction.
#[inline(always)]
fn is_within<L: Lanes>(ball: &Ball<L>, point: Vector<L>, margin: f32) -> L::Mask {
    flush(point.dot(point) + point.abs().dot(ball.noise) * L::splat(margin)).lt(ball.radius_squared)
}

/// Keeps the part of a span where `offset + s · rate` is not negative.
#[inline(always)]
pub(crate) fn clip<L: Lanes>([enters, leaves]: [L; 2], offset: L, rate: L) -> [L; 2] {
    let (zero, crosses) = (L::splat(0.0), divide(L::splat(0.0) - offset, rate));
    let leaves = L::select(rate.eq(zero) & offset.lt(zero), L::splat(-1.0), leaves);
    let crosses = clamp(crosses, L::splat(-1.0), L::splat(2.0 * FAR));
    [
        L::select(zero.lt(rate), enters.max(crosses), enters),
        L::select(rate.lt(zero), leaves.min(crosses), leaves),
    ]
}

/// Rounding can stretch a sliver's prism far past its tip, but not its box.
#[inline(always)]
fn is_in_box<L: Lanes>(corners: [Vector<L>; 3], heading: Vector<L>, face: &Feature<L>, s: L) -> L::Mask {
    let [a, b, c] = corners;
    let foot = face.offset + (heading - face.velocity) * clamp(s, L::splat(0.0), L::splat(FAR));
    let outside = (a.min(b).min(c) - foot).max(foot - a.max(b).max(c));
    let margin = extent(corners).largest_magnitude() * L::splat(half_to_the(19));
    let [x, y, z] = each_axis!(k => outside.0[k].le(margin)).0;
    x & y & z
}

#[inline(always)]
fn earlier<L: Lanes>(a: Touch<L>, b: Touch<L>) -> Touch<L> {
    let wins = b.s.lt(a.s);
    Touch { s: L::select(wins, b.s, a.s), normal: Vector::select(wins, b.normal, a.normal) }
}
