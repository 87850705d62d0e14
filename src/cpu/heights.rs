//! Feeds batches of points through the grid kernel.

use super::{Cpu, Split, height};
use crate::ground::Heightfield;
use crate::kernel::grid::{self, Grid, Place};
use crate::kernel::grid_normal;
use crate::kernel::lanes::{Isa, Kernel, Lanes, MAX_WIDTH, Mask, prefetch};
use crate::query::{Batch, Height};

/// Fewer points than this are done before another thread has woken.
const GRAIN: usize = 16 * 1024;

/// Fewer points than this are done before the vector loop has set itself up.
const FEWEST_IN_VECTORS: usize = 8;

/// This many vectors are located before any is finished, so that their cache misses overlap.
const BLOCK: usize = 4;

/// Points and answers are prefetched this far ahead; random samples leave the hardware's prefetcher no room to.
const AHEAD: usize = 256;

impl Cpu {
    pub fn heights(self, field: &Heightfield, batch: Batch) {
        self.for_each(batch, GRAIN, |batch| {
            if batch.normals.is_none() && (self.isa == Isa::SCALAR || batch.points.len() < FEWEST_IN_VECTORS)
            {
                return one_by_one(field, batch.points, batch.heights);
            }
            let (whole, rest) = batch.split_into_vectors();
            self.whole_vectors(field, whole);
            if !rest.points.is_empty() {
                self.part_of_vector(field, rest);
            }
        });
    }

    fn whole_vectors(self, field: &Heightfield, batch: Batch) {
        match field.is_mixed_and_holed() {
            _ if batch.normals.is_some() => self.isa.run(Heights::<NORMALS> { field, batch }),
            _ if field.samples.coding.is_some() => self.isa.run(Heights::<NARROW> { field, batch }),
            (_, true) => self.isa.run(Heights::<HOLED> { field, batch }),
            (true, false) => self.isa.run(Heights::<MIXED> { field, batch }),
            (false, false) => self.isa.run(Heights::<PLAIN> { field, batch }),
        }
    }

    fn part_of_vector(self, field: &Heightfield, batch: Batch) {
        let count = batch.points.len();
        let mut points = [[0.0; 2]; MAX_WIDTH];
        let (mut heights, mut normals) = ([Height::default(); MAX_WIDTH], [[0.0; 3]; MAX_WIDTH]);
        points[..count].copy_from_slice(batch.points);
        let padded_normals = batch.normals.as_ref().map(|(kind, _)| (*kind, &mut normals[..]));
        self.whole_vectors(field, Batch { points: &points, heights: &mut heights, normals: padded_normals });
        batch.heights.copy_from_slice(&heights[..count]);
        if let Some((_, wanted)) = batch.normals {
            wanted.copy_from_slice(&normals[..count]);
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
    batch: Batch<'a>,
}

impl<const LOOP: u8> Kernel for Heights<'_, LOOP> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let coding = if LOOP >= NARROW { self.field.samples.coding } else { None };
        let grid = Grid { field: self.field, mixed: LOOP >= MIXED, holed: LOOP >= HOLED, coding };
        let Batch { points, heights, mut normals } = self.batch;
        let heights: &mut [f32] = bytemuck::must_cast_slice_mut(heights);

        let origin = Place { i: L::splat(0.0), j: L::splat(0.0), u: L::splat(0.0), v: L::splat(0.0) };
        let mut located = [(origin, L::Mask::splat(false), grid::address(grid, origin)); BLOCK];
        let block = BLOCK * L::WIDTH;
        for (number, (points, heights)) in points.chunks(block).zip(heights.chunks_mut(block)).enumerate() {
            prefetch(points, AHEAD, block);
            prefetch(heights, AHEAD, block);
            for (points, located) in points.chunks_exact(L::WIDTH).zip(&mut located) {
                let point = L::load_pairs(points);
                let inside = grid::is_inside(grid, point);
                let place = grid::locate(grid, point, inside);
                *located = (place, inside, grid::address(grid, place));
            }
            for (k, (heights, (place, inside, address))) in
                heights.chunks_exact_mut(L::WIDTH).zip(&located).enumerate()
            {
                let facet = grid::find_facet(grid, *place, grid::load_cell(grid, *place, address));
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
                    let normal = grid_normal::normal(grid, facet, *kind);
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
    let mut components = [[0.0; MAX_WIDTH]; 3];
    for (component, lanes) in normal.into_iter().zip(&mut components) {
        L::select(is_ground, component, L::splat(0.0)).store(lanes);
    }
    for (lane, normal) in to[..L::WIDTH].iter_mut().enumerate() {
        *normal = [components[0][lane], components[1][lane], components[2][lane]];
    }
}

impl Batch<'_> {
    fn split_into_vectors(self) -> (Self, Self) {
        let whole = self.points.len() / MAX_WIDTH * MAX_WIDTH;
        self.split_at(whole)
    }
}

impl Split for Batch<'_> {
    fn items(&self) -> usize {
        self.points.len()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        let (earlier, later) = (self.points, self.heights).split_at(middle);
        let normals = self.normals.map(|(kind, normals)| {
            let (earlier, later) = normals.split_at_mut(middle);
            ((kind, earlier), (kind, later))
        });
        let normals = normals.unzip();
        (
            Self { points: earlier.0, heights: earlier.1, normals: normals.0 },
            Self { points: later.0, heights: later.1, normals: normals.1 },
        )
    }
}
