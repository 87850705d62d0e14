//! Feeds batches of positions through the drop kernel.

use super::grid_contacts::Contacts;
use super::mesh_drops::onto_mesh;
use super::{Cpu, Split};
use crate::cpu::{AnyTree, Scene};
use crate::ground::Heightfield;
use crate::kernel::drop::{ceiling, drop};
use crate::kernel::lanes::Isa;
use crate::query::{Batch, Contact, Drops, Height, Landings, Miss, Positions, Probe};

const GRAIN: usize = 1024;

/// Fewer drops than this are done before a block of them has been set up.
const FEWEST_IN_BLOCK: usize = 5;

impl Cpu {
    pub fn drop_one(self, scene: &Scene, position: [f32; 3], probe: Probe, details: bool) -> Contact {
        match scene.tree(self.isa) {
            AnyTree::Grid(tree) => drop(&tree, position, probe, details),
            AnyTree::Mesh(tree) => drop(&tree, position, probe, details),
        }
    }

    pub fn drops(self, scene: &Scene, mut drops: Drops) {
        let (tree, probe, details) = (scene.tree(self.isa), drops.probe, drops.answers.has_details());
        if let AnyTree::Grid(tree) = &tree
            && let Some(batch) = drops.as_batch()
        {
            return self.heights(tree.grid.field, batch);
        }
        self.for_each(drops, GRAIN, |Drops { positions, mut answers, .. }| {
            match (&tree, positions, &mut answers) {
                (AnyTree::Mesh(tree), ..) if positions.len() >= FEWEST_IN_BLOCK => {
                    onto_mesh(tree, positions, probe, &mut answers)
                }
                (AnyTree::Grid(tree), Positions::Raised(positions), Landings::Heights(heights))
                    if probe.radius == 0.0 =>
                {
                    self.single_threaded().points_onto_grid(tree.grid.field, positions, probe, heights);
                }
                // Scalar code keeps to the kernel, and so is a witness.
                (AnyTree::Grid(tree), _, Landings::Contacts(contacts))
                    if probe.radius == 0.0
                        && self.isa != Isa::SCALAR
                        && contacts.len() >= FEWEST_IN_BLOCK =>
                {
                    self.isa.run(Contacts { grid: tree.grid, positions, probe, contacts });
                }
                _ => (0..positions.len())
                    .for_each(|k| answers.set(k, self.drop_one(scene, positions.get(k), probe, details))),
            }
        });
    }

    /// A grid has one floor, so the plain kernel finds it and the step only accepts or refuses it.
    fn points_onto_grid(
        self,
        field: &Heightfield,
        positions: &[[f32; 3]],
        probe: Probe,
        heights: &mut [Height],
    ) {
        let mut points = [[0.0; 2]; 256];
        for (positions, heights) in positions.chunks(points.len()).zip(heights.chunks_mut(points.len())) {
            points.iter_mut().zip(positions).for_each(|(point, &[x, _, z])| *point = [x, z]);
            self.heights(field, Batch { points: &points[..positions.len()], heights, normals: None });
            for (&position, height) in positions.iter().zip(heights).take_while(|_| probe.step.is_some()) {
                match (ceiling(position, probe), height.get()) {
                    (Err(miss), _) => *height = miss.into(),
                    (Ok([_, level, _]), Ok(floor)) if level < floor => *height = Miss::NothingBelow.into(),
                    _ => {}
                }
            }
        }
    }
}

impl Split for Drops<'_> {
    fn items(&self) -> usize {
        self.positions.len()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        let positions = match self.positions {
            Positions::Flat(points) => <[_; 2]>::from(points.split_at(middle)).map(Positions::Flat),
            Positions::Raised(positions) => <[_; 2]>::from(positions.split_at(middle)).map(Positions::Raised),
        };
        let [earlier, later] = match self.answers {
            Landings::Heights(heights) => <[_; 2]>::from(heights.split_at_mut(middle)).map(Landings::Heights),
            Landings::Contacts(contacts) => {
                <[_; 2]>::from(contacts.split_at_mut(middle)).map(Landings::Contacts)
            }
            Landings::Normals(heights, normals) => <[_; 2]>::from((heights, normals).split_at(middle))
                .map(|(heights, normals)| Landings::Normals(heights, normals)),
        };
        let part = |positions, answers| Self { positions, probe: self.probe, answers };
        (part(positions[0], earlier), part(positions[1], later))
    }
}
