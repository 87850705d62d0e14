// A mesh and its hierarchy as a tree. Twin of src/kernel/mesh_tree.rs.

// The layout of the packed words. Branches, triangles and slabs are as in src/index.
const TG_COUNT_AT = 0u;
const TG_TRIANGLES_AT = 1u;
const TG_SLABS_AT = 2u;
const TG_RINGS_AT = 3u;
const TG_BRANCHES_AT = 32u;
const TG_BRANCH_WORDS = 64u;
const TG_TRIANGLE_WORDS = 10u;
const TG_SLAB_WORDS = 32u;

// Within a branch, after its boxes.
const TG_CHILDREN_AT = 48u;
const TG_CHILD_COUNT_AT = 56u;
const TG_PARENT_AT = 57u;
const TG_SLAB_NUMBER_AT = 58u;

// The most triangles around a vertex that a smooth normal takes in.
const TG_LONGEST_RING = 1024u;

// What every query needs of the packed words. Compilers read a storage buffer again each time that they are told to.
struct TgMeshHeader {
    triangles_at: u32,
    slabs_at: u32,
}

var<private> tg_mesh_header: TgMeshHeader;

fn tg_mesh_root() -> TgNode {
    return TgNode(1u, vec2(0u));
}

// A branch's place is its number. A leaf's is its first slot, and eight times its parent plus its length less one.
fn tg_mesh_child(node: TgNode, child: u32) -> TgNode {
    let word = tg_ground(tg_branch_at(node) + TG_CHILDREN_AT + child);
    return TgNode(u32((word & 8u) == 0u), vec2(word >> 4u, 8u * node.place.x + (word & 7u)));
}

fn tg_mesh_boxes(branch: TgBranch, child: u32) -> TgBox {
    var box = tg_plain_box(branch.at, child);
    if branch.slab != 0u {
        let slab = tg_mesh_header.slabs_at + TG_SLAB_WORDS * (branch.slab - 1u) + child;
        box.across = bitcast<vec2<f32>>(vec2(tg_ground(slab), tg_ground(slab + 8u)));
        box.range = bitcast<vec2<f32>>(vec2(tg_ground(slab + 16u), tg_ground(slab + 24u)));
    }
    return box;
}

fn tg_mesh_triangles(leaf: vec2<u32>, slot: u32) -> TgTriangle {
    let at = tg_mesh_header.triangles_at + TG_TRIANGLE_WORDS * (leaf.x + slot);
    let coordinates = mat3x3(tg_load_vector(at, 2u), tg_load_vector(at + 6u, 1u), tg_load_vector(at + 1u, 2u));
    return TgTriangle(transpose(coordinates), tg_ground(at + 9u), leaf.x + slot, true);
}

fn tg_mesh_bracket(position: vec3<u32>) -> TgBracket {
    return tg_column_search(position);
}

// The weights and the upward normal at a point of the floor that tg_mesh_bracket found.
fn tg_mesh_surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32> {
    let corners = tg_tree_corners(floor);
    let weights = tg_cover_weights(tg_cover_from_above(corners, tg_flushed(bitcast<vec3<f32>>(point.xxy)).xz));
    let own = tg_area_normal(corners);
    var blended = vec3(0.0);
    for (var k = 0u; k < select(0u, 3u, is_smooth); k++) {
        blended = tg_plus(blended, tg_times(tg_vertex_normal(3u * floor.place + k, own), weights[k]));
    }
    return mat2x3(weights, tg_unit(select(tg_upward(own), blended, blended.y > 0.0)));
}

// The mean normal, by area, of the triangles around a corner that face up or down as its own does.
fn tg_vertex_normal(corner: u32, own: vec3<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    var next = corner;
    for (var count = 0u; count < TG_LONGEST_RING; count++) {
        sum = tg_with_normal(sum, tg_mesh_triangles(vec2(0u), next / 3u).corners, own);
        next = tg_ground(tg_ground(TG_RINGS_AT) + next);
        if next == corner {
            break;
        }
    }
    return tg_unit(tg_upward(sum));
}

// The rest is the shader's own.

// Comes before any other function here.
fn tg_mesh_read_header() {
    tg_mesh_header = TgMeshHeader(tg_ground(TG_TRIANGLES_AT), tg_ground(TG_SLABS_AT));
}

fn tg_plain_box(branch_at: u32, child: u32) -> TgBox {
    return TgBox(tg_load_vector(branch_at + child, 16u), tg_load_vector(branch_at + child + 8u, 16u), vec2(0.0), vec2(-1.0, 1.0));
}

// Adds a triangle's normal, if it faces up or down as `own` does.
fn tg_with_normal(sum: vec3<f32>, corners: mat3x3<f32>, own: vec3<f32>) -> vec3<f32> {
    let normal = tg_area_normal(corners);
    return select(sum, tg_plus(sum, normal), min(normal.y, own.y) > 0.0 || max(normal.y, own.y) < 0.0);
}

fn tg_branch_at(node: TgNode) -> u32 {
    return TG_BRANCHES_AT + TG_BRANCH_WORDS * node.place.x;
}

fn tg_mesh_branch(node: TgNode) -> TgBranch {
    return TgBranch(tg_branch_at(node), vec2(0u), 0u, vec2(0u), tg_ground(tg_branch_at(node) + TG_SLAB_NUMBER_AT));
}

fn tg_mesh_floor_under(position: vec3<u32>, is_topmost: bool) -> u32 {
    if !tg_are_finite(position) {
        return TG_NON_FINITE;
    }
    return tg_floor_height(tg_column_search(position));
}

fn tg_mesh_parent(node: TgNode) -> TgNode {
    if node.level == 0u {
        return TgNode(1u, vec2(node.place.y / 8u, 0u));
    }
    return TgNode(1u, vec2(tg_ground(tg_branch_at(node) + TG_PARENT_AT), 0u));
}

// A bit for each child or slot that it has.
fn tg_mesh_occupied(node: TgNode) -> u32 {
    if node.level == 0u {
        return (2u << (node.place.y % 8u)) - 1u;
    }
    return (1u << tg_ground(tg_branch_at(node) + TG_CHILD_COUNT_AT)) - 1u;
}

fn tg_load_vector(at: u32, step: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(vec3(tg_ground(at), tg_ground(at + step), tg_ground(at + 2u * step)));
}

fn tg_mesh_triangle_at(index: u32, slot: u32) -> TgTriangle {
    return tg_mesh_triangles(vec2(0u), slot);
}

fn tg_mesh_walk_to(found: TgFound) -> TgWalk {
    return tg_walk_from(TgNode(0u, vec2(found.place, 0u)), 1u);
}

// In the order of the leaves.
fn tg_mesh_nth_triangle(number: u32) -> TgTriangle {
    if number >= tg_ground(TG_COUNT_AT) {
        return TgTriangle();
    }
    return tg_mesh_triangles(vec2(0u), number);
}

fn tg_mesh_precedes(found: TgFound, other: TgFound) -> bool {
    return found.triangle < other.triangle;
}
