//! What touches what in a polygon mesh.
//!
//! A corner is one vertex of one face, and stands also for the edge from there to the face's next vertex. A spoke
//! is one end of one edge, numbered `2 * edge + end`.

use std::ops::Range;

use super::NONE;

#[derive(Clone)]
pub(super) struct Topology {
    face_starts: Vec<u32>,
    /// For each corner.
    pub vertex: Vec<u32>,
    pub edge: Vec<u32>,
    face: Vec<u32>,
    pub edges: Vec<Edge>,
    corners_at: Groups,
    spokes_at: Groups,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: [u32; 2],
    /// A corner that runs from the first end to the second, and the one that runs back if the edge is interior.
    pub sides: [u32; 2],
    pub faces: u32,
}

impl Edge {
    pub fn is_interior(&self) -> bool {
        self.sides[1] != NONE
    }

    pub fn is_manifold(&self) -> bool {
        self.is_interior() || (self.faces == 1 && self.ends[0] != self.ends[1])
    }
}

/// The corners around a vertex that are joined by interior edges, counter-clockwise.
pub(super) struct Fan {
    pub corners: Vec<u32>,
    pub is_closed: bool,
}

impl Topology {
    pub fn new(vertices: usize, face_starts: Vec<u32>, vertex: Vec<u32>) -> Self {
        let mut ends = Vec::with_capacity(vertex.len());
        for face in face_starts.windows(2).map(|range| &vertex[range[0] as usize..range[1] as usize]) {
            ends.extend(face.iter().zip(face.iter().cycle().skip(1)).map(|(&a, &b)| [a.min(b), a.max(b)]));
        }
        // Each corner finds the first on its edge, among those that have the same lower end.
        let by_lower = Groups::new(vertices, &ends.iter().map(|[lower, _]| *lower).collect::<Vec<_>>());
        let (mut edge, mut first_to) = (vec![0; vertex.len()], vec![NONE; vertices]);
        for &corner in &by_lower.members {
            let ([lower, higher], own) = (ends[corner as usize], &mut edge[corner as usize]);
            let first = &mut first_to[higher as usize];
            // An edge from a vertex to itself is shared with nothing.
            if lower == higher || *first == NONE || ends[*first as usize][0] != lower {
                *first = corner;
            }
            *own = *first;
        }
        // Edges are numbered as they first appear.
        let mut edges = 0;
        for corner in 0..edge.len() {
            let first = edge[corner] as usize;
            edge[corner] = if first == corner { edges } else { edge[first] };
            edges += u32::from(first == corner);
        }
        Self::with_edges(vertices, face_starts, vertex, edge, edges as usize)
    }

    pub fn with_edges(
        vertices: usize,
        face_starts: Vec<u32>,
        vertex: Vec<u32>,
        edge: Vec<u32>,
        edges: usize,
    ) -> Self {
        let repeat = |(face, range): (u32, &[u32])| std::iter::repeat_n(face, (range[1] - range[0]) as usize);
        let face = (0..).zip(face_starts.windows(2)).flat_map(repeat).collect();
        let (corners_at, spokes_at) = (Groups::new(vertices, &vertex), Groups::default());
        let edges = vec![Edge { ends: [0; 2], sides: [NONE; 2], faces: 0 }; edges];
        let mut this = Self { face_starts, vertex, edge, face, edges, corners_at, spokes_at };
        for corner in this.corners() {
            let ends = [corner, this.next(corner)].map(|corner| this.vertex[corner as usize]);
            let edge = &mut this.edges[this.edge[corner as usize] as usize];
            edge.faces += 1;
            if edge.faces == 1 {
                (edge.ends, edge.sides[0]) = (ends, corner);
            } else {
                let is_other_face = this.face[edge.sides[0] as usize] != this.face[corner as usize];
                edge.sides[1] =
                    if edge.faces == 2 && edge.ends != ends && is_other_face { corner } else { NONE };
            }
        }
        this.spokes_at =
            Groups::new(vertices, &this.edges.iter().flat_map(|edge| edge.ends).collect::<Vec<_>>());
        this
    }

    /// One level finer: a quad for each corner. Vertices come first from vertices, then edges, then faces. Each
    /// spoke becomes the edge of its number, and then each corner an edge to its face point.
    pub fn refined(&self) -> Self {
        let (edge_points, inner_edges) = (self.vertices().end, 2 * self.edges.len() as u32);
        let face_points = edge_points + self.edges.len() as u32;
        let (mut vertex, mut edge) = (Vec::new(), Vec::new());
        for corner in self.corners() {
            let before = self.previous(corner);
            let [out, back] = [corner, before].map(|corner| edge_points + self.edge[corner as usize]);
            vertex.extend([self.vertex[corner as usize], out, face_points + self.face_of(corner), back]);
            edge.extend([
                self.spoke(corner),
                inner_edges + corner,
                inner_edges + before,
                self.spoke(before) ^ 1,
            ]);
        }
        let (vertices, edges) = (face_points + self.faces().end, inner_edges + self.corners().end);
        let face_starts = (0..=self.corners().end).map(|quad| 4 * quad).collect();
        Self::with_edges(vertices as usize, face_starts, vertex, edge, edges as usize)
    }

