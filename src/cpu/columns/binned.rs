//! The way of columns through the bins.

use std::hint::select_unpredictable;

use super::Columns;
use crate::base::TINY;
use crate::cpu::pairs::first_lanes;
use crate::cpu::sifting::{BLOCK, Each, Short};
use crate::index::{Bins, Child, Entry, FAN};
use crate::kernel::bins::{Spot, depth_of, meeting_entries, place};
use crate::kernel::grid::whole;
use crate::kernel::lanes::{Ints, Kernel, Lanes, Mask, Records, prefetch};
use crate::kernel::mesh_tree::MeshTree;
use crate::kernel::search::{NOWHERE, Tree};
use crate::kernel::vector::{Vector, each_axis};

/// How far ahead of its use a bin is asked of the cache.
const LAG: usize = 12;

/// Sends each column to the entries of its bin that it meets, or to the root.
pub(super) struct Locate<'a> {
    pub tree: MeshTree<'a>,
    pub bins: Option<&'a Bins>,
    pub columns: &'a mut Columns,
    pub count: usize,
}

impl Kernel for Locate<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self {
            tree,
            bins,
            columns: Columns { positions, windows, binned, pending, spots, branches, .. },
            count,
        } = self;
        let [low, high] = tree.bounds();
        let (low, high) = (Vector::<L>::splat(low.0).0, Vector::<L>::splat(high.0).0);
        if let Some(bins) = bins.filter(|_| tree.outgrows_cache()) {
            for at in (0..count.min(BLOCK)).step_by(L::WIDTH) {
                let (_, bin, _) = place(bins, [L::load(&positions[0][at..]), L::load(&positions[2][at..])]);
                bin.lanes().iter().for_each(|&bin| prefetch(&bins.starts, bin as usize, 1));
            }
        }
        for at in (0..count.min(BLOCK)).step_by(L::WIDTH) {
            let (x, z) = (L::load(&positions[0][at..]), L::load(&positions[2][at..]));
            let Vector([bottom, top, sill]) =
                each_axis!(k => L::load(&[&windows.bottom, &windows.top, &windows.sill][k][at..]));
            let is_over = (low[0] - x).max(x - high[0]).max((low[2] - z).max(z - high[2])).le(L::splat(TINY));
            let mut wanted = is_over
                & low[1].max(bottom).le(high[1].min(top))
                & sill.le(high[1])
                & first_lanes::<L>(count - at);
            let owners = L::lane_numbers() + L::Int::splat(at as u32);
            if let Some(bins) = bins.filter(|_| wanted.bits() != 0) {
                let spot = Spot::new(bins, [x, z]);
                spot.count.store(&mut spots.counts[at..]);
                spot.sides(bins, [bottom, top]).store(&mut spots.in_window[at..]);
                spot.sides(bins, [sill, L::splat(NOWHERE)]).store(&mut spots.over_sill[at..]);
                binned.extend_each::<L>(wanted & spot.is_listed, owners, spot.first);
                wanted = wanted & !spot.is_listed;
            }
            branches.extend_each::<L>(wanted, owners, L::Int::splat(Child::ROOT.0));
        }

        let Some(Bins { entries, .. }) = bins else { return };
        let count = binned.take_count().min(BLOCK);
        let opening = Open {
            entries,
            binned,
            count,
            spots,
            tops: &mut windows.top,
            pending,
            is_far: tree.outgrows_cache(),
        };
        // A wider vector would reach into one more line of memory.
        if opening.is_far {
            tree.isa.run_narrow(opening)
        } else {
            opening.run::<L>()
        }
        for at in (0..count).step_by(L::WIDTH) {
            let ([owners, first], bits) = (binned.load::<L>(at), L::Int::load(&pending[at..]));
            keep::<L>(
                binned,
                pending,
                L::has(bits, u32::MAX) & first_lanes::<L>(count - at),
                [owners, first, bits],
            );
        }
    }
}

/// For each column, the number of entries in its bin, and its [sides](Spot::sides).
pub(super) struct Spots {
    counts: Each<u32>,
    in_window: Each<u32>,
    over_sill: Each<u32>,
}

impl Spots {
    pub const EMPTY: Self = Self { counts: [0; _], in_window: [0; _], over_sill: [0; _] };
}

/// Finds which entries of its bin each column meets.
struct Open<'a> {
    entries: &'a [Entry],
    binned: &'a Short,
    count: usize,
    spots: &'a Spots,
    tops: &'a mut Each,
    pending: &'a mut [u32],
    /// Whether the entries are unlikely to be in the cache.
    is_far: bool,
}

impl Kernel for Open<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { entries, binned, count, spots, tops, pending, is_far } = self;
        for (index, pending) in pending[..count].iter_mut().enumerate() {
            if is_far {
                prefetch(entries, binned.get(index + LAG).1 as usize, FAN + 1);
            }
            let (owner, first) = binned.get(index);
            let (owner, usual) = (owner % BLOCK, if is_far { 8 } else { 16 });
            let sides = [spots.in_window[owner], spots.over_sill[owner]];
            let [met, over] =
                meeting_entries::<L, 2>(&entries[first as usize..], spots.counts[owner], usual, sides);
            *pending = select_unpredictable(over != 0, met, 0);
            // Then there is no roof to look for either.
            tops[owner] =
                f32::from_bits(select_unpredictable(over != 0, tops[owner].to_bits(), NOWHERE.to_bits()));
        }
    }
}

#[inline(always)]
fn keep<L: Lanes>(
    binned: &mut Short,
    pending: &mut [u32],
    wanted: L::Mask,
    [owners, first, bits]: [L::Int; 3],
) {
    L::compress(bits, wanted.bits(), &mut pending[binned.count..]);
    binned.extend_each::<L>(wanted, owners, first);
}

/// Takes the highest entry that each column has left, unless its floor is higher still.
pub(super) struct TakeEntries<'a>(pub &'a Bins, pub &'a mut Columns);

impl Kernel for TakeEntries<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self(bins, Columns { nearest, binned, pending, leaves, slots, .. }), int) =
            (self, L::Int::splat);
        let (words, count) = (bytemuck::must_cast_slice(&bins.entries), binned.take_count());
        for at in (0..count).step_by(L::WIDTH) {
            let ([owners, first], bits) = (binned.load::<L>(at), L::Int::load(&pending[at..]));
            let [sides, child, ..] =
                Records::<L, 4>::new(words, (first + L::lowest_bit(bits)) << int(1)).quads::<0>();
            let floor = L::splat(0.0) - L::gather(&nearest[0].keys, owners);
            let matters = whole::<L>(sides.to_bits() >> int(24)).le(depth_of(bins, floor))
                & first_lanes::<L>(count - at);
            let (rest, child) = (bits & (bits - int(1)), child.to_bits());
            keep::<L>(binned, pending, matters & L::has(rest, u32::MAX), [owners, first, rest]);

            // One or two triangles are not worth sifting.
            let (is_long, slot) = (L::has(child, 0b110), child >> int(4));
            leaves.extend_each::<L>(matters & is_long, owners, child);
            slots.extend_each::<L>(matters & !is_long, owners, slot);
            slots.extend_each::<L>(matters & !is_long & L::has(child, 1), owners, slot + int(1));
        }
    }
}
