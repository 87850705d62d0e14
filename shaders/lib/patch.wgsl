// A limit surface at any place: down a patch's quadtree, and then one bicubic B-spline. Twin of src/kernel/patch.rs.
//
// The including shader defines `tg_ground`, and `fn tg_pose(vertex: u32) -> vec3<f32>` for the points of the first level.

// The layout of the tables' header, which src/gpu/shaders/limit.rs writes. Places count from its start.
const TG_FACE_COUNT_AT = 0u;
const TG_FACES_AT = 1u;
const TG_PATCHES_AT = 2u;
const TG_PATCH_RINGS_AT = 3u;
const TG_QUADTREES_AT = 4u;
const TG_WEIGHTS_AT = 5u;
const TG_POSE_AT = 6u;
const TG_CHARTS_AT = 7u;

// Within a patch, after its root.
const TG_RING_AT = 1u;
const TG_RING_LENGTH_AT = 2u;
const TG_ACROSS_AT = 4u;
const TG_SIDE_OWNERS_AT = 8u;
const TG_CORNER_OWNERS_AT = 12u;

const TG_LEAF = 0x80000000u;
const TG_FIRST_WEIGHTS = 0x3ffffffu;
const TG_PLAIN = 0x83ffffffu;
// The row of a leaf's origin, after those of its control points.
const TG_ORIGIN = 16u;

var<private> tg_tables_at: u32;

struct TgSpot {
    number: u32,
    at: vec2<f32>,
}

struct TgDescent {
    node: u32,
    at: vec2<f32>,
    scale: f32,
}

struct TgFrame {
    origin: vec3<f32>,
    offset: vec3<f32>,
    ds: vec3<f32>,
    dt: vec3<f32>,
    scale: f32,
}

// The same point, as all the patches that meet there name it.
fn tg_owner(spot: TgSpot) -> TgSpot {
    let is_low = spot.at == vec2(0.0);
    let is_end = is_low | (spot.at == vec2(1.0));
    if !any(is_end) {
        return spot;
    }
    var owner = tg_patch_word(spot.number, TG_SIDE_OWNERS_AT + select(select(2u, 0u, is_low.y), select(1u, 3u, is_low.x), is_end.x));
    var along = select(spot.at.x, spot.at.y, is_end.x);
    if all(is_end) {
        owner = tg_patch_word(spot.number, TG_CORNER_OWNERS_AT + tg_quarter(!is_low));
        along = f32((owner & 2u) != 0u);
    }
    let end = f32((owner + 1u) % 4u >= 2u);
    return TgSpot(owner / 4u, select(vec2(along, end), vec2(end, along), (owner & 1u) != 0u));
}

fn tg_descend(spot: TgSpot) -> TgDescent {
    var descent = TgDescent(tg_patch_word(spot.number, 0u), spot.at, 1.0);
    for (var depth = 0u; depth < 32u && descent.node < TG_LEAF; depth++) {
        let halves = vec2<u32>(descent.at >= vec2(0.5));
        descent = TgDescent(
            tg_ground(tg_table(TG_QUADTREES_AT) + 4u * descent.node + halves.x + 2u * halves.y),
            vec2(tg_sub(tg_add(descent.at.x, descent.at.x), f32(halves.x)), tg_sub(tg_add(descent.at.y, descent.at.y), f32(halves.y))),
            tg_mul(0.5, descent.scale),
        );
    }
    return descent;
}

