//! The numbering of a refined mesh, by arithmetic. Twin of `shaders/lib/lattice.wgsl`.
//!
//! Each base quad, or patch, carries a square lattice. The base's vertices come first, then the points inside each
//! edge, then those inside each patch, row by row.

use super::NONE;
use super::topology::Topology;

/// The first level that is all quads.
#[derive(Clone)]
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

    /// The row along a side of a patch. Sides are numbered `4 * patch + k`.
    #[inline(always)]
    fn side_line(self, side: u32) -> Line {
        let (words, k, cells) = (&self.base.patches[side as usize / 4], side as usize % 4, self.cells);
        let before = self.edge_start(words[4 + k] / 2).wrapping_sub(1);
        let is_backward = words[4 + k] % 2;
        let (origin, stride) = (before.wrapping_add(is_backward * cells), 1u32.wrapping_sub(2 * is_backward));
        Line { first: words[k], last: words[(k + 1) % 4], origin, stride, cells }
    }

    /// The row that runs beside a side, `depth` in from it.
    #[inline(always)]
    pub fn line(self, side: u32, depth: u32) -> Line {
        let (cells, turn) = (self.cells, |by: u32| (side & !3) | ((side + by) % 4));
        if depth == 0 {
            return self.side_line(side);
        } else if depth == cells {
            return self.side_line(turn(2)).reversed();
        }
        let row = cells - 1;
        let starts = [
            (0, depth, 1),
            (cells - depth, 0, row),
            (cells, cells - depth, BACK),
            (depth, cells, row.wrapping_neg()),
        ];
        let (i, j, stride) = starts[side as usize % 4];
        let origin = (self.patch_start(side / 4) + j * row + i).wrapping_sub(cells);
        Line {
            first: self.side_line(turn(3)).inside(cells - depth),
            last: self.side_line(turn(1)).inside(depth),
            origin,
            stride,
            cells,
        }
    }

    #[inline(always)]
    pub fn frame(self, patch: u32) -> Frame {
        let side = |k: u32| self.side_line(4 * patch + k);
        Frame { sides: [side(0), side(1), side(2), side(3)], start: self.patch_start(patch) }
    }

    /// One of the three rows that run along an edge, which is row 1. With one side only, row 0 repeats it.
    #[inline(always)]
    pub fn across(self, edge: u32, row: u32) -> Line {
        match self.base.edges[edge as usize] {
            [_, back] if row == 0 && back != NONE => self.line(back, 1).reversed(),
            [side, _] => self.line(side, row / 2),
        }
    }

    /// The four vertices of a patch's `number`th quad.
    pub fn quad(self, patch: u32, number: u32) -> [u32; 4] {
        square(self.cells, self.cells.ilog2(), number).map(|[i, j]| self.line(4 * patch, j).at(i))
    }
}

/// A stride of −1.
const BACK: u32 = u32::MAX;

/// What the rows beside a patch's first side have in common.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    sides: [Line; 4],
    start: u32,
}

impl Frame {
    /// As [`Lattice::line`] gives it.
    #[inline(always)]
    pub fn line(&self, depth: u32) -> Line {
        let [near @ Line { cells, .. }, right, far, left] = self.sides;
        match depth {
            0 => near,
            _ if depth == cells => far.reversed(),
            _ => {
                let origin = (self.start + depth * (cells - 1)).wrapping_sub(cells);
                Line {
                    first: left.inside(cells - depth),
                    last: right.inside(depth),
                    origin,
                    stride: 1,
                    cells,
                }
            }
        }
    }
}

/// A row of a lattice. Between its ends, its points are evenly numbered.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    first: u32,
    last: u32,
    origin: u32,
    stride: u32,
    cells: u32,
}

impl Line {
    #[inline(always)]
    pub fn at(self, along: u32) -> u32 {
        match along {
            0 => self.first,
            _ if along == self.cells => self.last,
            _ => self.inside(along),
        }
    }

    #[inline(always)]
    pub fn inside(self, along: u32) -> u32 {
        self.origin.wrapping_add(self.stride.wrapping_mul(along))
    }

    /// Whether its inner points follow each other.
    #[inline(always)]
    pub fn is_run(self) -> bool {
        self.stride == 1
    }

    #[inline(always)]
    fn reversed(self) -> Self {
        Self {
            first: self.last,
            last: self.first,
            origin: self.inside(self.cells),
            stride: self.stride.wrapping_neg(),
            ..self
        }
    }
}

/// The corners of the `number`th square after quartering one of side `cells` for some `levels`.
///
/// Each base-4 digit picks the quarter at one corner of the square before, so every quad starts at its old vertex,
/// opposite its face point.
pub(crate) fn square(cells: u32, levels: u32, number: u32) -> [[u32; 2]; 4] {
    let mut corners = [[0, 0], [cells, 0], [cells, cells], [0, cells]];
    for level in (0..levels).rev() {
        let digit = (number >> (2 * level)) as usize;
        let [i, j] = corners[digit % 4];
        let halfway =
            |k: usize| [(i + corners[(digit + k) % 4][0]) / 2, (j + corners[(digit + k) % 4][1]) / 2];
        corners = [[i, j], halfway(1), halfway(2), halfway(3)];
    }
    corners
}
