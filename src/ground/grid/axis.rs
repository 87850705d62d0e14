//! The grid lines along one direction of a heightfield.

use crate::base::{Error, MAX_MAGNITUDE, Result, flush};

/// Below this, the square of the steepest slope would overflow.
const MIN_SPACING: f32 = 1e-8;

/// Adding and subtracting 2²³ rounds a smaller positive number to an integer.
pub(crate) const ROUNDER: f32 = (1 << 23) as f32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axis {
    /// The first grid line.
    pub origin: f32,
    /// Line i is `zero + (i + first) * spacing`. Only a world's lattice has a `first` other than 0.
    pub zero: f32,
    pub first: f32,
    pub spacing: f32,
    pub reciprocal: f32,
    /// The last grid line.
    pub end: f32,
    pub cells: u32,
    /// Whether multiplying by the reciprocal gives cell and fraction with no rounding at all.
    pub scales_exactly: bool,
}

impl Axis {
    pub fn new(name: char, origin: f32, spacing: f32, cells: u32) -> Result<Self> {
        Self::counted_from(name, origin, 0.0, spacing, cells)
    }

    pub fn counted_from(name: char, zero: f32, first: f32, spacing: f32, cells: u32) -> Result<Self> {
        if !(MIN_SPACING..=MAX_MAGNITUDE).contains(&spacing) {
            return Err(Error::input(format!(
                "the spacing along {name} is {spacing:?}; it must be from {MIN_SPACING:e} to {MAX_MAGNITUDE:e}"
            )));
        }
        let zero = flush(zero);
        let (origin, reciprocal) = (zero + first * spacing, 1.0 / spacing);
        let scales_exactly = zero == 0.0 && first == 0.0 && spacing.to_bits() << 9 == 0;
        let mut axis = Self { origin, zero, first, spacing, reciprocal, end: 0.0, cells, scales_exactly };
        axis.end = axis.line(cells);
        if !(origin.abs() <= MAX_MAGNITUDE && axis.end.abs() <= MAX_MAGNITUDE) {
            return Err(Error::input(format!(
                "the grid runs from {origin:?} to {:?} along {name}; it must stay within ±{MAX_MAGNITUDE:e}",
                axis.end
            )));
        }
        // The guess is monotonic, so if it is right at every line, it is within one line everywhere.
        match (0..=cells).find(|&index| axis.nearest_line(axis.line(index)) != index as f32) {
            Some(index) => Err(Error::input(format!(
                "f32 cannot keep grid lines {spacing:?} apart near {name} = {:?}; \
                 put the large part of the origin in an anchor",
                axis.line(index)
            ))),
            None => Ok(axis),
        }
    }

    /// The definition of a grid line, for the mesh and the queries alike.
    #[inline]
    pub fn line(&self, index: u32) -> f32 {
        self.line_from_zero(index as f32 + self.first)
    }

    #[inline]
    pub fn line_from_zero(&self, number: f32) -> f32 {
        self.zero + number * self.spacing
    }

    /// The guess that the kernels make.
    fn nearest_line(&self, coordinate: f32) -> f32 {
        ((coordinate - self.origin) * self.reciprocal + ROUNDER) - ROUNDER
    }
}
