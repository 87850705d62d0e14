// Drops a point onto a limit surface. A triangle close to it says where to start, and Newton's method does the rest.
// Twin of src/kernel/smooth.rs.

// Of the ground's header: how far any triangles are from their surface. Of a mesh's: where its tables start, or 0.
const TG_TOLERANCE_AT = 25u;
const TG_TABLES_AT = 4u;

const TG_MOST_TURNS = 20u;
const TG_MOST_LAYERS = 8u;
const TG_SLACK = 4.0f;

// A triangle's own number, and how its mesh is placed: each column is a row of the stance. Without tables it is plain.
struct TgBehind {
    tables_at: u32,
    triangle: u32,
    rows: mat3x4<f32>,
    is_mirrored: bool,
}

struct TgFooting {
    is_found: bool,
    height: f32,
    normal: vec3<f32>,
}

fn tg_land_on_limit(ceiling: vec3<u32>, is_smooth: bool, details: bool) -> TgContact {
    if !tg_are_finite(ceiling) {
        return tg_no_contact(TG_NON_FINITE);
    }
    let at = tg_flushed(bitcast<vec3<f32>>(ceiling));
    var reach = tg_flush(tg_add(at.y, tg_mul(TG_SLACK, tg_flush(bitcast<f32>(tg_ground(TG_TOLERANCE_AT))))));
    var contact = TgContact();
    for (var layer = 0u; layer <= tg_always_rolled(TG_MOST_LAYERS); layer++) {
        let is_last = layer == TG_MOST_LAYERS;
        let column = tg_bracket(vec3(ceiling.x, select(bitcast<u32>(reach), ceiling.y, is_last), ceiling.z));
        contact = tg_on_floor(column.floor, vec3(ceiling.x, tg_floor_height(column), ceiling.z), is_smooth);
        if is_last || !tg_is_finite(contact.height) {
            break;
        }
        let rough = tg_flush(bitcast<f32>(contact.height));
        let behind = tg_limit_behind(column.floor);
        if behind.tables_at != 0u {
            tg_tables_at = behind.tables_at;
            let footing = tg_project(behind.rows, tg_spot_on(behind, contact.weights), at.xz, details);
            if footing.is_found {
                contact.height = bitcast<u32>(footing.height);
                contact.normal = footing.normal;
            }
        }
        if tg_flush(bitcast<f32>(contact.height)) <= at.y {
            break;
        }
        reach = tg_flush(tg_sub(rough, tg_add(tg_mul(abs(rough), 0x1p-22f), 0x1p-58f)));
    }
    return contact;
}

fn tg_spot_on(behind: TgBehind, weights: vec3<f32>) -> TgSpot {
    let chart = tg_four(tg_table(TG_CHARTS_AT) + 4u * behind.triangle);
    let own = select(weights, weights.xzy, behind.is_mirrored);
    let s = tg_flush(tg_mul(tg_dot(own, vec3<f32>(chart.yzw & vec3(0xffffu))), 0x1p-14f));
    let t = tg_flush(tg_mul(tg_dot(own, vec3<f32>(chart.yzw >> vec3(16u))), 0x1p-14f));
    return TgSpot(chart.x, vec2(tg_clamp(s, 0.0, 1.0), tg_clamp(t, 0.0, 1.0)));
}

fn tg_placed(frame: TgFrame, rows: mat3x4<f32>) -> TgFrame {
    if !TG_IS_NESTED {
        return frame;
    }
    var vectors = mat4x3(frame.origin, frame.offset, frame.ds, frame.dt);
    for (var k = 0u; k < tg_rolled(4u); k++) {
        let turned = vec3(tg_dot(rows[0].xyz, vectors[0]), tg_dot(rows[1].xyz, vectors[0]), tg_dot(rows[2].xyz, vectors[0]));
        vectors = mat4x3(vectors[1], vectors[2], vectors[3], turned);
    }
    return TgFrame(tg_plus(vectors[0], vec3(rows[0].w, rows[1].w, rows[2].w)), vectors[1], vectors[2], vectors[3], frame.scale);
}

