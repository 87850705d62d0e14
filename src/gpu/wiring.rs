//! Which of the caller's buffers hold which parts of a query.

use super::field::Field;
use super::options::{ABSENT, Options, Records};
use crate::base::{Count, Error, Result};
use crate::query::{Clamp, Question, Turn, Up};

/// Some words of each record of a column, in the caller's axes.
#[derive(Clone)]
pub(crate) struct Part {
    pub field: Field,
    pub column: usize,
    pub at: usize,
    pub is_written: bool,
}

impl Part {
    pub fn words(&self) -> usize {
        self.field.width as usize / 4
    }
}

#[derive(Clone)]
pub(crate) struct Wiring {
    pub question: Question,
    /// Then the answers are the positions' own heights, which it moves.
    pub clamp: Option<Clamp>,
    pub turn: Turn,
    /// The first is only read, and says how many items there are.
    pub parts: Vec<Part>,
}

impl Wiring {
    pub fn len(&self) -> u32 {
        self.parts[0].field.len
    }

    /// Gives all parts one length, and a clamp its answers.
    pub fn checked(mut self) -> Result<Self> {
        if self.clamp.is_some() {
            let up = if self.turn.up == Up::Y { 1 } else { 2 };
            self.parts.retain(|part| !part.is_written);
            let heights =
                self.parts.iter().rfind(|part| part.at <= up).map(|part| part.field.words(up - part.at, 1));
            self.parts.extend(heights.map(|field| Part { field, column: 1, at: 0, is_written: true }));
        }
        let len = self.len();
        for Part { field, is_written, .. } in &mut self.parts {
            if field.len < len {
                let ([len, room], what) =
                    ([len, field.len].map(Count), if *is_written { "answers" } else { "more" });
                let why = format!("there are {len} queries, but room for {room} {what}; see Items::with_len");
                return Err(Error::input(why).at(field.name));
            }
            field.len = len;
        }
        for (later, part) in self.parts.iter().enumerate() {
            for other in self.parts[..later].iter().filter(|other| other.is_written || part.is_written) {
                // Otherwise one item's answer could overwrite another's query.
                if other.field.overlaps(&part.field, len) {
                    other.field.joined(&part.field).map_err(|error| error.at("their ranges overlap"))?;
                }
                if other.is_written && other.field.overlaps(&part.field, 1) {
                    return Err(Error::input("they share bytes with another field that is written")
                        .at(part.field.name));
                }
            }
        }
        Ok(self)
    }

    /// The queries and the answers, if the shader can take them where they lie.
    pub(super) fn as_two_fields(&self) -> Option<[Field; 2]> {
        let [queries, answers, rest @ ..] = &self.parts[..] else { return None };
        let is_apart = |part: &Part| part.column == 0 && part.at < 9 && part.words() == 1;
        if self.parts.iter().any(is_apart) {
            return None;
        }
        let answers =
            rest.iter().try_fold(answers.field.clone(), |all, part| all.joined(&part.field)).ok()?;
        let are_tangled =
            queries.field.overlaps(&answers, self.len()) && queries.field.joined(&answers).is_err();
        (!are_tangled).then(|| [queries.field.clone(), answers])
    }

    /// For the answers of [`as_two_fields`](Self::as_two_fields), or without them for the question's own records.
    pub(super) fn options(&self, options: Options, answers: Option<&Field>) -> Options {
        let place = |column: usize, at: usize| {
            let part = self.parts.iter().find(|part| (part.column, part.at) == (column, at));
            part.map_or(ABSENT, |part| match answers {
                Some(answers) => (part.field.offset - answers.offset) as u32 / 4,
                None => (Records::of(self.question).places[column].1 + at) as u32,
            })
        };
        let options = Options {
            // Whoever tests this word against zero must not see through a wall.
            unfinished_sighting: 0,
            turn: u32::from(self.turn.up == Up::Z) | u32::from(self.turn.reverses_z) << 1,
            clamping: self.clamp.map_or(0, |rule| 1 + u32::from(rule.only_lifts)),
            offset: self.clamp.map_or(0.0, |rule| rule.offset),
            ..options
        };
        if !self.question.is_in_place() {
            return options;
        }
        let [position_at, velocity_at, impacts_at] = [3, 6, 9].map(|at| place(0, at));
        Options {
            position_at,
            velocity_at,
            impacts_at,
            touch_at: place(1, 0),
            radius_at: place(2, 0),
            ..options
        }
    }
}
