//! A bounding volume hierarchy over a mesh. `shaders/lib/mesh_tree.wgsl` reads these very bytes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use super::bounds::Bounds;
use super::slabs::Slab;
use super::split::{GRAIN, Item, split};
use super::{EMPTY, FAN, Row};
use crate::base::{fork, huge_pages};
use crate::ground::TriMesh;

/// What a drop needs to rule it out comes first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Triangle {
    pub(super) from_above: [[f32; 2]; 3],
    heights: [f32; 3],
    /// In the mesh. Its place in the hierarchy is its slot.
    pub index: u32,
}

impl Triangle {
    #[inline]
    pub(super) fn new(mesh: &TriMesh, index: u32) -> Self {
        let [a, b, c] = mesh.corners(index);
        Self { from_above: [[a[0], a[2]], [b[0], b[2]], [c[0], c[2]]], heights: [a[1], b[1], c[1]], index }
    }

    #[inline]
    pub fn corners(&self) -> [[f32; 3]; 3] {
        let corner = |k: usize| [self.from_above[k][0], self.heights[k], self.from_above[k][1]];
        [corner(0), corner(1), corner(2)]
    }

    /// No point is ever over it: seen from above, it has exactly no area.
    #[inline]
    pub(super) fn is_wall(&self) -> bool {
        let [a, b, c] = self.from_above;
        a == b || b == c || c == a || (0..2).any(|k| a[k] == b[k] && b[k] == c[k])
    }
}

/// A branch, or a leaf: a run of up to eight slots.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Child(pub u32);

impl Child {
    pub const ROOT: Self = Self(0);
    /// The bit that marks a leaf. Those under it are its length less one.
    pub const LEAF: u32 = FAN as u32;

    inline! {
        pub fn branch(number: usize) -> Self { Self((number as u32) << 4) }
        pub fn leaf(first: usize, count: usize) -> Self { Self((first as u32) << 4 | Self::LEAF | (count as u32 - 1)) }
        pub fn is_leaf(self) -> bool { self.0 & Self::LEAF != 0 }
        /// A branch's number, or a leaf's first slot.
        pub fn place(self) -> usize { self.0 as usize >> 4 }
        pub fn count(self) -> usize { self.0 as usize % FAN + 1 }
        pub fn slots(self) -> Range<usize> { self.place()..self.place() + self.count() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Branch {
    /// The children's boxes: for x, y and z, their low and high ends.
    pub ends: [[Row; 2]; 3],
    pub children: [Child; FAN],
    pub count: u32,
    pub parent: u32,
    /// Counted from 1, or 0 for none.
    pub(super) slab: u32,
    /// The least and the greatest number of any vertex under it, once a few have moved.
    pub(super) vertices: [u32; 2],
    spare: [u32; 3],
}

impl Branch {
    pub(super) fn under(parent: u32) -> Self {
        Self { ends: [EMPTY.map(|end| [end; FAN]); 3], parent, ..Self::zeroed() }
    }

    pub(super) fn push(&mut self, child: Child, bounds: Bounds) {
        self.children[self.count as usize] = child;
        self.set_bounds(self.count as usize, bounds);
        self.count += 1;
    }

    #[inline]
    pub(super) fn bounds(&self, child: usize) -> Bounds {
        let corner = |end: usize| {
            Vec3A::new(self.ends[0][end][child], self.ends[1][end][child], self.ends[2][end][child])
        };
        Bounds { low: corner(0), high: corner(1) }
    }

    #[inline]
    pub(super) fn set_bounds(&mut self, child: usize, Bounds { low, high }: Bounds) {
        for (axis, [lows, highs]) in self.ends.iter_mut().enumerate() {
            (lows[child], highs[child]) = (low[axis], high[axis]);
        }
    }

    #[inline]
    pub(super) fn boxes(&self) -> impl Iterator<Item = (Child, Bounds)> {
        (0..(self.count as usize).min(FAN)).map(|child| (self.children[child], self.bounds(child)))
    }

    pub(super) fn place_of(&self, child: Child) -> usize {
        self.children.iter().position(|own| own.0 == child.0).expect("a child is in its parent")
    }

    /// The children whose boxes touch the one between two corners.
    #[inline]
    pub fn touching(&self, [low, high]: [[f32; 3]; 2]) -> impl Iterator<Item = Child> {
        let touches = |child: usize| {
            (0..3).fold(true, |all, k| {
                all & (self.ends[k][0][child] <= high[k]) & (low[k] <= self.ends[k][1][child])
            })
        };
        let bits = (0..FAN).fold(0, |bits, child| bits | u32::from(touches(child)) << child);
        (0..self.count as usize)
            .filter(move |child| bits >> child & 1 != 0)
            .map(|child| self.children[child % FAN])
    }

    #[inline]
    pub(super) fn whole(&self) -> Bounds {
        self.boxes().fold(Bounds::EMPTY, |all, (_, bounds)| all.joined(bounds))
    }
}

#[derive(Clone)]
pub(crate) struct Bvh {
    /// Leaf after leaf, and then copies of the last, so that a vector can be loaded from any slot.
    pub triangles: Vec<Triangle>,
    /// Level after level, from the root.
    pub branches: Vec<Branch>,
    pub level_ends: Vec<u32>,
    pub slabs: Vec<Slab>,
    /// The low and the high corner of the root.
    pub bounds: [[f32; 3]; 2],
}

impl Bvh {
    pub(super) fn new(mesh: &TriMesh, is_threaded: bool) -> Self {
        let count = mesh.triangles().len();
        let mut items = huge_pages::zeroed(count);
        fill(&mut items, 0, is_threaded, &|index| {
            Item::new(index as u32, Bounds::around(mesh.corners(index as u32)))
        });
        let binary = split(&mut items, 0, 0, is_threaded);

        let mut triangles = huge_pages::zeroed(count + FAN - 1);
        let triangle = |slot: usize| Triangle::new(mesh, items[slot.min(count - 1)].triangle());
        let ((branches, level_ends), ()) = fork(
            is_threaded && count >= GRAIN,
            move || binary.collapse(),
            || fill(&mut triangles, 0, is_threaded, &triangle),
        );
        let mut bvh = Self { triangles, branches, level_ends, slabs: Vec::new(), bounds: Default::default() };
        bvh.measure_root();
        bvh
    }

    pub(super) fn measure_root(&mut self) {
        let Bounds { low, high } = self.branches[0].whole();
        self.bounds = [low.into(), high.into()];
    }

    /// Without the copies at the end.
    pub fn slots(&self) -> &[Triangle] {
        &self.triangles[..self.triangles.len() - (FAN - 1)]
    }

    /// Up to `N` triangles, from all over the mesh.
    pub(super) fn sample<const N: usize>(&self) -> impl Iterator<Item = &Triangle> {
        self.slots().iter().step_by(self.slots().len().div_ceil(N) | 1)
    }

    #[inline(always)]
    pub fn slab_of(&self, branch: &Branch) -> Option<&Slab> {
        self.slabs.get((branch.slab as usize).checked_sub(1)?)
    }
}

/// `items` starts at number `first`.
fn fill<T: Send>(items: &mut [T], first: usize, is_threaded: bool, item: &(impl Fn(usize) -> T + Sync)) {
    if !is_threaded || items.len() < 8 * GRAIN {
        return (first..).zip(items).for_each(|(number, place)| *place = item(number));
    }
    let (earlier, later) = items.split_at_mut(items.len() / 2);
    let middle = first + earlier.len();
    fork(true, || fill(earlier, first, true, item), || fill(later, middle, true, item));
}
