//! Feeds batches of points through the grid kernel.

use super::{Cpu, height};
use crate::ground::Heightfield;
use crate::kernel::grid::{self, Dense, Grid, Place};
use crate::kernel::grid_normal;
use crate::kernel::lanes::{Isa, Kernel, Lanes, MAX_WIDTH, Mask, prefetch};
use crate::kernel::vector::{Vector, each_axis};
use crate::query::{Height, Normals};

/// Fewer points than this are done before the vector loop has set itself up.
const FEWEST_IN_VECTORS: usize = 8;

/// This many vectors are located before any is finished, so that their cache misses overlap.
const BLOCK: usize = 4;

/// Points and answers are prefetched this far ahead; random samples leave the hardware's prefetcher no room to.
const AHEAD: usize = 256;

/// Which normals are wanted, and room for them.
type Wanted<'a> = Option<(Normals, &'a mut [[f32; 3]])>;

impl Cpu {
    /// On this thread.
    pub fn heights(self, field: &Heightfield, points: &[[f32; 2]], heights: &mut [Height], normals: Wanted) {
        if normals.is_none() && (self.isa == Isa::SCALAR || points.len() < FEWEST_IN_VECTORS) {
            return one_by_one(field, points, heights);
        }
        let whole = points.len() / MAX_WIDTH * MAX_WIDTH;
        let (points, heights) = (points.split_at(whole), heights.split_at_mut(whole));
        let halves = normals
            .map(|(kind, normals)| <[_; 2]>::from(normals.split_at_mut(whole)).map(|half| (kind, half)));
        let normals = halves.map(<(_, _)>::from).unzip();
        self.whole_vectors(field, points.0, heights.0, normals.0);
        if !points.1.is_empty() {
            self.part_of_vector(field, points.1, heights.1, normals.1);
        }
    }

    fn whole_vectors(
        self,
        field: &Heightfield,
        points: &[[f32; 2]],
        heights: &mut [Height],
        normals: Wanted,
    ) {
        match field.is_mixed_and_holed() {
            _ if normals.is_some() => self.isa.run(Heights::<NORMALS> { field, points, heights, normals }),
            _ if field.samples.coding.is_some() => {
                self.isa.run(Heights::<NARROW> { field, points, heights, normals })
            }
            (_, true) => self.isa.run(Heights::<HOLED> { field, points, heights, normals }),
            (true, false) => self.isa.run(Heights::<MIXED> { field, points, heights, normals }),
            (false, false) => self.isa.run(Heights::<PLAIN> { field, points, heights, normals }),
        }
    }

    fn part_of_vector(
        self,
        field: &Heightfield,
        points: &[[f32; 2]],
        heights: &mut [Height],
        normals: Wanted,
    ) {
        let (count, mut all_points) = (points.len(), [[0.0; 2]; MAX_WIDTH]);
        let (mut all_heights, mut all_normals) = ([Height::default(); MAX_WIDTH], [[0.0; 3]; MAX_WIDTH]);
        all_points[..count].copy_from_slice(points);
        let padded = normals.as_ref().map(|(kind, _)| (*kind, &mut all_normals[..]));
        self.whole_vectors(field, &all_points, &mut all_heights, padded);
        heights.copy_from_slice(&all_heights[..count]);
        if let Some((_, normals)) = normals {
            normals.copy_from_slice(&all_normals[..count]);
        }
    }
}

fn one_by_one(field: &Heightfield, points: &[[f32; 2]], heights: &mut [Height]) {
    for (index, (&point, own)) in points.iter().zip(heights).enumerate() {
        if let Some(&soon) = points.get(index + 8) {
            grid::prefetch_cell(field, soon);
        }
        *own = height(field, point);
    }
}

/// How much a loop can do. Each can do all that those before it can.
const PLAIN: u8 = 0;
const MIXED: u8 = 1;
const HOLED: u8 = 2;
const NARROW: u8 = 3;
const NORMALS: u8 = 4;

struct Heights<'a, const LOOP: u8> {
    field: &'a Heightfield,
    points: &'a [[f32; 2]],
    heights: &'a mut [Height],
    normals: Wanted<'a>,
}

impl<const LOOP: u8> Kernel for Heights<'_, LOOP> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let coding = if LOOP >= NARROW { self.field.samples.coding } else { None };
        let grid =
            Grid { field: self.field, mixed: LOOP >= MIXED, holed: LOOP >= HOLED, coding, storage: Dense };
        let Self { points, heights, mut normals, .. } = self;
        let heights: &mut [f32] = bytemuck::must_cast_slice_mut(heights);

        let origin = Place { i: L::splat(0.0), j: L::splat(0.0), u: L::splat(0.0), v: L::splat(0.0) };
        let mut located = [(origin, L::Mask::splat(false), grid::address(grid, origin)); BLOCK];
        let block = BLOCK * L::WIDTH;
        for (number, (points, heights)) in points.chunks(block).zip(heights.chunks_mut(block)).enumerate() {
            prefetch(points, AHEAD, block);
            prefetch(heights, AHEAD, block);
            if LOOP == NORMALS
                && let Some((_, normals)) = &normals
            {
                prefetch(normals, number * block + AHEAD, block);
            }
            for (points, located) in points.chunks_exact(L::WIDTH).zip(&mut located) {
                let point = L::load_pairs(points);
                let inside = grid::is_inside(grid, point);
                let place = grid::locate(grid, point, inside);
                *located = (place, inside, grid::address(grid, place));
            }
            for (k, (heights, (place, inside, address))) in
                heights.chunks_exact_mut(L::WIDTH).zip(&located).enumerate()
            {
                let is_smooth = LOOP == NORMALS && matches!(normals, Some((Normals::Smooth, _)));
                let around = if is_smooth { grid::block_around(grid, *place) } else { None };
                let cell = match around {
                    Some([_, near, far, _]) => {
                        grid::cell_of(grid, *place, [near[1], near[2], far[1], far[2]])
                    }
                    None => grid::load_cell(grid, *place, address),
                };
                let facet = grid::find_facet(grid, *place, cell);
                let mut height = grid::height(facet);
                if (!*inside).any() {
                    height = L::select(
                        *inside,
                        height,
                        grid::miss_outside(L::load_pairs(&points[k * L::WIDTH..])),
                    );
                }
                height.store(heights);
                if LOOP == NORMALS
                    && let Some((kind, normals)) = &mut normals
                {
                    // On the edge of a hole, the next cell answers.
                    let is_same_cell = facet.place.i.eq(place.i) & facet.place.j.eq(place.j);
                    let around = if (!is_same_cell).any() { None } else { around };
                    let normal = grid_normal::normal_in_block(grid, facet, *kind, around);
                    store_normals(
                        normal,
                        *inside & !facet.is_hole,
                        &mut normals[number * block + k * L::WIDTH..],
                    );
                }
            }
        }
    }
}

/// A miss gets the zero vector.
#[inline(always)]
fn store_normals<L: Lanes>(normal: [L; 3], is_ground: L::Mask, to: &mut [[f32; 3]]) {
    L::store_triples(each_axis!(k => normal[k].zeroed(!is_ground)).0, to);
}
