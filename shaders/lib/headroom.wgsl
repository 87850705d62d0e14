// Whether a short path keeps clear above a grid. Twin of src/kernel/headroom.rs. It only culls, so it uses the
// hardware's plain arithmetic.

// Whether everything within `reach` of the path lies more than `spare` above the ground. It is false unless all of that
// is over 2 x 2 cells. The ground there is under a plane: the one that fits it, raised to its highest sample.
fn tg_has_headroom(a: vec3<f32>, b: vec3<f32>, reach: f32, spare: f32) -> bool {
    let along_x = tg_grid.x;
    let along_z = tg_grid.z;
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

    // Rows of three, each moving up as the next is read.
    var rows = mat3x3<f32>();
    var are_finite = true;
    for (var row = first.y; row < first.y + tg_always_rolled(3u); row++) {
        let bits = tg_samples(row * (along_x.cells + 1u) + first.x + vec3(0u, 1u, 2u));
        are_finite &= tg_are_finite(bits);
        rows = mat3x3(rows[1], rows[2], tg_minus(bitcast<vec3<f32>>(bits), middle.yyy));
    }
    if !are_finite {
        return false;
    }
    let rises = vec2(rows[1].z - rows[1].x, rows[2].y - rows[0].y) * 0.5;
    let tops = max(max(rows[0] + rises.y, rows[1]), rows[2] - rises.y);
    let bulge = max(max(tops.x + rises.x, tops.y), tops.z - rises.x);
    let slopes = rises * per_unit;
    let needed = (bulge + wide * sqrt(tg_rough_dot(slopes, slopes) + 1.0)) * (1.0 + 0x1p-10f) + spare;
    return needed < min(start.y - tg_rough_dot(slopes, start.xz), end.y - tg_rough_dot(slopes, end.xz));
}
