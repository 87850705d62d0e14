// A world as one tree: an R-tree of pieces, and under each its mesh's hierarchy or its page's pyramid.
// Twin of src/kernel/world_tree.rs. src/gpu/shaders/mirror.rs writes the words.

// The layout of the header.
const TG_ROOT_AT = 0u;
const TG_LATTICE_COUNT_AT = 1u;
const TG_DIRECTORY_AT = 2u;
const TG_PIECE_COUNT_AT = 3u;
const TG_LATTICES_AT = 32u;

// The layout of a piece's record. A mesh's starts with its stance, and a page's with its lines.
const TG_RANK_AT = 6u;
const TG_COMMON_FLAGS_AT = 7u;
const TG_LAST_STANCE_AT = 12u;
const TG_FIRST_AT = 24u;
const TG_LAYERS_AT = 25u;
// A mesh's first word, or a page's lattice.
const TG_SOURCE_AT = 26u;
const TG_HOLDER_AT = 27u;
const TG_RECORD_FLAGS_AT = 28u;
const TG_RECORD_WORDS = 32u;

const TG_IS_PAGE = 1u;
const TG_IS_MIRRORED = 2u;
const TG_HAS_MOVED = 4u;

// The levels of nodes. Those of a page's pyramid are from 1 to 4. Over the pieces, a node's place is its first word.
const TG_PAGE_ROOT = 4u;
const TG_IN_MESH = 5u;
const TG_OVER_PIECES = 6u;

// The record of the piece that the walk is in. A triangle's place is its piece's record too.
var<private> tg_piece: u32;

fn tg_world_has(record: u32) -> bool {
    return (tg_ground(record + TG_LAYERS_AT) & tg_layers) != 0u;
}

fn tg_world_root() -> TgNode {
    return TgNode(TG_OVER_PIECES, vec2(tg_ground(TG_ROOT_AT), 0u));
}

fn tg_world_child(node: TgNode, child: u32) -> TgNode {
    if node.level < TG_IN_MESH {
        return tg_page_child(node, child);
    }
    let word = tg_ground(tg_world_branch_at(node) + TG_CHILDREN_AT + child);
    if node.level == TG_IN_MESH {
        return TgNode(select(0u, TG_IN_MESH, (word & 8u) == 0u), vec2(word >> 4u, 8u * node.place.x + (word & 7u)));
    } else if (word & 8u) == 0u {
        return TgNode(TG_OVER_PIECES, vec2(tg_block_of(word), 0u));
    }
    tg_piece = tg_block_of(word);
    return TgNode(select(TG_IN_MESH, TG_PAGE_ROOT, tg_is_page(tg_piece)), vec2(0u));
}

// A branch's `slab` is its level. A piece that is on none of the layers has an empty box.
fn tg_world_boxes(branch: TgBranch, child: u32) -> TgBox {
    if branch.slab < TG_IN_MESH {
        return tg_page_boxes(branch, child);
    }
    var box = tg_plain_box(branch.at, child);
    let word = tg_ground(branch.at + TG_CHILDREN_AT + child);
    if branch.slab == TG_IN_MESH {
        box = tg_place_boxes(tg_piece, box);
    } else if (word & 8u) != 0u && !tg_world_has(tg_block_of(word)) {
        box.low.y = 4e9;
    }
    return box;
}

fn tg_world_triangles(leaf: vec2<u32>, slot: u32) -> TgTriangle {
    if tg_is_page(tg_piece) {
        return tg_page_triangles(tg_piece, 256u * leaf.y + 128u * (slot >> 2u) + 4u * leaf.x + (slot & 3u));
    }
    return tg_placed_triangle(tg_piece, leaf.x + slot);
}

// The surface of the lattice that is open, by a grid's own formula.
fn tg_bracket_lattice(was: TgBracket, position: vec3<u32>) -> TgBracket {
    let facet = tg_facet(position.xz);
    if facet.is_hole {
        return TgBracket(was.floor, was.roof, max(was.miss, tg_void_at(facet.place)));
    }
    let record = tg_paged_start(tg_new_paged(facet.place.i, facet.place.j)) - TG_RECORD_WORDS;
    return tg_offer(was, TgFound(tg_height(facet), tg_triangle_index(facet), record), position.y);
}

// Goes on from what a column has found so far.
fn tg_bracket_meshes(was: TgBracket, position: vec3<u32>) -> TgBracket {
    let point = tg_flushed(bitcast<vec3<f32>>(position)).xz;
    var column = was;
    var walk = tg_walk_from(tg_world_root(), 1u);
    while !walk.is_over {
        while tg_reaches_branch(&walk) {
            let branch = tg_world_branch(walk.node);
            while walk.untested != 0u {
                let child = tg_take(&walk);
                tg_enter(&walk, child, tg_enter_column(tg_world_boxes(branch, child), point, column.roof.key), column.floor.key);
            }
        }
        while walk.untested != 0u {
            let slot = tg_take(&walk);
            column = tg_visit_column(column, tg_placed_triangle(tg_piece, walk.node.place.x + slot), point, position.y);
        }
    }
    return column;
}

