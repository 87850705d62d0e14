// Copies some words of each item from one layout to another. Places and strides count words.

struct Parameters {
    count: u32,
    words: u32,
    // A cage's positions are flushed on their way in, as on the host.
    flushes: u32,
    read_at: u32,
    read_stride: u32,
    written_at: u32,
    written_stride: u32,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> written: array<u32>;

@compute @workgroup_size(128)
fn copy(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let item = id.y * groups.x * 128u + id.x;
    for (var k = 0u; k < select(0u, parameters.words, item < parameters.count); k++) {
        let bits = source[parameters.read_at + item * parameters.read_stride + k];
        let is_flushed = parameters.flushes != 0u && (bits & ~TG_SIGN) < TG_TINY;
        written[parameters.written_at + item * parameters.written_stride + k] = select(bits, 0u, is_flushed);
    }
}
