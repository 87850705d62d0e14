// Where a leg meets one triangle that is still. Twin of src/kernel/meet.rs.

// A smaller sphere meets edges as a point does.
const TG_LEAST_RADIUS = 0x1p-28f;

// A leg beside a face's plane, seen from the side on which it starts.
struct TgApproach {
    normal: vec3<f32>,
    distance: f32,
    // The change of distance over the leg.
    rate: f32,
    // At the start, and how much more by the end.
    doubt: vec2<f32>,
    ends_against: bool,
}

fn tg_meet_on_still_ground(leg: TgLeg, reciprocal: vec3<f32>, corners: mat3x3<f32>) -> TgMeeting {
    let bounds = tg_bounds(corners);
    let in_box = tg_span(leg, reciprocal, bounds, tg_add(tg_zone(bounds, tg_stride(leg)), leg.radius));
    var met = TG_NO_MEETING;
    if in_box[0] <= in_box[1] {
        let face = tg_face_from(leg.start, corners);
        let skin = tg_skin(face.normal, bounds, tg_stride(leg));
        let approach = tg_new_approach(leg, face, skin);
        let is_in_reach = tg_is_in_reach(leg, approach);
        if face.has_area & (tg_may_cross(approach) | approach.ends_against | is_in_reach) {
            met = tg_meet_triangle(leg, corners, face, skin, in_box, is_in_reach);
            met.key = max(met.key, tg_least_key(in_box[0]));
        }
    }
    return met;
}

fn tg_new_approach(leg: TgLeg, face: TgFace, skin: f32) -> TgApproach {
    let is_behind = tg_side(face) < 0.0;
    let normal = select(face.normal, tg_reversed(face.normal), is_behind);
    let distance = select(face.distance, tg_negated(face.distance), is_behind);
    let rate = tg_dot(normal, leg.delta);
    // The end must be clear by more than the doubt that it will have as a start.
    let growth = tg_mul(tg_add(tg_dot(face.wobble, abs(leg.delta)), face.doubt), 4.0);
    let gap = tg_sub(tg_add(distance, rate), leg.radius);
    let ends_against = !leg.is_bare && tg_ends_against(leg, gap, skin, tg_negated(tg_dot(normal, leg.motion)));
    return TgApproach(normal, distance, rate, vec2(face.doubt, tg_add(growth, tg_drift(leg))), ends_against);
}

// Unless the plane may be met, no part of its triangle can be. A start on the plane may leave it.
fn tg_may_cross(approach: TgApproach) -> bool {
    return tg_add(approach.distance, approach.rate) <= tg_add(approach.doubt[0], approach.doubt[1]);
}

// Whether a sphere's surface gets to the plane. Else it gets to no edge either.
fn tg_is_in_reach(leg: TgLeg, approach: TgApproach) -> bool {
    return tg_is_sphere(leg) && min(approach.distance, tg_add(approach.distance, approach.rate)) < leg.radius;
}

// More than rounding can change a distance by over the leg.
fn tg_drift(leg: TgLeg) -> f32 {
    return tg_flush(tg_mul(tg_largest_magnitude(leg.delta), 0x1p-19f));
}

fn tg_is_sphere(leg: TgLeg) -> bool {
    return !leg.is_bare && leg.radius >= TG_LEAST_RADIUS;
}

