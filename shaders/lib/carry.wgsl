// Ground that has moved since the frame began. Twin of src/kernel/carry.rs.

// Of a last pose's words: whether the ground has moved on from it, and the frame rate.
const TG_MOTION_AT = 21u;
// How often a particle looks afresh for room before it counts as crushed.
const TG_MOST_TRIES = 4u;

struct TgMoving {
    has_moved: bool,
    frame_rate: f32,
}

// Where the ground takes the start of a step, and whether it crushes the particle on the way.
fn tg_carry(planes: ptr<function, TgPlanes>, step: TgLeg, water: f32) -> TgFlagged {
    var leg = step;
    var wanted = vec3(0.0);
    var end = step.start;
    var tries = 0u;
    var is_touched = false;
    var is_adrift = true;
    var is_crushed = false;
    (*planes).count = 0u;
    while !tg_is_unfinished {
        // The first search feels for what the step comes near.
        var obstacle = tg_search(leg, true, tries == 0u);
        if tries > 0u {
            // The water stops only the centre. A sphere that dips into it is lifted by the step itself.
            obstacle = tg_or_water(TgLeg(leg.start, leg.delta, leg.motion, leg.radius, leg.travel, true), obstacle, water);
        }
        var shift = TgFlagged(vec3(0.0), false);
        if tries == 0u {
            is_touched = obstacle.found.key != TG_NOWHERE;
            is_adrift = !is_touched;
            tries = 1u;
        } else if obstacle.found.key == TG_NOWHERE {
            break;
        } else if is_adrift {
            // It goes with whatever overtakes it. The less it moves beside the ground, the less a bend can mislead.
            is_adrift = false;
        } else {
            tg_add_planes(planes, obstacle.normal, tg_flush(tg_sub(obstacle.skin, obstacle.gap)), 0.0);
            shift = tg_pushed(planes, wanted, tg_nearest(planes, TG_NEED, wanted).xyz);
            shift.is_set = shift.is_set && (*planes).count < TG_MOST_PLANES;
            if !shift.is_set && !is_touched {
                // It has got away in time.
                end = tg_plus(step.start, step.delta);
                is_crushed = false;
                break;
            } else if !shift.is_set && tries == TG_MOST_TRIES {
                is_crushed = true;
                break;
            } else if !shift.is_set {
                // A plane goes on where its triangle does not, so there may yet be room, at least for the centre.
                is_crushed = is_crushed || (leg.radius > 0.0 && (*planes).count < TG_MOST_PLANES);
                leg.radius = 0.0;
                (*planes).count = 0u;
                tries++;
            }
        }
        if !shift.is_set {
            wanted = tg_ground_motion(obstacle.found, step.start);
            shift.vector = wanted;
        }
        end = tg_plus(step.start, shift.vector);
        leg.delta = tg_minus(end, step.start);
    }
    return TgFlagged(end, is_crushed);
}

// How far a triangle has moved, at its part that is nearest to a point. Water and nothing do not move.
fn tg_ground_motion(found: TgFound, point: vec3<f32>) -> vec3<f32> {
    var motion = vec3(0.0);
    if found.triangle != TG_WATER {
        let corners = tg_tree_corners(found);
        let before = tg_earlier_pose(found.triangle, found.place, corners);
        let weights = tg_nearest_weights(before, point);
        let moves = transpose(tg_moves(before, corners));
        motion = vec3(tg_weighted(weights, moves[0]), tg_weighted(weights, moves[1]), tg_weighted(weights, moves[2]));
    }
    return motion;
}

// The barycentric weights of a triangle's nearest point. They turn with the corners, and so come round.
fn tg_nearest_weights(triangle: mat3x3<f32>, point: vec3<f32>) -> vec3<f32> {
    let normal = tg_rescaled(tg_area_normal(triangle));
    var corners = triangle;
    var areas = vec3(0.0);
    var on_rim = vec3(0.0);
    var least = TG_NOWHERE;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let run = tg_minus(corners[1], corners[0]);
        let seen = tg_minus(point, corners[0]);
        areas.z = tg_dot(normal, tg_flushed(tg_cross(run, seen)));
        let ahead = tg_dot(seen, run);
        let squared = tg_dot(run, run);
        let share = select(f32(ahead > 0.0), tg_divide(ahead, squared), ahead > 0.0 && ahead < squared);
        let away = tg_minus(seen, tg_times(run, share));
        if tg_dot(away, away) < least {
            least = tg_dot(away, away);
            on_rim = vec3(tg_sub(1.0, share), share, 0.0);
        }
        corners = tg_turned(corners);
        areas = areas.yzx;
        on_rim = on_rim.yzx;
    }
    return select(on_rim, tg_over(areas, tg_add(tg_add(areas[0], areas[1]), areas[2])), all(areas > vec3(0.0)));
}

// A triangle that was not there has not moved.
fn tg_earlier_pose(index: u32, place: u32, now: mat3x3<f32>) -> mat3x3<f32> {
    tg_reads_last_pose = true;
    let last = tg_triangle_at(index, place);
    tg_reads_last_pose = false;
    if last.is_solid {
        return last.corners;
    }
    return now;
}

