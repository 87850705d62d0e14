// One invocation for each query. The host adds at_once.wgsl or in_rounds.wgsl, which hand them out, and `tg_ground`,
// which reads the pages bound in group 1.

// Places and strides count words.
struct Options {
    // For one walk, in each round.
    steps: array<u32, 2>,
    // Then the queries are read where the answers go.
    is_in_place: u32,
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
    layers: u32,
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

struct Batch {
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

@group(0) @binding(1) var<storage, read_write> answers: array<u32>;
// Never written. But it may be another range of the answers' buffer, and then both must have one usage.
@group(0) @binding(2) var<storage, read_write> queries: array<u32>;

@compute @workgroup_size(128)
fn heights(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        store_contact(index, tg_no_contact(tg_drop(dropped(index), options().has_step != 0u, options().step)), 1u);
    }
}

@compute @workgroup_size(128)
fn contacts(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        store_contact(index, tg_land(ceiling(index), options().is_smooth != 0u), options().answer_words);
    }
}

@compute @workgroup_size(128)
fn spheres(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        store_contact(index, tg_land_sphere(ceiling(index), options().radius), options().answer_words);
    }
}

@compute @workgroup_size(128)
fn rays(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        store_hit(index, tg_cast(segment(index), options().answer_words == 1u, false));
    }
}

@compute @workgroup_size(128)
fn sweeps(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        store_hit(index, tg_cast(segment(index), options().answer_words == 1u, true));
    }
}

fn begins(index: u32) -> bool {
    let batch = parameters.batch;
    tg_zero = batch.zero;
    tg_layers = batch.options.layers;
    tg_read_header();
    return index < min(batch.capacity, max(batch.count[0] + (batch.count[1] << 16u), batch.first) - batch.first);
}

// Read where it is used, so that it takes no registers during a walk.
fn options() -> Options {
    return parameters.batch.options;
}

fn reversed(bits: u32) -> u32 {
    return select(bits, bits ^ TG_SIGN, (options().turn & REVERSES_Z) != 0u && (bits << 1u) != 0u);
}

fn reorder(vector: vec3<u32>) -> vec3<u32> {
    return select(vector, vector.xzy, (options().turn & Z_UP) != 0u);
}

fn inward(vector: vec3<u32>) -> vec3<u32> {
    if options().turn == 0u {
        return vector;
    }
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

fn query_at(index: u32) -> u32 {
    return options().query_at + index * options().query_stride;
}

// Three words of a query, the last of which lies `last` after the first.
fn query(at: u32, last: u32) -> vec3<u32> {
    if options().is_in_place != 0u {
        return vec3(answers[at], answers[at + 1u], answers[at + last]);
    }
    return vec3(queries[at], queries[at + 1u], queries[at + last]);
}

fn dropped(index: u32) -> vec3<u32> {
    return inward(query(query_at(index), 2u - options().is_flat));
}

fn ceiling(index: u32) -> vec3<u32> {
    return tg_ceiling(dropped(index), options().has_step != 0u, options().step);
}

fn segment(index: u32) -> TgSegment {
    let at = query_at(index);
    let rest = query(at + 3u, 4u);
    return TgSegment(inward(query(at, 2u)), rest.x, inward(query(at + 4u, 2u)), rest.z != 0u);
}

fn answer_at(index: u32) -> u32 {
    return options().answer_at + index * options().answer_stride;
}

fn store_contact(index: u32, found: TgContact, words: u32) {
    if is_put_off(index) {
        return;
    }
    var contact = found;
    if tg_is_unfinished {
        contact = tg_no_contact(TG_UNFINISHED);
    }
    let at = answer_at(index);
    if options().clamping != 0u {
        contact.height = clamped(answers[at], contact.height);
    }
    store(at, vec4(contact.height, outward(contact.normal)), vec4(bitcast<vec3<u32>>(contact.weights), contact.triangle), words);
}

// Twin of Clamp::moved.
fn clamped(y: u32, ground: u32) -> u32 {
    let least = tg_add(bitcast<f32>(ground), options().offset);
    let moves = (options().clamping == SNAPS) | (tg_normalised(y) < least);
    return select(y, bitcast<u32>(least), tg_are_finite(vec3(y, ground, 0u)) & moves);
}

fn store_hit(index: u32, found: TgHit) {
    if is_put_off(index) {
        return;
    }
    var hit = found;
    if tg_is_unfinished {
        hit = tg_no_hit(TG_UNFINISHED);
    }
    var first = vec4(outward(hit.point), hit.t);
    if options().answer_words == 1u {
        first.x = select(u32(hit.t == TG_CLEAR), options().unfinished_sighting, tg_is_unfinished);
    }
    store(answer_at(index), first, vec4(outward(hit.normal), hit.triangle), options().answer_words);
}

// One, four or eight words. At fixed offsets, a compiler can join them into wide stores.
fn store(at: u32, first: vec4<u32>, second: vec4<u32>, words: u32) {
    if words == 1u {
        answers[at] = first.x;
        return;
    }
    store_four(at, first);
    if words == 8u {
        store_four(at + 4u, second);
    }
}
