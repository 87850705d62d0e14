//! The triangles of a world over a block.

use super::lattice::Area;
use super::source::{Lined, Triangle, widened};
use crate::kernel::lanes::Lanes;
use crate::kernel::search::{Boxes, NOWHERE, Search, Triangles, lanes_of};
use crate::kernel::world_tree::WorldTree;

/// Their order depends only on the ground, and not on which other parts are there or when they came.
pub(super) fn gather(tree: &WorldTree, lattices: &[Lined], area: Area) -> Vec<Triangle> {
    let [low, high] = [area.low, area.high].map(|corner| corner.as_vec2().to_array());
    let mut over = Over { low: low.map(f32::next_down), high: high.map(f32::next_up), found: Vec::new() };
    tree.search_meshes(&mut over);
    let (mut found, mut is_mixed) = (over.found, false);
    is_mixed |= !found.is_empty();
    for lattice in lattices {
        let before = found.len();
        lattice.for_each_triangle(area, |corners| found.push(corners));
        is_mixed |= before > 0;
    }
    if is_mixed {
        found.sort_unstable_by_key(|&corners| bytemuck::must_cast::<_, [u32; 9]>(corners));
    }
    found.into_iter().map(widened).collect()
}

struct Over {
    low: [f32; 2],
    high: [f32; 2],
    found: Vec<[[f32; 3]; 3]>,
}

impl Search for Over {
    #[inline(always)]
    fn enter<L: Lanes>(&self, Boxes { low, high, .. }: &Boxes<L>) -> (L::Mask, L) {
        let across = low[0].le(L::splat(self.high[0])) & L::splat(self.low[0]).le(high[0]);
        let along = low[2].le(L::splat(self.high[1])) & L::splat(self.low[1]).le(high[2]);
        (across & along & low[1].le(high[1]), L::splat(0.0))
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        for lane in lanes_of::<L>(triangles.is_solid & self.enter(&Boxes::around(triangles.corners)).0) {
            self.found.push(triangles.corners.map(|corner| corner.0.map(|along| along.lane(lane))));
        }
    }

    fn bound(&self) -> f32 {
        NOWHERE
    }
}
