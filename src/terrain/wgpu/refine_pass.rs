//! Catmull–Clark subdivision between your buffers, recorded into your encoder.

use super::items::{Items, recorded};
use super::snapshot::Snapshot;
use super::{gpu_of, wgpu};
use crate::base::Result;
use crate::gpu::Usage;
use crate::query::Report;
use crate::terrain::Refiner;
use crate::terrain::pass::Refinement;

/// A refinement whose cage is in your buffer, perhaps posed there by your own shader, and whose result goes to yours.
///
/// It is recorded as a [`Pass`](super::Pass) is. Draw the result with the indices of [`Refiner::triangles`].
pub struct RefinePass(Refinement);

impl RefinePass {
    /// As [`Refiner::refine`], for as many whole poses as `cages` holds. Each item is three `f32`.
    ///
    /// # Errors
    /// The backend has no GPU, a usage, alignment or range is wrong, or the result does not fit in one binding.
    pub fn refine(refiner: &Refiner, cages: Items, positions: Items) -> Result<Self> {
        Self::new(refiner, cages, &[("positions", positions)])
    }

    /// As [`Refiner::limit`].
    ///
    /// # Errors
    /// As for [`refine`](Self::refine).
    pub fn limit(refiner: &Refiner, cages: Items, positions: Items, normals: Items) -> Result<Self> {
        Self::new(refiner, cages, &[("positions", positions), ("normals", normals)])
    }

    fn new(refiner: &Refiner, cages: Items, outputs: &[(&'static str, Items)]) -> Result<Self> {
        gpu_of(&refiner.backend)?;
        let outputs = |len| {
            outputs.iter().map(|&(name, items)| items.with_len(len).field(name, 3, Usage::STORAGE)).collect()
        };
        Refinement::new(refiner, cages.field("cage", 3, Usage::STORAGE)?, outputs).map(Self)
    }

    /// Records the refinement.
    ///
    /// # Errors
    /// The device is lost.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        recorded(&self.0.gpu, encoder, |commands| {
            commands.extend_from_slice(&self.0.commands);
            Ok(())
        })
    }

    /// As [`record`](Self::record), with copies for [`check`](Self::check). The buffers need `COPY_SRC` too.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or a buffer lacks that usage.
    pub fn record_checked(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Snapshot> {
        recorded(&self.0.gpu, encoder, |commands| self.0.record_checked(commands)).map(Snapshot)
    }

    /// After the submit, checks every vertex against the CPU's bits and the f64 reference. This waits for the copies.
    ///
    /// # Errors
    /// Something differs, the GPU fails, or a position of the cage was out of range.
    pub fn check(&self, refiner: &mut Refiner, snapshot: Snapshot) -> Result<Report> {
        self.0.check(refiner, snapshot.0)
    }
}

impl std::fmt::Debug for RefinePass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RefinePass").field("vertices", &self.0.fields[1].len).finish_non_exhaustive()
    }
}
