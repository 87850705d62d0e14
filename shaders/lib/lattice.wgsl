// The numbering of a refined mesh, by arithmetic. Twin of src/subdiv/lattice.rs.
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

// The point in column `i` and row `j` of the patch on a base quad.
fn tg_point(lattice: TgLattice, quad: u32, i: u32, j: u32) -> u32 {
    let cells = lattice.cells;
    var side = 0u;
    var along = i;
    if i == cells && j < cells {
        side = 1u;
        along = j;
    } else if j == cells && i > 0u {
        side = 2u;
        along = cells - i;
    } else if i == 0u && j > 0u {
        side = 3u;
        along = cells - j;
    } else if j > 0u {
        return tg_patch_start(lattice, quad) + (j - 1u) * (cells - 1u) + (i - 1u);
    }
    if along == 0u {
        return tg_table(8u * quad + side);
    }
    let spoke = tg_table(8u * quad + 4u + side);
    return tg_edge_start(lattice, spoke / 2u) + select(cells - along, along, spoke % 2u == 0u) - 1u;
}

// The column and row that lie `along` one side of a patch and `depth` in from it.
fn tg_beside(lattice: TgLattice, side: u32, along: u32, depth: u32) -> vec2<u32> {
    let turned = select(vec2(along, depth), vec2(lattice.cells - depth, along), (side & 1u) != 0u);
    return select(turned, lattice.cells - turned, (side & 2u) != 0u);
}

// The patch, column and row of a point of the three rows that run along an edge, which is row 1. With one side
// only, row 0 repeats it.
fn tg_across(lattice: TgLattice, edge: u32, along: u32, row: u32) -> vec3<u32> {
    let sides = tg_edge_sides(lattice, edge);
    if row == 0u && sides.y != TG_NONE {
        return vec3(sides.y / 4u, tg_beside(lattice, sides.y, lattice.cells - along, 1u));
    }
    return vec3(sides.x / 4u, tg_beside(lattice, sides.x, along, row / 2u));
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
        tg_point(lattice, quad, i.x, j.x),
        tg_point(lattice, quad, i.y, j.y),
        tg_point(lattice, quad, i.z, j.z),
        tg_point(lattice, quad, i.w, j.w),
    );
}
