//! The hash of all results, and what verification found.

use crate::base::{Random, Result};
use crate::query::Report;

/// What the workload came to on one backend.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// FNV-1a over every word of every result.
    pub hash: u64,
    /// What verification found, if the backend verifies.
    pub report: Report,
}

impl Outcome {
    /// A failed verification is a finding here, not an error.
    pub(super) fn add(&mut self, result: Result<Report>, results: &[&[u32]]) -> Result<()> {
        let report = result.or_else(|error| error.report().cloned().ok_or(error))?;
        self.report.absorb(report, self.report.checked);
        for byte in results.iter().copied().flatten().flat_map(|word| word.to_le_bytes()) {
            self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
        Ok(())
    }
}

/// Uniform in `0..1`, from the low bits of a word. The hash depends on it.
pub(super) fn share(random: &mut Random) -> f32 {
    random.below(1 << 24) as f32 / (1 << 24) as f32
}
