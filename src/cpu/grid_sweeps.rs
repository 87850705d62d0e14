//! Short sweeps of spheres over a grid.
//!
//! Such a sweep is near so few cells that it looks at all of them, with no tree. The exact test is dear, so it fills its
//! vectors with triangles from different sweeps.

use super::lines::{BLOCK, Lines};
use crate::kernel::casting::{Casting, first_touch};
use crate::kernel::grid::{self, Grid};
use crate::kernel::grid_tree::{GridTree, emitted, half_of, triangle_index};
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, Mask};
use crate::kernel::search::{NOWHERE, Tree, lanes_of};
use crate::kernel::sweep::OVERLAP;
use crate::kernel::vector::{Vector, area_normal};
use crate::query::{Hit, Impact, NoHit};

/// Among more cells than this, the tree culls faster.
const MOST_CELLS: u32 = 64;

/// For nearly a vector of triangles, and both of each of a vector of cells.
const ROOM: usize = 3 * MAX_WIDTH;

pub(super) struct Sweeps<'a> {
    pub tree: &'a GridTree<'a>,
    pub lines: &'a Lines,
    /// Which of the lines to sweep along.
    pub owners: &'a mut dyn Iterator<Item = usize>,
    /// Takes each answer that beats the sweep's last, or `None` for a sweep that is not short.
    pub answer: &'a mut dyn FnMut(usize, Option<Hit>),
}

/// Triangles that wait for the exact test, and the sweep that may touch each.
struct Waiting {
    owners: [u32; ROOM],
    cells: [[f32; 2]; ROOM],
    /// 0 for a cell's first triangle, and 1 for its second.
    halves: [f32; ROOM],
    count: usize,
    /// For each sweep, the s and the index of its best triangle so far.
    best: [(f32, u32); BLOCK],
}

impl Kernel for Sweeps<'_> {
    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let (grid, best) = (self.tree.grid, [(NOWHERE, 0); _]);
        let mut waiting = Waiting { owners: [0; _], cells: [[0.0; 2]; _], halves: [0.0; _], count: 0, best };
        while let Some(owner) = self.owners.next() {
            let (line, radius, bound) = self.lines.gather::<f32>(Ints::splat(owner as u32));
            let search = Casting::new(line, radius, bound, false);
            let Some([[left, columns], [near, rows]]) = cells_near(self.tree, &search) else {
                (self.answer)(owner, None);
                continue;
            };
            (self.answer)(owner, Some(NoHit::Clear.into()));
            let [count, width] = [columns * rows, columns].map(|count| L::splat(count as f32));
            for first in (0..columns * rows).step_by(L::WIDTH) {
                let number = grid::whole::<L>(L::Int::splat(first) + L::lane_numbers());
                let row = ((number + L::splat(0.5)) / width).floor().min(L::splat((rows - 1) as f32));
                let column = (number - row * width).min(width - L::splat(1.0));
                let cell = [L::splat(left as f32) + column, L::splat(near as f32) + row];
                waiting.add(grid, &search, owner, cell, number.lt(count));
                while waiting.count >= L::WIDTH {
                    self.tree.isa.run(Test(&mut self, &mut waiting));
                }
            }
        }
        self.tree.isa.run(Test(&mut self, &mut waiting));
    }
}

/// The first column and the number of columns, and the same for rows, if they are few.
#[inline(always)]
fn cells_near(tree: &GridTree, search: &Casting) -> Option<[[u32; 2]; 2]> {
    // One margin is the search's, and the other is more than the guess of a cell can be out by.
    let (margin, true) = tree.common_margin(search.line.start) else { return None };
    let ranges = search.footprint(2.0 * margin);
    let [x, z] = [0, 1].map(|k| {
        let axis = &tree.grid.field.axes[k];
        let [first, last] =
            ranges[k].map(|at| (((at - axis.origin) * axis.reciprocal) as u32).min(axis.cells - 1));
        [first, last + 1 - first]
    });
    (x[1].saturating_mul(z[1]) <= MOST_CELLS).then_some([x, z])
}

impl Waiting {
    #[inline(always)]
    fn add<L: Lanes>(&mut self, grid: Grid, search: &Casting, owner: usize, cell: [L; 2], wanted: L::Mask) {
        let both = half_of(grid, cell, L::Mask::splat(true));
        for half in [0.0, 1.0] {
            let facet = grid::facet_of(grid, both.place, both.cell, L::Mask::splat(half == 0.0));
            for lane in lanes_of::<L>(wanted & !facet.is_hole & search.is_near(emitted(grid, facet))) {
                let at = self.count.min(ROOM - 1);
                (self.owners[at], self.halves[at], self.count) = (owner as u32, half, at + 1);
                self.cells[at] = [cell[0].lane(lane), cell[1].lane(lane)];
            }
        }
    }
}

/// Sweeps against the latest vector of triangles.
struct Test<'a, 'b>(&'a mut Sweeps<'b>, &'a mut Waiting);

impl Kernel for Test<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self(Sweeps { tree, lines, answer, .. }, waiting), zero) = (self, L::splat(0.0));
        let count = waiting.count.min(L::WIDTH);
        waiting.count -= count;
        let (at, grid) = (waiting.count, tree.grid);
        let owners = L::load(bytemuck::must_cast_slice(&waiting.owners[at..])).to_bits();
        let (line, radius, bound) = lines.gather::<L>(owners);
        let facet =
            half_of(grid, L::load_pairs(&waiting.cells[at..]), L::load(&waiting.halves[at..]).eq(zero));
        let (corners, triangles) = (emitted(grid, facet), triangle_index(grid, facet));

        let touch = first_touch(&line, radius, corners);
        let normal =
            Vector::select(zero.lt(touch.normal.largest_magnitude()), touch.normal, area_normal(corners));
        let (t, point, normal) = (line.t(touch.s), line.start + line.heading * touch.s, normal.unit());
        for lane in lanes_of::<L>(touch.s.le(bound)).take_while(|&lane| lane < count) {
            let (owner, s, triangle) =
                (owners.lane(lane) as usize % BLOCK, touch.s.lane(lane), triangles.lane(lane));
            if (s, triangle) < waiting.best[owner] {
                waiting.best[owner] = (s, triangle);
                let impact =
                    Impact { t: t.lane(lane), point: point.lane(lane), normal: normal.lane(lane), triangle };
                answer(owner, Some(if s == OVERLAP { NoHit::StartsInside.into() } else { impact.into() }));
            }
        }
    }
}
