//! What the searches of a mesh in blocks share: the size of a block, and the way from leaves to single triangles.

use super::pairs::Pairs;
use crate::index::{Child, FAN};
use crate::kernel::lanes::{Ints, Lanes, MAX_WIDTH, Mask};
use crate::kernel::mesh_tree::{MeshTree, found_in, node_of};
use crate::kernel::search::{Found, Tree};
use crate::kernel::vector::Vector;

pub(super) const BLOCK: usize = 128;

pub(super) type Each<T = f32> = [T; BLOCK];

/// Room for a pair or two for each query.
pub(super) type Short = Pairs<{ 2 * BLOCK + MAX_WIDTH }>;

/// Room for all the triangles of [`MOST_LEAVES`], and for a short list besides.
pub(super) type Slots = Pairs<{ 2 * FAN * BLOCK + MAX_WIDTH }>;

/// The most that are sifted at once.
pub(super) const MOST_LEAVES: usize = BLOCK + BLOCK / 2;

/// How far ahead of its use a leaf is asked of the cache.
const LAG: usize = 4;

/// The best triangle that each query has been offered.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Nearest {
    pub keys: Each,
    triangles: Each<u32>,
    pub slots: Each<u32>,
}

impl Nearest {
    pub const EMPTY: Self = Self { keys: [0.0; _], triangles: [0; _], slots: [0; _] };

    /// Returns whether it was taken. Mostly it is the first, so the branch is foreseen.
    #[inline(always)]
    pub fn offer(&mut self, owner: usize, key: f32, triangle: u32, slot: u32) -> bool {
        let is_better =
            key < self.keys[owner] || (key == self.keys[owner] && triangle < self.triangles[owner]);
        if is_better {
            (self.keys[owner], self.triangles[owner], self.slots[owner]) = (key, triangle, slot);
        }
        is_better
    }

    #[inline(always)]
    pub fn found(&self, owner: usize) -> Found {
        found_in(self.slots[owner], self.keys[owner], self.triangles[owner])
    }
}

/// A cheap and generous test of triangles, for each query of a block.
pub(super) trait Sieve {
    fn keeps<L: Lanes>(&self, owner: usize, corners: [Vector<L>; 3]) -> L::Mask;
}

/// Empties `leaves` into `slots`.
#[inline(always)]
pub(super) fn sift<L: Lanes>(tree: MeshTree, sieve: &impl Sieve, leaves: &mut Short, slots: &mut Slots) {
    // In one loop, each turn would wait to know where the last one's output ends.
    let (count, mut kept) = (leaves.take_count(), [0u8; MOST_LEAVES]);
    for (index, kept) in kept[..count].iter_mut().enumerate() {
        if tree.outgrows_cache() {
            tree.prefetch_leaf(Child(leaves.get((index + LAG).min(count - 1)).1));
        }
        let (owner, leaf) = leaves.get(index);
        let (leaf, mut bits) = (node_of(Child(leaf)).place, 0);
        for first in (0..FAN).step_by(L::WIDTH) {
            bits |= sieve.keeps(owner % BLOCK, tree.triangles::<L>(leaf, first).corners).bits() << first;
        }
        *kept = (bits & ((1 << leaf[1]) - 1)) as u8;
    }
    for (index, &kept) in kept[..count].iter().enumerate() {
        let (owner, leaf) = leaves.get(index);
        for first in (0..FAN).step_by(L::WIDTH) {
            let places = L::lane_numbers() + L::Int::splat((Child(leaf).place() + first) as u32);
            slots.extend::<L>(u32::from(kept) >> first & ((1 << L::WIDTH) - 1), owner, places);
        }
    }
}
