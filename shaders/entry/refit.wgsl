// Follows a mesh's vertices to new positions, as `Bvh::refit` does: one dispatch for each level, from the lowest up,
// and one invocation for each place in a branch.
// The host adds `tg_ground` and `tg_store`, which read and write the pages bound in group 1.

struct Parameters {
    count: u32,
    first_branch: u32,
}

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> positions: array<f32>;
// Three for each slot.
@group(0) @binding(2) var<storage, read> vertices: array<u32>;

@compute @workgroup_size(128)
fn refit(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let number = id.y * groups.x * 128u + id.x;
    let branch = TgNode(1u, vec2(parameters.first_branch + number / 8u, 0u));
    let place = number % 8u;
    if number >= parameters.count || (tg_mesh_occupied(branch) >> place) == 0u {
        return;
    }
    tg_mesh_read_header();
    let node = tg_mesh_child(branch, place);
    var low = vec3(TG_NOWHERE);
    var high = vec3(-TG_NOWHERE);
    for (var k = 0u; k < countOneBits(tg_mesh_occupied(node)); k++) {
        if node.level > 0u {
            low = min(low, tg_load_vector(tg_branch_at(node) + k, 16u));
            high = max(high, tg_load_vector(tg_branch_at(node) + k + 8u, 16u));
            continue;
        }
        let slot = node.place.x + k;
        let corners = mat3x3(position_of(3u * slot), position_of(3u * slot + 1u), position_of(3u * slot + 2u));
        let coordinates = transpose(corners);
        let at = tg_mesh_header.triangles_at + TG_TRIANGLE_WORDS * slot;
        store_vector(at, 2u, coordinates[0]);
        store_vector(at + 6u, 1u, coordinates[1]);
        store_vector(at + 1u, 2u, coordinates[2]);
        low = min(min(low, corners[0]), min(corners[1], corners[2]));
        high = max(max(high, corners[0]), max(corners[1], corners[2]));
    }
    store_vector(tg_branch_at(branch) + place, 16u, low);
    store_vector(tg_branch_at(branch) + place + 8u, 16u, high);
    // Slabs do not follow.
    if place == 0u {
        tg_store(tg_branch_at(branch) + TG_SLAB_NUMBER_AT, 0u);
    }
}

fn position_of(corner: u32) -> vec3<f32> {
    let at = 3u * vertices[corner];
    return tg_flushed(vec3(positions[at], positions[at + 1u], positions[at + 2u]));
}

fn store_vector(at: u32, step: u32, vector: vec3<f32>) {
    tg_store(at, bitcast<u32>(vector.x));
    tg_store(at + step, bitcast<u32>(vector.y));
    tg_store(at + 2u * step, bitcast<u32>(vector.z));
}
