// The walk down a tree, nearest child first, which every search shares. Twin of src/kernel/search.rs.
//
// A search looks for the triangle with the least key, and among equals for the lowest index. Its test of boxes only
// has to be generous, so that alone uses the hardware's plain arithmetic.
//
// The tree is grid_tree.wgsl, mesh_tree.wgsl or either: the host joins `tg_boxes` to `tg_grid_boxes`, and so on. The walk
// keeps no stack: a parent follows from its child, and a child that still waits is tested again, against whatever has
// been found since.

// The key of no triangle.
const TG_NOWHERE = 0x1.fffffep127f;

// Each walk ends after this many steps, and then sets tg_is_unfinished.
var<private> tg_most_steps: u32;
var<private> tg_is_unfinished = false;

// Leaves are level 0. All the branches of a mesh are level 1.
struct TgNode {
    level: u32,
    place: vec2<u32>,
}

// A child of a node. One that holds nothing has its low end above its high end.
struct TgBox {
    low: vec3<f32>,
    high: vec3<f32>,
    // Seen from above, range[0] <= dot(across, xz) <= range[1].
    across: vec2<f32>,
    range: vec2<f32>,
}

struct TgTriangle {
    corners: mat3x3<f32>,
    index: u32,
    is_solid: bool,
}

// The best triangle so far.
struct TgFound {
    key: f32,
    triangle: u32,
    leaf: vec2<u32>,
    slot: u32,
}

const TG_NOTHING = TgFound(TG_NOWHERE, 0xffffffffu, vec2(0u), 0u);

// The surfaces on either side of a position. The floor's key is minus its height, and the roof's is its height.
struct TgBracket {
    floor: TgFound,
    roof: TgFound,
    // What to say if there is neither.
    miss: u32,
}

struct TgWalk {
    node: TgNode,
    // The node's children, or the leaf's slots, that are to be tested now: one bit for each.
    untested: u32,
    // The children that passed, and the nearest of them.
    waiting: u32,
    nearest: u32,
    nearest_key: f32,
    // `waiting` for each level above, a byte each, the parent's lowest.
    trail: vec4<u32>,
    steps: u32,
}

fn tg_walk() -> TgWalk {
    return TgWalk(tg_tree_root(), tg_occupied(tg_tree_root()), 0u, 0u, TG_NOWHERE, vec4(0u), 0u);
}

// Takes the next child or slot to test.
fn tg_take(walk: ptr<function, TgWalk>) -> u32 {
    let next = firstTrailingBit((*walk).untested);
    (*walk).untested &= (*walk).untested - 1u;
    return next;
}

// Notes a child whose box holds no key under `key`, unless that is over `bound`.
fn tg_enter(walk: ptr<function, TgWalk>, child: u32, key: f32, bound: f32) {
    if key <= bound && key < TG_NOWHERE {
        (*walk).waiting |= 1u << child;
        (*walk).nearest = select((*walk).nearest, child, key < (*walk).nearest_key);
        (*walk).nearest_key = min((*walk).nearest_key, key);
    }
}

fn tg_tree_corners(found: TgFound) -> mat3x3<f32> {
    return tg_triangles(found.leaf, found.slot).corners;
}

// The floor's height, or why there is none.
fn tg_floor_height(column: TgBracket) -> u32 {
    let miss = select(column.miss, TG_NOTHING_BELOW, column.roof.key != TG_NOWHERE);
    return select(miss, bitcast<u32>(tg_negated(column.floor.key)), column.floor.key != TG_NOWHERE);
}

// The rest is the shader's own.

// Once all is tested, goes down to the nearest child, or else back up. Returns false at the end.
fn tg_goes_on(walk: ptr<function, TgWalk>) -> bool {
    let was = *walk;
    if was.untested != 0u {
        return true;
    }
    *walk = TgWalk(was.node, 0u, 0u, 0u, TG_NOWHERE, was.trail, was.steps + 1u);
    if was.waiting != 0u {
        let others = was.waiting & ~(1u << was.nearest);
        (*walk).node = tg_child(was.node, was.nearest);
        (*walk).untested = tg_occupied((*walk).node);
        (*walk).trail = (was.trail << vec4(8u)) | vec4(others, was.trail.xyz >> vec3(24u));
    } else if any(was.trail != vec4(0u)) {
        var trail = was.trail;
        var siblings = 0u;
        while siblings == 0u {
            (*walk).node = tg_parent((*walk).node);
            siblings = trail.x & 0xffu;
            trail = (trail >> vec4(8u)) | vec4(trail.yzw << vec3(24u), 0u);
        }
        (*walk).untested = siblings;
        (*walk).trail = trail;
    } else {
        return false;
    }
    tg_is_unfinished = tg_is_unfinished || was.steps >= tg_most_steps;
    return !tg_is_unfinished;
}

// For tests of boxes. A driver builds `dot` from fused steps even when told not to, which a check could not tell from a
// leak in the fence.
fn tg_rough_dot(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return a.x * b.x + a.y * b.y;
}

fn tg_is_better(key: f32, triangle: u32, best: TgFound) -> bool {
    return key < best.key || (key == best.key && key < TG_NOWHERE && triangle < best.triangle);
}
