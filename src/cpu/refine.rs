//! Runs a subdivision plan a few rows at a time, so that each point is loaded and each face point computed once.

use std::ops::Range;

use super::owners::Owners;
use super::{Cpu, Split};
use crate::kernel::lanes::Point;
use crate::kernel::subdivide::*;
use crate::subdiv::{Lattice, Line, NONE, Plan, Step};

/// The most cells of a row that are held at once. Longer rows are done in spans.
const SPAN: usize = 64;

type Row = [Point; SPAN + 1];
const EMPTY: Row = [Point::ZERO; SPAN + 1];

/// The arrays of a refinement, kept from one call to the next.
#[derive(Default)]
pub(crate) struct Levels {
    between: Vec<Vec<[f32; 3]>>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
}

impl Levels {
    pub fn resize(&mut self, vertices: usize, with_normals: bool) {
        resize(&mut self.positions, vertices);
        resize(&mut self.normals, if with_normals { vertices } else { 0 });
    }
}

/// The content is about to be overwritten, so a larger array can be fresh pages instead of a copy.
fn resize(points: &mut Vec<[f32; 3]>, count: usize) {
    if count > points.capacity() {
        *points = vec![[0.0; 3]; count];
    }
    points.resize(count, [0.0; 3]);
}

impl Cpu {
    /// Calls `run` with each pose's points and its part of the output.
    fn for_poses<W: Split>(
        self,
        old: &[[f32; 3]],
        output: W,
        each: usize,
        run: impl Fn(&[[f32; 3]], W) + Sync,
    ) {
        let inputs = old.len() / (output.items() / each).max(1);
        self.for_owners(output, each, |poses| {
            poses.for_each(|pose, own| run(&old[pose as usize * inputs..][..inputs], own))
        });
    }

    /// Refines whole poses.
    pub fn refine(self, plan: &Plan, cages: &[[f32; 3]], to_limit: bool, levels: &mut Levels) {
        let poses = cages.len() / plan.inputs;
        levels.resize(poses * plan.outputs(), to_limit);
        levels.between.resize_with(plan.steps.len(), Vec::new);
        let (mut old, kept) = (cages, plan.steps.len() - usize::from(!to_limit));
        for (step, new) in plan.steps[..kept].iter().zip(&mut levels.between) {
            resize(new, poses * step.outputs);
            self.step(plan, step, old, new);
            old = new;
        }
        match plan.steps.get(kept) {
            Some(last) => self.step(plan, last, old, &mut levels.positions),
            None => self.limit(plan, old, &mut levels.positions, &mut levels.normals),
        }
    }

    /// The same into fresh arrays of positions and normals.
    pub fn refined(self, plan: &Plan, cages: &[[f32; 3]], to_limit: bool) -> [Vec<[f32; 3]>; 2] {
        let mut levels = Levels::default();
        self.refine(plan, cages, to_limit, &mut levels);
        [levels.positions, levels.normals]
    }

    /// One step, for as many poses as the slices hold.
    fn step(self, plan: &Plan, step: &Step, old: &[[f32; 3]], new: &mut [[f32; 3]]) {
        self.for_poses(old, new, step.outputs, |old, new| {
            let (vertices, rest) = new.split_at_mut(step.stencils.len());
            self.for_owners(vertices, 1, |vertices| {
                vertices.for_each(|vertex, own| {
                    own[0] = store(stencil_point(step.stencils.get(vertex as usize), old))
                });
            });
            if step.cells == 0 {
                return;
            }
            let level = Level { lattice: Lattice { base: &plan.base, cells: step.cells }, old, step };
            let inside = 2 * step.cells as usize - 1;
            let (edges, patches) = rest.split_at_mut(plan.base.edges.len() * inside);
            self.for_owners(edges, inside, |edges| level.refine_edges(edges));
            self.for_owners(patches, inside * inside, |patches| level.refine_patches(patches));
        });
    }

