//! The lines of the baked grid, and rectangles of its samples.

use std::ops::Range;

use glam::DVec2;

use crate::base::{Count, Result, huge_pages, memory};
use crate::ground::{Diagonal, Diagonals, Heightfield, Parity};

/// How the baked cells are cut.
#[derive(Clone, Copy)]
pub(super) enum Cut<'a> {
    Pattern(Diagonals),
    /// With the diagonals and holes of a field on the same lines.
    Like(Twin<'a>),
}

/// A field on the lattice's own lines, which may have only some of them.
#[derive(Clone, Copy)]
pub(super) struct Twin<'a> {
    pub field: &'a Heightfield,
    /// Its first sample in the lattice.
    pub first: [u32; 2],
}

impl Twin<'_> {
    /// Its own numbers for a cell or, with an `extra` of 1, a sample.
    #[inline]
    fn own(self, place: [u32; 2], extra: u32) -> Option<[u32; 2]> {
        let own = [0, 1].map(|k| place[k].wrapping_sub(self.first[k]));
        (0..2).all(|k| own[k] < self.field.axes[k].cells + extra).then_some(own)
    }

    pub fn height(self, sample: [u32; 2]) -> f32 {
        self.own(sample, 1).map_or(f32::NAN, |own| self.field.vertex(own)[1])
    }
}

impl Cut<'_> {
    #[inline]
    pub fn diagonal(self, cell: [u32; 2]) -> Diagonal {
        match self {
            Self::Pattern(pattern) => pattern.of(cell),
            Self::Like(twin) => twin.own(cell, 0).map_or(Diagonal::Main, |own| twin.field.diagonal(own)),
        }
    }

    /// A pattern as arithmetic, which needs no branch.
    #[inline]
    pub fn parity(self) -> Option<Parity> {
        match self {
            Self::Pattern(pattern) => Some(pattern.parity()),
            Self::Like(_) => None,
        }
    }

    pub fn holes(self, cell: [u32; 2]) -> [bool; 2] {
        match self {
            Self::Pattern(_) => [false; 2],
            Self::Like(twin) => {
                twin.own(cell, 0).map_or([true; 2], |own| twin.field.halves(own).map(|half| half.is_hole))
            }
        }
    }
}

/// The whole grid in the source's frame. Every tile counts in it, which is why tiles agree.
#[derive(Clone)]
pub(super) struct Lattice<'a> {
    pub lines: [Vec<f64>; 2],
    /// Every way in which an engine might cut the cells.
    pub cuts: Vec<Cut<'a>>,
}

impl Lattice<'_> {
    pub fn whole(&self) -> Window {
        Window { first: [0, 0], last: self.lines.each_ref().map(|lines| lines.len() as u32 - 1) }
    }

    pub fn lines_of(&self, window: Window) -> [&[f64]; 2] {
        [0, 1].map(|k| &self.lines[k][window.first[k] as usize..=window.last[k] as usize])
    }

    #[inline]
    pub fn point(&self, [column, row]: [u32; 2]) -> DVec2 {
        DVec2::new(self.lines[0][column as usize], self.lines[1][row as usize])
    }

    pub fn area(&self, window: Window) -> Area {
        Area { low: self.point(window.first), high: self.point(window.last) }
    }
}

/// A rectangle seen from above.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub low: DVec2,
    pub high: DVec2,
}

impl Area {
    #[inline]
    pub fn around<const N: usize>(points: [DVec2; N]) -> Self {
        // Faster than glam's, which minds NaN.
        let grow = |area: Self, point: DVec2| Self {
            low: DVec2::select(point.cmplt(area.low), point, area.low),
            high: DVec2::select(point.cmpgt(area.high), point, area.high),
        };
        points.into_iter().fold(Self { low: points[0], high: points[0] }, grow)
    }

    /// Whether it reaches the inside of the other, not just its border.
    #[inline]
    pub fn enters(self, other: Self) -> bool {
        self.low.cmplt(other.high).all() & self.high.cmpgt(other.low).all()
    }

    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.low.cmple(other.high).all() & self.high.cmpge(other.low).all()
    }

    /// Anticlockwise in x and z.
    pub fn corners(self) -> [DVec2; 4] {
        [self.low, self.low.with_x(self.high.x), self.high, self.high.with_x(self.low.x)]
    }
}

/// The samples from `first` to `last`, both included.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub first: [u32; 2],
    pub last: [u32; 2],
}

