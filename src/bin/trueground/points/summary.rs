//! What is said on standard error when all rows are done.

use std::time::Duration;

use indicatif::HumanCount;
use trueground::{Backend, Report};

use super::chunk::Chunk;
use crate::output::{print_account, tell};
use crate::table::Rows;
use crate::table::coverage::{Misses, overlaps};

pub struct Summary {
    pub count: u64,
    pub misses: Misses,
    rows: Rows,
    bounds: [[f32; 3]; 2],
    by_status: Vec<u64>,
    elapsed: Duration,
    report: Report,
}

impl Summary {
    pub fn new(rows: Rows, bounds: [[f32; 3]; 2]) -> Self {
        let (count, misses, elapsed, report) = Default::default();
        let by_status = vec![0; rows.statuses().len()];
        Self { count, rows, bounds, by_status, misses, elapsed, report }
    }

    pub fn add(&mut self, chunk: &Chunk, report: Report, elapsed: Duration) {
        for (row, &status) in chunk.statuses.iter().enumerate() {
            self.by_status[usize::from(status)] += 1;
            let ends = if self.rows == Rows::Points { [row; 2] } else { [2 * row, 2 * row + 1] };
            // A segment that is clear of the ground below it has its answer.
            let has_missed = match self.rows.statuses()[usize::from(status)] {
                _ if status == 0 => false,
                "outside" | "hole" => true,
                "clear" => !overlaps(ends.map(|end| chunk.local[end]), self.bounds),
                _ => false,
            };
            if has_missed {
                self.misses.add(
                    ends.map(|end| [chunk.map[end][0], chunk.up[end].unwrap_or(f64::NAN), chunk.map[end][1]]),
                );
            }
        }
        self.report.absorb(report, self.count);
        self.count += chunk.statuses.len() as u64;
        self.elapsed += elapsed;
    }

    pub fn print(&self, backend: &Backend) {
        let misses =
            self.rows.statuses().iter().zip(&self.by_status).skip(1).filter(|&(_, &count)| count > 0);
        let reasons: Vec<_> = misses.map(|(name, &count)| format!("{} {name}", HumanCount(count))).collect();
        let reasons = if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join(", ")) };
        let (nouns, [count, missed]) =
            (format!("{}s", self.rows.noun()), [self.count, self.count - self.by_status[0]].map(HumanCount));
        let misses = if missed.0 == 1 { "miss" } else { "misses" };
        tell(format_args!("{nouns:10}{count}, with {missed} {misses}{reasons}"));
        print_account(backend, &self.report, self.count, &nouns, self.elapsed);
    }
}
