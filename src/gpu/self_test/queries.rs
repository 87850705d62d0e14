//! The self-tests of drops, casts and collisions.

use std::fmt::Debug;

use bytemuck::Pod;

use super::{CASES, words_of};
use crate::base::Result;
use crate::cpu::{Cpu, LastPose, Poses, Scene};
use crate::gpu::bindings::Bindings;
use crate::gpu::field::Field;
use crate::gpu::options::{Options, Records, status_word};
use crate::gpu::program::Program;
use crate::gpu::shaders::{Kind, awkward, awkward::FRAME_RATE};
use crate::gpu::{Gpu, ResidentGround, Task};
use crate::query::{
    Collision, Column, Miss, Normals, Particle, Probe, Query, Question, Search, Segment, Touch,
};

/// So few that both rounds have work.
const QUICK_STEPS: u32 = 6;

/// One program on one ground.
pub(super) struct Trial<'a> {
    pub gpu: &'a Gpu,
    pub program: Program,
    pub ground: ResidentGround,
}

pub async fn first_difference(
    gpu: &Gpu,
    program: Program,
    search: Search,
    kind: Kind,
    is_moving: bool,
) -> Result<Option<String>> {
    // A program that serves several kinds of grid meets both cases of each trait.
    for &is_second in &[false, true][..if kind == Kind::Grid { 2 } else { 1 }] {
        let field = if search == Search::Collide { awkward::field_for_particles } else { awkward::field };
        let (field, with_spheres) = (field(program.traits, is_second), search != Search::Rays);
        let count = if search == Search::Collide { CASES / 4 } else { CASES / 2 };
        let (last, segments) = awkward::queries(field, kind, with_spheres, count);
        let now = if is_moving { awkward::moved(&last) } else { last.twin() };
        let mut ground = ResidentGround::new(gpu, &now, true)?;
        // A world holds its own last pose.
        let last = Some(last).filter(|_| is_moving && kind != Kind::World);
        if let Some(last) = &last {
            let pose = ResidentGround::new(gpu, last, true)?;
            pose.set_motion(gpu, Some(FRAME_RATE))?;
            ground = ground.with_last_pose(gpu, pose)?;
        }
        let trial = Trial { gpu, program, ground };
        let difference = match search {
            Search::Collide => trial.collisions(&now, last.as_ref(), &segments).await?,
            Search::Rays | Search::Sweeps => trial.casts(&now, &segments, with_spheres).await?,
            _ => trial.drops(&now, &segments, search).await?,
        };
        if difference.is_some() {
            return Ok(difference);
        }
    }
    Ok(None)
}

