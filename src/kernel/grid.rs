//! The height of a heightfield under a point. `cpu/one_height.rs` gets the same bits for one point, in integers.

use super::arithmetic::flush;
use super::lanes::{Ints, Lanes, Mask, Records, Squares, prefetch};
use super::pages::Paged;
use super::triangle::interpolate;
use crate::ground::{Axis, CellFlags, Coding, Heightfield, PageTable, ROUNDER};
use crate::query::Miss;

/// How far rounding can move a point across its cell's diagonal: 8 steps of 2⁻²⁴.
const DIAGONAL_SLACK: f32 = 1.0 / (1 << 21) as f32;

/// A heightfield as the kernels read it. Callers make its flags constants, so that each kind of field
/// gets a loop without the work of the others.
#[derive(Clone, Copy)]
pub(crate) struct Grid<'a, S = Dense> {
    pub field: &'a Heightfield,
    /// Whether any cell may be anti.
    pub mixed: bool,
    /// Whether any triangle may be a hole.
    pub holed: bool,
    /// What the samples stand for, if they are 16-bit.
    pub coding: Option<Coding>,
    pub storage: S,
}

impl<'a> Grid<'a> {
    #[inline(always)]
    pub fn of(field: &'a Heightfield) -> Self {
        let (mixed, holed) = field.is_mixed_and_holed();
        Self { field, mixed, holed, coding: field.samples.coding, storage: Dense }
    }
}

impl<'a> Grid<'a, InPages> {
    #[inline(always)]
    pub fn paged(field: &'a Heightfield) -> Self {
        Self { field, mixed: true, holed: true, coding: None, storage: InPages }
    }
}

impl<'a, S: Storage> Grid<'a, S> {
    #[inline(always)]
    pub fn pages(self) -> Option<&'a PageTable> {
        S::IS_PAGED.then(|| self.field.pages.as_ref().expect("a lattice is paged"))
    }
}

/// How the samples lie: row by row, or as those of a world's lattice do.
pub(crate) trait Storage: Copy {
    const IS_PAGED: bool;
}

#[derive(Clone, Copy)]
pub(crate) struct Dense;

#[derive(Clone, Copy)]
pub(crate) struct InPages;

impl Storage for Dense {
    const IS_PAGED: bool = false;
}

impl Storage for InPages {
    const IS_PAGED: bool = true;
}

/// Where a point lies: the column and row of its cell, and the fractions across that cell.
#[derive(Clone, Copy)]
pub(crate) struct Place<L: Lanes> {
    pub i: L,
    pub j: L,
    pub u: L,
    pub v: L,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell<L: Lanes> {
    pub h00: L,
    pub h10: L,
    pub h01: L,
    pub h11: L,
    pub is_anti: L::Mask,
    pub flags: L::Int,
}

/// A place and the triangle that answers for it.
#[derive(Clone, Copy)]
pub(crate) struct Facet<L: Lanes> {
    pub place: Place<L>,
    pub cell: Cell<L>,
    pub is_first: L::Mask,
    pub is_hole: L::Mask,
}

#[inline(always)]
pub(crate) fn is_inside<L: Lanes>(grid: Grid<impl Storage>, [x, z]: [L; 2]) -> L::Mask {
    let [along_x, along_z] = &grid.field.axes;
    is_on_axis(along_x, x) & is_on_axis(along_z, z)
}

#[inline(always)]
fn is_on_axis<L: Lanes>(axis: &Axis, at: L) -> L::Mask {
    L::splat(axis.origin).le(at) & at.le(L::splat(axis.end))
}

/// A point that is not `inside` is put at the origin.
#[inline(always)]
pub(crate) fn locate<L: Lanes>(grid: Grid<impl Storage>, [x, z]: [L; 2], inside: L::Mask) -> Place<L> {
    let [along_x, along_z] = &grid.field.axes;
    let (i, u) = locate_on_axis(along_x, L::select(inside, x, L::splat(along_x.origin)));
    let (j, v) = locate_on_axis(along_z, L::select(inside, z, L::splat(along_z.origin)));
    Place { i, j, u, v }
}

/// A grid line belongs to the cell before it, so that the lowest triangle index answers for every edge.
#[inline(always)]
fn locate_on_axis<L: Lanes>(axis: &Axis, at: L) -> (L, L) {
    let (one, rounder) = (L::splat(1.0), L::splat(ROUNDER));
    let guess = (at - L::splat(axis.origin)) * L::splat(axis.reciprocal);
    let nearest = ((guess + rounder) - rounder).max(one);
    let (cell, fraction) = if axis.scales_exactly {
        let cell = L::select(guess.le(nearest), nearest - one, nearest);
        (cell, guess - cell)
    } else {
        let cell = L::select(at.le(grid_line(axis, nearest)), nearest - one, nearest);
        let (start, end) = (grid_line(axis, cell), grid_line(axis, cell + one));
        (cell, (at - start) / (end - start))
    };
    // This rounds to a multiple of 2⁻²⁴, which makes every weight exact.
    (cell, one - (one - fraction))
}

/// The cell that holds a coordinate, or the nearest.
#[inline(always)]
pub(crate) fn cell_on_axis(axis: &Axis, at: f32) -> u32 {
    locate_on_axis(axis, Lanes::min(Lanes::max(at, axis.origin), axis.end)).0 as i32 as u32
}

#[inline(always)]
pub(crate) fn grid_line<L: Lanes>(axis: &Axis, index: L) -> L {
    L::splat(axis.zero) + (index + L::splat(axis.first)) * L::splat(axis.spacing)
}

#[inline(always)]
fn sample_index<L: Lanes>(grid: Grid<impl Storage>, column: L, row: L) -> L::Int {
    if let Some(table) = grid.pages() {
        return Paged::new(table, column, row).sample_index();
    }
    integer(row) * L::Int::splat(grid.field.axes[0].cells + 1) + integer(column)
}

/// For whole numbers below 2²³.
#[inline(always)]
pub(crate) fn integer<L: Lanes>(value: L) -> L::Int {
    (value + L::splat(ROUNDER)).to_bits() - L::Int::splat(ROUNDER.to_bits())
}

/// The inverse of [`integer`].
#[inline(always)]
pub(crate) fn whole<L: Lanes>(value: L::Int) -> L {
    L::from_bits(value + L::Int::splat(ROUNDER.to_bits())) - L::splat(ROUNDER)
}

#[inline(always)]
pub(crate) fn address<'a, L: Lanes>(grid: Grid<'a, impl Storage>, place: Place<L>) -> Squares<'a, L> {
    if let Some(table) = grid.pages() {
        return Paged::new(table, place.i, place.j).address(grid.field);
    }
    Squares::new(
        &grid.field.samples.words,
        grid.coding.is_some(),
        grid.field.axes[0].cells + 1,
        sample_index(grid, place.i, place.j),
    )
}

