//! A level of the kind that games have, for those who have none at hand.

use glam::{Quat, Vec3};

use crate::base::Random;
use crate::ground::TriMesh;

/// Houses with storeys, ramps and finely made clutter, on a floor of two triangles. There are about 1,000 for each
/// house, and they stand `side` to a row.
pub fn town(side: u32) -> TriMesh {
    let (mut town, mut random) = (Town::default(), Random(7));
    town.sheet(
        [Vec3::splat(-12.0).with_y(0.0), Vec3::X * 24.0 * side as f32, Vec3::Z * 24.0 * side as f32],
        1,
        0.0,
    );
    for house in 0..side * side {
        let middle = 24.0 * Vec3::new((house % side) as f32, 0.0, (house / side) as f32);
        let turn = Quat::from_rotation_y(random.pick(&[0.0, 0.0, 0.4, 1.1]));
        let (x, y, z) = (turn * Vec3::X, Vec3::Y, turn * Vec3::Z);
        for storey in 0..2 + random.below(3) {
            let corner = middle - 6.0 * (x + z) + 3.0 * storey as f32 * y;
            town.block([corner + 2.8 * y, 12.0 * x, 0.2 * y, 10.0 * z]);
            town.block([corner, 0.3 * x, 2.8 * y, 10.0 * z]);
            town.block([corner + 9.7 * z, 8.0 * x, 2.8 * y, 0.3 * z]);
            town.sheet([corner + 10.0 * z, 8.0 * x + 3.0 * y, 2.0 * z], 1, 0.0);
            for cells in [2, 3, 5, 10] {
                let at = corner + (1.0 + 9.0 * random.unit()) * x + (1.0 + 7.0 * random.unit()) * z;
                let size = 0.3 + random.unit();
                town.sheet([at, size * x, size * z], cells, size);
            }
        }
    }
    TriMesh::new(town.positions, town.triangles).expect("the town is a valid mesh")
}

#[derive(Default)]
struct Town {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Town {
    /// From a corner and two edges, with a hump in its middle.
    fn sheet(&mut self, [corner, along, across]: [Vec3; 3], cells: u32, hump: f32) {
        let (first, row) = (self.positions.len() as u32, cells + 1);
        for [u, v] in (0..row * row).map(|k| [k % row, k / row].map(|line| line as f32 / cells as f32)) {
            self.positions.push(
                corner + u * along + v * across + Vec3::Y * (16.0 * hump * u * (1.0 - u) * v * (1.0 - v)),
            );
        }
        for at in (0..cells * cells).map(|cell| first + cell / cells * row + cell % cells) {
            self.triangles.extend([[at, at + row + 1, at + 1], [at, at + row, at + row + 1]]);
        }
    }

    /// From a corner and three edges.
    fn block(&mut self, [corner, a, b, c]: [Vec3; 4]) {
        for [along, across, through] in [[a, b, c], [b, c, a], [c, a, b]] {
            self.sheet([corner, along, across], 1, 0.0);
            self.sheet([corner + through, across, along], 1, 0.0);
        }
    }
}
