//! Follows a mesh's vertices to new positions, keeping the order of the triangles.

use glam::Vec3A;

use super::bounds::Bounds;
use super::bvh::{Bvh, Child, Triangle};
use crate::ground::TriMesh;

impl Bvh {
    /// Gives each branch the range of vertices by which a refit finds its way.
    fn note_vertices(&mut self, mesh: &TriMesh) {
        for number in (0..self.branches.len()).rev() {
            let (branch, mut range) = (&self.branches[number], [u32::MAX, 0]);
            let mut widen = |[low, high]: [u32; 2]| range = [range[0].min(low), range[1].max(high)];
            for &child in &branch.children[..branch.count as usize] {
                if !child.is_leaf() {
                    widen(self.branches[child.place()].vertices);
                    continue;
                }
                for triangle in &self.triangles[child.slots()] {
                    mesh.triangles()[triangle.index as usize]
                        .into_iter()
                        .for_each(|vertex| widen([vertex; 2]));
                }
            }
            self.branches[number].vertices = range;
        }
    }

    /// `moved` lists the vertices that have, in order, unless any may have. `on_move` is given each new triangle.
    pub(super) fn refit(
        &mut self,
        mesh: &TriMesh,
        moved: Option<&[u32]>,
        on_move: &mut impl FnMut(&Triangle),
    ) {
        if moved.is_some() && self.branches[0].vertices == [0; 2] {
            self.note_vertices(mesh);
        }
        self.refit_branch(0, mesh, moved, on_move);
        self.measure_root();
    }

    /// Returns whether anything under it has moved.
    fn refit_branch(
        &mut self,
        number: usize,
        mesh: &TriMesh,
        moved: Option<&[u32]>,
        on_move: &mut impl FnMut(&Triangle),
    ) -> bool {
        let [least, greatest] = self.branches[number].vertices;
        let moved = moved.map(|all| {
            &all[all.partition_point(|&vertex| vertex < least)
                ..all.partition_point(|&vertex| vertex <= greatest)]
        });
        if moved.is_some_and(<[u32]>::is_empty) {
            return false;
        }
        let mut has_moved = false;
        for place in 0..self.branches[number].count as usize {
            let child = self.branches[number].children[place];
            let bounds = match child.is_leaf() {
                true => self.refit_leaf(child, mesh, moved.is_none(), on_move),
                false => self
                    .refit_branch(child.place(), mesh, moved, on_move)
                    .then(|| self.branches[child.place()].whole()),
            };
            if let Some(bounds) = bounds {
                self.branches[number].set_bounds(place, bounds);
                // Slabs do not follow.
                (self.branches[number].slab, has_moved) = (0, true);
            }
        }
        has_moved
    }

    /// Returns its box, if it has moved.
    #[inline]
    fn refit_leaf(
        &mut self,
        leaf: Child,
        mesh: &TriMesh,
        all_have_moved: bool,
        on_move: &mut impl FnMut(&Triangle),
    ) -> Option<Bounds> {
        let (mut bounds, mut has_moved) = (Bounds::EMPTY, false);
        for old in &mut self.triangles[leaf.slots()] {
            let new = Triangle::new(mesh, old.index);
            bounds = bounds.joined(Bounds::around(new.corners()));
            if all_have_moved || new.corners() != old.corners() {
                (*old, has_moved) = (new, true);
                on_move(&new);
            }
        }
        has_moved.then_some(bounds)
    }

    /// How many boxes hold the middles of some triangles. It grows as neighbours part.
    pub(super) fn overlap(&self) -> usize {
        let middle = |triangle: &Triangle| {
            let Bounds { low, high } = Bounds::around(triangle.corners());
            (low + high) / 2.0
        };
        let few = self.sample::<64>().step_by(1 + 1024 / self.triangles.len());
        few.map(|triangle| self.boxes_holding(0, middle(triangle))).sum()
    }

    fn boxes_holding(&self, branch: usize, point: Vec3A) -> usize {
        let holding = self.branches[branch].boxes().filter(|(_, bounds)| bounds.holds(point));
        holding
            .map(|(child, _)| 1 + if child.is_leaf() { 0 } else { self.boxes_holding(child.place(), point) })
            .sum()
    }
}
