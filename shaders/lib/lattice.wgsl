// The numbering of a refined mesh, by arithmetic. Twin of src/ground/cage/lattice.rs.
//
// The including shader defines `fn tg_table(index: u32) -> u32`. The tables start with eight words for each patch,
// then two for each edge.

const TG_NONE = 0xffffffffu;

struct TgLattice {
    vertices: u32,
    edges: u32,
    patches: u32,
    cells: u32,
}

fn tg_edge_start(lattice: TgLattice, edge: u32) -> u32 {
    return lattice.vertices + edge * (lattice.cells - 1u);
}

fn tg_patch_start(lattice: TgLattice, quad: u32) -> u32 {
    return tg_edge_start(lattice, lattice.edges) + quad * (lattice.cells - 1u) * (lattice.cells - 1u);
}

fn tg_edge_sides(lattice: TgLattice, edge: u32) -> vec2<u32> {
    let at = 8u * lattice.patches + 2u * edge;
    return vec2(tg_table(at), tg_table(at + 1u));
}

// A row of a lattice. Between its ends, its points are evenly numbered.
struct TgLine {
    first: u32,
    last: u32,
    origin: u32,
    stride: u32,
    cells: u32,
}

fn tg_at(row: TgLine, along: u32) -> u32 {
    return select(select(row.origin + row.stride * along, row.last, along == row.cells), row.first, along == 0u);
}

fn tg_reversed(row: TgLine) -> TgLine {
    return TgLine(row.last, row.first, row.origin + row.stride * row.cells, 0u - row.stride, row.cells);
}

// Sides are numbered `4 * patch + k`.
fn tg_turn(side: u32, by: u32) -> u32 {
    return (side & ~3u) | ((side + by) % 4u);
}

fn tg_side_line(lattice: TgLattice, side: u32) -> TgLine {
    let words = side / 4u * 8u;
    let spoke = tg_table(words + 4u + side % 4u);
    let origin = tg_edge_start(lattice, spoke / 2u) - 1u + spoke % 2u * lattice.cells;
    let first = tg_table(words + side % 4u);
    return TgLine(first, tg_table(words + (side + 1u) % 4u), origin, 1u - spoke % 2u * 2u, lattice.cells);
}

// The row that runs beside a side, `depth` in from it.
fn tg_new_line(lattice: TgLattice, side: u32, depth: u32) -> TgLine {
    let cells = lattice.cells;
    if depth == 0u {
        return tg_side_line(lattice, side);
    } else if depth == cells {
        return tg_reversed(tg_side_line(lattice, tg_turn(side, 2u)));
    }
    let row = cells - 1u;
    let k = side % 4u;
    let i = vec4(0u, cells - depth, cells, depth)[k];
    let j = vec4(depth, 0u, cells - depth, cells)[k];
    let stride = vec4(1u, row, 0xffffffffu, 0u - row)[k];
    let first = tg_at(tg_side_line(lattice, tg_turn(side, 3u)), cells - depth);
    let last = tg_at(tg_side_line(lattice, tg_turn(side, 1u)), depth);
    return TgLine(first, last, tg_patch_start(lattice, side / 4u) + j * row + i - cells, stride, cells);
}

// One of the three rows that run along an edge, which is row 1. With one side only, row 0 repeats it.
fn tg_across(lattice: TgLattice, edge: u32, row: u32) -> TgLine {
    let sides = tg_edge_sides(lattice, edge);
    if row == 0u && sides.y != TG_NONE {
        return tg_reversed(tg_new_line(lattice, sides.y, 1u));
    }
    return tg_new_line(lattice, sides.x, row / 2u);
}

// The four vertices of a patch's `number`th quad. Each base-4 digit picks the quarter at one corner of the quad
// before, so every quad starts at its old vertex, opposite its face point.
fn tg_quad(lattice: TgLattice, quad: u32, number: u32) -> vec4<u32> {
    var i = vec4(0u, 1u, 1u, 0u) * lattice.cells;
    var j = vec4(0u, 0u, 1u, 1u) * lattice.cells;
    for (var level = firstLeadingBit(lattice.cells); level > 0u; level--) {
        let k = ((number >> (2u * level - 2u)) + vec4(0u, 1u, 2u, 3u)) % 4u;
        i = (i[k.x] + vec4(i[k.x], i[k.y], i[k.z], i[k.w])) / 2u;
        j = (j[k.x] + vec4(j[k.x], j[k.y], j[k.z], j[k.w])) / 2u;
    }
    return vec4(
        tg_at(tg_new_line(lattice, 4u * quad, j[0]), i[0]),
        tg_at(tg_new_line(lattice, 4u * quad, j[1]), i[1]),
        tg_at(tg_new_line(lattice, 4u * quad, j[2]), i[2]),
        tg_at(tg_new_line(lattice, 4u * quad, j[3]), i[3]),
    );
}
