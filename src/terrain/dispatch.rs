//! Sends a batch to the CPU or the GPU, and has it checked.

use std::sync::{Arc, Mutex, OnceLock};

use super::{Terrain, crossover};
use crate::base::{Result, lock};
use crate::cpu::{Cpu, Split};
use crate::gpu::{Gpu, ResidentGround};
use crate::ground::Ground;
use crate::query::{
    Casts, Collisions, Drops, Entry, Probe, Processor, Report, Request, Segment, Swarm, Wire,
};
use crate::reference::Motion;
use crate::terrain::verify::{self, Verify};

/// Kinds of work whose costs are far enough apart to be timed separately.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    Points,
    Contacts,
    Spheres,
    Casts,
    Sweeps,
    Collisions,
}

impl Work {
    pub fn of_drops(probe: Probe, with_details: bool) -> Self {
        match (probe.radius > 0.0, with_details) {
            (true, _) => Self::Spheres,
            (false, true) => Self::Contacts,
            (false, false) => Self::Points,
        }
    }

    pub fn of_casts(segments: &[Segment]) -> Self {
        if segments.iter().any(|segment| segment.radius > 0.0) { Self::Sweeps } else { Self::Casts }
    }
}

/// What a terrain keeps on a GPU, and when it pays to use that.
#[derive(Default)]
pub(super) struct Residence {
    pub ground: Mutex<Option<ResidentGround>>,
    /// For each kind of work under [`Backend::auto`](crate::Backend::auto), the least batch for the GPU.
    smallest_batch: [OnceLock<usize>; Work::Collisions as usize + 1],
}

pub(crate) trait Job: Wire + Sync {
    fn count(&self) -> usize;
    fn work(&self) -> Work;
    /// Answers a range of the queries.
    fn on_cpu(&mut self, cpu: Cpu, terrain: &Terrain, start: usize, count: usize);
    fn check(&mut self, verify: Verify, cpus: [Cpu; 2], terrain: &Terrain) -> Report;
}

impl Terrain {
    pub(super) fn answer(&self, job: &mut impl Job) -> Result<Report> {
        let Some(gpu) = self.gpu_for(job) else { return self.answer_on_cpu(job, self.backend.verify) };
        let finished_on_cpu = self.on_gpu(gpu, job, job.count())?;
        self.checked(
            job,
            self.backend.verify,
            Report { processor: gpu.processor(), finished_on_cpu, ..Report::default() },
        )
    }

    pub(crate) fn answer_on_cpu(&self, job: &mut impl Job, verify: Verify) -> Result<Report> {
        job.on_cpu(self.backend.cpu, self, 0, job.count());
        self.checked(job, verify, Report::default())
    }

    fn checked(&self, job: &mut impl Job, verify: Verify, mut report: Report) -> Result<Report> {
        if verify != Verify::Off {
            let cpus = [self.backend.cpu, self.backend.cpu.witness_for(report.processor)];
            let (checks, checking_time) = verify::timed(|| job.check(verify, cpus, self));
            report.absorb(Report { checking_time, ..checks }, 0);
        }
        report.into_result()
    }

    fn on_gpu(&self, gpu: &Gpu, job: &mut impl Job, count: usize) -> Result<u64> {
        let unfinished = self.resident_for(gpu, job.request())?.run(gpu, job, count)?;
        for run in unfinished.chunk_by(|a, b| a + 1 == *b) {
            job.on_cpu(self.backend.cpu, self, run[0], run.len());
        }
        Ok(unfinished.len() as u64)
    }

    pub(crate) fn resident_for(&self, gpu: &Gpu, request: Request) -> Result<ResidentGround> {
        let ground = self.resident(gpu, |is_mesh| request.needs_extras(is_mesh))?;
        match self.frame.as_ref().filter(|_| request.entry == Entry::Collide) {
            Some(frame) => ground.with_last_pose(gpu, frame.resident(gpu)?),
            None => Ok(ground),
        }
    }

    /// The ground on the GPU, uploaded now if it is not there yet or lacks the extras that are needed.
    pub(super) fn resident(&self, gpu: &Gpu, needs_extras: impl Fn(bool) -> bool) -> Result<ResidentGround> {
        let mut resident = lock(&self.residence.ground);
        *resident = resident.take().filter(|ground| ground.has_extras() || !needs_extras(ground.is_mesh()));
        if let Some(ground) = &*resident {
            return Ok(ground.clone());
        }
        let with_extras = needs_extras(matches!(self.ground(), Ground::Mesh(_)));
        Ok(resident.insert(ResidentGround::new(gpu, self.scene(), with_extras)?).clone())
    }

