//! The surfaces of a mesh over and under a block of positions.
//!
//! A lone search spends most of its time on branches that it mispredicts and memory that it waits for. Here each stage
//! runs over all the columns and sorts them into lists for the next, and the exact test fills its vectors with
//! triangles from different columns.

mod binned;

use binned::{Locate, Spots, TakeEntries};

use super::pairs::{Pairs, first_lanes};
use super::sifting::{BLOCK, Each, MOST_LEAVES, Nearest, Short, Sieve, Slots, sift};
use crate::index::{Child, FAN, MAX_DEPTH};
use crate::kernel::arithmetic::flush;
use crate::kernel::column::{height_at, is_pierced};
use crate::kernel::cover::may_cover;
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, Mask, lane_of};
use crate::kernel::mesh_tree::{MeshTree, node_of};
use crate::kernel::search::{Boxes, Bracket, NOWHERE, Tree, lanes_of};
use crate::kernel::vector::{Vector, each_axis};

/// So many branches are visited together. Taking the latest keeps the list of them short.
const STRIDE: usize = 16;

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
    spots: Spots,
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
        spots: Spots::EMPTY,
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

/// Takes the columns in the tree down to some leaves, and those to their triangles.
struct Descend<'a>(MeshTree<'a>, &'a mut Columns);

impl Kernel for Descend<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(tree, Columns { positions, windows, nearest, branches, leaves, slots, .. }) = self;
        while branches.count > 0 && leaves.count + FAN * STRIDE <= MOST_LEAVES {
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
        let Self(tree, Columns { positions, nearest, binned, branches, slots, .. }) = self;
        let count = slots.due::<L>(binned.count + branches.count == 0);
        let mut asked = if tree.outgrows_cache() { 0 } else { count };
        for at in (0..count).step_by(L::WIDTH) {
            while asked < count.min(at + 3 * MAX_WIDTH) {
                tree.prefetch_slot(slots.get(asked).1);
                asked += 1;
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
        slots.keep_from::<L>(count);
    }
}
