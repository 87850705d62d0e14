// Takes a particle through one step, leg by leg. Its position changes only over a leg that has been found clear.
// Twin of src/kernel/step.rs.

// Two for each impact. A particle that needs more stays where it has got to.
const TG_MOST_LEGS = 128u;
// A particle that has met this many planes in one place stops bouncing, and slides.
const TG_MOST_BOUNCES_IN_PLACE = 4u;

const TG_REBOUND = 0u;
const TG_REPORT = 2u;

struct TgCollision {
    restitution: f32,
    friction: f32,
    response: u32,
    water: f32,
    is_two_sided: bool,
}

// What a step has come to. Unless it is changed, nothing was in the way.
struct TgOutcome {
    is_changed: bool,
    position: vec3<f32>,
    velocity: vec3<f32>,
    impacts: u32,
    // Of the last impact.
    point: vec3<f32>,
    normal: vec3<f32>,
    triangle: u32,
    is_crushed: bool,
}

struct TgStep {
    outcome: TgOutcome,
    // Where the next leg ends.
    end: vec3<f32>,
    // Whether that leg only takes the particle up to an obstacle, or out of one. Then `wanted` is its aim.
    is_aside: bool,
    wanted: vec3<f32>,
    // The whole step, and what is left of it.
    asked: vec3<f32>,
    motion: vec3<f32>,
    // The motion and the velocity before the planes turned them.
    arrival: mat2x3<f32>,
    radius: f32,
    travel: f32,
    // The share of the step that is still to come.
    left: f32,
    // How far the step presses into what the particle was lying on.
    weight: f32,
    has_bounced: bool,
    was_lifted: bool,
}

var<private> tg_step: TgStep;

// What follows from the end of a leg.
struct TgMet {
    // Whether the particle can go on from where it is, and whether it must first be turned along the planes.
    goes_on: bool,
    slides: bool,
    // The obstacle's velocity.
    ground: vec3<f32>,
}

fn tg_new_step(outcome: TgOutcome, end: vec3<f32>, radius: f32, travel: f32) {
    let motion = tg_minus(end, outcome.position);
    tg_step = TgStep(outcome, end, false, vec3(0.0), motion, motion, mat2x3(motion, outcome.velocity), radius, travel, 1.0, 0.0, false, false);
}

// Leaves it nothing to do but to move by this.
fn tg_nudge_step(by: vec3<f32>) {
    tg_step.motion = vec3(0.0);
    tg_step.wanted = by;
    tg_step.end = tg_plus(tg_step.outcome.position, by);
    tg_step.is_aside = true;
}

fn tg_run(planes: ptr<function, TgPlanes>, moving: TgMoving, rule: TgCollision) {
    (*planes).count = 0u;
    var is_done = false;
    for (var legs = 0u; (legs < TG_MOST_LEGS) & !tg_is_unfinished & !is_done; legs++) {
        let start = tg_step.outcome.position;
        let leg = TgLeg(start, tg_minus(tg_step.end, start), tg_step.motion, tg_step.radius, tg_step.travel, tg_step.is_aside);
        let obstacle = tg_or_water(leg, tg_search(leg, false, false), rule.water);
        var met = TgMet(true, false, vec3(0.0));
        if obstacle.found.key == TG_NOWHERE {
            tg_step.outcome.position = tg_step.end;
            tg_shift(planes, leg.delta);
            is_done = !tg_step.is_aside;
        } else if (*planes).count < TG_MOST_PLANES {
            if moving.has_moved {
                met.ground = tg_times(tg_ground_motion(obstacle.found, start), moving.frame_rate);
            }
            met = tg_meet(planes, leg, obstacle, met.ground, rule);
        } else {
            break;
        }
        if !is_done {
            is_done = !tg_aim(planes, met, obstacle.skin, rule.friction);
        }
    }
    // It has been held up, so its velocity must not run on.
    if !is_done & (!tg_step.has_bounced | (tg_step.left == 1.0)) {
        tg_step.outcome.velocity = tg_times(tg_step.outcome.velocity, tg_sub(1.0, tg_step.left));
    }
}

fn tg_meet(planes: ptr<function, TgPlanes>, leg: TgLeg, obstacle: TgObstacle, ground: vec3<f32>, rule: TgCollision) -> TgMet {
    let normal = obstacle.normal;
    let skin = obstacle.skin;
    let is_near = obstacle.gap <= tg_add(skin, skin);
    let is_too_near = obstacle.gap < tg_mul(0.25, skin);
    let graze = tg_mul(leg.travel, TG_GRAZE);
    let is_impact = !leg.is_bare && graze < tg_negated(tg_dot(normal, leg.motion));
    let is_wedged = tg_is_wedged(tg_step.asked, tg_step.outcome.normal, normal, graze);
    if !leg.is_bare {
        tg_step.wanted = vec3(0.0);
    }
    if !leg.is_bare && !is_near {
        let closing = max(tg_negated(tg_dot(normal, leg.delta)), skin);
        let t = tg_clamp(tg_divide(tg_flush(tg_sub(obstacle.gap, skin)), closing), 0.0, 1.0);
        let rest = tg_sub(1.0, t);
        tg_step.wanted = tg_times(leg.delta, t);
        tg_step.motion = tg_times(leg.motion, rest);
        tg_step.left = tg_flush(tg_mul(tg_step.left, rest));
        tg_step.arrival[0] = tg_times(tg_step.arrival[0], rest);
        // It has slid into a crease along the planes so far, so they hold it there. Else they are behind it.
        if tg_step.has_bounced || !is_wedged || (*planes).count > 2u {
            tg_step.arrival = mat2x3(tg_step.motion, tg_step.outcome.velocity);
            (*planes).count = 0u;
        }
    }
    tg_add_planes(planes, normal, tg_flush(tg_sub(skin, obstacle.gap)), tg_dot(normal, ground));
    var slides = false;
    if is_impact {
        let is_lying = is_near && !(is_too_near || tg_step.has_bounced || tg_step.was_lifted);
        let inward = tg_negated(tg_dot(normal, tg_step.asked));
        tg_step.weight = select(tg_step.weight, max(tg_step.weight, inward), is_lying);
        let is_soft = is_lying || (tg_step.weight > 0.0 && inward <= tg_mul(TG_SOFT, tg_step.weight) && !tg_step.has_bounced);
        slides = !tg_turn(normal, ground, rule, !is_soft && (*planes).count <= TG_MOST_BOUNCES_IN_PLACE, is_wedged);
        tg_step.outcome.impacts++;
        tg_step.outcome.point = tg_plus(leg.start, tg_step.wanted);
        tg_step.outcome.normal = normal;
        tg_step.outcome.triangle = obstacle.found.triangle;
    }
    return TgMet(!leg.is_bare && is_near && !is_too_near, slides, ground);
}

