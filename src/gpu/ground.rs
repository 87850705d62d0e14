//! Ground that stays on the GPU, and the passes that ask it.

use std::sync::Arc;

use super::Gpu;
use super::download::Flight;
use super::pages::Pages;
use super::shader::{Program, Sources};
use super::staging::Stream;
use super::turn::Buffer;
use crate::base::{Result, finish};
use crate::cpu::Scene;
use crate::gpu::shaders::{MOST_STEPS, MOTION_AT, Packed};
use crate::ground::{Edit, Ground};
use crate::query::{Entry, Miss, Options, Processor, Request, Wire};

/// lavapipe silently ends all loops after 65,535 turns in all. A cast's four walks stay under that.
const MOST_STEPS_IN_SOFTWARE: u32 = 768;

/// A walk takes up to a hundred times as long as a grid's height, so fewer go into one submission.
const WALKS_AT_ONCE: u64 = 1 << 16;

#[derive(Clone)]
pub(crate) struct ResidentGround {
    pub(super) pages: Pages,
    /// For collisions, once frames are marked.
    last_pose: Option<Pages>,
    is_mesh: bool,
    has_extras: bool,
}

impl ResidentGround {
    pub fn new(gpu: &Gpu, scene: &Scene, with_extras: bool) -> Result<Self> {
        let packed = Packed::new(scene, with_extras);
        let pages = packed.check_length().and_then(|()| Pages::upload(gpu, packed.parts()))?;
        let is_mesh = matches!(scene.ground, Ground::Mesh(_));
        Ok(Self { pages, last_pose: None, is_mesh, has_extras: with_extras })
    }

    pub fn with_last_pose(self, gpu: &Gpu, last: Self) -> Result<Self> {
        gpu.check_pages(self.pages.length.max(last.pages.length), 2)?;
        Ok(Self { last_pose: Some(last.pages), ..self })
    }

    /// Tells a last pose whether the ground has moved on from it, and then at what frame rate.
    pub fn set_motion(&self, gpu: &Gpu, frame_rate: Option<f32>) -> Result<()> {
        gpu.guarded(|| {
            self.pages.write(
                gpu,
                MOTION_AT,
                &[frame_rate.is_some().into(), frame_rate.unwrap_or(0.0).to_bits()],
            );
            Ok(())
        })
    }

    /// What group 1 binds.
    pub(super) fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.pages.buffers.iter().chain(self.last_pose.iter().flat_map(|pages| &pages.buffers))
    }

    pub fn is_mesh(&self) -> bool {
        self.is_mesh
    }

    pub fn has_extras(&self) -> bool {
        self.has_extras
    }

    /// Whether both are the same upload.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.buffers().map(|buffer| &**buffer).eq(other.buffers().map(|buffer| &**buffer))
    }

    /// Queues the words that an edit has changed, or uploads all again if their layout has.
    pub fn edited(self, gpu: &Gpu, scene: &Scene, edit: &Edit) -> Result<Self> {
        let (packed, with_extras) = (Packed::new(scene, self.has_extras), self.has_extras);
        let write = |at, words: &[u32]| self.pages.write(gpu, at, words);
        if gpu.guarded(|| Ok(packed.changes(scene, edit, self.pages.length, write)))? {
            return Ok(self);
        }
        drop(self);
        Self::new(gpu, scene, with_extras)
    }

    /// Answers the first `count` queries, and returns those whose search was not finished.
    pub fn run(&self, gpu: &Gpu, batch: &mut dyn Wire, count: usize) -> Result<Vec<usize>> {
        finish(async {
            gpu.prove(self.program(batch.request().entry, false)).await?;
            self.run_unproven(gpu, batch, count).await
        })
    }

    pub(super) async fn run_unproven(
        &self,
        gpu: &Gpu,
        batch: &mut dyn Wire,
        count: usize,
    ) -> Result<Vec<usize>> {
        let (request, mut unfinished) = (batch.request(), Vec::new());
        let (stream, width) = (self.stream(gpu, request)?, request.options.answer_stride as usize);
        let mut flying = gpu.streaming(&stream, count);
        while let Some((start, landed)) = flying.next(batch.queries()).await? {
            landed.read(|words| {
                batch.receive(start, words);
                let answers = (start..).zip(words.chunks(width)).take_while(|_| request.walks(self.is_mesh));
                unfinished.extend(
                    answers
                        .filter(|(_, words)| words[request.status_word()] == Miss::Unfinished.bits())
                        .map(|(index, _)| index),
                );
            })?;
        }
        Ok(unfinished)
    }

    /// Submits all the queries, and does not wait.
    pub fn launch(&self, gpu: &Arc<Gpu>, request: Request, queries: &[u32]) -> Result<Flight> {
        finish(gpu.prove(self.program(request.entry, false)))?;
        gpu.launch(&self.stream(gpu, request)?, queries)
    }

    fn stream(&self, gpu: &Gpu, request: Request) -> Result<Stream> {
        let is_in_place = request.entry == Entry::Collide;
        let pipeline = gpu.pipeline(self.program(request.entry, is_in_place))?;
        Ok(Stream {
            ground: Some(gpu.guarded(|| Ok(gpu.bind(&pipeline, 1, self.buffers())))?),
            pipeline,
            options: gpu.options(request),
            query_words: request.options.query_stride as usize,
            answer_words: request.options.answer_stride as usize,
            is_in_place,
            most_at_once: if request.walks(self.is_mesh) { WALKS_AT_ONCE } else { u64::MAX },
        })
    }

    pub(super) fn program(&self, entry: Entry, is_in_place: bool) -> Program {
        let entry = if self.last_pose.is_some() { Entry::Carry } else { entry };
        let sources = Sources::Queries { entry, is_mesh: self.is_mesh };
        let last_paging = self.last_pose.as_ref().map(|pages| pages.paging);
        Program { sources, is_in_place, paging: Some(self.pages.paging), last_paging }
    }
}

impl Gpu {
    /// A request's options, with as many steps as this device can be trusted with.
    pub(super) fn options(&self, request: Request) -> Options {
        let most_steps = match (self.processor(), request.entry) {
            // These steps are for all of a particle's walks, and its shader notices when loops are cut short.
            (_, Entry::Collide) => MOST_STEPS,
            (Processor::SoftwareGpu, _) => MOST_STEPS_IN_SOFTWARE,
            _ => MOST_STEPS,
        };
        Options { most_steps, ..request.options }
    }
}
