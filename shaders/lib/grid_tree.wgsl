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
    return TgNode(tg_ground(tg_grid_header.pyramid_at), vec2(0u));
}

fn tg_grid_child(node: TgNode, child: u32) -> TgNode {
    let split = tg_tier(node.level).split;
    return TgNode(node.level - 1u, (node.place << split) + vec2(child & ((1u << split.x) - 1u), child >> split.x));
}

fn tg_grid_boxes(node: TgNode, child: u32) -> TgBox {
    let tier = tg_tier(node.level);
    let position = tier.start + node.place.y * tier.columns + node.place.x;
    let at = tg_grid_header.pyramid_at + TG_NODES_AT + 16u * position + child;
    let start = tg_grid_child(node, child).place << tier.shift;
    let end = start + (vec2(1u) << tier.shift);
    return TgBox(
        vec3(tg_grid_line(tg_axis(0u), start.x), bitcast<f32>(tg_ground(at)), tg_grid_line(tg_axis(1u), start.y)),
        vec3(tg_grid_line(tg_axis(0u), end.x), bitcast<f32>(tg_ground(at + 8u)), tg_grid_line(tg_axis(1u), end.y)),
        vec2(0.0),
        vec2(-1.0, 1.0),
    );
}

// A leaf that sticks out of the grid repeats the last cell.
fn tg_grid_triangles(leaf: vec2<u32>, slot: u32) -> TgTriangle {
    let i = min(2u * leaf.x + ((slot >> 1u) & 1u), tg_axis(0u).cells - 1u);
    let j = min(2u * leaf.y + (slot >> 2u), tg_axis(1u).cells - 1u);
    let place = TgPlace(i, j, 0.0, 0.0);
    let facet = tg_facet_of(place, tg_load_cell(place), (slot & 1u) == 0u);
    let x = vec2(tg_grid_line(tg_axis(0u), i), tg_grid_line(tg_axis(0u), i + 1u));
    let z = vec2(tg_grid_line(tg_axis(1u), j), tg_grid_line(tg_axis(1u), j + 1u));
    let coordinates = mat3x3(
        tg_wound(facet, tg_corners(facet, x.xyxy)),
        tg_wound(facet, tg_corners(facet, facet.cell.heights)),
        tg_wound(facet, tg_corners(facet, z.xxyy)),
    );
    return TgTriangle(transpose(coordinates), tg_triangle_index(facet), !facet.is_hole);
}

fn tg_grid_bracket(position: vec3<u32>) -> TgBracket {
    if !tg_is_inside(position.xz) {
        return TgBracket(TG_NOTHING, TG_NOTHING, TG_OUTSIDE);
    }
    let facet = tg_facet(position.xz);
    if facet.is_hole {
        return TgBracket(TG_NOTHING, TG_NOTHING, TG_HOLE);
    }
    let height = tg_height(facet);
    let cell = vec2(facet.place.i, facet.place.j);
    var found = TgFound(bitcast<f32>(height), tg_triangle_index(facet), cell >> vec2(1u), tg_slot(cell, facet.is_first));
    if tg_rank(height) <= tg_rank(position.y) {
        found.key = tg_negated(found.key);
        return TgBracket(found, TG_NOTHING, TG_OUTSIDE);
    }
    return TgBracket(TG_NOTHING, found, TG_OUTSIDE);
}

// The weights and the upward normal at a point of the floor that tg_grid_bracket found.
fn tg_grid_surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32> {
    let facet = tg_facet(point);
    return mat2x3(tg_wound(facet, tg_weights(facet)), tg_normal(facet, is_smooth));
}

// From the order of the vertex indices to the order in which the triangle is emitted.
fn tg_wound(facet: TgFacet, at: vec3<f32>) -> vec3<f32> {
    return select(at, at.xzy, facet.is_first);
}

fn tg_triangle_index(facet: TgFacet) -> u32 {
    return 2u * (facet.place.j * tg_axis(0u).cells + facet.place.i) + u32(!facet.is_first);
}

// The rest is the shader's own.

fn tg_tier(level: u32) -> TgTier {
    let at = tg_grid_header.pyramid_at + 1u + (level - 1u) * TG_TIER_WORDS;
    let split = tg_ground(at + 2u);
    return TgTier(tg_ground(at), tg_ground(at + 1u), vec2(split, 3u - split), vec2(tg_ground(at + 3u), tg_ground(at + 4u)));
}

fn tg_grid_parent(node: TgNode) -> TgNode {
    return TgNode(node.level + 1u, node.place >> tg_tier(node.level + 1u).split);
}

fn tg_grid_occupied(node: TgNode) -> u32 {
    return 0xffu;
}

// In the order of their indices.
fn tg_grid_nth_triangle(number: u32) -> TgTriangle {
    let cell = vec2(number / 2u % tg_axis(0u).cells, number / 2u / tg_axis(0u).cells);
    if cell.y >= tg_axis(1u).cells {
        return TgTriangle();
    }
    return tg_grid_triangles(cell >> vec2(1u), tg_slot(cell, number % 2u == 0u));
}

fn tg_slot(cell: vec2<u32>, is_first: bool) -> u32 {
    return 4u * (cell.y & 1u) + 2u * (cell.x & 1u) + u32(!is_first);
}

fn tg_facet(point: vec2<u32>) -> TgFacet {
    let place = tg_locate(point);
    return tg_find_facet(place, tg_load_cell(place));
}
