//! A refinement from one of the caller's buffers into others, to be recorded into the caller's encoder.

use super::dispatch::{Dispatch, record};
use super::field::Field;
use super::shader::{Program, Sources};
use super::turn::Buffer;
use super::{Gpu, ResidentPlan};
use crate::base::Result;
use crate::ground::cage::Plan;

pub(crate) struct RecordedRefine(Vec<Dispatch>);

impl RecordedRefine {
    /// With normals, it goes on to the limit.
    pub fn new(
        gpu: &Gpu,
        plan: &Plan,
        cages: &Field,
        positions: &Field,
        normals: Option<&Field>,
    ) -> Result<Self> {
        let mut resident = ResidentPlan::new(gpu, plan)?;
        let refined = resident.prepare(gpu, cages.len as usize / plan.inputs, normals.is_some())?;
        let mut dispatches = vec![copy(gpu, cages, &refined.cages, true)?];
        dispatches.extend(resident.into_passes());
        dispatches.push(copy(gpu, positions, &refined.positions, false)?);
        dispatches
            .extend(normals.zip(refined.normals).map(|(to, from)| copy(gpu, to, &from, false)).transpose()?);
        Ok(Self(dispatches))
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        gpu.guarded(|| {
            record(encoder, &self.0);
            Ok(())
        })
    }
}

/// Between the caller's field and our vectors, which lie end to end.
fn copy(gpu: &Gpu, field: &Field, ours: &Buffer, is_inward: bool) -> Result<Dispatch> {
    let (bytes, alignment) =
        (field.bytes(0..field.len), u64::from(gpu.limits.min_storage_buffer_offset_alignment));
    let bound = bytes.start / alignment * alignment..bytes.end;
    gpu.check_binding(bound.end - bound.start, &format!("the {}", field.name))?;
    let mut sides = [
        ((&field.buffer, bound.clone()), [(bytes.start - bound.start) as u32 / 4, field.stride as u32 / 4]),
        ((&**ours, 0..ours.size()), [0, 3]),
    ];
    sides.rotate_left(usize::from(!is_inward));
    let [(from, read), (to, written)] = sides;
    let parameters = gpu.filled("parameters", &[[field.len, is_inward.into()], read, written].concat())?;
    let pipeline = gpu.pipeline(Program::plain(Sources::Copy))?;
    let bindings =
        gpu.guarded(|| Ok(gpu.bind_ranges(&pipeline, 0, [(&*parameters, 0..parameters.size()), from, to])))?;
    Ok(Dispatch::bound(gpu, pipeline, vec![bindings], field.len))
}
