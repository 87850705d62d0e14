// What joins public.wgsl to the rest of the library.

const TG_ZERO_AT = 15u;

// Where the ground starts. Only the self-test has a second one.
var<private> tg_first_word = 0u;

fn tg_ground(index: u32) -> u32 {
    return trueground_word(tg_first_word + index);
}

// Starts each query. The two functions below, which make its arguments, call this.
fn tg_begin() {
    // The packed words hold the fence's zero, so the user's shader need not.
    tg_zero = trueground_word(TG_ZERO_AT);
    tg_most_steps = TG_MOST_STEPS;
    tg_is_unfinished = false;
    tg_layers = trueground_layers;
    tg_read_header();
}

fn tg_ceiling_of(position: vec3<f32>, step: f32) -> vec3<u32> {
    tg_begin();
    return tg_ceiling(bitcast<vec3<u32>>(position), step != TRUEGROUND_TOPMOST, tg_flush(step));
}

fn tg_segment(start: vec3<f32>, radius: f32, aim: vec3<f32>, is_ray: bool) -> TgSegment {
    tg_begin();
    return TgSegment(bitcast<vec3<u32>>(start), bitcast<u32>(radius), bitcast<vec3<u32>>(aim), is_ray);
}

// Parts a height or a t from the reason for none.
fn tg_outcome(answer: u32) -> TruegroundHeight {
    let bits = select(answer, TG_UNFINISHED, tg_has_given_up());
    return TruegroundHeight(select(bits & 7u, 0u, tg_is_finite(bits)), bitcast<f32>(select(0u, bits, tg_is_finite(bits))));
}

fn tg_public_contact(contact: TgContact) -> TruegroundContact {
    let outcome = tg_outcome(contact.height);
    if outcome.status != TRUEGROUND_OK {
        return TruegroundContact(outcome.status, 0.0, vec3(0.0), vec3(0.0), 0u);
    }
    return TruegroundContact(TRUEGROUND_OK, outcome.height, contact.normal, contact.weights, contact.triangle);
}

fn tg_public_hit(hit: TgHit) -> TruegroundHit {
    let outcome = tg_outcome(hit.t);
    if outcome.status != TRUEGROUND_OK {
        return TruegroundHit(outcome.status, 0.0, vec3(0.0), vec3(0.0), 0u);
    }
    return TruegroundHit(TRUEGROUND_OK, outcome.height, hit.point, hit.normal, hit.triangle);
}
