//! Catmull–Clark subdivision: topology once, positions as often as wanted.

mod displace;
#[cfg(any(feature = "wgpu_29", feature = "wgpu_30", feature = "wgpu_31"))]
mod resident;
mod size;

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use bytemuck::Pod;
pub(crate) use size::check_size;

use super::crossover::best_of_three;
use crate::base::{Count, Error, Result, check_values, finish, flush};
use crate::cpu::Levels;
use crate::gpu::ResidentPlan;
use crate::ground::Placed;
use crate::ground::cage::{Cage, Plan};
use crate::query::{Processor, Report};
use crate::terrain::Backend;
use crate::terrain::verify::{self, Expected, Verify};

/// With fewer output vertices, [`Backend::auto`] does not even time the GPU.
const SMALL: usize = 1 << 16;

/// Refines one [`Cage`] by a number of levels, for any positions of its vertices.
///
/// Making one pays for the topology. After the first call, refining the same number of poses again on the CPU
/// allocates nothing, and on the GPU makes no new buffer.
///
/// ```
/// use trueground::{Backend, Cage, Refiner};
///
/// let square = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
/// let mut refiner = Refiner::new(&Cage::new(square, [[0, 1, 2, 3]])?, 2, &Backend::auto())?;
/// assert_eq!((refiner.quads().len(), refiner.triangles().count()), (16, 32));
///
/// for lift in [1.0, 2.0] {
///     let surface = refiner.refine(&square.map(|[x, _, z]| [x, lift, z]))?;
///     assert!(surface.positions.iter().all(|position| position[1] == lift));
/// }
/// # Ok::<(), trueground::Error>(())
/// ```
pub struct Refiner {
    /// `None` for UVs, which have no reference.
    cage: Option<Cage>,
    levels: u32,
    pub(crate) plan: Plan,
    pub(crate) backend: Backend,
    pub(crate) resident: Option<ResidentPlan>,
    /// The poses, flushed.
    pub(crate) input: Vec<[f32; 3]>,
    pub(crate) output: Levels,
    quads: OnceLock<Vec<[u32; 4]>>,
}

/// Refined vertices, pose after pose. In each, the cage's own vertices come first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surface<'a> {
    /// Where they are.
    pub positions: &'a [[f32; 3]],
    /// From [`Refiner::limit`], their unit normals, or zero where there is no tangent plane. Else empty.
    pub normals: &'a [[f32; 3]],
    /// Where the work ran, and what verification found.
    pub report: Report,
}

/// Refined UVs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Uvs {
    /// The coordinates.
    pub values: Vec<[f32; 2]>,
    /// For each of [`Refiner::quads`], which of them its corners have.
    pub quads: Vec<[u32; 4]>,
}

impl Refiner {
    /// The most memory that one refinement may need, its verification included: 8 GiB, or 2 on a 32-bit machine.
    pub const MAX_BYTES: u64 = if usize::BITS > 32 { 8 << 30 } else { 2 << 30 };

    /// Prepares `levels` steps of subdivision.
    ///
    /// # Errors
    /// `levels` is 0, or the result would pass u32 indices or [`MAX_BYTES`](Self::MAX_BYTES); that is found before
    /// any work is done. With [`Backend::gpu`], the result does not fit on the device or the device fails.
    pub fn new(cage: &Cage, levels: u32, backend: &Backend) -> Result<Self> {
        check_size(cage, levels, 1, backend.verify)?;
        Self::with_plan(Some(cage.clone()), Plan::new(cage, levels), levels, backend)
    }

    fn with_plan(cage: Option<Cage>, plan: Plan, levels: u32, backend: &Backend) -> Result<Self> {
        let resident = match &backend.gpu {
            Some(_) if backend.is_auto && plan.outputs() < SMALL => None,
            Some(gpu) if backend.is_auto => ResidentPlan::new(gpu, &plan).ok(),
            Some(gpu) => Some(ResidentPlan::new(gpu, &plan)?),
            None => None,
        };
        let (input, output, quads) = Default::default();
        let mut refiner =
            Self { cage, levels, plan, backend: backend.clone(), resident, input, output, quads };
        if backend.is_auto && refiner.resident.is_some() {
            refiner.keep_the_faster();
        }
        Ok(refiner)
    }

