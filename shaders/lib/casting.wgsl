// The search along a line. Its keys are values of s. Twin of src/kernel/casting.rs.

struct TgCasting {
    best: TgFound,
    // For a sphere, from the contact to the centre. Zero if its centre's own line came first.
    normal: vec3<f32>,
}

// `with_spheres` is a constant, so that a shader for rays leaves the sweep out. Given a triangle that has been found, it
// takes the line's crossing of that alone, even behind the start.
fn tg_run_casting(line: TgLine, radius: f32, farthest: f32, only: TgFound, any: bool, with_spheres: bool) -> TgCasting {
    let is_given = only.key != TG_NOWHERE;
    var search = TgCasting(TG_NOTHING, vec3(0.0));
    var walk = tg_walk();
    if is_given {
        walk = tg_walk_to(only);
    }
    while !walk.is_over {
        let margin = tg_line_margin(line, radius);
        let reciprocal = tg_reciprocal(line.heading);
        while tg_reaches_branch(&walk) {
            let branch = tg_branch(walk.node);
            while walk.untested != 0u {
                let child = tg_take(&walk);
                let key = tg_enter_casting(line, reciprocal, margin, tg_boxes(branch, child));
                tg_enter(&walk, child, key, min(farthest, search.best.key));
            }
        }
        while walk.untested != 0u {
            let slot = tg_take(&walk);
            let triangle = tg_triangles(walk.node.place, slot);
            if !triangle.is_solid {
                continue;
            }
            let touch = tg_first_touch(line, radius, triangle.corners, is_given, with_spheres);
            if (touch.s <= farthest) & tg_is_better(TgFound(touch.s, triangle.index, triangle.place), search.best) {
                search = TgCasting(TgFound(touch.s, triangle.index, triangle.place), touch.normal);
                walk.is_over = any | (touch.s == TG_OVERLAP);
                walk.untested = select(walk.untested, 0u, walk.is_over);
            }
        }
    }
    return search;
}

// The least by which every box is grown.
fn tg_line_margin(line: TgLine, radius: f32) -> f32 {
    let noise = select(0.0, radius * 0x1p-15f + tg_largest_magnitude(line.start) * 0x1p-19f, radius > 0.0);
    return (radius + noise) + (abs(line.lift) + 0x1p-28f);
}

fn tg_enter_casting(line: TgLine, reciprocal: vec3<f32>, least_margin: f32, box: TgBox) -> f32 {
    // Fenced, lest the margin be added to a large coordinate first and be lost.
    let before = tg_minus(line.start, box.low);
    let beyond = tg_minus(box.high, line.start);
    let margin = least_margin + tg_largest_magnitude(max(before, beyond)) * 0x1p-16f;
    let across = tg_rough_dot(box.across, line.start.xz);
    let reciprocals = vec4(reciprocal, tg_reciprocal(vec3(tg_rough_dot(box.across, line.heading.xz))).x);
    let a = -(vec4(before, across - box.range[0]) + margin) * reciprocals;
    let b = (vec4(beyond, box.range[1] - across) + margin) * reciprocals;
    let enters = max(min(a, b).xy, min(a, b).zw);
    let leaves = min(max(a, b).xy, max(a, b).zw);
    let key = max(enters.x, enters.y);
    return select(TG_NOWHERE, key, max(key, 0.0) <= min(leaves.x, leaves.y) && box.low.y <= box.high.y);
}

fn tg_reciprocal(rate: vec3<f32>) -> vec3<f32> {
    return 1.0 / select(rate, vec3(0x1p-60f), abs(rate) < vec3(0x1p-60f));
}

// Where the line meets the triangle, or TG_NOWHERE. From a start on a wall, it may leave by the front.
fn tg_meeting(line: TgLine, triangle: mat3x3<f32>, may_be_behind: bool) -> f32 {
    let crossing = tg_crossing(line, triangle);
    let is_ahead = (crossing.s > 0.0) | ((crossing.s == 0.0) & crossing.is_from_front);
    return select(TG_NOWHERE, crossing.s, crossing.is_crossed & (is_ahead | may_be_behind));
}

// The centre's own line is tested too, so no sphere is small enough to slip between triangles.
fn tg_first_touch(line: TgLine, radius: f32, triangle: mat3x3<f32>, may_be_behind: bool, with_spheres: bool) -> TgTouch {
    let touch = TgTouch(tg_meeting(line, triangle, may_be_behind), vec3(0.0));
    if with_spheres && radius > 0.0 {
        return tg_earlier(tg_sweep_triangle(line, radius, triangle), touch);
    }
    return touch;
}
