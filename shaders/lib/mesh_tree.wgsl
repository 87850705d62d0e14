// A mesh and its hierarchy as a tree, and the height of a mesh under a point. Twin of src/kernel/mesh_tree.rs.

// The layout of the packed words. Branches, leaves and slabs are rows of eight, as in src/index.
const TG_DEPTH_AT = 0u;
const TG_LEAVES_AT = 1u;
const TG_SLAB_NUMBERS_AT = 2u;
const TG_SLABS_AT = 3u;
const TG_RINGS_AT = 4u;
const TG_STARTS_AT = 5u;
const TG_COUNT_AT = 16u;
const TG_BRANCHES_AT = 32u;
const TG_BRANCH_WORDS = 48u;
const TG_LEAF_WORDS = 80u;
const TG_SLAB_WORDS = 32u;

// The most triangles around a vertex that a smooth normal takes in.
const TG_LONGEST_RING = 1024u;

// What every query needs of the packed words. Compilers read a storage buffer again each time that they are told to.
struct TgMeshHeader {
    depth: u32,
    leaves_at: u32,
    slab_numbers_at: u32,
}

var<private> tg_mesh_header: TgMeshHeader;

fn tg_mesh_root() -> TgNode {
    return TgNode(tg_mesh_header.depth, vec2(0u));
}

fn tg_mesh_child(node: TgNode, child: u32) -> TgNode {
    return TgNode(node.level - 1u, vec2(8u * node.place.x + child, 0u));
}

fn tg_branch(node: TgNode) -> u32 {
    return tg_ground(TG_STARTS_AT + node.level - 1u) + node.place.x;
}

fn tg_mesh_boxes(node: TgNode, child: u32) -> TgBox {
    let branch = tg_branch(node);
    let at = TG_BRANCHES_AT + TG_BRANCH_WORDS * branch + child;
    var box = TgBox(tg_load_vector(at, 16u), tg_load_vector(at + 8u, 16u), vec2(0.0), vec2(-1.0, 1.0));
    let numbers_at = tg_mesh_header.slab_numbers_at;
    if numbers_at != 0u && tg_ground(numbers_at + branch) != 0u {
        let slab = tg_ground(TG_SLABS_AT) + TG_SLAB_WORDS * (tg_ground(numbers_at + branch) - 1u) + child;
        box.across = bitcast<vec2<f32>>(vec2(tg_ground(slab), tg_ground(slab + 8u)));
        box.range = bitcast<vec2<f32>>(vec2(tg_ground(slab + 16u), tg_ground(slab + 24u)));
    }
    return box;
}

fn tg_mesh_triangles(leaf: vec2<u32>, slot: u32) -> TgTriangle {
    let at = tg_mesh_header.leaves_at + TG_LEAF_WORDS * leaf.x + slot;
    let corners = mat3x3(tg_load_vector(at, 8u), tg_load_vector(at + 24u, 8u), tg_load_vector(at + 48u, 8u));
    return TgTriangle(corners, tg_ground(at + 72u), true);
}

// The search along the vertical through a position.
fn tg_mesh_bracket(position: vec3<u32>) -> TgBracket {
    let point = tg_flushed(bitcast<vec3<f32>>(position)).xz;
    var column = TgBracket(TG_NOTHING, TG_NOTHING, TG_OUTSIDE);
    var walk = tg_walk();
    while tg_goes_on(&walk) {
        let next = tg_take(&walk);
        if walk.node.level > 0u {
            tg_enter(&walk, next, tg_enter_column(tg_mesh_boxes(walk.node, next), point, column.roof.key), column.floor.key);
            continue;
        }
        let triangle = tg_mesh_triangles(walk.node.place, next);
        let cover = tg_cover_from_above(triangle.corners, point);
        if cover.is_covered {
            let height = tg_weighted(tg_cover_weights(cover), transpose(triangle.corners)[1]);
            if tg_rank(bitcast<u32>(height)) > tg_rank(position.y) {
                if tg_is_better(height, triangle.index, column.roof) {
                    column.roof = TgFound(height, triangle.index, walk.node.place, next);
                }
            } else if tg_is_better(tg_negated(height), triangle.index, column.floor) {
                column.floor = TgFound(tg_negated(height), triangle.index, walk.node.place, next);
            }
        }
    }
    return column;
}

fn tg_enter_column(box: TgBox, point: vec2<f32>, roof: f32) -> f32 {
    // A difference under 2^-60 is flushed, so such a point counts as inside.
    if any(max(box.low.xz - point, point - box.high.xz) > vec2(0x1p-60f)) || box.low.y > min(box.high.y, roof) {
        return TG_NOWHERE;
    }
    let across = tg_rough_dot(box.across, point);
    return select(TG_NOWHERE, -box.high.y, box.range[0] <= across && across <= box.range[1]);
}

fn tg_cover_from_above(corners: mat3x3<f32>, point: vec2<f32>) -> TgCover {
    let seen = tg_seen_from(corners, vec3(point.x, 0.0, point.y));
    return tg_cover(seen[0].xz, seen[1].xz, seen[2].xz);
}

// The weights and the upward normal at a point of the floor that tg_mesh_bracket found.
fn tg_mesh_surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32> {
    let corners = tg_tree_corners(floor);
    let weights = tg_cover_weights(tg_cover_from_above(corners, tg_flushed(bitcast<vec3<f32>>(point.xxy)).xz));
    let own = tg_area_normal(corners);
    var blended = vec3(0.0);
    for (var k = 0u; k < select(0u, 3u, is_smooth); k++) {
        blended = tg_plus(blended, tg_times(tg_vertex_normal(3u * (8u * floor.leaf.x + floor.slot) + k, own), weights[k]));
    }
    return mat2x3(weights, tg_unit(select(tg_upward(own), blended, blended.y > 0.0)));
}

// The mean normal, by area, of the triangles around a corner that face up or down as its own does.
fn tg_vertex_normal(corner: u32, own: vec3<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    var next = corner;
    for (var count = 0u; count < TG_LONGEST_RING; count++) {
        let slot = next / 3u;
        let normal = tg_area_normal(tg_mesh_triangles(vec2(slot / 8u, 0u), slot % 8u).corners);
        if min(normal.y, own.y) > 0.0 || max(normal.y, own.y) < 0.0 {
            sum = tg_plus(sum, normal);
        }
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
    tg_mesh_header = TgMeshHeader(tg_ground(TG_DEPTH_AT), tg_ground(TG_LEAVES_AT), tg_ground(TG_SLAB_NUMBERS_AT));
}

fn tg_mesh_parent(node: TgNode) -> TgNode {
    return TgNode(node.level + 1u, vec2(node.place.x / 8u, 0u));
}

fn tg_load_vector(at: u32, step: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(vec3(tg_ground(at), tg_ground(at + step), tg_ground(at + 2u * step)));
}

// In the order of the leaves.
fn tg_mesh_nth_triangle(number: u32) -> TgTriangle {
    if number >= tg_ground(TG_COUNT_AT) {
        return TgTriangle();
    }
    return tg_mesh_triangles(vec2(number / 8u, 0u), number % 8u);
}
