//! A limit surface whose tables stay on the GPU.

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use super::Gpu;
use super::command::{Buffer, Command, Dispatch};
use super::copy::copy;
use super::download::Reader;
use super::field::Field;
use super::program::{Program, Sources};
use super::refine_pass::refinement;
use super::shaders::limit::Tables;
use crate::base::Result;
use crate::ground::cage::Patches;
use crate::query::place::{Evaluation, Place};

/// Even at the greatest valence, a dispatch of so many is well short of a driver's patience.
const CHUNK: u64 = 1 << 17;

#[derive(Clone)]
pub(crate) struct ResidentPatches {
    tables: Buffer,
}

impl ResidentPatches {
    pub async fn warm_up(gpu: &Gpu) -> Result<()> {
        gpu.warm_up(Program::plain(Sources::Evaluate)).await
    }

    pub fn new(gpu: &Gpu, patches: &Patches) -> Result<Self> {
        let tables = Tables::of(patches);
        gpu.check_binding(4 * tables.length() as u64, "the limit surface's tables")?;
        Ok(Self { tables: gpu.filled("tables", &tables.words())? })
    }

    /// The points of the first level.
    pub fn pose(gpu: &Gpu, points: &[[f32; 3]]) -> Result<Buffer> {
        gpu.filled("pose", must_cast_slice(points))
    }

    fn chunk(gpu: &Gpu) -> usize {
        CHUNK.min(gpu.limits.binding_bytes / size_of::<Evaluation>() as u64).max(1) as usize
    }

    pub async fn evaluate(
        &self,
        gpu: &Gpu,
        pose: &Buffer,
        places: &[Place],
        answers: &mut [Evaluation],
    ) -> Result<()> {
        let (chunk, mut reader) = (Self::chunk(gpu), Reader::default());
        for (places, answers) in places.chunks(chunk).zip(answers.chunks_mut(chunk)) {
            let (read, written) = (
                gpu.filled("places", must_cast_slice(places))?,
                gpu.output("answers", size_of_val(answers) as u64)?,
            );
            gpu.run(None, [&self.dispatch(gpu, [pose, &read, &written], places.len() as u32)?])?;
            reader.read(gpu, &written, must_cast_slice_mut(answers)).await?;
        }
        Ok(())
    }

    /// From the caller's fields to the caller's, a chunk at a time through buffers of its own.
    pub fn pass(
        &self,
        gpu: &Gpu,
        patches: &Patches,
        [cage, places, answers]: [&Field; 3],
    ) -> Result<Vec<Command>> {
        let (points, chunk) = (patches.plan.outputs() as u32, places.len.clamp(1, Self::chunk(gpu) as u32));
        let buffer = |label, bytes: usize, count: u32| gpu.output(label, bytes as u64 * u64::from(count));
        let (pose, read, written) = (
            buffer("pose", 12, points)?,
            buffer("places", size_of::<Place>(), chunk)?,
            buffer("answers", size_of::<Evaluation>(), chunk)?,
        );
        let mut commands = refinement(gpu, &patches.plan, cage, &Field::packed(&pose, 3, points), None)?;
        for first in (0..places.len).step_by(chunk as usize) {
            let (count, items) =
                (chunk.min(places.len - first), first..places.len.min(first.saturating_add(chunk)));
            let dispatches = [
                copy(gpu, &places.items(items.clone()), &Field::packed(&read, 4, count), false)?,
                self.dispatch(gpu, [&pose, &read, &written], count)?,
                copy(gpu, &Field::packed(&written, 13, count), &answers.items(items), false)?,
            ];
            commands.extend(dispatches.map(Command::Dispatch));
        }
        Ok(commands)
    }

    fn dispatch(&self, gpu: &Gpu, [pose, places, answers]: [&Buffer; 3], count: u32) -> Result<Dispatch> {
        let slices =
            [&gpu.filled("parameters", &[0, count])?, &self.tables, pose, places, answers].map(Buffer::whole);
        gpu.dispatch(Program::plain(Sources::Evaluate), &[&slices], count)
    }
}
