//! The smooth surface itself: Catmull–Clark's limit at any place, as ground, and as few triangles as will do.
//!
//! ```
//! use trueground::limit::{LimitSurface, Place};
//! use trueground::{Backend, Cage, Terrain};
//!
//! let hill = [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|k| [(k % 3) as f32, f32::from(k == 4), (k / 3) as f32]);
//! let cage = Cage::new(hill, [0, 1, 3, 4].map(|k| [k, k + 3, k + 4, k + 1]))?;
//! let surface = LimitSurface::new(&cage, &Backend::auto())?;
//!
//! let [x, y, z] = surface.at(Place::new(0, 0.7, 0.4)).get()?.position;
//! let terrain = Terrain::new(surface.to_ground(None)?, &Backend::auto())?;
//! assert!((terrain.height([x, z]).get()? - y).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/limit.md` has the rules, and what is promised at a silhouette.

mod tessellation;

use std::fmt;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
pub use tessellation::Tessellation;

use super::motion::raised;
use super::verify::{self, Verify};
use super::{Backend, check_room};
use crate::base::{Count, Error, Result, check_values, finish, flush};
use crate::gpu::{Buffer, Gpu, ResidentPatches};
use crate::ground::Ground;
use crate::ground::cage::{Cage, Patches, Posed};
pub use crate::query::place::{Evaluation, NoPoint, Place, Point};
use crate::query::{Processor, Report};
use crate::reference;

/// The limit surface of a [`Cage`], by every rule that a [`Refiner`](crate::Refiner) has.
///
/// Making one pays for the topology. A new pose then costs one level of subdivision. With [`Backend::auto`], batches
/// from the host stay on the CPU.
pub struct LimitSurface {
    /// `None` for UVs, which have no reference.
    cage: Option<Cage>,
    pub(crate) backend: Backend,
    pub(crate) pose: Pose,
    resident: OnceLock<Result<ResidentPatches>>,
}

/// The cage's positions, and all that follows from them.
pub(crate) struct Pose {
    pub positions: Vec<[f32; 3]>,
    pub posed: Posed,
    on_gpu: OnceLock<Result<Buffer>>,
    reference: OnceLock<reference::LimitSurface>,
}

impl LimitSurface {
    /// The most corners that a face, or faces that a vertex, may have.
    pub const MAX_VALENCE: usize = Patches::MAX_VALENCE;

    /// In the cage's own pose.
    ///
    /// # Errors
    /// [`MAX_VALENCE`](Self::MAX_VALENCE) is passed, the faces have over 2²⁴ corners, or the tables would take over 1 GiB.
    pub fn new(cage: &Cage, backend: &Backend) -> Result<Self> {
        Ok(Self::of(Some(cage.clone()), Patches::new(cage)?, cage.positions().into(), backend))
    }

