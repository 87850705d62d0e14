//! A mesh and its hierarchy as a [`Tree`], and the height of a mesh under a point.

use std::sync::OnceLock;

use super::arithmetic::flush;
use super::cover::{Cover, cover, cover_weights, weighted};
use super::lanes::{Isa, Lanes, Mask, prefetch};
use super::search::{Boxes, Bracket, Found, Node, Search, Strip, Tree, Triangles, lanes_of, walk};
use super::vector::{Vector, area_normal, each_axis};
use crate::base::TINY;
use crate::ground::TriMesh;
use crate::index::{Bvh, FAN, Row, rings};
use crate::query::Normals;

/// The most triangles around a vertex that a smooth normal takes in.
pub(crate) const LONGEST_RING: usize = 1024;

pub(crate) struct MeshTree<'a> {
    pub mesh: &'a TriMesh,
    pub bvh: &'a Bvh,
    /// Built when a smooth normal is first asked for.
    pub rings: &'a OnceLock<Vec<u32>>,
    pub isa: Isa,
}

impl<'a> MeshTree<'a> {
    pub fn rings(&self) -> &'a [u32] {
        self.rings.get_or_init(|| rings(self.mesh, self.bvh))
    }

    #[inline(always)]
    fn branch(&self, node: Node) -> usize {
        (self.bvh.starts[node.level as usize - 1] + node.place[0]) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, node: Node) {
        match node.level {
            0 => prefetch(&self.bvh.leaves, node.place[0] as usize, 1),
            _ => prefetch(&self.bvh.branches, self.branch(node), 1),
        }
    }

    /// The mean normal, by area, of the triangles around a corner that face up or down as its own does.
    fn vertex_normal(&self, corner: usize, own: Vector<f32>) -> Vector<f32> {
        let rings = self.rings();
        let (mut sum, mut next) = (Vector([0.0; 3]), corner);
        for _ in 0..LONGEST_RING {
            let slot = next / 3;
            let normal = area_normal(self.triangles([(slot / FAN) as u32, 0], slot % FAN).corners);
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
        fn bounds(&self) -> [Vector<f32>; 2] { self.bvh.bounds.map(Vector) }
        fn root(&self) -> Node { Node { level: self.bvh.starts.len() as u32, place: [0, 0] } }
    }

    #[inline(always)]
    fn child(&self, node: Node, child: u32) -> Node {
        Node { level: node.level - 1, place: [node.place[0] * FAN as u32 + child, 0] }
    }

    #[inline(always)]
    fn boxes<L: Lanes>(&self, node: Node, first: usize) -> Boxes<L> {
        let branch = self.branch(node);
        let ends = &self.bvh.branches[branch].0;
        let (low, high) =
            (each_axis!(k => load(&ends[k][0], first)).0, each_axis!(k => load(&ends[k][1], first)).0);
        let Some(slab) = self.bvh.slabs.of(branch) else { return Boxes { low, high, slab: None } };
        let strip = Strip {
            normal: [load(&slab.normal[0], first), load(&slab.normal[1], first)],
            low: load(&slab.range[0], first),
            high: load(&slab.range[1], first),
        };
        Boxes { low, high, slab: Some(strip) }
    }

    #[inline(always)]
    fn triangles<L: Lanes>(&self, leaf: [u32; 2], first: usize) -> Triangles<L> {
        let stored = &self.bvh.leaves[leaf[0] as usize];
        let corners = each_axis!(corner => each_axis!(k => load(&stored.corners[corner][k], first))).0;
        let indices = load::<L>(bytemuck::must_cast_ref(&stored.triangles), first).to_bits();
        Triangles { corners, indices, is_solid: L::Mask::splat(true), leaf, first }
    }

    #[inline]
    fn bracket(&self, position: [f32; 3]) -> Bracket {
        let mut column = Column::new(position);
        walk(self, self.root(), &mut column);
        column.bracket
    }

    fn surface(&self, floor: Found, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2] {
        let corners = self.corners(floor);
        let weights =
            cover_from_above(corners, point.map(flush)).as_ref().map(cover_weights).unwrap_or_default();
        let own = area_normal(corners);
        let mut blended = Vector([0.0; 3]);
        if kind == Normals::Smooth {
            let first_corner = 3 * (floor.leaf[0] as usize * FAN + floor.slot);
            for (k, weight) in weights.into_iter().enumerate() {
                blended = blended + self.vertex_normal(first_corner + k, own) * weight;
            }
        }
        [weights, if blended.0[1] > 0.0 { blended } else { own.upward() }.unit().0]
    }
}

#[inline(always)]
fn load<L: Lanes>(row: &Row, first: usize) -> L {
    L::load(&row[first..])
}

#[inline(always)]
fn cover_from_above<L: Lanes>(corners: [Vector<L>; 3], [x, z]: [L; 2]) -> Option<Cover<L>> {
    cover(each_axis!(k => [flush(corners[k].0[0] - x), flush(corners[k].0[2] - z)]).0)
}

/// Which triangles cover their point, and how high, unless none does.
#[inline(always)]
pub(crate) fn height_at<L: Lanes>(corners: [Vector<L>; 3], point: [L; 2]) -> Option<(L::Mask, L)> {
    let cover = cover_from_above(corners, point)?;
    Some((cover.is_covered, weighted(cover_weights(&cover), each_axis!(k => corners[k].0[1]).0)))
}

/// The search along the vertical through a position.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub point: [f32; 2],
    level: f32,
    pub bracket: Bracket,
}

impl Column {
    #[inline(always)]
    pub fn new([x, y, z]: [f32; 3]) -> Self {
        Self { point: [flush(x), flush(z)], level: y, bracket: Bracket::OPEN }
    }

    /// A difference under 2⁻⁶⁰ is flushed, so such a point counts as inside.
    #[inline(always)]
    pub fn is_over<L: Lanes>(&self, Boxes { low, high, .. }: &Boxes<L>) -> L::Mask {
        let (x, z) = (L::splat(self.point[0]), L::splat(self.point[1]));
        (low[0] - x).max(x - high[0]).max((low[2] - z).max(z - high[2])).le(L::splat(TINY))
    }

    /// The key is the height.
    #[inline(always)]
    pub fn offer(&mut self, found: Found) {
        match found.key <= self.level {
            true => self.bracket.floor.take(Found { key: 0.0 - found.key, ..found }),
            false => self.bracket.roof.take(found),
        };
    }
}

impl Search for Column {
    #[inline(always)]
    fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L) {
        let mut is_entered =
            self.is_over(boxes) & boxes.low[1].le(boxes.high[1].min(L::splat(self.bracket.roof.key)));
        if let Some(Strip { normal, low, high }) = boxes.slab {
            let across = normal[0] * L::splat(self.point[0]) + normal[1] * L::splat(self.point[1]);
            is_entered = is_entered & low.le(across) & across.le(high);
        }
        (is_entered, L::splat(0.0) - boxes.high[1])
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        if let Some((is_covered, height)) =
            height_at(triangles.corners, [L::splat(self.point[0]), L::splat(self.point[1])])
        {
            for lane in lanes_of::<L>(is_covered) {
                self.offer(triangles.found(lane, height));
            }
        }
    }

    inline! { fn bound(&self) -> f32 { self.bracket.floor.key } }
}
