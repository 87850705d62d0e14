//! Points onto a world of one lattice, with one in each lane. Those that a mesh may be over or under go on alone.

use super::slices::Positions;
use crate::ground::world::Lattice;
use crate::index::Occupancy;
use crate::kernel::arithmetic::{clamp, flush};
use crate::kernel::column::Column;
use crate::kernel::drop::drop;
use crate::kernel::grid::{self, Cell, Grid, InPages, Place, integer};
use crate::kernel::lanes::{Ints, Isa, Kernel, Lanes, MAX_WIDTH, Mask, Squares};
use crate::kernel::pages::Paged;
use crate::kernel::search::{Found, NOWHERE, Tree, lanes_of};
use crate::kernel::world_tree::WorldTree;
use crate::query::{Height, Miss, Probe};

/// Cells are asked of the cache this many vectors before they are read. The processor does not foresee the next page.
pub(super) const LEAD: usize = 8;

/// Drops points in two steps, so that a caller can put work between them.
#[derive(Clone, Copy)]
pub(crate) struct Lander<'a> {
    tree: &'a WorldTree<'a>,
    grid: Grid<'a, InPages>,
    occupancy: Option<&'a Occupancy>,
    step: Option<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct Located<'a, L: Lanes> {
    /// With the height of the highest floor that counts in place of y.
    ceiling: [L; 3],
    place: Place<L>,
    paged: Paged<L>,
    address: Squares<'a, L>,
    is_inside: L::Mask,
}

impl<'a> Lander<'a> {
    /// If the probe is a point and the world has one lattice. Scalar code keeps to the kernel, and so is a witness.
    pub fn new(tree: &'a WorldTree<'a>, probe: Probe) -> Option<Self> {
        let lattice: &Lattice =
            tree.sole_lattice().filter(|_| probe.radius == 0.0 && tree.isa != Isa::SCALAR)?;
        let occupancy = tree.index.has_meshes().then_some(&tree.index.occupancy);
        Some(Self { tree, grid: Grid::paged(&lattice.field), occupancy, step: probe.step })
    }

    pub(super) fn heights(self, positions: Positions, heights: &mut [Height]) {
        let whole = positions.len() / MAX_WIDTH * MAX_WIDTH;
        let (vectors, rest) = heights.split_at_mut(whole);
        self.tree.isa.run(Heights { lander: self, positions, heights: vectors });
        for (index, height) in (whole..).zip(rest) {
            *height =
                drop(self.tree, positions.get(index), Probe { step: self.step, ..Probe::topmost() }, false)
                    .height;
        }
    }

    #[inline(always)]
    pub(super) fn locate<L: Lanes>(self, [x, y, z]: [L; 3]) -> Located<'a, L> {
        let is_inside = grid::is_inside(self.grid, [x, z]);
        let place = grid::locate(self.grid, [x, z], is_inside);
        let paged = Paged::new(self.grid.pages().expect("a lattice is paged"), place.i, place.j);
        let level = match self.step {
            None => L::splat(NOWHERE),
            Some(0.0) => y,
            Some(step) => flush(flush(y) + L::splat(step)),
        };
        let address = paged.address(self.grid.field);
        address.prefetch();
        Located { ceiling: [x, level, z], place, paged, address, is_inside }
    }

    /// The bits of each [`Height`].
    #[inline(always)]
    pub(super) fn land<L: Lanes>(self, located: &Located<L>) -> L {
        let &Located { ceiling: [x, level, z], place, paged, ref address, is_inside } = located;
        let [a, b, c, d] = address.load();
        let corners @ [h00, h10, h01, h11] =
            [L::from_bits(a), L::from_bits(b), L::from_bits(c), L::from_bits(d)];
        // A missing sample makes the height NaN in either case.
        let height = if (!paged.is_plain()).any() {
            let cell = paged.cell(self.grid.field, corners);
            grid::height(grid::facet_of(self.grid, place, cell, place.v.le(grid::diagonal_at(cell, place.u))))
        } else {
            let cell = Cell { h00, h10, h01, h11, is_anti: L::Mask::splat(false), flags: L::Int::splat(0) };
            grid::height(grid::facet_of(Grid { holed: false, ..self.grid }, place, cell, place.v.le(place.u)))
        };
        #[allow(clippy::eq_op, reason = "only a finite number less itself is 0")]
        let is_finite = (x - x + (level - level) + (z - z)).eq(L::splat(0.0));
        let is_covered = match self.occupancy {
            Some(occupancy) => may_cover(occupancy, [x, z], is_finite),
            None => L::Mask::splat(false),
        };
        let is_floor = is_inside & is_finite & height.le(level);
        if !(is_covered | !is_floor).any() {
            return height;
        }

        let is_absent = !is_inside | (paged.is_void() & place.u.max(place.v).lt(L::splat(1.0)));
        let height = L::select(is_absent, miss(Miss::Outside), height);
        let answer = L::select(level.lt(height), miss(Miss::NothingBelow), height);
        let mut answers = [0.0; MAX_WIDTH];
        L::select(is_finite, answer, miss(Miss::NonFinite)).store(&mut answers);
        let is_known = is_absent | !height.is_nan();
        for lane in lanes_of::<L>(is_finite & (is_covered | !is_known)) {
            let land = (is_known.bits() >> lane & 1 != 0).then(|| height.lane(lane));
            answers[lane] = self.alone([x.lane(lane), level.lane(lane), z.lane(lane)], land);
        }
        L::load(&answers)
    }

    /// `land` is the lattice's height, or NaN where it is absent, if that is known.
    #[inline(never)]
    fn alone(&self, ceiling: [f32; 3], land: Option<f32>) -> f32 {
        let mut column = Column::new(ceiling);
        let bracket = match land {
            None => self.tree.bracket(ceiling),
            Some(key) => {
                if !key.is_nan() {
                    column.offer(Found { key, rank: u32::MAX, ..Found::NOTHING });
                }
                self.tree.bracket_meshes(&mut column);
                column.bracket
            }
        };
        bracket.floor_height().unwrap_or_else(|why| f32::from_bits(why.bits()))
    }
}

#[inline(always)]
fn miss<L: Lanes>(miss: Miss) -> L {
    L::from_bits(L::Int::splat(miss.bits()))
}

struct Heights<'a> {
    lander: Lander<'a>,
    positions: Positions<'a>,
    heights: &'a mut [Height],
}

impl Kernel for Heights<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { lander, positions, heights } = self;
        let (mut ring, count) = ([lander.locate([L::splat(0.0); 3]); LEAD], heights.len() / L::WIDTH);
        for turn in 0..count + LEAD {
            let located = &mut ring[turn % LEAD];
            if let Some(due) = turn.checked_sub(LEAD) {
                lander.land(located).store(bytemuck::must_cast_slice_mut(&mut heights[due * L::WIDTH..]));
            }
            if turn < count {
                *located = lander.locate(positions.load::<L>(turn * L::WIDTH));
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
