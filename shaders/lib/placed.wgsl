// A mesh where a world has placed it. Its vertices are moved as they are read. Twin of src/kernel/placed.rs.

// The layout of a mesh in a world. Its branches are where mesh_tree.wgsl has them, and places count from its start.
const TG_PLACED_RINGS_AT = 2u;
// The slot of each triangle.
const TG_SLOTS_AT = 3u;

fn tg_place_along(row: vec4<f32>, point: vec3<f32>) -> f32 {
    return tg_flush(tg_add(tg_dot(row.xyz, point), row.w));
}

fn tg_place_triangle(record: u32, corners: mat3x3<f32>) -> mat3x3<f32> {
    // Each row of the stance gives one coordinate of all three corners.
    var coordinates = mat3x3<f32>();
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let row = tg_row_of_stance(record, k);
        let placed = vec3(tg_place_along(row, corners[0]), tg_place_along(row, corners[1]), tg_place_along(row, corners[2]));
        coordinates = mat3x3(coordinates[1], coordinates[2], select(placed, placed.xzy, tg_is_mirrored(record)));
    }
    return transpose(coordinates);
}

// Rounding is monotonic, so it holds the placed triangles with no margin.
fn tg_place_boxes(record: u32, box: TgBox) -> TgBox {
    var placed = box;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let row = tg_row_of_stance(record, k);
        let is_reversed = row.xyz < vec3(0.0);
        placed.low = vec3(placed.low.yz, tg_place_along(row, select(box.low, box.high, is_reversed)));
        placed.high = vec3(placed.high.yz, tg_place_along(row, select(box.high, box.low, is_reversed)));
    }
    return placed;
}

// The rest is the shader's own.

fn tg_row_of_stance(record: u32, k: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(tg_four(record + select(0u, TG_LAST_STANCE_AT, tg_reads_last_pose) + 4u * k));
}

fn tg_is_mirrored(record: u32) -> bool {
    return (tg_ground(record + TG_RECORD_FLAGS_AT) & TG_IS_MIRRORED) != 0u;
}

// Where one of the tables of a piece's mesh starts.
fn tg_table_of(record: u32, table: u32) -> u32 {
    let mesh = tg_ground(record + TG_SOURCE_AT);
    return mesh + tg_ground(mesh + table);
}

fn tg_placed_branch_at(node: TgNode) -> u32 {
    return tg_ground(tg_piece + TG_SOURCE_AT) + tg_branch_at(node);
}

fn tg_placed_triangle(record: u32, slot: u32) -> TgTriangle {
    tg_mesh_header.triangles_at = tg_table_of(record, TG_TRIANGLES_AT);
    let own = tg_mesh_triangles(vec2(0u), slot);
    return TgTriangle(tg_place_triangle(record, own.corners), tg_ground(record + TG_FIRST_AT) + own.index, record, true);
}

// As tg_mesh_surface.
fn tg_placed_surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32> {
    let slot = tg_slot_of(floor.triangle, floor.place);
    let corners = tg_placed_triangle(floor.place, slot).corners;
    let weights = tg_cover_weights(tg_cover_from_above(corners, tg_flushed(bitcast<vec3<f32>>(point.xxy)).xz));
    let own = tg_area_normal(corners);
    var blended = vec3(0.0);
    for (var k = 0u; k < select(0u, 3u, is_smooth); k++) {
        let corner = 3u * slot + select(k, (3u - k) % 3u, tg_is_mirrored(floor.place));
        var sum = vec3(0.0);
        var next = corner;
        for (var count = 0u; (count == 0u) | ((count < TG_LONGEST_RING) & (next != corner)); count++) {
            sum = tg_with_normal(sum, tg_placed_triangle(floor.place, next / 3u).corners, own);
            next = tg_ground(tg_table_of(floor.place, TG_PLACED_RINGS_AT) + next);
        }
        blended = tg_plus(blended, tg_times(tg_unit(tg_upward(sum)), weights[k]));
    }
    return mat2x3(weights, tg_unit(select(tg_upward(own), blended, blended.y > 0.0)));
}
