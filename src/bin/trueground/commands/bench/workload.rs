//! The ground and the queries that are timed.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use trueground::internal::{self, Random};
use trueground::{Cage, Heightfield, Segment, Terrain};

pub fn landscape(side: u32) -> Result<Heightfield> {
    Ok(Heightfield::new(internal::landscape(side), [side; 2])?)
}

/// Anywhere on the ground, or jittered row by row so that neighbours in the batch are neighbours there.
pub fn points([low, high]: [[f32; 3]; 2], count: usize, is_coherent: bool) -> Vec<[f32; 2]> {
    let (mut random, side, [low, high]) =
        (Random(1), count.isqrt(), [low, high].map(|at| Vec3::from(at).xz()));
    let point = |index: usize| {
        let jitter = Vec2::new(random.unit(), random.unit());
        let place = Vec2::new((index % side) as f32, (index / side % side) as f32);
        (low + (high - low) * if is_coherent { (place + jitter) / side as f32 } else { jitter }).min(high)
    };
    (0..count).map(point).map(Vec2::into).collect()
}

/// From a fiftieth of the ground's size above each point, dipping 5° to 45°. Coherent ones all head one way.
pub fn segments(terrain: &Terrain, points: &[[f32; 2]], is_coherent: bool) -> Vec<Segment> {
    let ([low, high], mut random) = (terrain.ground().bounds().map(Vec3::from), Random(2));
    let size = (high - low).max_element();
    let segment = |&[x, z]: &[f32; 2]| {
        let [turn, dip] = if is_coherent { [0.1, 0.5] } else { [random.unit(), random.unit()] };
        let (heading, dip) =
            (Vec2::from_angle(std::f32::consts::TAU * turn), (5.0 + 40.0 * dip).to_radians());
        let start = Vec3::new(x, terrain.height([x, z]).get().unwrap_or(high.y) + size / 50.0, z);
        Segment::new(start, start + size * Vec3::new(heading.x, -dip.tan(), heading.y))
    };
    points.iter().map(segment).collect()
}

/// A torus of 32 × 32 quads.
pub fn cage() -> Result<Cage> {
    let turn = |step: u32| Vec2::from_angle(std::f32::consts::TAU * step as f32 / 32.0);
    let position = |k: u32| (turn(k % 32) * (3.0 + turn(k / 32).x)).extend(turn(k / 32).y);
    let quad = |k: u32| [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[i, j]| (k + i) % 32 + (k / 32 + j) % 32 * 32);
    Ok(Cage::new((0..1024).map(position), (0..1024).map(quad))?)
}
