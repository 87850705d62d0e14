// What queries return. Twin of src/query/height.rs and hit.rs.
//
// Positions, heights and t travel as bits, because they may be NaN. A NaN's payload is the reason for no answer.

const TG_OUTSIDE = 0x7fc00001u;
const TG_HOLE = 0x7fc00002u;
const TG_NOTHING_BELOW = 0x7fc00003u;
const TG_NON_FINITE = 0x7fc00004u;
const TG_CLEAR = 0x7fc00005u;
const TG_STARTS_INSIDE = 0x7fc00006u;
// The search ran out of steps: see tg_most_steps.
const TG_UNFINISHED = 0x7fc00007u;

struct TgContact {
    height: u32,
    normal: vec3<f32>,
    weights: vec3<f32>,
    triangle: u32,
}

struct TgHit {
    point: vec3<f32>,
    t: u32,
    normal: vec3<f32>,
    triangle: u32,
}

fn tg_no_contact(why: u32) -> TgContact {
    return TgContact(why, vec3(0.0), vec3(0.0), 0u);
}

fn tg_no_hit(why: u32) -> TgHit {
    return TgHit(vec3(0.0), why, vec3(0.0), 0u);
}

fn tg_are_finite(bits: vec3<u32>) -> bool {
    let exponents = bits & vec3(TG_INFINITY);
    return max(max(exponents.x, exponents.y), exponents.z) != TG_INFINITY;
}
