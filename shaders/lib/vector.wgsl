// Three coordinates. Every result is flushed, so that any of them can be multiplied again.
// Twin of src/kernel/vector.rs.

fn tg_flushed(a: vec3<f32>) -> vec3<f32> {
    return vec3(tg_flush(a.x), tg_flush(a.y), tg_flush(a.z));
}

fn tg_largest_magnitude(a: vec3<f32>) -> f32 {
    return max(max(abs(a.x), abs(a.y)), abs(a.z));
}

fn tg_dot(a: vec3<f32>, b: vec3<f32>) -> f32 {
    return tg_flush(tg_add(tg_add(tg_mul(a.x, b.x), tg_mul(a.y, b.y)), tg_mul(a.z, b.z)));
}

// Its coordinates are areas.
fn tg_cross(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return vec3(tg_determinant(a.yz, b.yz), tg_determinant(a.zx, b.zx), tg_determinant(a.xy, b.xy));
}

// For vectors that are nowhere near parallel, so that little cancels.
fn tg_plain_cross(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return tg_flushed(vec3(
        tg_sub(tg_mul(a.y, b.z), tg_mul(a.z, b.y)),
        tg_sub(tg_mul(a.z, b.x), tg_mul(a.x, b.z)),
        tg_sub(tg_mul(a.x, b.y), tg_mul(a.y, b.x)),
    ));
}

// The same direction with its largest coordinate near 1. Scaling by a power of two rounds nothing.
fn tg_rescaled(a: vec3<f32>) -> vec3<f32> {
    return tg_times(a, tg_power_below(tg_largest_magnitude(a))[1]);
}

// Zero stays zero.
fn tg_unit(a: vec3<f32>) -> vec3<f32> {
    let scaled = tg_rescaled(a);
    return tg_over(scaled, max(tg_length(scaled), 1.0));
}

// Turned round, if it points down.
fn tg_upward(a: vec3<f32>) -> vec3<f32> {
    return select(a, tg_reversed(a), a.y < 0.0);
}

// A triangle is a matrix whose columns are its corners. This is twice its area long.
fn tg_area_normal(corners: mat3x3<f32>) -> vec3<f32> {
    return tg_cross(tg_minus(corners[1], corners[0]), tg_minus(corners[2], corners[0]));
}

// The highest corner minus the lowest.
fn tg_rise(corners: mat3x3<f32>) -> f32 {
    return tg_flush(tg_sub(tg_highest(corners).y, tg_lowest(corners).y));
}

// The rest is the shader's own.

fn tg_plus(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return tg_flushed(vec3(tg_add(a.x, b.x), tg_add(a.y, b.y), tg_add(a.z, b.z)));
}

fn tg_minus(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return tg_flushed(vec3(tg_sub(a.x, b.x), tg_sub(a.y, b.y), tg_sub(a.z, b.z)));
}

fn tg_times(a: vec3<f32>, factor: f32) -> vec3<f32> {
    return tg_flushed(vec3(tg_mul(a.x, factor), tg_mul(a.y, factor), tg_mul(a.z, factor)));
}

// 0 - value, which is never -0.
fn tg_negated(value: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(value) ^ TG_SIGN, 0u, tg_magnitude(value) == 0u));
}

fn tg_length(a: vec3<f32>) -> f32 {
    return tg_root(tg_dot(a, a));
}

fn tg_over(a: vec3<f32>, divisor: f32) -> vec3<f32> {
    return vec3(tg_divide(a.x, divisor), tg_divide(a.y, divisor), tg_divide(a.z, divisor));
}

fn tg_reversed(a: vec3<f32>) -> vec3<f32> {
    return vec3(tg_negated(a.x), tg_negated(a.y), tg_negated(a.z));
}

fn tg_lowest(corners: mat3x3<f32>) -> vec3<f32> {
    return min(min(corners[0], corners[1]), corners[2]);
}

fn tg_highest(corners: mat3x3<f32>) -> vec3<f32> {
    return max(max(corners[0], corners[1]), corners[2]);
}

// The same triangle from its second corner on.
fn tg_turned(corners: mat3x3<f32>) -> mat3x3<f32> {
    return mat3x3(corners[1], corners[2], corners[0]);
}

fn tg_seen_from(corners: mat3x3<f32>, eye: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(tg_minus(corners[0], eye), tg_minus(corners[1], eye), tg_minus(corners[2], eye));
}
