// Double-float vectors: each coordinate is the unevaluated sum of two f32. Twin of src/kernel/wide.rs.

struct TgWide {
    high: vec3<f32>,
    low: vec3<f32>,
}

// The rounded sum, and exactly what rounding took from it.
fn tg_two_sum(a: f32, b: f32) -> vec2<f32> {
    let sum = tg_add(a, b);
    let from_b = tg_sub(sum, a);
    return vec2(sum, tg_add(tg_sub(a, tg_sub(sum, from_b)), tg_sub(b, from_b)));
}

// end - start, with no rounding: tg_two_sum, for three.
fn tg_between(start: vec3<f32>, end: vec3<f32>) -> TgWide {
    let difference = tg_sub3(end, start);
    let from_start = tg_sub3(end, difference);
    return TgWide(tg_flushed(difference), tg_plus(tg_sub3(end, tg_add3(difference, from_start)), tg_sub3(from_start, start)));
}

// The power of two that brings its largest coordinate near 1.
fn tg_scale(a: TgWide) -> f32 {
    return tg_power_below(tg_largest_magnitude(a.high))[1];
}

// By a power of two.
fn tg_scaled(a: TgWide, scale: f32) -> TgWide {
    return TgWide(tg_times(a.high, scale), tg_times(a.low, scale));
}

fn tg_wide_cross(a: TgWide, b: TgWide) -> TgWide {
    var parts = mat4x3(a.high, a.low, b.high, b.low);
    var cross = TgWide();
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let minor = tg_minor(parts[0].yz, parts[1].yz, parts[2].yz, parts[3].yz);
        cross = TgWide(vec3(cross.high.yz, tg_flush(minor[0])), vec3(cross.low.yz, tg_flush(minor[1])));
        parts = mat4x3(parts[0].yzx, parts[1].yzx, parts[2].yzx, parts[3].yzx);
    }
    return cross;
}

// a.x * b.y - a.y * b.x.
fn tg_minor(a: vec2<f32>, a_low: vec2<f32>, b: vec2<f32>, b_low: vec2<f32>) -> vec2<f32> {
    let left = tg_mul(a.x, b.y);
    let right = tg_mul(a.y, b.x);
    let errors = tg_flush_area(tg_sub(tg_product_error(a.x, b.y, left), tg_product_error(a.y, b.x, right)));
    let mixed = tg_flush_area(tg_sub(
        tg_add(tg_mul(a.x, b_low.y), tg_mul(a_low.x, b.y)),
        tg_add(tg_mul(a.y, b_low.x), tg_mul(a_low.y, b.x)),
    ));
    let difference = tg_two_sum(tg_flush_area(left), tg_negated(tg_flush_area(right)));
    return tg_two_sum(difference[0], tg_add(tg_add(difference[1], errors), mixed));
}

// Rounded once, at the end.
fn tg_wide_dot(a: TgWide, b: TgWide) -> f32 {
    var total = vec2(0.0, tg_add(tg_dot(a.high, b.low), tg_dot(a.low, b.high)));
    var both = mat2x3(a.high, b.high);
    for (var k = 0u; k < tg_rolled(3u); k++) {
        total = tg_accumulate(total, both[0].x, both[1].x);
        both = mat2x3(both[0].yzx, both[1].yzx);
    }
    return tg_flush(tg_add(total[0], total[1]));
}

// The rest is the shader's own.

// Adds a * b to a sum and to what rounding has taken from it.
fn tg_accumulate(total: vec2<f32>, a: f32, b: f32) -> vec2<f32> {
    let product = tg_mul(a, b);
    let next = tg_two_sum(total[0], tg_flush_area(product));
    return vec2(next[0], tg_add(total[1], tg_add(next[1], tg_flush_area(tg_product_error(a, b, product)))));
}
