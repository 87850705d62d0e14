//! Sharpness, how it decays, and which rule it gives each point.

use super::topology::Topology;
use super::{Boundary, Cage, CreaseMethod, INFINITE};

/// The sharpness of everything at one level.
pub(super) struct Creases {
    method: CreaseMethod,
    pub vertices: Vec<f64>,
    /// Along each edge, one value for each of its pieces. Empty if it is smooth; a single one if infinite.
    runs: Vec<Vec<f64>>,
    /// For each vertex; empty if no vertex has any.
    ghosts: Vec<Vec<Ghost>>,
    /// Of the edges and vertices that refinement makes inside faces.
    inner: f64,
}

/// A crease that ends at a vertex from the far side of a UV seam, and still has a say there.
#[derive(Clone, Copy)]
pub(super) struct Ghost {
    pub sharpness: f64,
    /// Whether it holds the vertex as the vertex's own creases do. Else it just takes part in Chaikin's blend.
    pub pins: bool,
}

/// The shares that the smooth and the crease rule have in a vertex's next position. The rest is its old position.
#[derive(Default)]
pub(super) struct VertexRule {
    pub smooth: f64,
    pub crease: f64,
    pub crease_spokes: [u32; 2],
}

impl Creases {
    pub fn of(cage: &Cage) -> Self {
        let topology = &cage.topology;
        let mut runs = vec![Vec::new(); topology.edges.len()];
        for &(ends, sharpness) in &cage.creases {
            topology.edge_between(ends).into_iter().for_each(|edge| runs[edge] = run(vec![sharpness]));
        }
        for (run, _) in runs.iter_mut().zip(&topology.edges).filter(|(_, edge)| !edge.is_interior()) {
            *run = vec![INFINITE];
        }

        let mut vertices = vec![0.0; cage.positions.len()];
        cage.corners.iter().for_each(|&(vertex, sharpness)| vertices[vertex as usize] = sharpness);
        let mut creases = Self { method: cage.crease_method, vertices, runs, ghosts: Vec::new(), inner: 0.0 };
        for vertex in topology.vertices() {
            let (faces, spokes) = (topology.corners_at(vertex).len(), topology.spokes_at(vertex));
            let is_pinned = if topology.is_manifold_at(vertex) {
                faces == 1 && cage.boundary == Boundary::EdgeAndCorner
            } else {
                let infinite = spokes.iter().filter(|&&spoke| creases.at(spoke) >= INFINITE).count();
                infinite != 2 || faces <= spokes.len()
            };
            if is_pinned {
                creases.vertices[vertex as usize] = INFINITE;
            }
        }
        creases
    }

    /// Everything infinitely sharp, which makes subdivision bilinear.
    pub fn linear(topology: &Topology) -> Self {
        let (vertices, runs) =
            (vec![INFINITE; topology.vertices().len()], vec![vec![INFINITE]; topology.edges.len()]);
        Self { method: CreaseMethod::Uniform, vertices, runs, ghosts: Vec::new(), inner: INFINITE }
    }

    pub fn with_ghosts(self, ghosts: Vec<Vec<Ghost>>) -> Self {
        Self { ghosts, ..self }
    }

    /// The sharpness of the piece of an edge that touches one of its ends.
    pub fn at(&self, spoke: u32) -> f64 {
        let run = &self.runs[spoke as usize / 2];
        (if spoke.is_multiple_of(2) { run.first() } else { run.last() }).copied().unwrap_or(0.0)
    }

    pub fn piece(&self, edge: usize, piece: usize) -> f64 {
        self.runs[edge].get(piece).or(self.runs[edge].first()).copied().unwrap_or(0.0)
    }

    /// The share of the crease rule at every point along an edge, if it is the same at all of them.
    pub fn constant_share(&self, edge: usize) -> Option<f64> {
        match self.runs[edge][..] {
            [] => Some(0.0),
            [INFINITE] => Some(1.0),
            _ => None,
        }
    }

    fn ghosts_at(&self, vertex: u32) -> &[Ghost] {
        self.ghosts.get(vertex as usize).map_or(&[], Vec::as_slice)
    }

