//! Ground that has moved since the frame began. It carries and pushes a particle into its new pose, and the step then
//! goes on from there as on still ground.
//!
//! Each triangle sees the particle go straight, from where it lay beside the last pose to where it lies beside the new.

use super::arithmetic::{clamp, divide, flush, half_to_the};
use super::bearing::{bounds, edge_from, face_from, skin, zone};
use super::cover::weighted;
use super::lanes::{Isa, Lanes, Mask};
use super::leg::{AT_THE_END, Leg, Meet, Meeting, Path, WATER};
use super::response::{MOST_PLANES, Planes};
use super::search::{Boxes, Bracket, Found, NOWHERE, Node, Tree, Triangles};
use super::sweep::clip;
use super::vector::{Vector, area_normal, each_axis};
use crate::query::Normals;

/// How often a particle looks afresh for room before it counts as crushed.
const MOST_TRIES: u32 = 4;

pub(crate) struct Moving<'a, T> {
    /// It has the triangles and the nodes of the ground itself.
    pub last: &'a T,
    /// Turns a move into a velocity.
    pub frame_rate: f32,
}

impl<T> Copy for Moving<'_, T> {}

impl<T> Clone for Moving<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Tree> Moving<'_, T> {
    /// The box around both poses, and how far outside it they may be seen.
    pub fn bounds(self, now: &T) -> ([Vector<f32>; 2], f32) {
        let bounds @ [low, high] = Swept { now, last: self.last }.bounds();
        (bounds, (high - low).largest_magnitude() * T::TURNING)
    }
}

/// Where the ground takes the start of a step, and whether it crushes the particle on the way.
pub(crate) fn carry<T: Tree>(now: &T, last: &T, step: Leg, water: f32) -> (Vector<f32>, bool) {
    let swept = Swept { now, last };
    let touched = step.search(&swept, InMotion { last, is_feeling: true });
    let mut wanted =
        touched.map_or(Vector([0.0; 3]), |obstacle| ground_motion(now, last, obstacle.found, step.from));
    let (mut planes, mut shift, mut radius) = (Planes::NONE, wanted, step.radius);
    let (mut tries, mut is_adrift, mut is_crushed) = (1, touched.is_none(), false);
    loop {
        let end = step.from + shift;
        let leg = Leg { delta: end - step.from, motion: Vector([0.0; 3]), radius, ..step };
        let ground = leg.search(&swept, InMotion { last, is_feeling: false });
        // The water stops only the centre. A sphere that dips into it is lifted by the step itself.
        let Some(obstacle) = (Leg { is_bare: true, ..leg }).or_water(ground, water) else {
            return (end, is_crushed);
        };
        // It goes with whatever overtakes it. The less it moves beside the ground, the less a bend can mislead.
        if std::mem::take(&mut is_adrift) {
            wanted = ground_motion(now, last, obstacle.found, step.from);
            shift = wanted;
            continue;
        }
        planes.add(obstacle.normal, flush(obstacle.skin - obstacle.gap), 0.0);
        match planes.pushed(wanted).filter(|_| planes.count < MOST_PLANES) {
            Some(pushed) => shift = pushed,
            // It has got away in time.
            None if touched.is_none() => return (step.from + step.delta, false),
            None if tries == MOST_TRIES => return (end, true),
            // A plane goes on where its triangle does not, so there may yet be room, at least for the centre.
            None => {
                is_crushed |= radius > 0.0 && planes.count < MOST_PLANES;
                wanted = ground_motion(now, last, obstacle.found, step.from);
                (planes.count, shift, radius, tries) = (0, wanted, 0.0, tries + 1);
            }
        }
    }
}

/// How far a triangle has moved, at its part that is nearest to a point.
pub(crate) fn ground_motion<T: Tree>(now: &T, last: &T, found: Found, point: Vector<f32>) -> Vector<f32> {
    if found.triangle == WATER {
        return Vector([0.0; 3]);
    }
    let corners = now.corners(found);
    let before = earlier_pose(&last.triangles(found.leaf, found.slot as usize), corners);
    let (weights, moves) = (nearest_weights(before, point), each_axis!(k => corners[k] - before[k]).0);
    each_axis!(axis => weighted(weights, moves.map(|moved| moved.0[axis])))
}

