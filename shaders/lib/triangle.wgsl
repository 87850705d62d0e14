// Interpolation inside one triangle. Twin of src/kernel/triangle.rs.

// The value between three corners, given in the order of their vertex indices.
//
// It is measured from the heaviest corner, so vertices and level ground come back exact and the result stays
// between the corners. Ties go to the earlier corner, so two triangles agree on their shared edge.
fn tg_interpolate(weights: vec3<f32>, values: vec3<f32>) -> f32 {
    let a = vec2(weights[0], values[0]);
    let b = vec2(weights[1], values[1]);
    let c = vec2(weights[2], values[2]);
    let a_is_heaviest = max(b.x, c.x) <= a.x;
    let c_is_heaviest = max(a.x, b.x) < c.x;
    let anchor = select(select(b.y, c.y, c_is_heaviest), a.y, a_is_heaviest);
    return tg_blend(anchor, select(a, b, a_is_heaviest), select(c, b, c_is_heaviest));
}

// A corner is its weight and its value.
fn tg_blend(anchor: f32, b: vec2<f32>, c: vec2<f32>) -> f32 {
    return tg_add(anchor, tg_add(tg_mul(b.x, tg_sub(b.y, anchor)), tg_mul(c.x, tg_sub(c.y, anchor))));
}
