//! A heightfield and its pyramid as a [`Tree`].

use std::sync::OnceLock;

use super::grid::{self, Facet, Grid, Place, Storage};
use super::grid_normal;
use super::lanes::{Ints, Isa, Kernel, Lanes, prefetch};
use super::pages::Paged;
use super::search::{Boxes, Bracket, Found, Node, Search, Tree, Triangles, walk};
use super::vector::{Vector, each_axis};
use crate::index::{FAN, Pyramid, Row};
use crate::query::{Miss, Normals};

/// For each way to split a node, the column and the row of each child.
pub(super) const CHILDREN: [[Row; 2]; 4] = [
    [[0.0; 8], [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]],
    [[0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0]],
    [[0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0], [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]],
    [[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], [0.0; 8]],
];

/// For each slot of a leaf: its cell's column and row, and which half of that it is.
pub(super) const SLOTS: [Row; 3] = [
    [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0],
    [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0],
    [0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0],
];

pub(crate) struct GridTree<'a> {
    pub grid: Grid<'a>,
    /// Built when a search first needs it. Drops of points never do.
    pub pyramid: &'a OnceLock<Pyramid>,
    pub isa: Isa,
}

impl<'a> GridTree<'a> {
    #[inline(always)]
    pub fn pyramid(&self) -> &'a Pyramid {
        self.pyramid.get_or_init(|| Pyramid::new(self.grid.field))
    }

    /// Asks the cache for the ground at a point that is soon to be searched from.
    #[inline(always)]
    pub fn prefetch_at(&self, point: [f32; 2]) {
        let (pyramid, [i, j]) = (self.pyramid(), grid::prefetch_cell(self.grid.field, point));
        for tier in pyramid.tiers.iter().take(2) {
            let [x_bits, z_bits] = tier.node_shift();
            prefetch(&pyramid.nodes, tier.position([i >> x_bits, j >> z_bits]), 1);
        }
    }
}

