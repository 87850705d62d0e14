//! The surfaces of a mesh over and under a block of positions.
//!
//! A lone search spends most of its time on branches that it mispredicts and memory that it waits for. Here each stage
//! runs over all the columns and sorts them into lists for the next, and the exact test fills its vectors with
//! triangles from different columns.

use std::hint::select_unpredictable;

use super::pairs::{Pairs, first_lanes};
use super::sifting::{BLOCK, Each, Nearest, Short, Sieve, Slots, sift};
use crate::base::TINY;
use crate::index::{Bins, Child, Entry, FAN, MAX_DEPTH};
use crate::kernel::arithmetic::flush;
use crate::kernel::bins::{Spot, depth_of, meeting_entries};
use crate::kernel::column::{height_at, is_pierced};
use crate::kernel::cover::may_cover;
use crate::kernel::grid::whole;
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, Mask, Records, lane_of, prefetch};
use crate::kernel::mesh_tree::{MeshTree, node_of};
use crate::kernel::search::{Boxes, Bracket, NOWHERE, Tree, lanes_of};
use crate::kernel::vector::{Vector, each_axis};

/// So many branches are visited together. Taking the latest keeps the list of them short.
const STRIDE: usize = 16;

/// How far ahead of its use a bin is asked of the cache.
const LAG: usize = 12;

/// The heights at which some columns are of interest.
pub(super) struct Window<L> {
    /// Between these nothing is missed. What lies beyond may or may not be found.
    pub bottom: L,
    pub top: L,
    /// A column with nothing at this height or above need not be searched at all.
    pub sill: L,
}

pub(super) struct Columns {
    /// x, the level that parts floors from roofs, and z.
    pub positions: [Each; 3],
    windows: Window<Each>,
    /// The floors, and the roofs.
    pub nearest: [Nearest; 2],
    /// For each column in a bin: its first entry, and a bit for each entry that it has yet to try.
    binned: Short,
    pending: [u32; BLOCK + MAX_WIDTH],
    branches: Pairs<{ FAN * STRIDE * MAX_DEPTH + MAX_WIDTH }>,
    leaves: Short,
    slots: Slots,
}

impl Columns {
    pub const EMPTY: Self = Self {
        positions: [[0.0; _]; _],
        windows: Window { bottom: [0.0; _], top: [0.0; _], sill: [0.0; _] },
        nearest: [Nearest::EMPTY; _],
        binned: Pairs::EMPTY,
        pending: [0; _],
        branches: Pairs::EMPTY,
        leaves: Pairs::EMPTY,
        slots: Pairs::EMPTY,
    };

    /// Sets up a vector of columns from `at` on. One that is not `wanted` finds nothing.
    #[inline(always)]
    pub fn place<L: Lanes>(
        &mut self,
        at: usize,
        Vector([x, y, z]): Vector<L>,
        window: Window<L>,
        wanted: L::Mask,
    ) {
        for (row, value) in self.positions.iter_mut().zip([flush(x), y, flush(z)]) {
            value.store(&mut row[at..]);
        }
        L::select(wanted, window.bottom, L::splat(NOWHERE)).store(&mut self.windows.bottom[at..]);
        L::select(wanted, window.top, L::splat(NOWHERE)).store(&mut self.windows.top[at..]);
        window.sill.store(&mut self.windows.sill[at..]);
        for nearest in &mut self.nearest {
            L::splat(NOWHERE).store(&mut nearest.keys[at..]);
        }
    }

    /// Searches the first `count`.
    pub fn search(&mut self, tree: &MeshTree, count: usize) {
        let bins = tree.index.bins_for(count);
        tree.isa.run(Locate { tree: *tree, bins, columns: self, count });
        while self.binned.count + self.branches.count > 0 {
            if let Some(bins) = bins.filter(|_| self.binned.count > 0) {
                tree.isa.run(TakeEntries(bins, self));
            }
            if self.branches.count + self.leaves.count > 0 {
                tree.isa.run_narrow(Descend(*tree, self));
            }
            tree.isa.run(Measure(*tree, self));
        }
    }

    /// The same for windows that are open below. If a column has no floor, it is also told whether it has a roof.
    #[inline(always)]
    pub fn search_down(&mut self, tree: &MeshTree, count: usize) {
        self.search(tree, count);
        let (mut is_any_left, highest, [floors, roofs]) = (false, tree.bounds()[1].0[1], &self.nearest);
        for (k, top) in self.windows.top[..count].iter_mut().enumerate() {
            let is_left = (floors.keys[k] == NOWHERE) & (roofs.keys[k] == NOWHERE) & (*top < highest);
            *top = if is_left { NOWHERE } else { -NOWHERE };
            is_any_left |= is_left;
        }
        if is_any_left {
            self.search(tree, count);
        }
    }

