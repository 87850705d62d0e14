//! A refined surface that stays on the GPU.

use super::Refiner;
use crate::base::{Error, Result, finish};
use crate::gpu::{Buffer, Gpu, Refined, ResidentPlan};
use crate::query::{Mismatch, Report};
use crate::terrain::verify::Verify;

impl Refiner {
    /// Refines the poses that it has taken. Returns the vertices and the indices.
    pub(crate) fn submit(&mut self, gpu: &Gpu, to_limit: bool) -> Result<(Refined, Buffer, Report)> {
        if self.input.is_empty() {
            return Err(Error::input("no positions were given"));
        }
        let resident = match &mut self.resident {
            Some(resident) => resident,
            none => none.insert(ResidentPlan::new(gpu, &self.plan)?),
        };
        let indices = resident.triangles(gpu, self.plan.quads())?;
        let refined = resident.submit(gpu, &self.input, to_limit)?;

        let mut triangles = Vec::new();
        if self.backend.verify != Verify::Off {
            let output = &mut self.output;
            output.resize(self.input.len() / self.plan.inputs * self.plan.outputs(), to_limit);
            triangles.resize(self.plan.quads(), [0u32; 6]);
            finish(resident.reader.read(gpu, &indices, bytemuck::must_cast_slice_mut(&mut triangles)))?;
            finish(resident.reader.read(
                gpu,
                &refined.positions,
                bytemuck::must_cast_slice_mut(&mut output.positions),
            ))?;
            if let Some(normals) = &refined.normals {
                finish(resident.reader.read(
                    gpu,
                    normals,
                    bytemuck::must_cast_slice_mut(&mut output.normals),
                ))?;
            }
        }
        let mut report = self.verify(self.backend.verify, gpu.processor(), to_limit)?;
        for (index, found) in triangles.into_iter().enumerate() {
            let [a, b, c, d] = self.quads()[index];
            report.count((found == [a, b, c, a, c, d]).then(Default::default), || Mismatch {
                index: index as u64,
                query: "the triangles of a quad".into(),
                found: format!("{found:?}"),
                expected: format!("the CPU has the quad {:?}", [a, b, c, d]),
            });
        }
        Ok((refined, indices, report.into_result()?))
    }
}
