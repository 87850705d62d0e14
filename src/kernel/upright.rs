//! The vertical through a point, among a world's meshes.
//!
//! In a mesh that stands upright it is still vertical, so the mesh's own boxes can cull, and none need be placed. Only
//! the triangles that are left are placed and tested, so the bits are those of the walk.

use super::arithmetic::{flush, half_to_the};
use super::column::{Column, is_pierced};
use super::lanes::{Kernel, Lanes, Mask};
use super::mesh_tree::boxes_of;
use super::search::{Boxes, Search, Tree, Triangles, lanes_of, walk};
use super::world_tree::WorldTree;
use crate::ground::world::{Piece, Stance};
use crate::index::FAN;

/// An R-tree's branches have three children or more, so it is at most 13 deep.
const MOST_WAITING: usize = 13 * FAN;

/// Goes on from what the column has found so far.
pub(crate) struct AmongMeshes<'a> {
    pub tree: &'a WorldTree<'a>,
    pub column: &'a mut Column,
}

impl Kernel for AmongMeshes<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, column } = self;
        let (mut waiting, mut count) = ([0u32; MOST_WAITING], 1);
        waiting[0] = tree.index.tree.root(false) as u32;
        while count > 0 {
            count -= 1;
            let branch = &tree.index.tree.branches[waiting[count] as usize];
            for first in (0..FAN).step_by(L::WIDTH) {
                let heights = [0.0 - column.bound(), column.bracket.roof.key];
                for lane in lanes_of::<L>(is_pierced(&boxes_of::<L>(branch, first), column.point, heights)) {
                    let child = branch.children[(first + lane) % FAN];
                    if !child.is_leaf() {
                        (waiting[count], count) = (child.place() as u32, count + 1);
                    } else if tree.has(child.piece()) {
                        in_mesh(tree, child.piece(), column);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn in_mesh(tree: &WorldTree, piece: Piece, column: &mut Column) {
    let (mesh, stance) = tree.mesh(piece);
    let [low, high] = mesh.bounds();
    match area_in(stance, low.abs().max(high.abs()).largest_magnitude(), column.point) {
        None => tree.search_mesh(piece, column),
        Some([x, z]) if x[1] < low.0[0] || high.0[0] < x[0] || z[1] < low.0[2] || high.0[2] < z[0] => {}
        Some(area) => walk(&mesh, mesh.root(), &mut Upright { tree, piece, stance, area, column }),
    }
}

/// If the mesh stands upright: ranges of its own x and z, which any triangle touches that covers the point when placed.
#[inline(always)]
fn area_in(stance: &Stance, extent: f32, point: [f32; 2]) -> Option<[[f32; 2]; 2]> {
    let [[a, lean_x, b, tx], [tilt_x, _, tilt_z, _], [c, lean_z, d, tz]] = stance.rows;
    // A rotation and a scale, so the two products have one sign and nothing cancels.
    let (per_area, [x, z]) = (1.0 / (a * d - b * c), [point[0] - tx, point[1] - tz]);
    let size = (a.abs() + b.abs()) + (c.abs() + d.abs());
    let doubt =
        (size * extent + (tx.abs() + tz.abs()) + (x.abs() + z.abs())) * half_to_the(18) + half_to_the(56);
    let margin = doubt * (size * per_area.abs());
    let own = [(d * x - b * z) * per_area, (a * z - c * x) * per_area];
    let is_upright = (lean_x.abs() + lean_z.abs()) + (tilt_x.abs() + tilt_z.abs()) == 0.0;
    (is_upright && (margin + own[0] + own[1]).is_finite()).then(|| own.map(|at| [at - margin, at + margin]))
}

struct Upright<'a> {
    tree: &'a WorldTree<'a>,
    piece: Piece,
    stance: &'a Stance,
    area: [[f32; 2]; 2],
    column: &'a mut Column,
}

impl Search for Upright<'_> {
    #[inline(always)]
    fn enter<L: Lanes>(&self, Boxes { low, high, .. }: &Boxes<L>) -> (L::Mask, L) {
        let ([x, z], [_, scale, _, lift]) = (self.area, self.stance.rows[1]);
        let across = low[0].le(L::splat(x[1])) & L::splat(x[0]).le(high[0]);
        let along = low[2].le(L::splat(z[1])) & L::splat(z[0]).le(high[2]);
        let a = flush(flush(low[1] * L::splat(scale)) + L::splat(lift));
        let b = flush(flush(high[1] * L::splat(scale)) + L::splat(lift));
        let is_low_enough = low[1].le(high[1]) & a.min(b).le(L::splat(self.column.bracket.roof.key));
        (across & along & is_low_enough, L::splat(0.0) - a.max(b))
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, own: &Triangles<L>) {
        let (is_near, keys) = self.enter(&Boxes::around(own.corners));
        if (is_near & own.is_solid & keys.le(L::splat(self.bound()))).any() {
            self.column.visit(&self.tree.placed_triangles(self.piece, self.stance, own));
        }
    }

    inline! { fn bound(&self) -> f32 { self.column.bound() } }
}
