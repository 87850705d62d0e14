//! The rules at vertices of any valence and sharpness, written out as weights.

use std::f64::consts::{PI, TAU};

use libm::{cos, sin};

use super::Lattice;
use super::creases::VertexRule;
use super::topology::{Fan, Topology};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Term {
    pub point: u32,
    pub weight: f32,
}

/// Each stencil's first term is its anchor. The others weigh the differences from it, so a constant comes back exact.
#[derive(Clone)]
pub(crate) struct Stencils {
    pub starts: Vec<u32>,
    pub terms: Vec<Term>,
}

/// A smaller weight changes nothing that f32 can hold, and its products could be subnormal.
pub(super) fn significant(weight: f64) -> f32 {
    if weight.abs() < 1e-9 { 0.0 } else { weight as f32 }
}

impl Default for Stencils {
    fn default() -> Self {
        Self { starts: vec![0], terms: Vec::new() }
    }
}

impl Stencils {
    /// With room for so many that are of about the usual length.
    pub(super) fn with_capacity(count: usize) -> Self {
        let mut stencils = Self::default();
        stencils.starts.reserve(count);
        stencils.terms.reserve(9 * count);
        stencils
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[Term] {
        &self.terms[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub(super) fn push(&mut self, anchor: u32, terms: impl IntoIterator<Item = (u32, f64)>) {
        self.terms.push(Term { point: anchor, weight: 0.0 });
        terms.into_iter().for_each(|(point, weight)| {
            self.terms
                .extend(Some(Term { point, weight: significant(weight) }).filter(|term| term.weight != 0.0));
        });
        self.starts.push(self.terms.len() as u32);
    }

    /// A vertex's next position, from `smooth` terms and from the far ends of its crease.
    fn push_ruled(
        &mut self,
        vertex: u32,
        rule: &VertexRule,
        smooth: impl Iterator<Item = (u32, f64)>,
        crease_weight: f64,
        neighbour: impl Fn(u32) -> u32,
    ) {
        let smooth = smooth.map(|(point, weight)| (point, rule.smooth * weight));
        let crease = rule.crease_spokes.iter().filter(|_| rule.crease > 0.0);
        self.push(vertex, smooth.chain(crease.map(|&spoke| (neighbour(spoke), rule.crease * crease_weight))));
    }

    /// (F + 2R + (n − 3)P) / n, where the face points have been computed and start at `face_points`.
    pub(super) fn push_polygon_vertex(
        &mut self,
        cage: &Topology,
        vertex: u32,
        rule: &VertexRule,
        face_points: u32,
    ) {
        let weight = 1.0 / (cage.spokes_at(vertex).len() as f64).powi(2);
        let ends = cage.spokes_at(vertex).iter().map(|&spoke| cage.far_end(spoke));
        let faces = cage.corners_at(vertex).iter().map(|&corner| face_points + cage.face_of(corner));
        let smooth = ends.chain(faces).map(|point| (point, weight));
        self.push_ruled(vertex, rule, smooth, 1.0 / 8.0, |spoke| cage.far_end(spoke));
    }

    /// The same among quads, with the face points expanded.
    pub(super) fn push_quad_vertex(&mut self, star: Star, rule: &VertexRule) {
        let share = 1.0 / (star.valence() * star.valence());
        self.push_ruled(star.vertex, rule, star.ring(1.5 * share, 0.25 * share), 1.0 / 8.0, |spoke| {
            star.end(spoke)
        });
    }

    /// Three stencils: the limit position, and two tangents whose cross product is the limit normal.
    pub(super) fn push_limit(&mut self, star: Star, rule: &VertexRule) {
        let share = 1.0 / (star.valence() * (star.valence() + 5.0));
        self.push_ruled(star.vertex, rule, star.ring(4.0 * share, share), 1.0 / 6.0, |spoke| star.end(spoke));

        let Fan { corners, is_closed } = star.quads.fan(star.vertex);
        let (faces, n) = (corners.len(), corners.len() as f64);
        let end = |k: usize| match corners.get(k) {
            Some(&corner) => star.end(star.quads.spoke(corner)),
            None => star.lattice.line(corners[k - 1], 1).at(0),
        };
        let diagonal = |k: usize| star.diagonal(corners[k]);
        match (is_closed, faces) {
            (_, 0) => (0..2).for_each(|_| self.push(star.vertex, [])),
            // Too few faces for a tangent plane of their own: take that of the first.
            (true, 1 | 2) | (false, 1) => (0..2).for_each(|k| self.push(star.vertex, [(end(k), 1.0)])),
            // The general case below, without its trigonometry.
            (true, 4) => {
                for turn in 0..2 {
                    let ends = [(end(turn), 4.0), (end(turn + 2), -4.0)];
                    self.push(
                        star.vertex,
                        ends.into_iter()
                            .chain((0..4).map(|k| (diagonal((k + turn) % 4), [1.0, -1.0, -1.0, 1.0][k]))),
                    );
                }
            }
            (true, _) => {
                let angle = TAU / n;
                let along_edges = 1.0 + cos(angle) + cos(angle / 2.0) * (2.0 * (9.0 + cos(angle))).sqrt();
                for wave in [cos, sin] {
                    let at = |k: usize| wave(k as f64 * angle);
                    let terms = |k| [(end(k), along_edges * at(k)), (diagonal(k), at(k) + at(k + 1))];
                    self.push(star.vertex, (0..faces).flat_map(terms));
                }
            }
            (false, _) => {
                self.push(star.vertex, [(end(0), 1.0), (end(faces), -1.0)]);
                let (angle, at) = (PI / n, |k: usize| sin(k as f64 * PI / n));
                let rim = -(1.0 + cos(angle)) / sin(angle) * (1.0 + 2.0 * cos(angle));
                let ends = (0..=faces).map(|k| (end(k), if k % faces == 0 { rim } else { 4.0 * at(k) }));
                self.push(star.vertex, ends.chain((0..faces).map(|k| (diagonal(k), at(k) + at(k + 1)))));
            }
        }
    }
}

/// A base vertex and its nearest points in a lattice.
#[derive(Clone, Copy)]
pub(super) struct Star<'a> {
    pub quads: &'a Topology,
    pub lattice: Lattice<'a>,
    pub vertex: u32,
}

impl Star<'_> {
    fn valence(self) -> f64 {
        self.quads.spokes_at(self.vertex).len() as f64
    }

    fn end(self, spoke: u32) -> u32 {
        match self.lattice.cells {
            1 => self.quads.far_end(spoke),
            cells => self.lattice.edge_start(spoke / 2) + spoke % 2 * (cells - 2),
        }
    }

    /// The point across a corner's first cell.
    fn diagonal(self, corner: u32) -> u32 {
        match self.lattice.cells - 1 {
            0 => self.quads.vertex[corner as usize ^ 2],
            row => {
                self.lattice.patch_start(corner / 4) + (row - 1) * [0, 1, row + 1, row][corner as usize % 4]
            }
        }
    }

    /// The points along each edge and across each face, with their weights.
    fn ring(self, along: f64, across: f64) -> impl Iterator<Item = (u32, f64)> {
        let ends = self.quads.spokes_at(self.vertex).iter().map(move |&spoke| (self.end(spoke), along));
        let corners = self.quads.corners_at(self.vertex).iter();
        ends.chain(corners.map(move |&corner| (self.diagonal(corner), across)))
    }
}