    fn limit(self, plan: &Plan, old: &[[f32; 3]], positions: &mut [[f32; 3]], normals: &mut [[f32; 3]]) {
        self.for_poses(old, (positions, normals), plan.outputs(), |old, output| {
            let (vertices, rest) = output.split_at(plan.base.vertices as usize);
            self.for_owners(vertices, 1, |vertices| {
                vertices.for_each(|vertex, (position, normal)| {
                    let stencil = |k: usize| plan.limit.stencils.get(3 * vertex as usize + k);
                    position[0] = store(stencil_point(stencil(0), old));
                    normal[0] = unit_normal(stencil_offset(stencil(1), old), stencil_offset(stencil(2), old));
                });
            });
            let (level, inside) =
                (Level { lattice: plan.lattice(), old, step: &plan.limit }, plan.limit.cells as usize - 1);
            let (edges, patches) = rest.split_at(plan.base.edges.len() * inside);
            self.for_owners(edges, inside, |edges| level.limit_edges(edges));
            self.for_owners(patches, inside * inside, |patches| level.limit_patches(patches));
        });
    }
}

#[inline(always)]
fn store(point: Point) -> [f32; 3] {
    point.flush().to_array()
}

/// One pose of the level that is read.
#[derive(Clone, Copy)]
struct Level<'a> {
    lattice: Lattice<'a>,
    old: &'a [[f32; 3]],
    step: &'a Step,
}

type Limits<'a> = (&'a mut [[f32; 3]], &'a mut [[f32; 3]]);

