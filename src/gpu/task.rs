//! A question for resident ground, and its dispatch on any two fields. Passes and staging both come to this.

use super::Gpu;
use super::command::{Buffer, Dispatch};
use super::field::Field;
use super::ground::ResidentGround;
use super::options::Options;
use super::shaders::MOST_STEPS;
use crate::base::Result;
use crate::query::{Processor, Question, Search};

/// lavapipe silently ends all loops after 65,535 turns in all. A cast's four walks stay under that.
const MOST_STEPS_IN_SOFTWARE: u32 = 768;

#[derive(Clone)]
pub(crate) struct Task {
    pub(super) ground: ResidentGround,
    pub(super) question: Question,
    pub(super) options: Options,
}

impl Task {
    /// Its shader may not have passed the self-test yet.
    pub(super) fn unproven(gpu: &Gpu, ground: ResidentGround, question: Question) -> Self {
        let most_steps = match (gpu.processor(), question.search()) {
            // These steps are for all of a particle's walks, and its shader notices when loops are cut short.
            (_, Search::Collide) => MOST_STEPS,
            (Processor::SoftwareGpu, _) => MOST_STEPS_IN_SOFTWARE,
            _ => MOST_STEPS,
        };
        Self { ground, question, options: Options { most_steps, ..Options::of(question) } }
    }

    /// Whether it walks down a tree, and so may be slow or be left unfinished.
    pub(super) fn walks(&self) -> bool {
        self.ground.is_mesh() || !matches!(self.question.search(), Search::Heights | Search::Contacts)
    }

    /// Binds the shader to the items of two fields, and fills `parameters`. The items start at `first` in a batch of
    /// `count`.
    pub(super) fn bind(
        &self,
        gpu: &Gpu,
        [queries, answers]: [&Field; 2],
        parameters: &Buffer,
        [first, count]: [u32; 2],
    ) -> Result<Dispatch> {
        let [mut read, mut written] = [queries, answers].map(|field| field.aligned(gpu.limits));
        let is_in_place = read.buffer == written.buffer
            && read.bytes.start < written.bytes.end
            && written.bytes.start < read.bytes.end;
        if is_in_place {
            written.bytes = read.bytes.start.min(written.bytes.start)..read.bytes.end.max(written.bytes.end);
            read = written.clone();
        }
        let ([query_at, query_stride], [answer_at, answer_stride]) =
            (queries.within(&read), answers.within(&written));
        let options = Options { query_at, query_stride, answer_at, answer_stride, ..self.options };
        let words = options.parameters(count, first, queries.len);
        gpu.guarded(|| {
            gpu.device.write(parameters, 0, bytemuck::must_cast_slice(&words));
            Ok(())
        })?;
        let own = &[parameters.whole(), written, read][..3 - usize::from(is_in_place)];
        let program = self.ground.program(self.question.search(), is_in_place);
        gpu.dispatch(program, &[own, &self.ground.slices()], queries.len)
    }
}
