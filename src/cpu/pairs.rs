//! Lists of work that are filled without a branch.

use crate::kernel::lanes::{Ints, Lanes, MAX_WIDTH, Mask};

/// Pairs of a query in a block and a node or a slot. Beyond its count lies whatever was put there before.
///
/// `ROOM` is a power of two, and a vector that may overhang. Indices wrap at the former, which spares their checks.
pub(super) struct Pairs<const ROOM: usize> {
    owners: [u32; ROOM],
    places: [u32; ROOM],
    pub count: usize,
}

impl<const ROOM: usize> Pairs<ROOM> {
    pub const EMPTY: Self = Self { owners: [0; _], places: [0; _], count: 0 };
    const MOST: usize = ROOM - MAX_WIDTH;

    inline! {
        pub fn get(&self, index: usize) -> (usize, u32) { (self.owners[index % Self::MOST] as usize, self.places[index % Self::MOST]) }
        /// Adds an owner whose place does not matter.
        pub fn push(&mut self, owner: usize) { (self.owners[self.count % Self::MOST], self.count) = (owner as u32, self.count + 1) }
        /// Empties it, and returns the count. The pairs can still be read until they are written over.
        pub fn take_count(&mut self) -> usize { std::mem::take(&mut self.count).min(Self::MOST) }
    }

    /// The owners and the places from `at` on.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> [L::Int; 2] {
        [L::Int::load(&self.owners[at % Self::MOST..]), L::Int::load(&self.places[at % Self::MOST..])]
    }

    /// Adds the places in the lanes whose bits are set, all for one owner.
    #[inline(always)]
    pub fn extend<L: Lanes>(&mut self, bits: u32, owner: usize, places: L::Int) {
        let count = self.count;
        L::Int::splat(owner as u32).store(&mut self.owners[count % Self::MOST..]);
        L::compress(places, bits, &mut self.places[count % Self::MOST..]);
        self.count = count + bits.count_ones() as usize;
    }

    /// The same with an owner for each lane.
    #[inline(always)]
    pub fn extend_each<L: Lanes>(&mut self, wanted: L::Mask, owners: L::Int, places: L::Int) {
        let (count, bits) = (self.count, wanted.bits());
        L::compress(owners, bits, &mut self.owners[count % Self::MOST..]);
        L::compress(places, bits, &mut self.places[count % Self::MOST..]);
        self.count = count + bits.count_ones() as usize;
    }

    /// How many pairs to work on: whole vectors of them, or at the end all.
    #[inline(always)]
    pub fn due<L: Lanes>(&self, is_at_end: bool) -> usize {
        if is_at_end { self.count } else { self.count / L::WIDTH * L::WIDTH }.min(Self::MOST)
    }

    /// Keeps only the pairs from `at` on, which fit in a vector.
    #[inline(always)]
    pub fn keep_from<L: Lanes>(&mut self, at: usize) {
        let [owners, places] = self.load::<L>(at);
        owners.store(&mut self.owners);
        places.store(&mut self.places);
        self.count = self.count.saturating_sub(at);
    }
}

/// The first `count` lanes, or all.
#[inline(always)]
pub(super) fn first_lanes<L: Lanes>(count: usize) -> L::Mask {
    L::has(L::lane_numbers() - L::Int::splat(count as u32), 1 << 31)
}
