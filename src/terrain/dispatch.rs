//! Sends a query to the CPU or the GPU, and has it checked.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::verify::{self, Verify};
use super::{Terrain, crossover};
use crate::base::{Result, Subnormals, finish, lock};
use crate::cpu::Poses;
use crate::gpu::shaders::Kind;
use crate::gpu::{Gpu, ResidentGround, Task};
use crate::query::{Copies, Normals, Processor, Query, Question, Report, Search};

/// What a terrain keeps on a GPU, and when it pays to use that.
#[derive(Default)]
pub(super) struct Residence {
    pub ground: Mutex<Option<ResidentGround>>,
    /// For each search under [`Backend::auto`](crate::Backend::auto), the least batch for the GPU.
    smallest_batch: [OnceLock<usize>; Search::ALL.len()],
    /// How many warm-ups are under way.
    pub warming: AtomicUsize,
}

impl Terrain {
    pub(super) fn answer(&self, query: Query) -> Result<Report> {
        self.answer_on(self.gpu_for(&query), self.backend.verify, query)
    }

    pub(super) fn answer_on(
        &self,
        gpu: Option<&Arc<Gpu>>,
        verify: Verify,
        mut query: Query,
    ) -> Result<Report> {
        let (len, is_checked, _mode) = (query.len(), verify != Verify::Off, Subnormals::kept());
        // Nothing may move until it is sure that all can, and the checks need whole answers.
        let needs_copy =
            if query.moves_items() { gpu.is_some() || is_checked } else { is_checked && !query.is_packed() };
        if !needs_copy {
            let report = self.compute(gpu, query.part(0..len))?;
            return self.checked(verify, [&query; 2], report);
        }
        let mut copies = Copies::default();
        let mut copy = query.copied(len, &mut copies);
        let report = self.compute(gpu, copy.part(0..len))?;
        let report = self.checked(verify, [&query, &copy], report)?;
        query.take_answers(&copies);
        Ok(report)
    }

    fn compute(&self, gpu: Option<&Arc<Gpu>>, mut query: Query) -> Result<Report> {
        let on_cpu = |query: Query| self.backend.cpu.answer(self.poses_for(query.question), query);
        let Some(gpu) = gpu else { return Ok(Report { crushed: on_cpu(query), ..Report::default() }) };
        let outcome = finish(self.task(gpu, query.question)?.answer(gpu, self.backend.cpu, &mut query))?;
        let runs = outcome.unfinished.chunk_by(|a, b| a + 1 == *b);
        let crushed =
            outcome.crushed + runs.map(|run| on_cpu(query.part(run[0]..run[0] + run.len()))).sum::<u64>();
        let finished_on_cpu = outcome.unfinished.len() as u64;
        Ok(Report { processor: gpu.processor(), finished_on_cpu, crushed, ..Report::default() })
    }

    fn checked(&self, verify: Verify, [asked, answered]: [&Query; 2], mut report: Report) -> Result<Report> {
        if verify != Verify::Off {
            let (cpu, poses) = (self.backend.cpu, self.poses_for(asked.question));
            let (checks, checking_time) =
                verify::timed(|| verify.check_query(cpu, report.processor, poses, [asked, answered]));
            report.absorb(Report { checking_time, ..checks }, 0);
        }
        report.into_result()
    }

    /// The last pose may have to be refitted, and only particles see it.
    fn poses_for(&self, question: Question) -> Poses<'_> {
        if question.search() == Search::Collide {
            self.poses()
        } else {
            Poses { now: self.scene(), last: None }
        }
    }

    pub(super) fn task(&self, gpu: &Gpu, question: Question) -> Result<Task> {
        let search = question.search();
        // A grid's pyramid, or a mesh's rings.
        let needs_extras = |kind| match kind {
            Kind::Mesh => search == Search::Contacts && question.probe().normals == Normals::Smooth,
            _ => !matches!(search, Search::Heights | Search::Contacts),
        };
        let mut ground = self.resident(gpu, needs_extras)?;
        ground.layers = self.world().map_or(u32::MAX, |world| world.layers);
        if let Some(frame) = self.frame.as_ref().filter(|_| search == Search::Collide) {
            ground = ground.with_last_pose(gpu, frame.resident(gpu)?)?;
        }
        Ok(Task::new(gpu, ground, question))
    }

    /// The ground on the GPU, uploaded now if it is not there yet or lacks the extras that are needed.
    pub(super) fn resident(&self, gpu: &Gpu, needs_extras: impl Fn(Kind) -> bool) -> Result<ResidentGround> {
        let mut resident = lock(&self.residence.ground);
        *resident = resident.take().filter(|ground| ground.has_extras() || !needs_extras(ground.kind));
        if let Some(ground) = &*resident {
            return Ok(ground.clone());
        }
        let with_extras = needs_extras(Kind::of(self.ground()));
        Ok(resident.insert(ResidentGround::new(gpu, self.scene(), with_extras)?).clone())
    }

    /// Whether a batch is sure to run on the CPU, unchecked. Then it cannot fail.
    pub(super) fn is_infallible(&self, search: Search, count: usize) -> bool {
        let smallest =
            self.residence.smallest_batch[search as usize].get().unwrap_or(&crossover::SMALLEST_TIMED);
        let is_on_cpu =
            self.backend.processor() == Processor::Cpu || (self.backend.is_auto && count < *smallest);
        is_on_cpu && self.backend.verify == Verify::Off
    }

    /// Under `auto`, the first large batch of each search is timed on both processors.
    fn gpu_for(&self, query: &Query) -> Option<&Arc<Gpu>> {
        let search = query.question.search();
        if self.needs_timing(search)
            && query.len() >= crossover::SMALLEST_TIMED
            && self.residence.warming.load(Relaxed) == 0
        {
            self.time(query);
        }
        self.known_gpu_for(search, query.len())
    }

    pub(super) fn needs_timing(&self, search: Search) -> bool {
        self.backend.is_auto && self.residence.smallest_batch[search as usize].get().is_none()
    }

    /// Finds the least batch of its search for the GPU. If there is none for any search so far, the ground leaves it.
    pub(super) fn time(&self, query: &Query) {
        let mut copies = Copies::default();
        let measured = crossover::measure(query.len(), |on_gpu, count| {
            let copy = query.copied(count, &mut copies);
            let (result, time) =
                verify::timed(|| self.compute(self.backend.gpu.as_ref().filter(|_| on_gpu), copy));
            result.map(|_| time)
        });
        let smallest = &self.residence.smallest_batch;
        _ = smallest[query.question.search() as usize].set(measured.ok().flatten().unwrap_or(usize::MAX));
        if smallest.iter().flat_map(OnceLock::get).all(|&least| least == usize::MAX) {
            *lock(&self.residence.ground) = None;
            self.frame.iter().for_each(|frame| *lock(&frame.last.residence.ground) = None);
        }
    }

    pub(super) fn known_gpu_for(&self, search: Search, count: usize) -> Option<&Arc<Gpu>> {
        let is_faster =
            self.residence.smallest_batch[search as usize].get().is_some_and(|&least| count >= least);
        self.backend.gpu.as_ref().filter(|_| is_faster || !self.backend.is_auto)
    }
}
