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

fn tg_wide_of(x: vec2<f32>, y: vec2<f32>, z: vec2<f32>) -> TgWide {
    return TgWide(tg_flushed(vec3(x[0], y[0], z[0])), tg_flushed(vec3(x[1], y[1], z[1])));
}

// end - start, with no rounding.
fn tg_between(start: vec3<f32>, end: vec3<f32>) -> TgWide {
    let back = tg_reversed(start);
    return tg_wide_of(tg_two_sum(end.x, back.x), tg_two_sum(end.y, back.y), tg_two_sum(end.z, back.z));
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
    return tg_wide_of(
        tg_minor(a.high.yz, a.low.yz, b.high.yz, b.low.yz),
        tg_minor(a.high.zx, a.low.zx, b.high.zx, b.low.zx),
        tg_minor(a.high.xy, a.low.xy, b.high.xy, b.low.xy),
    );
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
    total = tg_accumulate(tg_accumulate(tg_accumulate(total, a.high.x, b.high.x), a.high.y, b.high.y), a.high.z, b.high.z);
    return tg_flush(tg_add(total[0], total[1]));
}

// The rest is the shader's own.

// Adds a * b to a sum and to what rounding has taken from it.
fn tg_accumulate(total: vec2<f32>, a: f32, b: f32) -> vec2<f32> {
    let product = tg_mul(a, b);
    let next = tg_two_sum(total[0], tg_flush_area(product));
    return vec2(next[0], tg_add(total[1], tg_add(next[1], tg_flush_area(tg_product_error(a, b, product)))));
}