    #[inline(always)]
    pub fn bracket(&self, column: usize) -> Bracket {
        Bracket { floor: self.nearest[0].found(column), roof: self.nearest[1].found(column), ..Bracket::OPEN }
    }
}

/// Sends each column to the entries of its bin that it meets, or to the root.
struct Locate<'a> {
    tree: MeshTree<'a>,
    bins: Option<&'a Bins>,
    columns: &'a mut Columns,
    count: usize,
}

impl Kernel for Locate<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self {
            tree,
            bins,
            columns: Columns { positions, windows, binned, pending, branches, .. },
            count,
        } = self;
        let [low, high] = tree.bounds();
        let (low, high) = (Vector::<L>::splat(low.0).0, Vector::<L>::splat(high.0).0);
        let mut spots = Spots { counts: [0; _], in_window: [0; _], over_sill: [0; _] };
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
            spots: &spots,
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
struct Spots {
    counts: Each<u32>,
    in_window: Each<u32>,
    over_sill: Each<u32>,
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
struct TakeEntries<'a>(&'a Bins, &'a mut Columns);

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

/// Takes the columns in the tree down to some leaves, and those to their triangles.
struct Descend<'a>(MeshTree<'a>, &'a mut Columns);

impl Kernel for Descend<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(tree, Columns { positions, windows, nearest, branches, leaves, slots, .. }) = self;
        while branches.count > 0 && leaves.has_room(FAN * STRIDE) {
            let (count, mut visits) = (branches.count.min(STRIDE), [(0, Child::ROOT, 0); STRIDE]);
            branches.count -= count;
            for (index, visit) in (branches.count..).zip(&mut visits[..count]) {
                let (owner, branch) = branches.get(index);
                let (owner, mut bits) = (owner % BLOCK, 0);
                let window =
                    [Lanes::max(windows.bottom[owner], 0.0 - nearest[0].keys[owner]), windows.top[owner]];
                for first in (0..FAN).step_by(L::WIDTH) {
                    let boxes: Boxes<L> = tree.boxes(node_of(Child(branch)), first);
                    bits |= is_pierced(&boxes, [positions[0][owner], positions[2][owner]], window).bits()
                        << first;
                }
                *visit = (owner, Child(branch), bits);
            }
            for &(owner, branch, bits) in &visits[..count] {
                for first in (0..FAN).step_by(L::WIDTH) {
                    let children = L::Int::load(bytemuck::must_cast_slice(
                        &tree.branch(branch.place()).children[first..],
                    ));
                    let is_leaf = L::has(children, Child::LEAF);
                    branches.extend::<L>(bits >> first & (!is_leaf).bits(), owner, children);
                    leaves.extend::<L>(bits >> first & is_leaf.bits(), owner, children);
                }
            }
        }
        sift::<L>(tree, &FromAbove(positions), leaves, slots);
    }
}

struct FromAbove<'a>(&'a [Each; 3]);

impl Sieve for FromAbove<'_> {
    #[inline(always)]
    fn keeps<L: Lanes>(&self, owner: usize, corners: [Vector<L>; 3]) -> L::Mask {
        let (x, z) = (L::splat(self.0[0][owner]), L::splat(self.0[2][owner]));
        may_cover(each_axis!(k => [corners[k].0[0] - x, corners[k].0[2] - z]).0)
    }
}

/// Offers each column the heights of its waiting triangles.
struct Measure<'a>(MeshTree<'a>, &'a mut Columns);

impl Kernel for Measure<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(tree, Columns { positions, nearest, slots, .. }) = self;
        let count = slots.take_count();
        for at in (0..count).step_by(L::WIDTH) {
            if tree.outgrows_cache() {
                (at + L::WIDTH..count.min(at + 2 * L::WIDTH))
                    .for_each(|next| tree.prefetch_slot(slots.get(next).1));
            }
            let [owners, slots] = slots.load::<L>(at);
            let (corners, triangles) = tree.gather::<L>(slots);
            let Some((is_covered, heights)) =
                height_at(corners, [L::gather(&positions[0], owners), L::gather(&positions[2], owners)])
            else {
                continue;
            };
            let is_roof = L::gather(&positions[1], owners).lt(heights);
            let keys = L::select(is_roof, heights, L::splat(0.0) - heights).to_bits();
            let (offers, sides) = ([owners, keys, triangles, slots], is_roof.bits());
            for lane in lanes_of::<L>(is_covered & first_lanes::<L>(count - at)) {
                let [owner, key, triangle, slot] = lane_of(&offers, lane);
                nearest[sides as usize >> lane & 1].offer(
                    owner as usize % BLOCK,
                    f32::from_bits(key),
                    triangle,
                    slot,
                );
            }
        }
    }
}
