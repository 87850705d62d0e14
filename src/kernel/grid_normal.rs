//! Face and smooth normals of a heightfield.

use super::arithmetic::{divide, flush};
use super::grid::{self, Block, Cell, Facet, Grid, Place, Storage, corners, grid_line, weights};
use super::lanes::{Lanes, Mask};
use super::triangle::interpolate;
use super::vector::{Vector, each_axis};
use crate::ground::Axis;
use crate::query::Normals;

#[inline(always)]
pub(crate) fn normal<L: Lanes>(grid: Grid<impl Storage>, facet: Facet<L>, kind: Normals) -> [L; 3] {
    let around = if kind == Normals::Smooth { grid::block_around(grid, facet.place) } else { None };
    normal_in_block(grid, facet, kind, around)
}

/// For a caller that has the samples around the cell.
#[inline(always)]
pub(crate) fn normal_in_block<L: Lanes>(
    grid: Grid<impl Storage>,
    facet: Facet<L>,
    kind: Normals,
    around: Option<Block<L>>,
) -> [L; 3] {
    let [x, z] = match kind {
        Normals::Face => face_slope(grid, facet),
        Normals::Smooth => match inland_slope(grid, facet, around) {
            Some(slope) => slope,
            None => smooth_slope(grid, facet, face_slope(grid, facet)),
        },
    };
    let (zero, one) = (L::splat(0.0), L::splat(1.0));
    let length = ((x * x + z * z) + one).sqrt();
    [divide(zero - x, length), divide(one, length), divide(zero - z, length)]
}

/// The rise over the run of the triangle's two edges along X and Z.
#[inline(always)]
fn face_slope<L: Lanes>(grid: Grid<impl Storage>, facet: Facet<L>) -> [L; 2] {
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
fn smooth_slope<L: Lanes>(grid: Grid<impl Storage>, facet: Facet<L>, face: [L; 2]) -> [L; 2] {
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

/// The same from a block of samples, if none that it needs is missing. The shaders have no use for this.
#[inline(always)]
fn inland_slope<L: Lanes>(
    grid: Grid<impl Storage>,
    facet: Facet<L>,
    around: Option<Block<L>>,
) -> Option<[L; 2]> {
    let ([along_x, along_z], Place { i, j, .. }, [before, near, far, beyond]) =
        (&grid.field.axes, facet.place, around?);
    let rises = [
        corners(facet, [near[2] - near[0], near[3] - near[1], far[2] - far[0], far[3] - far[1]]),
        corners(facet, [far[1] - before[1], far[2] - before[2], beyond[1] - near[1], beyond[2] - near[2]]),
    ];
    let Vector([a, b, c]) = each_axis!(k => rises[0][k] + rises[1][k]);
    if (a + b + c).is_nan().any() {
        return None;
    }
    let ([left, right], [front, back]) = (runs(along_x, i), runs(along_z, j));
    let (mut slope, runs) =
        ([i; 2], [corners(facet, [left, right, left, right]), corners(facet, [front, front, back, back])]);
    for axis in 0..2 {
        slope[axis] =
            flush(interpolate(weights(facet), each_axis!(k => divide(rises[axis][k], runs[axis][k])).0));
    }
    Some(slope)
}

/// From neighbour to neighbour of each of a cell's two lines.
#[inline(always)]
fn runs<L: Lanes>(axis: &Axis, cell: L) -> [L; 2] {
    let [one, two] = [L::splat(1.0), L::splat(2.0)];
    [
        grid_line(axis, cell + one) - grid_line(axis, cell - one),
        grid_line(axis, cell + two) - grid_line(axis, cell),
    ]
}

/// The slope between a sample's two neighbours along one axis. The sample stands in for one that is missing, and
/// the face's own slope for both.
#[inline(always)]
fn vertex_slope<L: Lanes>(grid: Grid<impl Storage>, sample: [L; 2], height: L, axis: usize, face: L) -> L {
    let (start, start_height) = neighbour(grid, sample, height, axis, -1.0);
    let (end, end_height) = neighbour(grid, sample, height, axis, 1.0);
    L::select(start.eq(end), face, divide(end_height - start_height, end - start))
}

/// The coordinate and height of the next sample along an axis, or of this one if there is none.
#[inline(always)]
fn neighbour<L: Lanes>(
    grid: Grid<impl Storage>,
    sample: [L; 2],
    height: L,
    axis: usize,
    step: f32,
) -> (L, L) {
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
