// What a particle does at an impact, as Collision::bounce, stick and report.
const TRUEGROUND_BOUNCE = 0u;
const TRUEGROUND_STICK = 1u;
const TRUEGROUND_REPORT = 2u;

// As Collision. Start from trueground_bounce, and set what differs.
struct TruegroundCollision {
    response: u32,
    restitution: f32,
    friction: f32,
    radius: f32,
    water: f32,
    has_open_underside: bool,
}

// As Particle, and from `point` on its Touch. With TRUEGROUND_NON_FINITE, for a number out of range, it has not been
// moved. With TRUEGROUND_UNFINISHED it is back at its previous position.
struct TruegroundParticle {
    status: u32,
    position: vec3<f32>,
    velocity: vec3<f32>,
    impacts: u32,
    point: vec3<f32>,
    normal: vec3<f32>,
    triangle: u32,
    is_water: bool,
    is_crushed: bool,
}

// With 0 it slides.
fn trueground_bounce(restitution: f32) -> TruegroundCollision {
    return TruegroundCollision(TRUEGROUND_BOUNCE, restitution, 0.0, 0.0, TG_NO_WATER, false);
}

// As Terrain::collide, for one step. A world's parts push and carry the particle; a grid or a mesh counts as still.
fn trueground_collide(previous: vec3<f32>, position: vec3<f32>, velocity: vec3<f32>, rule: TruegroundCollision) -> TruegroundParticle {
    tg_begin();
    return tg_public_particle(previous, position, velocity, rule);
}
