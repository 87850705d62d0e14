// What the kernels need beyond tg_add, tg_sub and tg_mul. Twin of src/kernel/arithmetic.rs.
//
// WGSL promises nothing for NaN and subnormals, and only a few ULP for `/` and `sqrt`. So a test that either could
// sway is made on integer bits, and the hardware's estimates are corrected by their integer remainders.

const TG_SIGN = 0x80000000u;
const TG_INFINITY = 0x7f800000u;
// The bits of 2^-60.
const TG_TINY = 0x21800000u;

// Each entry point reads this from a storage buffer before anything else. A uniform will not do: lavapipe recompiles a
// shader with the uniforms that steer its branches as constants.
var<private> tg_zero: u32;

// Makes +0 of whatever is too small to multiply without meeting a subnormal.
fn tg_flush(value: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(value), 0u, abs(value) < 0x1p-60f));
}

// The correctly rounded quotient, flushed. `b` is a normal number.
fn tg_divide(a: f32, b: f32) -> f32 {
    let x = bitcast<u32>(a);
    let y = bitcast<u32>(b);
    let divisor = tg_significand(y);
    let dividend = tg_significand(x) << u32(tg_significand(x) < divisor);

    // The estimate is aimed low, so the remainder is positive. It is small too, so its low 32 bits are all of it.
    let reciprocal = 1.0 / f32(divisor);
    let estimate = u32(f32(dividend) * (reciprocal * (8388608.0 - 48.0)));
    let remainder = (dividend << 23u) - estimate * divisor;
    let short = u32(f32(remainder) * reciprocal);
    let quotient = estimate + short + u32(2 * bitcast<i32>(remainder - short * divisor) > i32(divisor));

    // Where the dividend was doubled, the difference borrows from the exponent.
    let is_tiny = tg_magnitude(a) < max(tg_magnitude(b), 61u << 23u) - (60u << 23u);
    return bitcast<f32>(select(((x - y) & (TG_SIGN | TG_INFINITY)) + (126u << 23u) + quotient, 0u, is_tiny));
}

// Areas are kept down to 2^-96, so that a tiny sliver still has one. Flush or rescale one before multiplying by it.
const TG_TINY_AREA = 0x0f800000u;

fn tg_flush_area(area: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(area), 0u, abs(area) < 0x1p-96f));
}

// The square root, or 0 for whatever is negative or tiny.
fn tg_root(value: f32) -> f32 {
    return select(0.0, tg_sqrt(value), bitcast<i32>(value) >= i32(TG_TINY));
}

fn tg_clamp(value: f32, low: f32, high: f32) -> f32 {
    return min(max(value, low), high);
}

// a.x * b.y - a.y * b.x, right to its last bits however much cancels. Swapping a and b negates it exactly.
fn tg_determinant(a: vec2<f32>, b: vec2<f32>) -> f32 {
    let left = tg_mul(a.x, b.y);
    let right = tg_mul(a.y, b.x);
    let errors = tg_flush_area(tg_sub(tg_product_error(a.x, b.y, left), tg_product_error(a.y, b.x, right)));
    return tg_flush_area(tg_add(tg_sub(left, right), errors));
}

// The power of two at or below a magnitude, and its reciprocal. Both are kept normal.
fn tg_power_below(magnitude: f32) -> vec2<f32> {
    let exponent = clamp(tg_magnitude(magnitude), TG_TINY_AREA, 253u << 23u) & TG_INFINITY;
    return bitcast<vec2<f32>>(vec2(exponent, (254u << 23u) - exponent));
}

// The rest is the shader's own.

fn tg_magnitude(value: f32) -> u32 {
    return bitcast<u32>(value) & ~TG_SIGN;
}

fn tg_exponent(bits: u32) -> i32 {
    return i32((bits >> 23u) & 0xffu);
}

fn tg_significand(bits: u32) -> u32 {
    return (bits & 0x7fffffu) | 0x800000u;
}

fn tg_is_finite(bits: u32) -> bool {
    return (bits & ~TG_SIGN) < TG_INFINITY;
}

// Orders as the floats do, subnormals included, and with both zeros equal.
fn tg_rank(bits: u32) -> i32 {
    let magnitude = i32(bits & ~TG_SIGN);
    return select(magnitude, -magnitude, bits >= TG_SIGN);
}

// A subnormal becomes a normal number on the same side of all that has been flushed, so that it can be compared as a float.
fn tg_normalised(bits: u32) -> f32 {
    return bitcast<f32>(select(bits, bits | 0x800000u, (bits << 1u) - 1u < 0xffffffu));
}

// The correctly rounded square root of a positive normal number.
fn tg_sqrt(value: f32) -> f32 {
    let bits = bitcast<u32>(value);
    let exponent = u32(tg_exponent(bits) + 127);
    let square = tg_significand(bits) << (exponent & 1u);

    var root = u32(sqrt(f32(square) * 8388608.0));
    root += bitcast<u32>(i32(f32(bitcast<i32>((square << 23u) - root * root)) / f32(2u * root)));
    let remainder = bitcast<i32>((square << 23u) - root * root);
    root += u32(remainder > i32(root)) - u32(remainder <= -i32(root));
    return bitcast<f32>((((exponent >> 1u) - 1u) << 23u) + root);
}

// What rounding took from `product`, which is a * b. It is small, so the low 32 bits of the exact product hold it.
fn tg_product_error(a: f32, b: f32, product: f32) -> f32 {
    let bits = bitcast<vec3<u32>>(vec3(a, b, product));
    // This brings the last bit that was kept to the top, where it cancels.
    let shift = ((bits.x >> 23u) + (bits.y >> 23u) - (bits.z >> 23u) + 9u) & 31u;
    let error = bitcast<i32>(((tg_significand(bits.x) * tg_significand(bits.y)) << shift) + (bits.z << 31u));
    return tg_mul(tg_mul(f32(error), 0x1p-54f), bitcast<f32>(bits.z & (TG_SIGN | TG_INFINITY)));
}

// A count of turns that no compiler can know. So it keeps the loop, where it would have copied the body.
fn tg_always_rolled(turns: u32) -> u32 {
    return turns | tg_zero;
}

// The same for a loop in the test of a triangle. The host clears TG_ROLLS for a driver that has few turns to give.
fn tg_rolled(turns: u32) -> u32 {
    return turns | select(0u, tg_zero, TG_ROLLS);
}
