// Where a moving sphere first touches a triangle's face, edges and vertices. Twin of src/kernel/sweep.rs.
//
// Seen along a plane, a line or a point, all three are one problem: a sphere that moves toward a point.

// The s of a sphere that overlaps at its start. It beats every contact.
const TG_OVERLAP = -1.0;
// Beyond all ground, from any start.
const TG_FAR = 0x1p40f;

struct TgTouch {
    // TG_NOWHERE if the sphere passes by.
    s: f32,
    // From the contact to the centre, of any length.
    normal: vec3<f32>,
}

// A face, an edge or a vertex, with everything along it taken out.
struct TgFeature {
    // From the sphere's start to it.
    offset: vec3<f32>,
    velocity: vec3<f32>,
    // From where to where on the line the centre is beside it.
    span: vec2<f32>,
}

struct TgBall {
    radius_squared: f32,
    // How far rounding can have moved the triangle along each axis.
    noise: vec3<f32>,
}

fn tg_sweep_triangle(line: TgLine, radius: f32, own: mat3x3<f32>) -> TgTouch {
    var triangle = own;
    var corners = tg_relative(line, triangle);
    let whole = vec2(0.0, TG_FAR);
    let noise = tg_plus(tg_times(tg_plus(tg_extent(corners), vec3(radius)), 0x1p-19f), tg_times(abs(line.start), 0x1p-22f));
    let ball = TgBall(tg_flush(tg_mul(radius, radius)), noise);

    let normal = tg_unit(tg_area_normal(triangle));
    var prism = whole;
    var first = TgTouch(TG_NOWHERE, normal);
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let along = tg_unit(tg_minus(triangle[1], triangle[0]));
        let inward = tg_flushed(tg_cross(normal, along));
        let begins = tg_dot(corners[0], along);
        let rate = tg_dot(line.heading, along);
        prism = tg_clip(prism, tg_negated(tg_dot(corners[0], inward)), tg_dot(line.heading, inward));

        let span = tg_clip(tg_clip(whole, tg_negated(begins), rate), tg_dot(corners[1], along), tg_negated(rate));
        let edge = TgFeature(tg_minus(corners[0], tg_times(along, begins)), tg_minus(line.heading, tg_times(along, rate)), span);
        first = tg_earlier(first, tg_touch(ball, edge));
        first = tg_earlier(first, tg_touch(ball, TgFeature(corners[0], line.heading, whole)));
        triangle = tg_turned(triangle);
        corners = tg_turned(corners);
    }

    let distance = tg_dot(corners[0], normal);
    let face = TgFeature(tg_times(normal, distance), tg_times(normal, tg_dot(line.heading, normal)), prism);
    let s = tg_touch(ball, face).s;
    let is_on_face = tg_largest_magnitude(normal) > 0.0 && tg_is_in_box(corners, line.heading, face, s);
    return tg_earlier(TgTouch(select(TG_NOWHERE, s, is_on_face), select(normal, tg_reversed(normal), distance > 0.0)), first);
}

// A graze that goes no deeper than the noise is no contact, so a resting sphere slides over flat ground's edges.
fn tg_touch(ball: TgBall, feature: TgFeature) -> TgTouch {
    let offset = feature.offset;
    let velocity = feature.velocity;
    let span = feature.span;
    let is_beside = span[0] == 0.0 && span[1] >= 0.0;
    if is_beside && tg_is_within(ball, offset, 4.0) {
        return TgTouch(TG_OVERLAP, vec3(0.0));
    }
    let speed = tg_root(tg_dot(velocity, velocity));
    let ahead = tg_divide(tg_dot(offset, velocity), speed);
    let closest = tg_divide(ahead, speed);
    if speed == 0.0 || span[0] > span[1] || closest <= 0.0
        || !tg_is_within(ball, tg_minus(offset, tg_times(velocity, tg_clamp(closest, span[0], span[1]))), 2.0) {
        return TgTouch(TG_NOWHERE, vec3(0.0));
    }
    let aside = tg_minus(offset, tg_times(velocity, closest));
    let reached = tg_divide(tg_flush(tg_sub(ahead, tg_root(tg_sub(ball.radius_squared, tg_dot(aside, aside))))), speed);
    let s = select(tg_clamp(reached, span[0], span[1]), 0.0, is_beside && tg_is_within(ball, offset, -2.0));
    return TgTouch(s, tg_minus(tg_times(velocity, s), offset));
}

// Whether a point lies inside the ball by margin / 2 times the noise in its direction.
fn tg_is_within(ball: TgBall, point: vec3<f32>, margin: f32) -> bool {
    return tg_flush(tg_add(tg_dot(point, point), tg_mul(tg_dot(abs(point), ball.noise), margin))) < ball.radius_squared;
}

// Keeps the part of a span where offset + s * rate is not negative.
fn tg_clip(span: vec2<f32>, offset: f32, rate: f32) -> vec2<f32> {
    if rate == 0.0 {
        return vec2(span[0], select(span[1], -1.0, offset < 0.0));
    }
    let crosses = tg_clamp(tg_divide(tg_negated(offset), rate), -1.0, 2.0 * TG_FAR);
    return select(vec2(span[0], min(span[1], crosses)), vec2(max(span[0], crosses), span[1]), rate > 0.0);
}

// Rounding can stretch a sliver's prism far past its tip, but not its box.
fn tg_is_in_box(corners: mat3x3<f32>, heading: vec3<f32>, face: TgFeature, s: f32) -> bool {
    let foot = tg_plus(face.offset, tg_times(tg_minus(heading, face.velocity), tg_clamp(s, 0.0, TG_FAR)));
    let outside = max(tg_minus(tg_lowest(corners), foot), tg_minus(foot, tg_highest(corners)));
    return all(outside <= vec3(tg_mul(tg_largest_magnitude(tg_extent(corners)), 0x1p-19f)));
}

fn tg_earlier(a: TgTouch, b: TgTouch) -> TgTouch {
    if b.s < a.s {
        return b;
    }
    return a;
}