impl Tree for GridTree<'_> {
    const TURNING: f32 = 0.0;

    inline! {
        fn grain(&self) -> f32 { self.grid.field.axes[0].spacing.min(self.grid.field.axes[1].spacing) }
        fn isa(&self) -> Isa { self.isa }
        fn root(&self) -> Node { Node { level: self.pyramid().tiers.len() as u32, place: [0, 0] } }
    }

    #[inline(always)]
    fn child(&self, Node { level, place: [i, j] }: Node, child: u32) -> Node {
        let split = self.pyramid().tiers[level as usize - 1].split;
        Node {
            level: level - 1,
            place: [(i << split) + child % (1 << split), (j << (3 - split)) + (child >> split)],
        }
    }

    #[inline(always)]
    fn bounds(&self) -> [Vector<f32>; 2] {
        let ([x, z], [low, high]) = (&self.grid.field.axes, self.pyramid().heights);
        [Vector([x.origin, low, z.origin]), Vector([x.end, high, z.end])]
    }

    #[inline(always)]
    fn node_around(&self, ranges: [[f32; 2]; 2]) -> Node {
        let mut cells = [[0; 2]; 2];
        for ((axis, [low, high]), cells) in self.grid.field.axes.iter().zip(ranges).zip(&mut cells) {
            // The guess of a cell may be one out.
            let cell = |at: f32, beside: f32| {
                (((at - axis.origin) * axis.reciprocal + beside) as u32).min(axis.cells - 1)
            };
            *cells = [cell(low, -1.0), cell(high, 1.0)];
        }
        for (level, tier) in (1..).zip(&self.pyramid().tiers) {
            let ([x, z], [x_bits, z_bits]) = (cells, tier.node_shift());
            if (x[0] ^ x[1]) >> x_bits == 0 && (z[0] ^ z[1]) >> z_bits == 0 {
                return Node { level, place: [x[0] >> x_bits, z[0] >> z_bits] };
            }
        }
        self.root()
    }

    #[inline(always)]
    fn boxes<L: Lanes>(&self, node: Node, first: usize) -> Boxes<L> {
        let pyramid = self.pyramid();
        let tier = &pyramid.tiers[node.level as usize - 1];
        let [low, high] = &pyramid.nodes[tier.position(node.place)].0;
        let (mut low, mut high) = ([L::load(&low[first..]); 3], [L::load(&high[first..]); 3]);
        for (k, bits) in [tier.split, 3 - tier.split].into_iter().enumerate() {
            let (axis, size) = (&self.grid.field.axes[k], L::splat((1 << tier.shift[k]) as f32));
            let among_siblings = L::load(&CHILDREN[tier.split as usize % 4][k][first..]);
            let start = (L::splat((node.place[k] << bits) as i32 as f32) + among_siblings) * size;
            (low[2 * k], high[2 * k]) = (grid::grid_line(axis, start), grid::grid_line(axis, start + size));
        }
        Boxes { low, high, slab: None }
    }

    /// A leaf that sticks out of the grid repeats the last cell.
    #[inline(always)]
    fn triangles<L: Lanes>(&self, leaf: [u32; 2], first: usize) -> Triangles<L> {
        Triangles { leaf, ..block_from(self.grid, leaf.map(|at| 2 * at), first) }
    }

    /// Up to 2 × 2 cells are one vector of triangles, wherever the leaves lie.
    #[inline(always)]
    fn search_around(&self, ranges: [[f32; 2]; 2], search: &mut impl Search) {
        let [x, z] = [0, 1].map(|k| {
            let axis = &self.grid.field.axes[k];
            ranges[k].map(|at| grid::cell_on_axis(axis, at))
        });
        match x[1] - x[0] < 2 && z[1] - z[0] < 2 {
            true => self.isa.run_narrow(Visit { grid: self.grid, corner: [x[0], z[0]], search }),
            false => walk(self, self.node_around(ranges), search),
        }
    }

    #[inline(always)]
    fn placed(&self, found: Found) -> Found {
        let (cell, columns) = (found.triangle / 2, self.grid.field.axes[0].cells);
        found_in([cell % columns, cell / columns], found.key, found.triangle)
    }

    #[inline(always)]
    fn prefetch_under(&self, node: Node) {
        let (pyramid, samples) = (self.pyramid(), &self.grid.field.samples);
        if !(1..=2).contains(&node.level) {
            return;
        }
        let (first, split) = (self.child(node, 0).place, pyramid.tiers[node.level as usize - 1].split);
        let (columns, rows, width) = (1 << split, 8 >> split, self.grid.field.axes[0].cells as usize + 1);
        if node.level == 2 {
            let tier = &pyramid.tiers[0];
            return (0..rows).for_each(|row| {
                prefetch(&pyramid.nodes, tier.position([first[0], first[1] + row]), columns)
            });
        }
        for row in 0..=2 * rows {
            let start = (2 * first[1] + row) as usize * width + 2 * first[0] as usize;
            prefetch(&samples.words, samples.word_of(start), 1);
            prefetch(&samples.words, samples.word_of(start + 2 * columns), 1);
        }
    }

    #[inline(always)]
    fn bracket(&self, [x, y, z]: [f32; 3]) -> Bracket {
        if !grid::is_inside(self.grid, [x, z]) {
            return Bracket::OPEN;
        }
        let facet = grid::facet_at(self.grid, [x, z], true);
        if facet.is_hole {
            return Bracket { void: Miss::Hole, ..Bracket::OPEN };
        }
        let (height, [i, j]) = (grid::height(facet), [facet.place.i as u32, facet.place.j as u32]);
        let found = found_in([i, j], height, triangle_index(self.grid, facet).lane(0));
        match height <= y {
            true => Bracket { floor: Found { key: 0.0 - height, ..found }, ..Bracket::OPEN },
            false => Bracket { roof: found, ..Bracket::OPEN },
        }
    }

    #[inline]
    fn surface(&self, _: Found, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2] {
        surface_at(self.grid, point, kind)
    }
}

#[inline(always)]
pub(super) fn surface_at(grid: Grid<impl Storage>, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2] {
    let facet = grid::facet_at(grid, point, true);
    [wound(facet, grid::weights(facet)), grid_normal::normal(grid, facet, kind)]
}

