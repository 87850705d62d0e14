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
            column = tg_visit_column(column, tg_mesh_triangles(walk.node.place, slot), point, position.y);
        }
    }
    return column;
}

fn tg_visit_column(column: TgBracket, triangle: TgTriangle, point: vec2<f32>, level: u32) -> TgBracket {
    let cover = tg_cover_from_above(triangle.corners, point);
    if !cover.is_covered {
        return column;
    }
    let height = tg_weighted(tg_cover_weights(cover), transpose(triangle.corners)[1]);
    return tg_offer(column, TgFound(height, triangle.index, triangle.place), level);
}

// Its key is its height.
fn tg_offer(was: TgBracket, found: TgFound, level: u32) -> TgBracket {
    var column = was;
    let floor = TgFound(tg_negated(found.key), found.triangle, found.place);
    if tg_rank(bitcast<u32>(found.key)) > tg_rank(level) {
        if tg_is_better(found, was.roof) {
            column.roof = found;
        }
    } else if tg_is_better(floor, was.floor) {
        column.floor = floor;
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
