//! A heightfield that stays on the GPU, and the height pass over it.

use super::Gpu;
use super::pages::Pages;
use super::shader::{Program, Sources};
use super::staging::Pass;
use crate::answer::{Height, Normals};
use crate::batch::Batch;
use crate::error::Result;
use crate::field::Heightfield;
use crate::wgsl::Packed;

pub(crate) struct ResidentField(Pages);

impl ResidentField {
    pub fn new(gpu: &Gpu, field: &Heightfield) -> Result<Self> {
        Pages::upload(gpu, &Packed::new(field).parts()).map(Self)
    }

    pub fn heights(&self, gpu: &Gpu, mut batch: Batch) -> Result<()> {
        let kind = batch.normals.as_ref().map(|(kind, _)| *kind);
        let pipeline = gpu.pipeline(self.program(kind))?;
        let pass = Pass {
            ground: Some(gpu.guarded(|| Ok(gpu.bind(&pipeline, 1, &self.0.buffers)))?),
            pipeline,
            options: &[u32::from(kind == Some(Normals::Smooth))],
            answer_bytes: size_of::<Height>() + kind.map_or(0, |_| size_of::<[f32; 3]>()),
        };
        gpu.stream(&pass, batch.points, |range, answers| {
            let (heights, normals) = answers.split_at(range.len() * size_of::<Height>());
            bytemuck::must_cast_slice_mut(&mut batch.heights[range.clone()]).copy_from_slice(heights);
            if let Some((_, wanted)) = &mut batch.normals {
                bytemuck::must_cast_slice_mut(&mut wanted[range]).copy_from_slice(normals);
            }
        })
    }

    pub(super) fn program(&self, normals: Option<Normals>) -> Program {
        let entry = if normals.is_some() { "heights_and_normals" } else { "heights" };
        Program { entry, sources: Sources::Heights, paging: Some(self.0.paging) }
    }
}
