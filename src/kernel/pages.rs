//! The pages of a world's lattice: where a cell's words lie, and a page as a tree.

use super::grid::{self, Cell, Facet, Grid, InPages, Place, integer, whole};
use super::grid_tree::{CHILDREN, SLOTS, corners_between};
use super::lanes::{Ints, Lanes, Mask, Squares};
use super::search::{Boxes, Triangles};
use crate::ground::world::Page;
use crate::ground::{Axis, CellFlags, Heightfield, PageTable, page};
use crate::index::{PAGE_TIERS, PagePyramid};
use crate::query::Miss;

/// A sample or a cell, as its page's entry and its column and row there.
#[derive(Clone, Copy)]
pub(crate) struct Paged<L: Lanes> {
    entry: L::Int,
    i: L::Int,
    j: L::Int,
}

impl<L: Lanes> Paged<L> {
    #[inline(always)]
    pub fn new(table: &PageTable, column: L, row: L) -> Self {
        let int = L::Int::splat;
        let (i, j) = (integer(column) + int(table.offset[0]), integer(row) + int(table.offset[1]));
        let number = (j >> int(page::SHIFT)) * int(table.columns) + (i >> int(page::SHIFT));
        let entry = L::gather(bytemuck::must_cast_slice(&table.entries), number).to_bits();
        Self { entry, i: i & int(page::CELLS - 1), j: j & int(page::CELLS - 1) }
    }

    #[inline(always)]
    fn start(self) -> L::Int {
        self.entry & L::Int::splat(!page::FLAGS)
    }

    #[inline(always)]
    pub fn sample_index(self) -> L::Int {
        self.start() + self.j * L::Int::splat(page::ROW as u32) + self.i
    }

    #[inline(always)]
    pub fn address(self, field: &Heightfield) -> Squares<'_, L> {
        Squares::new(&field.samples.words, false, page::ROW as u32, self.sample_index())
    }

    inline! {
        /// Whether all of its page's cells have the main diagonal and no flags.
        pub fn is_plain(self) -> L::Mask { !L::has(self.entry, page::FLAGS) }
        pub fn is_void(self) -> L::Mask { !L::has(self.entry, !page::FLAGS) }
    }

    #[inline(always)]
    fn number(self) -> L::Int {
        (self.j << L::Int::splat(page::SHIFT)) + self.i
    }

    #[inline(always)]
    pub fn word(self, field: &Heightfield, at: L::Int) -> L::Int {
        L::gather(bytemuck::must_cast_slice(&field.samples.words), self.start() + at).to_bits()
    }

    #[inline(always)]
    pub fn cell(self, field: &Heightfield, [h00, h10, h01, h11]: [L; 4]) -> Cell<L> {
        let int = L::Int::splat;
        let mut flags = self.entry & int(page::FLAGS);
        let is_varied = !L::has(flags ^ int(page::VARIED), page::FLAGS);
        if is_varied.any() {
            let word = self.word(field, int(page::FLAGS_AT as u32) + (self.number() >> int(3)));
            let own = word >> ((self.i & int(7)) << int(2));
            flags = L::select(is_varied, L::from_bits(own), L::from_bits(flags)).to_bits();
        }
        Cell { h00, h10, h01, h11, is_anti: L::has(flags, CellFlags::FLIPPED), flags }
    }

    /// The world's number for a triangle of the cell.
    #[inline(always)]
    pub fn triangle_index(self, field: &Heightfield, half: L::Int) -> L::Int {
        self.word(field, L::Int::splat(page::NUMBER_AT as u32)) + self.number() + self.number() + half
    }
}

impl Paged<f32> {
    /// The leaf of its page that has a cell, and the slot of the cell's first triangle.
    #[inline(always)]
    pub fn leaf(self) -> (u32, u32) {
        let (i, j) = (self.i.lane(0), self.j.lane(0));
        (block([i / 2, j / 2]), 4 * (j % 2) + 2 * (i % 2))
    }
}

/// A node's or a leaf's column and row in its page, as one number.
#[inline(always)]
pub(crate) fn block([i, j]: [u32; 2]) -> u32 {
    i | j << 8
}

