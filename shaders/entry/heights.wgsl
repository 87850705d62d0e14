// One invocation for each point. The host adds `tg_ground`, which reads the pages bound in group 1.

struct Parameters {
    zero: u32,
    count: u32,
    is_smooth: u32,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> points: array<vec2<u32>>;
// `count` heights, then as many normals of three words.
@group(0) @binding(2) var<storage, read_write> answers: array<u32>;

@compute @workgroup_size(128)
fn heights(@builtin(global_invocation_id) id: vec3<u32>) {
    zero = parameters.zero;
    if id.x >= parameters.count {
        return;
    }
    let point = points[id.x];
    var height = tg_miss_outside(point);
    if tg_is_inside(point) {
        let place = tg_locate(point);
        height = tg_height(tg_find_facet(place, tg_load_cell(place)));
    }
    answers[id.x] = height;
}

@compute @workgroup_size(128)
fn heights_and_normals(@builtin(global_invocation_id) id: vec3<u32>) {
    zero = parameters.zero;
    if id.x >= parameters.count {
        return;
    }
    let point = points[id.x];
    var height = tg_miss_outside(point);
    var normal = vec3(0u);
    if tg_is_inside(point) {
        let place = tg_locate(point);
        let facet = tg_find_facet(place, tg_load_cell(place));
        height = tg_height(facet);
        if !facet.is_hole {
            normal = bitcast<vec3<u32>>(tg_normal(facet, parameters.is_smooth != 0u));
        }
    }
    answers[id.x] = height;
    let at = parameters.count + 3u * id.x;
    answers[at] = normal.x;
    answers[at + 1u] = normal.y;
    answers[at + 2u] = normal.z;
}
