//! The first contact of a point or a sphere on its way across any ground.
//!
//! The ground's own height says on which side of a surface each end lies. An end too near for the crossing test to
//! agree is nudged further to that side. So a clamped point is never buried, and a buried end is never reached unseen.
//!
//! `cpu/grid_casts.rs` and `cpu/grid_sweeps.rs` restate its ordinary case for batches, with the same bits.

use super::arithmetic::{clamp, divide, flush, half_to_the};
use super::casting::Casting;
use super::lanes::Lanes;
use super::ray::{Line, crossing};
use super::search::{Bracket, NOWHERE, Tree};
use super::sweep::{FAR, OVERLAP};
use super::vector::{Vector, area_normal, rise};
use crate::base::is_radius;
use crate::query::{Impact, Miss, NoHit, Segment};

/// From farther out, products would overflow.
pub(crate) const FARTHEST_START: f32 = (1u64 << 32) as f32;

/// With `any`, the impact returned need not be the first, and only says that there is one.
#[inline(always)]
pub(crate) fn cast(tree: &impl Tree, segment: &Segment, any: bool) -> Result<Impact, NoHit> {
    let Segment { start: from, aim, radius, .. } = *segment;
    if !(from.iter().chain(&aim).all(|value| value.is_finite()) && is_radius(radius)) {
        return Err(NoHit::NonFinite);
    }
    let here = tree.bracket(from);
    if here.floor_height() == Err(Miss::NothingBelow) {
        return Err(NoHit::StartsInside);
    }
    let (start, end, radius) = (Vector(from.map(flush)), Vector(aim.map(flush)), flush(radius));
    if start.largest_magnitude() > FARTHEST_START {
        return Err(if stays_away(segment) { NoHit::Clear } else { NoHit::NonFinite });
    }
    let vector = if segment.is_ray() { end } else { end - start };
    let exact = Line::new(start, 0.0, vector);
    if radius == 0.0 && vector.0[0] == 0.0 && vector.0[2] == 0.0 {
        return cast_vertically(tree, segment, &exact, &here);
    }

    let there = if segment.is_ray() { Bracket::OPEN } else { tree.bracket(aim) };
    let start_lift = nudge(tree, &here, start, 0.0 - radius);
    let end_lift = nudge(tree, &there, end, end_clearance(vector) - radius);
    let tilt = if segment.is_ray() { 0.0 } else { flush(end_lift - start_lift) };
    let line = Line::new(start, start_lift, vector + Vector([0.0, tilt, 0.0]));
    let nudges = start_lift.abs() + end_lift.abs();

    let mut search =
        Casting::new(line, radius, if segment.is_ray() { FAR } else { line.length.min(FAR) }, any);
    search.run(tree);
    let Some(found) = search.best.get() else {
        return arrival(tree, &there, end, vector, nudges);
    };
    if found.key == OVERLAP {
        return Err(NoHit::StartsInside);
    }
    let (t, triangle) = (line.t(found.key), found.triangle);
    if any {
        return Ok(Impact { t, point: from, normal: [0.0; 3], triangle });
    }
    if radius > 0.0 {
        let normal = if search.normal.largest_magnitude() > 0.0 {
            search.normal
        } else {
            area_normal(tree.corners(found))
        }
        .unit()
        .0;
        return Ok(Impact { t, point: (start + line.heading * found.key).0, normal, triangle });
    }
    let corners = tree.corners(found);
    let is_leaving_own_floor = triangle == here.floor.triangle && here.floor_height() == Ok(from[1]);
    let s = match flush(found.key * (line.scale * exact.length)) {
        _ if is_leaving_own_floor => 0.0,
        s if nudges == 0.0 => s,
        s => without_nudges(&exact, corners, s, nudges, segment.is_ray()),
    };
    let (point, normal) = (
        on_surface(tree, start + exact.heading * s, &line, corners, s, nudges).0,
        area_normal(corners).unit().0,
    );
    Ok(Impact { t: exact.t(s), point, normal, triangle })
}

/// Whether, along some axis, all of the path is beyond all ground.
fn stays_away(segment: &Segment) -> bool {
    let least = if segment.is_ray() { 0.0 } else { FARTHEST_START };
    let is_away = |(start, aim): (f32, f32)| {
        start.abs() > FARTHEST_START && if start < 0.0 { flush(aim) <= -least } else { flush(aim) >= least }
    };
    segment.start.into_iter().zip(segment.aim).any(is_away)
}