/// Why there is no ground at a place: a tile's hole, if any cell that touches it has its four corners.
#[inline]
pub(crate) fn void_at(grid: Grid<InPages>, Place { i, j, u, v }: Place<f32>) -> Miss {
    let [along_x, along_z] = &grid.field.axes;
    let last = |axis: &Axis, cell: f32, fraction: f32| {
        (cell as u32 + u32::from(fraction == 1.0)).min(axis.cells - 1)
    };
    let (columns, rows) = ([i as u32, last(along_x, i, u)], [j as u32, last(along_z, j, v)]);
    let is_absent = rows.iter().all(|&row| columns.iter().all(|&column| grid.field.is_absent([column, row])));
    if is_absent { Miss::Outside } else { Miss::Hole }
}

/// Orders triangles that tie as a whole grid would: by row, then by page, and then by their numbers. Meshes come first.
#[inline(always)]
pub(crate) fn page_rank<L: Lanes>(page: &Page, row: L::Int) -> L::Int {
    L::Int::splat(page.first_rank()) + (row << L::Int::splat(12))
}

#[inline(always)]
fn page_line<L: Lanes>(axis: &Axis, page: &Page, k: usize, own: L) -> L {
    L::splat(axis.zero) + (L::splat(page.corner[k] as f32) + own) * L::splat(axis.spacing)
}

#[inline(always)]
pub(crate) fn page_child(level: u32, place: u32, child: u32) -> u32 {
    let split = PAGE_TIERS[(level as usize - 1) % 4].split;
    block([
        ((place & 0xff) << split) + child % (1 << split),
        ((place >> 8) << (3 - split)) + (child >> split),
    ])
}

#[inline(always)]
pub(crate) fn page_boxes<L: Lanes>(
    field: &Heightfield,
    (page, pyramid): (&Page, &PagePyramid),
    [level, place]: [u32; 2],
    first: usize,
) -> Boxes<L> {
    let (tier, place) = (&PAGE_TIERS[(level as usize - 1) % 4], [place & 0xff, place >> 8]);
    let [low, high] = &pyramid[tier.position(place)].0;
    let (mut low, mut high) = ([L::load(&low[first..]); 3], [L::load(&high[first..]); 3]);
    for (k, bits) in [tier.split, 3 - tier.split].into_iter().enumerate() {
        let (axis, size) = (&field.axes[k], L::splat((1 << tier.shift[k]) as f32));
        let among_siblings = L::load(&CHILDREN[tier.split as usize % 4][k][first..]);
        let start = (L::splat((place[k] << bits) as i32 as f32) + among_siblings) * size;
        (low[2 * k], high[2 * k]) = (page_line(axis, page, k, start), page_line(axis, page, k, start + size));
    }
    Boxes { low, high, slab: None }
}

#[inline(always)]
pub(crate) fn page_triangles<L: Lanes>(
    field: &Heightfield,
    page: &Page,
    leaf: [u32; 2],
    first: usize,
) -> Triangles<L> {
    let (int, one, half) = (L::Int::splat, L::splat(1.0), L::load(&SLOTS[2][first..]));
    let i = whole::<L>(int(2 * (leaf[0] & 0xff))) + L::load(&SLOTS[0][first..]);
    let j = whole::<L>(int(2 * (leaf[0] >> 8))) + L::load(&SLOTS[1][first..]);
    let paged = Paged::<L> { entry: int(page.entry), i: integer(i), j: integer(j) };
    let [a, b, c, d] = paged.address(field).load();
    let cell = paged.cell(field, [L::from_bits(a), L::from_bits(b), L::from_bits(c), L::from_bits(d)]);
    let facet: Facet<L> = grid::facet_of(Grid::paged(field), Place { i, j, u: i, v: j }, cell, half.lt(one));
    let [along_x, along_z] = &field.axes;
    let x = [page_line(along_x, page, 0, i), page_line(along_x, page, 0, i + one)];
    let z = [page_line(along_z, page, 1, j), page_line(along_z, page, 1, j + one)];
    Triangles {
        corners: corners_between(facet, x, z),
        indices: int(page.first) + paged.number() + paged.number() + integer(half),
        ranks: page_rank::<L>(page, paged.j),
        is_solid: !facet.is_hole,
        leaf,
        first,
    }
}
