//! Whether a short path keeps clear above a grid. It only culls, so each twin may round in its own way.

use super::arithmetic::half_to_the;
use super::grid::{self, Grid, Storage};
use super::lanes::{Lanes, Mask};
use super::vector::Vector;

/// Whether everything within `reach` of each path lies more than `spare` above the ground. It is false unless all of
/// that is over 2 × 2 cells.
///
/// The ground there is under a plane: the one that fits it, raised to its highest sample.
#[inline(always)]
pub(crate) fn has_headroom<L: Lanes>(
    grid: Grid<impl Storage>,
    [from, to]: [Vector<L>; 2],
    reach: L,
    spare: L,
) -> L::Mask {
    let (zero, one, half) = (L::splat(0.0), L::splat(1.0), L::splat(0.5));
    let (mut fits, mut first, mut middle) = (L::Mask::splat(true), [zero; 2], [zero; 2]);
    // Grid lines are rounded, so a plane through the samples is out by that much sideways.
    let mut drift = zero;
    for (k, axis) in grid.field.axes.iter().enumerate() {
        let (low, high) = (from.0[2 * k].min(to.0[2 * k]) - reach, from.0[2 * k].max(to.0[2 * k]) + reach);
        let guess =
            (((low + high) * half - L::splat(axis.origin)) * L::splat(axis.reciprocal) - half).floor();
        let is_inside = zero.le(guess) & (guess + one).lt(L::splat(axis.cells as f32));
        first[k] = guess.zeroed(!is_inside);
        middle[k] = grid::grid_line(axis, first[k] + one);
        let ends = [grid::grid_line(axis, first[k]), grid::grid_line(axis, first[k] + one + one)];
        fits = fits & is_inside & ends[0].le(low) & high.le(ends[1]);
        drift = drift + L::splat(axis.origin.abs().max(axis.end.abs()) * half_to_the(20));
    }
    if !fits.any() {
        return fits;
    }

    let mut samples = [[zero; 3]; 3];
    for [i, j] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        let square = grid::heights_of(grid, [first[0] + L::splat(i as f32), first[1] + L::splat(j as f32)]);
        [samples[j][i], samples[j][i + 1], samples[j + 1][i], samples[j + 1][i + 1]] = square;
    }
    let centre = samples[1][1];
    let rises = [(samples[1][2] - samples[1][0]) * half, (samples[2][1] - samples[0][1]) * half];
    let (mut bulge, mut total) = (zero, zero);
    for (row, samples) in [-1.0, 0.0, 1.0].into_iter().zip(samples) {
        for (column, sample) in [-1.0, 0.0, 1.0].into_iter().zip(samples) {
            let over = (sample - centre) - (rises[0] * L::splat(column) + rises[1] * L::splat(row));
            (bulge, total) = (bulge.max(over), total + over);
        }
    }

    let [along_x, along_z] = &grid.field.axes;
    let slopes = [rises[0] * L::splat(along_x.reciprocal), rises[1] * L::splat(along_z.reciprocal)];
    let [a, b] = [from.0, to.0];
    let starts = (a[1] - centre) - (slopes[0] * (a[0] - middle[0]) + slopes[1] * (a[2] - middle[1]));
    let ends = (b[1] - centre) - (slopes[0] * (b[0] - middle[0]) + slopes[1] * (b[2] - middle[1]));
    let secant = (slopes[0] * slopes[0] + slopes[1] * slopes[1] + one).sqrt();
    let needed = (bulge + (reach + drift) * secant) * L::splat(1.0 + half_to_the(10)) + spare;
    fits & !total.is_nan() & needed.lt(starts) & needed.lt(ends)
}