/// Asks the cache for the samples at a point, and returns its guess of the cell.
#[inline(always)]
pub(crate) fn prefetch_cell(field: &Heightfield, [x, z]: [f32; 2]) -> [u32; 2] {
    let guess = |axis: &Axis, at: f32| {
        integer((at - axis.origin) * axis.reciprocal - 0.5).lane(0).min(axis.cells - 1)
    };
    let ([i, j], width) = ([guess(&field.axes[0], x), guess(&field.axes[1], z)], field.size()[0] as usize);
    for row in [j, j + 1] {
        prefetch(&field.samples.words, field.samples.word_of(row as usize * width + i as usize), 1);
    }
    [i, j]
}

#[inline(always)]
pub(crate) fn sample<L: Lanes>(grid: Grid<impl Storage>, column: L, row: L) -> L {
    let (words, index, int) = (
        bytemuck::must_cast_slice(&grid.field.samples.words),
        sample_index(grid, column, row),
        L::Int::splat,
    );
    match grid.coding {
        None => L::gather(words, index),
        Some(_) => decode(
            grid,
            (L::gather(words, index >> int(1)).to_bits() >> ((index & int(1)) << int(4))) & int(0xffff),
        ),
    }
}

#[inline(always)]
fn decode<L: Lanes>(grid: Grid<impl Storage>, stored: L::Int) -> L {
    let Some(Coding { scale, offset, missing }) = grid.coding else { return L::from_bits(stored) };
    let value = whole::<L>(stored);
    L::select(
        value.eq(L::splat(missing as f32)),
        L::splat(f32::NAN),
        flush(value * L::splat(scale) + L::splat(offset)),
    )
}

/// The samples at corners 00, 10, 01 and 11 of a cell.
#[inline(always)]
pub(crate) fn heights_of<L: Lanes>(grid: Grid<impl Storage>, [i, j]: [L; 2]) -> [L; 4] {
    let [a, b, c, d] = address(grid, Place { i, j, u: i, v: j }).load();
    [decode(grid, a), decode(grid, b), decode(grid, c), decode(grid, d)]
}

/// Four rows of four samples. A cell's corners are the middle four.
pub(crate) type Block<L> = [[L; 4]; 4];

