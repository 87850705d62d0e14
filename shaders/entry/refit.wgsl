// Follows a mesh's vertices to new positions, as `Bvh::refit` does: one dispatch for each level, from the leaves up.
// The host adds `tg_ground` and `tg_store`, which read and write the pages bound in group 1.

struct Parameters {
    count: u32,
    level: u32,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> positions: array<f32>;
// Three for each slot of each leaf.
@group(0) @binding(2) var<storage, read> vertices: array<u32>;

@compute @workgroup_size(128)
fn refit(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let node = TgNode(parameters.level, vec2(id.y * groups.x * 128u + id.x, 0u));
    if node.place.x >= parameters.count {
        return;
    }
    tg_mesh_read_header();
    var low = vec3(TG_NOWHERE);
    var high = vec3(-TG_NOWHERE);
    if node.level == 0u {
        for (var corner = 0u; corner < 24u; corner++) {
            let at = 3u * vertices[24u * node.place.x + corner];
            let position = tg_flushed(vec3(positions[at], positions[at + 1u], positions[at + 2u]));
            let leaf = tg_mesh_header.leaves_at + TG_LEAF_WORDS * node.place.x;
            store_vector(leaf + 24u * (corner % 3u) + corner / 3u, 8u, position);
            low = min(low, position);
            high = max(high, position);
        }
    } else {
        for (var child = 0u; child < 8u; child++) {
            let box = tg_mesh_boxes(node, child);
            low = min(low, box.low);
            high = max(high, box.high);
        }
    }
    let at = TG_BRANCHES_AT + TG_BRANCH_WORDS * tg_branch(tg_mesh_parent(node)) + node.place.x % 8u;
    store_vector(at, 16u, low);
    store_vector(at + 8u, 16u, high);
    // Slabs do not follow.
    if node.level == 0u && node.place.x == 0u {
        tg_store(TG_SLAB_NUMBERS_AT, 0u);
    }
}

fn store_vector(at: u32, step: u32, vector: vec3<f32>) {
    tg_store(at, bitcast<u32>(vector.x));
    tg_store(at + step, bitcast<u32>(vector.y));
    tg_store(at + 2u * step, bitcast<u32>(vector.z));
}
