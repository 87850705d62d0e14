//! Face and smooth normals of a heightfield.

use super::arithmetic::{divide, flush};
use super::grid::{self, Cell, Facet, Grid, corners, grid_line, weights};
use super::lanes::Lanes;
use super::triangle::interpolate;
use crate::query::Normals;

#[inline(always)]
pub(crate) fn normal<L: Lanes>(grid: Grid, facet: Facet<L>, kind: Normals) -> [L; 3] {
    let face = face_slope(grid, facet);
    let [x, z] = match kind {
        Normals::Face => face,
        Normals::Smooth => smooth_slope(grid, facet, face),
    };
    let (zero, one) = (L::splat(0.0), L::splat(1.0));
    let length = ((x * x + z * z) + one).sqrt();
    [divide(zero - x, length), divide(one, length), divide(zero - z, length)]
}

/// The rise over the run of the triangle's two edges along X and Z.
#[inline(always)]
fn face_slope<L: Lanes>(grid: Grid, facet: Facet<L>) -> [L; 2] {
    let Cell { h00, h10, h01, h11, is_anti, .. } = facet.cell;
    let ([along_x, along_z], place, one) = (&grid.field.axes, facet.place, L::splat(1.0));
    let rise_x = L::select(facet.is_first, h10 - h00, h11 - h01);
    let rise_z = L::select(facet.is_first ^ is_anti, h11 - h10, h01 - h00);
    [
        divide(rise_x, grid_line(along_x, place.i + one) - grid_line(along_x, place.i)),
        divide(rise_z, grid_line(along_z, place.j + one) - grid_line(along_z, place.j)),
    ]
}

#[inline(always)]
fn smooth_slope<L: Lanes>(grid: Grid, facet: Facet<L>, face: [L; 2]) -> [L; 2] {
    let (i, j, one, cell) = (facet.place.i, facet.place.j, L::splat(1.0), facet.cell);
    let columns = corners(facet, [i, i + one, i, i + one]);
    let rows = corners(facet, [j, j, j + one, j + one]);
    let heights = corners(facet, [cell.h00, cell.h10, cell.h01, cell.h11]);
    let mut slope = face;
    for axis in 0..2 {
        let mut slopes = [face[axis]; 3];
        for k in 0..3 {
            slopes[k] = vertex_slope(grid, [columns[k], rows[k]], heights[k], axis, face[axis]);
        }
        slope[axis] = flush(interpolate(weights(facet), slopes));
    }
    slope
}

/// The slope between a sample's two neighbours along one axis. The sample stands in for one that is missing, and
/// the face's own slope for both.
#[inline(always)]
fn vertex_slope<L: Lanes>(grid: Grid, sample: [L; 2], height: L, axis: usize, face: L) -> L {
    let (start, start_height) = neighbour(grid, sample, height, axis, -1.0);
    let (end, end_height) = neighbour(grid, sample, height, axis, 1.0);
    L::select(start.eq(end), face, divide(end_height - start_height, end - start))
}

/// The coordinate and height of the next sample along an axis, or of this one if there is none.
#[inline(always)]
fn neighbour<L: Lanes>(grid: Grid, sample: [L; 2], height: L, axis: usize, step: f32) -> (L, L) {
    let along = &grid.field.axes[axis];
    let mut next = sample;
    next[axis] = (sample[axis] + L::splat(step)).max(L::splat(0.0)).min(L::splat(along.cells as f32));
    let next_height = grid::sample(grid, next[0], next[1]);
    let is_missing = next_height.is_nan();
    (
        grid_line(along, L::select(is_missing, sample[axis], next[axis])),
        L::select(is_missing, height, next_height),
    )
}
