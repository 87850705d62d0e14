//! Checks batches of drops, casts and collisions.

use std::ops::Range;

use super::Selection;
use crate::cpu::{Cpu, Poses, Scene};
use crate::query::{Casts, Collisions, Drops, Mismatch, NoHit, Report, Sightings};
use crate::reference::{Motion, Step, Verdict};

/// The witness gives every detail, so the reference can judge the triangle even where just a height was asked for.
pub(crate) fn check_drops(
    witness: Cpu,
    scene: &Scene,
    drops: &Drops,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let (mut report, judge) = (Report::default(), scene.judge());
    for index in range.map(|nth| selection.index(nth)) {
        let position = drops.positions.get(index);
        let expected = witness.drop_one(scene, position, drops.probe, true);
        let found = drops.answers.get(index, expected);
        let verdict = (found == expected).then(|| judge.drop(position, drops.probe, found));
        report.record(index, verdict, || {
            [
                format!("the ground at {position:?} for {:?}", drops.probe),
                format!("{found:?}"),
                format!("{expected:?}"),
            ]
        });
    }
    report
}

pub(crate) fn check_casts(
    witness: Cpu,
    scene: &Scene,
    casts: &Casts,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let (mut report, judge) = (Report::default(), scene.judge());
    for index in range.map(|nth| selection.index(nth)) {
        let segment = &casts.segments[index];
        let expected = witness.cast_one(scene, segment, true);
        let (is_same, found): (_, &dyn std::fmt::Debug) = match &casts.answers {
            Sightings::Hits(hits) => (hits[index] == expected, &hits[index]),
            Sightings::AreClear(clear) => {
                (clear[index] == (expected.get() == Err(NoHit::Clear)), &clear[index])
            }
        };
        let verdict = is_same.then(|| judge.cast(segment, expected));
        report.record(index, verdict, || {
            [format!("{segment:?}"), format!("{found:?}"), format!("{expected:?}")]
        });
    }
    report
}

/// The witness shows which way it took each particle, and the reference judges whether that way was open.
pub(crate) fn check_collisions(
    witness: Cpu,
    poses: Poses,
    motion: Option<&Motion>,
    batch: &Collisions,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let (mut report, mut route, judge) = (Report::default(), Vec::new(), poses.now.judge());
    for index in range.map(|nth| selection.index(nth)) {
        let (before, rule) = (batch.before[index], batch.rule_of(index));
        route.clear();
        let expected @ (after, touch) = witness.collide_one(poses, before, rule, &mut |point, is_start| {
            route.truncate(if is_start { 0 } else { route.len() });
            route.push(point);
        });
        let step = Step { before, after, touch, rule, route: &route };
        let verdict = batch.has(index, expected).then(|| judge.collision(&step, motion));
        report.record(index, verdict, || {
            let found = (batch.after[index], batch.touches[index]);
            [format!("{before:?} of radius {:?}", rule.radius), format!("{found:?}"), format!("{expected:?}")]
        });
    }
    report
}

impl Report {
    /// Without a verdict, the bits are not the witness's. `describe` gives the query, the result and the witness's.
    fn record(&mut self, index: usize, verdict: Option<Verdict>, describe: impl FnOnce() -> [String; 3]) {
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
