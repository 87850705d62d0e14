//! A limit surface at places in your buffer, recorded into your encoder.

use std::sync::Arc;

use super::items::{Items, recorded};
use super::snapshot::Snapshot;
use super::{gpu_of, wgpu};
use crate::base::{Count, Error, Result};
use crate::gpu::{Command, Field, Gpu, Usage};
use crate::query::Report;
use crate::terrain::limit::LimitSurface;
use crate::terrain::pass::{Copies, gathered};
use crate::terrain::verify::Verify;

/// As [`LimitSurface::evaluate`], for a pose of the cage that is in your buffer. It is recorded as a
/// [`Pass`](super::Pass) is.
pub struct LimitPass {
    gpu: Arc<Gpu>,
    /// The cage, the places and the answers.
    fields: [Field; 3],
    commands: Vec<Command>,
}

impl LimitPass {
    /// From three `f32` for each vertex and a [`Place`](crate::limit::Place) for each item, to an
    /// [`Evaluation`](crate::limit::Evaluation).
    ///
    /// # Errors
    /// The backend has no GPU, a usage, alignment or range is wrong, or the tables do not fit in one binding.
    pub fn new(surface: &LimitSurface, cage: Items, places: Items, answers: Items) -> Result<Self> {
        let (gpu, vertices) = (Arc::clone(gpu_of(&surface.backend)?), surface.pose.positions.len());
        let (cage, places) =
            (cage.field("cage", 3, Usage::STORAGE)?, places.field("places", 4, Usage::STORAGE)?);
        if cage.len as usize != vertices {
            let [given, each] = [cage.len as usize, vertices].map(Count);
            return Err(Error::input(format!(
                "the buffer holds {given} positions, but this cage has {each}; see Items::with_len"
            )));
        }
        let answers = answers.with_len(places.len).field("answers", 13, Usage::STORAGE)?;
        let fields = [cage, places, answers];
        let commands = surface.resident(&gpu)?.pass(&gpu, &surface.pose.posed.patches, fields.each_ref())?;
        Ok(Self { gpu, fields, commands })
    }

    /// Records the evaluation.
    ///
    /// # Errors
    /// The device is lost.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        recorded(&self.gpu, encoder, |commands| {
            commands.extend_from_slice(&self.commands);
            Ok(())
        })
    }

    /// As [`record`](Self::record), with copies for [`check`](Self::check). The buffers need `COPY_SRC` too.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or a buffer lacks that usage.
    pub fn record_checked(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Snapshot> {
        recorded(&self.gpu, encoder, |commands| {
            let [cage, places, answers] = &self.fields;
            let mut flights =
                vec![cage.download(&self.gpu, commands)?, places.download(&self.gpu, commands)?];
            commands.extend_from_slice(&self.commands);
            flights.push(answers.download(&self.gpu, commands)?);
            Ok(Snapshot(Copies::new(flights)))
        })
    }

    /// After the submit, checks every answer against the CPU's bits and the f64 reference. This waits for the copies.
    ///
    /// # Errors
    /// Something differs, the GPU fails, or a position of the cage was out of range.
    pub fn check(&self, surface: &LimitSurface, snapshot: Snapshot) -> Result<Report> {
        let (words, [cage, places, answers]) = (snapshot.0.words(&self.fields)?, &self.fields);
        let pose = surface.posed_as(gathered(&words[0], cage.stride))?;
        surface.verify(
            Verify::Full,
            self.gpu.processor(),
            &pose,
            &gathered(&words[1], places.stride),
            &gathered(&words[2], answers.stride),
        )
    }
}

impl std::fmt::Debug for LimitPass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LimitPass").field("places", &self.fields[1].len).finish_non_exhaustive()
    }
}
