//! A cage's limit surface as tables, which hold for every pose.
//!
//! After one level there is a quad for each corner of the cage: a patch. Its (s, t) is (0, 0) at the cage's vertex and
//! (1, 1) at the face's centre, so two patches count alike along the side that they share.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::Vec4;

use super::creases::Creases;
use super::quadtree::{Forest, Node};
use super::ring::{Ring, regular_grid};
use super::{Cage, NONE, Plan};
use crate::base::{Count, Error, Result, memory};

/// As `patch.wgsl` reads it. Its sides are t = 0, s = 1, t = 1 and s = 0, and each starts at the corner of its number.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Patch {
    pub root: Node,
    /// Where its ring starts, and how long that is. A hole has none.
    pub ring: [u32; 2],
    padding: u32,
    /// The patch beyond each side, or `NONE`.
    pub across: [u32; 4],
    /// Whose answer holds on each side and at each corner: four times a patch, plus its own side or corner.
    pub side_owners: [u32; 4],
    pub corner_owners: [u32; 4],
}

/// What every place asks of its patch, apart from the rest so that it stays in the cache.
#[derive(Clone, Copy)]
pub(crate) struct Top {
    pub root: Node,
    /// The first of the leaves that a pose keeps for it, or `NONE` for a hole.
    pub first_kept: u32,
}

pub(crate) struct Patches {
    /// The first patch of each face, and then the number of patches.
    pub faces: Vec<u32>,
    pub patches: Vec<Patch>,
    pub tops: Vec<Top>,
    /// Vertices of the first level.
    pub rings: Vec<u32>,
    pub forest: Forest,
    pub kept_leaves: usize,
    /// For each patch, a bit for each side that is a crease or a border.
    pub sharp_sides: Vec<u8>,
    /// From the cage to that level.
    pub plan: Plan,
}

/// The control points of a bicubic B-spline, row by row, from an origin. They are magnified by 2 for each level of its depth.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub origin: Vec4,
    pub controls: [Vec4; 16],
}

/// The surface of one pose.
#[derive(Clone)]
pub(crate) struct Posed {
    pub patches: Arc<Patches>,
    /// Those of the first level.
    pub points: Vec<[f32; 3]>,
    /// The largest leaves, once there is work enough to pay for them. They change no bit.
    pub leaves: OnceLock<Vec<Leaf>>,
}

impl Patches {
    /// The tables of a vertex grow with the square of its valence.
    pub const MAX_VALENCE: usize = 256;
    /// While they are made.
    const BYTES_PER_PATCH: u64 = 400;

    pub fn new(cage: &Cage) -> Result<Self> {
        Self::with_creases(cage, || Creases::of(cage))
    }

    pub(super) fn with_creases(cage: &Cage, creases: impl Fn() -> Creases) -> Result<Self> {
        check_size(cage)?;
        let (plan, quads) = (Plan::with_creases(cage, creases(), 1), cage.topology.refined());
        let creases = creases().decayed(&cage.topology).onto(&quads);
        let is_visible = |patch: u32| !cage.is_hole[cage.topology.face_of(patch) as usize];

        let (mut point_of, lattice) = (vec![0; quads.vertices().len()], plan.lattice());
        let each = lattice.cells * lattice.cells;
        let (mut side_owners, mut corner_owners) =
            (vec![NONE; quads.edges.len()], vec![NONE; quads.vertices().len()]);
        for corner in quads.corners().rev() {
            let (patch, vertex) = (corner / 4, quads.vertex[corner as usize] as usize);
            point_of[vertex] = lattice.quad(patch / each, patch % each)[corner as usize % 4];
            if is_visible(patch) {
                (side_owners[quads.edge[corner as usize] as usize], corner_owners[vertex]) = (corner, corner);
            }
        }

        let faces = cage
            .topology
            .faces()
            .map(|face| cage.topology.corners_of(face).start)
            .chain([quads.faces().end])
            .collect();
        let (patches, tops, rings, forest, kept_leaves, sharp_sides) = Default::default();
        let (mut all, mut trees) =
            (Self { faces, patches, tops, rings, forest, kept_leaves, sharp_sides, plan }, HashMap::new());
        for patch in quads.faces() {
            let (corners, start) = (quads.quad_from(4 * patch), all.rings.len());
            let (root, kept) = match regular_grid(&quads, &creases, corners[0]) {
                _ if !is_visible(patch) => (Node::PLAIN, 0),
                Some(grid) if grid.iter().all(Option::is_some) => {
                    all.rings.extend(grid.iter().flatten().map(|&vertex| point_of[vertex as usize]));
                    (Node::PLAIN, 1)
                }
                _ => {
                    let (ring, vertices) = Ring::around(&quads, &creases, corners[0]);
                    all.rings.extend(vertices.iter().map(|&vertex| point_of[vertex as usize]));
                    trees.entry(ring.key()).or_insert_with(|| all.forest.plant(&ring)).clone()?
                }
            };
            all.tops.push(Top {
                root,
                first_kept: if is_visible(patch) { all.kept_leaves as u32 } else { NONE },
            });
            all.patches.push(Patch {
                root,
                ring: [start, all.rings.len() - start].map(|count| count as u32),
                padding: 0,
                across: corners.map(|corner| {
                    quads.twin(corner).map(|twin| twin / 4).filter(|&other| is_visible(other)).unwrap_or(NONE)
                }),
                side_owners: corners.map(|corner| side_owners[quads.edge[corner as usize] as usize]),
                corner_owners: corners.map(|corner| corner_owners[quads.vertex[corner as usize] as usize]),
            });
            let is_sharp = |side: &usize| {
                creases.at(quads.spoke(corners[*side])) > 0.0
                    || all.patches[patch as usize].across[*side] == NONE
            };
            all.sharp_sides.push((0..4).filter(is_sharp).map(|side| 1 << side).sum());
            all.kept_leaves += kept as usize;
        }
        all.patches.shrink_to_fit();
        all.rings.shrink_to_fit();
        all.forest.weights.shrink_to_fit();
        Ok(all)
    }

    pub fn face_of(&self, patch: u32) -> u32 {
        self.faces.partition_point(|&first| first <= patch) as u32 - 1
    }
}

fn check_size(Cage { topology, .. }: &Cage) -> Result<()> {
    const MOST_PATCHES: usize = 1 << 24;
    let (most, patches) = (Patches::MAX_VALENCE, topology.corners().len());
    let refused =
        |what: String| Err(Error::too_large(format!("{what}, which is the limit for a limit surface")));
    if let Some(face) = topology.faces().find(|&face| topology.corners_of(face).len() > most) {
        return refused(format!("face {face} has more than {most} vertices"));
    } else if let Some(vertex) = topology.vertices().find(|&vertex| topology.corners_at(vertex).len() > most)
    {
        return refused(format!("vertex {vertex} has more than {most} faces"));
    } else if let Some(edge) = topology.edges.iter().find(|edge| edge.faces as usize > most / 2) {
        return refused(format!(
            "the edge from vertex {} to {} has more than {} faces",
            edge.ends[0],
            edge.ends[1],
            most / 2
        ));
    } else if patches > MOST_PATCHES {
        return refused(format!("the faces have more than {} corners", Count(MOST_PATCHES)));
    }
    memory::check(
        patches as u64 * Patches::BYTES_PER_PATCH,
        format_args!("the limit surface of {} corners", Count(patches)),
    )
}