/// The barycentric weights of a triangle's nearest point.
fn nearest_weights(corners: [Vector<f32>; 3], point: Vector<f32>) -> [f32; 3] {
    let (normal, mut areas) = (area_normal(corners).rescaled(), [0.0; 3]);
    let (mut on_rim, mut least) = ([0.0; 3], NOWHERE);
    for k in 0..3 {
        let (run, from) = (corners[(k + 1) % 3] - corners[k], point - corners[k]);
        areas[(k + 2) % 3] = normal.dot(run.cross(from).flushed());
        let (ahead, length) = (from.dot(run), run.dot(run));
        let share =
            if 0.0 < ahead && ahead < length { divide(ahead, length) } else { f32::from(0.0 < ahead) };
        let away = from - run * share;
        if away.dot(away) < least {
            (least, on_rim) = (away.dot(away), [0.0; 3]);
            (on_rim[k], on_rim[(k + 1) % 3]) = (1.0 - share, share);
        }
    }
    let total = (areas[0] + areas[1]) + areas[2];
    if areas.iter().all(|&area| area > 0.0) { areas.map(|area| divide(area, total)) } else { on_rim }
}

/// A triangle that was not there has not moved.
#[inline(always)]
fn earlier_pose<L: Lanes>(last: &Triangles<L>, now: [Vector<L>; 3]) -> [Vector<L>; 3] {
    each_axis!(k => Vector::select(last.is_solid, last.corners[k], now[k])).0
}

struct InMotion<'a, T> {
    last: &'a T,
    /// Whether to find whatever the particle comes near, and not just what it would pass through or end inside.
    is_feeling: bool,
}