fn tg_world_bracket(position: vec3<u32>) -> TgBracket {
    var column = TgBracket(TG_NOTHING, TG_NOTHING, TG_OUTSIDE);
    for (var slot = 0u; slot < tg_ground(TG_LATTICE_COUNT_AT); slot++) {
        if tg_open_lattice(slot) && tg_is_inside(position.xz) {
            column = tg_bracket_lattice(column, position);
        }
    }
    return tg_bracket_meshes(column, position);
}

fn tg_world_surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32> {
    if tg_is_page(floor.place) {
        _ = tg_open_lattice(tg_ground(floor.place + TG_SOURCE_AT));
        return tg_grid_surface(floor, point, is_smooth);
    }
    return tg_placed_surface(floor, point, is_smooth);
}

// The rest is the shader's own.

fn tg_world_read_header() {}

// The first word of a child that is over the pieces, or is one.
fn tg_block_of(child: u32) -> u32 {
    return (child >> 4u) << 5u;
}

fn tg_is_page(record: u32) -> bool {
    return (tg_ground(record + TG_RECORD_FLAGS_AT) & TG_IS_PAGE) != 0u;
}

fn tg_slot_of(index: u32, record: u32) -> u32 {
    return tg_ground(tg_table_of(record, TG_SLOTS_AT) + (index - tg_ground(record + TG_FIRST_AT)));
}

// Of a node that is in no page.
fn tg_world_branch_at(node: TgNode) -> u32 {
    if node.level == TG_OVER_PIECES {
        return node.place.x;
    }
    return tg_placed_branch_at(node);
}

fn tg_world_branch(node: TgNode) -> TgBranch {
    if node.level < TG_IN_MESH {
        return tg_page_branch(node);
    }
    return TgBranch(tg_world_branch_at(node), vec2(0u), 0u, vec2(0u), node.level);
}

fn tg_world_parent(node: TgNode) -> TgNode {
    if (node.level == TG_PAGE_ROOT) | ((node.level == TG_IN_MESH) & (node.place.x == 0u)) {
        return TgNode(TG_OVER_PIECES, vec2(tg_ground(tg_piece + TG_HOLDER_AT), 0u));
    } else if node.level >= TG_IN_MESH {
        return TgNode(node.level, vec2(tg_ground(tg_world_branch_at(node) + TG_PARENT_AT), 0u));
    } else if tg_is_page(tg_piece) {
        return TgNode(node.level + 1u, node.place >> tg_page_split(node.level + 1u));
    }
    return TgNode(TG_IN_MESH, vec2(node.place.y / 8u, 0u));
}

fn tg_world_occupied(node: TgNode) -> u32 {
    if node.level >= TG_IN_MESH {
        return (1u << tg_ground(tg_world_branch_at(node) + TG_CHILD_COUNT_AT)) - 1u;
    }
    return select((2u << (node.place.y % 8u)) - 1u, 0xffu, tg_is_page(tg_piece));
}

fn tg_world_triangle_at(index: u32, record: u32) -> TgTriangle {
    if tg_is_page(record) {
        return tg_page_triangles(record, index - tg_ground(record + TG_FIRST_AT));
    }
    return tg_placed_triangle(record, tg_slot_of(index, record));
}

fn tg_world_walk_to(found: TgFound) -> TgWalk {
    tg_piece = found.place;
    if !tg_is_page(tg_piece) {
        return tg_walk_from(TgNode(0u, vec2(tg_slot_of(found.triangle, tg_piece), 0u)), 1u);
    }
    let number = found.triangle - tg_ground(tg_piece + TG_FIRST_AT);
    return tg_walk_from(TgNode(0u, vec2((number >> 2u) & 31u, number >> 8u)), 1u << (((number >> 5u) & 4u) + (number & 3u)));
}

// By the world's own numbers, which have gaps.
fn tg_world_nth_triangle(number: u32) -> TgTriangle {
    var at = tg_ground(TG_DIRECTORY_AT);
    var count = tg_ground(TG_PIECE_COUNT_AT);
    while count > 1u {
        at += select(0u, count & ~1u, tg_ground(at + (count & ~1u)) <= number);
        count -= count / 2u;
    }
    let record = tg_ground(at + 1u);
    if count == 1u && tg_world_has(record) {
        let own = number - tg_ground(at);
        if own < select(tg_ground(tg_ground(record + TG_SOURCE_AT) + TG_COUNT_AT), 8192u, tg_is_page(record)) {
            return tg_world_triangle_at(number, record);
        }
    }
    return TgTriangle();
}

fn tg_world_floor_under(position: vec3<u32>, is_topmost: bool) -> u32 {
    if !tg_are_finite(position) {
        return TG_NON_FINITE;
    }
    return tg_floor_height(tg_world_bracket(position));
}

fn tg_world_precedes(found: TgFound, other: TgFound) -> bool {
    let ranks = vec2(tg_page_rank(found), tg_page_rank(other));
    return (ranks[0] < ranks[1]) | ((ranks[0] == ranks[1]) & (found.triangle < other.triangle));
}
