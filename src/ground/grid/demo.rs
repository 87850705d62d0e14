//! A landscape that needs no file.

use super::Heightfield;
use crate::base::Random;

const SIDE: u32 = 1025;

impl Heightfield {
    /// A landscape of ridges and valleys: 1025 × 1025 samples at spacing 1, the same on every machine.
    pub fn demo() -> Self {
        let samples = (0..SIDE * SIDE).map(|index| height([index % SIDE, index / SIDE].map(|t| t as f32)));
        Self::new(samples.collect::<Vec<_>>(), [SIDE, SIDE]).expect("the landscape is within every limit")
    }
}

/// The demo, cut short or mirrored on and on, for benchmarks.
pub fn landscape(side: u32) -> Vec<f32> {
    let (demo, mirrored) = (Heightfield::demo(), |index: u32| 1024 - (index % 2048).abs_diff(1024));
    (0..side * side).map(|k| demo.vertex([k % side, k / side].map(mirrored))[1]).collect()
}

/// Octaves of noise, each damped by the slope so far, which leaves smooth flanks between rough crests.
fn height([x, z]: [f32; 2]) -> f32 {
    let (mut point, mut amplitude) = ([x / 300.0 + 3.3, z / 300.0 + 8.6], 150.0);
    let (mut height, mut slope) = (0.0, [0.0, 0.0]);
    for _ in 0..8 {
        let (value, [dx, dz]) = noise(point);
        slope = [slope[0] + dx, slope[1] + dz];
        height += amplitude * value / (1.0 + slope[0] * slope[0] + slope[1] * slope[1]);
        // Turning each octave hides the lattice.
        point = [1.6 * point[0] - 1.2 * point[1], 1.2 * point[0] + 1.6 * point[1]];
        amplitude *= 0.5;
    }
    height
}

/// Value noise in `0..1`, and its gradient.
fn noise(point: [f32; 2]) -> (f32, [f32; 2]) {
    let [i, j] = point.map(|t| t as i64 - i64::from(t < 0.0));
    let lattice = |i: i64, j: i64| Random(((i << 32) ^ j) as u64).unit();
    let [a, b, c, d] = [lattice(i, j), lattice(i + 1, j), lattice(i, j + 1), lattice(i + 1, j + 1)];
    let fractions = [point[0] - i as f32, point[1] - j as f32];
    let [u, v] = fractions.map(|t| t * t * (3.0 - 2.0 * t));
    let [du, dv] = fractions.map(|t| 6.0 * t * (1.0 - t));
    let twist = a - b - c + d;
    (a + (b - a) * u + (c - a) * v + twist * u * v, [du * (b - a + twist * v), dv * (c - a + twist * u)])
}
