//! Lays the source's top surface over a block of baked cells, and visits every point at which their difference can be
//! extreme.

mod grid;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::envelope::{keep_top, slope};
use super::gather::gather;
use super::lattice::{Area, Cut, Lattice, Ruler, Window};
use super::source::{Block, Kind, Source, Triangle, widened};
use crate::ground::{Diagonal, Parity};

/// A smaller weight is rounding, and the point lies on the opposite edge.
const WEIGHTLESS: f64 = 1e-11;

/// A point on a baked vertex, edge or triangle, and the height of the source there.
#[derive(Clone, Copy)]
pub(super) struct Witness<const N: usize> {
    /// Indices into the block's samples. One without weight is replaced by another, so it is never read or moved.
    pub corners: [usize; N],
    pub weights: [f64; N],
    pub source: f64,
    /// One of the block's that has all those corners.
    pub cell: [usize; 2],
}

impl<const N: usize> Witness<N> {
    /// How far the baked surface lies over the source; NaN if a corner is missing.
    #[inline(always)]
    pub fn gap(&self, baked: &[f32]) -> f64 {
        let term = |k: usize| self.weights[k] * (f64::from(baked[self.corners[k]]) - self.source);
        (1..N).fold(term(0), |sum, k| sum + term(k))
    }
}

pub(super) trait Judge {
    fn hear<const N: usize>(&mut self, witness: Witness<N>, cut: Cut);

    /// Whether it wants to [see gaps](Self::see_gap).
    const MINDS_GAPS: bool = false;

    /// The middle of a convex piece of the block over which the source has no ground, and its area.
    fn see_gap(&mut self, _middle: DVec2, _area: f64) {}
}

/// Brings a block's witnesses before the judge, or at least those in `wanted`. Returns whether the source overlaps
/// itself there.
pub(super) fn overlay<J: Judge>(
    source: &Source,
    lattice: &Lattice,
    block: &Block,
    wanted: Window,
    judge: &mut J,
) -> bool {
    let (area, wanted) = (lattice.area(block.window), lattice.area(wanted.grown(1).within(block.window)));
    let rulers = lattice.lines_of(block.window).map(Ruler::new);
    let reciprocals =
        rulers.map(|ruler| ruler.lines.windows(2).map(|pair| 1.0 / (pair[1] - pair[0])).collect());
    let mut cells = Cells {
        first: block.window.first,
        area,
        rulers,
        reciprocals,
        cut: lattice.cuts[0],
        parity: None,
        judge,
    };
    let mut lay_top = |all: &mut dyn ExactSizeIterator<Item = Triangle>| {
        let (mut triangles, mut turned) = (Vec::with_capacity(all.len()), Vec::new());
        for [a, b, c] in all {
            // One that is vertical is never stood on.
            match (b - a).xz().perp_dot((c - a).xz()) {
                _ if !Area::around([a.xz(), b.xz(), c.xz()]).enters(area) => {}
                winding if winding < 0.0 => triangles.push([a, c, b]),
                winding if winding > 0.0 => turned.push([a, b, c]),
                _ => {}
            }
        }
        let front = triangles.len();
        triangles.append(&mut turned);
        let top = keep_top(&mut triangles, front, area, source.noise());
        top.gaps.into_iter().for_each(|(middle, area)| cells.judge.see_gap(middle, area));
        for &cut in &lattice.cuts {
            (cells.cut, cells.parity) = (cut, cut.parity());
            let near = triangles
                .iter()
                .filter(|triangle| Area::around(triangle.map(|corner| corner.xz())).enters(wanted));
            near.for_each(|&triangle| cells.lay(triangle, top.is_paired));
        }
        top.overlaps
    };
    match &source.kind {
        Kind::Mesh { mesh, .. } => {
            lay_top(&mut block.triangles.iter().map(|&index| widened(mesh.corners(index))))
        }
        Kind::World { tree, lattices } => lay_top(&mut gather(tree, lattices, area).into_iter()),
        Kind::Grid(grid) => {
            for &cut in &lattice.cuts {
                (cells.cut, cells.parity) = (cut, cut.parity());
                cells.lay_grid(grid, wanted);
            }
            false
        }
    }
}

struct Cells<'a, J> {
    first: [u32; 2],
    area: Area,
    rulers: [Ruler<'a>; 2],
    /// Of each cell's width and depth.
    reciprocals: [Vec<f64>; 2],
    cut: Cut<'a>,
    parity: Option<Parity>,
    judge: &'a mut J,
}

