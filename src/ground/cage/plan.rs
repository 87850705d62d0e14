//! Everything about refining a cage that does not depend on its positions.

use super::creases::Creases;
use super::stencils::{Star, Stencils, significant};
use super::topology::Topology;
use super::{Base, Cage, Lattice, SMOOTH_TRIANGLE};

#[derive(Clone)]
pub(crate) struct Plan {
    /// The cage's vertices.
    pub inputs: usize,
    pub base: Base,
    pub steps: Vec<Step>,
    /// From the last level to its limit. It has three stencils for each base vertex.
    pub limit: Step,
}

/// One pass that reads a level and writes the next. Stencils give the first points, and the lattice the others.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// Of the lattice that is read; 0 if the stencils give every point.
    pub cells: u32,
    pub outputs: usize,
    pub stencils: Stencils,
    /// For each base edge, [`Step::SMOOTH`], [`Step::SHARP`], or where its points' shares start.
    pub edge_rules: Vec<u32>,
    /// The crease rule's share in each point inside a semi-sharp edge.
    pub shares: Vec<f32>,
}

impl Step {
    pub const SMOOTH: u32 = u32::MAX;
    pub const SHARP: u32 = u32::MAX - 1;

    /// The crease rule's share in the `index`th point that is written inside an edge.
    #[inline]
    pub fn share(&self, edge: u32, index: u32) -> f32 {
        match self.edge_rules[edge as usize] {
            Self::SMOOTH => 0.0,
            Self::SHARP => 1.0,
            start => self.shares[(start + index) as usize],
        }
    }

    fn of_stencils(stencils: Stencils) -> Self {
        Self { outputs: stencils.len(), stencils, ..Self::default() }
    }

    /// `share(edge, along)` is asked for the points inside each semi-sharp edge of the lattice that is `written`.
    fn on_lattice(
        [read, written]: [Lattice; 2],
        stencils: Stencils,
        creases: &Creases,
        share: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let mut shares = Vec::new();
        let rule = |edge| match creases.constant_share(edge) {
            Some(0.0) => Self::SMOOTH,
            Some(_) => Self::SHARP,
            None => {
                let start = shares.len() as u32;
                shares.extend((1..written.cells as usize).map(|along| significant(share(edge, along))));
                start
            }
        };
        let edge_rules = (0..read.base.edges.len()).map(rule).collect();
        Self { cells: read.cells, outputs: written.points() as usize, stencils, edge_rules, shares }
    }
}

impl Plan {
    /// `levels` is at least 1, and small enough for u32 indices.
    pub fn new(cage: &Cage, levels: u32) -> Self {
        Self::with_creases(cage, Creases::of(cage), levels)
    }

    pub(super) fn with_creases(cage: &Cage, mut creases: Creases, levels: u32) -> Self {
        let (topology, mut steps) = (&cage.topology, Vec::new());
        let is_quad = |face: &[u32]| face.len() == 4 && (1..4).all(|k| !face[..k].contains(&face[k]));
        let refined = (!cage.faces().all(is_quad)).then(|| topology.refined());
        if let Some(refined) = &refined {
            let child = creases.decayed(topology);
            steps.extend(polygon_steps(topology, &creases, &child, cage.smooth_triangles));
            creases = child.onto(refined);
        }

        let quads = refined.as_ref().unwrap_or(topology);
        let face_of = |patch| if refined.is_some() { topology.face_of(patch) } else { patch };
        let base = Base::new(quads, |patch| cage.is_hole[face_of(patch) as usize]);
        let mut lattice = Lattice { base: &base, cells: 1 };
        for _ in u32::from(refined.is_some())..levels {
            let (child, finer) = (creases.decayed(quads), Lattice { cells: 2 * lattice.cells, ..lattice });
            let mut stencils = Stencils::with_capacity(base.vertices as usize);
            for vertex in quads.vertices() {
                stencils.push_quad_vertex(
                    Star { quads, lattice, vertex },
                    &creases.rule_towards(&child, quads, vertex),
                );
            }
            steps.push(Step::on_lattice([lattice, finer], stencils, &creases, |edge, along| {
                match along % 2 {
                    0 => creases.share_at_joint(&child, edge, along / 2),
                    _ => creases.share_in_piece(&child, edge, along / 2),
                }
            }));
            (creases, lattice) = (child, finer);
        }

        let mut stencils = Stencils::with_capacity(3 * base.vertices as usize);
        for vertex in quads.vertices() {
            stencils.push_limit(Star { quads, lattice, vertex }, &creases.rule(quads, vertex));
        }
        let is_sharp = |edge, along| f64::from(creases.is_sharp_joint(edge, along));
        let limit = Step::on_lattice([lattice; 2], stencils, &creases, is_sharp);
        Self { inputs: cage.positions.len(), base, steps, limit }
    }

    /// The lattice of the last level.
    pub fn lattice(&self) -> Lattice<'_> {
        Lattice { base: &self.base, cells: self.limit.cells }
    }

    pub fn outputs(&self) -> usize {
        self.limit.outputs
    }

    pub fn quads(&self) -> usize {
        self.base.visible.len() * (self.limit.cells as usize).pow(2)
    }
}

/// The first level of a cage that is not all quads: its face points beside its vertices, then everything from those.
fn polygon_steps(cage: &Topology, creases: &Creases, child: &Creases, smooth_triangles: bool) -> [Step; 2] {
    let (mut first, mut second, face_points) =
        (Stencils::default(), Stencils::default(), cage.vertices().end);
    for vertex in cage.vertices() {
        first.push(vertex, []);
        second.push_polygon_vertex(cage, vertex, &creases.rule_towards(child, cage, vertex), face_points);
    }
    for (number, edge) in cage.edges.iter().enumerate() {
        let smooth = 1.0 - creases.share_in_piece(child, number, 0);
        let sides = edge.sides.iter().filter(|_| edge.is_interior());
        let is_triangle = |&&side: &&u32| smooth_triangles && cage.corners_of(cage.face_of(side)).len() == 3;
        let weight = smooth
            * (0.25 + (SMOOTH_TRIANGLE - 0.25) / 2.0 * sides.clone().filter(is_triangle).count() as f64);
        let faces = sides.map(|&side| (face_points + cage.face_of(side), weight));
        second.push(edge.ends[0], faces.chain([(edge.ends[1], 0.5 - weight)]));
    }
    for face in cage.faces() {
        let vertices = cage.vertices_of(face);
        first.push(vertices[0], vertices[1..].iter().map(|&vertex| (vertex, 1.0 / vertices.len() as f64)));
        second.push(face_points + face, []);
    }
    [first, second].map(Step::of_stencils)
}
