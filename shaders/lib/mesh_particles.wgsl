// A mesh has one early exit for a particle: above its root.

// A triangle that turns may be met outside the box of its two poses, by this share of its move.
const TG_TURNING = 0.25;

fn tg_ground_bounds() -> mat2x3<f32> {
    var bounds = mat2x3(vec3(TG_NOWHERE), vec3(-TG_NOWHERE));
    for (var child = 0u; child < 8u; child++) {
        let box = tg_box(tg_root_node(), child);
        bounds = tg_joined(bounds, mat2x3(box.low, box.high));
    }
    return bounds;
}

fn tg_overhang() -> f32 {
    return 0.0;
}

fn tg_short_cut(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided {
    return TgGlided();
}