// One row of it: a control point or the origin. Each is a sum over the ring, of differences from its first vertex.
fn tg_leaf(number: u32, node: u32, row: u32) -> vec3<f32> {
    let ring = tg_table(TG_PATCH_RINGS_AT) + tg_patch_word(number, TG_RING_AT);
    if node == TG_PLAIN {
        let origin = tg_pose(tg_ground(ring + 5u));
        return select(tg_minus(tg_pose(tg_ground(ring + row % 16u)), origin), origin, row == TG_ORIGIN);
    }
    let first = tg_pose(tg_ground(ring));
    let weights = tg_table(TG_WEIGHTS_AT) + 17u * (node & TG_FIRST_WEIGHTS) + row;
    var sum = vec3(0.0);
    for (var k = 1u; k < tg_patch_word(number, TG_RING_LENGTH_AT); k++) {
        sum = tg_with_share(sum, tg_minus(tg_pose(tg_ground(ring + k)), first), bitcast<f32>(tg_ground(weights + 17u * (k - 1u))));
    }
    return select(tg_flushed(sum), tg_plus(first, tg_flushed(sum)), row == TG_ORIGIN);
}

// One of the four cubic B-splines, and its derivative.
fn tg_basis(t: f32, k: u32) -> vec2<f32> {
    let x = select(tg_sub(1.0, t), t, (k & 1u) != 0u);
    var terms = vec3(0.0, 0.0, 0x1.555556p-3f);
    var slope_terms = vec2(0.0, select(-0.5, 0.5, k == 3u));
    if k == 1u || k == 2u {
        terms = vec3(0x1.555556p-1f, -1.0, 0.5);
        slope_terms = select(vec2(2.0, -1.5), vec2(-2.0, 1.5), k == 1u);
    }
    let value = tg_add(terms[0], tg_mul(tg_flush(tg_mul(x, x)), tg_flush(tg_add(terms[1], tg_mul(x, terms[2])))));
    let slope = tg_mul(x, tg_flush(tg_add(slope_terms[0], tg_mul(x, slope_terms[1]))));
    return vec2(tg_flush(value), tg_flush(slope));
}

// The control points are made as they are used, down each column in turn, and the origin last.
fn tg_spline(number: u32, descent: TgDescent) -> TgFrame {
    var frame = TgFrame();
    var value = vec3(0.0);
    var slope = vec3(0.0);
    for (var turn = 0u; turn < tg_always_rolled(17u); turn++) {
        let row = turn % 4u;
        let column = turn / 4u;
        frame.origin = tg_leaf(number, descent.node, select(4u * row + column, TG_ORIGIN, turn == 16u));
        let along = tg_basis(descent.at.y, row);
        value = tg_with_share(value, frame.origin, along[0]);
        slope = tg_with_share(slope, frame.origin, along[1]);
        if row == 3u {
            let across = tg_basis(descent.at.x, column);
            frame.offset = tg_with_share(frame.offset, tg_flushed(value), across[0]);
            frame.ds = tg_with_share(frame.ds, tg_flushed(value), across[1]);
            frame.dt = tg_with_share(frame.dt, tg_flushed(slope), across[0]);
            value = vec3(0.0);
            slope = vec3(0.0);
        }
    }
    return TgFrame(frame.origin, tg_times(tg_flushed(frame.offset), descent.scale), tg_flushed(frame.ds), tg_flushed(frame.dt), descent.scale);
}

fn tg_frame_at(spot: TgSpot) -> TgFrame {
    return tg_spline(spot.number, tg_descend(spot));
}

fn tg_frame_normal(frame: TgFrame) -> vec3<f32> {
    return tg_unit(tg_plain_cross(tg_rescaled(frame.ds), tg_rescaled(frame.dt)));
}

// The rest is the shader's own.

fn tg_table(place: u32) -> u32 {
    return tg_tables_at + tg_ground(tg_tables_at + place);
}

fn tg_patch_word(number: u32, word: u32) -> u32 {
    return tg_ground(tg_table(TG_PATCHES_AT) + 16u * number + word);
}

// Counter-clockwise from (0, 0).
fn tg_quarter(is_high: vec2<bool>) -> u32 {
    return u32(is_high.x) ^ (3u * u32(is_high.y));
}

fn tg_with_share(sum: vec3<f32>, point: vec3<f32>, share: f32) -> vec3<f32> {
    return tg_add3(sum, tg_mul3(point, vec3(share)));
}
