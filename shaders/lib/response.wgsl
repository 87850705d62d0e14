// What impacts do to a motion: restitution, Coulomb friction, and sliding along several planes at once.
// Twin of src/kernel/response.rs.

// The most planes that a particle can lean on in one place.
const TG_MOST_PLANES = 8u;
// A particle that is sliding does not bounce off what it meets at under this many times its weight.
const TG_SOFT = 2.0;
// A push may be this many times what any one plane asks for, as in a wedge of half a degree.
const TG_LEVERAGE = 256.0;

// A vector, and whether friction has gripped it or whether it fits.
struct TgFlagged {
    vector: vec3<f32>,
    is_set: bool,
}

fn tg_rebound(motion: vec3<f32>, normal: vec3<f32>, restitution: f32, friction: f32) -> TgFlagged {
    let inward = max(tg_negated(tg_dot(motion, normal)), 0.0);
    let outward = tg_flush(tg_mul(restitution, inward));
    let along = tg_braked(tg_plus(motion, tg_times(normal, inward)), tg_add(inward, outward), friction);
    return TgFlagged(tg_plus(along.vector, tg_times(normal, outward)), along.is_set);
}

// Whether a motion that slides along either plane goes into the other by more than `noise`.
fn tg_is_wedged(motion: vec3<f32>, a: vec3<f32>, b: vec3<f32>, noise: f32) -> bool {
    let along_a = tg_dot(motion, a);
    let along_b = tg_dot(motion, b);
    let cosine = tg_dot(a, b);
    return noise < tg_sub(tg_mul(cosine, along_a), along_b) && noise < tg_sub(tg_mul(cosine, along_b), along_a);
}

// `pressure` is the change of motion across the surfaces.
fn tg_braked(along: vec3<f32>, pressure: f32, friction: f32) -> TgFlagged {
    var braked = TgFlagged(along, false);
    if friction != 0.0 {
        let speed = tg_length(along);
        let braking = tg_flush(tg_mul(friction, pressure));
        braked = TgFlagged(tg_times(along, select(0.0, tg_divide(tg_flush(tg_sub(speed, braking)), speed), braking < speed)), braking >= speed);
    }
    return braked;
}

// The planes that a particle has met without getting anywhere.
struct TgPlanes {
    count: u32,
    // For each plane, its normal and the numbers below. AMD's compiler would keep an array of up to 64 in registers,
    // and choose among them at every use.
    numbers: array<f32, 72>,
}

const TG_PLANE_NUMBERS = 6u;
// How far the particle must move along the normal to lie a skin away.
const TG_NEED = 3u;
// Of the ground, along the normal.
const TG_SPEED = 4u;
// What tg_nearest asks along the normal.
const TG_LEAST = 5u;

fn tg_add_planes(planes: ptr<function, TgPlanes>, normal: vec3<f32>, need: f32, speed: f32) {
    let k = (*planes).count;
    tg_set(planes, k, 0u, normal.x);
    tg_set(planes, k, 1u, normal.y);
    tg_set(planes, k, 2u, normal.z);
    tg_set(planes, k, TG_NEED, need);
    tg_set(planes, k, TG_SPEED, speed);
    (*planes).count++;
}

// The particle has moved.
fn tg_shift(planes: ptr<function, TgPlanes>, by: vec3<f32>) {
    for (var k = 0u; k < (*planes).count; k++) {
        tg_set(planes, k, TG_NEED, tg_short(planes, k, TG_NEED, by));
    }
}

// Whether the move that is `nearest` to `wanted` by the planes' needs leaves the particle a skin from every one.
fn tg_pushed(planes: ptr<function, TgPlanes>, wanted: vec3<f32>, nearest: vec3<f32>) -> TgFlagged {
    let asked = tg_shortfall(planes, (*planes).count, wanted);
    let noise = tg_mul(tg_largest_magnitude(wanted), 0x1p-19f);
    let fits = (tg_shortfall(planes, (*planes).count, nearest) <= tg_add(tg_mul(asked, 0x1p-6f), noise))
        & (tg_largest_magnitude(tg_minus(nearest, wanted)) <= tg_add(tg_mul(asked, TG_LEVERAGE), noise));
    return TgFlagged(nearest, fits);
}

