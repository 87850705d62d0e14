// What joins public_collisions.wgsl to the rest of the library, and its cases of the self-test.

// NaN and the infinities are in no range.
fn tg_is_up_to(value: f32, most: f32) -> bool {
    return tg_rank(bitcast<u32>(value)) >= 0 && tg_rank(bitcast<u32>(value)) <= bitcast<i32>(most);
}

fn tg_is_sound(rule: TruegroundCollision) -> bool {
    return rule.response <= TRUEGROUND_REPORT
        && tg_is_up_to(rule.restitution, 1.0)
        && tg_is_up_to(rule.friction, 1000.0)
        && tg_is_up_to(rule.radius, TG_MAX_MAGNITUDE)
        && tg_is_up_to(abs(rule.water), -TG_NO_WATER);
}

fn tg_public_particle(previous: vec3<f32>, position: vec3<f32>, velocity: vec3<f32>, rule: TruegroundCollision) -> TruegroundParticle {
    var particle = TruegroundParticle(TRUEGROUND_NON_FINITE, position, velocity, 0u, vec3(0.0), vec3(0.0), 0u, false, false);
    let is_in_range = tg_is_in_range(bitcast<vec3<u32>>(previous)) && tg_is_in_range(bitcast<vec3<u32>>(position))
        && tg_is_in_range(bitcast<vec3<u32>>(velocity));
    if !is_in_range || !tg_is_sound(rule) {
        return particle;
    }
    var glider = TgGlider(tg_flushed(previous), tg_flushed(position), tg_flushed(velocity), tg_flush(rule.radius), 0.0);
    glider.travel = tg_largest_magnitude(tg_minus(glider.position, glider.previous));
    var moving = TgMoving(false, 0.0);
    // Only a world's words hold its last pose.
    if TG_IS_NESTED {
        moving = tg_read_motion();
    }
    let restitution = select(tg_flush(rule.restitution), 0.0, rule.response != TRUEGROUND_BOUNCE);
    let own = TgCollision(restitution, tg_flush(rule.friction), rule.response, tg_flush(rule.water), rule.has_open_underside);
    let outcome = tg_collide(glider, tg_motion_near(glider, moving), own);
    if tg_has_given_up() {
        particle.status = TRUEGROUND_UNFINISHED;
        particle.position = select(previous, position, rule.response == TRUEGROUND_REPORT);
        return particle;
    }
    let moves = outcome.is_changed && rule.response != TRUEGROUND_REPORT;
    let is_water = outcome.triangle == TG_WATER;
    return TruegroundParticle(
        TRUEGROUND_OK, select(position, outcome.position, moves), select(velocity, outcome.velocity, moves), outcome.impacts,
        outcome.point, outcome.normal, select(outcome.triangle, 0u, is_water), is_water, outcome.is_crushed,
    );
}

// The case is a segment, the particle that comes of it, and a restitution and a friction.
fn tg_collision_passes(at: u32) -> bool {
    let start = bitcast<vec4<f32>>(tg_four(at));
    let end = bitcast<vec3<f32>>(tg_three(at + 4u));
    var rule = trueground_bounce(bitcast<f32>(tg_ground(at + 18u)));
    rule.friction = bitcast<f32>(tg_ground(at + 19u));
    rule.radius = start.w;
    let particle = tg_public_particle(start.xyz, end, end, rule);
    return particle.status != TRUEGROUND_UNFINISHED
        && all(tg_three(at + 11u) == bitcast<vec3<u32>>(particle.position))
        && all(tg_four(at + 14u) == vec4(bitcast<vec3<u32>>(particle.velocity), particle.impacts));
}
