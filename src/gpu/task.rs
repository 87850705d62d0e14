//! A question for resident ground, and its dispatch on any two fields. Passes and staging both come to this.

use super::Gpu;
use super::bindings::Bindings;
use super::command::{Buffer, Dispatch};
use super::field::Field;
use super::ground::ResidentGround;
use super::options::Options;
use super::program::Program;
use super::rounds::Rounds;
use crate::base::Result;
use crate::query::Question;

#[derive(Clone)]
pub(crate) struct Task {
    pub(super) ground: ResidentGround,
    pub(super) question: Question,
    pub(super) program: Program,
    pub(super) rounds: Rounds,
    pub(super) options: Options,
}

impl Task {
    pub fn new(gpu: &Gpu, ground: ResidentGround, question: Question) -> Self {
        let program = ground.program(question.search());
        Self {
            options: Options { layers: ground.layers, ..Options::of(question) },
            ground,
            question,
            program,
            rounds: Rounds::new(gpu, program.sources),
        }
    }

    pub async fn warm_up(&self, gpu: &Gpu) -> Result<()> {
        gpu.warm_up(self.program).await
    }

    /// Binds the shader to the items of two fields, which start at `first` in a batch of `count`. Returns the words
    /// for the start of `parameters` too.
    pub(super) fn bind(
        &self,
        gpu: &Gpu,
        [queries, answers]: [&Field; 2],
        (parameters, bindings): (&Buffer, &Bindings),
        [first, count]: [u32; 2],
    ) -> Result<(Dispatch, Vec<u32>)> {
        let [mut read, mut written] = [queries, answers].map(|field| field.aligned(gpu.limits));
        // Ranges that overlap cannot both be bound.
        let is_in_place = read.buffer == written.buffer
            && read.bytes.start < written.bytes.end
            && written.bytes.start < read.bytes.end;
        if is_in_place {
            written.bytes = read.bytes.start.min(written.bytes.start)..read.bytes.end.max(written.bytes.end);
            read = written.clone();
        }
        let ([query_at, query_stride], [answer_at, answer_stride]) =
            (queries.within(&read), answers.within(&written));
        let options = Options {
            steps: self.rounds.steps,
            is_in_place: is_in_place.into(),
            query_at,
            query_stride,
            answer_at,
            answer_stride,
            ..self.options
        };

        let pipeline = gpu.pipeline(self.program)?;
        let own = vec![parameters.whole(), written, if is_in_place { gpu.spare()? } else { read }];
        let groups = vec![
            bindings.group(gpu, &pipeline, 0, own)?,
            self.ground.pages.bindings.group(gpu, &pipeline, 1, self.ground.slices())?,
        ];
        Ok((Dispatch { pipeline, groups, workgroups: [0; 2] }, options.parameters(count, first, queries.len)))
    }
}
