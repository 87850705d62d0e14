//! A block of searches that walk a mesh's hierarchy together, each nearest child first.
//!
//! In each round every search takes one node off its own stack. The branches are then visited in one loop and the
//! leaves in another, so nothing hangs on a guess at what comes next. The triangles that are left after a cheap test
//! fill the vectors of the exact one.

use super::pairs::{Pairs, first_lanes};
use super::sifting::{BLOCK, Each, Short, Sieve, Slots, sift};
use crate::index::{Child, FAN};
use crate::kernel::lanes::{Ints, Kernel, Lanes, Mask};
use crate::kernel::mesh_tree::{MeshTree, node_of};
use crate::kernel::search::{Boxes, Tree};

/// A search with this many nodes waiting goes on alone.
const STACK: usize = 32;

/// How far ahead of its use a branch is asked of the cache.
const LAG: usize = 6;

/// The low bits of a rank: one that says that a child is entered, and three that say which it is.
const TAG: u32 = 15;

/// A block of searches. Each is as a [`Search`](crate::kernel::search::Search).
pub(super) trait Searches: Sieve {
    /// Whether a box's key can be negative.
    const IS_SIGNED: bool;

    fn enter<L: Lanes>(&self, owner: usize, boxes: &Boxes<L>) -> (L::Mask, L);
    fn bounds<L: Lanes>(&self, owners: L::Int) -> L;
    /// Whether it pays to visit the nearest child first.
    fn wants_order(&self) -> bool;
    /// The exact test of a vector of triangles, each for its own search.
    fn test<L: Lanes>(&mut self, tree: &MeshTree, owners: L::Int, slots: L::Int, wanted: L::Mask);
    fn finish_alone(&mut self, tree: &MeshTree, owner: usize);
}

/// The nodes that a search has yet to visit, and their ranks. Of each branch's children, the nearest is on top.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
struct Stack {
    ranks: [u32; STACK + FAN],
    nodes: [u32; STACK + FAN],
}

/// In the lists of a crowd, an owner has the height of its stack above its own bits.
const HEIGHT_SHIFT: u32 = BLOCK.ilog2();

pub(super) struct Crowd {
    stacks: Each<Stack>,
    /// Of the children of the branches in this round.
    all_ranks: Each<[u32; FAN]>,
    /// Those that are ready for their next node.
    walking: Short,
    branches: Short,
    leaves: Short,
    slots: Slots,
}

impl Crowd {
    pub const EMPTY: Self = Self {
        stacks: [Stack { ranks: [0; _], nodes: [0; _] }; _],
        all_ranks: [[0; _]; _],
        walking: Pairs::EMPTY,
        branches: Pairs::EMPTY,
        leaves: Pairs::EMPTY,
        slots: Pairs::EMPTY,
    };

    /// Adds some of the searches from `at` on to the next walk.
    #[inline(always)]
    pub fn enlist<L: Lanes>(&mut self, at: usize, wanted: L::Mask) {
        self.branches.extend_each::<L>(
            wanted,
            L::lane_numbers() + L::Int::splat(at as u32),
            L::Int::splat(Child::ROOT.0),
        );
    }

    pub fn walk(&mut self, tree: &MeshTree, searches: &mut impl Searches) {
        while self.branches.count + self.walking.count > 0 {
            tree.isa.run_narrow(Visit(*tree, self, searches));
            tree.isa.run(Test(*tree, self, searches));
            tree.isa.run(Take(self, searches));
        }
        tree.isa.run(Test(*tree, self, searches));
    }
}

/// An integer under 2³¹ that does not fall as a key rises.
#[inline(always)]
fn rank_of<L: Lanes, S: Searches>(key: L) -> L::Int {
    let (bits, int) = (key.to_bits(), L::Int::splat);
    if S::IS_SIGNED {
        (bits ^ ((int(0) - (bits >> int(31))) >> int(1)) ^ int(1 << 31)) >> int(1)
    } else {
        bits & int(!0 >> 1)
    }
}

struct Visit<'a, S>(MeshTree<'a>, &'a mut Crowd, &'a mut S);

