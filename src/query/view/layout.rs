//! Which of the caller's numbers is which word of a record.

use super::cells::Cells;
use super::strided::{View, ViewMut};
use super::vectors::{Component, Scalar, Vectors, VectorsMut};
use crate::base::{Count, Error, Result};
use crate::query::{Clamp, Map, Turn};

/// The caller's axes and origin.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub turn: Turn,
    pub map: &'a dyn Map,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Position,
    Direction,
}

/// A word that each item has of its own, or that all share.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Each(Component),
    All(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// Some words, as they are.
    Words(usize),
    /// An f32 along an axis that runs the other way.
    Reversed,
    Constant(u32),
    Bool,
    F64 {
        is_reversed: bool,
    },
    /// An f64 coordinate along this local axis.
    OnMap(usize),
    /// The y of a position. The record is the ground under it.
    Clamped {
        rule: Clamp,
        is_f64: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    /// Its first word in the record.
    pub at: usize,
    pub cells: Cells,
    pub format: Format,
}

impl Part {
    pub fn words(&self) -> usize {
        if let Format::Words(words) = self.format { words } else { 1 }
    }
}

/// As many as the longest record has words.
const MOST_PARTS: usize = 10;

pub(crate) struct Layout<'a> {
    pub(super) words: usize,
    pub(super) frame: Frame<'a>,
    parts: [Part; MOST_PARTS],
    count: usize,
    /// The length, and the name of the part that set it.
    len: Option<(usize, &'static str)>,
    /// The words before this one are only read.
    pub(super) written_from: usize,
}

impl<'a> Layout<'a> {
    pub fn of_points(points: Vectors<'a, 2>, frame: Frame<'a>) -> Result<Self> {
        let [x, z] = points.components;
        Self::new(2, frame).with_axis(0, "points", 0, Meaning::Position, x)?.with_axis(
            1,
            "points",
            2,
            Meaning::Position,
            z,
        )
    }

    pub fn of_positions(positions: Vectors<'a, 3>, frame: Frame<'a>) -> Result<Self> {
        Self::new(3, frame).with_vector(0, "positions", Meaning::Position, Some(positions.components))
    }

    pub fn for_positions(positions: VectorsMut<'a, 3>, frame: Frame<'a>) -> Result<Self> {
        let layout =
            Self::new(3, frame).with_vector(0, "results", Meaning::Position, Some(positions.components));
        Ok(layout?.written_from(0))
    }

    pub fn for_normals(normals: VectorsMut<'a, 3>, frame: Frame<'a>) -> Result<Self> {
        let layout =
            Self::new(3, frame).with_vector(0, "normals", Meaning::Direction, Some(normals.components));
        Ok(layout?.written_from(0))
    }

    pub fn for_heights<S: Scalar>(heights: ViewMut<'a, S>, frame: Frame<'a>) -> Result<Self> {
        let heights = Component::of_scalar(heights.into());
        Ok(Self::new(1, frame).with_number(0, "heights", Some(heights))?.written_from(0))
    }

    pub fn for_sightings(are_clear: ViewMut<'a, bool>, frame: Frame<'a>) -> Result<Self> {
        let are_clear = Component::of(View::from(are_clear), false);
        Ok(Self::new(1, frame).with(0, "answers", are_clear, Format::Bool)?.written_from(0))
    }

    /// The positions, and room for the ground under each, which moves it as it is written.
    pub fn for_clamp(positions: VectorsMut<'a, 3>, rule: Clamp, frame: Frame<'a>) -> Result<[Self; 2]> {
        let y = frame.turn.up.reorder(positions.components)[1];
        let moved =
            Self::new(1, frame).with(0, "positions", y, Format::Clamped { rule, is_f64: y.is_f64 })?;
        let read =
            Self::new(3, frame).with_vector(0, "positions", Meaning::Position, Some(positions.components))?;
        Ok([read, moved.written_from(0)])
    }

    pub(super) fn new(words: usize, frame: Frame<'a>) -> Self {
        let parts = [Part { at: 0, cells: Cells::NONE, format: Format::Constant(0) }; MOST_PARTS];
        Self { words, frame, parts, count: 0, len: None, written_from: words }
    }

    /// The components from this word on must have been lent for writing.
    pub(super) fn written_from(self, written_from: usize) -> Self {
        Self { written_from, ..self }
    }

    /// Without one, the word is neither read nor written.
    pub(super) fn with_number(
        self,
        at: usize,
        name: &'static str,
        number: Option<Component>,
    ) -> Result<Self> {
        match number {
            Some(number) if number.is_f64 => self.with(at, name, number, Format::F64 { is_reversed: false }),
            Some(number) => self.with(at, name, number, Format::Words(1)),
            None => Ok(self),
        }
    }

    pub(super) fn with_source(self, at: usize, name: &'static str, source: Source) -> Result<Self> {
        match source {
            Source::Each(number) => self.with_number(at, name, Some(number)),
            Source::All(word) => {
                Ok(self.push(Part { at, cells: Cells::NONE, format: Format::Constant(word) }))
            }
        }
    }

    /// Without one, it reads as zero.
    pub(super) fn with_vector(
        self,
        at: usize,
        name: &'static str,
        meaning: Meaning,
        vector: Option<[Component; 3]>,
    ) -> Result<Self> {
        let vector = vector.map(|vector| self.frame.turn.up.reorder(vector));
        (0..3).try_fold(self, |layout, axis| match vector {
            Some(vector) => layout.with_axis(at + axis, name, axis, meaning, vector[axis]),
            None => layout.with_source(at + axis, name, Source::All(0)),
        })
    }

    fn with_axis(
        self,
        at: usize,
        name: &'static str,
        axis: usize,
        meaning: Meaning,
        component: Component,
    ) -> Result<Self> {
        let is_reversed = axis == 2 && self.frame.turn.reverses_z;
        let format = match (component.is_f64, meaning) {
            (true, Meaning::Position) => Format::OnMap(axis),
            (true, Meaning::Direction) => Format::F64 { is_reversed },
            (false, _) if is_reversed => Format::Reversed,
            (false, _) => Format::Words(1),
        };
        self.with(at, name, component, format)
    }

    fn with(mut self, at: usize, name: &'static str, component: Component, format: Format) -> Result<Self> {
        let len = component.len;
        check_lengths(*self.len.get_or_insert((len, name)), (len, name))?;
        // Neighbours are copied as one. Where two items interleave them, they are parts of one allocation.
        if let Some(Part { at: start, cells, format: Format::Words(words) }) =
            self.parts[..self.count].last_mut()
            && format == Format::Words(1)
            && (*start + *words, cells.offset(4 * *words)) == (at, component.cells)
            && 4 * *words < cells.stride
            && len > 1
        {
            *words += 1;
            return Ok(self);
        }
        Ok(self.push(Part { at, cells: component.cells, format }))
    }

    fn push(mut self, part: Part) -> Self {
        self.parts[self.count] = part;
        Self { count: self.count + 1, ..self }
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts[..self.count]
    }

    pub fn check_length_of(&self, other: &Self) -> Result<()> {
        self.len.zip(other.len).map_or(Ok(()), |(own, others)| check_lengths(own, others))
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn len(&self) -> usize {
        self.len.map_or(0, |(len, _)| len)
    }
}

fn check_lengths((len, name): (usize, &str), (other_len, other): (usize, &str)) -> Result<()> {
    if len == other_len {
        return Ok(());
    }
    let [len, other_len] = [len, other_len].map(Count);
    Err(Error::input(match name == other {
        true => format!("the {name} have {len} numbers along one axis, but {other_len} along another"),
        false => format!("there are {len} {name}, but {other_len} {other}"),
    }))
}