    /// Whether a batch is sure to run on the CPU, unchecked. Then it cannot fail.
    pub(super) fn is_infallible(&self, work: Work, count: usize) -> bool {
        let smallest =
            self.residence.smallest_batch[work as usize].get().unwrap_or(&crossover::SMALLEST_TIMED);
        let is_on_cpu =
            self.backend.processor() == Processor::Cpu || (self.backend.is_auto && count < *smallest);
        is_on_cpu && self.backend.verify == Verify::Off
    }

    /// Under `auto`, the first large batch of each kind is timed on both processors.
    fn gpu_for(&self, job: &mut impl Job) -> Option<&Arc<Gpu>> {
        let (gpu, count) = (self.backend.gpu.as_deref()?, job.count());
        let work = job.work();
        let smallest = &self.residence.smallest_batch[work as usize];
        if self.backend.is_auto && smallest.get().is_none() && count >= crossover::SMALLEST_TIMED {
            let measured = crossover::measure(count, |on_gpu, count| {
                if on_gpu {
                    return self.on_gpu(gpu, job, count).map(drop);
                }
                job.on_cpu(self.backend.cpu, self, 0, count);
                Ok(())
            });
            _ = smallest.set(measured.ok().flatten().unwrap_or(usize::MAX));
            if self.residence.smallest_batch.iter().flat_map(OnceLock::get).all(|&least| least == usize::MAX)
            {
                *lock(&self.residence.ground) = None;
                self.frame.iter().for_each(|frame| *lock(&frame.last.residence.ground) = None);
            }
        }
        self.known_gpu_for(work, count)
    }

    pub(super) fn known_gpu_for(&self, work: Work, count: usize) -> Option<&Arc<Gpu>> {
        let is_faster =
            self.residence.smallest_batch[work as usize].get().is_some_and(|&least| count >= least);
        self.backend.gpu.as_ref().filter(|_| is_faster || !self.backend.is_auto)
    }
}

fn part<W: Split>(whole: W, start: usize, count: usize) -> W {
    whole.split_at(start).1.split_at(count).0
}

impl Job for Drops<'_> {
    fn count(&self) -> usize {
        self.items()
    }

    fn work(&self) -> Work {
        Work::of_drops(self.probe, self.answers.has_details())
    }

    fn on_cpu(&mut self, cpu: Cpu, terrain: &Terrain, start: usize, count: usize) {
        cpu.drops(terrain.scene(), part(self.reborrow(), start, count));
    }

    fn check(&mut self, verify: Verify, [cpu, witness]: [Cpu; 2], terrain: &Terrain) -> Report {
        let (count, scene) = (self.count(), terrain.scene());
        if let Ground::Grid(field) = &scene.ground
            && self.is_plain()
        {
            return verify
                .check(cpu, count, |all, range| verify::check_heights(witness, field, self, all, range));
        }
        verify.check(cpu, count, |all, range| verify::check_drops(witness, scene, self, all, range))
    }
}

impl Job for Casts<'_> {
    fn count(&self) -> usize {
        self.items()
    }

    fn work(&self) -> Work {
        Work::of_casts(self.segments)
    }

    fn on_cpu(&mut self, cpu: Cpu, terrain: &Terrain, start: usize, count: usize) {
        cpu.casts(terrain.scene(), part(self.reborrow(), start, count));
    }

    fn check(&mut self, verify: Verify, [cpu, witness]: [Cpu; 2], terrain: &Terrain) -> Report {
        verify.check(cpu, self.count(), |all, range| {
            verify::check_casts(witness, terrain.scene(), self, all, range)
        })
    }
}

impl Job for Collisions<'_> {
    fn count(&self) -> usize {
        self.before.len()
    }

    fn work(&self) -> Work {
        Work::Collisions
    }

    fn on_cpu(&mut self, cpu: Cpu, terrain: &Terrain, start: usize, count: usize) {
        self.after[start..][..count].copy_from_slice(&self.before[start..][..count]);
        let swarm = Swarm { particles: &mut self.after, radii: self.radii, touches: Some(&mut self.touches) };
        cpu.collisions(terrain.poses(), part(swarm, start, count), self.rule);
    }

    fn check(&mut self, verify: Verify, [cpu, witness]: [Cpu; 2], terrain: &Terrain) -> Report {
        let poses = terrain.poses();
        let motion = poses.last.map(|last| Motion::new(last.scene.judge(), &poses.now.judge()));
        verify.check(cpu, self.count(), |all, range| {
            verify::check_collisions(witness, poses, motion.as_ref(), self, all, range)
        })
    }
}
