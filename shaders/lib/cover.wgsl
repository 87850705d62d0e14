// Whether any triangle covers a point in a plane, and with what weights. Twin of src/kernel/cover.rs.

// A point whose weight for a corner is within this of 0 lies on the opposite edge.
const TG_EDGE_SLACK = 0x1p-21f;

// A triangle as seen from the point, which lies at the origin.
struct TgCover {
    is_covered: bool,
    // Of each corner. Along one line, any norm gives the same ratios.
    distances: vec3<f32>,
    // What the point makes with each corner's opposite edge, positive inside.
    areas: vec3<f32>,
    slack: f32,
}

// Two triangles get exactly opposite areas for their shared edge, so no point falls between them.
fn tg_cover(a: vec2<f32>, b: vec2<f32>, c: vec2<f32>) -> TgCover {
    // The slack must not reach out of the triangle's box, or an index would change answers.
    if any(min(min(a, b), c) > vec2(0.0)) || any(max(max(a, b), c) < vec2(0.0)) {
        return TgCover();
    }
    let signed = tg_cross(vec3(a.x, b.x, c.x), vec3(a.y, b.y, c.y));
    let total = tg_flush_area(tg_add(tg_add(signed[0], signed[1]), signed[2]));
    let areas = select(signed, tg_reversed(signed), total < 0.0);
    let slack = tg_mul(abs(total), TG_EDGE_SLACK);
    let distances = tg_add3(abs(vec3(a.x, b.x, c.x)), abs(vec3(a.y, b.y, c.y)));
    return TgCover(slack > 0.0 && all(areas >= vec3(-slack)), distances, areas, slack);
}

// On an edge the weights come from its two ends alone, so the triangles on both sides agree to the bit.
fn tg_cover_weights(cover: TgCover) -> vec3<f32> {
    let is_weightless = cover.areas <= vec3(cover.slack);
    var shares = select(cover.areas, cover.distances.zxy, is_weightless.yzx);
    shares = select(shares, cover.distances.yzx, is_weightless.zxy);
    shares = select(shares, vec3(1.0), is_weightless.yzx & is_weightless.zxy);
    shares = select(shares, vec3(0.0), is_weightless);
    return tg_over(shares, tg_add(tg_add(shares[0], shares[1]), shares[2]));
}

// As tg_interpolate, for corners in any order: a tie goes to the greater value.
fn tg_weighted(weights: vec3<f32>, values: vec3<f32>) -> f32 {
    let is_heaviest = weights == vec3(max(max(weights[0], weights[1]), weights[2]));
    let contenders = select(vec3(-TG_NOWHERE), values, is_heaviest);
    let anchor = max(max(contenders[0], contenders[1]), contenders[2]);
    let offsets = tg_minus(values, vec3(anchor));
    let terms = tg_mul3(weights, offsets);
    return tg_flush(tg_add(anchor, tg_add(tg_add(terms[0], terms[1]), terms[2])));
}
