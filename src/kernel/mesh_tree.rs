//! A mesh and its hierarchy as a [`Tree`].

use super::arithmetic::flush;
use super::column::{Column, cover_from_above};
use super::cover::cover_weights;
use super::lanes::{Ints, Isa, Lanes, Records, prefetch};
use super::placed::place_triangle;
use super::search::{Boxes, Bracket, Found, Node, Strip, Tree, Triangles};
use super::vector::{Vector, area_normal, each_axis};
use crate::ground::TriMesh;
use crate::ground::world::Stance;
use crate::index::{Branch, Bvh, Child, FAN, MeshIndex, Row, Triangle};
use crate::query::Normals;

/// The most triangles around a vertex that a smooth normal takes in.
pub(crate) const LONGEST_RING: usize = 1024;

const WORDS: usize = size_of::<Triangle>() / 4;

/// A hot loop takes a copy, and then need not read its pointers again after every store.
#[derive(Clone, Copy)]
pub(crate) struct MeshTree<'a> {
    pub mesh: &'a TriMesh,
    pub index: &'a MeshIndex,
    pub isa: Isa,
    branches: &'a [Branch],
    triangles: &'a [Triangle],
}

impl<'a> MeshTree<'a> {
    inline! {
        pub fn new(mesh: &'a TriMesh, index: &'a MeshIndex, isa: Isa) -> Self { Self { mesh, index, isa, branches: &index.bvh.branches, triangles: &index.bvh.triangles } }
        pub fn bvh(&self) -> &'a Bvh { &self.index.bvh }
        pub fn outgrows_cache(&self) -> bool { size_of_val(self.triangles) > 4 << 20 }
        pub fn branch(&self, number: usize) -> &'a Branch { &self.branches[number] }
    }

    pub fn rings(&self) -> &'a [u32] {
        self.index.rings(self.mesh)
    }

    inline! {
        pub fn prefetch_branch(&self, branch: Child) { prefetch(self.branches, branch.place(), 1) }
        pub fn prefetch_leaf(&self, leaf: Child) { prefetch(self.triangles, leaf.place(), FAN + 1) }
        pub fn prefetch_slot(&self, slot: u32) { prefetch(self.triangles, slot as usize, 1); prefetch(self.triangles, slot as usize + 1, 1) }
    }

    /// The corners and indices of the triangles in any slots.
    #[inline(always)]
    pub fn gather<L: Lanes>(&self, slots: L::Int) -> ([Vector<L>; 3], L::Int) {
        let records = Records::<L, WORDS>::new(
            bytemuck::must_cast_slice(self.triangles),
            slots * L::Int::splat(WORDS as u32),
        );
        unpacked([records.quads::<0>(), records.quads::<4>(), records.quads::<6>()])
    }

    fn corners_in(&self, slot: usize, stance: Option<&Stance>) -> [Vector<f32>; 3] {
        let corners = self.triangles[slot].corners().map(Vector);
        stance.map_or(corners, |stance| place_triangle(stance, corners))
    }

    /// [`Tree::surface`], for the mesh as it is or as a world has placed it.
    pub fn surface_in_slot(
        &self,
        slot: usize,
        stance: Option<&Stance>,
        point: [f32; 2],
        kind: Normals,
    ) -> [[f32; 3]; 2] {
        let corners = self.corners_in(slot, stance);
        let weights =
            cover_from_above(corners, point.map(flush)).as_ref().map(cover_weights).unwrap_or_default();
        let own = area_normal(corners);
        let mut blended = Vector([0.0; 3]);
        if kind == Normals::Smooth {
            let order = if stance.is_some_and(|stance| stance.is_mirrored) { [0, 2, 1] } else { [0, 1, 2] };
            for (k, weight) in order.into_iter().zip(weights) {
                blended = blended + self.vertex_normal(3 * slot + k, stance, own) * weight;
            }
        }
        [weights, if blended.0[1] > 0.0 { blended } else { own.upward() }.unit().0]
    }

    /// The mean normal, by area, of the triangles around a corner that face up or down as its own does.
    fn vertex_normal(&self, corner: usize, stance: Option<&Stance>, own: Vector<f32>) -> Vector<f32> {
        let rings = self.rings();
        let (mut sum, mut next) = (Vector([0.0; 3]), corner);
        for _ in 0..LONGEST_RING {
            let normal = area_normal(self.corners_in(next / 3, stance));
            if normal.0[1] != 0.0 && own.0[1] != 0.0 && (normal.0[1] > 0.0) == (own.0[1] > 0.0) {
                sum = sum + normal;
            }
            next = rings[next] as usize;
            if next == corner {
                break;
            }
        }
        sum.upward().unit()
    }
}