impl Trial<'_> {
    fn task(&self, question: Question) -> Task {
        let mut task = Task { program: self.program, ..Task::new(self.gpu, self.ground.clone(), question) };
        task.rounds.steps[0] = QUICK_STEPS;
        task
    }

    pub async fn drops(&self, scene: &Scene, segments: &[Segment], search: Search) -> Result<Option<String>> {
        let positions = Vec::from_iter(segments.iter().map(|path| path.start));
        let mut difference = None;
        for (probe, is_in_place) in
            [(Probe::topmost(), false), (Probe::step(0.1).with_normals(Normals::Smooth), true)]
        {
            let probe = probe.with_radius(if search == Search::Spheres { 0.4 } else { 0.0 });
            let question = Question::Drop { probe, has_details: search != Search::Heights };
            let expected = |&position: &_| cpu().drop_one(scene, position, probe, true);
            difference = difference.or(self.compare(question, &positions, is_in_place, expected).await?);
        }
        Ok(difference)
    }

    async fn casts(
        &self,
        scene: &Scene,
        segments: &[Segment],
        may_have_radii: bool,
    ) -> Result<Option<String>> {
        let question = Question::Cast { may_have_radii, has_details: true };
        let (apart, in_place) = segments.split_at(segments.len() / 2);
        let expected = |segment: &_| cpu().cast_one(scene, segment, true);
        let difference = self.compare(question, apart, false, expected).await?;
        Ok(difference.or(self.compare(question, in_place, true, expected).await?))
    }

    /// Each query is followed by room for its answer, which goes either there or to a buffer of the same layout.
    async fn answer_in(&self, task: &Task, records: &mut [u32], is_in_place: bool) -> Result<()> {
        let (gpu, [asked, answered]) = (self.gpu, Records::of(task.question).words);
        let count = (records.len() / (asked + answered)) as u32;
        let read = gpu.filled("queries", records)?;
        let written = if is_in_place { read.clone() } else { gpu.filled("answers", records)? };
        let field = |buffer, first, words| Field::packed(buffer, asked + answered, count).words(first, words);
        let parameters = gpu.output("parameters", Options::parameter_bytes(count))?;
        let fields = [&field(&read, 0, asked), &field(&written, asked, answered)];
        let (dispatch, words) = task.bind(gpu, fields, (&parameters, &Bindings::default()), [0, count])?;
        let input = (&parameters, bytemuck::must_cast_slice(&words));
        gpu.post(Some(input), &Vec::from_iter(task.rounds.commands(&dispatch, count)))?;
        records.copy_from_slice(&words_of(gpu, &written).await?);
        Ok(())
    }

    async fn compare<Q: Pod + Debug, A: Pod + Debug>(
        &self,
        question: Question,
        queries: &[Q],
        is_in_place: bool,
        expected: impl Fn(&Q) -> A,
    ) -> Result<Option<String>> {
        let (task, [asked, answered]) = (self.task(question), Records::of(question).words);
        let stride = asked + answered;
        let mut records = vec![0; queries.len() * stride];
        Column::of(queries).pack(0..queries.len(), &mut records, stride);
        let most =
            (self.gpu.limits.binding_bytes / (4 * stride as u64)).clamp(1, task.rounds.items[0].into());
        for records in records.chunks_mut(most as usize * stride) {
            self.answer_in(&task, records, is_in_place).await?;
        }

        let mut answers = records.chunks(stride).map(|record| &record[asked..]);
        let is_unfinished = |answer: &[u32]| answer[status_word(question).1] == Miss::Unfinished.bits();
        let unfinished = answers.clone().filter(|answer| is_unfinished(answer)).count();
        Ok(too_many(unfinished, queries.len()).or(queries.iter().find_map(|query| {
            let (words, expected) =
                (answers.next().filter(|answer| !is_unfinished(answer))?, expected(query));
            let mut found = expected;
            bytemuck::bytes_of_mut(&mut found)[..4 * answered]
                .copy_from_slice(bytemuck::must_cast_slice(words));
            let differs = bytemuck::bytes_of(&found) != bytemuck::bytes_of(&expected);
            differs.then(|| format!("for {query:?} it has {found:?}, not {expected:?}"))
        })))
    }

    async fn collisions(
        &self,
        now: &Scene,
        last: Option<&Scene>,
        segments: &[Segment],
    ) -> Result<Option<String>> {
        let last = last.map(|scene| LastPose { scene, frame_rate: FRAME_RATE, cells: Default::default() });
        let particle = |path: &Segment| Particle {
            previous: path.start,
            position: path.aim,
            velocity: path.aim,
            impacts: 0,
        };
        let (before, radii): (Vec<_>, Vec<_>) =
            segments.iter().map(|path| (particle(path), path.radius)).unzip();

        for rule in [
            Collision::bounce(0.6).with_friction(0.3),
            Collision::slide().with_friction(0.1).with_water(-0.2),
        ] {
            let (mut after, mut touches) = (before.clone(), vec![Touch::default(); before.len()]);
            let question = Question::Collide { rule, has_radii: true, has_touches: true };
            let columns = [Column::of_mut(&mut after), Column::of_mut(&mut touches), Column::of(&radii)];
            let unfinished = self
                .task(question)
                .answer(self.gpu, cpu(), &mut Query::new(question, columns))
                .await?
                .unfinished;
            let mut finished = (0..before.len()).filter(|k| !unfinished.contains(k));
            let difference = too_many(unfinished.len(), before.len()).or(finished.find_map(|k| {
                let (poses, found) = (Poses { now, last }, (after[k], touches[k]));
                let expected =
                    cpu().collide_one(poses, before[k], rule.with_radius(radii[k]), &mut |_, _| ());
                let differs =
                    bytemuck::bytes_of(&found.0) != bytemuck::bytes_of(&expected.0) || found.1 != expected.1;
                differs.then(|| format!("for {:?} it has {found:?}, not {expected:?}", segments[k]))
            }));
            if difference.is_some() {
                return Ok(difference);
            }
        }
        Ok(None)
    }
}

fn cpu() -> Cpu {
    Cpu::best().single_threaded()
}

/// A shader does not pass by giving up.
fn too_many(unfinished: usize, count: usize) -> Option<String> {
    (2 * unfinished > count).then(|| format!("{unfinished} of {count} short searches are unfinished"))
}