impl Window {
    pub fn size(self) -> [u32; 2] {
        [0, 1].map(|k| self.last[k] - self.first[k] + 1)
    }

    pub fn count(self) -> usize {
        self.size()[0] as usize * self.size()[1] as usize
    }

    pub fn grown(self, apron: u32) -> Self {
        Self { first: self.first.map(|k| k.saturating_sub(apron)), last: self.last.map(|k| k + apron) }
    }

    /// The two must have a sample in common.
    pub fn within(self, other: Self) -> Self {
        Self {
            first: [0, 1].map(|k| self.first[k].max(other.first[k])),
            last: [0, 1].map(|k| self.last[k].min(other.last[k])),
        }
    }

    #[inline]
    pub fn index(self, [column, row]: [u32; 2]) -> usize {
        (row - self.first[1]) as usize * self.size()[0] as usize + (column - self.first[0]) as usize
    }

    pub fn sample(self, index: usize) -> [u32; 2] {
        let width = self.size()[0] as usize;
        [self.first[0] + (index % width) as u32, self.first[1] + (index / width) as u32]
    }

    /// Where each row of a part of it lies among its values.
    pub fn rows(self, part: Self) -> impl Iterator<Item = Range<usize>> {
        let row = move |row| self.index([part.first[0], row])..self.index([part.last[0], row]) + 1;
        (part.first[1]..=part.last[1]).map(row)
    }
}

/// A value for each sample of a window, row by row.
#[derive(Clone)]
pub(super) struct Patch {
    pub window: Window,
    pub values: Vec<f32>,
}

impl Patch {
    /// All NaN.
    pub fn new(window: Window) -> Result<Self> {
        let (mut values, count) = (Vec::new(), window.count());
        memory::reserve(&mut values, count, format_args!("{} samples", Count(count)))?;
        huge_pages::expect(&mut values);
        values.resize(count, f32::NAN);
        Ok(Self { window, values })
    }

    /// The values of a window that overlaps this one, with NaN where it does not.
    pub fn part(&self, window: Window) -> Self {
        let mut part = Self { window, values: vec![f32::NAN; window.count()] };
        part.merge(self, |_, value| value);
        part
    }

    /// Combines the values that both have.
    pub fn merge(&mut self, other: &Self, combine: impl Fn(f32, f32) -> f32) {
        let common = self.window.within(other.window);
        if (0..2).any(|k| common.first[k] > common.last[k]) {
            return;
        }
        for (ours, theirs) in self.window.rows(common).zip(other.window.rows(common)) {
            let pairs = self.values[ours].iter_mut().zip(&other.values[theirs]);
            pairs.for_each(|(ours, &theirs)| *ours = combine(*ours, theirs));
        }
    }
}

/// Nearly even lines, among which a coordinate is found by a guess and a step or two.
#[derive(Clone, Copy)]
pub(super) struct Ruler<'a> {
    pub lines: &'a [f64],
    per_unit: f64,
}

impl<'a> Ruler<'a> {
    pub fn new(lines: &'a [f64]) -> Self {
        let cells = lines.len() - 1;
        Self { lines, per_unit: cells as f64 / (lines[cells] - lines[0]) }
    }

    /// The cell that holds a coordinate, or the nearest one.
    #[inline(always)]
    pub fn cell(&self, coordinate: f64) -> usize {
        let last = self.lines.len() - 2;
        let mut cell = (((coordinate - self.lines[0]) * self.per_unit) as u32 as usize).min(last);
        while cell > 0 && coordinate < self.lines[cell] {
            cell -= 1;
        }
        while cell < last && coordinate >= self.lines[cell + 1] {
            cell += 1;
        }
        cell
    }

    /// The lines from `low` to `high`, both included.
    #[inline(always)]
    pub fn between(&self, low: f64, high: f64) -> Range<usize> {
        let (first, last) = (self.cell(low), self.cell(high));
        let start = first + usize::from(self.lines[first] < low) + usize::from(self.lines[first + 1] < low);
        start..last + usize::from(self.lines[last] <= high) + usize::from(self.lines[last + 1] <= high)
    }

    /// The cells that touch the span from `low` to `high`.
    #[inline]
    pub fn cells(&self, low: f64, high: f64) -> Range<usize> {
        let lines = self.between(low, high);
        lines.start.saturating_sub(1)..lines.end.min(self.lines.len() - 1)
    }
}
