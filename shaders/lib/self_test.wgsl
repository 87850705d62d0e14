// The self-test, for a user's own pipeline. Each case is a segment, its hit, the contact under its start, four
// operands and what tg_operations makes of them.

const TG_SELF_TEST_AT = 20u;
// Where the odd cases have their ground.
const TG_SECOND_GROUND_AT = 24u;
const TG_CASE_WORDS = 34u;

fn tg_passes(case_number: u32) -> bool {
    let at = tg_ground(TG_SELF_TEST_AT) + TG_CASE_WORDS * case_number;
    if TG_HAS_COLLISIONS && (case_number & 128u) != 0u {
        return tg_ground(TG_SELF_TEST_AT) != 0u && tg_collision_passes(at);
    }
    let segment = TgSegment(tg_four(at).xyz, 0u, tg_four(at + 4u).xyz, tg_ground(at + 7u) != 0u);
    let hit = tg_cast(segment, false, false);
    let contact = tg_land(tg_ceiling(segment.start, false, 0.0), true);
    let results = tg_operations(bitcast<vec4<f32>>(tg_four(at + 24u)));
    return tg_ground(TG_SELF_TEST_AT) != 0u
        && all(tg_four(at + 8u) == vec4(bitcast<vec3<u32>>(hit.point), hit.t))
        && all(tg_four(at + 12u) == vec4(bitcast<vec3<u32>>(hit.normal), hit.triangle))
        && all(tg_four(at + 16u) == vec4(contact.height, bitcast<vec3<u32>>(contact.normal)))
        && all(tg_four(at + 20u) == vec4(bitcast<vec3<u32>>(contact.weights), contact.triangle))
        && all(tg_four(at + 28u).xyz == bitcast<vec3<u32>>(results[0]))
        && all(tg_four(at + 30u).yzw == bitcast<vec3<u32>>(results[1]));
}
