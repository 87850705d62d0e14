//! The limit surface of a ring, as a quadtree whose leaves are bicubic B-splines.
//!
//! A quad that is not regular is subdivided until its children are. That is done on weights and not on positions, so one
//! tree serves every pose, and every quad whose ring is alike.

use super::creases::{Creases, VertexRule};
use super::ring::{Grid, Ring, regular_grid, turned};
use super::topology::Topology;
use crate::base::{Count, Error, Result, flush};

/// Around an extraordinary vertex the tree ends here, where f32 can no longer tell u from 1.
const DEEPEST: u32 = 23;
/// The weights that one vertex of a ring has in a leaf: in its sixteen control points, and in their origin.
pub(crate) const ROWS: usize = 17;
const MOST_WEIGHTS: usize = 1 << 28;

/// A branch's number, or a leaf: where its weights start, and which of its quad's kept leaves it is.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Node(u32);

impl Node {
    /// The ring is the sixteen control points themselves.
    pub const PLAIN: Self = Self(Self::LEAF | Self::START);
    /// Down to here a pose keeps the control points of its leaves. They cover 15/16 of a quad at an extraordinary vertex.
    pub const DEEPEST_KEPT: u32 = 2;
    const LEAF: u32 = 1 << 31;
    const START: u32 = (1 << 26) - 1;
    const NOT_KEPT: u32 = 31;

    #[inline]
    pub fn branch(self) -> Option<usize> {
        (self.0 & Self::LEAF == 0).then_some(self.0 as usize)
    }

    #[inline]
    pub fn first_weights(self) -> usize {
        (self.0 & Self::START) as usize
    }

    #[inline]
    pub fn kept_as(self) -> Option<usize> {
        Some(self.0 >> 26 & 31).filter(|&slot| slot != Self::NOT_KEPT).map(|slot| slot as usize)
    }
}

#[derive(Default)]
pub(crate) struct Forest {
    /// Children lie row by row.
    pub branches: Vec<[Node; 4]>,
    /// For each leaf, those of each vertex of the ring but the first. They weigh its difference from the first.
    pub weights: Vec<[f32; ROWS]>,
}

/// A point, as weights of the vertices of the tree's ring.
type Weights = Vec<f64>;

/// The points of one level, from an origin and magnified by 2 for each level, so that they keep their digits.
struct Level {
    depth: u32,
    origin: Weights,
    points: Vec<Weights>,
}

impl Forest {
    /// Returns the root, and how many leaves are kept.
    pub(super) fn plant(&mut self, ring: &Ring) -> Result<(Node, u32)> {
        let count = ring.topology.vertices().len();
        let unit = |vertex| (1..count).map(|other| f64::from(other == vertex)).collect();
        let (level, mut kept) =
            (Level { depth: 0, origin: vec![0.0; count - 1], points: (0..count).map(unit).collect() }, 0);
        Ok((self.grow(&ring.topology, &ring.creases, 0, &level, &mut kept)?, kept))
    }

    fn grow(
        &mut self,
        quads: &Topology,
        creases: &Creases,
        corner: u32,
        level: &Level,
        kept: &mut u32,
    ) -> Result<Node> {
        if let Some(grid) = regular_grid(quads, creases, corner) {
            return self.leaf(level, reflected(grid, &level.points), kept);
        } else if level.depth == DEEPEST {
            let corners = quads
                .quad_from(corner)
                .map(|corner| limit(quads, creases, quads.vertex[corner as usize], &level.points));
            return self.leaf(level, bilinear(&corners), kept);
        }
        let (Ring { topology, creases }, vertices) = Ring::around(quads, creases, corner);
        let first = &level.points[vertices[0] as usize];
        let magnified = |&vertex: &u32| mix([(2.0, &level.points[vertex as usize]), (-2.0, first)]);
        let (coarse, child) = (Vec::from_iter(vertices.iter().map(magnified)), creases.decayed(&topology));
        let finer = Level {
            depth: level.depth + 1,
            origin: mix([(1.0, &level.origin), (level.scale(), first)]),
            points: subdivided(&topology, [&creases, &child], &coarse),
        };
        let (quads, branch) = (topology.refined(), self.branches.len());
        let creases = child.onto(&quads);
        self.branches.push([Node::PLAIN; 4]);
        // Each child starts at its old vertex, and so has (0, 0) at another of its corners.
        for (slot, corner) in [0, 4 + 3, 12 + 1, 8 + 2].into_iter().enumerate() {
            self.branches[branch][slot] = self.grow(&quads, &creases, corner, &finer, kept)?;
        }
        Ok(Node(branch as u32))
    }

    fn leaf(&mut self, level: &Level, controls: [Weights; 16], kept: &mut u32) -> Result<Node> {
        let (start, centre) = (self.weights.len(), &controls[5]);
        if ROWS * (start + centre.len()) > MOST_WEIGHTS {
            let most = Count(4 * MOST_WEIGHTS);
            return Err(Error::too_large(format!(
                "the cage's creases and valences are so many and so varied that its patches take over {most} bytes"
            )));
        }
        let weight = |vertex: usize, row: usize| match controls.get(row) {
            Some(control) => control[vertex] - centre[vertex],
            None => level.origin[vertex] + level.scale() * centre[vertex],
        };
        self.weights.extend(
            (0..centre.len()).map(|vertex| std::array::from_fn(|row| flush(weight(vertex, row) as f32))),
        );
        let slot = if level.depth <= Node::DEEPEST_KEPT {
            std::mem::replace(kept, *kept + 1)
        } else {
            Node::NOT_KEPT
        };
        Ok(Node(Node::LEAF | slot << 26 | start as u32))
    }
}

