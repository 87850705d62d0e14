// The surfaces of a mesh over and under a position. Twin of src/kernel/column.rs, which has bins besides.

// The search along the vertical through a position.
fn tg_column_search(position: vec3<u32>) -> TgBracket {
    let point = tg_flushed(bitcast<vec3<f32>>(position)).xz;
    var column = TgBracket(TG_NOTHING, TG_NOTHING, TG_OUTSIDE);
    var walk = tg_walk();
    while !walk.is_over {
        while tg_reaches_branch(&walk) {
            let branch = tg_mesh_branch(walk.node);
            while walk.untested != 0u {
                let child = tg_take(&walk);
                tg_enter(&walk, child, tg_enter_column(tg_mesh_boxes(branch, child), point, column.roof.key), column.floor.key);
            }
        }
        while walk.untested != 0u {
            let slot = tg_take(&walk);
            let triangle = tg_mesh_triangles(walk.node.place, slot);
            let cover = tg_cover_from_above(triangle.corners, point);
            if cover.is_covered {
                let height = tg_weighted(tg_cover_weights(cover), transpose(triangle.corners)[1]);
                if tg_rank(bitcast<u32>(height)) > tg_rank(position.y) {
                    if tg_is_better(height, triangle.index, column.roof) {
                        column.roof = TgFound(height, triangle.index, triangle.place);
                    }
                } else if tg_is_better(tg_negated(height), triangle.index, column.floor) {
                    column.floor = TgFound(tg_negated(height), triangle.index, triangle.place);
                }
            }
        }
    }
    return column;
}

fn tg_enter_column(box: TgBox, point: vec2<f32>, roof: f32) -> f32 {
    // A difference under 2^-60 is flushed, so such a point counts as inside.
    if any(max(box.low.xz - point, point - box.high.xz) > vec2(0x1p-60f)) || box.low.y > min(box.high.y, roof) {
        return TG_NOWHERE;
    }
    let across = tg_rough_dot(box.across, point);
    return select(TG_NOWHERE, -box.high.y, box.range[0] <= across && across <= box.range[1]);
}

fn tg_cover_from_above(corners: mat3x3<f32>, point: vec2<f32>) -> TgCover {
    let seen = tg_seen_from(corners, vec3(point.x, 0.0, point.y));
    return tg_cover(seen[0].xz, seen[1].xz, seen[2].xz);
}