#[inline(always)]
fn found_in([i, j]: [u32; 2], key: f32, triangle: u32) -> Found {
    Found { key, triangle, rank: 0, leaf: [i / 2, j / 2], slot: 4 * (j % 2) + 2 * (i % 2) + triangle % 2 }
}

/// Some triangles of the 2 × 2 cells from a corner on.
#[inline(always)]
fn block_from<L: Lanes>(grid: Grid, corner: [u32; 2], first: usize) -> Triangles<L> {
    let zero = L::splat(0.0);
    let mut cell = [zero; 2];
    for (k, axis) in grid.field.axes.iter().enumerate() {
        let unclamped = L::splat(corner[k] as i32 as f32) + L::load(&SLOTS[k][first..]);
        cell[k] = unclamped.min(L::splat((axis.cells - 1) as i32 as f32));
    }
    let facet = half_of(grid, cell, L::load(&SLOTS[2][first..]).eq(zero));
    let (corners, indices) = (emitted(grid, facet), triangle_index(grid, facet));
    Triangles { corners, indices, ranks: L::Int::splat(0), is_solid: !facet.is_hole, leaf: [0; 2], first }
}

struct Visit<'a, S> {
    grid: Grid<'a>,
    corner: [u32; 2],
    search: &'a mut S,
}

impl<S: Search> Kernel for Visit<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for first in (0..FAN).step_by(L::WIDTH) {
            self.search.visit(&block_from::<L>(self.grid, self.corner, first));
        }
        self.search.catch_up::<L>(true);
    }
}

/// One triangle of a cell.
#[inline(always)]
pub(crate) fn half_of<L: Lanes>(grid: Grid<impl Storage>, [i, j]: [L; 2], is_first: L::Mask) -> Facet<L> {
    let place = Place { i, j, u: L::splat(0.0), v: L::splat(0.0) };
    grid::facet_of(grid, place, grid::load_cell(grid, place, &grid::address(grid, place)), is_first)
}

/// A triangle's corners, as the field emits them.
#[inline(always)]
pub(crate) fn emitted<L: Lanes>(grid: Grid<impl Storage>, facet: Facet<L>) -> [Vector<L>; 3] {
    let ([along_x, along_z], place, one) = (&grid.field.axes, facet.place, L::splat(1.0));
    let (x0, x1) = (grid::grid_line(along_x, place.i), grid::grid_line(along_x, place.i + one));
    let (z0, z1) = (grid::grid_line(along_z, place.j), grid::grid_line(along_z, place.j + one));
    corners_between(facet, [x0, x1], [z0, z1])
}

#[inline(always)]
pub(super) fn corners_between<L: Lanes>(
    facet @ Facet { cell, .. }: Facet<L>,
    [x0, x1]: [L; 2],
    [z0, z1]: [L; 2],
) -> [Vector<L>; 3] {
    let x = wound(facet, grid::corners(facet, [x0, x1, x0, x1]));
    let y = wound(facet, grid::corners(facet, [cell.h00, cell.h10, cell.h01, cell.h11]));
    let z = wound(facet, grid::corners(facet, [z0, z0, z1, z1]));
    each_axis!(k => Vector([x[k], y[k], z[k]])).0
}

/// From the order of the vertex indices to the order in which the triangle is emitted.
#[inline(always)]
pub(crate) fn wound<L: Lanes>(facet: Facet<L>, [a, b, c]: [L; 3]) -> [L; 3] {
    [a, L::select(facet.is_first, c, b), L::select(facet.is_first, b, c)]
}

#[inline(always)]
pub(crate) fn triangle_index<L: Lanes>(grid: Grid<impl Storage>, facet: Facet<L>) -> L::Int {
    let half = L::select(facet.is_first, L::splat(0.0), L::splat(1.0));
    if let Some(table) = grid.pages() {
        return Paged::new(table, facet.place.i, facet.place.j)
            .triangle_index(grid.field, grid::integer(half));
    }
    let cell =
        grid::integer(facet.place.j) * L::Int::splat(grid.field.axes[0].cells) + grid::integer(facet.place.i);
    cell + cell + grid::integer(half)
}
