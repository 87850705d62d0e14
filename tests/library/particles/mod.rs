//! Particles, over many frames.

mod awkward;
mod effects;
mod followers;
mod leaks;
mod motion;
mod physics;
mod rules;
mod scenes;

use glam::Vec3;
use trueground::{Backend, Collision, Ground, Particle, Report, Terrain, Verify};

const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);

fn verified(ground: impl Into<Ground>) -> Terrain {
    Terrain::new(ground, &Backend::cpu().with_verify(Verify::Full)).unwrap()
}

fn at(position: impl Into<[f32; 3]>, velocity: impl Into<[f32; 3]>) -> Particle {
    let position = position.into();
    Particle { previous: position, position, velocity: velocity.into(), impacts: 0 }
}

/// What a game does before it collides.
fn fly(particles: &mut [Particle], force: Vec3) {
    for particle in particles {
        let velocity = Vec3::from(particle.velocity) + force * FRAME;
        (particle.previous, particle.velocity) = (particle.position, velocity.into());
        particle.position = (Vec3::from(particle.position) + velocity * FRAME).into();
    }
}

#[track_caller]
fn run(terrain: &Terrain, particles: &mut [Particle], rule: Collision, force: Vec3, frames: u32) -> Report {
    let mut report = Report::default();
    for frame in 0..frames {
        fly(particles, force);
        match terrain.collide(particles, rule) {
            Ok(own) => report.absorb(own, 0),
            Err(error) => panic!("{}, {rule:?}, frame {frame}: {error}", terrain.backend()),
        }
    }
    report
}

fn every_rule() -> [Collision; 7] {
    let (slide, bounce) = (Collision::slide(), Collision::bounce);
    [
        slide,
        Collision::stick(),
        bounce(0.5),
        bounce(1.0),
        slide.with_friction(0.2),
        bounce(0.3).with_friction(0.6),
        bounce(0.8).with_friction(0.05),
    ]
}
