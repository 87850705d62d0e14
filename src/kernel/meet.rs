//! Where a leg meets triangles that are still.
//!
//! A leg is clear only if its centre provably misses every triangle: see "Collisions" in `docs/exactness.md`.

use super::arithmetic::{divide, flush, half_to_the, root};
use super::bearing::{Edge, Face, bounds, edge_from, face_from, skin, zone};
use super::lanes::{Lanes, Mask};
use super::leg::{AT_THE_END, Leg, Meet, Meeting, Path};
use super::search::{NOWHERE, Triangles};
use super::sweep::clip;
use super::vector::Vector;

/// A smaller sphere meets edges as a point does.
const LEAST_RADIUS: f32 = half_to_the(28);

pub(crate) struct OnStillGround;

impl Meet for OnStillGround {
    inline! {
        fn margin<L: Lanes>(leg: &Leg, bounds: [Vector<L>; 2]) -> L { zone(bounds, L::splat(leg.stride())) * L::splat(1.25) }
        fn least_key<L: Lanes>(enters: L) -> L { L::select(L::splat(0.0).lt(enters), enters, L::splat(-NOWHERE)) }
    }

    #[inline(always)]
    fn meet<L: Lanes>(&self, path: &Path, triangles: &Triangles<L>) -> Meeting<L> {
        let (leg, corners) = (path.leg, triangles.corners);
        let (bounds, stride) = (bounds(corners), L::splat(leg.stride()));
        let in_box = path.span(bounds, zone(bounds, stride) + L::splat(leg.radius));
        let mut is_near = triangles.is_solid & in_box[0].le(in_box[1]);
        if !is_near.any() {
            return Meeting::none();
        }
        let face = face_from(Vector::splat(leg.from.0), corners);
        let skin = skin(face.normal, bounds, stride);
        let approach = Approach::new(leg, &face, skin);
        let is_in_reach = approach.is_in_reach(leg);
        is_near = is_near & face.has_area & (approach.may_cross() | approach.ends_against | is_in_reach);
        if !is_near.any() {
            return Meeting::none();
        }
        let met = meet_triangle(leg, corners, face, skin, in_box, is_near & is_in_reach);
        let key = met.key.max(Self::least_key(in_box[0]));
        Meeting { key: L::select(is_near, key, L::splat(NOWHERE)), ..met }
    }
}

/// A leg beside a face's plane, seen from the side on which it starts.
struct Approach<L: Lanes> {
    normal: Vector<L>,
    distance: L,
    /// The change of distance over the leg.
    rate: L,
    /// At the start, and how much more by the end.
    doubt: [L; 2],
    ends_against: L::Mask,
}

impl<L: Lanes> Approach<L> {
    #[inline(always)]
    fn new(leg: &Leg, face: &Face<L>, skin: L) -> Self {
        let (side, delta) = (face.side(), Vector::splat(leg.delta.0));
        let (normal, distance) = (face.normal * side, flush(face.distance * side));
        let rate = normal.dot(delta);
        // The end must be clear by more than the doubt that it will have as a start.
        let growth = (face.wobble.dot(delta.abs()) + face.doubt) * L::splat(4.0);
        let (gap, inward) = (
            (distance + rate) - L::splat(leg.radius),
            L::splat(0.0) - normal.dot(Vector::splat(leg.motion.0)),
        );
        let ends_against = leg.ends_against(gap, skin, inward) & L::Mask::splat(!leg.is_bare);
        Self { normal, distance, rate, doubt: [face.doubt, growth + L::splat(drift(leg))], ends_against }
    }

    /// Unless the plane may be met, no part of its triangle can be. A start on the plane may leave it.
    #[inline(always)]
    fn may_cross(&self) -> L::Mask {
        (self.distance + self.rate).le(self.doubt[0] + self.doubt[1])
    }

    /// Whether a sphere's surface gets to the plane. Else it gets to no edge either.
    #[inline(always)]
    fn is_in_reach(&self, leg: &Leg) -> L::Mask {
        self.distance.min(self.distance + self.rate).lt(L::splat(leg.radius)) & L::Mask::splat(is_sphere(leg))
    }
}

inline! {
    /// More than rounding can change a distance by over the leg.
    fn drift(leg: &Leg) -> f32 { flush(leg.delta.largest_magnitude() * half_to_the(19)) }
    fn is_sphere(leg: &Leg) -> bool { !leg.is_bare && leg.radius >= LEAST_RADIUS }
}

