//! Halves work until the pieces are small, and lets rayon's threads take them.

use std::ops::Range;

use super::Cpu;
use crate::base::{Subnormals, fork};

/// Work that can be cut in two.
pub(crate) trait Split: Send + Sized {
    fn items(&self) -> usize;
    fn split_at(self, middle: usize) -> (Self, Self);
}

impl Cpu {
    pub fn threads(self) -> usize {
        #[cfg(feature = "threads")]
        if self.threaded {
            return rayon::current_num_threads();
        }
        1
    }

    /// Runs `work` in pieces of at least `grain` items.
    pub fn for_each<W: Split>(self, work: W, grain: usize, run: impl Fn(W) + Sync) {
        self.reduce(work, grain, &run, &|(), ()| ());
    }

    /// The same, merging the results of earlier pieces with those of later ones.
    pub fn reduce<W: Split, R: Send>(
        self,
        work: W,
        grain: usize,
        run: &(impl Fn(W) -> R + Sync),
        merge: &(impl Fn(R, R) -> R + Sync),
    ) -> R {
        if !self.threaded || work.items() < 2 * grain {
            let _mode = Subnormals::kept();
            return run(work);
        }
        let middle = work.items() / grain / 2 * grain;
        let (earlier, later) = work.split_at(middle);
        let (earlier, later) =
            fork(true, || self.reduce(earlier, grain, run, merge), || self.reduce(later, grain, run, merge));
        merge(earlier, later)
    }
}

impl<T: Sync> Split for &[T] {
    fn items(&self) -> usize {
        self.len()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        <[T]>::split_at(self, middle)
    }
}

impl<T: Send> Split for &mut [T] {
    fn items(&self) -> usize {
        self.len()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        self.split_at_mut(middle)
    }
}

impl Split for Range<usize> {
    fn items(&self) -> usize {
        self.end - self.start
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        (self.start..self.start + middle, self.start + middle..self.end)
    }
}

/// Two pieces of work of one length, cut alike.
impl<A: Split, B: Split> Split for (A, B) {
    fn items(&self) -> usize {
        self.0.items()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        let (a, b) = (self.0.split_at(middle), self.1.split_at(middle));
        ((a.0, b.0), (a.1, b.1))
    }
}