// Returns whether it has: a slide is left to tg_aim.
fn tg_turn(normal: vec3<f32>, ground: vec3<f32>, rule: TgCollision, may_bounce: bool, is_wedged: bool) -> bool {
    let bounces = may_bounce & (rule.restitution > 0.0);
    if rule.response != TG_REBOUND {
        tg_step.motion = vec3(0.0);
        tg_step.outcome.velocity = ground;
        tg_step.arrival = mat2x3(vec3(0.0), ground);
    } else if bounces {
        let after = tg_rebounds(mat2x3(tg_step.motion, tg_minus(tg_step.outcome.velocity, ground)), normal, rule.restitution, rule.friction);
        // Left in the air, it would fall a little way in every step, and so creep or rattle for good.
        tg_step.motion = select(after.both[0], vec3(0.0), after.is_gripped | ((rule.friction > 0.0) & is_wedged));
        tg_step.outcome.velocity = tg_plus(after.both[1], ground);
        tg_step.arrival = mat2x3(tg_step.motion, tg_step.outcome.velocity);
        tg_step.has_bounced = true;
    }
    return (rule.response != TG_REBOUND) | bounces;
}

// There is no room. A sphere goes on as one that fits, so that at least its centre passes through nothing.
fn tg_squeeze(planes: ptr<function, TgPlanes>, skin: f32) {
    if tg_step.radius > 0.0 {
        let last = (*planes).count - 1u;
        let excess = tg_flush(tg_mul(0.5, tg_add(tg_short(planes, last, TG_NEED, tg_step.wanted), tg_shortfall(planes, last, tg_step.wanted))));
        tg_step.outcome.is_crushed = tg_step.outcome.is_crushed || excess > tg_add(skin, skin);
        tg_step.radius = max(tg_flush(tg_sub(tg_step.radius, tg_add(max(excess, 0.0), skin))), 0.0);
        (*planes).count = 0u;
    }
}

// The rest is the shader's own.

// What tg_aim fits to the planes, in one loop. The velocity is taken twice, since friction against one surface does not
// slow what another pushes.
const TG_FITS_MOTION = 0u;
const TG_FITS_VELOCITY = 1u;
const TG_FITS_VELOCITY_AGAIN = 2u;
const TG_FITS_PUSH = 3u;

// Plans the next leg, and returns whether there is one. It goes on along what is left of the motion, back to a skin
// from the planes; or else aside, to where it can.
fn tg_aim(planes: ptr<function, TgPlanes>, met: TgMet, skin: f32, friction: f32) -> bool {
    let count = (*planes).count;
    var wanted = select(tg_step.wanted, vec3(0.0), met.goes_on);
    if met.goes_on & (count > 0u) {
        wanted = tg_times(tg_plane_normal(planes, count - 1u), tg_get(planes, count - 1u, TG_NEED));
    }
    var fitted = tg_step.arrival[0];
    for (var turn = select(TG_FITS_PUSH, TG_FITS_MOTION, met.slides); turn <= TG_FITS_PUSH; turn++) {
        for (var k = 0u; k < select(count, 0u, turn > TG_FITS_VELOCITY); k++) {
            tg_set(planes, k, TG_LEAST, select(tg_short(planes, k, TG_SPEED, met.ground), 0.0, turn == TG_FITS_MOTION));
        }
        let nearest = tg_nearest(planes, select(TG_LEAST, TG_NEED, turn == TG_FITS_PUSH), select(fitted, wanted, turn == TG_FITS_PUSH));
        if turn == TG_FITS_PUSH {
            fitted = nearest.xyz;
            break;
        }
        fitted = tg_slid(fitted, nearest, select(friction, 0.0, turn == TG_FITS_VELOCITY_AGAIN));
        if turn == TG_FITS_MOTION {
            tg_step.motion = fitted;
            fitted = tg_minus(tg_step.arrival[1], met.ground);
        } else {
            tg_step.outcome.velocity = tg_plus(fitted, met.ground);
        }
    }
    var push = tg_pushed(planes, wanted, fitted);
    if met.goes_on {
        push.vector = tg_plus(tg_step.motion, select(vec3(0.0), push.vector, push.is_set));
    } else if !push.is_set {
        tg_squeeze(planes, skin);
        push.vector = wanted;
    }
    tg_step.end = tg_plus(tg_step.outcome.position, push.vector);
    tg_step.is_aside = !met.goes_on;
    return !met.goes_on | (tg_largest_magnitude(tg_step.motion) > 0.0);
}
