//! Feeds batches of positions through the drop kernel.

use super::Cpu;
use super::grid_contacts::Contacts;
use super::mesh_drops::onto_mesh;
use super::slices::{Landings, Positions};
use super::world_drops::Lander;
use crate::base::Subnormals;
use crate::cpu::{AnyTree, Scene};
use crate::ground::Heightfield;
use crate::kernel::drop::{ceiling, drop};
use crate::kernel::lanes::Isa;
use crate::query::{Contact, Height, Miss, Probe};

/// Fewer drops than this are done before a block of them has been set up.
const FEWEST_IN_BLOCK: usize = 5;
const FEWEST_ON_MESH: usize = 8;

impl Cpu {
    pub fn drop_one(self, scene: &Scene, position: [f32; 3], probe: Probe, details: bool) -> Contact {
        match scene.is_smooth_for(probe) {
            true => self.land_one_on_limit(scene, position, probe, details).contact,
            false => self.drop_on_triangles(scene, position, probe, details),
        }
    }

    pub(super) fn drop_on_triangles(
        self,
        scene: &Scene,
        position: [f32; 3],
        probe: Probe,
        details: bool,
    ) -> Contact {
        let _mode = Subnormals::kept();
        // So that nothing is computed from it before the mode is set.
        let position = std::hint::black_box(position);
        match scene.tree(self.isa) {
            AnyTree::Grid(tree) => drop(&tree, position, probe, details),
            AnyTree::Mesh(tree) => drop(&tree, position, probe, details),
            AnyTree::World(tree) => drop(&tree, position, probe, details),
        }
    }

    pub(super) fn drops(self, scene: &Scene, positions: Positions, probe: Probe, answers: Landings) {
        match scene.is_smooth_for(probe) {
            true => self.smooth_drops(scene, positions, probe, answers),
            false => self.drops_on_triangles(scene, positions, probe, answers),
        }
    }

    pub(super) fn drops_on_triangles(
        self,
        scene: &Scene,
        positions: Positions,
        probe: Probe,
        mut answers: Landings,
    ) {
        let details = answers.has_details();
        let tree = scene.tree(self.isa);
        if let (AnyTree::World(tree), Landings::Heights(heights)) = (&tree, &mut answers)
            && let Some(lander) = Lander::new(tree, probe)
        {
            return lander.heights(positions, heights);
        }
        match (&tree, positions, &mut answers) {
            (AnyTree::Grid(tree), Positions::Flat(points), Landings::Heights(heights)) => {
                self.heights(tree.grid.field, points, heights, None);
            }
            (AnyTree::Grid(tree), Positions::Flat(points), Landings::Normals(heights, normals)) => {
                self.heights(tree.grid.field, points, heights, Some((probe.normals, normals)));
            }
            (AnyTree::Mesh(tree), ..) if positions.len() >= FEWEST_ON_MESH => {
                onto_mesh(tree, positions, probe, &mut answers)
            }
            (AnyTree::Grid(tree), Positions::Raised(positions), Landings::Heights(heights))
                if probe.radius == 0.0 =>
            {
                self.points_onto_grid(tree.grid.field, positions, probe, heights);
            }
            // Scalar code keeps to the kernel, and so is a witness.
            (AnyTree::Grid(tree), _, Landings::Contacts(contacts))
                if probe.radius == 0.0 && self.isa != Isa::SCALAR && contacts.len() >= FEWEST_IN_BLOCK =>
            {
                self.isa.run(Contacts { grid: tree.grid, positions, probe, contacts });
            }
            _ => (0..positions.len()).for_each(|k| {
                answers.set(k, self.drop_on_triangles(scene, positions.get(k), probe, details))
            }),
        }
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
            self.heights(field, &points[..positions.len()], heights, None);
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