    /// The same, one level finer.
    pub fn decayed(&self, topology: &Topology) -> Self {
        let sum_at = |vertex: u32| {
            let own = topology.spokes_at(vertex).iter().map(|&spoke| self.at(spoke));
            semi_sharp_sum(own.chain(self.ghosts_at(vertex).iter().map(|ghost| ghost.sharpness)))
        };
        let sums: Vec<_> = topology.vertices().map(sum_at).collect();
        let halve = |(pieces, edge): (&Vec<f64>, &super::topology::Edge)| {
            if matches!(pieces[..], [] | [INFINITE]) {
                return pieces.clone();
            }
            let sum_at_joint = |joint: usize| match joint {
                0 => sums[edge.ends[0] as usize],
                _ if joint == pieces.len() => sums[edge.ends[1] as usize],
                _ => semi_sharp_sum(pieces[joint - 1..=joint].iter().copied()),
            };
            let half = |half: usize| self.decay(pieces[half / 2], sum_at_joint(half.div_ceil(2)));
            run((0..2 * pieces.len()).map(half).collect())
        };
        let haunt = |(ghosts, &sum): (&Vec<Ghost>, _)| {
            ghosts
                .iter()
                .map(|ghost| Ghost { sharpness: self.decay(ghost.sharpness, sum), ..*ghost })
                .collect()
        };
        Self {
            method: self.method,
            inner: self.inner,
            vertices: self.vertices.iter().map(|&sharpness| self.decay(sharpness, (0.0, 0.0))).collect(),
            runs: self.runs.iter().zip(&topology.edges).map(halve).collect(),
            ghosts: self.ghosts.iter().zip(&sums).map(haunt).collect(),
        }
    }

    /// `sum` and `count` are of the semi-sharp edges that meet there, this one included.
    fn decay(&self, sharpness: f64, (sum, count): (f64, f64)) -> f64 {
        if sharpness <= 0.0 || sharpness >= INFINITE {
            return sharpness;
        }
        let blends = self.method == CreaseMethod::Chaikin && count > 1.0;
        let blended =
            if blends { 0.75 * sharpness + 0.25 * ((sum - sharpness) / (count - 1.0)) } else { sharpness };
        (blended - 1.0).max(0.0)
    }

    /// Renumbers a cage's creases after one decay for its [refined](Topology::refined) topology.
    pub fn onto(mut self, refined: &Topology) -> Self {
        let spokes = 0..2 * self.runs.len() as u32;
        self.runs = spokes.map(|spoke| run(vec![self.at(spoke)])).collect();
        self.runs.resize(refined.edges.len(), run(vec![self.inner]));
        self.vertices.resize(refined.vertices().len(), self.inner);
        self
    }

    /// Those of a part of the mesh, whose `vertices` and `edges` have these numbers here. Only what can bear on the
    /// `inner` vertices is kept, so that parts which refine alike are equal.
    pub fn cropped(&self, topology: &Topology, vertices: &[u32], edges: &[u32], inner: &[u32]) -> Self {
        let blends = self.method == CreaseMethod::Chaikin;
        let edge = |&edge: &u32| {
            let touches = topology.edges[edge as usize].ends.iter().any(|end| inner.contains(end));
            let sharpness = self.at(2 * edge);
            run(vec![if touches || (blends && is_semi_sharp(sharpness)) { sharpness } else { 0.0 }])
        };
        // A crease that is cut off still takes part in Chaikin's blend.
        let ghosts = |vertex: &u32| {
            let cut_off =
                topology.spokes_at(*vertex).iter().filter(|&spoke| blends && !edges.contains(&(spoke / 2)));
            let all = cut_off.map(|&spoke| Ghost { sharpness: self.at(spoke), pins: false });
            let kept = self.ghosts_at(*vertex).iter().copied().filter(|_| blends || inner.contains(vertex));
            all.chain(kept).filter(|ghost| is_semi_sharp(ghost.sharpness)).collect()
        };
        let own = |vertex: &u32| if inner.contains(vertex) { self.vertices[*vertex as usize] } else { 0.0 };
        Self {
            vertices: vertices.iter().map(own).collect(),
            runs: edges.iter().map(edge).collect(),
            ghosts: vertices.iter().map(ghosts).collect(),
            ..*self
        }
    }

    /// Words that are equal only if the creases are, on one topology.
    pub fn key(&self) -> impl Iterator<Item = u64> {
        let ghosts = self.ghosts.iter().flat_map(|ghosts| {
            ghosts
                .iter()
                .map(|ghost| if ghost.pins { -ghost.sharpness } else { ghost.sharpness })
                .chain([0.0])
        });
        let edges = (0..self.runs.len()).map(|edge| self.piece(edge, 0));
        self.vertices.iter().copied().chain(edges).chain(ghosts).map(f64::to_bits)
    }

