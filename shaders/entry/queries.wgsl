// One invocation for each query. The host adds `query`, which reads the queries, and `tg_ground`, which reads the pages
// bound in group 1.

// Places and strides count words.
struct Options {
    most_steps: u32,
    query_at: u32,
    query_stride: u32,
    answer_at: u32,
    answer_stride: u32,
    // How many words of each answer are wanted. Of a cast, one word is 1 for a clear path and else 0.
    answer_words: u32,
    // That one word, where the search is unfinished.
    unfinished_sighting: u32,
    // How the caller's vectors lie against local ones.
    turn: u32,
    // Points have no y.
    is_flat: u32,
    has_step: u32,
    step: f32,
    radius: f32,
    is_smooth: u32,
    // Unless this is 0, the answer is a position's own y, and it is snapped or lifted.
    clamping: u32,
    offset: f32,
    restitution: f32,
    friction: f32,
    response: u32,
    water: f32,
    is_two_sided: u32,
    // From answer_at.
    position_at: u32,
    velocity_at: u32,
    impacts_at: u32,
    radius_at: u32,
    touch_at: u32,
    touch_words: u32,
}

struct Parameters {
    zero: u32,
    // Of the whole batch: the first, plus 65,536 times the second.
    count: array<u32, 2>,
    // The part of the batch that is bound.
    first: u32,
    capacity: u32,
    options: Options,
}

const SNAPS = 1u;
const Z_UP = 1u;
const REVERSES_Z = 2u;
const ABSENT = 0xffffffffu;

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> answers: array<u32>;

var<private> options: Options;

@compute @workgroup_size(128)
fn heights(@builtin(global_invocation_id) id: vec3<u32>) {
    if begins(id.x) {
        options.answer_words = 1u;
        store_contact(id.x, tg_no_contact(tg_drop(ceiling(id.x))));
    }
}

@compute @workgroup_size(128)
fn contacts(@builtin(global_invocation_id) id: vec3<u32>) {
    if begins(id.x) {
        store_contact(id.x, tg_land(ceiling(id.x), options.is_smooth != 0u));
    }
}

@compute @workgroup_size(128)
fn spheres(@builtin(global_invocation_id) id: vec3<u32>) {
    if begins(id.x) {
        store_contact(id.x, tg_land_sphere(ceiling(id.x), options.radius));
    }
}

@compute @workgroup_size(128)
fn rays(@builtin(global_invocation_id) id: vec3<u32>) {
    if begins(id.x) {
        store_hit(id.x, tg_cast(segment(id.x), options.answer_words == 1u, false));
    }
}

@compute @workgroup_size(128)
fn sweeps(@builtin(global_invocation_id) id: vec3<u32>) {
    if begins(id.x) {
        store_hit(id.x, tg_cast(segment(id.x), options.answer_words == 1u, true));
    }
}

fn begins(index: u32) -> bool {
    zero = parameters.zero;
    options = parameters.options;
    tg_most_steps = options.most_steps;
    tg_read_header();
    return index < parameters.capacity && parameters.first + index < parameters.count[0] + (parameters.count[1] << 16u);
}

fn reversed(bits: u32) -> u32 {
    return select(bits, bits ^ TG_SIGN, (options.turn & REVERSES_Z) != 0u && (bits << 1u) != 0u);
}

fn reorder(vector: vec3<u32>) -> vec3<u32> {
    return select(vector, vector.xzy, (options.turn & Z_UP) != 0u);
}

fn inward(vector: vec3<u32>) -> vec3<u32> {
    let upright = reorder(vector);
    return vec3(upright.xy, reversed(upright.z));
}

fn outward(vector: vec3<f32>) -> vec3<u32> {
    let bits = bitcast<vec3<u32>>(vector);
    return reorder(vec3(bits.xy, reversed(bits.z)));
}

fn load(at: u32) -> vec3<u32> {
    return inward(vec3(answers[at], answers[at + 1u], answers[at + 2u]));
}

fn store_three(at: u32, words: vec3<u32>) {
    answers[at] = words.x;
    answers[at + 1u] = words.y;
    answers[at + 2u] = words.z;
}

fn store_four(at: u32, words: vec4<u32>) {
    store_three(at, words.xyz);
    answers[at + 3u] = words.w;
}

fn three(at: u32) -> vec3<u32> {
    return inward(vec3(query(at), query(at + 1u), query(at + 2u)));
}

fn ceiling(index: u32) -> vec3<u32> {
    let at = options.query_at + index * options.query_stride;
    let position = inward(vec3(query(at), query(at + 1u), query(at + 2u - options.is_flat)));
    return tg_ceiling(position, options.has_step != 0u, options.step);
}

fn segment(index: u32) -> TgSegment {
    let at = options.query_at + index * options.query_stride;
    return TgSegment(three(at), query(at + 3u), three(at + 4u), query(at + 7u) != 0u);
}

fn answer_at(index: u32) -> u32 {
    return options.answer_at + index * options.answer_stride;
}

fn store_contact(index: u32, found: TgContact) {
    var contact = found;
    if tg_is_unfinished {
        contact = tg_no_contact(TG_UNFINISHED);
    }
    if options.clamping != 0u {
        contact.height = clamped(answers[answer_at(index)], contact.height);
    }
    store(index, vec4(contact.height, outward(contact.normal)), vec4(bitcast<vec3<u32>>(contact.weights), contact.triangle));
}

// Twin of Clamp::moved.
fn clamped(y: u32, ground: u32) -> u32 {
    if !tg_is_finite(y) || !tg_is_finite(ground) {
        return y;
    }
    let least = bitcast<u32>(tg_add(bitcast<f32>(ground), options.offset));
    return select(y, least, options.clamping == SNAPS || tg_rank(y) < tg_rank(least));
}

fn store_hit(index: u32, found: TgHit) {
    var hit = found;
    if tg_is_unfinished {
        hit = tg_no_hit(TG_UNFINISHED);
    }
    var first = vec4(outward(hit.point), hit.t);
    if options.answer_words == 1u {
        first.x = select(u32(hit.t == TG_CLEAR), options.unfinished_sighting, tg_is_unfinished);
    }
    store(index, first, vec4(outward(hit.normal), hit.triangle));
}

// One, four or eight words. At fixed offsets, a compiler can join them into wide stores.
fn store(index: u32, first: vec4<u32>, second: vec4<u32>) {
    let at = answer_at(index);
    if options.answer_words == 1u {
        answers[at] = first.x;
        return;
    }
    store_four(at, first);
    if options.answer_words == 8u {
        store_four(at + 4u, second);
    }
}
