//! A block of points or of spheres that travel along lines, as the searches of a [`Crowd`](super::crowd::Crowd).

use super::crowd::Searches;
use super::lines::Launch;
use super::sifting::{BLOCK, Each, Nearest, Sieve};
use crate::kernel::casting::{Casting, bound_after, first_touch, line_margin, meeting, padded, reciprocal};
use crate::kernel::cover::may_cover;
use crate::kernel::lanes::{Lanes, Mask, lane_of};
use crate::kernel::mesh_tree::MeshTree;
use crate::kernel::ray::Line;
use crate::kernel::search::{Boxes, Found, NOWHERE, Tree, lanes_of};
use crate::kernel::sweep::Touch;
use crate::kernel::vector::{Vector, each_axis};

type Vectors = [Each; 3];

/// The fields of a [`Casting`], an array for each number.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(64))]
pub(super) struct Travellers<const ARE_SPHERES: bool> {
    starts: Vectors,
    headings: Vectors,
    scales: Each,
    pub radii: Each,
    reciprocals: Vectors,
    margins: Each,
    padded_starts: [Vectors; 2],
    bounds: Each,
    /// See [`shear_of`].
    shears: [Vectors; 2],
    pub best: Nearest,
    pub normals: Vectors,
    /// Whether some start is too far from the ground for one margin to do for all boxes.
    pub is_any_far: bool,
    pub any: bool,
}

impl<const ARE_SPHERES: bool> Travellers<ARE_SPHERES> {
    /// Sets up a vector of them from `at` on.
    #[inline(always)]
    pub fn launch<L: Lanes>(
        &mut self,
        tree: &MeshTree,
        at: usize,
        Launch { line, radius, bound, .. }: &Launch<L>,
        wanted: L::Mask,
    ) {
        let (margin, (common, is_small)) = (line_margin(line, *radius), tree.common_margin(line.start));
        self.is_any_far |= (wanted & !is_small).any();
        let (padded_start, shear) = (padded(line.start, margin + common), shear_of(line));
        line.start.store(&mut self.starts, at);
        line.heading.store(&mut self.headings, at);
        each_axis!(k => reciprocal(line.heading.0[k])).store(&mut self.reciprocals, at);
        for side in 0..2 {
            Vector(padded_start[side]).store(&mut self.padded_starts[side], at);
            shear[side].store(&mut self.shears[side], at);
        }
        line.scale.store(&mut self.scales[at..]);
        radius.store(&mut self.radii[at..]);
        margin.store(&mut self.margins[at..]);
        bound.store(&mut self.bounds[at..]);
        L::splat(NOWHERE).store(&mut self.best.keys[at..]);
    }

    /// A vector of the lines from `at` on.
    #[inline(always)]
    pub fn lines<L: Lanes>(&self, at: usize) -> Line<L> {
        let (start, heading) = (Vector::load(&self.starts, at), Vector::load(&self.headings, at));
        Line {
            start,
            lift: L::splat(0.0),
            heading,
            scale: L::load(&self.scales[at..]),
            length: L::splat(0.0),
        }
    }

    /// One of them. Only what is then used is loaded.
    #[inline(always)]
    fn one(&self, owner: usize) -> Casting {
        let own = |all: &Vectors| [all[0][owner], all[1][owner], all[2][owner]];
        Casting {
            line: self.lines(owner),
            radius: self.radii[owner],
            reciprocal: own(&self.reciprocals),
            margin: self.margins[owner],
            padded_start: (!self.is_any_far)
                .then_some([own(&self.padded_starts[0]), own(&self.padded_starts[1])]),
            bound: self.bounds[owner],
            any: self.any,
            best: Found::NOTHING,
            normal: Vector([0.0; 3]),
        }
    }

    #[inline(always)]
    fn offer(&mut self, owner: usize, key: f32, triangle: u32, slot: u32, normal: [f32; 3]) {
        if self.best.offer(owner, key, triangle, slot) {
            self.bounds[owner] = bound_after(key, self.any);
            if ARE_SPHERES {
                [self.normals[0][owner], self.normals[1][owner], self.normals[2][owner]] = normal;
            }
        }
    }
}

/// Two vectors whose products with a corner are the very numbers that [`crossing`](crate::kernel::ray::crossing) shears
/// it to, since one coordinate of each is 0.
#[inline(always)]
fn shear_of<L: Lanes>(line: &Line<L>) -> [Vector<L>; 2] {
    let [along, across @ ..] = line.rotated(line.heading);
    let axes = each_axis!(k => line.rotated(Vector::splat(each_axis!(j => f32::from(j == k)).0))).0;
    [
        each_axis!(k => axes[k][1] * along - axes[k][0] * across[0]),
        each_axis!(k => axes[k][2] * along - axes[k][0] * across[1]),
    ]
}

impl<const ARE_SPHERES: bool> Sieve for Travellers<ARE_SPHERES> {
    #[inline(always)]
    fn keeps<L: Lanes>(&self, owner: usize, corners: [Vector<L>; 3]) -> L::Mask {
        if ARE_SPHERES {
            return self.one(owner).is_near(corners);
        }
        let [u, v] = &self.shears;
        let sheared = each_axis!(corner => {
            let from_start = each_axis!(k => corners[corner].0[k] - L::splat(self.starts[k][owner])).0;
            let Vector(u) = each_axis!(k => from_start[k] * L::splat(u[k][owner]));
            let Vector(v) = each_axis!(k => from_start[k] * L::splat(v[k][owner]));
            [u[0] + u[1] + u[2], v[0] + v[1] + v[2]]
        });
        may_cover(sheared.0)
    }
}

impl<const ARE_SPHERES: bool> Searches for Travellers<ARE_SPHERES> {
    const IS_SIGNED: bool = false;

    inline! {
        fn enter<L: Lanes>(&self, owner: usize, boxes: &Boxes<L>) -> (L::Mask, L) { self.one(owner).enter(boxes) }
        fn bounds<L: Lanes>(&self, owners: L::Int) -> L { L::gather(&self.bounds, owners) }
        fn wants_order(&self) -> bool { !self.any }
    }

    #[inline(always)]
    fn test<L: Lanes>(&mut self, tree: &MeshTree, owners: L::Int, slots: L::Int, wanted: L::Mask) {
        let (start, heading) = (
            each_axis!(k => L::gather(&self.starts[k], owners)),
            each_axis!(k => L::gather(&self.headings[k], owners)),
        );
        let ((corners, triangles), zero) = (tree.gather::<L>(slots), L::splat(0.0));
        let line = Line { start, lift: zero, heading, scale: zero, length: zero };
        let Touch { s, normal } = match ARE_SPHERES {
            true => first_touch(&line, L::gather(&self.radii, owners), corners),
            false => Touch { s: meeting(&line, corners), normal: Vector([zero; 3]) },
        };
        let Vector([x, y, z]) = each_axis!(k => normal.0[k].to_bits());
        let offers = [owners, triangles, slots, s.to_bits(), x, y, z];
        for lane in lanes_of::<L>(wanted & s.le(L::gather(&self.bounds, owners))) {
            let [owner, triangle, slot, s, normal @ ..] = lane_of(&offers, lane);
            self.offer(owner as usize % BLOCK, f32::from_bits(s), triangle, slot, normal.map(f32::from_bits));
        }
    }

    #[inline(never)]
    fn finish_alone(&mut self, tree: &MeshTree, owner: usize) {
        let mut search = self.one(owner);
        search.run(tree);
        if let Some(Found { key, triangle, leaf, slot, .. }) = search.best.get() {
            self.offer(owner, key, triangle, leaf[0] + slot, search.normal.0);
        }
    }
}
