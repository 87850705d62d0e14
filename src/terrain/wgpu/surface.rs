//! Refined surfaces in buffers of our own.

use bytemuck::Pod;

use super::driver::raw;
use super::{gpu_of, wgpu};
use crate::base::Result;
use crate::query::Report;
use crate::terrain::Refiner;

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
    let (refined, indices, report) = refiner.submit(&gpu, to_limit)?;
    Ok(SurfaceBuffers {
        positions: raw(&refined.positions).clone(),
        normals: refined.normals.as_ref().map(raw).cloned(),
        indices: raw(&indices).clone(),
        index_count: 6 * refiner.plan.quads() as u32,
        report,
    })
}
