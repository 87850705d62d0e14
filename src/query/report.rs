//! Where a batch ran, and what verification found.

use std::fmt;
use std::time::Duration;

use crate::base::{Count, Detail, Error, ErrorKind, Result};

/// The kind of processor that does the work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Processor {
    /// The CPU kernels.
    #[default]
    Cpu,
    /// Compute shaders on a hardware GPU.
    Gpu,
    /// Compute shaders on a software adapter, such as lavapipe. Its speed says nothing about a GPU's.
    SoftwareGpu,
}

/// An account of one batch. Nothing is checked under [`Verify::Off`](crate::Verify::Off).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Where the batch ran.
    pub processor: Processor,
    /// How many queries of a GPU batch would have run too long for a shader, and were answered by the CPU.
    pub finished_on_cpu: u64,
    /// How many particles the ground left no room for: see [`Touch::is_crushed`](crate::Touch::is_crushed).
    pub crushed: u64,
    /// How many results were checked.
    pub checked: u64,
    /// How many of those failed.
    pub mismatches: u64,
    /// The failure with the lowest index.
    pub first_mismatch: Option<Mismatch>,
    /// The greatest distance of a checked result from the f64 reference.
    pub worst_error: f64,
    /// The greatest ratio of a result's error to its own bound. Above 1 is a mismatch.
    pub worst_share_of_bound: f64,
    /// The part of the call that went into checking.
    pub checking_time: Duration,
}

/// One result that failed verification, with both values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Its position in the batch.
    pub index: u64,
    /// What was asked.
    pub query: String,
    /// What came back.
    pub found: String,
    /// What should have, and according to which check.
    pub expected: String,
}

impl Report {
    /// Adds the account of another batch, whose first item has the index `start` in the whole job.
    pub fn absorb(&mut self, other: Self, start: u64) {
        if other.processor != Processor::Cpu {
            self.processor = other.processor;
        }
        self.finished_on_cpu += other.finished_on_cpu;
        self.crushed += other.crushed;
        self.checked += other.checked;
        self.mismatches += other.mismatches;
        let theirs = other.first_mismatch.map(|first| Mismatch { index: first.index + start, ..first });
        self.first_mismatch = self.first_mismatch.take().into_iter().chain(theirs).min_by_key(|m| m.index);
        self.worst_error = self.worst_error.max(other.worst_error);
        self.worst_share_of_bound = self.worst_share_of_bound.max(other.worst_share_of_bound);
        self.checking_time += other.checking_time;
    }

    pub(crate) fn into_result(self) -> Result<Self> {
        if self.mismatches == 0 {
            return Ok(self);
        }
        Err(Error::new(ErrorKind::Verification, format!("verification failed: {self}")).with_detail(self))
    }
}

impl Detail for Report {}

impl Error {
    /// What was compared and what differed, for [`ErrorKind::Verification`].
    pub fn report(&self) -> Option<&Report> {
        self.detail()
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::SoftwareGpu => "software-gpu",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} checked, {} mismatches, worst error {:.1e}, at most {:.0}% of the bound",
            Count(self.checked),
            Count(self.mismatches),
            self.worst_error,
            (100.0 * self.worst_share_of_bound).ceil(),
        )?;
        match &self.first_mismatch {
            Some(mismatch) => write!(f, "; first at {mismatch}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "index {}, {}: got {}, but {}", self.index, self.query, self.found, self.expected)
    }
}
