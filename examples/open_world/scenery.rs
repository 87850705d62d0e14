//! A land without end, with a road along x that meets a gorge and then a cliff.

use glam::Vec3;
use trueground::world::{Materials, Shape};
use trueground::{Heightfield, Result, TriMesh};

/// Samples along the side of a tile. Tiles do not overlap: the world joins them.
pub const SIDE: i32 = 64;

pub const GORGE: f32 = 300.0;
pub const CLIFF: f32 = 336.0;
pub const CLIFF_HEIGHT: f32 = 12.0;

fn height(x: f32, z: f32) -> f32 {
    let ramp = |at: f32, from: f32, to: f32| ((at - from) / (to - from)).clamp(0.0, 1.0);
    let waves = (x / 23.0).sin() * (z / 17.0).cos() + 0.4 * (x / 7.0 + z / 9.0).sin();
    let off_road = ramp(z.abs(), 5.0, 45.0);
    let gorge = ramp((x - GORGE + 6.0 * off_road * (z / 15.0).sin()).abs(), 15.0, 4.0);
    let cliff = ramp(x + 9.0 * off_road * (z / 11.0).cos(), CLIFF, CLIFF + 1.0 + 9.0 * off_road);
    waves * (5.0 * off_road + ramp(x, GORGE - 30.0, GORGE - 90.0)) - 14.0 * gorge + CLIFF_HEIGHT * cliff
}

/// This stands for reading a file.
pub fn tile([i, j]: [i32; 2]) -> Result<Shape> {
    let row_by_row = |side: i32| (0..side * side).map(move |k| [i * SIDE + k % side, j * SIDE + k / side]);
    let heights = Vec::from_iter(row_by_row(SIDE).map(|[x, z]| height(x as f32, z as f32)));
    let cells = Vec::from_iter(row_by_row(SIDE - 1).map(|[_, z]| u32::from((-3..3).contains(&z))));
    Shape::new(Heightfield::new(heights, [SIDE as u32; 2])?)?
        .with_materials(Materials::new(cells).with_names(["grass", "road"]))
}

/// A box from -0.5 to 0.5 in x and z, whose top is at 0. Every built thing is this one shape, scaled.
pub fn block() -> Result<Shape> {
    let corner =
        |bits: u32| Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0))) - Vec3::new(0.5, 1.0, 0.5);
    let quads = [[2, 6, 7, 3], [0, 1, 5, 4], [0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5]];
    Shape::new(TriMesh::new(
        (0..8).map(corner),
        quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]),
    )?)
}
