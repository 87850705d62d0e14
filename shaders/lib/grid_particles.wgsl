// The early exits of a particle over a grid, as in src/cpu/grid_particles.rs.

// A triangle that turns may be met outside the box of its two poses, by this share of its move.
fn tg_grid_turning() -> f32 {
    return 0.0;
}

fn tg_grid_bounds() -> mat2x3<f32> {
    let at = tg_grid.pyramid_at + TG_NODES_AT + 16u * tg_tier(tg_grid_root().level).start;
    let low = bitcast<vec4<f32>>(tg_four(at));
    let high = bitcast<vec4<f32>>(tg_four(at + 8u));
    let lows = min(low, bitcast<vec4<f32>>(tg_four(at + 4u)));
    let highs = max(high, bitcast<vec4<f32>>(tg_four(at + 12u)));
    let heights = vec2(min(min(lows.x, lows.y), min(lows.z, lows.w)), max(max(highs.x, highs.y), max(highs.z, highs.w)));
    return mat2x3(tg_grid.x.origin, heights[0], tg_grid.z.origin, tg_grid.x.end, heights[1], tg_grid.z.end);
}

// How far a plane that has been followed past its edge can be from the ground.
fn tg_grid_overhang() -> f32 {
    return tg_mul(max(tg_grid.x.spacing, tg_grid.z.spacing), 0x1p-7f);
}

fn tg_grid_short_cut(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided {
    if glider.radius > 0.0 && !moving.has_moved {
        let reach = tg_add(glider.radius, tg_mul(tg_zone(tg_grid_bounds(), tg_add(glider.travel, glider.radius)), 1.5));
        if tg_has_headroom(glider.previous, glider.position, reach, tg_grid_overhang()) {
            return TgGlided(true, TgOutcome());
        }
    }
    return tg_glide(glider, moving, rule);
}

fn tg_grid_motion_near(glider: TgGlider, moving: TgMoving) -> TgMoving {
    return moving;
}
