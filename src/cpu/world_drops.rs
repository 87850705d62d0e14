//! Points onto a world of one lattice, with one in each lane. Those that a mesh may be over or under go on alone.

use super::slices::Positions;
use crate::ground::world::Lattice;
use crate::index::Occupancy;
use crate::kernel::arithmetic::{clamp, flush};
use crate::kernel::drop::drop;
use crate::kernel::grid::{self, Grid, Place, integer};
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, Mask, prefetch};
use crate::kernel::pages::Paged;
use crate::kernel::search::NOWHERE;
use crate::kernel::world_tree::WorldTree;
use crate::query::{Height, Probe};

/// The cells of this many vectors are asked of the cache before any is read.
const BLOCK: usize = 8;

pub(super) fn onto_world(
    tree: &WorldTree,
    lattice: &Lattice,
    positions: Positions,
    probe: Probe,
    heights: &mut [Height],
) {
    let whole = positions.len() / MAX_WIDTH * MAX_WIDTH;
    let (vectors, rest) = heights.split_at_mut(whole);
    tree.isa.run(Heights { tree, lattice, positions, probe, heights: vectors });
    for (index, height) in (whole..).zip(rest) {
        *height = alone(tree, positions.get(index), probe);
    }
}

#[inline(never)]
fn alone(tree: &WorldTree, position: [f32; 3], probe: Probe) -> Height {
    drop(tree, position, probe, false).height
}

struct Heights<'a> {
    tree: &'a WorldTree<'a>,
    lattice: &'a Lattice,
    positions: Positions<'a>,
    probe: Probe,
    heights: &'a mut [Height],
}

impl Kernel for Heights<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, lattice, positions, probe, heights } = self;
        let (grid, table, zero) = (Grid::paged(&lattice.field), lattice.table(), L::splat(0.0));
        let has_meshes = tree.index.has_meshes();
        let nowhere = (
            Place { i: zero, j: zero, u: zero, v: zero },
            Paged::new(table, zero, zero),
            L::Mask::splat(false),
            zero,
        );
        let mut located = [nowhere; BLOCK];
        for (first, heights) in (0..).step_by(BLOCK * L::WIDTH).zip(heights.chunks_mut(BLOCK * L::WIDTH)) {
            for (at, located) in (first..first + heights.len()).step_by(L::WIDTH).zip(&mut located) {
                let [x, y, z] = positions.load::<L>(at);
                let inside = grid::is_inside(grid, [x, z]);
                let place = grid::locate(grid, [x, z], inside);
                let paged = Paged::new(table, place.i, place.j);
                let is_plain = if has_meshes {
                    inside & !may_cover(&tree.index.occupancy, [x, z], inside)
                } else {
                    inside
                };
                let level = match probe.step {
                    None => L::splat(NOWHERE),
                    Some(0.0) => y,
                    Some(step) => flush(flush(y) + L::splat(step)),
                };
                *located = (place, paged, is_plain & level.is_finite(), level);
            }
            let mut left = [0; BLOCK];
            let vectors = heights.chunks_exact_mut(L::WIDTH).zip(&located).zip(&mut left);
            for ((heights, &(place, paged, is_plain, level)), left) in vectors {
                let [a, b, c, d] = paged.address(grid.field).load();
                let cell = paged
                    .cell(grid.field, [L::from_bits(a), L::from_bits(b), L::from_bits(c), L::from_bits(d)]);
                let facet = grid::facet_of(grid, place, cell, place.v.le(grid::diagonal_at(cell, place.u)));
                let height = grid::height(facet);
                height.store(bytemuck::must_cast_slice_mut(heights));
                *left = (!(is_plain & height.le(level))).bits();
            }
            prefetch(heights, 2 * BLOCK * L::WIDTH, BLOCK * L::WIDTH);
            for (at, &left) in (0..).step_by(L::WIDTH).zip(&left).filter(|&(_, &left)| left != 0) {
                for index in (0..L::WIDTH).filter(|lane| left >> lane & 1 != 0).map(|lane| at + lane) {
                    heights[index] = alone(tree, positions.get(first + index), probe);
                }
            }
        }
    }
}

/// [`Occupancy::may_cover`], for the points that are finite.
#[inline(always)]
pub(super) fn may_cover<L: Lanes>(occupancy: &Occupancy, point: [L; 2], is_finite: L::Mask) -> L::Mask {
    let (int, last, mut cell) = (L::Int::splat, L::splat((occupancy.side - 1) as f32), [L::Int::splat(0); 2]);
    for k in 0..2 {
        let along =
            (point[k].zeroed(!is_finite) - L::splat(occupancy.origin[k])) * L::splat(occupancy.scale[k]);
        cell[k] = integer(clamp(along, L::splat(0.0), last).floor());
    }
    let bit = cell[1] * int(occupancy.side) + cell[0];
    let word = L::gather(bytemuck::must_cast_slice(&occupancy.words), bit >> int(5)).to_bits();
    L::has(word >> (bit & int(31)), 1)
}
