// One step of one particle over any ground, from a start that is in the open to an end that is.
// Twin of src/kernel/collide.rs.

// What tg_collide has come to. Its one loop asks whether a position is sunk at each of these.
const TG_ON_LAST_POSE = 0u;
const TG_AT_START = 1u;
const TG_AT_END = 2u;

struct TgGlider {
    previous: vec3<f32>,
    position: vec3<f32>,
    velocity: vec3<f32>,
    radius: f32,
    // The largest coordinate of the step.
    travel: f32,
}

// Whether every coordinate is one that the kernels take.
fn tg_is_in_range(bits: vec3<u32>) -> bool {
    return all((bits << vec3(1u)) <= vec3(bitcast<u32>(TG_FARTHEST_START) << 1u));
}

// Whether a step from this height might meet the water.
fn tg_is_near_water(y: f32, glider: TgGlider, level: f32) -> bool {
    let reach = tg_add(tg_mul(tg_add(glider.travel, glider.radius), 2.0), tg_add(tg_mul(abs(level), 0x1p-20f), 0x1p-36f));
    return abs(tg_sub(y, level)) <= reach;
}

fn tg_collide(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgOutcome {
    let is_dry = !tg_is_near_water(glider.previous.y, glider, rule.water);
    if is_dry && tg_is_aloft(glider, moving) {
        return TgOutcome();
    }
    if is_dry {
        let glided = tg_short_cut(glider, moving, rule);
        if glided.is_settled {
            return glided.outcome;
        }
    }
    return tg_collide_in_full(glider, moving, rule);
}

// A position that is under the ground, or that is on a floor by the height formula but not by the floor's plane.
struct TgSunk {
    is_sunk: bool,
    is_buried: bool,
    // A skin above that surface.
    lifted: vec3<f32>,
    // Toward the position, or if it is well under the ground, up.
    normal: vec3<f32>,
    // From the plane, or TG_NOWHERE if it is truly under the ground.
    distance: f32,
    skin: f32,
    triangle: u32,
}

fn tg_sunk(position: vec3<f32>, is_two_sided: bool) -> TgSunk {
    let column = tg_bracket(bitcast<vec3<u32>>(position));
    let is_buried = column.floor.key == TG_NOWHERE;
    var found = column.floor;
    var height = tg_flush(tg_negated(found.key));
    if is_buried {
        found = column.roof;
        height = tg_flush(found.key);
    }
    var sunk = TgSunk();
    if !is_buried | (!is_two_sided & (found.key != TG_NOWHERE)) {
        let corners = tg_tree_corners(found);
        let bounds = tg_bounds(corners);
        if tg_sub(position.y, height) <= tg_zone(bounds, 0.0) {
            sunk = tg_sunk_in(position, tg_face_from(position, corners), bounds, height, is_buried);
            sunk.triangle = found.triangle;
        }
    }
    return sunk;
}

struct TgGlided {
    // Unless this is set, the rest means nothing.
    is_settled: bool,
    outcome: TgOutcome,
}

// The rest is the shader's own.

fn tg_sunk_in(position: vec3<f32>, face: TgFace, bounds: mat2x3<f32>, height: f32, is_buried: bool) -> TgSunk {
    let up = tg_upward(face.normal);
    let above = select(face.distance, tg_negated(face.distance), tg_up(face) < 0.0);
    let is_sunk = is_buried | ((above <= face.doubt) & face.has_area);
    let skin = tg_skin(up, bounds, 0.0);
    let upright = max(up.y, 0x1p-10f);
    let on_plane = select(min(tg_sub(position.y, tg_divide(above, upright)), bounds[1].y), height, is_buried);
    let y = tg_flush(tg_add(max(max(on_plane, height), bounds[0].y), tg_divide(skin, upright)));
    let is_just_under = (above < 0.0) & (tg_negated(above) < tg_mul(4.0, skin)) & !is_buried;
    let distance = select(abs(above), TG_NOWHERE, is_buried & (above < 0.0));
    return TgSunk(is_sunk, is_buried, vec3(position.x, y, position.z), select(up, tg_reversed(up), is_just_under), distance, skin, 0u);
}

// Whether it stays over all of the ground.
fn tg_is_aloft(glider: TgGlider, moving: TgMoving) -> bool {
    var bounds = tg_tree_bounds();
    var turning = 0.0;
    if moving.has_moved {
        tg_reads_last_pose = true;
        bounds = tg_joined(bounds, tg_tree_bounds());
        tg_reads_last_pose = false;
        turning = tg_mul(tg_largest_magnitude(tg_size(bounds)), tg_turning());
    }
    let zone = tg_zone(bounds, tg_add(glider.travel, glider.radius));
    let needed = tg_add(tg_add(tg_add(glider.radius, turning), tg_add(zone, zone)), tg_overhang());
    return tg_sub(min(glider.previous.y, glider.position.y), bounds[1].y) > needed;
}

// A function of its own, so that only the particles that get here pay for clearing the planes.
fn tg_collide_in_full(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgOutcome {
    var planes: TgPlanes;
    var outcome = TgOutcome(true, glider.previous, glider.velocity, 0u, vec3(0.0), vec3(0.0), 0u, false);
    var end = glider.position;
    var travel = glider.travel;
    var stage = select(TG_AT_START, TG_ON_LAST_POSE, moving.has_moved);
    var is_two_sided = rule.is_two_sided;
    var is_nudged = false;
    var is_dropped = false;
    // It ends with a break, unless a search is unfinished. Then the outcome is not used.
    while !tg_is_unfinished {
        tg_reads_last_pose = moving.has_moved && stage == TG_ON_LAST_POSE;
        let at = select(outcome.position, tg_step.outcome.position, stage == TG_AT_END);
        let sunk = tg_sunk(at, select(rule.is_two_sided, is_two_sided, stage == TG_AT_START) && !tg_reads_last_pose);
        tg_reads_last_pose = false;
        if moving.has_moved && stage == TG_ON_LAST_POSE {
            let start = select(at, sunk.lifted, sunk.is_sunk && !sunk.is_buried);
            // Ground that cannot turn has one surface, and what was over it stays over it.
            is_two_sided = is_two_sided && (tg_turning() > 0.0 || sunk.is_buried);
            let carried = tg_carry(&planes, TgLeg(start, tg_minus(end, start), vec3(0.0), glider.radius, travel, false), rule.water);
            outcome.position = carried.vector;
            outcome.is_crushed = carried.is_set;
            stage = TG_AT_START;
            continue;
        } else if stage == TG_AT_START {
            // A start that has been carried is on its right side, whatever the height formula says.
            let is_lifted = sunk.is_sunk && (!moving.has_moved || sunk.distance == TG_NOWHERE);
            if is_lifted && sunk.is_buried && rule.response == TG_REPORT {
                tg_step.outcome = TgOutcome(true, at, glider.velocity, 1u, sunk.lifted, sunk.normal, sunk.triangle, outcome.is_crushed);
                break;
            } else if is_lifted {
                outcome.position = sunk.lifted;
                end = tg_plus(end, tg_minus(sunk.lifted, at));
            }
            travel = max(travel, tg_largest_magnitude(tg_minus(end, outcome.position)));
            tg_new_step(outcome, end, glider.radius, travel);
            tg_step.was_lifted = is_lifted;
            stage = TG_AT_END;
        } else if !sunk.is_sunk || rule.response == TG_REPORT {
            break;
        } else if !is_nudged && sunk.distance < tg_mul(4.0, sunk.skin) {
            // The height formula is out, by rounding.
            tg_nudge_step(tg_times(sunk.normal, tg_mul(4.0, sunk.skin)));
            is_nudged = true;
        } else if !is_dropped {
            // It has gone round a rim, to where the ground is solid. So it falls past that instead.
            outcome.velocity = vec3(0.0, glider.velocity.y, 0.0);
            tg_new_step(outcome, vec3(outcome.position.x, end.y, outcome.position.z), glider.radius, travel);
            is_nudged = false;
            is_dropped = true;
        } else {
            outcome.velocity = vec3(0.0);
            tg_step.outcome = outcome;
            break;
        }
        tg_run(&planes, moving, rule);
    }
    outcome = tg_step.outcome;
    outcome.is_changed = outcome.impacts > 0u || outcome.is_crushed || is_dropped || any(outcome.position != glider.position);
    return outcome;
}
