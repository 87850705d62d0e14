// The walk down a tree, nearest child first, which every search shares. Twin of src/kernel/search.rs.
//
// A search looks for the triangle with the least key, and among equals for the earliest. Its test of boxes only
// has to be generous, so that alone uses the hardware's plain arithmetic.
//
// The tree is a grid's, a mesh's or a world's: the host joins `tg_boxes` to `tg_grid_boxes`, and so on. The walk
// keeps no stack: a parent follows from its child, and a child that still waits is tested again, against whatever has
// been found since.
//
// Boxes and triangles have a loop each. So the lanes of a wave all come to a leaf before any tests a triangle, and do not
// take turns at the two (Aila and Laine, 2009).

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

// What the boxes of a node's children share.
struct TgBranch {
    at: u32,
    // Of a grid: the place of the first child, and its tier's split and shift.
    first: vec2<u32>,
    split: u32,
    shift: vec2<u32>,
    // Of a mesh: the number of its slab, or 0.
    slab: u32,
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
    // With the index, this says where it lies: the row of a grid, the slot of a mesh, or the record of a world's piece.
    place: u32,
    is_solid: bool,
}

// The best triangle so far.
struct TgFound {
    key: f32,
    triangle: u32,
    place: u32,
}

const TG_NOTHING = TgFound(TG_NOWHERE, 0xffffffffu, 0u);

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
    // The host sets TG_IS_NESTED for a world, which is twice as deep.
    far_trail: vec4<u32>,
    steps: u32,
    is_over: bool,
}

fn tg_walk() -> TgWalk {
    return tg_walk_from(tg_tree_root(), tg_occupied(tg_tree_root()));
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
    return tg_triangle_at(found.triangle, found.place).corners;
}

// The floor's height, or why there is none.
fn tg_floor_height(column: TgBracket) -> u32 {
    let miss = select(column.miss, TG_NOTHING_BELOW, column.roof.key != TG_NOWHERE);
    return select(miss, bitcast<u32>(tg_negated(column.floor.key)), column.floor.key != TG_NOWHERE);
}

// The rest is the shader's own.

fn tg_walk_from(node: TgNode, untested: u32) -> TgWalk {
    return TgWalk(node, untested, 0u, 0u, TG_NOWHERE, vec4(0u), vec4(0u), 0u, false);
}

// Whether there are boxes to test. If not, there are triangles, or the walk is over.
fn tg_reaches_branch(walk: ptr<function, TgWalk>) -> bool {
    if (*walk).untested == 0u {
        *walk = tg_moved_on(*walk);
    }
    (*walk).waiting = 0u;
    (*walk).nearest = 0u;
    (*walk).nearest_key = TG_NOWHERE;
    return !(*walk).is_over & ((*walk).node.level > 0u);
}

// Goes down to the nearest child, or else back up.
fn tg_moved_on(was: TgWalk) -> TgWalk {
    var walk = was;
    if was.waiting != 0u {
        walk.node = tg_child(was.node, was.nearest);
        walk.untested = tg_occupied(walk.node);
        walk.trail = (was.trail << vec4(8u)) | vec4(was.waiting ^ (1u << was.nearest), was.trail.xyz >> vec3(24u));
        if TG_IS_NESTED {
            walk.far_trail = (was.far_trail << vec4(8u)) | (vec4(was.trail.w, was.far_trail.xyz) >> vec4(24u));
        }
    } else if any((was.trail | select(vec4(0u), was.far_trail, TG_IS_NESTED)) != vec4(0u)) {
        while walk.untested == 0u {
            walk.node = tg_parent(walk.node);
            walk.untested = walk.trail.x & 0xffu;
            walk.trail = (walk.trail >> vec4(8u)) | vec4(walk.trail.yzw << vec3(24u), 0u);
            if TG_IS_NESTED {
                walk.trail.w |= walk.far_trail.x << 24u;
                walk.far_trail = (walk.far_trail >> vec4(8u)) | vec4(walk.far_trail.yzw << vec3(24u), 0u);
            }
        }
    }
    tg_is_unfinished |= (walk.untested != 0u) & (was.steps >= tg_most_steps);
    walk.untested = select(walk.untested, 0u, tg_is_unfinished);
    walk.is_over = walk.untested == 0u;
    walk.steps++;
    return walk;
}

// After 65,535 turns in all, lavapipe silently ends each loop at its first. Whoever hands on an answer asks this.
fn tg_has_given_up() -> bool {
    var turns = 0u;
    while turns < 3u + tg_zero {
        turns = 2u * turns + 1u;
    }
    return tg_is_unfinished | (turns != 3u);
}

// For tests of boxes. A driver builds `dot` from fused steps even when told not to, which a check could not tell from a
// leak in the fence.
fn tg_rough_dot(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return a.x * b.x + a.y * b.y;
}

fn tg_is_better(found: TgFound, best: TgFound) -> bool {
    return found.key < best.key || (found.key == best.key && found.key < TG_NOWHERE && tg_precedes(found, best));
}
