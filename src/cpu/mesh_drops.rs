//! Drops onto a mesh, a block at a time.
//!
//! A column goes from its bin to its leaves to its triangles. Each stage runs some columns behind the one before, which
//! has asked the cache for what it will read. The last stage, the exact one, fills its vectors with triangles from
//! different columns, so no lane is wasted.

use super::slices::{Landings, Positions};
use crate::index::{BORROWS, FAN};
use crate::kernel::cover::may_cover;
use crate::kernel::drop::{ceiling, drop, land};
use crate::kernel::lanes::{Ints, Kernel, Lanes, prefetch};
use crate::kernel::mesh_tree::{Column, MeshTree, height_at};
use crate::kernel::search::{Bracket, Found, Node, Search, Tree, lanes_of};
use crate::kernel::vector::{Vector, each_axis};
use crate::query::{Contact, Height, Probe};

const BLOCK: usize = 128;

/// How many columns one stage runs behind the last.
const LAG: usize = 8;

/// Room for the nodes that a block has reached. A column that finds none is searched on its own.
const FRONT: usize = 8 * BLOCK;

/// So many triangles wait for the exact test, and one leaf may add to them.
const WAITING: usize = 4 * FAN;

/// Pairs of a column and a node.
struct Front {
    pairs: [(u32, u32); FRONT],
    count: usize,
}

impl Front {
    const EMPTY: Self = Self { pairs: [(0, 0); _], count: 0 };

    inline! {
        fn has_room(&self) -> bool { self.count + FAN <= FRONT }
        fn get(&self, index: usize) -> (usize, u32) { (self.pairs[index % FRONT].0 as usize % BLOCK, self.pairs[index % FRONT].1) }
    }

    #[inline(always)]
    fn push(&mut self, column: usize, place: u32) {
        self.pairs[self.count % FRONT] = (column as u32, place);
        self.count += 1;
    }
}

/// Triangles that may cover their column.
struct Waiting {
    corners: [[[f32; WAITING + FAN]; 3]; 3],
    points: [[f32; 2]; WAITING + FAN],
    /// The column, the leaf and the slot.
    places: [[u32; 3]; WAITING + FAN],
    count: usize,
}

struct Block<'a> {
    tree: &'a MeshTree<'a>,
    columns: [Column; BLOCK],
    count: usize,
    is_left_out: [bool; BLOCK],
    /// The leaves to visit, and the nodes that have yet to go down to theirs.
    leaves: Front,
    nodes: [Front; 2],
    waiting: Waiting,
}

pub(super) fn onto_mesh(tree: &MeshTree, positions: Positions, probe: Probe, answers: &mut Landings) {
    let mut block = Block {
        tree,
        columns: [Column::new([0.0; 3]); _],
        count: 0,
        is_left_out: [false; _],
        leaves: Front::EMPTY,
        nodes: [Front::EMPTY; 2],
        waiting: Waiting {
            corners: [[[0.0; _]; _]; _],
            points: [[0.0; 2]; _],
            places: [[0; 3]; _],
            count: 0,
        },
    };
    let details = answers.has_details();
    for start in (0..positions.len()).step_by(BLOCK) {
        block.count = BLOCK.min(positions.len() - start);
        for (k, column) in block.columns[..block.count].iter_mut().enumerate() {
            let ceiling = ceiling(positions.get(start + k), probe);
            (*column, block.is_left_out[k]) = (Column::new(ceiling.unwrap_or_default()), ceiling.is_err());
        }
        tree.isa.run_narrow(&mut block);
        for (k, Column { bracket, .. }) in block.columns[..block.count].iter().enumerate() {
            match &mut *answers {
                Landings::Heights(heights) if probe.radius == 0.0 && !block.is_left_out[k] => {
                    heights[start + k] =
                        bracket.floor_height().map_or_else(Height::from, |y| Height::from_bits(y.to_bits()));
                }
                answers => {
                    let bracket = Some(bracket).filter(|_| !block.is_left_out[k]);
                    answers.set(start + k, finish(tree, positions.get(start + k), bracket, probe, details));
                }
            }
        }
    }
}

#[inline(never)]
fn finish(
    tree: &MeshTree,
    position: [f32; 3],
    bracket: Option<&Bracket>,
    probe: Probe,
    details: bool,
) -> Contact {
    match (ceiling(position, probe), bracket) {
        (Ok(ceiling), Some(bracket)) => land(tree, ceiling, bracket, probe, details),
        _ => drop(tree, position, probe, details),
    }
}

