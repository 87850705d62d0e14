//! Lists the quads of a refined mesh.

use super::Cpu;
use crate::base::huge_pages;
use crate::ground::cage::{Plan, square};

/// The most cells along the side of a tile.
const TILE: u32 = 16;
const ROW: usize = TILE as usize + 1;
/// A power of two, so that an index is kept in range without a branch.
const SLOTS: usize = (ROW * ROW).next_power_of_two();

impl Cpu {
    /// [`Lattice::quad`](crate::ground::cage::Lattice::quad) for all. Every tile has one pattern, so that is worked out once.
    pub fn quads(self, plan: &Plan) -> Vec<[u32; 4]> {
        let (lattice, mut quads) = (plan.lattice(), huge_pages::zeroed::<[u32; 4]>(plan.quads()));
        let tile = lattice.cells.min(TILE);
        let (tiles_across, slot) = (lattice.cells / tile, |[i, j]: [u32; 2]| j * ROW as u32 + i);
        let pattern: Vec<_> =
            (0..tile * tile).map(|number| square(tile, tile.ilog2(), number).map(slot)).collect();

        self.for_so_many(quads.len()).for_owners(&mut quads[..], pattern.len(), |tiles| {
            let mut points = [0; SLOTS];
            tiles.for_each(|number, quads| {
                let (nth, number) = (number / tiles_across.pow(2), number % tiles_across.pow(2));
                let [[i, j], next, ..] = square(lattice.cells, tiles_across.ilog2(), number);
                // A tile is turned so that it runs along one of its patch's sides.
                let (side, along, depth) = match (next[0].cmp(&i) as i8, next[1].cmp(&j) as i8) {
                    (1, _) => (0, i, j),
                    (_, 1) => (1, j, lattice.cells - i),
                    (-1, _) => (2, lattice.cells - i, lattice.cells - j),
                    _ => (3, lattice.cells - j, i),
                };
                for (depth, row) in (depth..=depth + tile).zip(points.chunks_mut(ROW)) {
                    let line = lattice.line(4 * plan.base.visible[nth as usize] + side, depth);
                    (along..).zip(&mut row[..ROW - 1]).for_each(|(along, point)| *point = line.inside(along));
                    (row[0], row[tile as usize]) = (line.at(along), line.at(along + tile));
                }
                for (quad, slots) in quads.iter_mut().zip(&pattern) {
                    *quad = slots.map(|slot| points[slot as usize % SLOTS]);
                }
            });
        });
        quads
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_give_the_lattices_own_quads() {
        let cage = crate::Cage::new([[0.0; 3]; 5], [&[0, 1, 2, 3][..], &[1, 0, 4]]).unwrap();
        for levels in 1..9 {
            let plan = Plan::new(&cage, levels);
            let each = plan.lattice().cells.pow(2);
            let expected: Vec<_> = (0..7 * each).map(|k| plan.lattice().quad(k / each, k % each)).collect();
            assert!(Cpu::best().quads(&plan) == expected, "level {levels}");
        }
    }
}
