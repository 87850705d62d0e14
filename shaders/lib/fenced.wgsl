// Addition and multiplication that the compiler must round as written.
//
// WGSL lets it fuse and reassociate. It cannot look through an OR with a value that it does not know, so each result
// passes through one. The including shader defines `fn tg_zero() -> u32`, which reads 0 from a storage buffer.
// A uniform will not do: lavapipe recompiles a shader with the uniforms that steer its branches as constants.

fn tg_fence(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) | tg_zero());
}

fn tg_add(a: f32, b: f32) -> f32 {
    return tg_fence(a + b);
}

fn tg_sub(a: f32, b: f32) -> f32 {
    return tg_fence(a - b);
}

fn tg_mul(a: f32, b: f32) -> f32 {
    return tg_fence(a * b);
}