// The height, and with `details` the upward normal. It finds none at a silhouette, and beyond a border.
fn tg_project(rows: mat3x4<f32>, start: TgSpot, point: vec2<f32>, details: bool) -> TgFooting {
    var footing = TgFooting();
    var spot = start;
    var faces_down = false;
    for (var turn = 0u; turn <= tg_always_rolled(TG_MOST_TURNS); turn++) {
        let frame = tg_placed(tg_frame_at(spot), rows);
        if footing.is_found {
            footing.normal = tg_upward(tg_frame_normal(frame));
            break;
        }
        let miss = tg_minus(tg_minus(vec3(point.x, 0.0, point.y), frame.origin), frame.offset);
        let area = tg_area(frame.ds, frame.dt);
        let shares = vec2(tg_area(miss, frame.dt), tg_area(frame.ds, miss));
        if turn == TG_MOST_TURNS || area == 0.0 || (turn > 0u && faces_down == (area > 0.0)) {
            break;
        }
        faces_down = area < 0.0;
        // No step crosses more than half of a patch.
        let most = max(abs(area), tg_mul(2.0, max(abs(shares.x), abs(shares.y))));
        let divisor = select(most, tg_negated(most), faces_down);
        let a = tg_divide(shares.x, divisor);
        let b = tg_divide(shares.y, divisor);
        let wanted = TgSpot(spot.number, vec2(tg_flush(tg_add(spot.at.x, a)), tg_flush(tg_add(spot.at.y, b))));
        let next = tg_crossed(wanted);

        // The tangent plane is off by the square of the step. Over a crease it is off by the step itself.
        let size = tg_largest_magnitude(max(abs(frame.ds), abs(frame.dt)));
        let stride = max(abs(a), abs(b));
        let noise = tg_mul(tg_add(tg_largest_magnitude(frame.origin), size), 0x1p-23f);
        let is_flat = tg_mul(tg_flush(tg_mul(stride, stride)), size) <= tg_mul(noise, frame.scale);
        if is_flat && (tg_is_same_spot(next, wanted) || max(abs(miss.x), abs(miss.z)) <= tg_mul(2.0, noise)) {
            let rise = tg_flush(tg_add(tg_mul(a, frame.ds.y), tg_mul(b, frame.dt.y)));
            footing = TgFooting(true, tg_flush(tg_add(frame.origin.y, tg_flush(tg_add(frame.offset.y, rise)))), vec3(0.0));
            if !details {
                break;
            }
        } else if tg_is_same_spot(next, spot) {
            break;
        }
        spot = next;
    }
    return footing;
}

// Of two vectors seen from above.
fn tg_area(a: vec3<f32>, b: vec3<f32>) -> f32 {
    return tg_flush(tg_sub(tg_mul(a.x, b.z), tg_mul(a.z, b.x)));
}

// A spot that has left its patch, in the one that it has come to. At a border it stops.
fn tg_crossed(wanted: TgSpot) -> TgSpot {
    var spot = wanted;
    for (var turn = 0u; turn < 2u && (any(spot.at < vec2(0.0)) || any(spot.at > vec2(1.0))); turn++) {
        let s = spot.at.x;
        let t = spot.at.y;
        var side = 3u;
        var beyond_and_stopped = vec4(t, tg_negated(s), 0.0, t);
        if t < 0.0 {
            side = 0u;
            beyond_and_stopped = vec4(tg_negated(t), s, s, 0.0);
        } else if s > 1.0 {
            side = 1u;
            beyond_and_stopped = vec4(t, tg_sub(2.0, s), 1.0, t);
        } else if t > 1.0 {
            side = 2u;
            beyond_and_stopped = vec4(tg_sub(2.0, t), s, s, 1.0);
        }
        let other = tg_patch_word(spot.number, TG_ACROSS_AT + side);
        let is_border = other == 0xffffffffu;
        spot = TgSpot(select(other, spot.number, is_border), select(beyond_and_stopped.xy, beyond_and_stopped.zw, is_border));
    }
    return TgSpot(spot.number, vec2(tg_clamp(spot.at.x, 0.0, 1.0), tg_clamp(spot.at.y, 0.0, 1.0)));
}

// The rest is the shader's own.

fn tg_is_same_spot(a: TgSpot, b: TgSpot) -> bool {
    return a.number == b.number && all(a.at == b.at);
}

fn tg_pose(vertex: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(tg_three(tg_table(TG_POSE_AT) + 3u * vertex));
}
