//! Shares a query out among threads, and hands each block to the loop for its question.

use super::slices::{Landings, Positions, Sightings, Swarm};
use super::{Cpu, Poses, Split};
use crate::ground::Ground;
use crate::query::{Query, Question, Search};

/// Words of the stack through which views are packed. They stay in the first cache.
const SCRATCH: usize = 8192;

/// Clearing all of that would take longer than a few items do.
const SMALL_SCRATCH: usize = 512;

impl Cpu {
    /// Returns how many particles were crushed.
    pub fn answer(self, poses: Poses, query: Query) -> u64 {
        let is_grid = matches!(poses.now.ground, Ground::Grid(_));
        // The fewest items that are worth another thread, and the most that are packed at a time.
        let (grain, block) = match (query.question, query.question.search()) {
            (Question::Heights { .. }, _) | (_, Search::Heights) if is_grid => (16 * 1024, 256),
            (Question::Cast { .. }, _) => (512, 512),
            (Question::Collide { .. }, _) => (2048, 512),
            _ => (1024, 1024),
        };
        let run = |query: Query| {
            let mut crushed = 0;
            let answer = |block: Query| crushed += self.answer_packed(poses, block);
            match query.len() {
                _ if query.is_packed() => query.in_blocks(&mut [], block, answer),
                ..=16 => query.in_blocks(&mut [0; SMALL_SCRATCH], block, answer),
                _ => query.in_blocks(&mut [0; SCRATCH], block, answer),
            }
            crushed
        };
        self.reduce(query, grain, &run, &|a, b| a + b)
    }

    fn answer_packed(self, poses: Poses, mut query: Query) -> u64 {
        let (scene, [items, answers, beside]) = (poses.now, &mut query.columns);
        match query.question {
            Question::Heights { normals } => {
                let landings = match normals {
                    None => Landings::Heights(answers.records_mut()),
                    Some(_) => Landings::Normals(answers.records_mut(), beside.records_mut()),
                };
                self.drops(scene, Positions::Flat(items.records()), query.question.probe(), landings);
            }
            Question::Drop { probe, has_details } => {
                let landings = match has_details {
                    false => Landings::Heights(answers.records_mut()),
                    true => Landings::Contacts(answers.records_mut()),
                };
                self.drops(scene, Positions::Raised(items.records()), probe, landings);
            }
            Question::Cast { has_details, .. } => {
                let sightings = match has_details {
                    false => Sightings::AreClear(answers.records_mut()),
                    true => Sightings::Hits(answers.records_mut()),
                };
                self.casts(scene, items.records(), sightings);
            }
            Question::Collide { rule, has_radii, has_touches } => {
                let (radii, touches) =
                    (has_radii.then(|| beside.records()), has_touches.then(|| answers.records_mut()));
                return self.collisions(
                    poses,
                    Swarm { particles: items.records_mut(), radii, touches },
                    rule,
                );
            }
        }
        0
    }
}

impl Split for Query<'_> {
    fn items(&self) -> usize {
        self.len()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        Query::split_at(self, middle)
    }
}