    /// Compiles and tests its shaders now. Only a backend that a browser has opened
    /// [cold](Backend::gpu_async_cold) needs this; elsewhere it spares the first refinement that wait.
    ///
    /// # Errors
    /// The GPU fails.
    pub async fn warm_up_async(&self) -> Result<()> {
        let Some(gpu) = &self.backend.gpu else { return Ok(()) };
        ResidentPlan::warm_up(gpu).await
    }

    fn keep_the_faster(&mut self) {
        self.input = vec![[1.0; 3]; self.plan.inputs];
        let on_gpu = best_of_three(|| self.time()).unwrap_or(f64::INFINITY);
        let resident = self.resident.take();
        let on_cpu = best_of_three(|| self.time()).unwrap_or(0.0);
        self.resident = resident.filter(|_| on_gpu < on_cpu);
    }

    fn time(&mut self) -> Result<Duration> {
        let (result, time) = verify::timed(|| self.compute(false));
        result.map(|_| time)
    }

    pub(super) fn placed(&self) -> Placed {
        let (anchor, elevation) =
            self.cage.as_ref().map(|cage| (cage.anchor(), cage.elevation())).unwrap_or_default();
        Placed { anchor, elevation }
    }

    /// The number of refined vertices in one pose.
    pub fn vertex_count(&self) -> usize {
        self.plan.outputs()
    }

    /// The refined faces, less those of holes. They are listed on the first call.
    ///
    /// Each starts at its old vertex.
    pub fn quads(&self) -> &[[u32; 4]] {
        self.quads.get_or_init(|| self.backend.cpu.quads(&self.plan))
    }

