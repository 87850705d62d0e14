//! Batches of places on a limit surface.

use std::sync::Arc;

use glam::Vec3;

use super::Cpu;
use super::splines::{BLOCK, Splines};
use super::tessellate::{Tessellated, least_tolerance, tessellate};
use crate::base::{Result, Subnormals, serial};
use crate::ground::TriMesh;
use crate::ground::cage::{Cage, Leaf, Node, Patch, Patches, Posed};
use crate::ground::smooth::Smooth;
use crate::kernel::patch::{Spot, frame_at, leaf, point, spot_of};
use crate::query::place::{Evaluation, Place};

impl Cpu {
    /// `pose` has the cage's vertices, flushed.
    pub fn posed(self, patches: &Arc<Patches>, pose: &[[f32; 3]]) -> Posed {
        let [points, _] = self.refined(&patches.plan, pose, false);
        Posed { patches: Arc::clone(patches), points, leaves: Default::default() }
    }

    /// The limit surface as ground. The default tolerance is a share of the mean length of the cage's edges.
    pub fn smooth_mesh(
        self,
        cage: &Cage,
        patches: &Arc<Patches>,
        pose: &[[f32; 3]],
        tolerance: Option<f32>,
    ) -> Result<TriMesh> {
        const DEFAULT_SHARE: f64 = 1.0 / 200.0;
        let (posed, at) =
            (self.posed(patches, pose), |vertex: &u32| Vec3::from(pose[*vertex as usize]).as_dvec3());
        let tolerance = tolerance.unwrap_or_else(|| {
            let edges = cage.faces().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
            let mean =
                edges.map(|(from, to)| at(from).distance(at(to))).sum::<f64>() / patches.patches.len() as f64;
            ((DEFAULT_SHARE * mean) as f32).max(least_tolerance(&posed))
        });
        let Tessellated { positions, triangles, charts, distance } = tessellate(self.isa, &posed, tolerance)?;
        let mut mesh = TriMesh::new(positions, triangles)?.with_anchor(cage.anchor())?;
        let tolerance = distance.max(least_tolerance(&posed));
        mesh.smooth = Some(Arc::new(Smooth {
            posed,
            charts,
            tolerance,
            cage: cage.clone(),
            pose: pose.into(),
            serial: serial(),
        }));
        Ok(mesh)
    }

    pub fn evaluate(self, posed: &Posed, places: &[Place], answers: &mut [Evaluation]) {
        if places.len() >= posed.patches.kept_leaves {
            posed.keep_leaves();
        }
        self.for_each((places, answers), 4096, |(places, answers)| {
            let mut splines = Splines::new();
            for (places, answers) in places.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
                let (mut found, mut count) = ([(0, Spot { patch: 0, at: [0.0; 2] }, None); BLOCK], 0);
                for (index, &place) in places.iter().enumerate() {
                    match spot_of(&posed.patches, place) {
                        Ok((spot, quarter)) => (found[count], count) = ((index, spot, quarter), count + 1),
                        Err(why) => answers[index] = why.into(),
                    }
                }
                splines.evaluate(self.isa, count, |k| (posed, found[k].1));
                for (k, &(index, spot, quarter)) in found[..count].iter().enumerate() {
                    answers[index] = point(posed, spot, quarter, splines.frame(k)).into();
                }
            }
        });
    }

    /// By the kernel alone, so it is a witness.
    pub fn evaluate_one(self, posed: &Posed, place: Place) -> Evaluation {
        let _mode = Subnormals::kept();
        match spot_of(&posed.patches, std::hint::black_box(place)) {
            Ok((spot, quarter)) => {
                let frame = frame_at(posed, spot);
                point(posed, spot, quarter, (frame, frame.normal().0)).into()
            }
            Err(why) => why.into(),
        }
    }
}

impl Posed {
    pub fn keep_leaves(&self) {
        self.leaves.get_or_init(|| {
            let (_mode, mut leaves) = (Subnormals::kept(), Vec::with_capacity(self.patches.kept_leaves));
            let visible = self.patches.patches.iter().filter(|patch| patch.ring[1] > 0);
            visible.for_each(|patch| self.gather(patch, patch.root, 0, &mut leaves));
            leaves
        });
    }

    /// In the order in which they were numbered.
    fn gather(&self, patch: &Patch, node: Node, depth: u32, leaves: &mut Vec<Leaf>) {
        match node.branch() {
            None => leaves.push(leaf(self, patch, node)),
            Some(_) if depth == Node::DEEPEST_KEPT => {}
            Some(branch) => self.patches.forest.branches[branch]
                .into_iter()
                .for_each(|child| self.gather(patch, child, depth + 1, leaves)),
        }
    }
}
