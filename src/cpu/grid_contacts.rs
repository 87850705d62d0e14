//! Contacts of points on a grid, with one in each lane. This is [`drop`](crate::kernel::drop::drop) for radius 0.

use super::slices::Positions;
use crate::kernel::drop::ceiling;
use crate::kernel::grid::{self, Grid, Place};
use crate::kernel::grid_normal;
use crate::kernel::grid_tree::{triangle_index, wound};
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, Mask};
use crate::kernel::vector::Vector;
use crate::query::{Contact, Height, Miss, Probe};

/// The cells of this many vectors are loaded before any is finished, so that their cache misses overlap.
const BLOCK: usize = 4;

pub(super) struct Contacts<'a> {
    pub grid: Grid<'a>,
    pub positions: Positions<'a>,
    pub probe: Probe,
    pub contacts: &'a mut [Contact],
}

impl Kernel for Contacts<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { grid, positions, probe, contacts } = self;
        let (zero, block) = (L::splat(0.0), BLOCK * L::WIDTH);
        let origin = Place { i: zero, j: zero, u: zero, v: zero };
        let unloaded =
            (origin, L::Mask::splat(false), grid::load_cell(grid, origin, &grid::address(grid, origin)));
        let mut loaded = [unloaded; BLOCK];
        for (first, contacts) in (0..).step_by(L::WIDTH).zip(contacts.chunks_mut(L::WIDTH)) {
            if first % block == 0 {
                let mut points = [[0.0; 2]; BLOCK * MAX_WIDTH];
                for (index, point) in (first..positions.len()).zip(&mut points[..block]) {
                    let [x, _, z] = positions.get(index);
                    *point = [x, z];
                }
                for (points, loaded) in points.chunks_exact(L::WIDTH).zip(&mut loaded) {
                    let point = L::load_pairs(points);
                    let inside = grid::is_inside(grid, point);
                    let place = grid::locate(grid, point, inside);
                    *loaded = (place, inside, grid::load_cell(grid, place, &grid::address(grid, place)));
                }
            }
            let (place, inside, cell) = loaded[first % block / L::WIDTH];
            let facet = grid::find_facet(grid, place, cell);
            let (heights, triangles) = (grid::height(facet), triangle_index(grid, facet));
            let weights = Vector(wound(facet, grid::weights(facet)));
            let normals = Vector(grid_normal::normal(grid, facet, probe.normals));

            let (inside, holes) = (inside.bits(), facet.is_hole.bits());
            for (lane, contact) in contacts.iter_mut().enumerate() {
                // As a floor's key is negated twice.
                let height = 0.0 - (0.0 - heights.lane(lane));
                *contact = match ceiling(positions.get(first + lane), probe) {
                    Err(miss) => miss.into(),
                    Ok(_) if inside >> lane & 1 == 0 => Miss::Outside.into(),
                    Ok(_) if holes >> lane & 1 != 0 => Miss::Hole.into(),
                    Ok([_, level, _]) if level < height => Miss::NothingBelow.into(),
                    Ok(_) => Contact {
                        height: Height::from_bits(height.to_bits()),
                        normal: normals.lane(lane),
                        weights: weights.lane(lane),
                        triangle: triangles.lane(lane),
                    },
                };
            }
        }
    }
}
