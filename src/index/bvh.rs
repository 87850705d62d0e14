//! A packed bounding volume hierarchy over a mesh.

use bytemuck::{Pod, Zeroable};

use super::bins::Bins;
use super::order::spatial_order;
use super::slabs::Slabs;
use super::{EMPTY, FAN, Row, merged};
use crate::base::huge_pages;
use crate::ground::TriMesh;

/// The boxes of a node's children: for x, y and z, their low and high ends.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Branch(pub [[Row; 2]; 3]);

/// The last leaf is filled up with copies of its last triangle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Leaf {
    /// For each corner, its x, y and z.
    pub corners: [[Row; 3]; 3],
    pub triangles: [u32; FAN],
}

/// Every node but the last of its level is full, so the children of node n are 8n to 8n + 7 of the level below.
#[derive(Clone)]
pub(crate) struct Bvh {
    pub leaves: Vec<Leaf>,
    /// Level after level, from the leaves' parents to the root.
    pub branches: Vec<Branch>,
    /// Where each level starts in `branches`.
    pub starts: Vec<u32>,
    /// The low and the high corner of the root.
    pub bounds: [[f32; 3]; 2],
    pub slabs: Slabs,
    pub bins: Bins,
}

impl Bvh {
    pub fn new(mesh: &TriMesh) -> Self {
        let order = spatial_order(mesh);
        let mut leaves = huge_pages::filled(Leaf::zeroed(), order.len().div_ceil(FAN));
        for (leaf, triangles) in leaves.iter_mut().zip(order.chunks(FAN)) {
            leaf.triangles = std::array::from_fn(|lane| triangles[lane.min(triangles.len() - 1)]);
        }

        let (mut starts, mut total, mut nodes) = (Vec::new(), 0, leaves.len());
        while nodes > 1 || starts.is_empty() {
            nodes = nodes.div_ceil(FAN);
            starts.push(total as u32);
            total += nodes;
        }
        let branches = huge_pages::filled(Branch([EMPTY.map(|end| [end; FAN]); 3]), total);
        let (bounds, slabs, bins) = Default::default();
        let mut bvh = Self { leaves, branches, starts, bounds, slabs, bins };
        bvh.refit(mesh);
        (bvh.slabs, bvh.bins) = (Slabs::new(&bvh), Bins::new(&bvh));
        bvh
    }

    /// A leaf's range along x and along z.
    pub fn outline(&self, leaf: usize) -> [[f32; 2]; 2] {
        let [x, _, z] = &self.branches[leaf / FAN].0;
        [[x[0][leaf % FAN], x[1][leaf % FAN]], [z[0][leaf % FAN], z[1][leaf % FAN]]]
    }

    /// Follows the vertices to new positions, keeping the order of the triangles and dropping slabs and bins.
    pub fn refit(&mut self, mesh: &TriMesh) {
        (self.slabs, self.bins) = Default::default();
        for (number, leaf) in self.leaves.iter_mut().enumerate() {
            for lane in 0..FAN {
                for (rows, corner) in leaf.corners.iter_mut().zip(mesh.corners(leaf.triangles[lane])) {
                    (rows[0][lane], rows[1][lane], rows[2][lane]) = corner.into();
                }
            }
            for (axis, [lows, highs]) in self.branches[number / FAN].0.iter_mut().enumerate() {
                let [a, b, c] = [0, 1, 2].map(|corner| &leaf.corners[corner][axis]);
                let low = std::array::from_fn(|lane| a[lane].min(b[lane]).min(c[lane]));
                let high = std::array::from_fn(|lane| a[lane].max(b[lane]).max(c[lane]));
                [lows[number % FAN], highs[number % FAN]] = merged(&low, &high);
            }
        }
        for level in self.starts.windows(2) {
            let (children, parents) = self.branches.split_at_mut(level[1] as usize);
            for (number, child) in children[level[0] as usize..].iter().enumerate() {
                for ([lows, highs], [low, high]) in parents[number / FAN].0.iter_mut().zip(&child.0) {
                    [lows[number % FAN], highs[number % FAN]] = merged(low, high);
                }
            }
        }
        let ranges = self.branches[self.branches.len() - 1].0.map(|[low, high]| merged(&low, &high));
        self.bounds = [0, 1].map(|end| ranges.map(|range| range[end]));
    }
}
