// Face and smooth normals of a heightfield. Twin of src/kernel/grid_normal.rs.

fn tg_normal(facet: TgFacet, is_smooth: bool) -> vec3<f32> {
    var slope = tg_face_slope(facet);
    if is_smooth {
        slope = vec2(tg_smooth_slope(facet, 0u, slope.x), tg_smooth_slope(facet, 1u, slope.y));
    }
    let size = tg_sqrt(tg_add(tg_add(tg_mul(slope.x, slope.x), tg_mul(slope.y, slope.y)), 1.0));
    return vec3(tg_divide(tg_sub(0.0, slope.x), size), tg_divide(1.0, size), tg_divide(tg_sub(0.0, slope.y), size));
}

// The rise over the run of the triangle's two edges along X and Z.
fn tg_face_slope(facet: TgFacet) -> vec2<f32> {
    let h = tg_cell_heights(facet.cell);
    let i = facet.place.i;
    let j = facet.place.j;
    let rise_x = select(tg_sub(h[3], h[2]), tg_sub(h[1], h[0]), facet.is_first);
    let rise_z = select(tg_sub(h[2], h[0]), tg_sub(h[3], h[1]), facet.is_first != facet.cell.is_anti);
    return vec2(
        tg_divide(rise_x, tg_sub(tg_grid_line(tg_grid.x, i + 1u), tg_grid_line(tg_grid.x, i))),
        tg_divide(rise_z, tg_sub(tg_grid_line(tg_grid.z, j + 1u), tg_grid_line(tg_grid.z, j))),
    );
}

fn tg_smooth_slope(facet: TgFacet, axis: u32, face: f32) -> f32 {
    let columns = facet.place.i + tg_corner_words(facet, vec4(0u, 1u, 0u, 1u));
    let rows = facet.place.j + tg_corner_words(facet, vec4(0u, 0u, 1u, 1u));
    let heights = tg_corners(facet, tg_cell_heights(facet.cell));
    let slopes = vec3(
        tg_vertex_slope(vec2(columns[0], rows[0]), heights[0], axis, face),
        tg_vertex_slope(vec2(columns[1], rows[1]), heights[1], axis, face),
        tg_vertex_slope(vec2(columns[2], rows[2]), heights[2], axis, face),
    );
    return tg_flush(tg_interpolate(tg_weights(facet), slopes));
}

// The slope between a sample's two neighbours along one axis. The sample stands in for one that is missing, and
// the face's own slope for both.
fn tg_vertex_slope(at: vec2<u32>, height: f32, axis: u32, face: f32) -> f32 {
    let start = tg_neighbour(at, height, axis, -1);
    let end = tg_neighbour(at, height, axis, 1);
    if start.x == end.x {
        return face;
    }
    return tg_divide(tg_sub(end.y, start.y), tg_sub(end.x, start.x));
}

// The coordinate and height of the next sample along an axis, or of this one if there is none.
fn tg_neighbour(at: vec2<u32>, height: f32, axis: u32, step: i32) -> vec2<f32> {
    let along = tg_axis(axis);
    let index = u32(clamp(i32(at[axis]) + step, 0, i32(along.cells)));
    let next = select(vec2(at.x, index), vec2(index, at.y), axis == 0u);
    let next_height = tg_sample(next.x, next.y);
    if !tg_is_finite(next_height) {
        return vec2(tg_grid_line(along, at[axis]), height);
    }
    return vec2(tg_grid_line(along, index), bitcast<f32>(next_height));
}

// The rest is the shader's own.

// The weights and the upward normal at a point of a floor.
fn tg_grid_surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32> {
    let facet = tg_facet(point);
    return mat2x3(tg_wound(facet, tg_weights(facet)), tg_normal(facet, is_smooth));
}

// From the order of the vertex indices to the order in which the triangle is emitted.
fn tg_wound(facet: TgFacet, at: vec3<f32>) -> vec3<f32> {
    return select(at, at.xzy, facet.is_first);
}
