//! Shares out an array in which each pose, vertex, edge or patch owns a piece of one size.

use std::ops::Range;

use super::{Cpu, Split};

/// Fewer items than this are not worth handing to another thread.
const GRAIN: usize = 8192;

/// The output of consecutive poses, vertices, edges or patches, each of `each` items.
pub(super) struct Owners<W> {
    first: usize,
    each: usize,
    output: W,
}

impl<W: Split> Split for Owners<W> {
    fn items(&self) -> usize {
        self.output.items() / self.each
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        let Self { first, each, .. } = self;
        let (earlier, later) = self.output.split_at(middle * each);
        (Self { first, each, output: earlier }, Self { first: first + middle, each, output: later })
    }
}

impl<W: Split> Owners<W> {
    /// Their numbers, the size of each one's piece, and all the pieces.
    #[inline(always)]
    pub fn into_parts(self) -> (Range<u32>, usize, W) {
        (self.first as u32..(self.first + self.items()) as u32, self.each, self.output)
    }

    #[inline(always)]
    pub fn for_each(self, mut run: impl FnMut(u32, W)) {
        let (count, mut rest) = (self.items(), self.output);
        for owner in self.first..self.first + count {
            let own;
            (own, rest) = rest.split_at(self.each);
            run(owner as u32, own);
        }
    }
}

impl Cpu {
    /// A few points or quads are done before other threads have woken.
    pub(super) fn for_so_many(self, items: usize) -> Self {
        if items < 16 * GRAIN { self.single_threaded() } else { self }
    }

    pub(super) fn for_owners<W: Split>(self, output: W, each: usize, run: impl Fn(Owners<W>) + Sync) {
        if each > 0 {
            self.for_each(Owners { first: 0, each, output }, GRAIN.div_ceil(each), run);
        }
    }
}
