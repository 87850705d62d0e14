// Where a line crosses a triangle. Twin of src/kernel/ray.rs.

// The points start + lift * up + s * heading. The lift is kept apart because it may be less than one step of f32.
struct TgLine {
    start: vec3<f32>,
    lift: f32,
    // The cast's own vector times `scale`, a power of two that brings it near 1. So t is s * scale.
    heading: vec3<f32>,
    scale: f32,
    // The s at which t is 1.
    length: f32,
    // The axis along which it runs fastest.
    major: u32,
}

fn tg_new_line(start: vec3<f32>, lift: f32, vector: vec3<f32>) -> TgLine {
    let powers = tg_power_below(tg_largest_magnitude(vector));
    let size = abs(vector);
    let major = select(1u + u32(size.z > size.y), 0u, size.x >= size.y && size.x >= size.z);
    return TgLine(start, lift, tg_times(vector, powers[1]), powers[1], powers[0], major);
}

// A segment may be so long that t is far under 2^-60, so this flushes only what is nearly subnormal.
fn tg_t(line: TgLine, s: f32) -> u32 {
    let t = bitcast<u32>(tg_mul(s, line.scale));
    return select(0u, t, bitcast<i32>(t) >= bitcast<i32>(0x1p-120f));
}

// Each corner comes out the same for all its triangles, so the moved surface is as closed as the real one.
fn tg_relative(line: TgLine, triangle: mat3x3<f32>) -> mat3x3<f32> {
    let seen = transpose(tg_seen_from(triangle, line.start));
    return transpose(mat3x3(seen[0], tg_minus(seen[1], vec3(line.lift)), seen[2]));
}

struct TgCrossing {
    is_crossed: bool,
    s: f32,
    is_from_front: bool,
}

// Shears space so that the line is one point, and asks which triangles cover that (Woop, Benthin and Wald, 2013).
fn tg_crossing(line: TgLine, triangle: mat3x3<f32>) -> TgCrossing {
    let corners = tg_relative(line, triangle);
    let size = tg_largest_magnitude(tg_extent(corners));
    let heading = tg_rotated(line.heading, line.major);
    let rotated = transpose(mat3x3(tg_rotated(corners[0], line.major), tg_rotated(corners[1], line.major), tg_rotated(corners[2], line.major)));
    let across = tg_minus(tg_mul3(rotated[1], heading.xxx), tg_mul3(rotated[0], heading.yyy));
    let up = tg_minus(tg_mul3(rotated[2], heading.xxx), tg_mul3(rotated[0], heading.zzz));
    let cover = tg_cover(vec2(across[0], up[0]), vec2(across[1], up[1]), vec2(across[2], up[2]));
    if !cover.is_covered {
        return TgCrossing();
    }

    // The plane's equation is exact on level ground of any size. The weights keep a grazing line on the triangle.
    let by_weights = tg_divide(tg_weighted(tg_cover_weights(cover), rotated[0]), heading[0]);
    let normal = tg_rescaled(tg_area_normal(triangle));
    let approach = tg_dot(normal, line.heading);
    let by_plane = select(tg_divide(tg_dot(normal, corners[0]), approach), by_weights, approach == 0.0);
    let window = tg_divide(tg_mul(size, 0x1p-18f), abs(heading[0]));
    let s = tg_clamp(by_plane, tg_flush(tg_sub(by_weights, window)), tg_flush(tg_add(by_weights, window)));
    return TgCrossing(true, s, approach < 0.0);
}

// The greatest magnitude of any corner, along each axis.
fn tg_extent(corners: mat3x3<f32>) -> vec3<f32> {
    return max(max(abs(corners[0]), abs(corners[1])), abs(corners[2]));
}

fn tg_rotated(a: vec3<f32>, first: u32) -> vec3<f32> {
    return select(select(a.zxy, a.yzx, first == 1u), a, first == 0u);
}
