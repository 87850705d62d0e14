//! From a column to the entries of its bin that it may meet.

use super::arithmetic::clamp;
use super::grid::integer;
use super::lanes::{Ints, Lanes, Mask, Records};
use crate::index::{BORROWS, Bins, CROWDED, DEPTHS, Entry, FAN, MOST_ENTRIES, STEPS};

/// Where a column lies among the bins.
pub(crate) struct Spot<L: Lanes> {
    /// Else it must take the tree.
    pub is_listed: L::Mask,
    /// Its bin's entries.
    pub first: L::Int,
    pub count: L::Int,
    within: L::Int,
}

impl<L: Lanes> Spot<L> {
    #[inline(always)]
    pub fn new(bins: &Bins, point: [L; 2]) -> Self {
        let ((is_inside, bin, within), int) = (place(bins, point), L::Int::splat);
        let [start, end, ..] =
            Records::<L, 4>::new(bytemuck::must_cast_slice(&bins.starts), bin).quads::<0>();
        let (start, end) = (start.to_bits(), end.to_bits());
        Self {
            is_listed: is_inside & !L::has(start, CROWDED),
            first: start & int(!CROWDED),
            count: (end - start) & int(!CROWDED),
            within,
        }
    }

    /// A word from which a box can be subtracted without a borrow just if the column meets it between two heights.
    #[inline(always)]
    pub fn sides(&self, bins: &Bins, [bottom, top]: [L; 2]) -> L::Int {
        let (bottom, top) = (integer(depth_of(bins, bottom).floor()), integer(depth_of(bins, top).floor()));
        let int = L::Int::splat;
        let heights = ((top ^ int(DEPTHS - 1)) << int(16)) + (bottom << int(24));
        self.within + ((self.within ^ int(0x77)) << int(8)) + heights + int(BORROWS)
    }
}

/// Whether each point is among the bins, its bin if so, and its steps along x and z within that, in a nibble each.
#[inline(always)]
pub(crate) fn place<L: Lanes>(Bins { lattice, .. }: &Bins, [x, z]: [L; 2]) -> (L::Mask, L::Int, L::Int) {
    let (zero, int, ends) = (L::splat(0.0), L::Int::splat, (lattice.size * STEPS).as_vec2());
    let x = (x - L::splat(lattice.origin.x)) * L::splat(lattice.scale.x);
    let z = (z - L::splat(lattice.origin.z)) * L::splat(lattice.scale.z);
    let is_inside = zero.le(x) & zero.le(z) & x.lt(L::splat(ends.x)) & z.lt(L::splat(ends.y));
    let (x, z) = (integer(x.zeroed(!is_inside).floor()), integer(z.zeroed(!is_inside).floor()));
    let bin = (z >> int(STEPS.ilog2())) * int(lattice.size.x) + (x >> int(STEPS.ilog2()));
    (is_inside, bin, (x & int(STEPS - 1)) + ((z & int(STEPS - 1)) << int(4)))
}

/// An entry whose top is deeper than this lies wholly under the height.
#[inline(always)]
pub(crate) fn depth_of<L: Lanes>(bins: &Bins, height: L) -> L {
    let depth = (height - L::splat(bins.lattice.origin.y)) * L::splat(bins.lattice.scale.y);
    clamp(depth, L::splat(0.0), L::splat((DEPTHS - 1) as f32))
}

/// For each of some columns' `sides`, a bit for each of the first `count` entries whose box it meets. It
/// looks at `usual` entries in any case, so that the branch is foreseen.
#[inline(always)]
pub(crate) fn meeting_entries<L: Lanes, const N: usize>(
    entries: &[Entry],
    count: u32,
    usual: u32,
    sides: [u32; N],
) -> [u32; N] {
    let (entries, mut bits) = (bytemuck::must_cast_slice(&entries[..MOST_ENTRIES as usize]), [0; N]);
    for at in (0..entries.len()).step_by(L::WIDTH) {
        if at % FAN == 0 && count.max(usual) as usize <= at {
            break;
        }
        let boxes = L::load_pairs(&entries[at..])[0].to_bits();
        for k in 0..N {
            let is_apart = L::has((L::Int::splat(sides[k]) - boxes) ^ L::Int::splat(BORROWS), BORROWS);
            bits[k] |= (!is_apart).bits() << at;
        }
    }
    bits.map(|bits| bits & ((1u64 << (count % 64)) - 1) as u32)
}
