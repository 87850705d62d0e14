//! Worlds: tiles, placed meshes and parts that move.

#[cfg(feature = "wgpu_31")]
mod frame;
mod lanes;
mod parts;
mod riders;
mod seams;

use glam::{DQuat, Vec3};
use trueground::world::{Part, PartId, Shape, Transform, World};
use trueground::{Anchor, Backend, Heightfield, Particle, Terrain, TriMesh, Verify};

use crate::common::Random;

const FRAME: f32 = 1.0 / 60.0;

fn empty(backend: &Backend) -> Terrain {
    Terrain::new(World::new(Anchor::default()).unwrap(), backend).unwrap()
}

fn verified() -> Backend {
    Backend::cpu().with_verify(Verify::Full)
}

/// Hills of about a metre, which tiles can be cut from at any place.
fn hills(first: [i32; 2], size: [u32; 2]) -> Heightfield {
    let height = |[i, j]: [i32; 2]| {
        ((i * 7 + j * 3).rem_euclid(23) - 11).abs() as f32 / 64.0
            + ((i - j).rem_euclid(40) - 20).abs() as f32 / 24.0
    };
    let samples = (0..size[0] * size[1])
        .map(|k| height([first[0] + (k % size[0]) as i32, first[1] + (k / size[0]) as i32]));
    Heightfield::new(Vec::from_iter(samples), size).unwrap()
}

fn tile(first: [i32; 2], size: [u32; 2]) -> Part {
    Part::new(&Shape::new(hills(first, size)).unwrap()).with_transform(Transform::at([
        first[0].into(),
        0.0,
        first[1].into(),
    ]))
}

/// A closed box around the y axis, whose top is at 0.
fn slab([x, y, z]: [f32; 3]) -> Shape {
    let corners = (0..8).map(|bits| {
        [x * ((bits & 1) as f32 - 0.5), y * ((bits >> 1 & 1) as f32 - 1.0), z * ((bits >> 2) as f32 - 0.5)]
    });
    let quads = [[2, 6, 7, 3], [0, 1, 5, 4], [0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5]];
    Shape::new(
        TriMesh::new(corners, quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap(),
    )
    .unwrap()
}

fn place(terrain: &mut Terrain, shape: &Shape, transform: Transform) -> PartId {
    terrain.add_part(Part::new(shape).with_transform(transform)).unwrap()
}

fn turned(translation: [f64; 3], yaw: f64) -> Transform {
    Transform::at(translation).with_rotation(DQuat::from_rotation_y(yaw).to_array())
}

/// Within a box that starts at zero.
fn somewhere(size: [f32; 3], random: &mut Random) -> Vec3 {
    size.map(|side| side * random.unit()).into()
}

fn fall(particles: &mut [Particle]) {
    for particle in particles {
        particle.velocity[1] -= 9.8 * FRAME;
        particle.previous = particle.position;
        particle.position = (Vec3::from(particle.position) + Vec3::from(particle.velocity) * FRAME).into();
    }
}

fn thrown(position: Vec3, velocity: Vec3) -> Particle {
    Particle { previous: position.into(), position: position.into(), velocity: velocity.into(), impacts: 0 }
}
