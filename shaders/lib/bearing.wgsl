// Where a point lies beside a triangle's plane and edges. Twin of src/kernel/bearing.rs.

// One over the least width of a face, as a share of its length.
const TG_SLIMMEST = 0x1p42f;
// More than flushing can take from a distance.
const TG_FLUSHED = 0x1p-56f;

struct TgFace {
    has_area: bool,
    normal: vec3<f32>,
    // Of the point, along the normal.
    distance: f32,
    doubt: f32,
    // The doubt of each coordinate of the normal. Only a sliver's matters.
    wobble: vec3<f32>,
}

struct TgEdge {
    along: vec3<f32>,
    // In the face's plane.
    inward: vec3<f32>,
    // The shortest way from the edge's line to the point.
    away: vec3<f32>,
    // Of the point, along `inward`.
    depth: f32,
    doubt: f32,
}

fn tg_face_from(point: vec3<f32>, corners: mat3x3<f32>) -> TgFace {
    let scale = tg_power_below(tg_largest_magnitude(tg_size(tg_bounds(corners))))[1];
    // From the first corner to the second, to the third, and to the point. Each is scaled as it moves up.
    var ends = mat3x3(corners[1], corners[2], point);
    var u = TgWide();
    var v = TgWide();
    var w = TgWide();
    for (var k = 0u; k < tg_rolled(3u); k++) {
        u = v;
        v = tg_scaled(w, scale);
        w = tg_between(corners[0], ends[0]);
        ends = tg_turned(ends);
    }
    var area = tg_wide_cross(u, v);
    let growth = min(tg_scale(area), TG_SLIMMEST);
    area = tg_scaled(area, growth);
    let size = max(tg_length(area.high), 1.0);

    let p = abs(u.high);
    let q = abs(v.high);
    let cancelled = tg_plus(tg_mul3(p.yzx, q.zxy), tg_mul3(p.zxy, q.yzx));
    let wobble = tg_times(tg_plus(cancelled, vec3(0x1p-16f)), tg_mul(growth, 0x1p-42f));
    return TgFace(
        tg_largest_magnitude(area.high) >= 1.0,
        tg_over(area.high, size),
        tg_divide(tg_wide_dot(area, w), size),
        tg_add(tg_dot(wobble, abs(w.high)), TG_FLUSHED),
        wobble,
    );
}

fn tg_edge_from(point: vec3<f32>, a: vec3<f32>, b: vec3<f32>, normal: vec3<f32>) -> TgEdge {
    var run = tg_between(a, b);
    let w = tg_between(a, point);
    run = tg_scaled(run, tg_scale(run));
    let shrink = tg_divide(1.0, max(tg_length(run.high), 1.0));
    let along = tg_times(run.high, shrink);
    let moment = tg_times(tg_wide_cross(run, w).high, shrink);
    let doubt = tg_add(
        tg_mul(tg_largest_magnitude(moment), 0x1p-20f),
        tg_add(tg_mul(tg_largest_magnitude(w.high), 0x1p-40f), TG_FLUSHED),
    );
    return TgEdge(along, tg_plain_cross(normal, along), tg_plain_cross(moment, along), tg_dot(normal, moment), doubt);
}

// A sliver's normal is in doubt, so its distance is better measured from an edge than from a far corner.
fn tg_sharpened(face: TgFace, edge: TgEdge) -> TgFace {
    let doubt = tg_add(tg_dot(face.wobble, abs(edge.away)), edge.doubt);
    let distance = select(face.distance, tg_dot(face.normal, edge.away), doubt < face.doubt);
    return TgFace(face.has_area, face.normal, distance, min(doubt, face.doubt), face.wobble);
}

// 1 if the normal points up or is level, and else -1.
fn tg_up(face: TgFace) -> f32 {
    return select(1.0, -1.0, face.normal.y < 0.0);
}

// 1 or -1, as the normal points at the point. A point on the plane is above it, or in front of a wall.
fn tg_side(face: TgFace) -> f32 {
    return select(select(1.0, -1.0, face.distance < 0.0), tg_up(face), abs(face.distance) <= face.doubt);
}

// Bounds are a low and a high corner.
fn tg_bounds(corners: mat3x3<f32>) -> mat2x3<f32> {
    return mat2x3(tg_lowest(corners), tg_highest(corners));
}

fn tg_size(bounds: mat2x3<f32>) -> vec3<f32> {
    return tg_minus(bounds[1], bounds[0]);
}

// The gap that a particle keeps from a triangle in this box. `stride` is its step and its radius.
fn tg_skin(normal: vec3<f32>, bounds: mat2x3<f32>, stride: f32) -> f32 {
    let size = tg_size(bounds);
    let across = tg_add(tg_mul(tg_dot(abs(normal), tg_farthest(bounds)), 0x1p-22f), tg_mul(tg_dot(abs(normal), size), 0x1p-20f));
    let least = tg_add(tg_mul(tg_largest_magnitude(size), 0x1p-28f), 0x1p-40f);
    return tg_add(tg_add(across, tg_mul(stride, 0x1p-18f)), least);
}

// Over twice the skin of anything in a box, in any direction.
fn tg_zone(bounds: mat2x3<f32>, stride: f32) -> f32 {
    let place = tg_largest_magnitude(tg_farthest(bounds));
    let size = tg_largest_magnitude(tg_size(bounds));
    return tg_add(tg_add(tg_mul(place, 0x1p-19f), tg_mul(size, 0x1p-17f)), tg_add(tg_mul(stride, 0x1p-16f), 0x1p-36f));
}

// The rest is the shader's own.

fn tg_joined(a: mat2x3<f32>, b: mat2x3<f32>) -> mat2x3<f32> {
    return mat2x3(min(a[0], b[0]), max(a[1], b[1]));
}

fn tg_farthest(bounds: mat2x3<f32>) -> vec3<f32> {
    return max(abs(bounds[0]), abs(bounds[1]));
}
