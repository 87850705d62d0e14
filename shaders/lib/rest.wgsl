// The height at which a sphere rests on a triangle's face, edges and vertices. Twin of src/kernel/rest.rs.

// A triangle whose unit normal rises less than this is a wall.
const TG_WALL = 0x1p-10f;

// A sphere that is let down along a vertical.
struct TgResting {
    point: vec2<f32>,
    radius: f32,
    // Higher contacts do not count.
    limit: f32,
}

struct TgRest {
    // Of the centre, or minus TG_NOWHERE if the sphere passes by.
    height: f32,
    contact_height: f32,
    // From the contact to the centre, of any length.
    normal: vec3<f32>,
    weights: vec3<f32>,
}

const TG_NO_REST = TgRest(-TG_NOWHERE, 0.0, vec3(0.0), vec3(0.0));

fn tg_rest_on_triangle(sphere: TgResting, triangle: mat3x3<f32>) -> TgRest {
    let normal = tg_upward(tg_rescaled(tg_area_normal(triangle)));
    let unit = tg_unit(normal);
    var corners = tg_seen_from(triangle, vec3(sphere.point.x, 0.0, sphere.point.y));
    var rest = tg_rest_on_face(corners, normal, unit, sphere.radius);
    // The corners take turns at being first, and the weights turn with them.
    for (var k = 0u; k < tg_rolled(3u); k++) {
        rest = tg_higher(tg_higher(rest, tg_rest_on_edge(corners, sphere.radius)), tg_rest_on_vertex(corners[0], sphere.radius));
        corners = tg_turned(corners);
        rest.weights = rest.weights.yzx;
    }
    // A wall counts whole or not at all, lest the sphere climb its diagonal.
    if select(rest.contact_height, tg_highest(triangle).y, unit.y < TG_WALL) > sphere.limit {
        return TG_NO_REST;
    }
    return rest;
}

fn tg_rest_on_face(corners: mat3x3<f32>, normal: vec3<f32>, unit: vec3<f32>, radius: f32) -> TgRest {
    let to_centre = tg_times(unit, radius);
    let from_contact = tg_seen_from(corners, tg_reversed(to_centre));
    let cover = tg_cover(from_contact[0].xz, from_contact[1].xz, from_contact[2].xz);
    if !cover.is_covered || normal.y <= 0.0 {
        return TG_NO_REST;
    }
    let weights = tg_cover_weights(cover);
    let contact_height = tg_weighted(weights, transpose(corners)[1]);

    // The plane's equation is exact on round numbers. The weights keep a steep one from leaving the triangle.
    let first = corners[0];
    let reach = tg_add(tg_mul(radius, tg_root(tg_dot(normal, normal))), tg_dot(normal, vec3(first.x, 0.0, first.z)));
    let by_plane = tg_flush(tg_add(first.y, tg_divide(tg_flush(reach), normal.y)));
    let by_weights = tg_flush(tg_add(contact_height, to_centre.y));
    let window = tg_add(tg_mul(tg_add(tg_rise(corners), radius), 0x1p-19f), tg_mul(abs(by_weights), 0x1p-22f));
    let height = tg_clamp(by_plane, tg_flush(tg_sub(by_weights, window)), tg_flush(tg_add(by_weights, window)));
    return TgRest(height, contact_height, normal, weights);
}

// The edge's vertical plane cuts a circle from the sphere, and the circle rests on the edge.
fn tg_rest_on_edge(corners: mat3x3<f32>, radius: f32) -> TgRest {
    let first = corners[0];
    let edge = tg_minus(corners[1], first);
    let run_squared = tg_flush(tg_add(tg_mul(edge.x, edge.x), tg_mul(edge.z, edge.z)));
    if run_squared == 0.0 {
        return TG_NO_REST;
    }
    let run = tg_root(run_squared);
    let size = tg_root(tg_add(run_squared, tg_mul(edge.y, edge.y)));
    let heading = vec2(tg_divide(edge.x, run), tg_divide(edge.z, run));
    let aside = tg_flush(tg_determinant(first.xz, heading));
    let circle = tg_root(tg_sub(tg_mul(radius, radius), tg_mul(aside, aside)));

    let sine = tg_divide(edge.y, size);
    let uphill = tg_flush(tg_mul(circle, sine));
    let up = tg_flush(tg_mul(circle, tg_divide(run, size)));
    let begins = tg_flush(tg_add(tg_mul(first.x, heading.x), tg_mul(first.z, heading.y)));
    let share = tg_divide(tg_flush(tg_sub(uphill, begins)), run);
    if circle == 0.0 || share <= 0.0 || share >= 1.0 {
        return TG_NO_REST;
    }

    // Where a sloping edge ties with its face, rounding must not let it win.
    let handicap = tg_mul(tg_flush(tg_add(abs(edge.y), tg_mul(radius, abs(sine)))), 0x1p-21f);
    let climbed = tg_flush(tg_mul(share, edge.y));
    let sideways = tg_times(vec3(heading.y, 0.0, tg_negated(heading.x)), aside);
    let normal = tg_minus(tg_minus(vec3(0.0, up, 0.0), sideways), tg_times(vec3(heading.x, 0.0, heading.y), uphill));
    let height = tg_flush(tg_add(first.y, tg_sub(tg_add(climbed, up), handicap)));
    return TgRest(height, tg_flush(tg_add(first.y, climbed)), normal, vec3(tg_sub(1.0, share), share, 0.0));
}

fn tg_rest_on_vertex(at: vec3<f32>, radius: f32) -> TgRest {
    let up = tg_root(tg_sub(tg_mul(radius, radius), tg_add(tg_mul(at.x, at.x), tg_mul(at.z, at.z))));
    if up == 0.0 {
        return TG_NO_REST;
    }
    return TgRest(tg_flush(tg_add(at.y, up)), at.y, vec3(tg_negated(at.x), up, tg_negated(at.z)), vec3(1.0, 0.0, 0.0));
}

fn tg_higher(earlier: TgRest, later: TgRest) -> TgRest {
    if earlier.height < later.height {
        return later;
    }
    return earlier;
}

fn tg_enter_resting(sphere: TgResting, box: TgBox) -> f32 {
    let gap = clamp(max(box.low.xz - sphere.point, sphere.point - box.high.xz), vec2(0.0), vec2(1e18));
    let size = box.high - box.low;
    let radius = sphere.radius + 0x1p-60f + (size.x + size.y + size.z + sphere.radius) * 0x1p-16f;
    let room = radius * radius - tg_rough_dot(gap, gap);
    if room < 0.0 || box.low.y > min(box.high.y, sphere.limit) {
        return TG_NOWHERE;
    }
    let across = tg_rough_dot(box.across, sphere.point);
    let top = box.high.y + (sqrt(room) + abs(box.high.y) * 0x1p-20f);
    return select(TG_NOWHERE, -top, max(box.range[0] - across, across - box.range[1]) <= radius);
}
