// The entry points that move particles. They follow queries.wgsl.

// The flags of a touch.
const GROUND = 1u;
const WATER = 2u;
const CRUSHED = 4u;

@compute @workgroup_size(128)
fn collide(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        move_particle(index, TgMoving(false, 0.0));
    }
}

// The host binds the last pose too.
@compute @workgroup_size(128)
fn carry(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        move_particle(index, tg_read_motion());
    }
}

fn move_particle(index: u32, moving: TgMoving) {
    let at = answer_at(index);
    let previous = inward(query(query_at(index), 2u));
    let position = load(at + options().position_at);
    var velocity = vec3(0u);
    var radius = bitcast<u32>(options().radius);
    if options().velocity_at != ABSENT {
        velocity = load(at + options().velocity_at);
    }
    if options().radius_at != ABSENT {
        radius = answers[at + options().radius_at];
    }

    var outcome = TgOutcome();
    let is_radius = tg_rank(radius) >= 0 && tg_rank(radius) <= bitcast<i32>(TG_MAX_MAGNITUDE);
    if tg_is_in_range(previous) && tg_is_in_range(position) && tg_is_in_range(velocity) && is_radius {
        var glider = TgGlider(flushed(previous), flushed(position), flushed(velocity), tg_flush(bitcast<f32>(radius)), 0.0);
        glider.travel = tg_largest_magnitude(tg_minus(glider.position, glider.previous));
        let rule = TgCollision(options().restitution, options().friction, options().response, options().water, options().is_two_sided != 0u);
        outcome = tg_collide(glider, tg_motion_near(glider, moving), rule);
    }
    if is_put_off(index) {
        return;
    }
    if tg_is_unfinished {
        // Where it was is the one place that is known to be open.
        outcome = TgOutcome(true, flushed(previous), flushed(velocity), 0u, vec3(0.0), vec3(0.0), 0u, false);
    }
    store_particle(at, outcome);
}

fn flushed(bits: vec3<u32>) -> vec3<f32> {
    return tg_flushed(bitcast<vec3<f32>>(bits));
}

fn store_particle(at: u32, outcome: TgOutcome) {
    if outcome.is_changed && options().response != TG_REPORT {
        store_three(at + options().position_at, outward(outcome.position));
        if options().velocity_at != ABSENT {
            store_three(at + options().velocity_at, outward(outcome.velocity));
        }
    }
    if options().impacts_at != ABSENT {
        answers[at + options().impacts_at] = select(outcome.impacts, TG_UNFINISHED, tg_is_unfinished);
    }
    if options().touch_at == ABSENT {
        return;
    }
    let touch = at + options().touch_at;
    let is_water = outcome.triangle == TG_WATER;
    answers[touch] = select(0u, select(GROUND, WATER, is_water), outcome.impacts > 0u) | select(0u, CRUSHED, outcome.is_crushed);
    if options().touch_words > 1u {
        store_four(touch + 1u, vec4(select(outcome.triangle, 0u, is_water), outward(outcome.point)));
        store_three(touch + 5u, outward(outcome.normal));
    }
}