// A motion along the planes, from what tg_nearest has made of it.
fn tg_slid(motion: vec3<f32>, nearest: vec4<f32>, friction: f32) -> vec3<f32> {
    let is_cornered = tg_largest_magnitude(nearest.xyz) <= tg_mul(tg_largest_magnitude(motion), 0x1p-19f);
    return select(tg_braked(nearest.xyz, nearest.w, friction).vector, vec3(0.0), is_cornered);
}

// The vector nearest to `wanted` that has at least what is `asked` along each normal: TG_NEED or TG_LEAST. Then the sum
// of the planes' pushes.
fn tg_nearest(planes: ptr<function, TgPlanes>, asked: u32, wanted: vec3<f32>) -> vec4<f32> {
    let noise = tg_mul(tg_largest_magnitude(wanted), 0x1p-21f);
    var answer = wanted;
    var pressure = 0.0;
    for (var i = 0u; i < (*planes).count; i++) {
        if tg_short(planes, i, asked, answer) <= noise {
            continue;
        }
        let first = tg_plane_normal(planes, i);
        let push = tg_short(planes, i, asked, wanted);
        let on_plane = tg_plus(wanted, tg_times(first, push));
        answer = on_plane;
        pressure = push;
        for (var j = 0u; j < i; j++) {
            if tg_short(planes, j, asked, answer) <= noise {
                continue;
            }
            let second = tg_plane_normal(planes, j);
            let crease = tg_unit(tg_cross(first, second));
            let across = tg_plain_cross(crease, first);
            let gain = tg_dot(across, second);
            let sideways = tg_lever(tg_short(planes, j, asked, on_plane), gain);
            answer = tg_plus(on_plane, tg_times(across, sideways));
            pressure = tg_flush(tg_add(push, tg_mul(tg_lever(sideways, gain), tg_flush(tg_sub(1.0, tg_dot(first, second))))));
            for (var k = 0u; k < j; k++) {
                let short = tg_short(planes, k, asked, answer);
                if short > noise {
                    answer = tg_plus(answer, tg_times(crease, tg_lever(short, tg_dot(crease, tg_plane_normal(planes, k)))));
                }
            }
        }
    }
    return vec4(answer, max(pressure, 0.0));
}

// How far to go to gain `short`, at this gain for each unit. Nowhere, if the planes are as good as parallel.
fn tg_lever(short: f32, gain: f32) -> f32 {
    return select(tg_divide(short, gain), 0.0, abs(gain) < 0x1p-16f || abs(short) > 0x1p40f);
}

// The rest is the shader's own.

fn tg_get(planes: ptr<function, TgPlanes>, k: u32, number: u32) -> f32 {
    return (*planes).numbers[TG_PLANE_NUMBERS * k + number];
}

fn tg_set(planes: ptr<function, TgPlanes>, k: u32, number: u32, value: f32) {
    (*planes).numbers[TG_PLANE_NUMBERS * k + number] = value;
}

fn tg_plane_normal(planes: ptr<function, TgPlanes>, k: u32) -> vec3<f32> {
    return vec3(tg_get(planes, k, 0u), tg_get(planes, k, 1u), tg_get(planes, k, 2u));
}

// By how much a vector falls short of one of a plane's numbers.
fn tg_short(planes: ptr<function, TgPlanes>, k: u32, number: u32, at: vec3<f32>) -> f32 {
    return tg_flush(tg_sub(tg_get(planes, k, number), tg_dot(tg_plane_normal(planes, k), at)));
}

// The most by which the need of one of the first planes is not met.
fn tg_shortfall(planes: ptr<function, TgPlanes>, count: u32, at: vec3<f32>) -> f32 {
    var most = 0.0;
    for (var k = 0u; k < count; k++) {
        most = max(most, tg_short(planes, k, TG_NEED, at));
    }
    return most;
}

// A motion and a velocity after an impact, and whether friction has gripped the first.
struct TgRebounds {
    both: mat2x3<f32>,
    is_gripped: bool,
}

fn tg_rebounds(both: mat2x3<f32>, normal: vec3<f32>, restitution: f32, friction: f32) -> TgRebounds {
    var after = TgRebounds(both, false);
    for (var k = 0u; k < tg_rolled(2u); k++) {
        let second = tg_rebound(after.both[1], normal, restitution, friction);
        after = TgRebounds(mat2x3(second.vector, after.both[0]), second.is_set);
    }
    return after;
}
