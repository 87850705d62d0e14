//! A refinement that is bound to the caller's buffers.

use std::sync::Arc;

use super::query::gpu_of;
use super::snapshot::{Copies, gathered};
use crate::base::{Count, Error, Result};
use crate::gpu::{Command, Field, Gpu, refinement};
use crate::query::Report;
use crate::terrain::Refiner;
use crate::terrain::verify::Verify;

pub(crate) struct Refinement {
    pub gpu: Arc<Gpu>,
    /// The cages, the positions and, for the limit, the normals.
    pub fields: Vec<Field>,
    pub commands: Vec<Command>,
}

impl Refinement {
    /// `outputs` makes the fields for a count of refined vertices.
    pub fn new(
        refiner: &Refiner,
        cages: Field,
        outputs: impl FnOnce(u32) -> Result<Vec<Field>>,
    ) -> Result<Self> {
        let (gpu, plan) = (Arc::clone(gpu_of(&refiner.backend)?), &refiner.plan);
        let (given, poses) = (cages.len as usize, cages.len as usize / plan.inputs);
        if poses == 0 || poses * plan.inputs != given {
            let [given, each] = [given, plan.inputs].map(Count);
            return Err(Error::input(format!(
                "the buffer holds {given} positions, but a pose of this cage has {each}; see Items::with_len"
            )));
        }
        let mut fields = outputs(u32::try_from(poses as u64 * plan.outputs() as u64).unwrap_or(u32::MAX))?;
        fields.insert(0, cages);
        let commands = refinement(&gpu, plan, &fields[0], &fields[1], fields.get(2))?;
        Ok(Self { gpu, fields, commands })
    }

    pub fn record_checked(&self, commands: &mut Vec<Command>) -> Result<Copies> {
        let mut flights = vec![self.fields[0].download(&self.gpu, commands)?];
        commands.extend_from_slice(&self.commands);
        for field in &self.fields[1..] {
            flights.push(field.download(&self.gpu, commands)?);
        }
        Ok(Copies::new(flights))
    }

    pub fn check(&self, refiner: &mut Refiner, copies: Copies) -> Result<Report> {
        let words = copies.words(&self.fields)?;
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
