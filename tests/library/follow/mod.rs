//! Terrain following, through the public API.

mod baselines;
mod cameras;
#[cfg(feature = "io")]
mod chases;
mod inputs;
mod judge;
mod marathon;
mod props;
mod vehicles;
mod walkers;

use trueground::follow::{Bodies, Model, Move, Pose};
use trueground::{Backend, Ground, Heightfield, Terrain, TriMesh};

use crate::common::Random;

fn on_cpu(ground: impl Into<Ground>) -> Terrain {
    Terrain::new(ground, &Backend::cpu()).unwrap()
}

/// A square grid at spacing 1.
fn grid(side: u32, height: impl Fn(f32, f32) -> f32) -> Heightfield {
    let heights: Vec<_> = (0..side * side).map(|k| height((k % side) as f32, (k / side) as f32)).collect();
    Heightfield::new(heights, [side, side]).unwrap()
}

fn as_mesh(field: &Heightfield) -> TriMesh {
    TriMesh::new(field.vertices().collect::<Vec<_>>(), field.triangles().collect::<Vec<_>>()).unwrap()
}

/// The same triangles, as both kinds of ground.
fn grid_and_mesh(field: Heightfield) -> [Terrain; 2] {
    [on_cpu(field.clone()), on_cpu(as_mesh(&field))]
}

/// A floor from 0 to 40 at height 0, and boxes given by their lowest and highest corner.
fn yard(boxes: &[[[f32; 3]; 2]]) -> Terrain {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for corners in [[[0.0, -1.0, 0.0], [40.0, 0.0, 40.0]]].iter().chain(boxes) {
        let first = vertices.len() as u32;
        vertices.extend((0..8).map(|k| [0, 1, 2].map(|axis| corners[k >> axis & 1][axis])));
        for [a, b, c, d] in
            [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]
        {
            triangles.extend([[a, b, c], [a, c, d]].map(|triangle| triangle.map(|k| first + k)));
        }
    }
    on_cpu(TriMesh::new(vertices, triangles).unwrap())
}

/// 257 × 257 samples in cells of 16, with a relief of 1000: seven octaves of noise, down to single cells.
fn rough_map() -> Heightfield {
    let (mut random, mut heights) = (Random(7), vec![0.0f32; 257 * 257]);
    for octave in 0..7 {
        let (period, amplitude) = (64 >> octave, 0.6f32.powi(octave));
        let lattice: Vec<_> = (0..258 * 258).map(|_| random.unit()).collect();
        for (k, height) in heights.iter_mut().enumerate() {
            let [(i, u), (j, v)] =
                [k % 257, k / 257].map(|t| (t / period, (t % period) as f32 / period as f32));
            let row = |j: usize| lattice[j * 258 + i] * (1.0 - u) + lattice[j * 258 + i + 1] * u;
            *height += amplitude * (row(j) * (1.0 - v) + row(j + 1) * v);
        }
    }
    let [low, high] = heights.iter().fold([f32::MAX, f32::MIN], |[low, high], &h| [low.min(h), high.max(h)]);
    heights.iter_mut().for_each(|height| *height = 1000.0 * (*height - low) / (high - low));
    Heightfield::new(heights, [257, 257]).unwrap().with_spacing([16.0, 16.0]).unwrap()
}

/// One body, for tests that tell a story.
struct One<'a, M: Model>(Bodies<M>, &'a Terrain);

impl<'a, M: Model> One<'a, M> {
    fn new(model: M, terrain: &'a Terrain, start: Pose) -> Self {
        let mut bodies = Bodies::new(model).unwrap();
        bodies.add(terrain, &[start]).unwrap();
        Self(bodies, terrain)
    }

    fn pose(&self) -> Pose {
        self.0.poses()[0]
    }

    fn step(&mut self, wish: Move, seconds: f32) -> Pose {
        self.0.step(self.1, &[wish], seconds).unwrap();
        self.pose()
    }

    /// Its poses over some seconds, at 60 steps to each.
    fn run(&mut self, wish: Move, seconds: u32) -> Vec<Pose> {
        (0..60 * seconds).map(|_| self.step(wish, 1.0 / 60.0)).collect()
    }
}

/// The yaw that faces +X.
const ALONG_X: f32 = std::f32::consts::FRAC_PI_2;

#[track_caller]
fn assert_between(value: f32, [low, high]: [f32; 2]) {
    assert!((low..=high).contains(&value), "{value} is not from {low} to {high}");
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert_between(value, [expected - tolerance, expected + tolerance]);
}
