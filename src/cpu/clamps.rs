//! Clamps onto a grid or a world in one pass over the caller's items, which are read and written while their cells are fetched.

use super::world_drops::{LEAD, Lander};
use super::{AnyTree, Cpu, Scene};
use crate::kernel::grid::{self, Grid, Place};
use crate::kernel::lanes::{Ints, Isa, Kernel, Lanes, MAX_WIDTH, Mask, prefetch};
use crate::kernel::search::lanes_of;
use crate::query::{Height, Miss, Probe};

/// This many vectors are located before any is finished, so that their cache misses overlap.
const BLOCK: usize = 4;

/// Items are prefetched this far ahead.
const AHEAD: usize = 256;

/// Items that each hold a position, and what becomes of its y.
pub(crate) struct Clamps<'a, T, F, G> {
    pub items: &'a mut [T],
    pub offset: f32,
    pub only_lifts: bool,
    pub position: F,
    pub answered: G,
}

impl Cpu {
    /// Clamps whole vectors of the items, on this thread, and returns the rest: all of them, if it has no way for this
    /// ground and probe.
    pub fn clamps<'a, T, P, F, G>(
        self,
        scene: &Scene,
        probe: Probe,
        clamps: Clamps<'a, T, F, G>,
    ) -> &'a mut [T]
    where
        P: Copy + From<[f32; 3]> + Into<[f32; 3]>,
        F: Fn(&mut T) -> &mut P,
        G: Fn(&mut T, Height),
    {
        let tree = scene.tree(self.isa);
        let (grid, lander) = match &tree {
            AnyTree::Grid(tree) if probe.step.is_none() && probe.radius == 0.0 && self.isa != Isa::SCALAR => {
                (Some(tree.grid), None)
            }
            AnyTree::World(tree) if !scene.is_smooth_for(probe) => (None, Lander::new(tree, probe)),
            _ => (None, None),
        };
        if grid.is_none() && lander.is_none() {
            return clamps.items;
        }
        let (items, rest) = clamps.items.split_at_mut(clamps.items.len() / MAX_WIDTH * MAX_WIDTH);
        let clamps = Clamps { items, ..clamps };
        match (grid, lander) {
            (Some(grid), _) if grid.mixed || grid.holed || grid.coding.is_some() => {
                self.isa.run(Loop::<_, false> { grid, clamps })
            }
            (Some(grid), _) => self.isa.run(Loop::<_, true> { grid, clamps }),
            (_, Some(lander)) => self.isa.run(OnWorld { lander, clamps }),
            (None, None) => {}
        }
        rest
    }
}

/// Each caller's types make their own copies of this, so there are just two kinds for a grid.
struct Loop<'a, C, const IS_PLAIN: bool> {
    grid: Grid<'a>,
    clamps: C,
}

impl<T, P, F, G, const IS_PLAIN: bool> Kernel for Loop<'_, Clamps<'_, T, F, G>, IS_PLAIN>
where
    P: Copy + From<[f32; 3]> + Into<[f32; 3]>,
    F: Fn(&mut T) -> &mut P,
    G: Fn(&mut T, Height),
{
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let grid =
            if IS_PLAIN { Grid { mixed: false, holed: false, coding: None, ..self.grid } } else { self.grid };
        let (Clamps { items, offset, only_lifts, position, answered }, zero) = (self.clamps, L::splat(0.0));
        let origin = Place { i: zero, j: zero, u: zero, v: zero };
        let mut located = [(origin, L::Mask::splat(false), grid::address(grid, origin), zero); BLOCK];
        for items in items.chunks_mut(BLOCK * L::WIDTH) {
            prefetch(items, AHEAD, (BLOCK * L::WIDTH).min(2048 / size_of::<T>().max(1)));
            for (items, located) in items.chunks_exact_mut(L::WIDTH).zip(&mut located) {
                let [x, y, z] = positions_of::<L, _, _>(items, &position);
                let inside = grid::is_inside(grid, [x, z]);
                let place = grid::locate(grid, [x, z], inside);
                *located = (place, inside, grid::address(grid, place), y);
            }
            for (items, (place, inside, address, y)) in items.chunks_exact_mut(L::WIDTH).zip(&located) {
                let facet = grid::find_facet(grid, *place, grid::load_cell(grid, *place, address));
                let mut height = grid::height(facet);
                let is_answered = *inside & !facet.is_hole & y.is_finite();
                if (!is_answered).any() {
                    let [x, _, z] = positions_of::<L, _, _>(items, &position);
                    height = L::select(*inside, height, grid::miss_outside([x, z]));
                    height =
                        L::select(y.is_finite(), height, L::from_bits(L::Int::splat(Miss::NonFinite.bits())));
                }
                settle(items, (*y, height, is_answered), (offset, only_lifts), (&position, &answered));
            }
        }
    }
}