impl Level {
    fn scale(&self) -> f64 {
        1.0 / f64::from(1 << self.depth)
    }
}

fn mix<'a>(terms: impl IntoIterator<Item = (f64, &'a Weights)>) -> Weights {
    let mut sum = Weights::new();
    for (share, point) in terms {
        sum.resize(point.len(), 0.0);
        sum.iter_mut().zip(point).for_each(|(sum, weight)| *sum += share * weight);
    }
    sum
}

/// A point moved by shares of the way to others.
fn pulled<'a>(point: &'a Weights, pulls: impl Iterator<Item = (f64, &'a Weights)> + Clone) -> Weights {
    let rest = 1.0 - pulls.clone().map(|(share, _)| share).sum::<f64>();
    mix(pulls.chain([(rest, point)]))
}

/// One step, numbered as [`Topology::refined`] does. What lies too far out to be known is left empty.
fn subdivided(ring: &Topology, [creases, child]: [&Creases; 2], points: &[Weights]) -> Vec<Weights> {
    let (at, inner) = (|vertex: u32| &points[vertex as usize], ring.vertices_of(0));
    let faces = Vec::from_iter(
        ring.faces().map(|face| mix(ring.vertices_of(face).iter().map(|&vertex| (0.25, at(vertex))))),
    );
    let face_at = |&corner: &u32| &faces[ring.face_of(corner) as usize];
    let vertex_point = |vertex: u32| {
        let (VertexRule { smooth, crease, crease_spokes }, spokes) =
            (creases.rule_towards(child, ring, vertex), ring.spokes_at(vertex));
        let (far, share) =
            (|&spoke: &u32| at(ring.far_end(spoke)), smooth / (spokes.len() * spokes.len()) as f64);
        let around = spokes
            .iter()
            .map(far)
            .chain(ring.corners_at(vertex).iter().map(face_at))
            .map(|point| (share, point));
        pulled(at(vertex), around.chain(crease_spokes.iter().map(|spoke| (crease / 8.0, far(spoke)))))
    };
    let edge_point = |number: usize| {
        let (edge, share) = (&ring.edges[number], (1.0 - creases.share_in_piece(child, number, 0)) / 4.0);
        let sides = edge.sides.iter().filter(|_| edge.is_interior()).map(|side| (share, face_at(side)));
        mix(sides.chain(edge.ends.map(|end| (0.5 - share, at(end)))))
    };
    let vertices = ring
        .vertices()
        .map(|vertex| if inner.contains(&vertex) { vertex_point(vertex) } else { Weights::new() });
    let edges = ring.edges.iter().enumerate().map(|(number, edge)| {
        match edge.ends.iter().any(|end| inner.contains(end)) {
            true => edge_point(number),
            false => Weights::new(),
        }
    });
    vertices.chain(edges).chain(faces.iter().cloned()).collect()
}

fn limit(quads: &Topology, creases: &Creases, vertex: u32, points: &[Weights]) -> Weights {
    let (VertexRule { smooth, crease, crease_spokes }, spokes) =
        (creases.rule(quads, vertex), quads.spokes_at(vertex));
    let (far, share) = (
        |&spoke: &u32| &points[quads.far_end(spoke) as usize],
        smooth / (spokes.len() * (spokes.len() + 5)) as f64,
    );
    let opposite =
        |&corner: &u32| (share, &points[quads.vertex[quads.quad_from(corner)[2] as usize] as usize]);
    let around = spokes
        .iter()
        .map(|spoke| (4.0 * share, far(spoke)))
        .chain(quads.corners_at(vertex).iter().map(opposite));
    pulled(
        &points[vertex as usize],
        around.chain(crease_spokes.iter().filter(|_| crease > 0.0).map(|spoke| (1.0 / 6.0, far(spoke)))),
    )
}

/// Beyond a sharp edge, the mirror images of the points before it give the B-spline the crease's rules.
fn reflected(grid: Grid, points: &[Weights]) -> [Weights; 16] {
    let mut controls =
        grid.map(|vertex| vertex.map(|vertex| points[vertex as usize].clone()).unwrap_or_default());
    for columns in [[1, 2], [0, 3]] {
        for turns in (0..4).filter(|&turns| grid[turned([1, 0], turns)].is_none()) {
            for column in columns {
                let [outer, edge, inner] = [0, 1, 2].map(|row| turned([column, row], turns));
                controls[outer] = mix([(2.0, &controls[edge]), (-1.0, &controls[inner])]);
            }
        }
    }
    controls
}

/// The control points of the B-spline that is flat between four corners.
fn bilinear([a, b, c, d]: &[Weights; 4]) -> [Weights; 16] {
    std::array::from_fn(|index| {
        let [s, t] = [index % 4, index / 4].map(|k| k as f64 - 1.0);
        mix([((1.0 - s) * (1.0 - t), a), (s * (1.0 - t), b), (s * t, c), ((1.0 - s) * t, d)])
    })
}
