//! The surfaces of a mesh over and under a position.

use super::arithmetic::flush;
use super::bins::{Spot, depth_of, meeting_entries};
use super::cover::{Cover, cover, cover_weights, weighted};
use super::lanes::{Ints, Isa, Kernel, Lanes};
use super::mesh_tree::{MeshTree, node_of};
use super::search::{Boxes, Bracket, Found, NOWHERE, Search, Strip, Tree, Triangles, lanes_of, walk};
use super::vector::{Vector, each_axis};
use crate::base::TINY;
use crate::index::{Bins, Child};

#[inline(always)]
pub(crate) fn cover_from_above<L: Lanes>(corners: [Vector<L>; 3], [x, z]: [L; 2]) -> Option<Cover<L>> {
    cover(each_axis!(k => [flush(corners[k].0[0] - x), flush(corners[k].0[2] - z)]).0)
}

/// Which triangles cover their point, and how high, unless none does.
#[inline(always)]
pub(crate) fn height_at<L: Lanes>(corners: [Vector<L>; 3], point: [L; 2]) -> Option<(L::Mask, L)> {
    let cover = cover_from_above(corners, point)?;
    Some((cover.is_covered, weighted(cover_weights(&cover), each_axis!(k => corners[k].0[1]).0)))
}

/// Which boxes the vertical through a point passes between two heights.
#[inline(always)]
pub(crate) fn is_pierced<L: Lanes>(
    Boxes { low, high, slab }: &Boxes<L>,
    [x, z]: [f32; 2],
    [bottom, top]: [f32; 2],
) -> L::Mask {
    let (x, z) = (L::splat(x), L::splat(z));
    // A difference under 2⁻⁶⁰ is flushed, so such a point counts as inside.
    let is_over = (low[0] - x).max(x - high[0]).max((low[2] - z).max(z - high[2])).le(L::splat(TINY));
    let is_pierced = is_over & low[1].max(L::splat(bottom)).le(high[1].min(L::splat(top)));
    let Some(Strip { normal, low, high }) = slab else { return is_pierced };
    let across = normal[0] * x + normal[1] * z;
    is_pierced & low.le(across) & across.le(*high)
}

/// The search along the vertical through a position.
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

    /// Its key is its height.
    #[inline(always)]
    pub fn offer(&mut self, found: Found) {
        match found.key <= self.level {
            true => self.bracket.floor.take(Found { key: 0.0 - found.key, ..found }),
            false => self.bracket.roof.take(found),
        };
    }

    #[inline]
    pub fn search(mut self, tree: &MeshTree) -> Bracket {
        let mut is_done = false;
        // Scalar code keeps to the tree, and so is a witness to the bins.
        if let Some(bins) = tree.index.bins().filter(|_| tree.isa != Isa::SCALAR) {
            tree.isa.run_narrow(InBin { tree, bins, column: &mut self, is_done: &mut is_done });
        }
        if !is_done {
            walk(tree, tree.root(), &mut self);
        }
        self.bracket
    }
}

impl Search for Column {
    #[inline(always)]
    fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L) {
        (is_pierced(boxes, self.point, [-NOWHERE, self.bracket.roof.key]), L::splat(0.0) - boxes.high[1])
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        let point = [L::splat(self.point[0]), L::splat(self.point[1])];
        let Some((is_covered, heights)) = height_at(triangles.corners, point) else { return };
        for lane in lanes_of::<L>(is_covered & triangles.is_solid) {
            self.offer(triangles.found(lane, heights));
        }
    }

    inline! { fn bound(&self) -> f32 { self.bracket.floor.key } }
}

struct InBin<'a> {
    tree: &'a MeshTree<'a>,
    bins: &'a Bins,
    column: &'a mut Column,
    is_done: &'a mut bool,
}

impl Kernel for InBin<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, bins, column, is_done } = self;
        let spot = Spot::new(bins, column.point);
        *is_done = spot.is_listed;
        let (entries, sides) =
            (&bins.entries[spot.first.lane(0) as usize..], spot.sides(bins, [-NOWHERE, NOWHERE]));
        let [mut pending] = meeting_entries::<L, 1>(entries, spot.count.lane(0), 16, [sides.lane(0)]);
        while spot.is_listed && pending != 0 {
            let [sides, child] = entries[pending.trailing_zeros() as usize];
            if depth_of(bins, 0.0 - column.bound()) < (sides >> 24) as f32 {
                return;
            }
            match node_of(Child(child)).place {
                leaf @ [_, 1] => column.visit(&tree.triangles::<f32>(leaf, 0)),
                leaf => {
                    for first in (0..leaf[1] as usize).step_by(L::WIDTH) {
                        column.visit(&tree.triangles::<L>(leaf, first));
                    }
                }
            }
            pending &= pending - 1;
        }
    }
}
