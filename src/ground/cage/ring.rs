//! A quad with the faces around it: all that its part of the limit surface depends on.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use super::INFINITE;
use super::creases::Creases;
use super::topology::Topology;

/// Its own quad is face 0, whose corner 0 is at (0, 0).
pub(super) struct Ring {
    pub topology: Topology,
    pub creases: Creases,
}

/// The vertices that control a bicubic B-spline, row by row. Beyond an infinitely sharp edge there are none.
pub(super) type Grid = [Option<u32>; 16];

impl Ring {
    /// Of the quad that has `corner` at (0, 0), and the numbers that its vertices have in the whole. Rings that are alike
    /// are numbered alike.
    pub fn around(whole: &Topology, creases: &Creases, corner: u32) -> (Self, Vec<u32>) {
        let (own, mut faces, mut corners) = (whole.quad_from(corner), HashSet::new(), Vec::new());
        for start in own {
            let all = whole.corners_at(whole.vertex[start as usize]);
            let forwards = successors(Some(start), |&corner| whole.twin(whole.previous(corner)));
            let backwards =
                successors(Some(start), |&corner| whole.twin(corner).map(|twin| whole.next(twin)));
            let round = forwards.take(all.len()).chain(backwards.take(all.len())).chain(all.iter().copied());
            corners.extend(
                round
                    .filter(|&corner| faces.insert(whole.face_of(corner)))
                    .flat_map(|corner| whole.quad_from(corner)),
            );
        }
        let (vertex, vertices) = renumbered(corners.iter().map(|&corner| whole.vertex[corner as usize]));
        let (edge, edges) = renumbered(corners.iter().map(|&corner| whole.edge[corner as usize]));
        let starts = (0..=corners.len() as u32).step_by(4).collect();
        let topology = Topology::with_edges(vertices.len(), starts, vertex, edge, edges.len());
        let creases =
            creases.cropped(whole, &vertices, &edges, &own.map(|corner| whole.vertex[corner as usize]));
        (Self { topology, creases }, vertices)
    }

    pub fn key(&self) -> Vec<u64> {
        let corners = self.topology.vertex.iter().zip(&self.topology.edge);
        let shape = corners.map(|(&vertex, &edge)| u64::from(vertex) << 32 | u64::from(edge));
        [self.topology.vertex.len() as u64].into_iter().chain(shape).chain(self.creases.key()).collect()
    }
}

/// In the order in which they first appear, and the old number of each.
fn renumbered(numbers: impl Iterator<Item = u32>) -> (Vec<u32>, Vec<u32>) {
    let (mut new, mut old) = (HashMap::new(), Vec::new());
    let number = |own| {
        *new.entry(own).or_insert_with(|| {
            old.push(own);
            old.len() as u32 - 1
        })
    };
    (numbers.map(number).collect(), old)
}

/// Where a point of a [`Grid`] is after some quarter turns.
pub(super) fn turned([column, row]: [usize; 2], turns: usize) -> usize {
    if turns == 0 { 4 * row + column } else { turned([3 - row, column], turns - 1) }
}

/// The control points of the quad that has `corner` at (0, 0), if its surface is one B-spline.
pub(super) fn regular_grid(quads: &Topology, creases: &Creases, corner: u32) -> Option<Grid> {
    let across = |corner: u32| quads.twin(corner).filter(|_| creases.at(quads.spoke(corner)) < INFINITE);
    let (mut grid, at) = ([None; 16], |corner: u32| quads.vertex[corner as usize]);
    for (turns, corner) in quads.quad_from(corner).into_iter().enumerate() {
        let (vertex, ahead, behind) = (at(corner), across(corner), across(quads.previous(corner)));
        let (rule, spokes) = (creases.rule(quads, vertex), quads.spokes_at(vertex));
        let diagonal = ahead.and_then(|twin| across(quads.next(twin)));
        let is_regular = match (ahead, behind) {
            (None, None) => rule.smooth + rule.crease == 0.0,
            (Some(_), None) => rule.crease == 1.0 && diagonal.is_none(),
            (None, Some(twin)) => rule.crease == 1.0 && across(quads.previous(twin)).is_none(),
            (Some(_), Some(_)) => {
                rule.smooth == 1.0
                    && spokes.len() == 4
                    && spokes.iter().all(|&spoke| creases.at(spoke) == 0.0)
            }
        };
        if !is_regular || !creases.is_settled(quads, vertex) {
            return None;
        }
        grid[turned([1, 1], turns)] = Some(vertex);
        grid[turned([1, 0], turns)] = ahead.map(|twin| at(quads.next(quads.next(twin))));
        grid[turned([2, 0], turns)] = ahead.map(|twin| at(quads.previous(twin)));
        grid[turned([0, 0], turns)] = diagonal.map(|twin| at(quads.previous(twin)));
    }
    Some(grid)
}
