//! Tighter bounds for long slivers that run askew, whose boxes are nearly empty and all overlap.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::bvh::{Bvh, Leaf};
use super::{FAN, Row};

/// A node gets slabs when its triangles' boxes, seen from above, cover its own this many times over.
const CROWDED: f32 = 4.0;

/// For each child, a strip seen from above: `low <= normal · [x, z] <= high`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Slab {
    pub normal: [Row; 2],
    pub range: [Row; 2],
}

#[derive(Clone, Default)]
pub(crate) struct Slabs {
    /// For each branch, the number of its slab counted from 1, or 0. Empty if no branch has one.
    pub numbers: Vec<u32>,
    pub slabs: Vec<Slab>,
}

impl Slabs {
    pub fn new(bvh: &Bvh) -> Self {
        let (mut numbers, mut slabs) = (Vec::new(), Vec::new());
        let mut wasted: Vec<f32> = bvh.leaves.iter().map(wasted_area).collect();
        for (level, &start) in (0..).zip(&bvh.starts) {
            wasted = wasted.chunks(FAN).map(|children| children.iter().sum()).collect();
            let leaves_in_child = FAN.pow(level);
            for (node, leaves) in bvh.leaves.chunks(FAN * leaves_in_child).enumerate() {
                let [x, _, z] = bvh.branches[start as usize + node]
                    .0
                    .each_ref()
                    .map(|[low, high]| super::merged(low, high));
                let is_crowded = wasted[node] > CROWDED * (x[1] - x[0]) * (z[1] - z[0]);
                slabs.extend(is_crowded.then(|| Slab::around(leaves.chunks(leaves_in_child))));
                numbers.push(if is_crowded { slabs.len() as u32 } else { 0 });
            }
        }
        if slabs.is_empty() { Self::default() } else { Self { numbers, slabs } }
    }

    #[inline(always)]
    pub fn of(&self, branch: usize) -> Option<&Slab> {
        self.slabs.get((*self.numbers.get(branch)? as usize).checked_sub(1)?)
    }
}

impl Slab {
    fn around<'a>(children: impl Iterator<Item = &'a [Leaf]>) -> Self {
        let mut slab = Self::zeroed();
        for (child, leaves) in children.enumerate() {
            let [a, b, c] = corners(&leaves[leaves.len() / 2], FAN / 2);
            let longest = [b - a, c - b, a - c].into_iter().max_by(|p, q| p.length().total_cmp(&q.length()));
            let normal = longest.unwrap_or_default().perp().normalize_or_zero();

            let (mut low, mut high, mut largest) = (f64::MAX, f64::MIN, DVec2::ZERO);
            for corner in leaves.iter().flat_map(|leaf| (0..FAN).flat_map(move |lane| corners(leaf, lane))) {
                let across = normal.as_dvec2().dot(corner.as_dvec2());
                (low, high, largest) =
                    (low.min(across), high.max(across), largest.max(corner.abs().as_dvec2()));
            }
            // Room for a search's own rounding, and for the slack with which a triangle covers a point.
            let margin = (largest.element_sum() + 4.0 * (high - low)) / f64::from(1 << 20) + 1e-9;
            (slab.normal[0][child], slab.normal[1][child]) = normal.into();
            (slab.range[0][child], slab.range[1][child]) = ((low - margin) as f32, (high + margin) as f32);
        }
        slab
    }
}

/// Seen from above.
#[inline]
fn corners(leaf: &Leaf, lane: usize) -> [Vec2; 3] {
    let corner = |k: usize| Vec2::new(leaf.corners[k][0][lane], leaf.corners[k][2][lane]);
    [corner(0), corner(1), corner(2)]
}

/// How much more the triangles' boxes cover than those of right triangles of the same area would.
fn wasted_area(leaf: &Leaf) -> f32 {
    let wasted = |lane| {
        let [a, b, c] = corners(leaf, lane);
        (a.max(b).max(c) - a.min(b).min(c)).element_product() - (b - a).perp_dot(c - a).abs()
    };
    (0..FAN).map(wasted).sum()
}
