//! Catmull–Clark in f64, straight from the rules: every level is an explicit mesh.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::ROUNDING;
use crate::ground::cage::{Boundary, Cage, CreaseMethod, INFINITE, SMOOTH_TRIANGLE};

/// A polygon mesh at some level. Its faces are in the order of [`Refiner::quads`](crate::Refiner::quads).
#[derive(Clone)]
pub(crate) struct Mesh {
    pub points: Vec<DVec3>,
    sharpness: Vec<f64>,
    edges: Vec<Edge>,
    /// Face by face.
    corners: Vec<Corner>,
    face_sizes: Vec<u16>,
    method: CreaseMethod,
    smooth_triangles: bool,
    /// How far an f32 position may be from the one here: see `docs/exactness.md`.
    pub bound: f64,
    bound_of_step: f64,
}

#[derive(Clone, Copy)]
struct Edge {
    ends: [u32; 2],
    sharpness: f64,
}

/// A vertex of a face, and the edge from it to the next.
#[derive(Clone, Copy)]
struct Corner {
    vertex: u32,
    edge: u32,
}

/// The edges and faces around one vertex, summed.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub valence: f64,
    pub ends: DVec3,
    pub sharp: u32,
    pub sharp_ends: DVec3,
}

impl Mesh {
    pub fn new(cage: &Cage, positions: &[[f32; 3]]) -> Self {
        let (mut edges, mut corners, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        // For each edge, the faces that use it and the vertex from which each does.
        let mut uses: Vec<Vec<(usize, u32)>> = Vec::new();
        for (number, face) in cage.faces().enumerate() {
            for (k, &vertex) in face.iter().enumerate() {
                let next = face[(k + 1) % face.len()];
                let known =
                    numbers.get(&[next, vertex]).or(numbers.get(&[vertex, next])).filter(|_| next != vertex);
                let edge = known.copied().unwrap_or(edges.len());
                if edge == edges.len() {
                    numbers.insert([vertex, next], edge);
                    edges.push(Edge { ends: [vertex, next], sharpness: 0.0 });
                    uses.push(Vec::new());
                }
                uses[edge].push((number, vertex));
                corners.push(Corner { vertex, edge: edge as u32 });
            }
        }
        for &([a, b], sharpness) in &cage.creases {
            edges[*numbers.get(&[a, b]).unwrap_or_else(|| &numbers[&[b, a]])].sharpness = sharpness;
        }
        let mut sharpness = vec![0.0; positions.len()];
        cage.corners.iter().for_each(|&(vertex, value)| sharpness[vertex as usize] = value);

        let points: Vec<_> = positions.iter().map(|&position| Vec3::from(position).as_dvec3()).collect();
        let face_sizes = cage.faces().map(|face| face.len() as u16).collect();
        let (method, smooth_triangles) = (cage.crease_method, cage.smooth_triangles);
        let mut mesh = Self {
            points,
            sharpness,
            edges,
            corners,
            face_sizes,
            method,
            smooth_triangles,
            bound: 0.0,
            bound_of_step: 0.0,
        };
        mesh.sharpen_irregular_parts(&uses, cage.boundary);

        let valences = mesh.sums(|edge, _| edge.sharpness).into_iter().map(|sums| sums.valence);
        let valence = valences.chain(mesh.face_sizes.iter().map(|&size| size.into())).fold(4.0, f64::max);
        let reach = mesh.points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
        mesh.bound_of_step = (4.0 * valence + 12.0) * ROUNDING * reach + 4.0 * f64::from(crate::base::TINY);
        mesh.bound = mesh.bound_of_step;
        mesh
    }

    /// Boundaries and whatever is not manifold.
    fn sharpen_irregular_parts(&mut self, uses: &[Vec<(usize, u32)>], boundary: Boundary) {
        let mut edges_at = vec![Vec::new(); self.points.len()];
        let mut faces_at = vec![0; self.points.len()];
        self.corners.iter().for_each(|corner| faces_at[corner.vertex as usize] += 1);
        let is_interior = |edge: usize| matches!(uses[edge][..], [a, b] if a.0 != b.0 && a.1 != b.1);
        for (number, edge) in self.edges.iter_mut().enumerate() {
            edge.ends.iter().for_each(|&end| edges_at[end as usize].push(number));
            if !is_interior(number) {
                edge.sharpness = INFINITE;
            }
        }
        // Each corner joins two edges at its vertex. At a manifold vertex that links them all.
        let mut links = vec![Vec::new(); self.points.len()];
        for face in self.faces() {
            for (k, corner) in face.iter().enumerate() {
                links[corner.vertex as usize]
                    .push([corner.edge, face[(k + face.len() - 1) % face.len()].edge]);
            }
        }
        for (vertex, edges) in edges_at.iter().enumerate() {
            let is_plain = |&edge: &usize| {
                is_interior(edge)
                    || (uses[edge].len() == 1 && self.edges[edge].ends[0] != self.edges[edge].ends[1])
            };
            let is_pinned = if edges.iter().all(is_plain) && is_one_chain(&links[vertex]) {
                faces_at[vertex] == 1 && boundary == Boundary::EdgeAndCorner
            } else {
                let infinite = edges.iter().filter(|&&edge| self.edges[edge].sharpness >= INFINITE).count();
                !(infinite == 2 && faces_at[vertex] > edges.len())
            };
            if is_pinned {
                self.sharpness[vertex] = INFINITE;
            }
        }
    }

    fn faces(&self) -> impl Iterator<Item = &[Corner]> {
        let mut rest = &self.corners[..];
        self.face_sizes.iter().filter_map(move |&size| rest.split_off(..usize::from(size)))
    }

    /// The faces after a step, those of holes included.
    pub fn quads(&self) -> impl Iterator<Item = [u32; 4]> {
        self.corners.as_chunks::<4>().0.iter().map(|quad| quad.map(|corner| corner.vertex))
    }

    /// Some of its quads, each from the corner given. What is on the rim of the part no longer refines rightly.
    pub(super) fn part(&self, corners: &[usize]) -> Self {
        let (mut vertices, mut edges, mut part) =
            (HashMap::new(), HashMap::new(), Self { face_sizes: vec![4; corners.len()], ..self.emptied() });
        for corner in corners
            .iter()
            .flat_map(|first| (0..4).map(move |k| self.corners[first / 4 * 4 + (first + k) % 4]))
        {
            let mut vertex = |old: u32| {
                *vertices.entry(old).or_insert_with(|| {
                    part.points.push(self.points[old as usize]);
                    part.sharpness.push(self.sharpness[old as usize]);
                    part.points.len() as u32 - 1
                })
            };
            let (own, Edge { ends, sharpness }) = (vertex(corner.vertex), self.edges[corner.edge as usize]);
            let ends = ends.map(vertex);
            let edge = *edges.entry(corner.edge).or_insert_with(|| {
                part.edges.push(Edge { ends, sharpness });
                part.edges.len() as u32 - 1
            });
            part.corners.push(Corner { vertex: own, edge });
        }
        part
    }

    fn emptied(&self) -> Self {
        let (points, sharpness, edges, corners, face_sizes) = Default::default();
        Self { points, sharpness, edges, corners, face_sizes, ..*self }
    }

    pub(super) fn vertex_at(&self, corner: usize) -> usize {
        self.corners[corner].vertex as usize
    }

    /// Whether a corner's vertex, or the edge that leaves it, has any sharpness.
    pub(super) fn is_sharp_at(&self, corner: usize) -> bool {
        self.is_corner(self.vertex_at(corner))
            || self.edges[self.corners[corner].edge as usize].sharpness > 0.0
    }

    pub(super) fn edge_at(&self, corner: usize) -> u32 {
        self.corners[corner].edge
    }

    pub(super) fn is_corner(&self, vertex: usize) -> bool {
        self.sharpness[vertex] > 0.0
    }

    pub(super) fn limit_sums(&self) -> (Vec<Sums>, f64) {
        (self.sums(|edge, _| edge.sharpness), self.bound + self.bound_of_step)
    }

    /// `sharpness(edge, end)` is that of the edge as seen from one of its ends.
    fn sums(&self, sharpness: impl Fn(&Edge, u32) -> f64) -> Vec<Sums> {
        let mut all = vec![Sums::default(); self.points.len()];
        for edge in &self.edges {
            for [near, far] in [edge.ends, [edge.ends[1], edge.ends[0]]] {
                let (sums, far) = (&mut all[near as usize], self.points[far as usize]);
                sums.valence += 1.0;
                sums.ends += far;
                if sharpness(edge, near) > 0.0 {
                    sums.sharp += 1;
                    sums.sharp_ends += far;
                }
            }
        }
        all
    }

    /// One step.
    pub fn refined(self) -> Self {
        let at = |vertex: u32| self.points[vertex as usize];
        let centre =
            |face: &[Corner]| face.iter().map(|corner| at(corner.vertex)).sum::<DVec3>() / face.len() as f64;
        let face_points: Vec<_> = self.faces().map(centre).collect();
        let (mut around_vertex, mut around_edge) =
            (vec![DVec3::ZERO; self.points.len()], vec![DVec3::ZERO; self.edges.len()]);
        let mut pull = vec![0.0; self.edges.len()];
        for (face, &point) in self.faces().zip(&face_points) {
            for corner in face {
                pull[corner.edge as usize] +=
                    if self.smooth_triangles && face.len() == 3 { SMOOTH_TRIANGLE } else { 0.25 };
                around_vertex[corner.vertex as usize] += point;
                around_edge[corner.edge as usize] += point;
            }
        }

        let mut semi_sharp = vec![Mean::default(); self.points.len()];
        for edge in self.edges.iter().filter(|edge| edge.sharpness > 0.0 && edge.sharpness < INFINITE) {
            edge.ends.iter().for_each(|&end| semi_sharp[end as usize].add(edge.sharpness));
        }
        let half_sharpness = |edge: &Edge, end: u32| {
            let Mean { sum, count } = semi_sharp[end as usize];
            let is_blended = self.method == CreaseMethod::Chaikin && count > 1.0 && edge.sharpness > 0.0;
            decay(edge.sharpness, is_blended.then(|| (sum - edge.sharpness) / (count - 1.0)))
        };
        let sharpness: Vec<_> = self.sharpness.iter().map(|&sharpness| decay(sharpness, None)).collect();

        let mut faded = vec![Mean::default(); self.points.len()];
        for (edge, end) in self.edges.iter().flat_map(|edge| edge.ends.map(|end| (edge, end))) {
            faded[end as usize].add_if_faded(edge.sharpness, half_sharpness(edge, end));
        }
        let (before, after) = (self.sums(|edge, _| edge.sharpness), self.sums(half_sharpness));
        let vertex_points = self.points.iter().enumerate().map(|(vertex, &old)| {
            let by_rule = |sums: Sums, own_sharpness: f64| match sums.sharp {
                _ if own_sharpness > 0.0 => old,
                0 | 1 => {
                    let n = sums.valence;
                    let (faces, midpoints) = (around_vertex[vertex] / n, (old + sums.ends / n) / 2.0);
                    (faces + 2.0 * midpoints + (n - 3.0) * old) / n
                }
                2 => (6.0 * old + sums.sharp_ends) / 8.0,
                _ => old,
            };
            let mut faded = faded[vertex];
            faded.add_if_faded(self.sharpness[vertex], sharpness[vertex]);
            let share = (faded.sum / faded.count.max(1.0)).min(1.0);
            by_rule(after[vertex], sharpness[vertex])
                .lerp(by_rule(before[vertex], self.sharpness[vertex]), share)
        });
        let edge_points = self.edges.iter().zip(around_edge).zip(pull).map(|((edge, faces), pull)| {
            let ends = at(edge.ends[0]) + at(edge.ends[1]);
            let stays_sharp = edge.ends.iter().all(|&end| half_sharpness(edge, end) > 0.0);
            if stays_sharp {
                ends / 2.0
            } else {
                (ends / 2.0).lerp(faces / 2.0, pull).lerp(ends / 2.0, edge.sharpness)
            }
        });
        let points: Vec<_> = vertex_points.chain(edge_points).chain(face_points).collect();

        let (edges, corners) = self.split(half_sharpness);
        let mut sharpness = sharpness;
        sharpness.resize(points.len(), 0.0);
        let (face_sizes, bound) = (vec![4; self.corners.len()], self.bound + self.bound_of_step);
        Self { points, sharpness, edges, corners, face_sizes, bound, ..self }
    }

    /// Each edge becomes two, and each corner of each face a quad.
    fn split(&self, half_sharpness: impl Fn(&Edge, u32) -> f64) -> (Vec<Edge>, Vec<Corner>) {
        let edge_point = |edge: u32| self.points.len() as u32 + edge;
        let half = |edge: u32, at: u32| 2 * edge + u32::from(self.edges[edge as usize].ends[0] != at);
        let mut edges = Vec::with_capacity(2 * self.edges.len() + self.corners.len());
        for (number, edge) in (0..).zip(&self.edges) {
            edges.extend(
                edge.ends.map(|end| Edge {
                    ends: [end, edge_point(number)],
                    sharpness: half_sharpness(edge, end),
                }),
            );
        }
        let mut corners = Vec::with_capacity(4 * self.corners.len());
        for (face_point, face) in (edge_point(self.edges.len() as u32)..).zip(self.faces()) {
            let inner = edges.len();
            edges.extend(
                face.iter()
                    .map(|corner| Edge { ends: [edge_point(corner.edge), face_point], sharpness: 0.0 }),
            );
            for (k, &Corner { vertex, edge }) in face.iter().enumerate() {
                let before = (k + face.len() - 1) % face.len();
                let back = face[before];
                corners.extend([
                    Corner { vertex, edge: half(edge, vertex) },
                    Corner { vertex: edge_point(edge), edge: (inner + k) as u32 },
                    Corner { vertex: face_point, edge: (inner + before) as u32 },
                    Corner { vertex: edge_point(back.edge), edge: half(back.edge, back.vertex) ^ 1 },
                ]);
            }
        }
        (edges, corners)
    }
}

/// `others` is the mean sharpness of the creases that Chaikin's method blends in.
fn decay(sharpness: f64, others: Option<f64>) -> f64 {
    let blended = others.map_or(sharpness, |others| 0.75 * sharpness + 0.25 * others);
    if sharpness >= INFINITE { sharpness } else { (blended - 1.0).max(0.0) }
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, value: f64) {
        *self = Self { sum: self.sum + value, count: self.count + 1.0 };
    }

    fn add_if_faded(&mut self, before: f64, after: f64) {
        if before > 0.0 && after <= 0.0 {
            self.add(before);
        }
    }
}

/// Whether pairs that share members join into one piece.
fn is_one_chain(links: &[[u32; 2]]) -> bool {
    let mut rest = links.to_vec();
    let Some(mut ends) = rest.pop() else { return false };
    while let Some(next) = rest.iter().position(|link| link.iter().any(|member| ends.contains(member))) {
        let [a, b] = rest.swap_remove(next);
        ends = if let Some(k) = ends.iter().position(|&end| end == a) {
            [ends[1 - k], b]
        } else {
            [ends[usize::from(ends[0] == b)], a]
        };
    }
    rest.is_empty()
}