    /// Whether a vertex has the rule that it will have at every later level.
    pub fn is_settled(&self, topology: &Topology, vertex: u32) -> bool {
        let spokes = topology.spokes_at(vertex).iter().map(|&spoke| self.at(spoke));
        let ghosts = self.ghosts_at(vertex).iter().filter(|ghost| ghost.pins).map(|ghost| ghost.sharpness);
        !spokes.chain(ghosts).chain([self.vertices[vertex as usize]]).any(is_semi_sharp)
    }

    /// The crease rule's share in the point that splits a piece of an edge.
    pub fn share_in_piece(&self, child: &Self, edge: usize, piece: usize) -> f64 {
        let stays_sharp = child.is_sharp_joint(edge, 2 * piece + 1);
        if stays_sharp { 1.0 } else { self.piece(edge, piece) }
    }

    /// The crease rule's share in the point between two pieces.
    pub fn share_at_joint(&self, child: &Self, edge: usize, joint: usize) -> f64 {
        if !self.is_sharp_joint(edge, joint) {
            return 0.0;
        }
        let (before, after) = (self.piece(edge, joint - 1), self.piece(edge, joint));
        fading([(before, child.piece(edge, 2 * joint - 1)), (after, child.piece(edge, 2 * joint))])
            .unwrap_or(1.0)
    }

    pub fn is_sharp_joint(&self, edge: usize, joint: usize) -> bool {
        self.piece(edge, joint - 1) > 0.0 && self.piece(edge, joint) > 0.0
    }

    /// The one rule that holds at a vertex at this level.
    pub fn rule(&self, topology: &Topology, vertex: u32) -> VertexRule {
        let mut sharp = topology.spokes_at(vertex).iter().copied().filter(|&spoke| self.at(spoke) > 0.0);
        let is_haunted = self.ghosts_at(vertex).iter().any(|ghost| ghost.pins && ghost.sharpness > 0.0);
        match [sharp.next(), sharp.next(), sharp.next()] {
            _ if self.vertices[vertex as usize] > 0.0 || is_haunted => VertexRule::default(),
            [_, None, _] => VertexRule { smooth: 1.0, ..VertexRule::default() },
            [Some(a), Some(b), None] => VertexRule { smooth: 0.0, crease: 1.0, crease_spokes: [a, b] },
            _ => VertexRule::default(),
        }
    }

    /// Where the rule changes between this level and the next, the two are blended.
    pub fn rule_towards(&self, child: &Self, topology: &Topology, vertex: u32) -> VertexRule {
        let (before, after) = (self.rule(topology, vertex), child.rule(topology, vertex));
        if (before.smooth, before.crease) == (after.smooth, after.crease) {
            return before;
        }
        let spokes = topology.spokes_at(vertex).iter().map(|&spoke| (self.at(spoke), child.at(spoke)));
        let ghosts =
            self.ghosts_at(vertex).iter().zip(child.ghosts_at(vertex)).filter(|(ghost, _)| ghost.pins);
        let own = (self.vertices[vertex as usize], child.vertices[vertex as usize]);
        let old =
            fading(spokes.chain(ghosts.map(|(a, b)| (a.sharpness, b.sharpness))).chain([own])).unwrap_or(0.0);
        VertexRule {
            smooth: (1.0 - old) * after.smooth,
            crease: old * before.crease + (1.0 - old) * after.crease,
            crease_spokes: if before.crease > 0.0 { before.crease_spokes } else { after.crease_spokes },
        }
    }
}

fn run(pieces: Vec<f64>) -> Vec<f64> {
    if pieces.iter().any(|&sharpness| sharpness > 0.0) { pieces } else { Vec::new() }
}

pub(super) fn is_semi_sharp(sharpness: f64) -> bool {
    sharpness > 0.0 && sharpness < INFINITE
}

fn semi_sharp_sum(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values
        .filter(|&value| is_semi_sharp(value))
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0))
}

/// The mean sharpness, up to 1, of the (before, after) pairs that turn smooth.
fn fading(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, count) =
        semi_sharp_sum(pairs.into_iter().filter(|&(_, after)| after <= 0.0).map(|(before, _)| before));
    (count > 0.0).then(|| (sum / count).min(1.0))
}
