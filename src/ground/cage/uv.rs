//! UVs, refined as the positions of a second cage that is cut open along the seams.

use super::creases::{Creases, Ghost, is_semi_sharp};
use super::topology::Topology;
use super::{Boundary, Cage, INFINITE, LinearUvs, Patches, Plan};
use crate::base::Result;

impl Cage {
    /// The plan for the UVs, and their values as points. Its quads are in the order of the positions' quads.
    pub(crate) fn uv_plan(&self, levels: u32) -> Option<(Plan, Vec<[f32; 3]>)> {
        let (cage, creases) = self.opened()?;
        Some((Plan::with_creases(&cage, creases(&cage), levels), cage.positions))
    }

    /// The same for their limit.
    pub(crate) fn uv_patches(&self) -> Option<(Result<Patches>, Vec<[f32; 3]>)> {
        let (cage, creases) = self.opened()?;
        Some((Patches::with_creases(&cage, || creases(&cage)), cage.positions))
    }

    /// The second cage, and the way to its creases.
    fn opened(&self) -> Option<(Self, impl Fn(&Self) -> Creases)> {
        let (uvs, indices) = self.uvs.as_ref()?;
        // One value for each distinct UV index at each vertex.
        let (mut points, mut value_of, mut first_value) = (Vec::new(), vec![0; indices.len()], vec![0]);
        for vertex in self.topology.vertices() {
            let mut corners = self.topology.corners_at(vertex).to_vec();
            corners.sort_by_key(|&corner| indices[corner as usize]);
            for alike in corners.chunk_by(|&a, &b| indices[a as usize] == indices[b as usize]) {
                alike.iter().for_each(|&corner| value_of[corner as usize] = points.len() as u32);
                let [u, v] = uvs[indices[alike[0] as usize] as usize];
                points.push([u, v, 0.0]);
            }
            first_value.push(points.len() as u32);
        }

        let opened = self.topology.with_vertices(points.len(), value_of);
        let seams = Seams { cage: self, creases: Creases::of(self), opened: &opened };
        let (mut corners, mut ghosts) = (Vec::new(), Vec::new());
        for (vertex, range) in (0..).zip(first_value.windows(2)) {
            let values: Vec<_> = (range[0]..range[1]).collect();
            for (&value, (sharpness, haunting)) in values.iter().zip(seams.sharpness_at(vertex, &values)) {
                corners.push((value, sharpness));
                ghosts.push(haunting);
            }
        }
        let creases = opened.edges.iter().map(|edge| (edge.ends, seams.sharpness_along(edge.sides[0])));
        let (creases, is_hole, crease_method) = (creases.collect(), self.is_hole.clone(), self.crease_method);
        let cage = Cage {
            creases,
            corners,
            is_hole,
            crease_method,
            smooth_triangles: self.smooth_triangles,
            boundary: Boundary::EdgeOnly,
            ..Cage::plain(points, opened)
        };
        let creases = move |cage: &Self| match self.linear_uvs {
            LinearUvs::All => Creases::linear(&cage.topology),
            _ => Creases::of(cage).with_ghosts(ghosts.clone()),
        };
        Some((cage, creases))
    }
}

struct Seams<'a> {
    cage: &'a Cage,
    creases: Creases,
    opened: &'a Topology,
}

/// The faces at a vertex that have one UV value.
struct Span {
    faces: usize,
    /// Whether they are in several runs, or have an infinitely sharp edge between them.
    is_broken: bool,
    /// The cage's semi-sharp edges between them.
    semi_sharp: Vec<u32>,
}

impl Seams<'_> {
    fn sharpness_along(&self, corner: u32) -> f64 {
        self.creases.at(self.cage.topology.spoke(corner))
    }

    /// The sharpness and the ghosts of each of the UV values at a vertex.
    fn sharpness_at(&self, vertex: u32, values: &[u32]) -> Vec<(f64, Vec<Ghost>)> {
        let (topology, rule) = (&self.cage.topology, self.cage.linear_uvs);
        let (own, spokes) = (self.creases.vertices[vertex as usize], topology.spokes_at(vertex));
        let on_boundary = spokes.iter().any(|&spoke| topology.edge_of(spoke).faces == 1);
        let on_seam = values.len() != 1 || self.opened.spokes_at(values[0]).len() != spokes.len();
        let spans: Vec<_> = values.iter().map(|&value| self.span(value)).collect();

        let (plus1, plus2) = (rule >= LinearUvs::CornersPlus1, rule >= LinearUvs::CornersPlus2);
        let seam_pins_all = match spans.len() {
            _ if !topology.is_manifold_at(vertex) => true,
            1 => plus2 && !on_boundary,
            2 => spans.iter().any(|span| (plus1 && span.is_broken) || (plus2 && span.faces == 1)),
            _ => plus1,
        };
        let pins_all =
            (on_seam && seam_pins_all) || (rule >= LinearUvs::Boundaries && (on_boundary || on_seam));
        let one = |(k, span): (usize, &Span)| {
            let is_pinned = pins_all
                || (on_seam && span.is_broken)
                || (span.faces == 1 && rule >= LinearUvs::CornersOnly);
            // Of two values, one without creases of its own is held for as long as the other is.
            let leader = (plus1 && spans.len() == 2 && span.semi_sharp.is_empty()).then(|| &spans[1 - k]);
            let elsewhere = spokes.iter().filter(|&&spoke| !span.semi_sharp.contains(&spoke));
            let ghosts = elsewhere.map(|&spoke| Ghost {
                sharpness: self.creases.at(spoke),
                pins: leader.is_some_and(|leader| leader.semi_sharp.contains(&spoke)),
            });
            (
                if is_pinned { INFINITE } else { own },
                ghosts.filter(|ghost| is_semi_sharp(ghost.sharpness)).collect(),
            )
        };
        spans.iter().enumerate().map(one).collect()
    }

    fn span(&self, value: u32) -> Span {
        let corners = self.opened.corners_at(value);
        let inner = corners.iter().copied().filter(|&corner| self.opened.twin(corner).is_some());
        let has_wall = inner.clone().any(|corner| self.sharpness_along(corner) >= INFINITE);
        let semi_sharp = inner.filter(|&corner| is_semi_sharp(self.sharpness_along(corner)));
        Span {
            faces: corners.len(),
            is_broken: has_wall || !self.opened.is_manifold_at(value),
            semi_sharp: semi_sharp.map(|corner| self.cage.topology.spoke(corner)).collect(),
        }
    }
}
