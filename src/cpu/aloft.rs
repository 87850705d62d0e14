//! Sifts out the short sweeps that stay well above a grid, as most of a walker's do.

use super::lines::BLOCK;
use super::slices::Sightings;
use crate::base::TINY;
use crate::kernel::arithmetic::half_to_the;
use crate::kernel::bearing::zone;
use crate::kernel::collide::is_in_range;
use crate::kernel::grid_tree::GridTree;
use crate::kernel::headroom::has_headroom;
use crate::kernel::lanes::{Kernel, Lanes, MAX_WIDTH, Mask};
use crate::kernel::search::Tree;
use crate::kernel::vector::Vector;
use crate::query::{Hit, NoHit, Segment};

/// Answers those, and has `cast` answer the rest.
pub(super) fn sift(
    tree: &GridTree,
    segments: &[Segment],
    answers: &mut Sightings,
    cast: &mut dyn FnMut(&[Segment], Sightings),
) {
    let (mut are_aloft, mut places, mut low) = ([false; BLOCK], [0; BLOCK], [Segment::default(); BLOCK]);
    let mut hits = [Hit::default(); BLOCK];
    for (first, segments) in (0..).step_by(BLOCK).zip(segments.chunks(BLOCK)) {
        are_aloft.fill(false);
        tree.isa.run(Sift { tree, segments, are_aloft: &mut are_aloft });
        let mut count = 0;
        for (index, (&segment, is_aloft)) in (first..).zip(segments.iter().zip(are_aloft)) {
            answers.set(index, NoHit::Clear.into());
            (places[count], low[count]) = (index, segment);
            count += usize::from(!is_aloft);
        }
        cast(&low[..count], Sightings::Hits(&mut hits[..count]));
        places.iter().zip(&hits[..count]).for_each(|(&index, &hit)| answers.set(index, hit));
    }
}

struct Sift<'a> {
    tree: &'a GridTree<'a>,
    segments: &'a [Segment],
    are_aloft: &'a mut [bool],
}

impl Kernel for Sift<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // With a share of the radius, this is more than a sweep's noise, and than any nudge.
        let (zero, margin) = (L::splat(0.0), L::splat(zone(self.tree.bounds(), 0.0)));
        for (segments, are_aloft) in
            self.segments.chunks_exact(L::WIDTH).zip(self.are_aloft.chunks_mut(L::WIDTH))
        {
            let mut pairs = [[[0.0; 2]; MAX_WIDTH]; 4];
            for (lane, segment) in segments.iter().enumerate() {
                let words: [[f32; 2]; 4] = bytemuck::must_cast(*segment);
                pairs.iter_mut().zip(words).for_each(|(pairs, pair)| pairs[lane] = pair);
            }
            let ([a, b], [c, radius]) = (L::load_pairs(&pairs[0]), L::load_pairs(&pairs[1]));
            let ([d, e], [f, is_ray]) = (L::load_pairs(&pairs[2]), L::load_pairs(&pairs[3]));
            let ends = [Vector([a, b, c]), Vector([d, e, f])];
            let is_sweep = L::splat(TINY).le(radius) & !L::has(is_ray.to_bits(), u32::MAX);
            let fall = (b - e).abs() * L::splat(half_to_the(16));
            let reach = (radius * L::splat(1.0 + half_to_the(10)) + fall) + margin;
            let is_aloft = is_sweep & is_in_range(ends[0]) & is_in_range(ends[1]);
            let bits = (is_aloft & has_headroom(self.tree.grid, ends, reach, zero)).bits();
            (0..).zip(are_aloft).for_each(|(lane, is_aloft)| *is_aloft = bits >> lane & 1 != 0);
        }
    }
}
