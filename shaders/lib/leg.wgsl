// One straight leg of a particle's step, and the first thing in its way. Twin of src/kernel/leg.rs.

// The key of a face that a leg ends against. It comes after all that the leg runs into.
const TG_AT_THE_END = 2.0;
// Motion into a surface under this share of the step is rounding.
const TG_GRAZE = 0x1p-19f;
// The triangle of the water's surface, and the level of none.
const TG_WATER = 0xffffffffu;
const TG_NO_WATER = -0x1p40f;

struct TgLeg {
    start: vec3<f32>,
    delta: vec3<f32>,
    // What is left of the particle's own motion. `delta` also has the rounding of its end, and any push.
    motion: vec3<f32>,
    radius: f32,
    // The largest coordinate of the whole step.
    travel: f32,
    // Whether only the centre's crossing counts.
    is_bare: bool,
}

// The plane that touches what is in the way, unless found.key is TG_NOWHERE.
struct TgObstacle {
    normal: vec3<f32>,
    gap: f32,
    skin: f32,
    found: TgFound,
}

// The key is a share of the leg, or for an overlap its negative gap.
struct TgMeeting {
    key: f32,
    normal: vec3<f32>,
    distance: f32,
}

const TG_NO_MEETING = TgMeeting(TG_NOWHERE, vec3(0.0), 0.0);

fn tg_or_earlier(a: TgMeeting, b: TgMeeting) -> TgMeeting {
    if b.key < a.key {
        return b;
    }
    return a;
}

fn tg_stride(leg: TgLeg) -> f32 {
    return tg_add(leg.travel, leg.radius);
}

// `is_moving` is a constant, so that each caller gets one kind of test. All of a particle's walks share tg_most_steps.
fn tg_search(leg: TgLeg, is_moving: bool, is_feeling: bool) -> TgObstacle {
    let rates = select(leg.delta, vec3(0x1p-60f), leg.delta == vec3(0.0));
    var reciprocal = rates;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        reciprocal = vec3(reciprocal.yz, tg_divide(1.0, reciprocal.x));
    }
    var best = TG_NOTHING;
    var met = TG_NO_MEETING;
    var walk = tg_walk();
    while !walk.is_over {
        while tg_reaches_branch(&walk) {
            let branch = tg_branch(walk.node);
            while walk.untested != 0u {
                let child = tg_take(&walk);
                var box = tg_boxes(branch, child);
                if is_moving {
                    box = tg_swept_boxes(box, branch, child);
                }
                tg_enter(&walk, child, tg_enter_searching(leg, reciprocal, box, is_moving), best.key);
            }
        }
        while walk.untested != 0u {
            let slot = tg_take(&walk);
            let triangle = tg_triangles(walk.node.place, slot);
            var meeting = TG_NO_MEETING;
            if triangle.is_solid && is_moving {
                let before = tg_earlier_pose(triangle.index, triangle.place, triangle.corners);
                meeting = tg_meet_in_motion(leg, reciprocal, before, triangle.corners, is_feeling);
            } else if triangle.is_solid {
                meeting = tg_meet_on_still_ground(leg, reciprocal, triangle.corners);
            }
            if tg_is_better(TgFound(meeting.key, triangle.index, triangle.place), best) {
                best = TgFound(meeting.key, triangle.index, triangle.place);
                met = meeting;
            }
        }
    }
    tg_most_steps -= min(walk.steps, tg_most_steps);
    var obstacle = TgObstacle(vec3(0.0), 0.0, 0.0, best);
    if best.key != TG_NOWHERE {
        let size = tg_length(met.normal);
        obstacle.normal = tg_over(met.normal, size);
        obstacle.gap = tg_flush(tg_sub(tg_divide(met.distance, size), leg.radius));
        obstacle.skin = tg_skin(obstacle.normal, tg_bounds(tg_tree_corners(best)), tg_stride(leg));
    }
    return obstacle;
}

fn tg_enter_searching(leg: TgLeg, reciprocal: vec3<f32>, box: TgBox, is_moving: bool) -> f32 {
    let size = tg_largest_magnitude(box.high - box.low);
    let place = tg_largest_magnitude(max(abs(box.low), abs(box.high)));
    let zone = place * 0x1p-18f + size * 0x1p-16f + (leg.travel + leg.radius) * 0x1p-15f + 0x1p-35f;
    let margin = zone + leg.radius + select(0.0, size * tg_turning(), is_moving);
    // Fenced, lest the margin be added to a large coordinate first and be lost.
    let a = -(tg_minus(leg.start, box.low) + margin) * reciprocal;
    let b = (tg_minus(box.high, leg.start) + margin) * reciprocal;
    let enters = max(max(min(a, b).x, min(a, b).y), max(min(a, b).z, 0.0));
    let leaves = min(min(max(a, b).x, max(a, b).y), min(max(a, b).z, 1.0));
    let first = tg_rough_dot(box.across, leg.start.xz);
    let last = first + tg_rough_dot(box.across, leg.delta.xz);
    let is_in_strip = max(box.range[0] - max(first, last), min(first, last) - box.range[1]) <= 3.0 * margin;
    let key = select(tg_least_key(enters), 0.0, is_moving);
    return select(TG_NOWHERE, key, enters <= leaves && is_in_strip && box.low.y <= box.high.y);
}

fn tg_least_key(enters: f32) -> f32 {
    return select(-TG_NOWHERE, enters, enters > 0.0);
}

// The water's surface is met from above alone.
fn tg_or_water(leg: TgLeg, ground: TgObstacle, level: f32) -> TgObstacle {
    if level == TG_NO_WATER || leg.start.y < level {
        return ground;
    }
    let normal = vec3(0.0, 1.0, 0.0);
    let gap = tg_flush(tg_sub(tg_sub(leg.start.y, level), leg.radius));
    let fall = tg_negated(leg.delta.y);
    let skin = tg_skin(normal, mat2x3(0.0, level, 0.0, 0.0, level, 0.0), tg_stride(leg));
    let clear = select(gap, tg_sub(leg.start.y, level), leg.is_bare);
    let inward = select(tg_negated(leg.motion.y), 0.0, leg.is_bare);
    var key = TG_NOWHERE;
    if clear < 0.0 {
        key = clear;
    } else if clear < fall {
        key = tg_divide(clear, fall);
    } else if tg_ends_against(leg, tg_sub(clear, fall), skin, inward) && (fall > 0.0 || !leg.is_bare) {
        key = TG_AT_THE_END;
    }
    if ground.found.key <= key {
        return ground;
    }
    return TgObstacle(normal, gap, skin, TgFound(key, TG_WATER, 0u));
}

// Coming within two skins is an impact. So whatever starts a step that near has been lying there.
fn tg_ends_against(leg: TgLeg, gap: f32, skin: f32, inward: f32) -> bool {
    return gap < tg_mul(skin, select(0.5, 2.0, tg_mul(leg.travel, TG_GRAZE) < inward));
}

// From when to when the centre is within `margin` of a box.
fn tg_span(leg: TgLeg, reciprocal: vec3<f32>, bounds: mat2x3<f32>, margin: f32) -> vec2<f32> {
    let a = tg_mul3(tg_plus(tg_sub3(leg.start, bounds[0]), vec3(margin)), tg_reversed(reciprocal));
    let b = tg_mul3(tg_plus(tg_sub3(bounds[1], leg.start), vec3(margin)), reciprocal);
    let enters = min(a, b);
    let leaves = max(a, b);
    return vec2(max(max(enters.x, enters.y), max(enters.z, 0.0)), min(min(leaves.x, leaves.y), min(leaves.z, 1.0)));
}
