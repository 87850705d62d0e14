// The pages of a world's lattice: where a cell's words lie, and a page as a tree. Twin of src/kernel/pages.rs.
// It takes the place of dense.wgsl under grid.wgsl.

// The layout of a page, as in src/ground/grid/paged.rs. Its record lies before it, and its pyramid after.
const TG_PAGE_ROW = 65u;
const TG_PAGE_NUMBER_AT = 4225u;
const TG_PAGE_FLAGS_AT = 4227u;
const TG_PAGE_WORDS = 4752u;
// The low bits of an entry are the flags of all its cells, or this.
const TG_VARIED = 15u;
const TG_ABSENT = 8u;

// The layout of a lattice: its two axes, and then these.
const TG_COLUMNS_AT = 16u;
const TG_LATTICE_LAYERS_AT = 17u;
const TG_ENTRIES_AT = 32u;

// For each level of a page's pyramid from 1, as `PAGE_TIERS` has them.
const TG_TIER_STARTS = vec4(0u, 128u, 144u, 146u);
const TG_TIER_COLUMNS = vec4(8u, 4u, 1u, 1u);
const TG_TIER_X_SHIFTS = vec4(1u, 3u, 4u, 6u);
const TG_TIER_Z_SHIFTS = vec4(1u, 2u, 4u, 5u);

struct TgAxis {
    origin: f32,
    spacing: f32,
    reciprocal: f32,
    end: f32,
    zero: f32,
    first: f32,
    cells: u32,
    // Where line 0 lies in the first page.
    offset: u32,
}

struct TgGridHeader {
    x: TgAxis,
    z: TgAxis,
    columns: u32,
    entries_at: u32,
}

// The lattice that is being asked.
var<private> tg_grid: TgGridHeader;

// A sample or a cell, as its page's entry and its column and row there.
struct TgPaged {
    entry: u32,
    own: vec2<u32>,
}

fn tg_new_paged(column: u32, row: u32) -> TgPaged {
    let at = vec2(column + tg_grid.x.offset, row + tg_grid.z.offset);
    return TgPaged(tg_ground(tg_grid.entries_at + (at.y >> 6u) * tg_grid.columns + (at.x >> 6u)), at & vec2(63u));
}

fn tg_paged_start(paged: TgPaged) -> u32 {
    return paged.entry & ~TG_VARIED;
}

fn tg_paged_number(paged: TgPaged) -> u32 {
    return (paged.own.y << 6u) + paged.own.x;
}

// Why there is no ground at a place: a tile's hole, if any cell that touches it has its four corners.
fn tg_void_at(place: TgPlace) -> u32 {
    let last = min(vec2(place.i + u32(place.u == 1.0), place.j + u32(place.v == 1.0)), vec2(tg_grid.x.cells, tg_grid.z.cells) - 1u);
    var flags = TG_ABSENT;
    for (var k = 0u; k < tg_always_rolled(4u); k++) {
        flags &= tg_flags(select(place.i, last.x, (k & 1u) != 0u), select(place.j, last.y, k > 1u));
    }
    return select(TG_HOLE, TG_OUTSIDE, flags != 0u);
}

// Orders triangles that tie as a whole grid would: by row, then by page, and then by their numbers. Meshes come first.
fn tg_page_rank(found: TgFound) -> u32 {
    let row = (found.triangle - tg_ground(found.place + TG_FIRST_AT)) >> 7u;
    return select(0u, tg_ground(found.place + TG_RANK_AT) + (row << 12u), tg_is_page(found.place));
}

// Where lines of a page lie, along x and z.
fn tg_page_line(record: u32, own: vec2<u32>) -> vec2<f32> {
    let lines = bitcast<vec4<f32>>(tg_four(record));
    let first = bitcast<vec2<f32>>(vec2(tg_ground(record + 4u), tg_ground(record + 5u)));
    return tg_add3(lines.xyy, tg_mul3(tg_add3(first.xyy, vec3<f32>(own.xyy)), lines.zww)).xy;
}

fn tg_page_child(node: TgNode, child: u32) -> TgNode {
    let split = tg_page_split(node.level);
    return TgNode(node.level - 1u, (node.place << split) + vec2(child & ((1u << split.x) - 1u), child >> split.x));
}

fn tg_page_boxes(branch: TgBranch, child: u32) -> TgBox {
    let start = (branch.first + vec2(child & ((1u << branch.split) - 1u), child >> branch.split)) << branch.shift;
    let low = tg_page_line(tg_piece, start);
    let high = tg_page_line(tg_piece, start + (vec2(1u) << branch.shift));
    let heights = bitcast<vec2<f32>>(vec2(tg_ground(branch.at + child), tg_ground(branch.at + child + 8u)));
    return TgBox(vec3(low.x, heights[0], low.y), vec3(high.x, heights[1], high.y), vec2(0.0), vec2(-1.0, 1.0));
}

