// Addition and multiplication that the compiler must round as written.
//
// WGSL lets it fuse and reassociate. It cannot look through an OR with a value that it does not know, so each result
// passes through one: tg_zero. Compilers inline everything, so each function has that spelled out, and calls no other.

fn tg_add(a: f32, b: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a + b) | tg_zero);
}

fn tg_sub(a: f32, b: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a - b) | tg_zero);
}

fn tg_mul(a: f32, b: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a * b) | tg_zero);
}

fn tg_add3(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(a + b) | vec3(tg_zero));
}

fn tg_sub3(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(a - b) | vec3(tg_zero));
}

fn tg_mul3(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(a * b) | vec3(tg_zero));
}
