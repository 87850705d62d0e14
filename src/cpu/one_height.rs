//! The height under a single point.
//!
//! On one lane the kernel's selects become branches, which random points defeat. Its weights are whole multiples of
//! 2⁻²⁴, so here they are integers, and the choices cost a conditional move. The bits are the same.

use glam::{UVec4, Vec4};

use crate::base::Subnormals;
use crate::ground::{Axis, CellFlags, Heightfield, ROUNDER};
use crate::kernel::grid::{self, Dense, Grid};
use crate::query::Height;

const ONE: u32 = 1 << 24;

#[inline]
pub(crate) fn height(field: &Heightfield, point: [f32; 2]) -> Height {
    match Grid::of(field) {
        Grid { mixed: false, holed: false, coding: None, .. } => {
            in_integers(Grid { field, mixed: false, holed: false, coding: None, storage: Dense }, point)
        }
        _ => on_any_grid(field, point),
    }
}

#[inline(never)]
fn on_any_grid(field: &Heightfield, point: [f32; 2]) -> Height {
    in_integers(Grid::of(field), point)
}

#[inline(always)]
fn in_integers(grid @ Grid { storage: Dense, field, .. }: Grid, point @ [x, z]: [f32; 2]) -> Height {
    let [along_x, along_z] = &field.axes;
    // The border goes to the kernel too, since this thread may take a subnormal beyond it for 0.
    if !(along_x.origin < x && x < along_x.end && along_z.origin < z && z < along_z.end) {
        return by_kernel(field, point);
    }
    let ([i, u], [j, v]) = (locate_on_axis(along_x, x), locate_on_axis(along_z, z));
    let (width, parity) = (along_x.cells as usize + 1, field.parity);
    let first = j as usize * width + i as usize;
    let heights = field.samples.square(first, width);
    let flags = if grid.holed { field.flags.get(first - j as usize) } else { 0 };

    let is_anti = grid.mixed
        && ((i & parity.column) ^ (j & parity.row) ^ parity.base ^ flags) & CellFlags::FLIPPED != 0;
    let w11 = std::hint::select_unpredictable(is_anti, (u + v).saturating_sub(ONE), u.min(v));
    let [w00, w10, w01] = [ONE + w11 - u - v, u - w11, v - w11];

    // The heaviest corner, and the earliest among equals.
    let rank = (4 * w00 + 3).max(4 * w10 + 2).max((4 * w01 + 1).max(4 * w11));
    let anchor = heights[!rank as usize % 4];
    // The anchor's term is zero, and so is that of the corner outside the triangle. The other two add in any order.
    let weights = UVec4::new(w00, w10, w01, w11).as_ivec4().as_vec4() * (1.0 / ONE as f32);
    let height = anchor + (weights * (Vec4::from(heights) - anchor)).element_sum();
    let is_beside_hole = grid.holed && (height.is_nan() || flags > CellFlags::FLIPPED);
    if is_beside_hole { by_kernel(field, point) } else { Height::from_bits(height.to_bits()) }
}

/// The cell, and the fraction across it in steps of 2⁻²⁴.
#[inline(always)]
fn locate_on_axis(axis: &Axis, at: f32) -> [u32; 2] {
    if axis.scales_exactly {
        let steps = in_steps(at * axis.reciprocal);
        let cell = steps.saturating_sub(1) / u64::from(ONE);
        return [cell as u32, (steps - cell * u64::from(ONE)) as u32];
    }
    let rounded = (at - axis.origin) * axis.reciprocal + ROUNDER;
    let is_before = at <= grid::grid_line(axis, rounded - ROUNDER);
    let cell = (rounded.to_bits() - ROUNDER.to_bits()).saturating_sub(is_before.into());
    let (start, end) = (axis.line(cell), axis.line(cell + 1));
    [cell, in_steps((at - start) / (end - start)) as u32]
}

/// Rounds as the kernel does. The last bit of an f64 near 2²⁸ is worth 2⁻²⁴.
#[inline(always)]
fn in_steps(value: f32) -> u64 {
    const ROUNDER: f64 = (1 << 28) as f64;
    (f64::from(value) + ROUNDER).to_bits() - ROUNDER.to_bits()
}

#[inline(never)]
fn by_kernel(field: &Heightfield, point: [f32; 2]) -> Height {
    let (grid, _mode) = (Grid::of(field), Subnormals::kept());
    // So that nothing is computed from it before the mode is set.
    let point = std::hint::black_box(point);
    let height = match grid::is_inside(grid, point) {
        true => grid::height(grid::facet_at(grid, point, true)),
        false => grid::miss_outside(point),
    };
    Height::from_bits(height.to_bits())
}
