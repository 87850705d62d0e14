//! The lowest and highest ground in ever larger blocks of a grid.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{EMPTY, FAN, Row, Skyline, merged, widened};
use crate::ground::Heightfield;

/// The low and the high end of each child's heights.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Ranges(pub [Row; 2]);

/// One level of nodes, row by row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tier {
    /// Where it starts among all nodes.
    pub start: u32,
    pub columns: u32,
    /// A node's children lie in 2^split columns and 2^(3 − split) rows.
    pub split: u32,
    /// A child is 2^shift cells long, along x and z.
    pub shift: [u32; 2],
}

/// A leaf is 2 × 2 cells. Its triangles are not stored: they come from the grid.
#[derive(Clone)]
pub(crate) struct Pyramid {
    /// From the leaves' parents to the root.
    pub tiers: Vec<Tier>,
    pub nodes: Vec<Ranges>,
    /// The lowest and the highest of all.
    pub heights: [f32; 2],
    pub skyline: Skyline,
}

impl Pyramid {
    pub fn new(field: &Heightfield) -> Self {
        let cells = field.axes.map(|axis| axis.cells);
        let count = |shift: [u32; 2]| [0, 1].map(|k| cells[k].div_ceil(1 << shift[k]));
        let (mut tiers, mut shift, mut total) = (Vec::new(), [1, 1], 0);
        while count(shift) != [1, 1] || tiers.is_empty() {
            // Blocks stay as square as they can, until one spans the grid.
            let child = shift;
            for _ in 0..3 {
                let [columns, rows] = count(shift);
                shift[usize::from(rows > 1 && (columns == 1 || shift[1] < shift[0]))] += 1;
            }
            let [columns, rows] = count(shift);
            tiers.push(Tier { start: total, columns, split: shift[0] - child[0], shift: child });
            total += columns * rows;
        }
        let nodes = vec![Ranges(EMPTY.map(|end| [end; FAN])); total as usize];
        let mut pyramid = Self { tiers, nodes, heights: EMPTY, skyline: Skyline::empty(cells) };
        pyramid.refresh(field, cells.map(|cells| 0..cells));
        pyramid
    }

    /// Brings the blocks that hold a rectangle of cells up to date.
    pub fn refresh(&mut self, field: &Heightfield, cells: [Range<u32>; 2]) {
        for (level, tier) in self.tiers.iter().enumerate() {
            let [columns, rows] = blocks_over(&cells, tier.shift);
            for j in rows {
                for i in columns.clone() {
                    let range = match level.checked_sub(1) {
                        None => leaf_range(field, [i, j]),
                        Some(below) => {
                            let [low, high] = &self.nodes[self.tiers[below].position([i, j])].0;
                            merged(low, high)
                        }
                    };
                    let (x_bits, z_bits) = (tier.split, 3 - tier.split);
                    let child = (i % (1 << x_bits) + ((j % (1 << z_bits)) << x_bits)) as usize;
                    let [low, high] = &mut self.nodes[tier.position([i >> x_bits, j >> z_bits])].0;
                    [low[child], high[child]] = range;
                }
            }
        }
        let [low, high] = &self.nodes[self.nodes.len() - 1].0;
        self.heights = merged(low, high);
        self.skyline.refresh(field, cells);
    }
}

impl Tier {
    /// The columns and rows of the nodes over a rectangle of cells.
    pub fn nodes_over(&self, cells: &[Range<u32>; 2]) -> [Range<u32>; 2] {
        blocks_over(cells, self.node_shift())
    }

    /// A node is 2^this cells long.
    #[inline(always)]
    pub fn node_shift(&self) -> [u32; 2] {
        [self.shift[0] + self.split, self.shift[1] + 3 - self.split]
    }

    #[inline(always)]
    pub fn position(&self, [i, j]: [u32; 2]) -> usize {
        (self.start + j * self.columns + i) as usize
    }
}

fn blocks_over(cells: &[Range<u32>; 2], shift: [u32; 2]) -> [Range<u32>; 2] {
    [0, 1].map(|k| cells[k].start >> shift[k]..cells[k].end.div_ceil(1 << shift[k]))
}

#[inline]
fn leaf_range(field: &Heightfield, [i, j]: [u32; 2]) -> [f32; 2] {
    let [width, height] = field.size().map(|side| side as usize);
    let [column, row] = [2 * i as usize, 2 * j as usize];
    let mut range = EMPTY;
    for row in [row, row + 1, (row + 2).min(height - 1)] {
        for column in [column, column + 1, (column + 2).min(width - 1)] {
            range = widened(range, [field.samples.get(row * width + column); 2]);
        }
    }
    range
}