impl Tree for MeshTree<'_> {
    const TURNING: f32 = 0.25;

    inline! {
        fn isa(&self) -> Isa { self.isa }
        fn bounds(&self) -> [Vector<f32>; 2] { self.bvh().bounds.map(Vector) }
        fn root(&self) -> Node { node_of(Child::ROOT) }
        fn grain(&self) -> f32 { self.index.grain }
        fn slots_in(&self, leaf: [u32; 2]) -> usize { leaf[1] as usize }
    }

    #[inline(always)]
    fn child(&self, node: Node, child: u32) -> Node {
        node_of(self.branch(node.place[0] as usize).children[child as usize % FAN])
    }

    #[inline(always)]
    fn boxes<L: Lanes>(&self, node: Node, first: usize) -> Boxes<L> {
        let branch = self.branch(node.place[0] as usize);
        let boxes = boxes_of(branch, first);
        let Some(slab) = self.bvh().slab_of(branch) else { return boxes };
        let strip = Strip {
            normal: [load(&slab.normal[0], first), load(&slab.normal[1], first)],
            low: load(&slab.range[0], first),
            high: load(&slab.range[1], first),
        };
        Boxes { slab: Some(strip), ..boxes }
    }

    #[inline(always)]
    fn triangles<L: Lanes>(&self, leaf @ [start, count]: [u32; 2], first: usize) -> Triangles<L> {
        let words: &[f32] = bytemuck::must_cast_slice(&self.triangles[start as usize + first..][..L::WIDTH]);
        let quad = |lane: usize, at: usize| words[WORDS * lane + at..].as_chunks().0[0];
        let (corners, indices) = unpacked([
            L::load_quads(|lane| quad(lane, 0)),
            L::load_quads(|lane| quad(lane, 4)),
            L::load_quads(|lane| quad(lane, 6)),
        ]);
        let is_solid = L::has(L::lane_numbers() + L::Int::splat((first as u32).wrapping_sub(count)), 1 << 31);
        Triangles { corners, indices, ranks: L::Int::splat(0), is_solid, leaf, first }
    }

    #[inline]
    fn bracket(&self, position: [f32; 3]) -> Bracket {
        Column::new(position).search(self)
    }

    fn surface(&self, floor: Found, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2] {
        self.surface_in_slot((floor.leaf[0] + floor.slot) as usize, None, point, kind)
    }
}

#[inline(always)]
pub(super) fn boxes_of<L: Lanes>(Branch { ends, .. }: &Branch, first: usize) -> Boxes<L> {
    Boxes {
        low: each_axis!(k => load(&ends[k][0], first)).0,
        high: each_axis!(k => load(&ends[k][1], first)).0,
        slab: None,
    }
}

#[inline(always)]
fn load<L: Lanes>(row: &Row, first: usize) -> L {
    L::load(&row[first..])
}

/// A leaf's place is its first slot and its length.
#[inline(always)]
pub(crate) fn node_of(child: Child) -> Node {
    Node { level: (!child.is_leaf()).into(), place: [child.place() as u32, child.count() as u32] }
}

#[inline(always)]
pub(crate) fn found_in(slot: u32, key: f32, triangle: u32) -> Found {
    Found { key, triangle, rank: 0, leaf: [slot, 1], slot: 0 }
}

/// The corners and the index of a triangle, from its words 0 to 3, 4 to 7 and 6 to 9.
#[inline(always)]
fn unpacked<L: Lanes>(
    [[ax, az, bx, bz], [cx, cz, ay, by], [_, _, cy, index]]: [[L; 4]; 3],
) -> ([Vector<L>; 3], L::Int) {
    ([Vector([ax, ay, az]), Vector([bx, by, bz]), Vector([cx, cy, cz])], index.to_bits())
}
