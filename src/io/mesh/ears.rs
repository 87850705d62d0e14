//! Ear clipping. The earcut crate drops corners that are in line, and has no bound on its time.

use std::collections::VecDeque;

use glam::DVec2;

use super::point_tree::PointTree;
use crate::base::{Count, Error, Result};

/// Keeps the time linear for any outline. A star of 100,000 thin rays takes a fraction of it.
const STEPS_PER_CORNER: u64 = 4096;

/// Two triangles fewer than the counter-clockwise `outline` has corners, even if it crosses itself.
pub fn clip(outline: &[DVec2]) -> Result<Vec<[usize; 3]>> {
    let count = outline.len();
    let mut ring = Ring {
        outline,
        neighbours: (0..count).map(|k| Some([(k + count - 1) % count, (k + 1) % count])).collect(),
        tree: PointTree::new(outline),
        triangles: Vec::with_capacity(count - 2),
        steps: 0,
    };
    // One round finishes a simple polygon. One that touches itself can take more.
    while ring.clip_round()? {}
    let rest: Vec<_> = ring.corners().collect();
    ring.triangles.extend(rest[1..].windows(2).map(|pair| [rest[0], pair[0], pair[1]]));
    Ok(ring.triangles)
}

struct Ring<'a> {
    outline: &'a [DVec2],
    /// Before and after each corner that is still there.
    neighbours: Vec<Option<[usize; 2]>>,
    tree: PointTree<'a>,
    triangles: Vec<[usize; 3]>,
    steps: u64,
}

impl Ring<'_> {
    fn corners(&self) -> impl Iterator<Item = usize> {
        (0..self.outline.len()).filter(|&corner| self.neighbours[corner].is_some())
    }

    /// Tries each corner, and again whenever it loses a neighbour. Returns whether any was an ear.
    fn clip_round(&mut self) -> Result<bool> {
        let (count, before) = (self.outline.len(), self.triangles.len());
        self.steps += count as u64;
        let mut queue: VecDeque<_> = self.corners().map(|corner| (corner, self.neighbours[corner])).collect();
        // A spike hides the shape around it, so it always goes first.
        queue.make_contiguous().sort_by_key(|&(corner, _)| !self.is_spike(corner));
        while let Some((b, queued_with)) = queue.pop_front()
            && self.triangles.len() + 3 < count
        {
            if self.steps > STEPS_PER_CORNER * count as u64 {
                return Err(Error::too_large(format!(
                    "its {} corners are too tangled to cut; export the mesh as triangles",
                    Count(count)
                )));
            }
            // A corner with a new neighbour waits for its later turn, which keeps the triangles small.
            if let Some([a, c]) = queued_with
                && self.neighbours[b] == queued_with
                && self.is_ear([a, b, c])
            {
                self.triangles.push([a, b, c]);
                self.neighbours[b] = None;
                self.neighbours[a] = self.neighbours[a].map(|[previous, _]| [previous, c]);
                self.neighbours[c] = self.neighbours[c].map(|[_, next]| [a, next]);
                for corner in [a, c] {
                    let entry = (corner, self.neighbours[corner]);
                    if self.is_spike(corner) { queue.push_front(entry) } else { queue.push_back(entry) }
                }
            }
        }
        Ok(self.triangles.len() > before)
    }

    /// The edges into and out of a corner that is still there.
    fn edges(&self, corner: usize) -> Option<[DVec2; 2]> {
        let [a, c] = self.neighbours[corner]?.map(|neighbour| self.outline[neighbour]);
        Some([self.outline[corner] - a, c - self.outline[corner]])
    }

    /// Whether the outline doubles back here, or repeats a point.
    fn is_spike(&self, corner: usize) -> bool {
        self.edges(corner).is_some_and(|[into, out]| into.perp_dot(out) == 0.0 && into.dot(out) <= 0.0)
    }

    fn is_ear(&mut self, triangle: [usize; 3]) -> bool {
        let is_convex = |corner| self.edges(corner).map(|[into, out]| into.perp_dot(out) > 0.0);
        if is_convex(triangle[1]) == Some(false) {
            return self.is_spike(triangle[1]);
        }
        // If the outline enters the triangle at all, it has a corner in there that is not convex.
        let blocks = |corner| is_convex(corner) == Some(false);
        let mut steps = 0;
        let is_blocked =
            self.tree.any_within(triangle.map(|corner| self.outline[corner]), &blocks, &mut steps);
        self.steps += steps;
        !is_blocked
    }
}
