//! Shares a query out among threads, and hands each block to the loop for its question.

use super::blocks::{Moved, in_blocks};
use super::slices::{Landings, Positions, Sightings, Swarm};
use super::{Cpu, Poses, Split};
use crate::ground::Ground;
use crate::query::{Query, Question, Search};

impl Cpu {
    /// Returns how many particles were crushed.
    pub fn answer(self, poses: Poses, query: Query) -> u64 {
        let field = if let Ground::Grid(field) = &poses.now.ground { Some(field) } else { None };
        // The fewest items that are worth another thread.
        let grain = match (query.question, query.question.search()) {
            (Question::Heights { .. }, _) | (_, Search::Heights) if field.is_some() => 16 * 1024,
            (_, Search::Heights) if matches!(poses.now.ground, Ground::World(_)) => 8192,
            (Question::Cast { .. }, _) if field.is_some() => 512,
            (Question::Heights { .. }, _) => 4096,
            (Question::Collide { .. }, _) => 2048,
            _ => 1024,
        };
        let run = |mut query: Query| {
            let (done, mut crushed) = (field.map_or(0, |field| self.plain_drops(field, &mut query)), 0);
            let rest = if done == 0 { query } else { query.split_at(done).1 };
            in_blocks(rest, &mut |block, moved| crushed += self.answer_packed(poses, block, moved));
            crushed
        };
        self.reduce(query, grain, &run, &|a, b| a + b)
    }

    fn answer_packed(self, poses: Poses, mut query: Query, moved: Option<&mut Moved>) -> u64 {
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
                    Swarm { particles: items.records_mut(), radii, touches, moved },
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
