//! Catmull–Clark subdivision between your buffers, recorded into your encoder.

use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::check::foreign_snapshot;
use super::items::gathered;
use super::{Items, Snapshot, gpu_of};
use crate::base::{Count, Error, Result};
use crate::gpu::{Field, Gpu, RecordedRefine};
use crate::query::Report;
use crate::terrain::Refiner;
use crate::terrain::verify::Verify;

/// A refinement whose cage is in your buffer, perhaps posed there by your own shader, and whose result goes to yours.
///
/// It is recorded as a [`Pass`](super::Pass) is. Draw the result with the indices of [`Refiner::triangles`].
pub struct RefinePass {
    gpu: Arc<Gpu>,
    /// The cages, the positions and, for the limit, the normals.
    fields: Vec<Field>,
    recorded: RecordedRefine,
}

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
        let (gpu, plan) = (Arc::clone(gpu_of(&refiner.backend)?), &refiner.plan);
        let mut fields = vec![cages.field("cage", 3, Usage::STORAGE)?];
        let (given, poses) = (fields[0].len as usize, fields[0].len as usize / plan.inputs);
        if poses == 0 || poses * plan.inputs != given {
            let [given, each] = [given, plan.inputs].map(Count);
            return Err(Error::input(format!(
                "the buffer holds {given} positions, but a pose of this cage has {each}; see Items::with_len"
            )));
        }
        let len = u32::try_from(poses as u64 * plan.outputs() as u64).unwrap_or(u32::MAX);
        for &(name, items) in outputs {
            fields.push(items.with_len(len).field(name, 3, Usage::STORAGE)?);
        }
        let recorded = RecordedRefine::new(&gpu, plan, &fields[0], &fields[1], fields.get(2))?;
        Ok(Self { gpu, fields, recorded })
    }

    /// Records the refinement.
    ///
    /// # Errors
    /// The device is lost.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.recorded.record(&self.gpu, encoder)
    }

    /// As [`record`](Self::record), with copies for [`check`](Self::check). The buffers need `COPY_SRC` too.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or a buffer lacks that usage.
    pub fn record_checked(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Snapshot> {
        self.fields.iter().try_for_each(|field| field.require(Usage::COPY_SRC))?;
        let mut flights = vec![self.fields[0].download(&self.gpu, encoder)?];
        self.record(encoder)?;
        for field in &self.fields[1..] {
            flights.push(field.download(&self.gpu, encoder)?);
        }
        Ok(Snapshot { flights, count: 0, revision: 0 })
    }

    /// After the submit, checks every vertex against the CPU's bits and the f64 reference. This waits for the copies.
    ///
    /// # Errors
    /// Something differs, the GPU fails, or a position of the cage was out of range.
    pub fn check(&self, refiner: &mut Refiner, snapshot: Snapshot) -> Result<Report> {
        let words = snapshot.words()?;
        if words.len() != self.fields.len()
            || self.fields.iter().zip(&words).any(|(field, words)| !field.is_all_of(words))
        {
            return Err(foreign_snapshot());
        }
        let mut vectors =
            self.fields.iter().zip(&words).map(|(field, words)| gathered::<[f32; 3]>(words, field.stride));
        let [cages, positions, normals] = [(); 3].map(|()| vectors.next().unwrap_or_default());
        refiner.take(&cages)?;
        if positions.len() != cages.len() / refiner.plan.inputs * refiner.vertex_count() {
            return Err(Error::input("this pass was made for another refiner"));
        }
        (refiner.output.positions, refiner.output.normals) = (positions, normals);
        refiner.verify(Verify::Full, self.gpu.processor(), self.fields.len() == 3)
    }
}

impl std::fmt::Debug for RefinePass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RefinePass").field("vertices", &self.fields[1].len).finish_non_exhaustive()
    }
}
