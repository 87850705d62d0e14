//! Checks results against the CPU's bits and the f64 reference.

use std::ops::Range;
use std::time::Duration;

use crate::answer::Height;
use crate::batch::Batch;
use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::field::Heightfield;
use crate::kernel::lanes::Isa;
use crate::reference::{self, Deviation};
use crate::report::{Mismatch, Processor, Report};

/// About this many results of a batch are checked under [`Verify::Sample`].
const SAMPLE: usize = 4096;

const BLOCK: usize = 256;

/// How much of each batch is checked against the CPU's bits and the f64 [`reference`](crate::reference).
///
/// A failure is an [`Error`] whose [`report`](Error::report) names the first result that differs. Adapters take a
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
    /// Lets `check` report on ranges of the selection, and turns any mismatch into an error.
    pub(crate) fn run(
        self,
        cpu: Cpu,
        processor: Processor,
        count: usize,
        check: impl Fn(Selection, Range<usize>) -> Report + Sync,
    ) -> Result<Report> {
        let stride = match self {
            Self::Off => return Ok(Report { processor, ..Report::default() }),
            // An odd stride visits every lane of a vector and of a workgroup.
            Self::Sample => (count / SAMPLE) | 1,
            Self::Full => 1,
        };
        let selection = Selection { count, stride };
        let merge = |mut earlier: Report, later| {
            earlier.absorb(later, 0);
            earlier
        };
        let (report, checking_time) =
            timed(|| cpu.reduce(0..selection.len(), 4 * BLOCK, &|range| check(selection, range), &merge));
        let report = Report { processor, checking_time, ..report };
        if report.mismatches == 0 { Ok(report) } else { Err(Error::verification(report)) }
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

impl Cpu {
    /// The CPU path whose bits a result must have: the vectors check the GPU, and scalar code checks the vectors.
    pub(crate) fn witness_for(self, processor: Processor) -> Self {
        Self { isa: if processor == Processor::Cpu { Isa::SCALAR } else { self.isa }, threaded: false }
    }
}

pub(crate) fn check_heights(
    witness: Cpu,
    field: &Heightfield,
    batch: &Batch,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let kind = batch.normals.as_ref().map(|(kind, _)| *kind);
    let mut report = Report::default();
    for start in range.clone().step_by(BLOCK) {
        let index = |k: usize| selection.index(start + k);
        let points: [_; BLOCK] = std::array::from_fn(|k| batch.points[index(k)]);
        let (mut heights, mut normals) = ([Height::default(); BLOCK], [[0.0; 3]; BLOCK]);
        let wanted = kind.zip(Some(&mut normals[..]));
        witness.heights(field, Batch { points: &points, heights: &mut heights, normals: wanted });

        for k in 0..BLOCK.min(range.end - start) {
            let (point, height) = (points[k], batch.heights[index(k)]);
            let normal = batch.normals.as_ref().map(|(_, normals)| normals[index(k)]);
            let same_normal = |normal: [f32; 3]| normal.map(f32::to_bits) == normals[k].map(f32::to_bits);
            let same_bits = height == heights[k] && normal.is_none_or(same_normal);
            let deviation =
                same_bits.then(|| reference::judge(field, point, height, kind.zip(normal))).flatten();
            report.count(deviation, || Mismatch {
                index: index(k) as u64,
                query: format!("the ground at {point:?}"),
                found: describe(height, normal),
                expected: match reference::height(field, point) {
                    _ if !same_bits => {
                        format!("the CPU has {}", describe(heights[k], kind.map(|_| normals[k])))
                    }
                    Ok(_) if deviation.is_none() && height.get().is_ok() => {
                        "the reference has another normal".into()
                    }
                    Ok(height) => format!("the plane equation gives {height:?}"),
                    Err(miss) => format!("the reference says {miss}"),
                },
            });
        }
    }
    report
}

fn describe(height: Height, normal: Option<[f32; 3]>) -> String {
    let normal = normal.map(|normal| format!(" with normal {normal:?}")).unwrap_or_default();
    format!("{height:?} ({:#010x}){normal}", height.to_bits())
}
