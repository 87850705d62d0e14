//! The rows that are in memory at one time.

use trueground::{Axes, Height, Miss};

use super::names::Names;
use crate::table::Cells;

/// Some rows and their answers.
#[derive(Default)]
pub struct Chunk {
    /// The horizontal coordinates as given, and in the terrain's frame. A segment is two points.
    pub map: Vec<[f64; 2]>,
    pub local: Vec<[f32; 2]>,
    /// The up coordinate as given, if it was, and where a job has moved it.
    pub up: Vec<Option<f64>>,
    pub moved: Vec<Option<f32>>,
    pub statuses: Vec<u8>,
    /// The job's columns, row by row. Those of a miss are not shown.
    pub values: Vec<f32>,
    /// For the plot, where a job finds the ground.
    pub ground: Vec<Height>,
    /// The triangle that answered each row, where a job or `--part` has asked.
    pub triangles: Vec<Option<u32>>,
    pub(super) names: Names,
    /// In a world, the axes in which each group of rows was answered, and each row's group.
    pub(super) frames: Vec<Axes>,
    pub(super) frame_of: Vec<u32>,
    /// Of every column, if a table is written as text.
    pub(super) cells: Cells,
}

impl Chunk {
    /// A point in the terrain's frame. A coordinate too large for f32 is far away, not infinite.
    pub fn position(&self, point: usize) -> [f32; 3] {
        let ([x, z], up) = (self.local[point], self.up[point].unwrap_or(0.0));
        [x, if up.is_finite() { (up as f32).clamp(f32::MIN, f32::MAX) } else { up as f32 }, z]
    }

    pub fn push_ground(&mut self, ground: Height) {
        self.ground.push(ground);
        self.statuses.push(match ground.get() {
            Ok(_) => 0,
            Err(Miss::Outside) => 1,
            Err(Miss::Hole) => 2,
            Err(Miss::NothingBelow) => 3,
            Err(_) => 4,
        });
    }
}
