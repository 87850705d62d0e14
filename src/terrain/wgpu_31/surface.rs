//! Refined surfaces in buffers of our own.

use bytemuck::Pod;

use super::gpu_of;
use crate::base::{Error, Result, finish};
use crate::gpu::ResidentPlan;
use crate::query::{Mismatch, Report};
use crate::{Refiner, Verify};

/// A refined surface, ready to draw. The next call on the same [`Refiner`] overwrites its vertices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SurfaceBuffers {
    /// `Float32x3` without padding, pose after pose. All three buffers serve as vertex, index or storage buffers
    /// and as the source of a copy.
    pub positions: wgpu::Buffer,
    /// From [`limit`], in the same layout.
    pub normals: Option<wgpu::Buffer>,
    /// `Uint32`: [`Refiner::triangles`], for one pose. Draw pose p with a base vertex of
    /// p × [`Refiner::vertex_count`].
    pub indices: wgpu::Buffer,
    /// How many indices there are.
    pub index_count: u32,
    /// What verification found. It reads the buffers back, so it waits for the GPU.
    pub report: Report,
}

/// As [`Refiner::refine`], but submits the work without waiting for it or reading anything back.
///
/// # Errors
/// The refiner's backend has no GPU, there is no pose, or as for [`Refiner::refine`].
pub fn refine<P: Pod + Into<[f32; 3]>>(refiner: &mut Refiner, positions: &[P]) -> Result<SurfaceBuffers> {
    refiner.take(positions)?;
    submit(refiner, false)
}

/// As [`Refiner::limit`], but submits the work without waiting for it or reading anything back.
///
/// # Errors
/// As for [`refine`].
pub fn limit<P: Pod + Into<[f32; 3]>>(refiner: &mut Refiner, positions: &[P]) -> Result<SurfaceBuffers> {
    refiner.take(positions)?;
    submit(refiner, true)
}

fn submit(refiner: &mut Refiner, to_limit: bool) -> Result<SurfaceBuffers> {
    let gpu = gpu_of(&refiner.backend)?.clone();
    if refiner.input.is_empty() {
        return Err(Error::input("no positions were given"));
    }
    let resident = match &mut refiner.resident {
        Some(resident) => resident,
        none => none.insert(ResidentPlan::new(&gpu, &refiner.plan)?),
    };
    let indices = resident.triangles(&gpu, refiner.plan.quads())?;
    let refined = resident.submit(&gpu, &refiner.input, to_limit)?;

    let mut triangles = Vec::new();
    if refiner.backend.verify != Verify::Off {
        let output = &mut refiner.output;
        output.resize(refiner.input.len() / refiner.plan.inputs * refiner.plan.outputs(), to_limit);
        triangles.resize(refiner.plan.quads(), [0u32; 6]);
        finish(resident.read(&gpu, &indices, bytemuck::must_cast_slice_mut(&mut triangles)))?;
        finish(resident.read(
            &gpu,
            &refined.positions,
            bytemuck::must_cast_slice_mut(&mut output.positions),
        ))?;
        if let Some(normals) = &refined.normals {
            finish(resident.read(&gpu, normals, bytemuck::must_cast_slice_mut(&mut output.normals)))?;
        }
    }
    let mut report = refiner.verify(refiner.backend.verify, gpu.processor(), to_limit)?;
    for (index, found) in triangles.into_iter().enumerate() {
        let [a, b, c, d] = refiner.quads()[index];
        report.count((found == [a, b, c, a, c, d]).then(Default::default), || Mismatch {
            index: index as u64,
            query: "the triangles of a quad".into(),
            found: format!("{found:?}"),
            expected: format!("the CPU has the quad {:?}", [a, b, c, d]),
        });
    }
    let (index_count, report) = (6 * refiner.plan.quads() as u32, report.into_result()?);
    Ok(SurfaceBuffers {
        positions: wgpu::Buffer::clone(&refined.positions),
        normals: refined.normals.as_deref().cloned(),
        indices: wgpu::Buffer::clone(&indices),
        index_count,
        report,
    })
}
