//! What is said on standard error when all points are done.

use std::time::Duration;

use indicatif::HumanCount;
use trueground::{Backend, Heightfield, Report};

use super::Chunk;
use super::sink::{STATUSES, status};
use crate::axes::Axes;
use crate::output::{print_account, tell};

#[derive(Default)]
pub struct Summary {
    pub points: u64,
    by_status: [u64; STATUSES.len()],
    /// Points outside that would be inside with their two coordinates exchanged.
    inside_if_swapped: u64,
    elapsed: Duration,
    report: Report,
}

impl Summary {
    pub fn add(&mut self, chunk: &Chunk, report: Report, elapsed: Duration, field: &Heightfield) {
        let [start, end] = [[0, 0], field.size().map(|side| side - 1)].map(|corner| field.vertex(corner));
        for (&ground, &[first, second]) in chunk.ground.iter().zip(&chunk.map) {
            self.by_status[status(ground)] += 1;
            if ground.get() == Err(trueground::Miss::Outside) {
                let [x, z] = field.to_local([second, first]);
                self.inside_if_swapped +=
                    u64::from((start[0]..=end[0]).contains(&x) && (start[2]..=end[2]).contains(&z));
            }
        }
        self.report.absorb(report, self.points);
        self.points += chunk.map.len() as u64;
        self.elapsed += elapsed;
    }

    /// A report counts from the start of its batch, and the user from the start of the table.
    pub fn locate(&self, error: trueground::Error) -> anyhow::Error {
        match error.report().and_then(|report| report.first_mismatch.as_ref()) {
            Some(mismatch) => {
                let place = format!("point {}", HumanCount(self.points + mismatch.index + 1));
                anyhow::Error::from(error).context(place)
            }
            None => error.into(),
        }
    }

    pub fn print(&self, backend: &Backend, field: &Heightfield, axes: Axes) {
        let [hits, outside, ..] = self.by_status;
        let misses = STATUSES.iter().zip(self.by_status).skip(1).filter(|&(_, count)| count > 0);
        let reasons: Vec<_> = misses.map(|(name, count)| format!("{} {name}", HumanCount(count))).collect();
        let reasons = if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join(", ")) };
        tell(format_args!(
            "points    {}, with {} misses{reasons}",
            HumanCount(self.points),
            HumanCount(self.points - hits)
        ));
        print_account(backend, &self.report, self.points, "points", self.elapsed);

        if 2 * outside > self.points {
            let corners = [[0, 0], field.size().map(|side| side - 1)].map(|corner| field.vertex(corner));
            let [start, end] = corners.map(|corner| axes.reorder(axes.position(corner)));
            let range = |k: usize| {
                let (low, high) =
                    if start[k].value() <= end[k].value() { (start[k], end[k]) } else { (end[k], start[k]) };
                format!("{} from {low} to {high}", axes.reorder(["x", "y", "z"])[k])
            };
            tell(format_args!(
                "warning: most points are outside; the terrain covers {} and {}",
                range(0),
                range(2)
            ));
            if 2 * self.inside_if_swapped > outside {
                tell("warning: with the two horizontal columns swapped, most would be inside; see --columns");
            }
        }
    }
}
