//! Checks batches of drops, casts and collisions.

use std::ops::Range;

use super::heights::{check_heights, landing};
use super::{Selection, Verify};
use crate::cpu::{Cpu, Poses, Scene};
use crate::ground::{Ground, World};
use crate::query::{
    Collision, Hit, Mismatch, NoHit, Particle, Processor, Query, Question, Report, Search, Segment,
};
use crate::reference::{Motion, Step, Verdict};

impl Verify {
    /// `answered` is packed. It is `asked` itself, unless the answers replace the items.
    pub(crate) fn check_query(
        self,
        cpu: Cpu,
        processor: Processor,
        poses: Poses,
        [asked, answered]: [&Query; 2],
    ) -> Report {
        let (witness, scene, question) = (cpu.witness_for(processor), poses.now, asked.question);
        let last_world = match &scene.ground {
            Ground::World(world) if !world.contents.moving.is_empty() => {
                Some(scene.sight(World { is_last: true, ..world.clone() }))
            }
            _ => None,
        };
        let last = poses.last.map(|last| last.scene).or(last_world.as_ref());
        let motion = last.map(|last| Motion::new(last.judge(), &scene.judge()));
        let is_plain = match question {
            Question::Drop { probe, .. } => probe.step.is_none() && question.search() == Search::Heights,
            _ => matches!(question, Question::Heights { .. }),
        };
        self.check(cpu, asked.len(), |all, range| match (question, &scene.ground) {
            (_, Ground::Grid(field)) if is_plain => check_heights(witness, field, answered, all, range),
            (Question::Heights { .. } | Question::Drop { .. }, _) => {
                check_drops(witness, scene, answered, all, range)
            }
            (Question::Cast { .. }, _) => check_casts(witness, scene, answered, all, range),
            (Question::Collide { rule, .. }, _) => {
                check_collisions(witness, (poses, motion.as_ref()), rule, [asked, answered], all, range)
            }
        })
    }
}

/// The witness gives every detail, so the reference can judge the triangle even where just a height was asked for.
fn check_drops(
    witness: Cpu,
    scene: &Scene,
    query: &Query,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let (mut report, judge, probe) = (Report::default(), scene.judge(), query.question.probe());
    for index in range.map(|nth| selection.index(nth)) {
        let position = query.position(index);
        let expected = witness.drop_one(scene, position, probe, true);
        let found = landing(query, index, expected);
        let verdict = (found == expected).then(|| match scene.is_smooth_for(probe) {
            true => super::limit::judge_landing(witness, scene, &judge, position, probe),
            false => judge.drop(position, probe, found),
        });
        report.record(index, verdict, || {
            [
                format!("the ground at {position:?} for {probe:?}"),
                format!("{found:?}"),
                format!("{expected:?}"),
            ]
        });
    }
    report
}

fn check_casts(
    witness: Cpu,
    scene: &Scene,
    query: &Query,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let (mut report, judge, [segments, answers, _]) = (Report::default(), scene.judge(), &query.columns);
    for index in range.map(|nth| selection.index(nth)) {
        let segment = &segments.records::<Segment>()[index];
        let expected = witness.cast_one(scene, segment, true);
        let (is_same, found): (_, &dyn std::fmt::Debug) = if answers.words() == 1 {
            let word = answers.records::<u32>()[index];
            (word == u32::from(expected.get() == Err(NoHit::Clear)), if word == 1 { &true } else { &false })
        } else {
            let hit = &answers.records::<Hit>()[index];
            (*hit == expected, hit)
        };
        let verdict = is_same.then(|| judge.cast(segment, expected));
        report.record(index, verdict, || {
            [format!("{segment:?}"), format!("{found:?}"), format!("{expected:?}")]
        });
    }
    report
}

/// The witness shows which way it took each particle, and the reference judges whether that way was open.
fn check_collisions(
    witness: Cpu,
    (poses, motion): (Poses, Option<&Motion>),
    rule: Collision,
    [asked, answered]: [&Query; 2],
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let (mut report, mut route, judge) = (Report::default(), Vec::new(), poses.now.judge());
    let [particles, touches, radii] = &answered.columns;
    for index in range.map(|nth| selection.index(nth)) {
        let before = asked.columns[0].get(index, Particle::default());
        let rule = rule.with_radius(radii.get(index, rule.radius));
        route.clear();
        let expected @ (after, touch) = witness.collide_one(poses, before, rule, &mut |point, is_start| {
            route.truncate(if is_start { 0 } else { route.len() });
            route.push(point);
        });
        let found = (particles.get(index, after), touches.get(index, touch));
        let is_same = bytemuck::bytes_of(&found.0) == bytemuck::bytes_of(&after) && found.1 == touch;
        let verdict =
            is_same.then(|| judge.collision(&Step { before, after, touch, rule, route: &route }, motion));
        report.record(index, verdict, || {
            [format!("{before:?} of radius {:?}", rule.radius), format!("{found:?}"), format!("{expected:?}")]
        });
    }
    report
}

impl Report {
    /// Without a verdict, the bits are not the witness's. `describe` gives the query, the result and the witness's.
    pub(super) fn record(
        &mut self,
        index: usize,
        verdict: Option<Verdict>,
        describe: impl FnOnce() -> [String; 3],
    ) {
        self.count(verdict.and_then(Result::ok), || {
            let [query, found, witness] = describe();
            let expected = match verdict {
                None => format!("the CPU has {witness}"),
                Some(Err(why)) => format!("the reference says that {why}"),
                Some(Ok(off)) => format!(
                    "that is {:.1e} from the reference, over the bound of {:.1e}",
                    off.error, off.bound
                ),
            };
            Mismatch { index: index as u64, query, found, expected }
        });
    }
}
