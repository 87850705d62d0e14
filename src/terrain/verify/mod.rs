//! Checks results against the CPU's bits and the f64 reference.

mod heights;
mod limit;
mod searches;
mod surface;
mod words;

use std::ops::Range;
use std::time::Duration;

pub(crate) use surface::{Expected, check_surface};
pub(crate) use words::compare;

use crate::cpu::Cpu;
use crate::query::{Mismatch, Report};
use crate::reference::Deviation;

/// About this many results of a batch are checked under [`Verify::Sample`].
const SAMPLE: usize = 4096;

const GRAIN: usize = 1024;

/// How much of each batch is checked against the CPU's bits and the f64 [`reference`](crate::reference).
///
/// A failure is an [`Error`](crate::Error) whose [`report`](crate::Error::report) names the first result that differs. Adapters take a
/// self-test when they are opened, whatever is chosen here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verify {
    /// Nothing.
    #[default]
    Off,
    /// A few thousand results, spread evenly from the first to the last.
    Sample,
    /// Every result. This costs far more than computing them.
    Full,
}

/// The indices that are checked.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    count: usize,
    stride: usize,
}

impl Selection {
    fn len(self) -> usize {
        if self.count == 0 { 0 } else { (self.count - 1).div_ceil(self.stride) + 1 }
    }

    pub fn index(self, nth: usize) -> usize {
        (nth * self.stride).min(self.count - 1)
    }
}

impl Verify {
    /// Lets `check` report on ranges of the selection from `count` results.
    pub(crate) fn check(
        self,
        cpu: Cpu,
        count: usize,
        check: impl Fn(Selection, Range<usize>) -> Report + Sync,
    ) -> Report {
        let selection = match self {
            Self::Off => return Report::default(),
            // An odd stride visits every lane of a vector and of a workgroup.
            Self::Sample => Selection { count, stride: (count / SAMPLE) | 1 },
            Self::Full => Selection { count, stride: 1 },
        };
        let merge = |mut earlier: Report, later| {
            earlier.absorb(later, 0);
            earlier
        };
        cpu.reduce(0..selection.len(), GRAIN, &|range| check(selection, range), &merge)
    }
}

/// A browser has no clock that `std` can read.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = cfg!(not(target_family = "wasm")).then(std::time::Instant::now);
    (work(), started.map(|started| started.elapsed()).unwrap_or_default())
}

impl Report {
    /// Counts one result. `deviation` is `None` if it is wrong outright.
    pub(crate) fn count(&mut self, deviation: Option<Deviation>, describe: impl FnOnce() -> Mismatch) {
        self.checked += 1;
        if let Some(deviation) = deviation {
            self.worst_error = self.worst_error.max(deviation.error);
            self.worst_share_of_bound = self.worst_share_of_bound.max(deviation.share_of_bound());
        }
        if !deviation.is_some_and(Deviation::is_within_bound) {
            self.mismatches += 1;
            self.first_mismatch.get_or_insert_with(describe);
        }
    }
}
