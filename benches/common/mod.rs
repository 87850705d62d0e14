//! Workloads that the benchmarks share.

use trueground::Heightfield;

/// A small seeded generator (xorshift64*).
pub struct Random(pub u64);

impl Random {
    /// Uniform in `0..1`.
    pub fn unit(&mut self) -> f32 {
        self.0 ^= self.0 >> 12;
        self.0 ^= self.0 << 25;
        self.0 ^= self.0 >> 27;
        (self.0.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 40) as f32 / (1 << 24) as f32
    }
}

/// The samples of the demo landscape, which has 1025 a side.
pub fn landscape() -> Vec<f32> {
    Heightfield::demo().vertices().map(|[_, y, _]| y).collect()
}

pub fn random_points(count: usize, extent: f32) -> Vec<[f32; 2]> {
    let mut random = Random(1);
    (0..count).map(|_| [random.unit() * extent, random.unit() * extent]).collect()
}

/// A jittered square lattice, row by row.
pub fn coherent_points(count: usize, extent: f32) -> Vec<[f32; 2]> {
    let (mut random, side) = (Random(2), count.isqrt());
    let mut place = |step: usize| (step as f32 + 0.999 * random.unit()) * extent / side as f32;
    (0..count).map(|index| [place(index % side), place(index / side)]).collect()
}
