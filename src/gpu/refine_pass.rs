//! A refinement from one of the caller's buffers into others.

use super::Gpu;
use super::command::Command;
use super::copy::copy;
use super::field::Field;
use super::refine::ResidentPlan;
use crate::base::Result;
use crate::ground::cage::Plan;

/// With normals, it goes on to the limit.
pub(crate) fn refinement(
    gpu: &Gpu,
    plan: &Plan,
    cages: &Field,
    positions: &Field,
    normals: Option<&Field>,
) -> Result<Vec<Command>> {
    let mut resident = ResidentPlan::new(gpu, plan)?;
    let refined = resident.prepare(gpu, cages.len as usize / plan.inputs, normals.is_some())?;
    let mut dispatches = vec![copy(gpu, cages, &Field::packed(&refined.cages, 3, cages.len), true)?];
    dispatches.extend(resident.into_passes());
    for (to, from) in [(positions, refined.positions)].into_iter().chain(normals.zip(refined.normals)) {
        dispatches.push(copy(gpu, &Field::packed(&from, 3, to.len), to, false)?);
    }
    Ok(dispatches.into_iter().map(Command::Dispatch).collect())
}
