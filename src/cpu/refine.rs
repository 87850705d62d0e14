//! Runs the steps of a subdivision plan, and its projection onto the limit surface.

use super::limit::Limit;
use super::tiles::{Level, Refine};
use super::{Cpu, Split};
use crate::base::{fork, huge_pages};
use crate::ground::cage::{Lattice, Plan, Step};
use crate::kernel::lanes::{Point, Points};
use crate::kernel::subdivide::*;

/// The arrays of a refinement, kept from one call to the next.
#[derive(Default)]
pub(crate) struct Levels {
    /// The cages and the levels before the last, each with a point to spare.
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
        *points = huge_pages::zeroed(count);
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
        let inputs = (old.len() - 1) / (output.items() / each).max(1);
        self.for_owners(output, each, |poses| {
            poses.for_each(|pose, own| run(&old[pose as usize * inputs..][..=inputs], own))
        });
    }

    /// Refines whole poses.
    pub fn refine(self, plan: &Plan, cages: &[[f32; 3]], to_limit: bool, levels: &mut Levels) {
        let poses = cages.len() / plan.inputs;
        levels.resize(poses * plan.outputs(), to_limit);
        // From inside the pool, its threads stay awake from one step to the next.
        let cpu = self.for_so_many(levels.positions.len());
        fork(cpu.threaded, || cpu.take_steps(plan, cages, to_limit, levels), || ());
    }

    fn take_steps(self, plan: &Plan, cages: &[[f32; 3]], to_limit: bool, levels: &mut Levels) {
        let poses = cages.len() / plan.inputs;
        levels.between.resize_with(plan.steps.len() + 1, Vec::new);
        let (first, between) = levels.between.split_at_mut(1);
        let (mut old, kept) = (&mut first[0], plan.steps.len() - usize::from(!to_limit));
        resize(old, cages.len() + 1);
        old[..cages.len()].copy_from_slice(cages);
        for (step, new) in plan.steps[..kept].iter().zip(between) {
            resize(new, poses * step.outputs + 1);
            self.step(plan, step, old, &mut new[..poses * step.outputs]);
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
            let by_stencils = || {
                self.for_owners(vertices, 1, |vertices| {
                    vertices.for_each(|vertex, own| {
                        own[0] = store(stencil_point(step.stencils.get(vertex as usize), old))
                    });
                })
            };
            if step.cells == 0 {
                return by_stencils();
            }
            let level = Level { lattice: Lattice { base: &plan.base, cells: step.cells }, old, step };
            let inside = 2 * step.cells as usize - 1;
            let (edges, patches) = rest.split_at_mut(plan.base.edges.len() * inside);
            let on_lattice = |output, each, are_edges| {
                self.for_owners(output, each, |owners| self.isa.run(Refine { level, are_edges, owners }))
            };
            self.all_three(
                step,
                by_stencils,
                || on_lattice(edges, inside, true),
                || on_lattice(patches, inside * inside, false),
            );
        });
    }

    fn limit(self, plan: &Plan, old: &[[f32; 3]], positions: &mut [[f32; 3]], normals: &mut [[f32; 3]]) {
        self.for_poses(old, (positions, normals), plan.outputs(), |old, output| {
            let (vertices, rest) = output.split_at(plan.base.vertices as usize);
            let by_stencils = || {
                self.for_owners(vertices, 1, |vertices| {
                    vertices.for_each(|vertex, (position, normal)| {
                        let stencil = |k: usize| plan.limit.stencils.get(3 * vertex as usize + k);
                        position[0] = store(stencil_point(stencil(0), old));
                        normal[0] = unit_normal(
                            stencil_offset(stencil(1), old).to_array(),
                            stencil_offset(stencil(2), old).to_array(),
                        );
                    });
                })
            };
            let (level, inside) =
                (Level { lattice: plan.lattice(), old, step: &plan.limit }, plan.limit.cells as usize - 1);
            let (edges, patches) = rest.split_at(plan.base.edges.len() * inside);
            let on_lattice = |output, each, are_edges| {
                self.for_owners(output, each, |owners| self.isa.run(Limit { level, are_edges, owners }))
            };
            self.all_three(
                &plan.limit,
                by_stencils,
                || on_lattice(edges, inside, true),
                || on_lattice(patches, inside * inside, false),
            );
        });
    }

    /// Side by side, if the step is large enough.
    fn all_three(
        self,
        step: &Step,
        vertices: impl FnOnce() + Send,
        edges: impl FnOnce() + Send,
        patches: impl FnOnce() + Send,
    ) {
        let is_shared = self.threaded && step.outputs >= 4096;
        fork(is_shared, || fork(is_shared, vertices, edges), patches);
    }
}

#[inline(always)]
fn store(point: Point) -> [f32; 3] {
    point.flush().to_array()
}
