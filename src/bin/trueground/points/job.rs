//! What `height`, `clamp` and `cast` each supply.

use trueground::internal::Number;
use trueground::{Axes, Probe, Report, Terrain};

use super::chunk::Chunk;
use crate::table::Rows;

/// What a command does to its rows.
pub trait Job {
    fn rows(&self) -> Rows {
        Rows::Points
    }

    /// The columns that come before `status`.
    fn columns(&self) -> &'static [&'static str];
    fn up_use(&self) -> UpUse;

    /// That of a job that drops its points.
    fn probe(&self) -> Option<Probe> {
        None
    }

    /// How far to the side of a row it may touch the ground.
    fn radius(&self) -> f32;

    /// Whether it sets the points' up coordinate.
    fn moves(&self) -> bool {
        false
    }

    /// Appends to `statuses`, `values` and `moved`, and to `ground` if it has a probe or else to `triangles`.
    fn answer(&self, terrain: &Terrain, axes: Axes, chunk: &mut Chunk) -> trueground::Result<Report>;

    /// One of a row's values as it is written.
    fn number(&self, _: Axes, values: &[f32], column: usize) -> Number {
        Number::Single(values[column])
    }
}

/// What a job makes of the up coordinate that a point comes with.
#[derive(Clone, Copy, PartialEq)]
pub enum UpUse {
    Ignored,
    Replaced,
    Needed,
}
