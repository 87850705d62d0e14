// Drops a point or a sphere onto any ground. Twin of src/kernel/drop.rs.

// The position with its y replaced by the height of the highest floor that counts: any, or up to a step above it.
fn tg_ceiling(position: vec3<u32>, has_step: bool, step: f32) -> vec3<u32> {
    var level = position.y;
    if !has_step {
        level = bitcast<u32>(TG_NOWHERE);
    } else if step != 0.0 && tg_is_finite(level) {
        level = bitcast<u32>(tg_flush(tg_add(tg_flush(bitcast<f32>(level)), step)));
    }
    return vec3(position.x, level, position.z);
}

fn tg_drop(position: vec3<u32>, has_step: bool, step: f32) -> u32 {
    return tg_floor_under(tg_ceiling(position, has_step, step), !has_step);
}

fn tg_land(ceiling: vec3<u32>, is_smooth: bool) -> TgContact {
    if !tg_are_finite(ceiling) {
        return tg_no_contact(TG_NON_FINITE);
    }
    let column = tg_bracket(ceiling);
    return tg_on_floor(column.floor, vec3(ceiling.x, tg_floor_height(column), ceiling.z), is_smooth);
}

fn tg_on_floor(floor: TgFound, at: vec3<u32>, is_smooth: bool) -> TgContact {
    if !tg_is_finite(at.y) {
        return tg_no_contact(at.y);
    }
    let surface = tg_surface(floor, at.xz, is_smooth);
    return TgContact(at.y, surface[1], surface[0], floor.triangle);
}

fn tg_land_sphere(ceiling: vec3<u32>, radius: f32) -> TgContact {
    if !tg_are_finite(ceiling) {
        return tg_no_contact(TG_NON_FINITE);
    }
    let column = tg_bracket(ceiling);
    var answer = tg_floor_height(column);
    if answer == TG_NOTHING_BELOW {
        return tg_no_contact(answer);
    }
    // The centre is at least a radius above its own floor. So no sphere is small enough to slip between triangles.
    var lowest = -TG_NOWHERE;
    if tg_is_finite(answer) {
        lowest = tg_flush(tg_add(tg_flush(bitcast<f32>(answer)), radius));
        answer = bitcast<u32>(lowest);
    }
    let at = tg_flushed(bitcast<vec3<f32>>(ceiling));
    let sphere = TgResting(at.xz, radius, max(at.y, lowest));

    var best = TgFound(tg_negated(lowest), 0u, 0u);
    var best_rest = TG_NO_REST;
    var walk = tg_walk();
    while !walk.is_over {
        while tg_reaches_branch(&walk) {
            let branch = tg_branch(walk.node);
            while walk.untested != 0u {
                let child = tg_take(&walk);
                tg_enter(&walk, child, tg_enter_resting(sphere, tg_boxes(branch, child)), best.key);
            }
        }
        while walk.untested != 0u {
            let slot = tg_take(&walk);
            let triangle = tg_triangles(walk.node.place, slot);
            if !triangle.is_solid {
                continue;
            }
            let rest = tg_rest_on_triangle(sphere, triangle.corners);
            if tg_is_better(TgFound(tg_negated(rest.height), triangle.index, triangle.place), best) {
                best = TgFound(tg_negated(rest.height), triangle.index, triangle.place);
                best_rest = rest;
            }
        }
    }
    if best_rest.height > lowest {
        return TgContact(bitcast<u32>(best_rest.height), tg_unit(best_rest.normal), best_rest.weights, best.triangle);
    }
    var contact = tg_on_floor(column.floor, vec3(ceiling.x, answer, ceiling.z), false);
    contact.normal = vec3(0.0, f32(tg_is_finite(answer)), 0.0);
    return contact;
}
