// One invocation for each place on a limit surface. With patch.wgsl, it is the twin of src/kernel/patch.rs.

struct Parameters {
    zero: u32,
    count: u32,
}

const NO_SUCH_FACE = 1u;
const HOLE = 2u;
const OUT_OF_RANGE = 3u;
const ANSWER_WORDS = 13u;

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> tables: array<u32>;
@group(0) @binding(2) var<storage, read> pose: array<f32>;
@group(0) @binding(3) var<storage, read> places: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> answers: array<u32>;

fn tg_ground(index: u32) -> u32 {
    return tables[index];
}

fn tg_pose(vertex: u32) -> vec3<f32> {
    return vec3(pose[3u * vertex], pose[3u * vertex + 1u], pose[3u * vertex + 2u]);
}

@compute @workgroup_size(128)
fn evaluate(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    tg_zero = parameters.zero;
    let index = id.x + 128u * groups.x * id.y;
    if index >= parameters.count {
        return;
    }
    var vectors = mat4x3<f32>();
    let status = answer(places[index], &vectors);
    for (var k = 0u; k < 4u; k++) {
        let bits = bitcast<vec3<u32>>(vectors[0]);
        answers[ANSWER_WORDS * index + 3u * k] = bits.x;
        answers[ANSWER_WORDS * index + 3u * k + 1u] = bits.y;
        answers[ANSWER_WORDS * index + 3u * k + 2u] = bits.z;
        vectors = mat4x3(vectors[1], vectors[2], vectors[3], vectors[0]);
    }
    answers[ANSWER_WORDS * index + 12u] = status;
}

fn is_share(bits: u32) -> bool {
    return tg_rank(bits) >= 0 && tg_rank(bits) <= bitcast<i32>(1.0f);
}

fn folded(t: f32) -> f32 {
    return tg_mul(2.0, min(t, tg_sub(1.0, t)));
}

fn answer(place: vec4<u32>, vectors: ptr<function, mat4x3<f32>>) -> u32 {
    if place.x >= tg_ground(TG_FACE_COUNT_AT) {
        return NO_SUCH_FACE;
    }
    let first = tg_ground(tg_table(TG_FACES_AT) + place.x);
    let corners = tg_ground(tg_table(TG_FACES_AT) + place.x + 1u) - first;
    let is_quad = corners == 4u;
    if place.y >= select(corners, 1u, is_quad) {
        return NO_SUCH_FACE;
    } else if !is_share(place.z) || !is_share(place.w) {
        return OUT_OF_RANGE;
    }
    let uv = tg_flushed(bitcast<vec3<f32>>(place.zww)).xy;
    let quarter = tg_quarter(uv > vec2(0.5));
    let is_turned = (quarter & 1u) != 0u;
    var spot = TgSpot(first + place.y, uv);
    if is_quad {
        let at = vec2(folded(uv.x), folded(uv.y));
        spot = TgSpot(first + quarter, select(at, at.yx, is_turned));
    }
    if tg_patch_word(spot.number, TG_RING_LENGTH_AT) == 0u {
        return HOLE;
    }

    // The position is the owner's, and the rest is the spot's own.
    let owner = tg_owner(spot);
    var frame = TgFrame();
    var position = vec3(0.0);
    let turns = select(2u, 1u, owner.number == spot.number && all(owner.at == spot.at));
    for (var turn = 0u; turn < turns; turn++) {
        frame = tg_frame_at(TgSpot(select(spot.number, owner.number, turn == 0u), select(spot.at, owner.at, turn == 0u)));
        position = select(position, tg_plus(frame.origin, frame.offset), turn == 0u);
    }
    *vectors = mat4x3(position, frame.ds, frame.dt, tg_frame_normal(frame));
    if is_quad {
        (*vectors)[1] = tg_times(select(frame.ds, frame.dt, is_turned), select(2.0, -2.0, uv.x > 0.5));
        (*vectors)[2] = tg_times(select(frame.dt, frame.ds, is_turned), select(2.0, -2.0, uv.y > 0.5));
    }
    return 0u;
}