fn tg_meet_triangle(leg: TgLeg, triangle: mat3x3<f32>, rough: TgFace, skin: f32, in_box: vec2<f32>, is_in_reach: bool) -> TgMeeting {
    var corners = triangle;
    var face = rough;
    var over_face = in_box;
    var rim = TG_NO_MEETING;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let edge = tg_edge_from(leg.start, corners[0], corners[1], face.normal);
        face = tg_sharpened(face, edge);
        over_face = tg_clip(over_face, tg_add(edge.depth, edge.doubt), tg_flush(tg_add(tg_dot(edge.inward, leg.delta), tg_drift(leg))));
        if is_in_reach {
            rim = tg_or_earlier(rim, tg_meet_edge(leg, corners[0], corners[1], edge));
        }
        corners = tg_turned(corners);
    }

    let approach = tg_new_approach(leg, face, skin);
    let distance = approach.distance;
    let rate = approach.rate;
    let in_plane = tg_clip(over_face, tg_flush(tg_sub(approach.doubt[0], distance)), tg_flush(tg_sub(approach.doubt[1], rate)));
    let crossing = tg_clip(in_plane, tg_flush(tg_add(approach.doubt[0], distance)), tg_flush(tg_add(approach.doubt[1], rate)));
    let ends_over_face = over_face[0] <= over_face[1] && over_face[1] >= 1.0;
    var key = select(TG_NOWHERE, TG_AT_THE_END, approach.ends_against && ends_over_face && tg_add(distance, rate) > 0.0);
    key = select(key, crossing[0], tg_may_cross(approach) && crossing[0] <= crossing[1]);
    let gap = tg_flush(tg_sub(distance, leg.radius));
    if tg_is_sphere(leg) && (gap < 0.0 || tg_add(gap, rate) < 0.0) {
        let t = select(tg_divide(gap, tg_negated(rate)), 0.0, gap < 0.0);
        key = select(key, min(key, select(t, gap, gap < 0.0)), over_face[0] <= t && t <= over_face[1]);
    }
    return tg_or_earlier(TgMeeting(key, approach.normal, distance), rim);
}

// The edge, and then the vertex at which it starts.
fn tg_meet_edge(leg: TgLeg, a: vec3<f32>, b: vec3<f32>, edge: TgEdge) -> TgMeeting {
    let rate = tg_dot(leg.delta, edge.along);
    let from_start = tg_minus(leg.start, a);
    let room = vec2(tg_dot(from_start, edge.along), tg_dot(tg_minus(b, leg.start), edge.along));
    var path = mat2x3(edge.away, tg_minus(leg.delta, tg_times(edge.along, rate)));
    var first = TG_NO_MEETING;
    for (var part = 0u; part < tg_rolled(2u); part++) {
        let met = tg_meet_round(leg, path[0], path[1]);
        let slid = tg_flush(tg_mul(rate, tg_clamp(met.key, 0.0, 1.0)));
        if (part == 1u) | ((tg_add(room[0], slid) >= 0.0) & (slid <= room[1])) {
            first = tg_or_earlier(first, met);
        }
        path = mat2x3(from_start, leg.delta);
    }
    return first;
}

// A vertex, or an edge seen along itself, from which the sphere's centre is `away` and moves by `delta`.
fn tg_meet_round(leg: TgLeg, away: vec3<f32>, delta: vec3<f32>) -> TgMeeting {
    let distance = tg_length(away);
    let speed = tg_length(delta);
    if tg_sub(distance, leg.radius) > speed {
        return TG_NO_MEETING;
    }
    let heading = tg_times(delta, tg_divide(1.0, max(speed, 0x1p-30f)));
    let ahead = tg_negated(tg_dot(away, heading));
    let aside = tg_plus(away, tg_times(heading, ahead));
    let early = tg_root(tg_sub(tg_mul(leg.radius, leg.radius), tg_dot(aside, aside)));
    let is_met = early > 0.0 && ahead > 0.0 && speed > 0.0 && tg_sub(ahead, early) < speed;
    let overlaps = distance > 0.0 && distance < leg.radius;

    let t = select(TG_NOWHERE, tg_divide(max(tg_flush(tg_sub(ahead, early)), 0.0), speed), is_met);
    let normal = tg_rescaled(select(tg_minus(aside, tg_times(heading, early)), away, overlaps));
    return TgMeeting(select(t, tg_flush(tg_sub(distance, leg.radius)), overlaps), normal, tg_dot(normal, away));
}