// A box that holds both poses.
fn tg_swept_boxes(now: TgBox, branch: TgBranch, child: u32) -> TgBox {
    tg_reads_last_pose = true;
    let last = tg_boxes(branch, child);
    tg_reads_last_pose = false;
    return TgBox(min(now.low, last.low), max(now.high, last.high), vec2(0.0), vec2(-1.0, 1.0));
}

// With `is_feeling` it finds whatever the particle comes near, and not just what it would pass through or end inside.
fn tg_meet_in_motion(leg: TgLeg, reciprocal: vec3<f32>, earlier: mat3x3<f32>, now: mat3x3<f32>, is_feeling: bool) -> TgMeeting {
    let bounds = tg_bounds(now);
    let swept = tg_joined(tg_bounds(earlier), bounds);
    let turning = tg_mul(tg_largest_magnitude(tg_extent(tg_moves(earlier, now))), tg_turning());
    let in_box = tg_span(leg, reciprocal, swept, tg_add(tg_add(tg_zone(swept, tg_stride(leg)), turning), leg.radius));
    if in_box[0] > in_box[1] {
        return TG_NO_MEETING;
    }

    let to = tg_plus(leg.start, leg.delta);
    let last_face = tg_face_from(leg.start, earlier);
    let face = tg_face_from(to, now);
    // A sliver that rounding has rolled over has no side to keep. The slack of its neighbours covers it.
    if !(last_face.has_area && face.has_area && (tg_dot(last_face.normal, face.normal) > 0.5 || tg_turning() == 0.0)) {
        return TG_NO_MEETING;
    }
    let is_behind = tg_side(last_face) < 0.0;
    let tilt = tg_largest_magnitude(tg_minus(face.normal, last_face.normal));
    let normal = select(face.normal, tg_reversed(face.normal), is_behind);
    let skin = tg_skin(face.normal, bounds, tg_stride(leg));
    let start = select(last_face.distance, tg_negated(last_face.distance), is_behind);
    let end = select(face.distance, tg_negated(face.distance), is_behind);
    let spread = select(0.0, leg.radius, is_feeling);
    let reach = select(tg_mul(skin, 0.25), tg_add(leg.radius, tg_add(skin, skin)), is_feeling);

    var over_face = vec2(0.0, 1.0);
    var before = earlier;
    var corners = now;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let was = tg_edge_from(leg.start, before[0], before[1], last_face.normal);
        let edge = tg_edge_from(to, corners[0], corners[1], face.normal);
        // Where ground bends, two triangles disagree about the path by their angle times its distance.
        let turn = tg_add(tilt, tg_largest_magnitude(tg_minus(edge.along, was.along)));
        let bend = tg_add(min(tg_add(turn, turn), 0.25), 0x1p-20f);
        let rounding = tg_add(tg_mul(tg_dot(abs(edge.inward), tg_farthest(bounds)), 0x1p-23f), tg_add(was.doubt, edge.doubt));
        let slack = tg_add(tg_add(tg_flush(tg_mul(bend, tg_largest_magnitude(was.away))), rounding), spread);
        over_face = tg_clip(over_face, tg_flush(tg_add(was.depth, slack)), tg_flush(tg_sub(edge.depth, was.depth)));
        before = tg_turned(before);
        corners = tg_turned(corners);
    }
    let closing = tg_flush(tg_sub(start, end));
    let in_plane = tg_clip(tg_clip(over_face, tg_flush(tg_sub(reach, start)), closing), tg_flush(tg_add(reach, start)), tg_negated(closing));

    var key = TG_NOWHERE;
    if in_plane[0] <= in_plane[1] && is_feeling {
        key = select(TG_AT_THE_END, tg_clamp(tg_divide(tg_flush(tg_sub(start, leg.radius)), closing), 0.0, 1.0), closing > 0.0);
    } else if in_plane[0] <= in_plane[1] && end < reach {
        key = in_plane[0];
    } else if !is_feeling && over_face[0] <= over_face[1] && over_face[1] >= 1.0 && end > 0.0 && end < tg_add(leg.radius, reach) {
        key = TG_AT_THE_END;
    }
    return TgMeeting(key, normal, tg_flush(tg_sub(end, tg_dot(normal, leg.delta))));
}

// The rest is the shader's own.

fn tg_read_motion() -> TgMoving {
    tg_reads_last_pose = true;
    let moving = TgMoving(tg_ground(TG_MOTION_AT) != 0u, bitcast<f32>(tg_ground(TG_MOTION_AT + 1u)));
    tg_reads_last_pose = false;
    return moving;
}

fn tg_moves(before: mat3x3<f32>, now: mat3x3<f32>) -> mat3x3<f32> {
    return mat3x3(tg_minus(now[0], before[0]), tg_minus(now[1], before[1]), tg_minus(now[2], before[2]));
}