/// The samples around each cell, unless one is at the rim or they lie in pages.
#[inline(always)]
pub(crate) fn block_around<L: Lanes>(
    grid: Grid<impl Storage>,
    Place { i, j, .. }: Place<L>,
) -> Option<Block<L>> {
    let (one, mut block, [x, z]) = (L::splat(1.0), [[i; 4]; 4], &grid.field.axes);
    if grid.pages().is_some()
        || (i.min(j).lt(one) | L::splat(x.cells as f32).le(i + one) | L::splat(z.cells as f32).le(j + one))
            .any()
    {
        return None;
    }
    if grid.coding.is_some() {
        for (row, j) in [(0, j - one), (2, j + one)] {
            for (column, i) in [(0, i - one), (2, i + one)] {
                [
                    block[row][column],
                    block[row][column + 1],
                    block[row + 1][column],
                    block[row + 1][column + 1],
                ] = heights_of(grid, [i, j]);
            }
        }
        return Some(block);
    }
    let (words, first) =
        (bytemuck::must_cast_slice(&grid.field.samples.words), sample_index(grid, i - one, j - one));
    for (k, row) in (0..).zip(&mut block) {
        *row = Records::<L, 4>::new(words, first + L::Int::splat(k * (grid.field.axes[0].cells + 1)))
            .quads::<0>();
    }
    Some(block)
}

#[inline(always)]
pub(crate) fn load_cell<L: Lanes>(
    grid: Grid<impl Storage>,
    place: Place<L>,
    address: &Squares<L>,
) -> Cell<L> {
    let [a, b, c, d] = address.load();
    cell_of(grid, place, [decode(grid, a), decode(grid, b), decode(grid, c), decode(grid, d)])
}

#[inline(always)]
pub(crate) fn cell_of<L: Lanes>(
    grid: Grid<impl Storage>,
    place: Place<L>,
    [h00, h10, h01, h11]: [L; 4],
) -> Cell<L> {
    let (field, int) = (grid.field, L::Int::splat);
    if let Some(table) = grid.pages().filter(|_| grid.mixed || grid.holed) {
        return Paged::new(table, place.i, place.j).cell(field, [h00, h10, h01, h11]);
    }
    let (i, j) = (integer(place.i), integer(place.j));

    let mut flags = int(0);
    if (grid.mixed || grid.holed) && !field.flags.words().is_empty() {
        let cell = j * int(field.axes[0].cells) + i;
        let word = L::gather(bytemuck::must_cast_slice(field.flags.words()), cell >> int(3));
        flags = word.to_bits() >> ((cell & int(7)) << int(2));
    }
    let parity = (i & int(field.parity.column)) ^ (j & int(field.parity.row)) ^ int(field.parity.base);
    let is_anti = if grid.mixed { L::has(parity ^ flags, CellFlags::FLIPPED) } else { L::Mask::splat(false) };
    Cell { h00, h10, h01, h11, is_anti, flags }
}

/// The v at which the diagonal crosses u.
#[inline(always)]
pub(crate) fn diagonal_at<L: Lanes>(cell: Cell<L>, u: L) -> L {
    L::select(cell.is_anti, L::splat(1.0) - u, u)
}

#[inline(always)]
pub(crate) fn facet_of<L: Lanes>(
    grid: Grid<impl Storage>,
    place: Place<L>,
    cell: Cell<L>,
    is_first: L::Mask,
) -> Facet<L> {
    let mut facet = Facet { place, cell, is_first, is_hole: L::Mask::splat(false) };
    if grid.holed {
        let [a, b, c] = corners(facet, [cell.h00, cell.h10, cell.h01, cell.h11]);
        let [first, second] = CellFlags::HOLE;
        let is_removed = (is_first & L::has(cell.flags, first)) | (!is_first & L::has(cell.flags, second));
        facet.is_hole = is_removed | (a + b + c).is_nan();
    }
    facet
}

/// Picks the triangle's three from values at corners 00, 10, 01 and 11, keeping their order.
#[inline(always)]
pub(crate) fn corners<L: Lanes>(facet: Facet<L>, [at00, at10, at01, at11]: [L; 4]) -> [L; 3] {
    let (is_anti, is_first) = (facet.cell.is_anti, facet.is_first);
    [
        L::select(is_anti & !is_first, at10, at00),
        L::select(is_first, at10, at01),
        L::select(is_anti & is_first, at01, at11),
    ]
}

/// The barycentric weights of [`corners`]. Every step is exact.
#[inline(always)]
pub(crate) fn weights<L: Lanes>(facet: Facet<L>) -> [L; 3] {
    let (Place { u, v, .. }, one) = (facet.place, L::splat(1.0));
    let w11 = L::select(facet.cell.is_anti, (u - (one - v)).max(L::splat(0.0)), u.min(v));
    let (w10, w01) = (u - w11, v - w11);
    corners(facet, [(one - u) - w01, w10, w01, w11])
}

