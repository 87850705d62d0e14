//! Changes to a rectangle of a grid, at a cost in proportion to it.

use std::ops::Range;

use super::{CellFlags, Diagonal, Heightfield};
use crate::base::{Count, Error, Result};

/// New values for a rectangle of a grid, row by row: see [`Terrain::edit`](crate::Terrain::edit).
#[derive(Clone, Copy, Debug)]
pub struct Edit<'a> {
    first: [u32; 2],
    size: [u32; 2],
    values: Values<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Values<'a> {
    Heights(&'a [f32]),
    Diagonals(&'a [Diagonal]),
    Holes(&'a [[bool; 2]]),
}

impl<'a> Edit<'a> {
    /// Heights for `size` samples from sample `first` on. NaN makes one missing. A 16-bit grid takes the nearest
    /// height that it can store.
    pub const fn heights(first: [u32; 2], size: [u32; 2], heights: &'a [f32]) -> Self {
        Self { first, size, values: Values::Heights(heights) }
    }

    /// Diagonals for `size` cells from cell `first` on.
    pub const fn diagonals(first: [u32; 2], size: [u32; 2], diagonals: &'a [Diagonal]) -> Self {
        Self { first, size, values: Values::Diagonals(diagonals) }
    }

    /// For `size` cells from cell `first` on, whether the first and the second triangle is a hole.
    pub const fn holes(first: [u32; 2], size: [u32; 2], holes: &'a [[bool; 2]]) -> Self {
        Self { first, size, values: Values::Holes(holes) }
    }

    /// Names some samples, and has no values for them.
    pub(crate) fn of_samples([columns, rows]: [Range<u32>; 2]) -> Self {
        Self::heights([columns.start, rows.start], [columns.end - columns.start, rows.end - rows.start], &[])
    }

    /// Whether its rectangle counts samples, not cells.
    pub(crate) fn is_of_samples(&self) -> bool {
        matches!(self.values, Values::Heights(_))
    }

    /// Columns and rows.
    pub(crate) fn rectangle(&self) -> [Range<u32>; 2] {
        [0, 1].map(|k| self.first[k]..self.first[k] + self.size[k])
    }

    /// Each place with its index among `width` to a row.
    fn places(&self, width: u32) -> impl Iterator<Item = ([u32; 2], usize)> + use<> {
        let [columns, rows] = self.rectangle();
        rows.flat_map(move |j| {
            columns.clone().map(move |i| ([i, j], j as usize * width as usize + i as usize))
        })
    }
}

impl Heightfield {
    /// Whether an edit's rectangle lies in the grid.
    pub(crate) fn holds(&self, edit: &Edit) -> bool {
        let side = |k: usize| self.axes[k].cells + u32::from(edit.is_of_samples());
        (0..2).all(|k| edit.first[k].checked_add(edit.size[k]).is_some_and(|end| end <= side(k)))
    }

    /// The cells with a corner among an edit's samples.
    pub(crate) fn cells_touched_by(&self, edit: &Edit) -> [Range<u32>; 2] {
        let samples = edit.rectangle();
        [0, 1].map(|k| samples[k].start.saturating_sub(1)..samples[k].end.min(self.axes[k].cells))
    }

    /// Takes the samples in an edit's rectangle from a grid of the same size and coding.
    pub(crate) fn copy_samples(&mut self, twin: &Self, edit: &Edit) {
        edit.places(self.size()[0]).for_each(|(_, index)| self.samples.set(index, twin.samples.bits(index)));
        self.has_nan = twin.has_nan;
    }

    /// Changes all of the rectangle or nothing.
    pub(crate) fn apply(&mut self, edit: &Edit) -> Result<()> {
        let (noun, whole, given) = match edit.values {
            Values::Heights(values) => ("samples", self.size(), values.len()),
            Values::Diagonals(values) => ("cells", self.axes.map(|axis| axis.cells), values.len()),
            Values::Holes(values) => ("cells", self.axes.map(|axis| axis.cells), values.len()),
        };
        let (Edit { first, size: [width, height], .. }, places) = (*edit, || edit.places(whole[0]));
        if !self.holds(edit) {
            return Err(Error::input(format!(
                "{width} x {height} {noun} from {first:?} do not fit in the grid's {} x {}",
                whole[0], whole[1]
            )));
        }
        if given as u64 != u64::from(width) * u64::from(height) {
            return Err(Error::input(format!(
                "{} values were given for {width} x {height} {noun}",
                Count(given)
            )));
        }

        let (cells, [first_hole, second_hole]) = (whole[0] as usize * whole[1] as usize, CellFlags::HOLE);
        match edit.values {
            Values::Heights(heights) => {
                for (([column, row], _), &height) in places().zip(heights) {
                    let refused =
                        |why| Error::input(format!("the sample at column {column}, row {row} {why}"));
                    self.samples.encode(height).map_err(refused)?;
                }
                for ((_, index), &height) in places().zip(heights) {
                    self.samples.set(index, self.samples.encode(height).unwrap_or_default());
                    self.has_nan |= height.is_nan();
                }
            }
            Values::Diagonals(diagonals) => places().zip(diagonals).for_each(|((cell, index), &diagonal)| {
                self.flags.set(
                    cells,
                    index,
                    CellFlags::FLIPPED,
                    u32::from(diagonal != self.pattern.of(cell)),
                );
            }),
            Values::Holes(holes) => places().zip(holes).for_each(|((_, index), holes)| {
                let [first, second] = holes.map(u32::from);
                self.flags.set(
                    cells,
                    index,
                    first_hole | second_hole,
                    first * first_hole + second * second_hole,
                );
            }),
        }
        Ok(())
    }
}