    pub fn vertices(&self) -> Range<u32> {
        0..self.corners_at.starts.len() as u32 - 1
    }

    pub fn faces(&self) -> Range<u32> {
        0..self.face_starts.len() as u32 - 1
    }

    pub fn corners(&self) -> Range<u32> {
        0..self.vertex.len() as u32
    }

    pub fn corners_of(&self, face: u32) -> Range<u32> {
        self.face_starts[face as usize]..self.face_starts[face as usize + 1]
    }

    pub fn vertices_of(&self, face: u32) -> &[u32] {
        let corners = self.corners_of(face);
        &self.vertex[corners.start as usize..corners.end as usize]
    }

    /// The same faces on other vertices, given for each corner.
    pub fn with_vertices(&self, vertices: usize, vertex: Vec<u32>) -> Self {
        Self::new(vertices, self.face_starts.clone(), vertex)
    }

    pub fn face_of(&self, corner: u32) -> u32 {
        self.face[corner as usize]
    }

    pub fn next(&self, corner: u32) -> u32 {
        let face = self.corners_of(self.face_of(corner));
        if corner + 1 == face.end { face.start } else { corner + 1 }
    }

    pub fn previous(&self, corner: u32) -> u32 {
        let face = self.corners_of(self.face_of(corner));
        if corner == face.start { face.end - 1 } else { corner - 1 }
    }

    /// The corners of a quad, from this one on.
    pub fn quad_from(&self, corner: u32) -> [u32; 4] {
        [corner, self.next(corner), self.next(self.next(corner)), self.previous(corner)]
    }

    /// The spoke by which a corner leaves its vertex.
    pub fn spoke(&self, corner: u32) -> u32 {
        let edge = self.edge[corner as usize];
        2 * edge + u32::from(self.edges[edge as usize].ends[0] != self.vertex[corner as usize])
    }

    pub fn edge_of(&self, spoke: u32) -> &Edge {
        &self.edges[spoke as usize / 2]
    }

    pub fn far_end(&self, spoke: u32) -> u32 {
        self.edge_of(spoke).ends[1 - spoke as usize % 2]
    }

    pub fn corners_at(&self, vertex: u32) -> &[u32] {
        self.corners_at.get(vertex)
    }

    pub fn spokes_at(&self, vertex: u32) -> &[u32] {
        self.spokes_at.get(vertex)
    }

    pub fn edge_between(&self, [a, b]: [u32; 2]) -> Option<usize> {
        self.spokes_at(a).iter().find(|&&spoke| self.far_end(spoke) == b).map(|&spoke| spoke as usize / 2)
    }

    /// The corner that runs back along this one's edge, if that is interior.
    pub fn twin(&self, corner: u32) -> Option<u32> {
        let edge = &self.edges[self.edge[corner as usize] as usize];
        edge.is_interior().then(|| edge.sides[usize::from(edge.sides[0] == corner)])
    }

    /// The first fan at a vertex. A manifold vertex has no other.
    pub fn fan(&self, vertex: u32) -> Fan {
        let all = self.corners_at(vertex);
        let opening = all.iter().find(|&&corner| self.twin(corner).is_none());
        let first = opening.or(all.first()).copied();
        let turn = |&corner: &u32| self.twin(self.previous(corner)).filter(|&next| Some(next) != first);
        Fan { corners: std::iter::successors(first, turn).collect(), is_closed: opening.is_none() }
    }

    pub fn is_manifold_at(&self, vertex: u32) -> bool {
        let faces = self.corners_at(vertex).len();
        let edges_are = self.spokes_at(vertex).iter().all(|&spoke| self.edge_of(spoke).is_manifold());
        faces > 0 && edges_are && self.fan(vertex).corners.len() == faces
    }
}

/// For each key, the positions in a list at which it stands.
#[derive(Clone, Default)]
struct Groups {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    fn new(groups: usize, keys: &[u32]) -> Self {
        let (mut starts, mut members) = (vec![0; groups + 1], vec![0; keys.len()]);
        keys.iter().for_each(|&key| starts[key as usize] += 1);
        (1..=groups).for_each(|key| starts[key] += starts[key - 1]);
        for (position, &key) in keys.iter().enumerate().rev() {
            starts[key as usize] -= 1;
            members[starts[key as usize] as usize] = position as u32;
        }
        Self { starts, members }
    }

    fn get(&self, key: u32) -> &[u32] {
        &self.members[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
