//! Tighter bounds for long slivers that run askew, whose boxes are nearly empty and all overlap.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::Row;
use super::bvh::{Bvh, Child, Triangle};

/// A node gets slabs when its triangles' boxes, seen from above, cover its own this many times over.
const CROWDED: f32 = 12.0;

/// For each child, a strip seen from above: `low <= normal · [x, z] <= high`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Slab {
    pub normal: [Row; 2],
    pub range: [Row; 2],
}

/// The branches that need a slab, each with its own.
pub(super) fn slabs(bvh: &Bvh) -> Vec<(usize, Slab)> {
    let mut slabs = Vec::new();
    survey(bvh, Child::ROOT, &mut slabs);
    slabs
}

/// Returns a node's wasted area and its slots.
fn survey(bvh: &Bvh, node: Child, slabs: &mut Vec<(usize, Slab)>) -> (f32, Range<usize>) {
    if node.is_leaf() {
        return (bvh.triangles[node.slots()].iter().map(wasted_area).sum(), node.slots());
    }
    let branch = &bvh.branches[node.place()];
    let (mut wasted, mut runs, count) = (0.0, [const { 0..0 }; super::FAN], branch.count as usize);
    for (run, &child) in runs.iter_mut().zip(&branch.children[..count]) {
        let (own, slots) = survey(bvh, child, slabs);
        (wasted, *run) = (wasted + own, slots);
    }
    let size = branch.whole().size();
    if wasted > CROWDED * size.x * size.z {
        slabs.push((node.place(), Slab::around(runs[..count].iter().map(|run| &bvh.triangles[run.clone()]))));
    }
    (wasted, runs[0].start..runs[count - 1].end)
}

impl Slab {
    fn around<'a>(children: impl Iterator<Item = &'a [Triangle]>) -> Self {
        let mut slab = Self::zeroed();
        for (child, triangles) in children.enumerate() {
            let [a, b, c] = corners(&triangles[triangles.len() / 2]);
            let longest = [b - a, c - b, a - c].into_iter().max_by(|p, q| p.length().total_cmp(&q.length()));
            let normal = longest.unwrap_or_default().perp().normalize_or_zero();

            let (mut low, mut high, mut largest) = (f64::MAX, f64::MIN, DVec2::ZERO);
            for corner in triangles.iter().flat_map(corners) {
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
fn corners(triangle: &Triangle) -> [Vec2; 3] {
    triangle.from_above.map(Vec2::from)
}

/// How much more its box covers than that of a right triangle of the same area would.
#[inline]
fn wasted_area(triangle: &Triangle) -> f32 {
    let [a, b, c] = corners(triangle);
    (a.max(b).max(c) - a.min(b).min(c)).element_product() - (b - a).perp_dot(c - a).abs()
}
