//! Lays a grid. Its vertices and edges are known without looking for them, so each is heard once.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Cells, Judge};
use crate::bake::lattice::Area;
use crate::bake::source::{Lined, widened};
use crate::ground::Diagonal;

/// A vertex, and the baked triangle that it is in or on.
#[derive(Clone, Copy, Default)]
struct Vertex {
    point: DVec3,
    /// Its cell and its half, or `None` outside the block.
    home: Option<(usize, bool)>,
    is_heard: bool,
}

impl<J: Judge> Cells<'_, J> {
    /// Lays the cells that reach into `wanted`.
    pub(super) fn lay_grid(&mut self, grid: &Lined, wanted: Area) {
        let (field, [mut columns, mut rows]) = (grid.field, grid.cells(wanted));
        for (k, cells) in [&mut columns, &mut rows]
            .into_iter()
            .enumerate()
            .filter(|(_, cells)| !std::ops::Range::is_empty(cells))
        {
            cells.start += usize::from(grid.lines[k][cells.start + 1] <= wanted.low[k]);
            cells.end -= usize::from(grid.lines[k][cells.end - 1] >= wanted.high[k]);
        }
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let [mut near, mut far] = [(); 2].map(|()| Vec::with_capacity(columns.len() + 1));
        // Whether each cell's near edge has been walked.
        let mut is_walked = vec![false; columns.len()];
        let load = |cells: &Self, line: &mut Vec<Vertex>, row: usize| {
            let point =
                |column: usize| glam::Vec3::from(field.vertex([column as u32, row as u32])).as_dvec3();
            line.clear();
            line.extend((columns.start..=columns.end).map(point).map(|point| cells.vertex(point)));
        };
        load(self, &mut far, rows.start);
        for row in rows {
            std::mem::swap(&mut near, &mut far);
            load(self, &mut far, row + 1);
            let mut is_left_walked = false;
            for (k, column) in columns.clone().enumerate() {
                let cell = [column as u32, row as u32];
                let halves = field.halves(cell);
                let mut corners = [near[k], near[k + 1], far[k], far[k + 1]];
                // The near, the left, the right and the far edge, and the diagonal.
                let mut walked = [is_walked[k], is_left_walked, false, false, false];
                for (triangle, half) in field.diagonal(cell).triangles().into_iter().zip(halves) {
                    match half.is_hole {
                        false => {
                            self.lay_half(&mut corners, triangle.map(|corner| corner as usize), &mut walked)
                        }
                        true if J::MINDS_GAPS => {
                            let [a, b, c] = widened(half.corners.map(|corner| field.vertex(corner)))
                                .map(|corner| corner.xz());
                            self.judge.see_gap((a + b + c) / 3.0, (b - a).perp_dot(c - a).abs() / 2.0);
                        }
                        true => {}
                    }
                }
                [near[k], near[k + 1], far[k], far[k + 1]] = corners;
                (is_left_walked, is_walked[k]) = (walked[2], walked[3]);
            }
        }
    }

    #[inline(always)]
    fn lay_half(
        &mut self,
        corners: &mut [Vertex; 4],
        triangle @ [a, b, c]: [usize; 3],
        walked: &mut [bool; 5],
    ) {
        for corner in triangle {
            let vertex = &mut corners[corner];
            if vertex.home.is_some() && !std::mem::replace(&mut vertex.is_heard, true) {
                let cell = self.cell(vertex.point.xz());
                self.hear_inside(cell, self.fractions(cell, vertex.point.xz()), vertex.point.y);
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
            self.fill(triangle.map(|corner| corners[corner].point));
        }
    }

    #[inline(always)]
    fn cell(&self, point: DVec2) -> [usize; 2] {
        [self.rulers[0].cell(point.x), self.rulers[1].cell(point.y)]
    }

    #[inline(always)]
    fn vertex(&self, point: DVec3) -> Vertex {
        let home = Area::around([point.xz()]).touches(self.area).then(|| {
            let cell = self.cell(point.xz());
            let [u, v] = self.fractions(cell, point.xz()).to_array();
            let is_second = if self.diagonal(cell) == Diagonal::Main { v > u } else { u + v > 1.0 };
            (cell[1] * self.reciprocals[0].len() + cell[0], is_second)
        });
        Vertex { point, home, is_heard: false }
    }
}
