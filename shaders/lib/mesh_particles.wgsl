// A mesh has one early exit for a particle: above its root.

// A triangle that turns may be met outside the box of its two poses, by this share of its move.
fn tg_mesh_turning() -> f32 {
    return 0.25;
}

fn tg_mesh_bounds() -> mat2x3<f32> {
    var bounds = mat2x3(vec3(TG_NOWHERE), vec3(-TG_NOWHERE));
    for (var child = 0u; child < tg_always_rolled(8u); child++) {
        let box = tg_mesh_boxes(tg_mesh_branch(tg_mesh_root()), child);
        bounds = tg_joined(bounds, mat2x3(box.low, box.high));
    }
    return bounds;
}

fn tg_mesh_overhang() -> f32 {
    return 0.0;
}

fn tg_mesh_short_cut(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided {
    return TgGlided();
}

fn tg_mesh_motion_near(glider: TgGlider, moving: TgMoving) -> TgMoving {
    return moving;
}
