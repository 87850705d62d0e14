//! Heights and clamps on a grid, read from and written to views of f32 where they lie.
//!
//! These take so few cycles that packing their items first would add half as many again.

use super::Cpu;
use crate::ground::Heightfield;
use crate::kernel::grid::{self, Grid, Place};
use crate::kernel::lanes::{Ints, Isa, Kernel, Lanes, MAX_WIDTH, Mask};
use crate::query::view::{Floats, FloatsMut, Strided};
use crate::query::{Clamp, Query, Question};

/// This many vectors are located before any is finished, so that their cache misses overlap.
const BLOCK: usize = 4;

/// Items are prefetched this far ahead.
const AHEAD: usize = 256;

impl Cpu {
    /// Answers as many whole vectors of the items as it can, and returns their count.
    pub(super) fn plain_drops(self, field: &Heightfield, query: &mut Query) -> usize {
        let z_at = match query.question {
            // Scalar code keeps to the packed loops, and so is a witness.
            _ if self.isa == Isa::SCALAR || query.is_packed() => return 0,
            Question::Heights { normals: None } => 1,
            Question::Drop { probe, has_details: false } if probe.step.is_none() && probe.radius == 0.0 => 2,
            _ => return 0,
        };
        let (count, [items, answers, _]) = (query.len() / MAX_WIDTH * MAX_WIDTH, &mut query.columns);
        let (Some((x, _)), Some((z, is_reversed)), Some((answers, clamp))) =
            (items.floats(0), items.floats(z_at), answers.floats_mut())
        else {
            return 0;
        };
        let (grid, items) = (Grid::of(field), Items { x, z, is_reversed, answers, clamp, count });
        match grid.mixed || grid.holed || grid.coding.is_some() {
            true => self.isa.run(Loop::<false> { grid, items }),
            false => self.isa.run(Loop::<true> { grid, items }),
        }
        count
    }
}

struct Items<'a> {
    x: Floats<'a>,
    z: Floats<'a>,
    is_reversed: bool,
    /// Heights, or for a clamp the positions' own.
    answers: FloatsMut<'a>,
    clamp: Option<Clamp>,
    count: usize,
}

impl Items<'_> {
    #[inline(always)]
    fn point<L: Lanes>(&self, first: usize) -> [L; 2] {
        let (x, z) = (load::<L, _>(&self.x, first), load::<L, _>(&self.z, first));
        // No height depends on the sign of a zero.
        [x, L::from_bits(z.to_bits() ^ L::Int::splat(u32::from(self.is_reversed) << 31))]
    }
}

#[inline(always)]
fn load<L: Lanes, B>(floats: &Strided<B>, first: usize) -> L {
    let mut lanes = [0.0; MAX_WIDTH];
    floats.read(first, &mut lanes[..L::WIDTH]);
    L::load(&lanes)
}

struct Loop<'a, const IS_PLAIN: bool> {
    grid: Grid<'a>,
    items: Items<'a>,
}

impl<const IS_PLAIN: bool> Kernel for Loop<'_, IS_PLAIN> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let grid =
            if IS_PLAIN { Grid { mixed: false, holed: false, coding: None, ..self.grid } } else { self.grid };
        let (mut items, zero, block) = (self.items, L::splat(0.0), BLOCK * L::WIDTH);
        let (is_z_apart, are_answers_apart) =
            (!items.x.is_beside(&items.z), !items.x.is_beside(&items.answers));
        let origin = Place { i: zero, j: zero, u: zero, v: zero };
        let mut located = [(origin, L::Mask::splat(false), grid::address(grid, origin)); BLOCK];
        for start in (0..items.count).step_by(block) {
            items.x.prefetch(start + AHEAD, block);
            items.z.prefetch(start + AHEAD, if is_z_apart { block } else { 0 });
            items.answers.prefetch(start + AHEAD, if are_answers_apart { block } else { 0 });
            let located = &mut located[..BLOCK.min((items.count - start) / L::WIDTH)];
            for (k, located) in located.iter_mut().enumerate() {
                let point = items.point::<L>(start + k * L::WIDTH);
                let inside = grid::is_inside(grid, point);
                let place = grid::locate(grid, point, inside);
                *located = (place, inside, grid::address(grid, place));
            }
            for (k, (place, inside, address)) in located.iter().enumerate() {
                let facet = grid::find_facet(grid, *place, grid::load_cell(grid, *place, address));
                let (first, mut answer, mut lanes) =
                    (start + k * L::WIDTH, grid::height(facet), [0.0; MAX_WIDTH]);
                if let Some(Clamp { offset, only_lifts, .. }) = items.clamp {
                    let (y, floor) = (load::<L, _>(&items.answers, first), answer + L::splat(offset));
                    let moves = *inside
                        & !facet.is_hole
                        & y.is_finite()
                        & !(L::Mask::splat(only_lifts) & floor.le(y));
                    // Lines that are not written need not go back to memory.
                    if !moves.any() {
                        continue;
                    }
                    answer = L::select(moves, floor, y);
                } else if (!*inside).any() {
                    answer = L::select(*inside, answer, grid::miss_outside(items.point(first)));
                }
                answer.store(&mut lanes);
                items.answers.write(first, &lanes[..L::WIDTH]);
            }
        }
    }
}