#[inline(always)]
fn meet_triangle<L: Lanes>(
    leg: &Leg,
    corners: [Vector<L>; 3],
    mut face: Face<L>,
    skin: L,
    in_box: [L; 2],
    is_in_reach: L::Mask,
) -> Meeting<L> {
    let (from, delta, zero) = (Vector::splat(leg.from.0), Vector::splat(leg.delta.0), L::splat(0.0));
    let (mut over_face, mut rim) = (in_box, Meeting::none());
    for k in 0..3 {
        let ends = [corners[k], corners[(k + 1) % 3]];
        let edge = edge_from(from, ends, face.normal);
        face = face.sharpened(&edge);
        over_face =
            clip(over_face, edge.depth + edge.doubt, flush(edge.inward.dot(delta) + L::splat(drift(leg))));
        if is_in_reach.any() {
            rim = rim.or_earlier(meet_edge(leg, ends, &edge, is_in_reach));
            rim = rim.or_earlier(meet_round(leg, from - ends[0], delta, is_in_reach));
        }
    }

    let approach @ Approach { normal, distance, rate, doubt, .. } = Approach::new(leg, &face, skin);
    let in_plane = clip(over_face, flush(doubt[0] - distance), flush(doubt[1] - rate));
    let [crosses, leaves] = clip(in_plane, flush(doubt[0] + distance), flush(doubt[1] + rate));
    let ends_over_face = over_face[0].le(over_face[1]) & L::splat(1.0).le(over_face[1]);
    let is_met_at_end = approach.ends_against & ends_over_face & zero.lt(distance + rate);
    let mut key = L::select(is_met_at_end, L::splat(AT_THE_END), L::splat(NOWHERE));
    key = L::select(approach.may_cross() & crosses.le(leaves), crosses, key);
    if is_sphere(leg) {
        let gap = flush(distance - L::splat(leg.radius));
        let (overlaps, is_reached) = (gap.lt(zero), (gap + rate).lt(zero));
        let t = L::select(overlaps, zero, divide(gap, zero - rate));
        let is_met = (overlaps | is_reached) & over_face[0].le(t) & t.le(over_face[1]);
        key = L::select(is_met, key.min(L::select(overlaps, gap, t)), key);
    }
    Meeting { key, normal, distance }.or_earlier(rim)
}

#[inline(always)]
fn meet_edge<L: Lanes>(leg: &Leg, [a, b]: [Vector<L>; 2], edge: &Edge<L>, wanted: L::Mask) -> Meeting<L> {
    let (from, delta, zero) = (Vector::splat(leg.from.0), Vector::splat(leg.delta.0), L::splat(0.0));
    let rate = delta.dot(edge.along);
    let met = meet_round(leg, edge.away, delta - edge.along * rate, wanted);
    let slid = flush(rate * met.key.max(zero).min(L::splat(1.0)));
    let is_beside = zero.le((from - a).dot(edge.along) + slid) & slid.le((b - from).dot(edge.along));
    Meeting { key: L::select(is_beside, met.key, L::splat(NOWHERE)), ..met }
}

/// A vertex, or an edge seen along itself, from which the sphere's centre is `away` and moves by `delta`.
#[inline(always)]
fn meet_round<L: Lanes>(leg: &Leg, away: Vector<L>, delta: Vector<L>, wanted: L::Mask) -> Meeting<L> {
    let (zero, radius) = (L::splat(0.0), L::splat(leg.radius));
    let (distance, speed) = (root(away.dot(away)), root(delta.dot(delta)));
    let is_in_reach = wanted & (distance - radius).le(speed);
    if !is_in_reach.any() {
        return Meeting::none();
    }
    let heading = delta * divide(L::splat(1.0), speed.max(L::splat(half_to_the(30))));
    let ahead = zero - away.dot(heading);
    let aside = away + heading * ahead;
    let early = root(radius * radius - aside.dot(aside));
    let is_met = zero.lt(early) & zero.lt(ahead) & zero.lt(speed) & (ahead - early).lt(speed) & is_in_reach;
    let overlaps = wanted & zero.lt(distance) & distance.lt(radius);

    let t = L::select(is_met, divide(flush(ahead - early).max(zero), speed), L::splat(NOWHERE));
    let normal = Vector::select(overlaps, away, aside - heading * early).rescaled();
    Meeting { key: L::select(overlaps, flush(distance - radius), t), normal, distance: normal.dot(away) }
}
