//! A bit for each cell of a coarse grid, set wherever a placed mesh may be. Most queries need look no further.

use glam::{Vec2, Vec3Swizzles};

use crate::index::bounds::Bounds;

/// Cells along a side: so many for each part along it, within these limits.
const FINENESS: usize = 16;
const SIDES: [usize; 2] = [32, 1024];

#[derive(Clone)]
pub(crate) struct Occupancy {
    pub origin: [f32; 2],
    /// Cells for each unit.
    pub scale: [f32; 2],
    /// A multiple of 32. The outermost cells go on without end.
    pub side: u32,
    pub words: Vec<u32>,
}

impl Occupancy {
    pub(super) fn new() -> Self {
        Self { origin: [0.0; 2], scale: [0.0; 2], side: SIDES[0] as u32, words: vec![0; SIDES[0]] }
    }

    /// Clears it, and fits it to so many boxes within one.
    pub(super) fn reset(&mut self, count: usize, all: Bounds) {
        let side = (FINENESS * count.isqrt()).next_multiple_of(32).clamp(SIDES[0], SIDES[1]);
        let cell = all.size().xz().max(Vec2::splat(1e-6)) / (side - 3) as f32;
        (self.origin, self.scale, self.side) =
            ((all.low.xz() - 1.5 * cell).into(), cell.recip().into(), side as u32);
        self.words.clear();
        self.words.resize(side * side / 32, 0);
    }

    /// It is monotonic, so a point in a box is in one of that box's cells. `cpu/world_drops.rs` has it for vectors.
    #[inline(always)]
    fn cell(&self, axis: usize, at: f32) -> usize {
        (((at - self.origin[axis]) * self.scale[axis]) as u32).min(self.side - 1) as usize
    }

    pub(super) fn mark(&mut self, Bounds { low, high }: Bounds) {
        let (first, last) = (self.cell(0, low.x), self.cell(0, high.x));
        for row in self.cell(1, low.z)..=self.cell(1, high.z) {
            for word in first / 32..=last / 32 {
                let (from, to) = (first.saturating_sub(32 * word), (last - 32 * word).min(31));
                self.words[row * self.side as usize / 32 + word] |=
                    (u32::MAX << from) & (u32::MAX >> (31 - to));
            }
        }
    }

    #[inline(always)]
    fn has(&self, column: usize, row: usize) -> bool {
        self.words[(row * self.side as usize + column) / 32] >> (column % 32) & 1 != 0
    }

    #[inline(always)]
    pub fn may_cover(&self, [x, z]: [f32; 2]) -> bool {
        self.has(self.cell(0, x), self.cell(1, z))
    }

    /// Whether a mesh may touch a range of x and of z. Of a long range, it does not look.
    #[inline(always)]
    pub fn may_touch(&self, [x, z]: [[f32; 2]; 2]) -> bool {
        let ([left, right], [near, far]) =
            ([self.cell(0, x[0]), self.cell(0, x[1])], [self.cell(1, z[0]), self.cell(1, z[1])]);
        (right > left + 1 || far > near + 1)
            | (self.has(left, near) | self.has(right, near) | self.has(left, far) | self.has(right, far))
    }
}