/// Straight up or down, a cast is a drop, to the bit.
#[inline(always)]
fn cast_vertically(
    tree: &impl Tree,
    segment: &Segment,
    line: &Line,
    here: &Bracket,
) -> Result<Impact, NoHit> {
    let ([x, y, z], rate, end) = (line.start.0, line.heading.0[1], segment.aim[1]);
    let (found, height) =
        if rate < 0.0 { (here.floor, 0.0 - here.floor.key) } else { (here.roof, here.roof.key) };
    let is_reached = segment.is_ray() || if rate < 0.0 { end <= height } else { height <= end };
    if rate == 0.0 || found.key == NOWHERE || !is_reached {
        return Err(NoHit::Clear);
    }
    let t = line.t(divide(flush(flush(height) - y), rate));
    let normal = area_normal(tree.corners(found)).unit().0;
    Ok(Impact { t, point: [x, height, z], normal, triangle: found.triangle })
}

/// How far a position must rise, or sink, to be plainly on its own side of the nearest surface.
#[inline(always)]
fn nudge(tree: &impl Tree, column: &Bracket, position: Vector<f32>, extra: f32) -> f32 {
    for (side, surface) in [(1.0, column.floor), (-1.0, column.roof)] {
        if surface.key != NOWHERE {
            let gap = flush(flush(surface.key) + side * position.0[1]);
            if clearance(surface.key, tree.greatest_rise()) + extra < gap {
                continue;
            }
            let short = flush((clearance(surface.key, rise(tree.corners(surface))) + extra) - gap);
            if short > 0.0 {
                return side * short;
            }
        }
    }
    0.0
}

/// More than the height formula and the crossing test can disagree by.
#[inline(always)]
pub(crate) fn clearance<L: Lanes>(height: L, rise: L) -> L {
    (flush(height).abs() * L::splat(half_to_the(22)) + rise * L::splat(half_to_the(18)))
        + L::splat(half_to_the(40))
}

/// How much more than that the end of a segment needs.
#[inline(always)]
pub(crate) fn end_clearance<L: Lanes>(vector: Vector<L>) -> L {
    vector.largest_magnitude() * L::splat(half_to_the(19))
}

/// A segment that comes down to end exactly on the ground touches it there.
#[inline(always)]
fn arrival(
    tree: &impl Tree,
    there: &Bracket,
    end: Vector<f32>,
    vector: Vector<f32>,
    nudges: f32,
) -> Result<Impact, NoHit> {
    if there.floor_height().map(flush) != Ok(end.0[1]) {
        return Err(NoHit::Clear);
    }
    let normal = area_normal(tree.corners(there.floor)).unit();
    match normal.upward().dot(vector) < -2.0 * nudges {
        true => Ok(Impact { t: 1.0, point: end.0, normal: normal.0, triangle: there.floor.triangle }),
        false => Err(NoHit::Clear),
    }
}

/// Takes the exact line's crossing of the same triangle, unless that is so much later that it may hide another.
#[inline(always)]
fn without_nudges(exact: &Line, corners: [Vector<f32>; 3], s: f32, nudges: f32, is_ray: bool) -> f32 {
    let crossing = crossing(exact, corners);
    let is_taken = crossing.is_crossed && crossing.s <= s + 8.0 * nudges;
    if is_taken { clamp(crossing.s, 0.0, if is_ray { FAR } else { exact.length }) } else { s }
}

/// The point of impact. From above, it is never under the ground's own height, so a cast can start from it.
#[inline(always)]
fn on_surface(
    tree: &impl Tree,
    point: Vector<f32>,
    line: &Line,
    corners: [Vector<f32>; 3],
    s: f32,
    nudges: f32,
) -> Vector<f32> {
    let mut point = within_box(point, corners);
    if comes_from_above(line, area_normal(corners)) {
        let Bracket { floor, roof, .. } = tree.bracket(point.0);
        let (over, under) = (flush(flush(floor.key) + point.0[1]), flush(flush(roof.key) - point.0[1]));
        let error = point_error(point, s) + nudges;
        if roof.key != NOWHERE
            && under < over
            && under <= error + clearance(roof.key, rise(tree.corners(roof)))
        {
            point.0[1] = roof.key;
        }
    }
    point
}

#[inline(always)]
pub(crate) fn within_box<L: Lanes>(point: Vector<L>, [a, b, c]: [Vector<L>; 3]) -> Vector<L> {
    point.max(a.min(b).min(c)).min(a.max(b).max(c))
}

#[inline(always)]
pub(crate) fn comes_from_above<L: Lanes>(line: &Line<L>, normal: Vector<L>) -> L::Mask {
    let (normal, zero) = (normal.rescaled().upward(), L::splat(0.0));
    zero.lt(normal.0[1]) & normal.dot(line.heading).lt(zero)
}

/// How far rounding can have moved the point of a line at `s`.
#[inline(always)]
pub(crate) fn point_error<L: Lanes>(point: Vector<L>, s: L) -> L {
    (point.largest_magnitude() + s) * L::splat(half_to_the(18))
}
