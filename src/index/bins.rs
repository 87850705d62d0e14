//! A short cut from a point, seen from above, straight to the leaves around it.
//!
//! Where the triangles are of like size it replaces the whole walk down the tree. A point in a crowded bin, or beyond
//! the bins, takes the tree instead.

use bytemuck::{Pod, Zeroable};

use super::{Bvh, FAN};
use crate::base::huge_pages;

/// A bin is this many steps wide, so that four coordinates and their borrows fit in one word.
const STEPS: u32 = 128;

/// The top bit of each byte.
pub(crate) const BORROWS: u32 = 0x8080_8080;

/// If the leaves would fill the bins this many times over, as slivers do, there are no bins.
const MOST_OVERFILL: usize = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Bin {
    /// Each leaf's box within the bin, a byte for each side: how far its low x, low z, high x and high z lie inside.
    pub boxes: [u32; FAN],
    pub leaves: [u32; FAN],
}

impl Bin {
    /// Its boxes hold no point.
    const EMPTY: Self = Self { boxes: [!BORROWS; FAN], leaves: [0; FAN] };
    const CROWDED: u32 = u32::MAX;

    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.leaves[0] == Self::CROWDED
    }
}

#[derive(Clone, Default)]
pub(crate) struct Bins {
    pub bins: Vec<Bin>,
    origin: [f32; 2],
    steps_per_unit: f32,
    /// Columns and rows.
    size: [u32; 2],
}

impl Bins {
    pub fn new(bvh: &Bvh) -> Self {
        let boxes = || (0..bvh.leaves.len()).map(|leaf| bvh.outline(leaf));
        let [x, z] = [0, 1].map(|k| bulk_of(boxes().map(|outline| outline[k]).collect()));
        let wanted = (2 * bvh.leaves.len()).max(64) as f32;
        let (width, depth) = (x[1] - x[0], z[1] - z[0]);
        let side = (width * depth / wanted).sqrt().max(width.max(depth) / wanted.min(65_536.0)).max(1e-9);
        let size = [width, depth].map(|length| (length / side) as u32 + 1);
        let mut bins =
            Self { bins: Vec::new(), origin: [x[0], z[0]], steps_per_unit: STEPS as f32 / side, size };

        let (count, spans) =
            (size[0] as usize * size[1] as usize, || boxes().map(|outline| bins.steps_over(outline)));
        let bins_over = |[low, high]: [u32; 2]| (high / STEPS + 1).saturating_sub(low / STEPS) as u64;
        if spans().flatten().map(|[x, z]| bins_over(x) * bins_over(z)).sum::<u64>()
            > (MOST_OVERFILL * FAN) as u64 * count as u64
        {
            return Self::default();
        }
        let (mut filled, mut counts) = (huge_pages::filled(Bin::EMPTY, count), vec![0u8; count]);
        for (leaf, [x, z]) in (0..).zip(spans()).filter_map(|(leaf, span)| Some((leaf, span?))) {
            for row in z[0] / STEPS..=z[1] / STEPS {
                for column in x[0] / STEPS..=x[1] / STEPS {
                    let index = (row * size[0] + column) as usize;
                    let (bin, count) = (&mut filled[index], &mut counts[index]);
                    if usize::from(*count) == FAN {
                        bin.leaves[0] = Bin::CROWDED;
                        continue;
                    }
                    let inside = |[low, high]: [u32; 2], bin: u32| {
                        [low.saturating_sub(bin * STEPS), (bin * STEPS + STEPS - 1).saturating_sub(high)]
                            .map(|steps| steps as u8)
                    };
                    let ([left, right], [near, far]) = (inside(x, column), inside(z, row));
                    bin.boxes[usize::from(*count)] = u32::from_le_bytes([left, near, right, far]);
                    bin.leaves[usize::from(*count)] = leaf;
                    *count += 1;
                }
            }
        }
        bins.bins = filled;
        bins
    }

    /// Rounding is monotonic, so a point in a box is in the box's steps.
    #[inline(always)]
    fn steps(&self, axis: usize, at: f32) -> f32 {
        (at - self.origin[axis]) * self.steps_per_unit
    }

    /// The first and last step of a box along each axis, unless it lies beyond the bins.
    fn steps_over(&self, outline: [[f32; 2]; 2]) -> Option<[[u32; 2]; 2]> {
        let along = |k: usize| {
            let [low, high] = [outline[k][0] - crate::base::TINY, outline[k][1] + crate::base::TINY]
                .map(|at| self.steps(k, at));
            let last = self.size[k] * STEPS - 1;
            (high >= 0.0 && low < (last + 1) as f32).then(|| [low as u32, (high as u32).min(last)])
        };
        Some([along(0)?, along(1)?])
    }

    /// A point's bin, and a word from which a box can be subtracted without a borrow just if it holds the point.
    #[inline(always)]
    pub fn locate(&self, [x, z]: [f32; 2]) -> Option<(usize, u32)> {
        let [x, z] = [self.steps(0, x), self.steps(1, z)];
        let is_inside = x >= 0.0
            && z >= 0.0
            && x < (self.size[0] * STEPS) as i32 as f32
            && z < (self.size[1] * STEPS) as i32 as f32;
        is_inside.then(|| {
            let [x, z] = [x, z].map(|steps| steps as i32 as u32);
            let within = (x % STEPS) | ((z % STEPS) << 8);
            ((z / STEPS * self.size[0] + x / STEPS) as usize, within | ((within ^ 0x7f7f) << 16) | BORROWS)
        })
    }
}

/// The range that holds the bulk of some ranges. A few far or huge ones do not stretch it.
fn bulk_of(mut ranges: Vec<[f32; 2]>) -> [f32; 2] {
    let (skipped, last) = (ranges.len() / 64, ranges.len() - 1);
    let [all_low, all_high] = ranges.iter().fold(super::EMPTY, |all, &range| super::widened(all, range));
    let low = ranges.select_nth_unstable_by(skipped, |a, b| a[0].total_cmp(&b[0])).1[0];
    let high = ranges.select_nth_unstable_by(last - skipped, |a, b| a[1].total_cmp(&b[1])).1[1];
    let margin = (high - low) / 8.0;
    [(low - margin).max(all_low), (high + margin).min(all_high)]
}
