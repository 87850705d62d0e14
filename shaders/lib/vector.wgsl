// Three coordinates. Every result is flushed, so that any of them can be multiplied again.
// Twin of src/kernel/vector.rs.

fn tg_flushed(a: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(select(bitcast<vec3<u32>>(a), vec3(0u), abs(a) < vec3(0x1p-60f)));
}

fn tg_largest_magnitude(a: vec3<f32>) -> f32 {
    return max(max(abs(a.x), abs(a.y)), abs(a.z));
}

fn tg_dot(a: vec3<f32>, b: vec3<f32>) -> f32 {
    let products = tg_mul3(a, b);
    return tg_flush(tg_add(tg_add(products.x, products.y), products.z));
}

// Its coordinates are areas.
fn tg_cross(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    var both = mat2x3(a, b);
    var cross = vec3(0.0);
    for (var k = 0u; k < tg_rolled(3u); k++) {
        cross = vec3(cross.yz, tg_determinant(both[0].yz, both[1].yz));
        both = mat2x3(both[0].yzx, both[1].yzx);
    }
    return cross;
}

// For vectors that are nowhere near parallel, so that little cancels.
fn tg_plain_cross(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return tg_minus(tg_mul3(a.yzx, b.zxy), tg_mul3(a.zxy, b.yzx));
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
    return tg_flushed(tg_add3(a, b));
}

fn tg_minus(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return tg_flushed(tg_sub3(a, b));
}

fn tg_times(a: vec3<f32>, factor: f32) -> vec3<f32> {
    return tg_flushed(tg_mul3(a, vec3(factor)));
}

// 0 - value, which is never -0. The value is not subnormal.
fn tg_negated(value: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(value) ^ TG_SIGN, 0u, value == 0.0));
}

fn tg_length(a: vec3<f32>) -> f32 {
    return tg_root(tg_dot(a, a));
}

fn tg_over(a: vec3<f32>, divisor: f32) -> vec3<f32> {
    var quotients = a;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        quotients = vec3(quotients.yz, tg_divide(quotients.x, divisor));
    }
    return quotients;
}

fn tg_reversed(a: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(select(bitcast<vec3<u32>>(a) ^ vec3(TG_SIGN), vec3(0u), a == vec3(0.0)));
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
