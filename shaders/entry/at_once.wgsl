// Hands out the queries of a shader that walks down no tree. It follows queries.wgsl.

struct Parameters {
    batch: Batch,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;

fn claim(id: vec3<u32>, groups: vec3<u32>) -> u32 {
    return id.x;
}

fn is_put_off(index: u32) -> bool {
    return false;
}