impl<T: Tree> Meet for InMotion<'_, T> {
    #[inline(always)]
    fn margin<L: Lanes>(leg: &Leg, bounds @ [low, high]: [Vector<L>; 2]) -> L {
        zone(bounds, L::splat(leg.stride())) * L::splat(1.25)
            + (high - low).largest_magnitude() * L::splat(T::TURNING)
    }

    inline! { fn least_key<L: Lanes>(_: L) -> L { L::splat(0.0) } }

    #[inline(always)]
    fn meet<L: Lanes>(&self, path: &Path, triangles: &Triangles<L>) -> Meeting<L> {
        let (leg, corners, zero, one) = (path.leg, triangles.corners, L::splat(0.0), L::splat(1.0));
        let before = earlier_pose(&self.last.triangles(triangles.leaf, triangles.first), corners);
        let (radius, stride, [old, new]) =
            (L::splat(leg.radius), L::splat(leg.stride()), [bounds(before), bounds(corners)]);
        let [a, b, c] = each_axis!(k => (corners[k] - before[k]).largest_magnitude()).0;
        let swept = [old[0].min(new[0]), old[1].max(new[1])];
        let in_box =
            path.span(swept, (zone(swept, stride) + a.max(b).max(c) * L::splat(T::TURNING)) + radius);
        let is_near = triangles.is_solid & in_box[0].le(in_box[1]);
        if !is_near.any() {
            return Meeting::none();
        }

        let (from, delta) = (Vector::splat(leg.from.0), Vector::splat(leg.delta.0));
        let to = from + delta;
        let faces = [face_from(from, before), face_from(to, corners)];
        let (side, tilt) = (faces[0].side(), (faces[1].normal - faces[0].normal).largest_magnitude());
        let (normal, skin) = (faces[1].normal * side, skin(faces[1].normal, new, stride));
        let [start, end] = [flush(faces[0].distance * side), flush(faces[1].distance * side)];
        let (spread, reach) =
            if self.is_feeling { (radius, radius + (skin + skin)) } else { (zero, skin * L::splat(0.25)) };

        let (mut over_face, place) = ([zero, one], new[0].abs().max(new[1].abs()));
        for k in 0..3 {
            let was = edge_from(from, [before[k], before[(k + 1) % 3]], faces[0].normal);
            let is = edge_from(to, [corners[k], corners[(k + 1) % 3]], faces[1].normal);
            // Where ground bends, two triangles disagree about the path by their angle times its distance.
            let turn = tilt + (is.along - was.along).largest_magnitude();
            let bend = (turn + turn).min(L::splat(0.25)) + L::splat(half_to_the(20));
            let rounding = is.inward.abs().dot(place) * L::splat(half_to_the(23)) + (was.doubt + is.doubt);
            let slack = (flush(bend * was.away.largest_magnitude()) + rounding) + spread;
            over_face = clip(over_face, flush(was.depth + slack), flush(is.depth - was.depth));
        }
        let in_plane = clip(over_face, flush(reach - start), flush(start - end));
        let [enters, leaves] = clip(in_plane, flush(reach + start), flush(end - start));

        let nowhere = L::splat(NOWHERE);
        let key = if self.is_feeling {
            let t = clamp(divide(flush(start - radius), flush(start - end)), zero, one);
            L::select(
                enters.le(leaves),
                L::select(zero.lt(flush(start - end)), t, L::splat(AT_THE_END)),
                nowhere,
            )
        } else {
            let ends_over_face = over_face[0].le(over_face[1]) & one.le(over_face[1]);
            let ends_inside = ends_over_face & zero.lt(end) & end.lt(radius + reach);
            L::select(
                enters.le(leaves) & end.lt(reach),
                enters,
                L::select(ends_inside, L::splat(AT_THE_END), nowhere),
            )
        };
        // A sliver that rounding has rolled over has no side to keep. The slack of its neighbours covers it.
        let is_upright =
            L::splat(0.5).lt(faces[0].normal.dot(faces[1].normal)) | L::Mask::splat(T::TURNING == 0.0);
        let has_sides = faces[0].has_area & faces[1].has_area & is_upright;
        let key = L::select(is_near & has_sides, key, nowhere);
        Meeting { key, normal, distance: flush(end - normal.dot(delta)) }
    }
}

/// The ground's triangles, in boxes that hold both poses.
struct Swept<'a, T> {
    now: &'a T,
    last: &'a T,
}

impl<T: Tree> Tree for Swept<'_, T> {
    const TURNING: f32 = T::TURNING;
    const IS_NESTED: bool = T::IS_NESTED;

    inline! {
        fn isa(&self) -> Isa { self.now.isa() }
        fn root(&self) -> Node { self.now.root() }
        fn grain(&self) -> f32 { self.now.grain() }
        fn slots_in(&self, leaf: [u32; 2]) -> usize { self.now.slots_in(leaf) }
        fn child(&self, node: Node, child: u32) -> Node { self.now.child(node, child) }
        fn node_around(&self, ranges: [[f32; 2]; 2]) -> Node { self.now.node_around(ranges) }
        fn triangles<L: Lanes>(&self, leaf: [u32; 2], first: usize) -> Triangles<L> { self.now.triangles(leaf, first) }
        fn bracket(&self, position: [f32; 3]) -> Bracket { self.now.bracket(position) }
        fn surface(&self, floor: Found, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2] { self.now.surface(floor, point, kind) }
    }

    #[inline(always)]
    fn bounds(&self) -> [Vector<f32>; 2] {
        let (now, last) = (self.now.bounds(), self.last.bounds());
        [now[0].min(last[0]), now[1].max(last[1])]
    }

    #[inline(always)]
    fn boxes<L: Lanes>(&self, node: Node, first: usize) -> Boxes<L> {
        let (now, last) = (self.now.boxes::<L>(node, first), self.last.boxes::<L>(node, first));
        Boxes {
            low: Vector(now.low).min(Vector(last.low)).0,
            high: Vector(now.high).max(Vector(last.high)).0,
            slab: None,
        }
    }
}
