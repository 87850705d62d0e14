// The arithmetic on its own, in the expressions that compilers like to rewrite. For the self-tests.

fn tg_operations(operands: vec4<f32>) -> mat2x3<f32> {
    let a = operands.x;
    let b = operands.y;
    let c = operands.z;
    let d = operands.w;
    return mat2x3(
        vec3(tg_add(tg_mul(a, b), c), tg_sub(tg_add(a, b), a), tg_add(tg_add(tg_add(a, b), c), d)),
        vec3(tg_add(tg_mul(a, d), tg_mul(b, d)), tg_divide(a, b), tg_sqrt(bitcast<f32>(tg_magnitude(d)))),
    );
}
