//! The paths of a block of casts, an array for each number.

use crate::base::{MAX_MAGNITUDE, TINY};
use crate::kernel::cast::{FARTHEST_START, end_clearance};
use crate::kernel::lanes::Lanes;
use crate::kernel::ray::Line;
use crate::kernel::sweep::FAR;
use crate::kernel::vector::{Vector, each_axis};
use crate::query::Segment;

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

/// A vector of casts, as [`cast`](crate::kernel::cast::cast) sees them before any nudge.
pub(super) struct Launch<L: Lanes> {
    pub from: Vector<L>,
    pub aim: Vector<L>,
    pub radius: L,
    pub line: Line<L>,
    /// The s at which each ends.
    pub bound: L,
    /// How much more room its end needs than its start.
    pub end_clearance: L,
    pub is_valid: L::Mask,
    pub is_ray: L::Mask,
    pub is_sphere: L::Mask,
    pub is_slanted: L::Mask,
}

impl<L: Lanes> Launch<L> {
    /// Lanes past the end are points that go nowhere.
    #[inline(always)]
    pub fn load(segments: &[Segment]) -> Self {
        let (zero, words): (_, &[[[f32; 4]; 2]]) = (L::splat(0.0), bytemuck::must_cast_slice(segments));
        let [x, y, z, radius] = L::load_quads(|lane| words.get(lane).unwrap_or(&[[0.0; 4]; 2])[0]);
        let [a, b, c, is_ray] = L::load_quads(|lane| words.get(lane).unwrap_or(&[[0.0; 4]; 2])[1]);
        let (from, aim, is_ray) = (Vector([x, y, z]), Vector([a, b, c]), L::has(is_ray.to_bits(), u32::MAX));
        let [x, y, z] =
            each_axis!(k => from.0[k].abs().le(L::splat(FARTHEST_START)) & aim.0[k].is_finite()).0;
        let is_sphere = L::splat(TINY).le(radius) & radius.le(L::splat(MAX_MAGNITUDE));
        let is_valid = x & y & z & (radius.eq(zero) | is_sphere);

        let (start, end) = (from.flushed(), aim.flushed());
        let vector = Vector::select(is_ray, end, end - start);
        let line = Line::new(start, zero, vector);
        let bound = L::select(is_ray, L::splat(FAR), line.length.min(L::splat(FAR)));
        let is_slanted = zero.lt(line.heading.0[0].abs().max(line.heading.0[2].abs()));
        Self {
            from,
            aim,
            radius,
            line,
            bound,
            end_clearance: end_clearance(vector),
            is_valid,
            is_ray,
            is_sphere,
            is_slanted,
        }
    }
}