#[inline(always)]
pub(crate) fn find_facet<L: Lanes>(grid: Grid<impl Storage>, place: Place<L>, cell: Cell<L>) -> Facet<L> {
    let diagonal = diagonal_at(cell, place.u);
    let facet = facet_of(grid, place, cell, place.v.le(diagonal));
    if !grid.holed {
        return facet;
    }
    let one = L::splat(1.0);
    let on_edge = place.u.eq(one) | place.v.eq(one) | (place.v - diagonal).abs().le(L::splat(DIAGONAL_SLACK));
    if (facet.is_hole & on_edge).any() { ground_beside_hole(grid, facet) } else { facet }
}

/// All the steps from a point to its triangle.
#[inline(always)]
pub(crate) fn facet_at<L: Lanes>(grid: Grid<impl Storage>, point: [L; 2], inside: L::Mask) -> Facet<L> {
    let place = locate(grid, point, inside);
    find_facet(grid, place, load_cell(grid, place, &address(grid, place)))
}

/// An edge between a hole and ground is ground: takes the first solid triangle that also touches the place.
#[inline(always)]
fn ground_beside_hole<L: Lanes>(grid: Grid<impl Storage>, hole: Facet<L>) -> Facet<L> {
    let (own, mut found) = (hole.place, hole);
    for neighbour in 0..4 {
        let (i, u, x_touches) = step_over_line(&grid.field.axes[0], own.i, own.u, neighbour & 1 != 0);
        let (j, v, z_touches) = step_over_line(&grid.field.axes[1], own.j, own.v, neighbour & 2 != 0);
        let place = Place { i, j, u, v };
        let cell = load_cell(grid, place, &address(grid, place));
        let diagonal = diagonal_at(cell, u);
        for is_first in [true, false] {
            let nearest_v = if is_first { v.min(diagonal) } else { v.max(diagonal) };
            let touches = x_touches & z_touches & (nearest_v - v).abs().le(L::splat(DIAGONAL_SLACK));
            let facet = facet_of(grid, Place { v: nearest_v, ..place }, cell, L::Mask::splat(is_first));
            found = pick(found.is_hole & touches & !facet.is_hole, facet, found);
        }
    }
    found
}

/// The same place as seen from the next cell, and whether it lies on that cell's edge.
#[inline(always)]
fn step_over_line<L: Lanes>(axis: &Axis, cell: L, fraction: L, step: bool) -> (L, L, L::Mask) {
    let one = L::splat(1.0);
    if !step {
        return (cell, fraction, L::Mask::splat(true));
    }
    (cell + one, L::splat(0.0), fraction.eq(one) & (cell + one).lt(L::splat(axis.cells as f32)))
}

#[inline(always)]
pub(crate) fn height<L: Lanes>(facet: Facet<L>) -> L {
    let Cell { h00, h10, h01, h11, .. } = facet.cell;
    let height = interpolate(weights(facet), corners(facet, [h00, h10, h01, h11]));
    L::select(facet.is_hole, miss(Miss::Hole), height)
}

/// The answer for a point that is not inside.
#[inline(always)]
pub(crate) fn miss_outside<L: Lanes>([x, z]: [L; 2]) -> L {
    L::select(x.is_finite() & z.is_finite(), miss(Miss::Outside), miss(Miss::NonFinite))
}

#[inline(always)]
fn miss<L: Lanes>(miss: Miss) -> L {
    L::from_bits(L::Int::splat(miss.bits()))
}

#[inline(always)]
fn pick<L: Lanes>(mask: L::Mask, yes: Facet<L>, no: Facet<L>) -> Facet<L> {
    macro_rules! pick {
        (float $($field:ident).+) => { L::select(mask, yes.$($field).+, no.$($field).+) };
        (bool $($field:ident).+) => { (mask & yes.$($field).+) | (!mask & no.$($field).+) };
    }
    let (i, j, u, v) =
        (pick!(float place.i), pick!(float place.j), pick!(float place.u), pick!(float place.v));
    let (h00, h10) = (pick!(float cell.h00), pick!(float cell.h10));
    let (h01, h11) = (pick!(float cell.h01), pick!(float cell.h11));
    // The flags have served their purpose by now.
    Facet {
        place: Place { i, j, u, v },
        cell: Cell { h00, h10, h01, h11, is_anti: pick!(bool cell.is_anti), ..no.cell },
        is_first: pick!(bool is_first),
        is_hole: pick!(bool is_hole),
    }
}
