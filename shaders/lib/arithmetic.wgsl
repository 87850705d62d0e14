// What the kernels need beyond tg_add, tg_sub and tg_mul. Twin of src/kernel/arithmetic.rs.
//
// WGSL promises nothing for NaN and subnormals, and only a few ULP for `/` and `sqrt`. So tests are made on integer
// bits, and the hardware's estimates are corrected by their integer remainders.

const TG_SIGN = 0x80000000u;
const TG_INFINITY = 0x7f800000u;
// The bits of 2^-60.
const TG_TINY = 0x21800000u;

// Makes +0 of whatever is too small to multiply without meeting a subnormal.
fn tg_flush(value: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(value), 0u, tg_magnitude(value) < TG_TINY));
}

// The correctly rounded quotient, flushed. `b` is a normal number.
fn tg_divide(a: f32, b: f32) -> f32 {
    let x = bitcast<u32>(a);
    let y = bitcast<u32>(b);
    let divisor = tg_significand(y);
    let doubled = u32(tg_significand(x) < divisor);
    let dividend = tg_significand(x) << doubled;
    let exponent = tg_exponent(x) - tg_exponent(y) + 127 - i32(doubled);
    if tg_exponent(x) == 0 || exponent <= 0 {
        return 0.0;
    }

    // The remainder is small, so its low 32 bits are all of it.
    var quotient = u32(f32(dividend) / f32(divisor) * 8388608.0);
    quotient += bitcast<u32>(i32(f32(bitcast<i32>((dividend << 23u) - quotient * divisor)) / f32(divisor)));
    let remainder = bitcast<i32>((dividend << 23u) - quotient * divisor);
    quotient += u32(2 * remainder > i32(divisor)) - u32(2 * remainder < -i32(divisor));
    return tg_flush(bitcast<f32>(((x ^ y) & TG_SIGN) | ((u32(exponent - 1) << 23u) + quotient)));
}

// Areas are kept down to 2^-96, so that a tiny sliver still has one. Flush or rescale one before multiplying by it.
const TG_TINY_AREA = 0x0f800000u;

fn tg_flush_area(area: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(area), 0u, tg_magnitude(area) < TG_TINY_AREA));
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
    let unit = tg_exponent(bits.x) + tg_exponent(bits.y) - 300;
    let rounded = tg_significand(bits.z) << (u32(tg_exponent(bits.z) - 150 - unit) & 31u);
    let error = bitcast<u32>(f32(bitcast<i32>(tg_significand(bits.x) * tg_significand(bits.y) - rounded)));
    let is_zero = tg_exponent(bits.z) == 0 || error == 0u || tg_exponent(error) + unit <= 0;
    return bitcast<f32>(select((error + (bitcast<u32>(unit) << 23u)) ^ (bits.z & TG_SIGN), 0u, is_zero));
}
