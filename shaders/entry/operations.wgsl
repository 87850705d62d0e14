// The arithmetic on its own, in the expressions that compilers like to rewrite. For the self-test.

struct Parameters {
    zero: u32,
    count: u32,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> operands: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> answers: array<array<f32, 6>>;

@compute @workgroup_size(128)
fn operations(@builtin(global_invocation_id) id: vec3<u32>) {
    zero = parameters.zero;
    if id.x >= parameters.count {
        return;
    }
    let a = operands[id.x].x;
    let b = operands[id.x].y;
    let c = operands[id.x].z;
    let d = operands[id.x].w;
    answers[id.x] = array(
        tg_add(tg_mul(a, b), c),
        tg_sub(tg_add(a, b), a),
        tg_add(tg_add(tg_add(a, b), c), d),
        tg_add(tg_mul(a, d), tg_mul(b, d)),
        tg_divide(a, b),
        tg_sqrt(abs(d)),
    );
}
