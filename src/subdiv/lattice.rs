//! The numbering of a refined mesh, by arithmetic. Twin of `shaders/lib/lattice.wgsl`.
//!
//! Each base quad, or patch, carries a square lattice. The base's vertices come first, then the points inside each
//! edge, then those inside each patch, row by row.

use super::NONE;
use super::topology::Topology;

/// The first level that is all quads.
pub(crate) struct Base {
    pub vertices: u32,
    /// Four vertices, then four spokes: the edge from each vertex to the next, and the end at which it starts.
    pub patches: Vec<[u32; 8]>,
    /// The sides, as `4 * patch + k`, that run along each edge and back. The second may be [`NONE`].
    pub edges: Vec<[u32; 2]>,
    /// The patches that are not holes.
    pub visible: Vec<u32>,
}

impl Base {
    pub(super) fn new(quads: &Topology, is_hole: impl Fn(u32) -> bool) -> Self {
        let word = |patch: u32, k: u32| match k {
            ..4 => quads.vertex[(4 * patch + k) as usize],
            _ => quads.spoke(4 * patch + k - 4),
        };
        Self {
            vertices: quads.vertices().end,
            patches: quads.faces().map(|patch| std::array::from_fn(|k| word(patch, k as u32))).collect(),
            edges: quads.edges.iter().map(|edge| edge.sides).collect(),
            visible: quads.faces().filter(|&patch| !is_hole(patch)).collect(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lattice<'a> {
    pub base: &'a Base,
    /// Along each side of a patch: a power of two.
    pub cells: u32,
}

impl Lattice<'_> {
    #[inline]
    pub fn edge_start(self, edge: u32) -> u32 {
        self.base.vertices + edge * (self.cells - 1)
    }

    #[inline]
    pub fn patch_start(self, patch: u32) -> u32 {
        self.edge_start(self.base.edges.len() as u32) + patch * (self.cells - 1) * (self.cells - 1)
    }

    pub fn points(self) -> u32 {
        self.patch_start(self.base.patches.len() as u32)
    }

    /// The point in column `i` and row `j` of a patch.
    #[inline(always)]
    pub fn point(self, patch: u32, i: u32, j: u32) -> u32 {
        let cells = self.cells;
        let (side, along) = match (i, j) {
            (_, 0) if i < cells => (0, i),
            _ if i == cells && j < cells => (1, j),
            _ if j == cells && i > 0 => (2, cells - i),
            (0, _) => (3, cells - j),
            _ => return self.patch_start(patch) + (j - 1) * (cells - 1) + (i - 1),
        };
        let words = &self.base.patches[patch as usize];
        if along == 0 {
            return words[side];
        }
        let spoke = words[4 + side];
        self.edge_start(spoke / 2) + if spoke.is_multiple_of(2) { along } else { cells - along } - 1
    }

    /// The point `along` one side of a patch and `depth` in from it.
    #[inline(always)]
    pub fn beside(self, side: u32, along: u32, depth: u32) -> u32 {
        let cells = self.cells;
        let (i, j) = match side % 4 {
            0 => (along, depth),
            1 => (cells - depth, along),
            2 => (cells - along, cells - depth),
            _ => (depth, cells - along),
        };
        self.point(side / 4, i, j)
    }

    /// A point of the three rows that run along an edge, which is row 1. With one side only, row 0 repeats it.
    #[inline(always)]
    pub fn across(self, edge: u32, along: u32, row: u32) -> u32 {
        match self.base.edges[edge as usize] {
            [_, back] if row == 0 && back != NONE => self.beside(back, self.cells - along, 1),
            [side, _] => self.beside(side, along, row / 2),
        }
    }

    /// The four vertices of a patch's `number`th quad. Each base-4 digit picks the quarter at one corner of the quad
    /// before, so every quad starts at its old vertex, opposite its face point.
    #[inline]
    pub fn quad(self, patch: u32, number: u32) -> [u32; 4] {
        let mut corners = [[0, 0], [self.cells, 0], [self.cells, self.cells], [0, self.cells]];
        for level in (0..self.cells.ilog2()).rev() {
            let digit = (number >> (2 * level)) as usize;
            let [i, j] = corners[digit % 4];
            let halfway =
                |k: usize| [(i + corners[(digit + k) % 4][0]) / 2, (j + corners[(digit + k) % 4][1]) / 2];
            corners = [[i, j], halfway(1), halfway(2), halfway(3)];
        }
        let [a, b, c, d] = corners;
        let point = |[i, j]: [u32; 2]| self.point(patch, i, j);
        [point(a), point(b), point(c), point(d)]
    }
}
