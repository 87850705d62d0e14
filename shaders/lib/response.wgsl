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
    if friction == 0.0 {
        return TgFlagged(along, false);
    }
    let speed = tg_length(along);
    let braking = tg_flush(tg_mul(friction, pressure));
    return TgFlagged(tg_times(along, select(0.0, tg_divide(tg_flush(tg_sub(speed, braking)), speed), braking < speed)), braking >= speed);
}

// The planes that a particle has met without getting anywhere.
struct TgPlanes {
    count: u32,
    normals: array<vec3<f32>, TG_MOST_PLANES>,
    // How far the particle must move along each normal to lie a skin away.
    needs: array<f32, TG_MOST_PLANES>,
    // Of the ground, along each normal.
    speeds: array<f32, TG_MOST_PLANES>,
    // What tg_nearest asks along each normal.
    least: array<f32, TG_MOST_PLANES>,
}

var<private> tg_planes: TgPlanes;

fn tg_add_planes(normal: vec3<f32>, need: f32, speed: f32) {
    tg_planes.normals[tg_planes.count] = normal;
    tg_planes.needs[tg_planes.count] = need;
    tg_planes.speeds[tg_planes.count] = speed;
    tg_planes.count++;
}

// The particle has moved.
fn tg_shift(by: vec3<f32>) {
    for (var k = 0u; k < tg_planes.count; k++) {
        tg_planes.needs[k] = tg_flush(tg_sub(tg_planes.needs[k], tg_dot(tg_planes.normals[k], by)));
    }
}

// The move nearest to `wanted` that leaves the particle a skin from every plane, if there is room.
fn tg_pushed(wanted: vec3<f32>) -> TgFlagged {
    tg_planes.least = tg_planes.needs;
    let asked = tg_shortfall(tg_planes.count, wanted);
    let pushed = tg_nearest(wanted).xyz;
    let noise = tg_mul(tg_largest_magnitude(wanted), 0x1p-19f);
    let fits = tg_shortfall(tg_planes.count, pushed) <= tg_add(tg_mul(asked, 0x1p-6f), noise)
        && tg_largest_magnitude(tg_minus(pushed, wanted)) <= tg_add(tg_mul(asked, TG_LEVERAGE), noise);
    return TgFlagged(pushed, fits);
}

// A motion along the planes, which move as tg_planes.least says.
fn tg_slid(motion: vec3<f32>, friction: f32) -> vec3<f32> {
    let nearest = tg_nearest(motion);
    let is_cornered = tg_largest_magnitude(nearest.xyz) <= tg_mul(tg_largest_magnitude(motion), 0x1p-19f);
    return select(tg_braked(nearest.xyz, nearest.w, friction).vector, vec3(0.0), is_cornered);
}

// The vector nearest to `wanted` that has at least tg_planes.least along each normal, and the sum of the planes' pushes.
fn tg_nearest(wanted: vec3<f32>) -> vec4<f32> {
    let noise = tg_mul(tg_largest_magnitude(wanted), 0x1p-21f);
    var answer = wanted;
    var pressure = 0.0;
    for (var i = 0u; i < tg_planes.count; i++) {
        if tg_short(i, answer) <= noise {
            continue;
        }
        let first = tg_planes.normals[i];
        let push = tg_short(i, wanted);
        let on_plane = tg_plus(wanted, tg_times(first, push));
        answer = on_plane;
        pressure = push;
        for (var j = 0u; j < i; j++) {
            if tg_short(j, answer) <= noise {
                continue;
            }
            let second = tg_planes.normals[j];
            let crease = tg_unit(tg_cross(first, second));
            let across = tg_plain_cross(crease, first);
            let gain = tg_dot(across, second);
            let sideways = tg_lever(tg_short(j, on_plane), gain);
            answer = tg_plus(on_plane, tg_times(across, sideways));
            pressure = tg_flush(tg_add(push, tg_mul(tg_lever(sideways, gain), tg_flush(tg_sub(1.0, tg_dot(first, second))))));
            for (var k = 0u; k < j; k++) {
                let short = tg_short(k, answer);
                if short > noise {
                    answer = tg_plus(answer, tg_times(crease, tg_lever(short, tg_dot(crease, tg_planes.normals[k]))));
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

fn tg_short(k: u32, at: vec3<f32>) -> f32 {
    return tg_flush(tg_sub(tg_planes.least[k], tg_dot(tg_planes.normals[k], at)));
}

// The most by which one of the first planes is not met.
fn tg_shortfall(count: u32, at: vec3<f32>) -> f32 {
    var most = 0.0;
    for (var k = 0u; k < count; k++) {
        most = max(most, tg_short(k, at));
    }
    return most;
}
