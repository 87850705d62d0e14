// A status. Without TRUEGROUND_OK, the rest of an answer is zero.
const TRUEGROUND_OK = 0u;
const TRUEGROUND_OUTSIDE = 1u;
const TRUEGROUND_HOLE = 2u;
const TRUEGROUND_NOTHING_BELOW = 3u;
const TRUEGROUND_NON_FINITE = 4u;
const TRUEGROUND_CLEAR = 5u;
const TRUEGROUND_STARTS_INSIDE = 6u;
const TRUEGROUND_UNFINISHED = 7u;

// A step that makes any floor count.
const TRUEGROUND_TOPMOST = 3.4028234663852886e38f;

// Of a world, queries see only the parts on one of these layers. Set it before you ask.
var<private> trueground_layers = 0xffffffffu;

struct TruegroundHeight {
    status: u32,
    height: f32,
}

struct TruegroundContact {
    status: u32,
    height: f32,
    normal: vec3<f32>,
    weights: vec3<f32>,
    triangle: u32,
}

struct TruegroundHit {
    status: u32,
    t: f32,
    point: vec3<f32>,
    normal: vec3<f32>,
    triangle: u32,
}

// As Terrain::height.
fn trueground_height(point: vec2<f32>) -> TruegroundHeight {
    return trueground_floor(point.xxy, TRUEGROUND_TOPMOST);
}

// The highest floor at or below the position's y plus `step`.
fn trueground_floor(position: vec3<f32>, step: f32) -> TruegroundHeight {
    tg_begin();
    return tg_outcome(tg_drop(bitcast<vec3<u32>>(position), step != TRUEGROUND_TOPMOST, tg_flush(step)));
}

// As Terrain::contact, with the face's normal or the smooth one.
fn trueground_contact(position: vec3<f32>, step: f32, is_smooth: bool) -> TruegroundContact {
    return tg_public_contact(tg_land(tg_ceiling_of(position, step), is_smooth));
}

// The same for the centre of a sphere whose radius is over 0.
fn trueground_rest(position: vec3<f32>, step: f32, radius: f32) -> TruegroundContact {
    return tg_public_contact(tg_land_sphere(tg_ceiling_of(position, step), radius));
}

// As Terrain::hit, for a segment, a ray and a sphere.
fn trueground_cast(start: vec3<f32>, end: vec3<f32>) -> TruegroundHit {
    return tg_public_hit(tg_cast(tg_segment(start, 0.0, end, false), false, false));
}

fn trueground_ray(start: vec3<f32>, direction: vec3<f32>) -> TruegroundHit {
    return tg_public_hit(tg_cast(tg_segment(start, 0.0, direction, true), false, false));
}

fn trueground_sweep(start: vec3<f32>, end: vec3<f32>, radius: f32) -> TruegroundHit {
    return tg_public_hit(tg_cast(tg_segment(start, radius, end, false), false, true));
}

// As Terrain::is_clear. A search that is not finished is not clear.
fn trueground_is_clear(start: vec3<f32>, end: vec3<f32>) -> bool {
    return tg_outcome(tg_cast(tg_segment(start, 0.0, end, false), true, false).t).status == TRUEGROUND_CLEAR;
}

// Draws the ground's own triangles: call it with the vertex index of a triangle list without buffers, of three
// vertices for each triangle or hole. A hole, and any index past the end, collapses to a point.
fn trueground_vertex(index: u32) -> vec3<f32> {
    tg_begin();
    let triangle = tg_nth_triangle(index / 3u);
    return select(vec3(0.0), triangle.corners[index % 3u], triangle.is_solid);
}

// A word from an Rgba8Unorm texture of wgsl::texture_size, for a `trueground_word` that has no buffer to read.
fn trueground_texel(words: texture_2d<f32>, index: u32) -> u32 {
    let width = textureDimensions(words).x;
    return pack4x8unorm(textureLoad(words, vec2(index & (width - 1u), index >> firstLeadingBit(width)), 0));
}

// Whether this device gives the CPU's bits for one case of Library::self_test.
fn trueground_self_test(case_number: u32) -> bool {
    tg_first_word = (case_number & 1u) * trueground_word(TG_SECOND_GROUND_AT);
    tg_begin();
    let passes = tg_passes(case_number);
    tg_first_word = 0u;
    return passes;
}
