//! Checks places and drops on limit surfaces.

use super::Verify;
use crate::cpu::{Cpu, Scene};
use crate::ground::cage::Posed;
use crate::kernel::smooth::Landing;
use crate::query::place::{Evaluation, Place};
use crate::query::{Probe, Report};
use crate::reference::{Deviation, Judge, LimitSurface, Verdict};

impl Verify {
    pub(crate) fn check_evaluations(
        self,
        cpu: Cpu,
        posed: &Posed,
        reference: Option<&LimitSurface>,
        places: &[Place],
        answers: &[Evaluation],
    ) -> Report {
        self.check(cpu, places.len(), |selection, range| {
            let mut report = Report::default();
            for index in range.map(|nth| selection.index(nth)) {
                let (place, found) = (places[index], answers[index]);
                let expected = cpu.evaluate_one(posed, place);
                let judged = || {
                    reference
                        .map_or(Ok(Deviation::default()), |reference| reference.judge(place, found.get()))
                };
                report.record(index, (found == expected).then(judged), || {
                    [format!("{place:?}"), format!("{found:?}"), format!("{expected:?}")]
                });
            }
            report
        })
    }
}

/// The witness shows which triangle it started from and where it ended. The reference judges both.
pub(super) fn judge_landing(
    witness: Cpu,
    scene: &Scene,
    judge: &Judge,
    position @ [x, y, z]: [f32; 3],
    probe: Probe,
) -> Verdict {
    let Landing { contact, triangle, reach, spot } = witness.land_one_on_limit(scene, position, probe, true);
    let (Ok(height), level) = (contact.height.get(), probe.step.map_or(f32::MAX, |step| y + step)) else {
        return judge.drop([x, reach, z], scene.rough(probe), triangle);
    };
    let rough = judge.drop([x, reach, z], scene.rough(probe), triangle)?;
    match spot.zip(scene.ground.limit_behind(triangle.triangle)) {
        _ if height > level + crate::base::TINY => Err("it is above the step"),
        Some((spot, (smooth, _, stance))) if rough.is_within_bound() => {
            scene.reference_for(smooth).judge_landing(
                spot.patch,
                spot.at,
                stance.map(|stance| stance.rows),
                [x, height, z],
                contact.normal,
            )
        }
        _ => Ok(rough),
    }
}
