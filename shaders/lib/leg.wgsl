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
    let reciprocal = vec3(tg_divide(1.0, rates.x), tg_divide(1.0, rates.y), tg_divide(1.0, rates.z));
    var best = TG_NOTHING;
    var met = TG_NO_MEETING;
    var walk = tg_walk();
    while tg_goes_on(&walk) {
        let next = tg_take(&walk);
        if walk.node.level > 0u {
            var box = tg_boxes(walk.node, next);
            if is_moving {
                box = tg_swept_boxes(box, walk.node, next);
            }
            tg_enter(&walk, next, tg_enter_searching(leg, reciprocal, box, is_moving), best.key);
            continue;
        }
        let triangle = tg_triangles(walk.node.place, next);
        var meeting = TG_NO_MEETING;
        if triangle.is_solid && is_moving {
            let before = tg_earlier_pose(walk.node.place, next, triangle.corners);
            meeting = tg_meet_in_motion(leg, reciprocal, before, triangle.corners, is_feeling);
        } else if triangle.is_solid {
            meeting = tg_meet_on_still_ground(leg, reciprocal, triangle.corners);
        }
        if tg_is_better(meeting.key, triangle.index, best) {
            best = TgFound(meeting.key, triangle.index, walk.node.place, next);
            met = meeting;
        }
    }
    tg_most_steps -= min(walk.steps, tg_most_steps);
    if best.key == TG_NOWHERE {
        return TgObstacle(vec3(0.0), 0.0, 0.0, best);
    }
    let size = tg_length(met.normal);
    let normal = tg_over(met.normal, size);
    let gap = tg_flush(tg_sub(tg_divide(met.distance, size), leg.radius));
    return TgObstacle(normal, gap, tg_skin(normal, tg_bounds(tg_tree_corners(best)), tg_stride(leg)), best);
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
    return TgObstacle(normal, gap, skin, TgFound(key, TG_WATER, vec2(0u), 0u));
}

// Coming within two skins is an impact. So whatever starts a step that near has been lying there.
fn tg_ends_against(leg: TgLeg, gap: f32, skin: f32, inward: f32) -> bool {
    return gap < tg_mul(skin, select(0.5, 2.0, tg_mul(leg.travel, TG_GRAZE) < inward));
}

// From when to when the centre is within `margin` of a box.
fn tg_span(leg: TgLeg, reciprocal: vec3<f32>, bounds: mat2x3<f32>, margin: f32) -> vec2<f32> {
    let x = tg_overlap(leg.start.x, vec2(bounds[0].x, bounds[1].x), margin, reciprocal.x);
    let y = tg_overlap(leg.start.y, vec2(bounds[0].y, bounds[1].y), margin, reciprocal.y);
    let z = tg_overlap(leg.start.z, vec2(bounds[0].z, bounds[1].z), margin, reciprocal.z);
    return vec2(max(max(x[0], y[0]), max(z[0], 0.0)), min(min(x[1], y[1]), min(z[1], 1.0)));
}

// The rest is the shader's own.

fn tg_overlap(start: f32, range: vec2<f32>, margin: f32, reciprocal: f32) -> vec2<f32> {
    let a = tg_mul(tg_flush(tg_add(tg_sub(start, range[0]), margin)), tg_negated(reciprocal));
    let b = tg_mul(tg_flush(tg_add(tg_sub(range[1], start), margin)), reciprocal);
    return vec2(min(a, b), max(a, b));
}
