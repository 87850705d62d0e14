//! What is asked of each item of a batch.

use crate::query::{Collision, Normals, Probe};

/// Its rules have been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Question {
    /// The topmost ground under points `[x, z]`.
    Heights {
        normals: Option<Normals>,
    },
    /// A height for each position, or with details a contact.
    Drop {
        probe: Probe,
        has_details: bool,
    },
    /// For each segment, 1 if it is clear and else 0, or with details a hit.
    Cast {
        may_have_radii: bool,
        has_details: bool,
    },
    Collide {
        rule: Collision,
        has_radii: bool,
        has_touches: bool,
    },
}

/// The searches that answer questions. Each has its own cost, and its own shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Search {
    Heights,
    Contacts,
    Spheres,
    Rays,
    Sweeps,
    Collide,
}

impl Search {
    pub const ALL: [Self; 6] =
        [Self::Heights, Self::Contacts, Self::Spheres, Self::Rays, Self::Sweeps, Self::Collide];
}

/// One of the three columns of a batch. One that a question does not use has no words.
#[derive(Clone, Copy)]
pub(crate) struct Role {
    pub words: usize,
    pub is_read: bool,
    pub is_written: bool,
}

impl Question {
    pub fn search(self) -> Search {
        match self {
            Self::Drop { probe, .. } if probe.radius > 0.0 => Search::Spheres,
            Self::Heights { normals: None } | Self::Drop { has_details: false, .. } => Search::Heights,
            Self::Heights { .. } | Self::Drop { .. } => Search::Contacts,
            Self::Cast { may_have_radii: false, .. } => Search::Rays,
            Self::Cast { .. } => Search::Sweeps,
            Self::Collide { .. } => Search::Collide,
        }
    }

    /// The items, their answers, and what goes beside them.
    pub fn roles(self) -> [Role; 3] {
        let read = |words| Role { words, is_read: true, is_written: false };
        let written = |words| Role { words, is_read: false, is_written: true };
        let answer = |has_details| written(if has_details { 8 } else { 1 });
        match self {
            Self::Heights { normals } => [read(2), written(1), written(normals.map_or(0, |_| 3))],
            Self::Drop { has_details, .. } => [read(3), answer(has_details), read(0)],
            Self::Cast { has_details, .. } => [read(8), answer(has_details), read(0)],
            Self::Collide { has_radii, has_touches, .. } => [
                Role { is_written: true, ..read(10) },
                written(if has_touches { 8 } else { 0 }),
                read(has_radii.into()),
            ],
        }
    }

    /// Whether the answers replace the items.
    pub fn is_in_place(self) -> bool {
        self.roles()[0].is_written
    }

    /// How its positions are dropped, where they are.
    pub fn probe(self) -> Probe {
        match self {
            Self::Heights { normals: Some(normals) } => Probe::topmost().with_normals(normals),
            Self::Drop { probe, .. } => probe,
            _ => Probe::topmost(),
        }
    }

    /// Hands `turn` each vector in some records of a column, as the start of three words. A point's y is a copy.
    pub fn turn(self, column: usize, records: &mut [u32], turn: impl Fn(&mut [u32])) {
        let starts: &[usize] = match (self, column, self.roles()[column].words) {
            (_, _, ..2) => return,
            (Self::Heights { .. }, 0, _) => {
                return records.chunks_mut(2).for_each(|point| {
                    let mut position = [point[0], point[1], point[1]];
                    turn(&mut position);
                    point[1] = position[2];
                });
            }
            (Self::Drop { .. }, 1, _) => &[1],
            (Self::Heights { .. } | Self::Drop { .. }, ..) => &[0],
            (Self::Cast { .. }, ..) => &[0, 4],
            (Self::Collide { .. }, 0, _) => &[0, 3, 6],
            (Self::Collide { .. }, ..) => &[2, 5],
        };
        for record in records.chunks_mut(self.roles()[column].words) {
            starts.iter().for_each(|&start| turn(&mut record[start..]));
        }
    }
}