impl<J: Judge> Cells<'_, J> {
    /// If it `is_paired`, another triangle runs back along each edge inside the block, and one of the two walks it.
    fn lay(&mut self, triangle: Triangle, is_paired: bool) {
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (a, b) = (triangle[from], triangle[to]);
            if (a.x, a.z) < (b.x, b.z) {
                self.walk(a, b);
            } else if !(is_paired && Area::around([a.xz(), b.xz()]).enters(self.area)) {
                self.walk(b, a);
            }
        }
        self.fill(triangle);
    }

    /// The ends of a source edge, and its crossings with lines and diagonals. It never runs towards −x.
    fn walk(&mut self, a: DVec3, b: DVec3) {
        self.walk_hearing::<true>(a, b);
    }

    /// Without `ENDS`, an end is heard only where the block has cut the edge.
    #[inline(always)]
    fn walk_hearing<const ENDS: bool>(&mut self, a: DVec3, b: DVec3) {
        let (from, step, rise) = (a.xz(), (b - a).xz(), b.y - a.y);
        let per_step = step.recip();
        let around = Area::around([from, b.xz()]);
        let is_inside = around.low.cmpge(self.area.low).all() & around.high.cmple(self.area.high).all();
        let span = if is_inside { Some([0.0, 1.0]) } else { clip(from, step, per_step, self.area) };
        let Some([mut t, end]) = span else { return };
        let start = from + t * step;
        let mut cell = [self.rulers[0].cell(start.x), self.rulers[1].cell(start.y)];
        let (width, is_forward) = (self.rulers[0].lines.len(), step.y > 0.0);
        let mut entry = self.fractions(cell, start);
        if ENDS || t > 0.0 {
            self.hear_inside(cell, entry, a.y + t * rise);
        }
        loop {
            let exit_time = |k: usize, line: usize| match self.rulers[k].lines[line] {
                _ if step[k] == 0.0 => f64::MAX,
                line => (line - from[k]) * per_step[k],
            };
            let (across, along) =
                (exit_time(0, cell[0] + 1), exit_time(1, cell[1] + usize::from(is_forward)));
            let soonest = if across < along { across } else { along };
            let next = if soonest < end { soonest } else { end };
            let (exit, corner) = (self.fractions(cell, from + next * step), cell[1] * width + cell[0]);

            let (ends, before, after) = match self.diagonal(cell) {
                Diagonal::Main => ([corner, corner + width + 1], entry.x - entry.y, exit.x - exit.y),
                Diagonal::Anti => {
                    ([corner + width, corner + 1], entry.x + entry.y - 1.0, exit.x + exit.y - 1.0)
                }
            };
            if before * after < 0.0 {
                let share = before / (before - after);
                self.hear_between(
                    cell,
                    ends,
                    entry.x + share * (exit.x - entry.x),
                    a.y + (t + share * (next - t)) * rise,
                );
            }

            let height = a.y + next * rise;
            let (i, j) = (cell[0] + 1, if is_forward { cell[1] + 1 } else { cell[1].wrapping_sub(1) });
            if next < end && across < along && i < self.reciprocals[0].len() {
                self.hear_between(cell, [corner + 1, corner + width + 1], exit.y, height);
                (cell[0], entry) = (i, exit.with_x(0.0));
            } else if next < end && across >= along && j < self.reciprocals[1].len() {
                let left = corner + usize::from(is_forward) * width;
                self.hear_between(cell, [left, left + 1], exit.x, height);
                (cell[1], entry) = (j, exit.with_y(if is_forward { 0.0 } else { 1.0 }));
            } else {
                if ENDS || next < 1.0 {
                    self.hear_inside(cell, exit, height);
                }
                return;
            }
            t = next;
        }
    }

    /// The baked vertices under a source triangle. One that rounding leaves out is on an edge, and is heard there.
    fn fill(&mut self, triangle: Triangle) {
        let [mut a, mut b, mut c] = triangle;
        let order = |p: DVec3, q: DVec3| if p.z <= q.z { (p, q) } else { (q, p) };
        (a, b) = order(a, b);
        (b, c) = order(b, c);
        (a, b) = order(a, b);
        let ([columns, rows], width) = (self.rulers, self.rulers[0].lines.len());
        let crossed = rows.between(a.z, c.z);
        if crossed.is_empty() {
            return;
        }
        let (slope, low, high) = (slope(triangle), a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        if !slope.is_finite() {
            return;
        }
        let [long, near, far] = [(a, c), (a, b), (b, c)].map(|(p, q)| (q.x - p.x) / (q.z - p.z));
        for row in crossed {
            let z = rows.lines[row];
            let one = a.x + long * (z - a.z);
            let other = b.x + if z == b.z { 0.0 } else { (z - b.z) * if z < b.z { near } else { far } };
            let (left, right) = if one < other { (one, other) } else { (other, one) };
            let base = a.y + slope.y * (z - a.z);
            for column in columns.between(left, right) {
                let plane = base + slope.x * (columns.lines[column] - a.x);
                let source = if plane < low {
                    low
                } else if plane > high {
                    high
                } else {
                    plane
                };
                let cell = [column.min(width - 2), row.min(rows.lines.len() - 2)];
                self.judge.hear(
                    Witness { corners: [row * width + column], weights: [1.0], source, cell },
                    self.cut,
                );
            }
        }
    }

    #[inline(always)]
    fn hear_between(&mut self, cell: [usize; 2], [a, b]: [usize; 2], share: f64, source: f64) {
        let corners = [if share > 1.0 - WEIGHTLESS { b } else { a }, if share < WEIGHTLESS { a } else { b }];
        self.judge.hear(Witness { corners, weights: [1.0 - share, share], source, cell }, self.cut);
    }

    #[inline(always)]
    fn hear_inside(&mut self, cell: [usize; 2], fractions: DVec2, source: f64) {
        let (width, [u, v]) = (self.rulers[0].lines.len(), fractions.to_array());
        let [c00, c10, c01, c11] = [0, 1, width, width + 1].map(|step| cell[1] * width + cell[0] + step);
        let (corners, weights) = match self.diagonal(cell) {
            Diagonal::Main if v <= u => ([c00, c10, c11], [1.0 - u, u - v, v]),
            Diagonal::Main => ([c00, c01, c11], [1.0 - v, v - u, u]),
            Diagonal::Anti if u + v <= 1.0 => ([c00, c10, c01], [1.0 - u - v, u, v]),
            Diagonal::Anti => ([c10, c01, c11], [1.0 - v, 1.0 - u, u + v - 1.0]),
        };
        let heavy = if weights[0] > 0.3 {
            corners[0]
        } else if weights[1] > 0.3 {
            corners[1]
        } else {
            corners[2]
        };
        let corners = [0, 1, 2].map(|k| if weights[k] < WEIGHTLESS { heavy } else { corners[k] });
        self.judge.hear(Witness { corners, weights, source, cell }, self.cut);
    }

    #[inline(always)]
    fn fractions(&self, cell: [usize; 2], point: DVec2) -> DVec2 {
        let along = |k: usize| (point[k] - self.rulers[k].lines[cell[k]]) * self.reciprocals[k][cell[k]];
        DVec2::new(along(0), along(1))
    }

    #[inline(always)]
    fn diagonal(&self, [i, j]: [usize; 2]) -> Diagonal {
        let [i, j] = [self.first[0] + i as u32, self.first[1] + j as u32];
        match self.parity.map(|Parity { column, row, base }| (i & column) ^ (j & row) ^ base) {
            Some(0) => Diagonal::Main,
            Some(_) => Diagonal::Anti,
            None => self.cut.diagonal([i, j]),
        }
    }
}

/// The span of t from 0 to 1 over which `from + t * step` is in the area.
#[inline(always)]
fn clip(from: DVec2, step: DVec2, per_step: DVec2, area: Area) -> Option<[f64; 2]> {
    let [mut start, mut end] = [0.0, 1.0];
    for k in 0..2 {
        if step[k] != 0.0 {
            let [low, high] = [area.low[k], area.high[k]].map(|border| (border - from[k]) * per_step[k]);
            let (enters, leaves) = if step[k] > 0.0 { (low, high) } else { (high, low) };
            start = if enters > start { enters } else { start };
            end = if leaves < end { leaves } else { end };
        } else if from[k] < area.low[k] || from[k] > area.high[k] {
            return None;
        }
    }
    (start <= end).then_some([start, end])
}