    /// Two for each of the [`quads`](Self::quads): corners 0 1 2 and 0 2 3. That diagonal gives the best triangles,
    /// and holds still under animation.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.quads().iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]])
    }

    /// Refines one pose of the cage, or several poses or instances given one after another.
    ///
    /// # Errors
    /// The positions are not a whole number of poses, one is not finite, there are too many for
    /// [`MAX_BYTES`](Self::MAX_BYTES), the GPU fails, or verification does.
    pub fn refine<P: Pod + Into<[f32; 3]>>(&mut self, positions: &[P]) -> Result<Surface<'_>> {
        self.take(positions)?;
        self.run(false)
    }

    /// As [`refine`](Self::refine), and then moves each vertex onto the limit surface and gives its normal there.
    ///
    /// A crease that is still sharp after the last level counts as infinitely sharp. On a crease, where each side
    /// has a normal of its own, the one given lies between them.
    ///
    /// # Errors
    /// As for [`refine`](Self::refine).
    pub fn limit<P: Pod + Into<[f32; 3]>>(&mut self, positions: &[P]) -> Result<Surface<'_>> {
        self.take(positions)?;
        self.run(true)
    }

    /// Refines any `N` numbers for each vertex, such as colours or skin weights, by the rules for positions.
    ///
    /// # Errors
    /// The slices are not as long as the cage and [`vertex_count`](Self::vertex_count), or as for
    /// [`refine`](Self::refine).
    pub fn refine_channels<const N: usize>(
        &mut self,
        values: &[[f32; N]],
        refined: &mut [[f32; N]],
    ) -> Result<Report> {
        let (inputs, outputs) = (self.plan.inputs, self.plan.outputs());
        if (values.len(), refined.len()) != (inputs, outputs) {
            let [inputs, outputs, given, room] = [inputs, outputs, values.len(), refined.len()].map(Count);
            return Err(Error::input(format!(
                "{inputs} vertices become {outputs}, but the slices hold {given} and {room}"
            )));
        }
        check_values(values.as_flattened(), N, "vertex")?;
        self.check_poses(N.div_ceil(3))?;
        // Every three channels pass for a pose.
        let three = |first: usize| {
            values.iter().map(move |all| [0, 1, 2].map(|k| all.get(first + k).map_or(0.0, |&v| flush(v))))
        };
        self.input.clear();
        self.input.extend((0..N).step_by(3).flat_map(three));
        let surface = self.run(false)?;
        for (vertex, all) in refined.iter_mut().enumerate() {
            *all =
                std::array::from_fn(|channel| surface.positions[channel / 3 * outputs + vertex][channel % 3]);
        }
        Ok(surface.report)
    }

    /// Refines the cage's UVs, if it has any. They do not move with the positions, so once is enough.
    ///
    /// # Errors
    /// The GPU fails, or under verification its bits are not the CPU's.
    pub fn uvs(&self) -> Result<Option<Uvs>> {
        let Some((plan, points)) = self.cage.as_ref().and_then(|cage| cage.uv_plan(self.levels)) else {
            return Ok(None);
        };
        let mut refiner = Self::with_plan(None, plan, self.levels, &self.backend)?;
        let values = refiner.refine(&points)?.positions.iter().map(|&[u, v, _]| [u, v]).collect();
        Ok(Some(Uvs { values, quads: self.backend.cpu.quads(&refiner.plan) }))
    }

    pub(crate) fn take<P: Pod + Into<[f32; 3]>>(&mut self, positions: &[P]) -> Result<()> {
        self.take_with(positions.len(), |to| {
            to.iter_mut().zip(positions).for_each(|(to, &from)| *to = from.into())
        })
    }

    pub(super) fn take_with(&mut self, given: usize, fill: impl FnOnce(&mut [[f32; 3]])) -> Result<()> {
        if !given.is_multiple_of(self.plan.inputs) {
            let [given, each] = [given, self.plan.inputs].map(Count);
            return Err(Error::input(format!(
                "{given} positions were given, but a pose of this cage has {each}"
            )));
        }
        self.check_poses(given / self.plan.inputs)?;
        self.input.resize(given, [0.0; 3]);
        fill(&mut self.input);
        self.input.as_flattened_mut().iter_mut().for_each(|value| *value = flush(*value));
        check_values(self.input.as_flattened(), 3, "position")
    }

    fn check_poses(&self, poses: usize) -> Result<()> {
        self.cage
            .as_ref()
            .map_or(Ok(()), |cage| check_size(cage, self.levels, poses, self.backend.verify))
            .map_err(|error| error.at(format_args!("{} poses", Count(poses))))
    }

    pub(super) fn run(&mut self, to_limit: bool) -> Result<Surface<'_>> {
        let processor = self.compute(to_limit)?;
        let report = self.verify(self.backend.verify, processor, to_limit)?;
        Ok(Surface { positions: &self.output.positions, normals: &self.output.normals, report })
    }

    fn compute(&mut self, to_limit: bool) -> Result<Processor> {
        let Some((gpu, resident)) = self.backend.gpu.as_deref().zip(self.resident.as_mut()) else {
            self.backend.cpu.refine(&self.plan, &self.input, to_limit, &mut self.output);
            return Ok(Processor::Cpu);
        };
        self.output.resize(self.input.len() / self.plan.inputs * self.plan.outputs(), to_limit);
        let normals = to_limit.then_some(&mut self.output.normals[..]);
        finish(resident.refine(gpu, &self.input, &mut self.output.positions, normals))
            .map(|()| gpu.processor())
    }

    pub(crate) fn verify(&self, verify: Verify, processor: Processor, to_limit: bool) -> Result<Report> {
        let (cpu, count) = (self.backend.cpu, self.plan.outputs());
        let mut report = Report { processor, ..Report::default() };
        if verify == Verify::Off {
            return Ok(report);
        }
        let ((), checking_time) = verify::timed(|| {
            for (number, pose) in self.input.chunks(self.plan.inputs).enumerate() {
                let range = number * count..(number + 1) * count;
                let found = (
                    &self.output.positions[range.clone()],
                    self.output.normals.get(range).unwrap_or_default(),
                );
                let witness = (processor != Processor::Cpu).then(|| cpu.refined(&self.plan, pose, to_limit));
                let witness = witness.as_ref().map(|[positions, normals]| (&positions[..], &normals[..]));
                let expected = self
                    .cage
                    .as_ref()
                    .map(|cage| Expected::new(cage, &self.plan, self.levels, pose, to_limit));
                let check = |selection, range| {
                    verify::check_surface(found, witness, expected.as_ref(), selection, range)
                };
                report.absorb(verify.check(cpu, count, check), (number * count) as u64);
            }
        });
        Report { checking_time, ..report }.into_result()
    }
}

impl fmt::Debug for Refiner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Refiner");
        fields
            .field("cage", &self.cage)
            .field("levels", &self.levels)
            .field("backend", &self.backend)
            .finish()
    }
}