struct OnWorld<'a, C> {
    lander: Lander<'a>,
    clamps: C,
}

impl<T, P, F, G> Kernel for OnWorld<'_, Clamps<'_, T, F, G>>
where
    P: Copy + From<[f32; 3]> + Into<[f32; 3]>,
    F: Fn(&mut T) -> &mut P,
    G: Fn(&mut T, Height),
{
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { lander, clamps: Clamps { items, offset, only_lifts, position, answered } } = self;
        let (mut ring, count) =
            ([(lander.locate([L::splat(0.0); 3]), L::splat(0.0)); LEAD], items.len() / L::WIDTH);
        for turn in 0..count + LEAD {
            let (located, y) = &mut ring[turn % LEAD];
            if let Some(due) = turn.checked_sub(LEAD) {
                let (items, not_finite) = (
                    &mut items[due * L::WIDTH..][..L::WIDTH],
                    L::from_bits(L::Int::splat(Miss::NonFinite.bits())),
                );
                let height = L::select(y.is_finite(), lander.land(located), not_finite);
                settle(items, (*y, height, !height.is_nan()), (offset, only_lifts), (&position, &answered));
            }
            if turn < count {
                prefetch(items, turn * L::WIDTH + AHEAD, L::WIDTH.min(512 / size_of::<T>().max(1)));
                let at = positions_of::<L, _, _>(&mut items[turn * L::WIDTH..][..L::WIDTH], &position);
                (*located, *y) = (lander.locate(at), at[1]);
            }
        }
    }
}

/// Moves a vector of items, and tells each its answer.
#[inline(always)]
fn settle<L: Lanes, T, P: Copy + From<[f32; 3]> + Into<[f32; 3]>>(
    items: &mut [T],
    (y, height, is_answered): (L, L, L::Mask),
    (offset, only_lifts): (f32, bool),
    (position, answered): (impl Fn(&mut T) -> &mut P, impl Fn(&mut T, Height)),
) {
    let floor = height + L::splat(offset);
    let stays = L::Mask::splat(only_lifts) & floor.le(y);
    // Lines that are not written need not go back to memory.
    if (is_answered & !stays).any() {
        let mut lanes = [0.0; MAX_WIDTH];
        L::select(stays, y, floor).store(&mut lanes);
        let write = |item: &mut T, y: f32| {
            let [x, _, z] = (*position(item)).into();
            *position(item) = [x, y, z].into();
        };
        match (!is_answered).bits() {
            0 => items.iter_mut().zip(lanes).for_each(|(item, y)| write(item, y)),
            _ => lanes_of::<L>(is_answered).for_each(|lane| write(&mut items[lane], lanes[lane])),
        }
    }
    for (lane, item) in items.iter_mut().enumerate() {
        answered(item, Height::from_bits(height.to_bits().lane(lane)));
    }
}

#[inline(always)]
fn positions_of<L: Lanes, T, P: Copy + Into<[f32; 3]>>(
    items: &mut [T],
    position: impl Fn(&mut T) -> &mut P,
) -> [L; 3] {
    let mut triples = [[0.0; 3]; MAX_WIDTH];
    for lane in 0..L::WIDTH {
        triples[lane] = (*position(&mut items[lane])).into();
    }
    L::load_triples(&triples)
}
