//! The paths of a block of casts, an array for each number.

use crate::kernel::lanes::Lanes;
use crate::kernel::ray::Line;
use crate::kernel::vector::{Vector, each_axis};

/// Many more than march at once, so that the lanes stay full.
pub(super) const BLOCK: usize = 512;

pub(super) type Each<T = f32> = [T; BLOCK];

pub(super) struct Lines {
    pub starts: [Each; 3],
    pub headings: [Each; 3],
    pub scales: Each,
    pub radii: Each,
    pub bounds: Each,
}

impl Lines {
    /// The lines with these numbers, their radii, and the s at which they end.
    #[inline(always)]
    pub fn gather<L: Lanes>(&self, numbers: L::Int) -> (Line<L>, L, L) {
        let start = each_axis!(k => L::gather(&self.starts[k], numbers));
        let heading = each_axis!(k => L::gather(&self.headings[k], numbers));
        let (scale, zero) = (L::gather(&self.scales, numbers), L::splat(0.0));
        let line = Line { start, heading, lift: zero, scale, length: zero };
        (line, L::gather(&self.radii, numbers), L::gather(&self.bounds, numbers))
    }
}