impl Level<'_> {
    /// Ranges of cells that overlap by one, so that every inner point is strictly inside one of them.
    fn spans(self) -> impl Iterator<Item = Range<usize>> {
        let cells = self.lattice.cells as usize;
        (0..(cells - 1).max(1)).step_by(SPAN - 1).map(move |start| start..cells.min(start + SPAN))
    }

    #[inline(always)]
    fn load(self, row: &mut Row, span: &Range<usize>, line: Line) {
        let at = |point: u32| Point::load(&self.old[point as usize]);
        let (first, cells) = (span.start as u32, (span.end - span.start).min(SPAN));
        (row[0], row[cells]) = (at(line.at(first)), at(line.at(span.end as u32)));
        for (k, slot) in row[1..cells].iter_mut().enumerate() {
            *slot = at(line.inside(first + 1 + k as u32));
        }
    }

    #[inline(always)]
    fn load_edge(self, [above, row, below]: &mut [Row; 3], span: &Range<usize>, edge: u32) {
        self.load(above, span, self.lattice.across(edge, 0));
        self.load(row, span, self.lattice.across(edge, 1));
        self.load(below, span, self.lattice.across(edge, 2));
    }

    #[inline(always)]
    fn load_patch(self, row: &mut Row, span: &Range<usize>, patch: u32, j: usize) {
        self.load(row, span, self.lattice.line(4 * patch, j as u32));
    }

    fn refine_edges(self, edges: Owners<&mut [[f32; 3]]>) {
        let (mut rows, [mut upper, mut lower]) = ([EMPTY; 3], [EMPTY; 2]);
        edges.for_each(|edge, output| {
            for span in self.spans() {
                self.load_edge(&mut rows, &span, edge);
                let ([above, row, below], cells) = (&rows, span.end - span.start);
                face_row(above, row, &mut upper, cells);
                face_row(row, below, &mut lower, cells);
                let (rows, faces) = ([above, row, below], [&upper, &lower]);
                let output = &mut output[2 * span.start..2 * span.end - 1];
                // Constant shares let the compiler drop the rule that is not used.
                match self.step.edge_rules[edge as usize] {
                    Step::SMOOTH => old_row(rows, faces, |_| 0.0, output),
                    Step::SHARP => old_row(rows, faces, |_| 1.0, output),
                    _ => old_row(rows, faces, |k| self.step.share(edge, (2 * span.start + k) as u32), output),
                }
            }
        });
    }

    fn refine_patches(self, patches: Owners<&mut [[f32; 3]]>) {
        let (mut buffers, inside) = ([EMPTY; 5], 2 * self.lattice.cells as usize - 1);
        let [mut above, mut row, mut below, mut upper, mut lower] = buffers.each_mut();
        patches.for_each(|patch, output| {
            for span in self.spans() {
                let (columns, cells) = (2 * span.start..2 * span.end - 1, span.end - span.start);
                self.load_patch(row, &span, patch, 0);
                for j in 0..self.lattice.cells as usize {
                    self.load_patch(below, &span, patch, j + 1);
                    face_row(row, below, lower, cells);
                    if j > 0 {
                        let output = &mut output[(2 * j - 1) * inside..][columns.clone()];
                        old_row([above, row, below], [upper, lower], |_| 0.0, output);
                    }
                    new_row([row, below], lower, &mut output[2 * j * inside..][columns.clone()]);
                    std::mem::swap(&mut above, &mut row);
                    std::mem::swap(&mut row, &mut below);
                    std::mem::swap(&mut upper, &mut lower);
                }
            }
        });
    }

    fn limit_edges(self, edges: Owners<Limits>) {
        let mut rows = [EMPTY; 3];
        edges.for_each(|edge, (positions, normals)| {
            let is_boundary = self.lattice.base.edges[edge as usize][1] == NONE;
            for span in self.spans() {
                self.load_edge(&mut rows, &span, edge);
                for at in span.start..span.end - 1 {
                    let window = window(rows.each_ref(), at - span.start);
                    positions[at] = store(limit_point(window, self.step.share(edge, at as u32) != 0.0));
                    normals[at] = limit_normal(window, is_boundary);
                }
            }
        });
    }

    fn limit_patches(self, patches: Owners<Limits>) {
        let (mut rows, inside) = ([EMPTY; 3], self.lattice.cells as usize - 1);
        patches.for_each(|patch, (positions, normals)| {
            for span in self.spans() {
                (0..2).for_each(|j| self.load_patch(&mut rows[j], &span, patch, j));
                for j in 0..inside {
                    self.load_patch(&mut rows[(j + 2) % 3], &span, patch, j + 2);
                    for i in span.start..span.end - 1 {
                        let window =
                            window([&rows[j % 3], &rows[(j + 1) % 3], &rows[(j + 2) % 3]], i - span.start);
                        positions[j * inside + i] = store(limit_point(window, false));
                        normals[j * inside + i] = limit_normal(window, false);
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn window([above, row, below]: [&Row; 3], first: usize) -> Window {
    let three = |row: &Row| [row[first], row[first + 1], row[first + 2]];
    [three(above), three(row), three(below)]
}

#[inline(always)]
fn face_row(above: &Row, below: &Row, faces: &mut Row, cells: usize) {
    for i in 0..cells.min(SPAN) {
        faces[i] = mean(above[i], above[i + 1], below[i], below[i + 1]);
    }
}

/// The row between two old ones: face points, and edge points between them.
#[inline(always)]
fn new_row([above, below]: [&Row; 2], faces: &Row, output: &mut [[f32; 3]]) {
    output[0] = store(faces[0]);
    for (i, [edge, face]) in (1..SPAN).zip(output[1..].as_chunks_mut().0) {
        *edge = store(mean(above[i], below[i], faces[i - 1], faces[i]));
        *face = store(faces[i]);
    }
}

/// What an old row becomes: edge points, and vertex points between them.
#[inline(always)]
fn old_row(
    [above, row, below]: [&Row; 3],
    [upper, lower]: [&Row; 2],
    share: impl Fn(usize) -> f32,
    output: &mut [[f32; 3]],
) {
    let edge_point = |i: usize| {
        store(sharpen(mean(row[i], row[i + 1], upper[i], lower[i]), middle(row[i], row[i + 1]), share(2 * i)))
    };
    output[0] = edge_point(0);
    for (i, [vertex, edge]) in (1..SPAN).zip(output[1..].as_chunks_mut().0) {
        let neighbours = mean(row[i - 1], row[i + 1], above[i], below[i]);
        let smooth = vertex_point(row[i], neighbours, mean(upper[i - 1], upper[i], lower[i - 1], lower[i]));
        *vertex = store(sharpen(smooth, crease_point(row[i - 1], row[i], row[i + 1]), share(2 * i - 1)));
        *edge = edge_point(i);
    }
}
