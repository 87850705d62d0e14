// Runs tg_operations, for the self-test.

struct Parameters {
    zero: u32,
    count: u32,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> answers: array<array<f32, 6>>;
@group(0) @binding(2) var<storage, read> operands: array<vec4<f32>>;

@compute @workgroup_size(128)
fn operations(@builtin(global_invocation_id) id: vec3<u32>) {
    tg_zero = parameters.zero;
    if id.x >= parameters.count {
        return;
    }
    let results = tg_operations(operands[id.x]);
    answers[id.x] = array(results[0].x, results[0].y, results[0].z, results[1].x, results[1].y, results[1].z);
}
