//! Heights at points: given, or in a pattern around each robot.

use std::cell::RefCell;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use trueground::view::Vectors;
use trueground::{Ground, Up};

use crate::arrays::{In, Out, one_point, with_float};
use crate::terrain::Terrain;
use crate::work::{detached, is_forked};

/// Points that must be worked out first go through the cache in blocks of this many, which is enough for all threads.
const BLOCK: usize = 1 << 14;

thread_local! {
    static LOCAL: RefCell<Vec<[f32; 2]>> = const { RefCell::new(Vec::new()) };
}

/// The height at one point and whether that was f32. `None` for anything that this cannot answer at once.
///
/// It keeps the GIL, since giving that up takes longer than the answer.
#[pyfunction]
pub fn one_height(terrain: &Terrain, point: &Bound<PyAny>) -> Option<(f64, bool)> {
    let is_listed = point.is_exact_instance_of::<PyTuple>() || point.is_exact_instance_of::<PyList>();
    let (point, is_f64) = if is_listed { (point.extract().ok()?, true) } else { one_point(point)? };
    let (ground, height) = (terrain.inner.ground(), |point| terrain.inner.height(point).to_bits());
    // Any other ground may build an index first, on a pool that a fork has left dead.
    (matches!(ground, Ground::Grid(_)) || !is_forked())
        .then(|| (f32::from_bits(height(ground.to_local(point))).into(), !is_f64))
}

/// `is_local` says that f32 coordinates are the same on the map as in the local frame.
#[pyfunction]
pub fn heights(
    py: Python,
    terrain: &Terrain,
    points: In<2>,
    mut out: Out<1>,
    is_local: bool,
) -> PyResult<()> {
    detached(py, || {
        if is_local || points.is_f64() {
            return with_float!(out, F => terrain.views().heights(points.vectors()?, out.view_mut::<F>()?))
                .map(drop);
        }
        let ground = terrain.inner.ground();
        in_blocks(terrain, &mut out, BLOCK, |first, block| {
            (first..).zip(block).for_each(|(row, local)| *local = ground.to_local(points.row(row)));
        })
    })
}

/// The pattern is in the unit of the heights, even on a map in degrees.
#[pyfunction]
pub fn scan(
    py: Python,
    terrain: &Terrain,
    positions: In<2>,
    yaws: In<1>,
    pattern: In<2>,
    mut out: Out<1>,
) -> PyResult<()> {
    let (ground, each) = (terrain.inner.ground(), pattern.len().max(1));
    let pattern = Vec::from_iter((0..pattern.len()).map(|row| pattern.row(row)));
    // A turn about Y goes from z to x, and one about Z from x to y.
    let (sense, second) = (if terrain.up == Up::Z { 1.0 } else { -1.0 }, ground.anchor().scale()[1].signum());
    let (position, scale) = (ground.anchor().position(), ground.anchor().scale());
    detached(py, || {
        in_blocks(terrain, &mut out, BLOCK.next_multiple_of(each), |first, block| {
            for (robot, points) in (first / each..).zip(block.chunks_mut(each)) {
                let ((sine, cosine), place) = ((sense * yaws.row(robot)[0]).sin_cos(), positions.row(robot));
                let [x, z] = match ground.anchor().is_geographic() {
                    true => ground.to_local(place).map(f64::from),
                    false => [0, 1].map(|k| (place[k] - position[k]) * scale[k]),
                };
                let (across, along) = (second * sine, second * cosine);
                for (point, &[u, v]) in points.iter_mut().zip(&pattern) {
                    *point = [(x + (cosine * u - sine * v)) as f32, (z + (across * u + along * v)) as f32];
                }
            }
        })
    })
}

/// `fill` gets the number of a block's first point, and room for them in the local frame.
fn in_blocks(
    terrain: &Terrain,
    out: &mut Out<1>,
    most: usize,
    fill: impl Fn(usize, &mut [[f32; 2]]),
) -> trueground::Result<()> {
    LOCAL.with_borrow_mut(|block| {
        for first in (0..out.len()).step_by(most) {
            block.resize(most.min(out.len() - first), [0.0; 2]);
            fill(first, block);
            let (views, points) = (terrain.inner.views(Up::Y), Vectors::new(&block[..]));
            with_float!(out, F => views.heights(points, out.rows_mut::<F>(first, block.len())?))?;
        }
        Ok(())
    })
}