    /// The limit of the cage's UVs, if it has any, as a surface with the same places whose positions are `[u, v, 0]`.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn of_uvs(cage: &Cage, backend: &Backend) -> Result<Option<Self>> {
        cage.uv_patches().map(|(patches, values)| Ok(Self::of(None, patches?, values, backend))).transpose()
    }

    fn of(cage: Option<Cage>, patches: Patches, positions: Vec<[f32; 3]>, backend: &Backend) -> Self {
        Self {
            cage,
            backend: backend.clone(),
            pose: Pose::new(backend, &Arc::new(patches), positions),
            resident: OnceLock::new(),
        }
    }

    /// Moves the cage's vertices.
    ///
    /// # Errors
    /// The count is wrong or a position is out of range. Nothing has moved then.
    pub fn set_positions<P: Pod + Into<[f32; 3]>>(&mut self, positions: &[P]) -> Result<()> {
        self.pose = self.posed_as(positions.iter().map(|&position| position.into()).collect())?;
        Ok(())
    }

    pub(crate) fn posed_as(&self, positions: Vec<[f32; 3]>) -> Result<Pose> {
        if positions.len() != self.pose.positions.len() {
            let [given, each] = [positions.len(), self.pose.positions.len()].map(Count);
            return Err(Error::input(format!(
                "{given} positions were given, but a pose of this cage has {each}"
            )));
        }
        check_values(positions.as_flattened(), 3, "position")?;
        Ok(Pose::new(&self.backend, &self.pose.posed.patches, positions))
    }

    /// The surface at one place, with the bits that a batch has. This never uses the GPU, and is never verified.
    pub fn at(&self, place: Place) -> Evaluation {
        self.backend.cpu.evaluate_one(&self.pose.posed, place)
    }

    /// The surface at each place. One that is not on it gets its own status, and never fails the batch.
    ///
    /// # Errors
    /// The slices differ in length, the GPU fails, or verification does.
    pub fn evaluate(&self, places: &[Place], answers: &mut [Evaluation]) -> Result<Report> {
        check_room(places.len(), answers.len(), ["places", "answers"])?;
        let Some(gpu) = self.backend.gpu.as_deref().filter(|_| !self.backend.is_auto) else {
            self.backend.cpu.evaluate(&self.pose.posed, places, answers);
            return self.verify(self.backend.verify, Processor::Cpu, &self.pose, places, answers);
        };
        let pose =
            self.pose.on_gpu.get_or_init(|| ResidentPatches::pose(gpu, &self.pose.posed.points)).clone();
        finish(self.resident(gpu)?.evaluate(gpu, &pose?, places, answers))?;
        self.verify(self.backend.verify, gpu.processor(), &self.pose, places, answers)
    }

    /// As [`Refiner::warm_up_async`](crate::Refiner::warm_up_async), for a pass.
    ///
    /// # Errors
    /// The GPU fails.
    pub async fn warm_up_async(&self) -> Result<()> {
        let Some(gpu) = &self.backend.gpu else { return Ok(()) };
        crate::gpu::ResidentPlan::warm_up(gpu).await?;
        ResidentPatches::warm_up(gpu).await
    }

    /// The present pose as ground, for a [`Terrain`](crate::Terrain) or a world's [`Shape`](crate::world::Shape). Its
    /// heights include the cage's [elevation](Cage::elevation).
    ///
    /// Points land on the surface itself, with its normal. Spheres, casts and collisions meet triangles that lie within
    /// `tolerance` of it, by default 1/200 of the mean length of the cage's edges. Those are the mesh that it shows.
    ///
    /// # Errors
    /// It is the surface of UVs or is all holes, or as for [`tessellate`](Self::tessellate).
    pub fn to_ground(&self, tolerance: Option<f32>) -> Result<Ground> {
        let cage = self.cage.as_ref().ok_or_else(|| Error::input("the surface of UVs is no ground"))?;
        let pose =
            Vec::from_iter(self.pose.positions.iter().map(|&position| raised(position, cage.elevation())));
        self.backend.cpu.smooth_mesh(cage, &self.pose.posed.patches, &pose, tolerance).map(Ground::from)
    }

    pub(crate) fn resident(&self, gpu: &Gpu) -> Result<ResidentPatches> {
        self.resident.get_or_init(|| ResidentPatches::new(gpu, &self.pose.posed.patches)).clone()
    }

    pub(crate) fn verify(
        &self,
        verify: Verify,
        processor: Processor,
        pose: &Pose,
        places: &[Place],
        answers: &[Evaluation],
    ) -> Result<Report> {
        if verify == Verify::Off {
            return Ok(Report { processor, ..Report::default() });
        }
        let (report, checking_time) = verify::timed(|| {
            let reference = self.cage.as_ref().map(|cage| {
                pose.reference.get_or_init(|| reference::LimitSurface::new(cage, &pose.positions))
            });
            verify.check_evaluations(self.backend.cpu, &pose.posed, reference, places, answers)
        });
        Report { processor, checking_time, ..report }.into_result()
    }
}

impl Pose {
    fn new(backend: &Backend, patches: &Arc<Patches>, mut positions: Vec<[f32; 3]>) -> Self {
        positions.as_flattened_mut().iter_mut().for_each(|value| *value = flush(*value));
        Self {
            posed: backend.cpu.posed(patches, &positions),
            positions,
            on_gpu: OnceLock::new(),
            reference: OnceLock::new(),
        }
    }
}

impl fmt::Debug for LimitSurface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LimitSurface").field("cage", &self.cage).field("backend", &self.backend).finish()
    }
}