// By its number in the page.
fn tg_page_triangles(record: u32, number: u32) -> TgTriangle {
    let paged = TgPaged(record + TG_RECORD_WORDS + tg_ground(record + TG_COMMON_FLAGS_AT), vec2((number >> 1u) & 63u, number >> 7u));
    let flags = tg_flags_in_page(paged);
    let is_first = number % 2u == 0u;
    let flipped = flags & TG_FLIPPED;
    // In the order in which it is emitted.
    let columns = select(vec3(flipped, 0u, 1u), vec3(0u, 1u - flipped, 1u), is_first);
    let rows = vec3(0u, 1u, u32(!is_first));
    let at = tg_word_in_page(paged) + rows * TG_PAGE_ROW + columns;
    let samples = vec3(tg_ground(at.x), tg_ground(at.y), tg_ground(at.z));
    let near = tg_page_line(record, paged.own);
    let far = tg_page_line(record, paged.own + 1u);
    let x = select(far.xxx, near.xxx, columns == vec3(0u));
    let z = select(far.yyy, near.yyy, rows == vec3(0u));
    let corners = transpose(mat3x3(x, bitcast<vec3<f32>>(samples), z));
    return TgTriangle(corners, tg_ground(record + TG_FIRST_AT) + number, record, tg_is_solid(flags, is_first, samples));
}

// The rest is the shader's own.

// Makes it the lattice that is asked, unless it is gone or is on none of the layers.
fn tg_open_lattice(slot: u32) -> bool {
    let at = tg_ground(TG_LATTICES_AT + slot);
    tg_grid = TgGridHeader(tg_read_axis(at), tg_read_axis(at + 8u), tg_ground(at + TG_COLUMNS_AT), at + TG_ENTRIES_AT);
    return (at != 0u) & ((tg_ground(at + TG_LATTICE_LAYERS_AT) & tg_layers) != 0u);
}

fn tg_read_axis(at: u32) -> TgAxis {
    let floats = bitcast<vec4<f32>>(tg_four(at));
    let rest = tg_four(at + 4u);
    return TgAxis(floats[0], floats[1], floats[2], floats[3], bitcast<f32>(rest[0]), bitcast<f32>(rest[1]), rest[2], rest[3]);
}

fn tg_line_at(axis: TgAxis, index: f32) -> f32 {
    return tg_add(axis.zero, tg_mul(tg_add(index, axis.first), axis.spacing));
}

fn tg_word_in_page(paged: TgPaged) -> u32 {
    return tg_paged_start(paged) + paged.own.y * TG_PAGE_ROW + paged.own.x;
}

// A missing page starts at 0, and has no words.
fn tg_sample(column: u32, row: u32) -> u32 {
    let paged = tg_new_paged(column, row);
    if tg_paged_start(paged) == 0u {
        return TG_HOLE;
    }
    return tg_ground(tg_word_in_page(paged));
}

fn tg_heights_of(i: u32, j: u32) -> vec4<u32> {
    let paged = tg_new_paged(i, j);
    if tg_paged_start(paged) == 0u {
        return vec4(TG_HOLE);
    }
    let at = tg_word_in_page(paged);
    return vec4(tg_ground(at), tg_ground(at + 1u), tg_ground(at + TG_PAGE_ROW), tg_ground(at + TG_PAGE_ROW + 1u));
}

fn tg_flags(i: u32, j: u32) -> u32 {
    return tg_flags_in_page(tg_new_paged(i, j));
}

fn tg_flags_in_page(paged: TgPaged) -> u32 {
    var flags = paged.entry & TG_VARIED;
    if flags == TG_VARIED {
        flags = tg_ground(tg_paged_start(paged) + TG_PAGE_FLAGS_AT + (tg_paged_number(paged) >> 3u)) >> ((paged.own.x & 7u) << 2u);
    }
    return flags;
}

fn tg_triangle_index(facet: TgFacet) -> u32 {
    let paged = tg_new_paged(facet.place.i, facet.place.j);
    return tg_ground(tg_paged_start(paged) + TG_PAGE_NUMBER_AT) + 2u * tg_paged_number(paged) + u32(!facet.is_first);
}

// A node's children lie in 2^x columns and 2^y rows.
fn tg_page_split(level: u32) -> vec2<u32> {
    return vec2(1u + level % 2u, 2u - level % 2u);
}

fn tg_page_branch(node: TgNode) -> TgBranch {
    let tier = node.level - 1u;
    let position = TG_TIER_STARTS[tier] + node.place.y * TG_TIER_COLUMNS[tier] + node.place.x;
    let split = tg_page_split(node.level);
    let at = tg_piece + TG_RECORD_WORDS + TG_PAGE_WORDS + 16u * position;
    return TgBranch(at, node.place << split, split.x, vec2(TG_TIER_X_SHIFTS[tier], TG_TIER_Z_SHIFTS[tier]), node.level);
}
