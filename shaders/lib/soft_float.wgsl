// Addition and multiplication in integers, for adapters on which fenced.wgsl does not hold.
//
// They round as IEEE does for finite operands. Subnormal operands and results count as zero.

fn tg_add(a: f32, b: f32) -> f32 {
    let a_is_larger = tg_magnitude(a) >= tg_magnitude(b);
    let large = bitcast<u32>(select(b, a, a_is_larger));
    let small = bitcast<u32>(select(a, b, a_is_larger));
    if tg_exponent(small) == 0 {
        return bitcast<f32>(select(large, large & small & TG_SIGN, tg_exponent(large) == 0));
    }

    let shift = u32(min(tg_exponent(large) - tg_exponent(small), 31));
    let wide = tg_significand(small) << 6u;
    let aligned = (wide >> shift) | u32(((wide >> shift) << shift) != wide);
    let base = tg_significand(large) << 6u;
    let sum = select(base + aligned, base - aligned, (large ^ small) >= TG_SIGN);
    if sum == 0u {
        return 0.0;
    }
    return tg_round(large & TG_SIGN, tg_exponent(large), sum);
}

fn tg_sub(a: f32, b: f32) -> f32 {
    return tg_add(a, bitcast<f32>(bitcast<u32>(b) ^ TG_SIGN));
}

fn tg_mul(a: f32, b: f32) -> f32 {
    let x = bitcast<u32>(a);
    let y = bitcast<u32>(b);
    let sign = (x ^ y) & TG_SIGN;
    if tg_exponent(x) == 0 || tg_exponent(y) == 0 {
        return bitcast<f32>(sign);
    }

    // The 48-bit product, from 12-bit halves.
    let p = vec2(tg_significand(x) & 0xfffu, tg_significand(x) >> 12u);
    let q = vec2(tg_significand(y) & 0xfffu, tg_significand(y) >> 12u);
    let middle = p.x * q.y + p.y * q.x;
    let low = p.x * q.x + ((middle & 0xfffu) << 12u);
    let high = p.y * q.y + (middle >> 12u);
    let product = ((high << 6u) + (low >> 18u)) | u32((low & 0x3ffffu) != 0u);
    return tg_round(sign, tg_exponent(x) + tg_exponent(y) - 126, product);
}

fn tg_add3(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return vec3(tg_add(a.x, b.x), tg_add(a.y, b.y), tg_add(a.z, b.z));
}

fn tg_sub3(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return vec3(tg_sub(a.x, b.x), tg_sub(a.y, b.y), tg_sub(a.z, b.z));
}

fn tg_mul3(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return vec3(tg_mul(a.x, b.x), tg_mul(a.y, b.y), tg_mul(a.z, b.z));
}

// The f32 nearest to `significand` * 2^(exponent - 127 - 29), ties to even.
fn tg_round(sign: u32, exponent: i32, significand: u32) -> f32 {
    let leading = countLeadingZeros(significand);
    let normal = significand << leading;
    let biased = exponent + 2 - i32(leading);
    if biased <= 0 {
        return bitcast<f32>(sign);
    }
    let kept = normal >> 8u;
    let up = u32((normal & 0xffu) + (kept & 1u) > 0x80u);
    return bitcast<f32>(sign | ((u32(biased - 1) << 23u) + kept + up));
}
