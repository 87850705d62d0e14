// A heightfield and its pyramid as a tree. Twin of src/kernel/grid_tree.rs.

// The pyramid is its depth, its tiers, and from word 64 on its nodes: eight low ends, then eight high ones.
const TG_TIER_WORDS = 5u;
const TG_NODES_AT = 64u;

struct TgTier {
    start: u32,
    columns: u32,
    // A node's children lie in 2^split.x columns and 2^split.y rows, and each is 2^shift cells long.
    split: vec2<u32>,
    shift: vec2<u32>,
}

fn tg_grid_root() -> TgNode {
    return TgNode(tg_ground(tg_grid.pyramid_at), vec2(0u));
}

fn tg_grid_child(node: TgNode, child: u32) -> TgNode {
    let split = tg_tier(node.level).split;
    return TgNode(node.level - 1u, (node.place << split) + vec2(child & ((1u << split.x) - 1u), child >> split.x));
}

fn tg_grid_boxes(branch: TgBranch, child: u32) -> TgBox {
    let at = branch.at + child;
    let start = (branch.first + vec2(child & ((1u << branch.split) - 1u), child >> branch.split)) << branch.shift;
    let end = start + (vec2(1u) << branch.shift);
    return TgBox(
        vec3(tg_grid_line(tg_grid.x, start.x), bitcast<f32>(tg_ground(at)), tg_grid_line(tg_grid.z, start.y)),
        vec3(tg_grid_line(tg_grid.x, end.x), bitcast<f32>(tg_ground(at + 8u)), tg_grid_line(tg_grid.z, end.y)),
        vec2(0.0),
        vec2(-1.0, 1.0),
    );
}

// A leaf that sticks out of the grid repeats the last cell.
fn tg_grid_triangles(leaf: vec2<u32>, slot: u32) -> TgTriangle {
    let i = min(2u * leaf.x + ((slot >> 1u) & 1u), tg_grid.x.cells - 1u);
    let j = min(2u * leaf.y + (slot >> 2u), tg_grid.z.cells - 1u);
    return tg_grid_triangle_at(2u * (j * tg_grid.x.cells + i) + (slot & 1u), j);
}

fn tg_grid_bracket(position: vec3<u32>) -> TgBracket {
    var column = TgBracket(TG_NOTHING, TG_NOTHING, TG_OUTSIDE);
    if tg_is_inside(position.xz) {
        let facet = tg_facet(position.xz);
        let height = tg_height(facet);
        let is_under = tg_rank(bitcast<u32>(height)) <= tg_rank(position.y);
        let index = tg_triangle_index(facet);
        column = TgBracket(
            TgFound(select(TG_NOWHERE, tg_negated(height), !facet.is_hole & is_under), index, facet.place.j),
            TgFound(select(TG_NOWHERE, height, !facet.is_hole & !is_under), index, facet.place.j),
            TG_HOLE,
        );
    }
    return column;
}

// The rest is the shader's own.

fn tg_tier(level: u32) -> TgTier {
    let at = tg_grid.pyramid_at + 1u + (level - 1u) * TG_TIER_WORDS;
    let split = tg_ground(at + 2u);
    return TgTier(tg_ground(at), tg_ground(at + 1u), vec2(split, 3u - split), vec2(tg_ground(at + 3u), tg_ground(at + 4u)));
}

fn tg_grid_branch(node: TgNode) -> TgBranch {
    let tier = tg_tier(node.level);
    let position = tier.start + node.place.y * tier.columns + node.place.x;
    return TgBranch(tg_grid.pyramid_at + TG_NODES_AT + 16u * position, node.place << tier.split, tier.split.x, tier.shift, 0u);
}

// What tg_floor_height makes of a bracket, with nothing in the way of the ordinary case.
fn tg_grid_floor_under(position: vec3<u32>, is_topmost: bool) -> u32 {
    var height: u32;
    if tg_is_inside(position.xz) {
        let facet = tg_facet(position.xz);
        height = select(bitcast<u32>(tg_height(facet)), TG_HOLE, facet.is_hole);
    } else {
        height = select(TG_NON_FINITE, TG_OUTSIDE, tg_are_finite(position.xxz));
    }
    if !is_topmost {
        height = select(height, TG_NOTHING_BELOW, tg_is_finite(height) & (tg_rank(position.y) < tg_rank(height)));
        height = select(TG_NON_FINITE, height, tg_is_finite(position.y));
    }
    return height;
}

fn tg_grid_parent(node: TgNode) -> TgNode {
    return TgNode(node.level + 1u, node.place >> tg_tier(node.level + 1u).split);
}

fn tg_grid_occupied(node: TgNode) -> u32 {
    return 0xffu;
}

fn tg_grid_triangle_at(index: u32, j: u32) -> TgTriangle {
    let i = index / 2u - j * tg_grid.x.cells;
    let flags = tg_flags(i, j);
    let is_first = index % 2u == 0u;
    let flipped = flags & TG_FLIPPED;
    // In the order in which it is emitted.
    let columns = i + select(vec3(flipped, 0u, 1u), vec3(0u, 1u - flipped, 1u), is_first);
    let rows = j + vec3(0u, 1u, u32(!is_first));
    let samples = tg_samples(rows * (tg_grid.x.cells + 1u) + columns);
    let x = select(vec3(tg_grid_line(tg_grid.x, i + 1u)), vec3(tg_grid_line(tg_grid.x, i)), columns == vec3(i));
    let z = select(vec3(tg_grid_line(tg_grid.z, j + 1u)), vec3(tg_grid_line(tg_grid.z, j)), rows == vec3(j));
    let corners = transpose(mat3x3(x, bitcast<vec3<f32>>(samples), z));
    return TgTriangle(corners, index, j, tg_is_solid(flags, is_first, samples));
}

// In the order of their indices.
fn tg_grid_nth_triangle(number: u32) -> TgTriangle {
    let row = number / 2u / tg_grid.x.cells;
    if row >= tg_grid.z.cells {
        return TgTriangle();
    }
    return tg_grid_triangle_at(number, row);
}

fn tg_grid_walk_to(found: TgFound) -> TgWalk {
    let cell = vec2(found.triangle / 2u - found.place * tg_grid.x.cells, found.place);
    return tg_walk_from(TgNode(0u, cell / 2u), 1u << (4u * (cell.y % 2u) + 2u * (cell.x % 2u) + found.triangle % 2u));
}

fn tg_grid_precedes(found: TgFound, other: TgFound) -> bool {
    return found.triangle < other.triangle;
}