impl Kernel for &mut Block<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (bins, mut places, mut visited) = (&self.tree.bvh.bins, [None; BLOCK], 0);
        for step in 0..self.count + LAG {
            if let Some(column) = self.columns[..self.count].get(step) {
                places[step] = bins.locate(column.point);
                prefetch(&bins.bins, places[step].map_or(0, |(bin, _)| bin), 1);
            }
            if let Some(column) = step.checked_sub(LAG) {
                self.leaves_from_bin::<L>(column % BLOCK, places[column % BLOCK]);
            }
            while visited + LAG < self.leaves.count {
                self.visit::<L>(self.leaves.get(visited));
                visited += 1;
            }
        }
        self.leaves_from_tree::<L>();
        for index in visited..std::mem::take(&mut self.leaves.count) {
            self.visit::<L>(self.leaves.get(index));
        }
        self.tree.isa.run_narrow(Measure(self));
    }
}

impl Block<'_> {
    /// A column with no bin, or a crowded one, is left to the tree.
    #[inline(always)]
    fn leaves_from_bin<L: Lanes>(&mut self, column: usize, place: Option<(usize, u32)>) {
        let place = place.map(|(bin, point)| (&self.tree.bvh.bins.bins[bin], point));
        let Some((bin, point)) = place.filter(|(bin, _)| !bin.is_crowded()) else {
            return self.nodes[0].push(column, 0);
        };
        for first in (0..FAN).step_by(L::WIDTH) {
            let boxes = L::load(bytemuck::must_cast_slice(&bin.boxes[first..])).to_bits();
            for lane in
                lanes_of::<L>(!L::has((L::Int::splat(point) - boxes) ^ L::Int::splat(BORROWS), BORROWS))
            {
                let leaf = bin.leaves[(first + lane) % FAN];
                self.tree.prefetch(Node { level: 0, place: [leaf, 0] });
                self.leaves.push(column, leaf);
            }
        }
    }

    /// Goes down a level at a time, with all columns together.
    #[inline(always)]
    fn leaves_from_tree<L: Lanes>(&mut self) {
        let (tree, [nodes, children]) = (self.tree, &mut self.nodes);
        let (mut nodes, mut children) = (nodes, children);
        for level in (1..=tree.root().level).rev() {
            let reached = if level == 1 { &mut self.leaves } else { &mut *children };
            for (column, place) in (0..std::mem::take(&mut nodes.count)).map(|index| nodes.get(index)) {
                self.is_left_out[column] |= !reached.has_room();
                let node = Node { level, place: [place, 0] };
                for first in (0..FAN).step_by(L::WIDTH).take_while(|_| !self.is_left_out[column]) {
                    for lane in lanes_of::<L>(self.columns[column].enter(&tree.boxes::<L>(node, first)).0) {
                        let child = tree.child(node, (first + lane) as u32);
                        tree.prefetch(child);
                        reached.push(column, child.place[0]);
                    }
                }
            }
            std::mem::swap(&mut nodes, &mut children);
        }
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, (column, leaf): (usize, u32)) {
        let (point @ [x, z], stored) = (self.columns[column].point, &self.tree.bvh.leaves[leaf as usize]);
        for first in (0..FAN).step_by(L::WIDTH) {
            let corners = self.tree.triangles::<L>([leaf, 0], first).corners;
            let from_above = each_axis!(k => [corners[k].0[0] - L::splat(x), corners[k].0[2] - L::splat(z)]);
            for slot in lanes_of::<L>(may_cover(from_above.0)).map(|lane| (first + lane) % FAN) {
                let Waiting { corners, points, places, count } = &mut self.waiting;
                let at = (*count).min(WAITING + FAN - 1);
                for (to, from) in corners.as_flattened_mut().iter_mut().zip(stored.corners.as_flattened()) {
                    to[at] = from[slot];
                }
                (points[at], places[at], *count) = (point, [column as u32, leaf, slot as u32], at + 1);
            }
        }
        if self.waiting.count >= WAITING {
            self.tree.isa.run_narrow(Measure(self));
        }
    }

    /// Offers each column the heights of its waiting triangles.
    #[inline(always)]
    fn measure<L: Lanes>(&mut self) {
        let count = std::mem::take(&mut self.waiting.count);
        let Waiting { corners, points, places, .. } = &self.waiting;
        for first in (0..count).step_by(L::WIDTH) {
            let corners = each_axis!(corner => each_axis!(k => L::load(&corners[corner][k][first..])));
            let Some((is_covered, heights)) = height_at(corners.0, L::load_pairs(&points[first..])) else {
                continue;
            };
            for lane in lanes_of::<L>(is_covered).take_while(|lane| first + lane < count) {
                let [column, leaf, slot] = places[first + lane];
                let (slot, stored) = (slot as usize % FAN, &self.tree.bvh.leaves[leaf as usize]);
                let found = Found {
                    key: heights.lane(lane),
                    triangle: stored.triangles[slot],
                    leaf: [leaf, 0],
                    slot,
                };
                self.columns[column as usize % BLOCK].offer(found);
            }
        }
    }
}

struct Measure<'a, 'b>(&'a mut Block<'b>);

impl Kernel for Measure<'_, '_> {
    inline! { fn run<L: Lanes>(self) { self.0.measure::<L>() } }
}
