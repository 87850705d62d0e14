//! Lays a grid. Its vertices and edges are known without looking for them, so each is heard once.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Cells, Judge};
use crate::bake::lattice::Area;
use crate::bake::source::{Lined, widened};
use crate::ground::Diagonal;

/// From this many source cells across a baked one, most lie within one baked triangle, and are tested for that first.
const DENSE: f64 = 3.5;

/// One of the source's lines, and where it is among the block's.
#[derive(Clone, Copy)]
struct Line {
    at: f64,
    /// `None` outside the block.
    cell: Option<usize>,
    share: f64,
    /// That of the next line, or NaN if that is beyond the cell.
    next_share: f64,
}

#[derive(Clone, Copy)]
struct Vertex {
    height: f32,
    is_heard: bool,
}

/// A corner of a cell that some baked edge may cross.
#[derive(Clone, Copy)]
struct Corner {
    point: DVec3,
    /// Its baked cell, and the half that has it. `None` outside the block.
    home: Option<([usize; 2], bool)>,
    shares: DVec2,
}

impl<J: Judge> Cells<'_, J> {
    /// Lays the cells that reach into `wanted`.
    pub(super) fn lay_grid(&mut self, grid: &Lined, wanted: Area) {
        let (field, [columns, rows]) = (grid.field, entered(grid, wanted));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let (across, down) = (self.lines(grid, 0, &columns), self.lines(grid, 1, &rows));
        let is_dense =
            (0..2).all(|k| f64::from(field.axes[k].spacing) * self.reciprocals[k][0] * DENSE < 1.0);
        let may_have_holes = field.is_mixed_and_holed().1;
        let load = |line: &mut Vec<Vertex>, row: usize| {
            let height = |column: usize| field.vertex([column as u32, row as u32])[1];
            line.clear();
            line.extend(
                (columns.start..columns.end + 1)
                    .map(|column| Vertex { height: height(column), is_heard: false }),
            );
        };
        // Of each cell's near edge.
        let (mut near, mut far, mut is_walked) = (Vec::new(), Vec::new(), vec![false; columns.len()]);
        load(&mut far, rows.start);
        for (row, z) in rows.zip(down.windows(2)) {
            std::mem::swap(&mut near, &mut far);
            load(&mut far, row + 1);
            let mut is_left_walked = false;
            for (k, x) in across.windows(2).enumerate() {
                let cell = [(columns.start + k) as u32, row as u32];
                let is_whole = || !may_have_holes || field.halves(cell).iter().all(|half| !half.is_hole);
                if let Some(home) = self.around(x[0], z[0]).filter(|_| is_dense && is_whole()) {
                    for (line, v) in [(&mut near, z[0].share), (&mut far, z[0].next_share)] {
                        self.hear_once(&mut line[k], home, DVec2::new(x[0].share, v));
                        self.hear_once(&mut line[k + 1], home, DVec2::new(x[0].next_share, v));
                    }
                    (is_left_walked, is_walked[k]) = (true, true);
                    continue;
                }
                let mut vertices = [near[k], near[k + 1], far[k], far[k + 1]];
                let corner = |n: usize| self.corner(x[n % 2], z[n / 2], vertices[n].height);
                let corners = [corner(0), corner(1), corner(2), corner(3)];
                // The near, the left, the right and the far edge, and the diagonal.
                let mut walked = [is_walked[k], is_left_walked, false, false, false];
                let halves = may_have_holes.then(|| field.halves(cell));
                for (half, triangle) in field.diagonal(cell).triangles().into_iter().enumerate() {
                    match halves.as_ref().map(|halves| &halves[half]).filter(|half| half.is_hole) {
                        None => {
                            self.lay_half(&corners, &mut vertices, triangle.map(|n| n as usize), &mut walked)
                        }
                        Some(hole) if J::MINDS_GAPS => {
                            let [a, b, c] =
                                widened(hole.corners.map(|at| field.vertex(at))).map(|at| at.xz());
                            self.judge.see_gap((a + b + c) / 3.0, (b - a).perp_dot(c - a).abs() / 2.0);
                        }
                        Some(_) => {}
                    }
                }
                [near[k], near[k + 1], far[k], far[k + 1]] = vertices;
                (is_left_walked, is_walked[k]) = (walked[2], walked[3]);
            }
        }
    }

    fn lines(&self, grid: &Lined, k: usize, cells: &Range<usize>) -> Vec<Line> {
        let line = |number: usize| {
            let (at, next) =
                (grid.lines[k][number], grid.lines[k].get(number + 1).copied().unwrap_or(f64::NAN));
            let cell = self.rulers[k].cell(at);
            let share = |at: f64| (at - self.rulers[k].lines[cell]) * self.reciprocals[k][cell];
            let is_inside = (self.area.low[k]..=self.area.high[k]).contains(&at);
            let next_share = if next <= self.rulers[k].lines[cell + 1] { share(next) } else { f64::NAN };
            Line { at, cell: is_inside.then_some(cell), share: share(at), next_share }
        };
        (cells.start..=cells.end).map(line).collect()
    }

    /// The baked cell, one of whose triangles has all of the source's cell that starts at these lines.
    #[inline(always)]
    fn around(&self, x: Line, z: Line) -> Option<[usize; 2]> {
        let cell = [x.cell?, z.cell?];
        let is_on_one_side = match self.diagonal(cell) {
            Diagonal::Main => z.next_share <= x.share || x.next_share <= z.share,
            Diagonal::Anti => x.next_share + z.next_share <= 1.0 || x.share + z.share >= 1.0,
        };
        (is_on_one_side && !(x.next_share + z.next_share).is_nan()).then_some(cell)
    }

    #[inline(always)]
    fn corner(&self, x: Line, z: Line, height: f32) -> Corner {
        let home = x.cell.zip(z.cell).map(|(i, j)| match self.diagonal([i, j]) {
            Diagonal::Main => ([i, j], z.share > x.share),
            Diagonal::Anti => ([i, j], x.share + z.share > 1.0),
        });
        Corner { point: DVec3::new(x.at, height.into(), z.at), home, shares: DVec2::new(x.share, z.share) }
    }

    #[inline(always)]
    fn hear_once(&mut self, vertex: &mut Vertex, cell: [usize; 2], shares: DVec2) {
        if !std::mem::replace(&mut vertex.is_heard, true) {
            self.hear_inside(cell, shares, vertex.height.into());
        }
    }

    #[inline(always)]
    fn lay_half(
        &mut self,
        corners: &[Corner; 4],
        vertices: &mut [Vertex; 4],
        triangle @ [a, b, c]: [usize; 3],
        walked: &mut [bool; 5],
    ) {
        for n in triangle {
            if let Some((cell, _)) = corners[n].home {
                self.hear_once(&mut vertices[n], cell, corners[n].shares);
            }
        }
        let is_crossed = |p: usize, q: usize| corners[p].home.is_none() || corners[p].home != corners[q].home;
        for (p, q) in [(a, b), (b, c), (c, a)] {
            let edge = match (p.min(q), p.max(q)) {
                (0, 1) => 0,
                (0, 2) => 1,
                (1, 3) => 2,
                (2, 3) => 3,
                _ => 4,
            };
            if !std::mem::replace(&mut walked[edge], true) && is_crossed(p, q) {
                let [from, to] = if (p % 2, p / 2) < (q % 2, q / 2) { [p, q] } else { [q, p] };
                self.walk_hearing::<false>(corners[from].point, corners[to].point);
            }
        }
        if is_crossed(a, b) || is_crossed(b, c) {
            self.fill([corners[a].point, corners[b].point, corners[c].point]);
        }
    }
}

/// The cells that reach the inside of an area, not just its border.
fn entered(grid: &Lined, area: Area) -> [Range<usize>; 2] {
    let mut all = grid.cells(area);
    for (k, cells) in all.iter_mut().enumerate().filter(|(_, cells)| cells.start < cells.end) {
        cells.start += usize::from(grid.lines[k][cells.start + 1] <= area.low[k]);
        cells.end -= usize::from(grid.lines[k][cells.end - 1] >= area.high[k]);
    }
    all
}
