// Whether a short path keeps clear above a grid. Twin of src/kernel/headroom.rs. It only culls, so it uses the
// hardware's plain arithmetic.

// Whether everything within `reach` of the path lies more than `spare` above the ground. It is false unless all of that
// is over 2 x 2 cells. The ground there is under a plane: the one that fits it, raised to its highest sample.
fn tg_has_headroom(a: vec3<f32>, b: vec3<f32>, reach: f32, spare: f32) -> bool {
    let along_x = tg_axis(0u);
    let along_z = tg_axis(1u);
    let origin = vec2(along_x.origin, along_z.origin);
    let per_unit = vec2(along_x.reciprocal, along_z.reciprocal);
    let guess = floor(((a.xz + b.xz) * 0.5 - origin) * per_unit - 0.5);
    if any(guess < vec2(0.0)) || any(guess + 1.0 >= vec2(f32(along_x.cells), f32(along_z.cells))) {
        return false;
    }
    let first = vec2<u32>(guess);
    let middle = vec3(tg_grid_line(along_x, first.x + 1u), bitcast<f32>(tg_sample(first.x + 1u, first.y + 1u)), tg_grid_line(along_z, first.y + 1u));
    // Grid lines are rounded, so a plane through the samples is out by that much sideways.
    let ends = max(abs(origin), abs(vec2(along_x.end, along_z.end)));
    let wide = reach + (ends.x + ends.y) * 0x1p-20f;
    // Fenced, lest small numbers be added to large coordinates first and be lost.
    let start = tg_minus(a, middle);
    let end = tg_minus(b, middle);
    if any((max(abs(start.xz), abs(end.xz)) + wide) * per_unit > vec2(1.0 - 0x1p-20f)) {
        return false;
    }

    var samples: array<f32, 9>;
    for (var k = 0u; k < 9u; k++) {
        let bits = tg_sample(first.x + k % 3u, first.y + k / 3u);
        if !tg_is_finite(bits) {
            return false;
        }
        samples[k] = tg_sub(bitcast<f32>(bits), middle.y);
    }
    let rises = vec2(samples[5] - samples[3], samples[7] - samples[1]) * 0.5;
    var bulge = 0.0;
    for (var k = 0u; k < 9u; k++) {
        bulge = max(bulge, samples[k] - tg_rough_dot(rises, vec2(f32(k % 3u), f32(k / 3u)) - 1.0));
    }
    let slopes = rises * per_unit;
    let needed = (bulge + wide * sqrt(tg_rough_dot(slopes, slopes) + 1.0)) * (1.0 + 0x1p-10f) + spare;
    return needed < min(start.y - tg_rough_dot(slopes, start.xz), end.y - tg_rough_dot(slopes, end.xz));
}