impl<S: Searches> Kernel for Visit<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self(tree, Crowd { stacks, all_ranks, walking, branches, leaves, slots }, searches), int) =
            (self, L::Int::splat);
        // Two short loops, since the processor overlaps more turns of each than it would of one long one.
        let count = branches.take_count().min(BLOCK);
        for (index, ranks) in all_ranks[..count].iter_mut().enumerate() {
            if tree.outgrows_cache() {
                tree.prefetch_branch(Child(branches.get((index + LAG).min(count - 1)).1));
            }
            let (owner, branch) = branches.get(index);
            for first in (0..FAN).step_by(L::WIDTH) {
                let (is_entered, key) =
                    searches.enter(owner % BLOCK, &tree.boxes::<L>(node_of(Child(branch)), first));
                let rank =
                    (rank_of::<L, S>(key) & int(!TAG)) + (L::lane_numbers() + int((FAN + first) as u32));
                L::from_bits(rank).zeroed(!is_entered).to_bits().store(&mut ranks[first..]);
            }
        }
        let wants_order = searches.wants_order();
        for (index, ranks) in all_ranks[..count].iter().enumerate() {
            let (owner, branch) = branches.get(index);
            let (height, mut entered, mut packed) = ((owner >> HEIGHT_SHIFT) % STACK, 0, [0; 2 * FAN]);
            for first in (0..FAN).step_by(L::WIDTH) {
                let bits = L::has(L::Int::load(&ranks[first..]), FAN as u32).bits();
                if !wants_order {
                    L::compress(L::Int::load(&ranks[first..]), bits, &mut packed[entered..]);
                }
                entered += bits.count_ones() as usize;
            }
            let ranks = if wants_order { L::sorted(*ranks) } else { packed.as_chunks().0[0] };
            let (stack, children) = (
                &mut stacks[owner % BLOCK],
                bytemuck::must_cast(tree.branch(Child(branch).place()).children),
            );
            stack.ranks[height..].as_chunks_mut().0[0] = ranks;
            stack.nodes[height..].as_chunks_mut().0[0] = L::picked(children, ranks);
            if height + entered <= STACK {
                walking.push(owner + (entered << HEIGHT_SHIFT));
            } else {
                searches.finish_alone(&{ tree }, owner % BLOCK);
            }
        }
        sift::<L>(tree, searches, leaves, slots);
    }
}

/// Takes the topmost node off each stack. If it is no longer of interest, that search just misses the round.
struct Take<'a, S>(&'a mut Crowd, &'a S);

impl<S: Searches> Kernel for Take<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self(Crowd { stacks, walking, branches, leaves, .. }, searches), int) = (self, L::Int::splat);
        let (words, count): (&[f32], _) = (bytemuck::must_cast_slice(stacks), walking.take_count());
        for at in (0..count).step_by(L::WIDTH) {
            let owners = walking.load::<L>(at)[0] - int(1 << HEIGHT_SHIFT);
            let owner = owners & int(BLOCK as u32 - 1);
            let top = owner * int(size_of::<Stack>() as u32 / 4) + (owners >> int(HEIGHT_SHIFT));
            let (rank, node) =
                (L::gather(words, top).to_bits(), L::gather(&words[STACK + FAN..], top).to_bits());
            let bound = searches.bounds::<L>(owner);
            let mut goes_on = first_lanes::<L>(count - at) & !L::has(owners, 1 << 31);
            if !S::IS_SIGNED {
                goes_on = goes_on & L::splat(0.0).le(bound);
            }
            let matters = goes_on & !L::has(rank_of::<L, S>(bound) - (rank & int(!TAG)), 1 << 31);
            let is_branch = matters & !L::has(node, Child::LEAF);
            branches.extend_each::<L>(is_branch, owners, node);
            leaves.extend_each::<L>(matters & !is_branch, owner, node);
            walking.extend_each::<L>(goes_on & !is_branch, owners, node);
        }
    }
}

/// Tests the triangles that wait. Until the end, it leaves those that do not fill a vector.
struct Test<'a, S>(MeshTree<'a>, &'a mut Crowd, &'a mut S);

impl<S: Searches> Kernel for Test<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(tree, Crowd { slots, walking, .. }, searches) = self;
        let count = slots.due::<L>(walking.count == 0);
        for at in (0..count).step_by(L::WIDTH) {
            let [owners, places] = slots.load::<L>(at);
            searches.test::<L>(&tree, owners, places, first_lanes::<L>(count - at));
        }
        slots.keep_from::<L>(count);
    }
}
