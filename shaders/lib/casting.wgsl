// The search along a line. Its keys are values of s. Twin of src/kernel/casting.rs.

struct TgCasting {
    best: TgFound,
    // For a sphere, from the contact to the centre. Zero if its centre's own line came first.
    normal: vec3<f32>,
}

// `with_spheres` is a constant, so that a shader for rays leaves the sweep out.
fn tg_run_casting(line: TgLine, radius: f32, farthest: f32, any: bool, with_spheres: bool) -> TgCasting {
    let margin = tg_line_margin(line, radius);
    let reciprocal = tg_reciprocal(line.heading);
    var search = TgCasting(TG_NOTHING, vec3(0.0));
    var walk = tg_walk();
    while tg_goes_on(&walk) {
        let next = tg_take(&walk);
        let bound = min(farthest, search.best.key);
        if walk.node.level > 0u {
            tg_enter(&walk, next, tg_enter_casting(line, reciprocal, margin, tg_boxes(walk.node, next)), bound);
            continue;
        }
        let triangle = tg_triangles(walk.node.place, next);
        let touch = tg_first_touch(line, radius, triangle.corners, with_spheres);
        if triangle.is_solid && touch.s <= bound && tg_is_better(touch.s, triangle.index, search.best) {
            search = TgCasting(TgFound(touch.s, triangle.index, walk.node.place, next), touch.normal);
            if any || touch.s == TG_OVERLAP {
                break;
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
fn tg_meeting(line: TgLine, triangle: mat3x3<f32>) -> f32 {
    let crossing = tg_crossing(line, triangle);
    let is_ahead = crossing.s > 0.0 || (crossing.s == 0.0 && crossing.is_from_front);
    return select(TG_NOWHERE, crossing.s, crossing.is_crossed && is_ahead);
}

// The centre's own line is tested too, so no sphere is small enough to slip between triangles.
fn tg_first_touch(line: TgLine, radius: f32, triangle: mat3x3<f32>, with_spheres: bool) -> TgTouch {
    let touch = TgTouch(tg_meeting(line, triangle), vec3(0.0));
    if with_spheres && radius > 0.0 {
        return tg_earlier(tg_sweep_triangle(line, radius, triangle), touch);
    }
    return touch;
}
