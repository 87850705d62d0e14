//! Ground that is ready to be asked.

use std::fmt;

use bytemuck::Pod;

use crate::answer::{Height, Normals};
use crate::backend::Backend;
use crate::batch::Batch;
use crate::error::{Count, Error, Result};
use crate::field::Heightfield;
use crate::gpu::{Gpu, ResidentField};
use crate::random::Random;
use crate::report::{Processor, Report};
use crate::verify::{self, Verify};
use crate::{cpu, crossover};

/// Ground, together with the [`Backend`] that answers for it. On a GPU the ground is uploaded once.
///
/// Points are local `[x, z]`: see [`Heightfield::to_local`] for map coordinates. Batches take `[f32; 2]` or any
/// plain vector type of that layout, such as glam's `Vec2`. A bad point gets its own [`Miss`](crate::Miss) and never
/// fails its batch.
pub struct Terrain {
    pub(crate) field: Heightfield,
    backend: Backend,
    resident: Option<Resident>,
}

struct Resident {
    field: ResidentField,
    /// Smaller batches run on the CPU.
    smallest_batch: usize,
}

impl Terrain {
    /// Makes ground ready for queries.
    ///
    /// # Errors
    /// With [`Backend::gpu`], the ground does not fit on the device or the device fails. [`Backend::auto`] takes the
    /// CPU in those cases.
    pub fn new(field: Heightfield, backend: &Backend) -> Result<Self> {
        let resident = match &backend.gpu {
            Some(gpu) if backend.is_auto => resident_if_faster(&field, backend, gpu).ok().flatten(),
            Some(gpu) => Some(Resident { field: ResidentField::new(gpu, &field)?, smallest_batch: 0 }),
            None => None,
        };
        Ok(Self { field, backend: backend.clone(), resident })
    }

    /// The ground, if it is a grid.
    pub fn heightfield(&self) -> Option<&Heightfield> {
        Some(&self.field)
    }

    /// The backend that answers.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// The ground under one point. This never allocates, never uses the GPU and is never verified.
    #[inline]
    pub fn height(&self, point: impl Into<[f32; 2]>) -> Height {
        cpu::height(&self.field, point.into())
    }

    /// The ground under each point.
    ///
    /// # Errors
    /// The slices differ in length, the GPU fails, or verification does.
    pub fn heights<P: Pod + Into<[f32; 2]>>(&self, points: &[P], heights: &mut [Height]) -> Result<Report> {
        check_room(points.len(), heights.len(), "heights")?;
        self.answer(Batch { points: as_points(points), heights, normals: None })
    }

    /// The ground under each point, and its unit normal. A miss gets the zero vector.
    ///
    /// On an edge, the face normal is that of the earliest of the triangles that meet there.
    ///
    /// # Errors
    /// As for [`heights`](Self::heights).
    pub fn heights_and_normals<P: Pod + Into<[f32; 2]>, N: Pod + From<[f32; 3]>>(
        &self,
        points: &[P],
        kind: Normals,
        heights: &mut [Height],
        normals: &mut [N],
    ) -> Result<Report> {
        const { assert!(size_of::<N>() == size_of::<[f32; 3]>(), "a normal must be three f32 without padding") };
        check_room(points.len(), heights.len(), "heights")?;
        check_room(points.len(), normals.len(), "normals")?;
        let normals = Some((kind, bytemuck::must_cast_slice_mut(normals)));
        self.answer(Batch { points: as_points(points), heights, normals })
    }

    fn answer(&self, mut batch: Batch) -> Result<Report> {
        let (cpu, count) = (self.backend.cpu, batch.points.len());
        let processor = match self.gpu_for(count) {
            Some((gpu, resident)) => resident.heights(gpu, batch.reborrow()).map(|()| gpu.processor())?,
            None => {
                cpu.heights(&self.field, batch.reborrow());
                Processor::Cpu
            }
        };
        if self.backend.verify == Verify::Off {
            return Ok(Report { processor, ..Report::default() });
        }
        let witness = cpu.witness_for(processor);
        let check = |selection, range| verify::check_heights(witness, &self.field, &batch, selection, range);
        let (report, checking_time) = verify::timed(|| self.backend.verify.check(cpu, count, check));
        Report { processor, checking_time, ..report }.into_result()
    }

    pub(crate) fn gpu_for(&self, count: usize) -> Option<(&Gpu, &ResidentField)> {
        let resident = self.resident.as_ref().filter(|resident| count >= resident.smallest_batch)?;
        Some((self.backend.gpu.as_deref()?, &resident.field))
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("ground", &self.field).field("backend", &self.backend).finish()
    }
}

fn as_points<P: Pod>(points: &[P]) -> &[[f32; 2]] {
    const { assert!(size_of::<P>() == size_of::<[f32; 2]>(), "a point must be two f32 without padding") };
    bytemuck::must_cast_slice(points)
}

fn check_room(points: usize, answers: usize, name: &str) -> Result<()> {
    if points == answers {
        return Ok(());
    }
    Err(Error::input(format!("there are {} points, but room for {} {name}", Count(points), Count(answers))))
}

/// Times both processors on this very ground, and keeps it on the GPU if some batch size gains by that.
fn resident_if_faster(field: &Heightfield, backend: &Backend, gpu: &Gpu) -> Result<Option<Resident>> {
    let resident = ResidentField::new(gpu, field)?;
    let mut random = Random(0);
    let mut point = || field.axes.map(|axis| axis.origin + random.unit() * (axis.end - axis.origin));
    let points: Vec<_> = (0..crossover::LARGE).map(|_| point()).collect();
    let mut heights = vec![Height::default(); points.len()];
    let smallest_batch = crossover::measure(|on_gpu, count| {
        let batch = Batch { points: &points[..count], heights: &mut heights[..count], normals: None };
        if on_gpu {
            return resident.heights(gpu, batch);
        }
        backend.cpu.heights(field, batch);
        Ok(())
    })?;
    Ok(smallest_batch.map(|smallest_batch| Resident { field: resident, smallest_batch }))
}
