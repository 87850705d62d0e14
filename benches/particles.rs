//! Collisions and clamps, beside the plain scalar clamp: `cargo bench -p benches --bench particles [-- FILTER]`.
//!
//! The contenders take turns and each keeps its best round, so that a machine whose speed drifts treats them alike.

#[path = "../src/bin/trueground/commands/bench/baseline.rs"]
mod baseline;
mod common;

use std::hint::black_box;
use std::time::Instant;

use baseline::Baseline;
use common::Random;
use glam::Vec3;
use trueground::{Backend, Clamp, Collision, Ground, Height, Heightfield, Particle, Terrain};

const COUNT: usize = 1_000_000;
const ROUNDS: usize = 7;
const FRAME: f32 = 1.0 / 60.0;

/// A name, a rule, and what makes the particles.
type Scene<'a> = (&'a str, Collision, &'a dyn Fn() -> Vec<Particle>);

fn main() {
    let (field, backend) = (Heightfield::demo(), Backend::cpu().single_threaded());
    let plain = Baseline::new(&field.clone().into()).unwrap();
    let terrain = Terrain::new(field.clone(), &backend).unwrap();
    let (slide, bounce) = (Collision::slide().with_friction(0.1), Collision::bounce(0.3).with_friction(0.2));
    let (falling, blown) = (Vec3::new(0.0, -0.3, 0.0), Vec3::new(0.08, -0.3, 0.05));
    let rain = |lowest, highest, step| over(&terrain, COUNT, [lowest, highest], step);

    println!("{:>8}{:>10}{:>9}{:>9}  on the 1025² grid", "M/s", "× plain", "× clamp", "touch");
    let scenes: [Scene; 9] = [
        ("rain, 0-3 up", bounce, &|| rain(0.0, 3.0, falling)),
        ("rain in a wind", bounce, &|| rain(0.0, 3.0, blown)),
        ("rain of spheres", bounce.with_radius(0.05), &|| rain(0.05, 3.0, blown)),
        ("airborne, 5-50 up", bounce, &|| rain(5.0, 50.0, blown)),
        ("airborne, 500 up", bounce, &|| rain(500.0, 510.0, blown)),
        ("resting", slide.with_friction(9.0), &|| settled(&terrain, COUNT, slide.with_friction(9.0), 10)),
        ("sliding", slide, &|| settled(&terrain, COUNT, slide, 60)),
        ("sliding spheres", slide.with_radius(0.05), &|| {
            settled(&terrain, COUNT / 4, slide.with_radius(0.05), 60)
        }),
        ("in gutters, after ten seconds", slide, &|| settled(&terrain, COUNT / 10, slide, 600)),
    ];
    for (name, rule, particles) in scenes.into_iter().filter(|scene| common::is_wanted(scene.0)) {
        race(name, &terrain, &plain, &particles(), rule);
    }
    if common::is_wanted("clamp") {
        clamps(&terrain);
    }
    if common::is_wanted("mesh") {
        println!("\n{:>8}{:>9}  as a mesh", "M/s", "touch");
        let mesh = Terrain::new(Ground::from(field.to_mesh().unwrap()), &backend).unwrap();
        for (name, particles) in [
            ("rain", over(&mesh, COUNT / 10, [0.0, 3.0], blown)),
            ("sliding", settled(&terrain, COUNT / 10, slide, 60)),
        ] {
            let (seconds, touching) =
                (0..ROUNDS).map(|_| collided(&mesh, &particles, slide)).fold((f64::MAX, 0.0), best);
            println!("{:8.2}{:8.0}%  {name}", particles.len() as f64 / seconds / 1e6, 100.0 * touching);
        }
    }
}

/// At random places, and at random heights over the ground.
fn over(terrain: &Terrain, count: usize, [lowest, highest]: [f32; 2], step: Vec3) -> Vec<Particle> {
    let mut random = Random(5);
    let particle = |[x, z]: [f32; 2]| {
        let previous = Vec3::new(
            x,
            terrain.height([x, z]).get().unwrap() + lowest + (highest - lowest) * random.unit(),
            z,
        );
        Particle {
            previous: previous.into(),
            position: (previous + step).into(),
            velocity: (step / FRAME).into(),
            impacts: 0,
        }
    };
    common::random_points(count, 1024.0).into_iter().map(particle).collect()
}

/// Let go just over the ground, and about to take another step after these frames.
fn settled(terrain: &Terrain, count: usize, rule: Collision, frames: u32) -> Vec<Particle> {
    let mut particles = over(terrain, count, [0.01; 2], Vec3::ZERO);
    for _ in 0..frames {
        terrain.collide(&mut particles, rule).unwrap();
        for particle in &mut particles {
            particle.velocity[1] -= 9.8 * FRAME;
            particle.previous = particle.position;
            particle.position =
                (Vec3::from(particle.position) + Vec3::from(particle.velocity) * FRAME).into();
        }
    }
    particles
}

fn race(name: &str, terrain: &Terrain, plain: &Baseline, particles: &[Particle], rule: Collision) {
    let (mut collide, mut by_hand, mut clamp) = ((f64::MAX, 0.0), f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        collide = best(collide, collided(terrain, particles, rule));
        // Both clamps get bare positions, which are under a third of the bytes.
        let mut positions: Vec<_> = particles.iter().map(|particle| particle.position).collect();
        clamp = clamp.min(seconds(|| _ = terrain.clamp(&mut positions, Clamp::above(0.0)).unwrap()));
        positions.iter_mut().zip(particles).for_each(|(position, particle)| *position = particle.position);
        by_hand = by_hand.min(seconds(|| {
            black_box(&mut positions).iter_mut().for_each(|[x, y, z]| *y = y.max(plain.height([*x, *z])));
        }));
    }
    let (rate, touching) = (particles.len() as f64 / collide.0 / 1e6, 100.0 * collide.1);
    println!("{rate:8.1}{:10.2}{:9.2}{touching:8.0}%  {name}", by_hand / collide.0, clamp / collide.0);
}

fn clamps(terrain: &Terrain) {
    println!("\n{:>8}{:>11}  clamp", "M/s", "× heights");
    for (name, points) in [
        ("coherent", common::coherent_points(COUNT, 1024.0)),
        ("random", common::random_points(COUNT, 1024.0)),
    ] {
        let (mut heights, mut positions) = (vec![Height::default(); COUNT], vec![[0.0; 3]; COUNT]);
        for (what, rule) in [("above", Clamp::above(0.1)), ("snap", Clamp::snap(0.1))] {
            let (mut asked, mut clamped) = (f64::MAX, f64::MAX);
            for _ in 0..5 * ROUNDS {
                // Part of the landscape is higher than this.
                positions.iter_mut().zip(&points).for_each(|(position, &[x, z])| *position = [x, 150.0, z]);
                clamped = clamped.min(seconds(|| _ = terrain.clamp(&mut positions, rule).unwrap()));
                for _ in 0..2 {
                    asked = asked.min(seconds(|| _ = terrain.heights(&points, &mut heights).unwrap()));
                }
            }
            println!("{:8.1}{:11.2}  {name}, {what}", COUNT as f64 / clamped / 1e6, asked / clamped);
        }
    }
}

/// The seconds that it takes, and the share that touch the ground.
fn collided(terrain: &Terrain, before: &[Particle], rule: Collision) -> (f64, f64) {
    let mut particles = before.to_vec();
    let seconds = seconds(|| _ = terrain.collide(&mut particles, rule).unwrap());
    (seconds, particles.iter().filter(|particle| particle.impacts > 0).count() as f64 / before.len() as f64)
}

fn best(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    if a.0 < b.0 { a } else { b }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}
