//! Random closed rooms, and a test of what is inside them that shares nothing with the crate.

use glam::{Affine3A, DVec3, Quat, Vec3};
use trueground::TriMesh;

use crate::common::Random;

pub type Triangle = [[f32; 3]; 3];

pub fn soup(triangles: &[Triangle]) -> TriMesh {
    let indices: Vec<_> = (0..triangles.len() as u32).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    TriMesh::new(triangles.concat(), indices).unwrap()
}

pub fn quad([a, b, c, d]: [[f32; 3]; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

/// A level square about the y axis.
pub fn deck(y: f32, half: f32) -> [Triangle; 2] {
    quad([[-half, y, -half], [-half, y, half], [half, y, half], [half, y, -half]])
}

/// From -1 to 1 in a random direction.
pub fn scatter(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * random.unit() - 1.0))
}

/// The cube from -1 to 1, with each face cut at these places, and then bent.
pub fn cube(cuts: &[f32], bent: impl Fn(Vec3) -> Vec3) -> Vec<Triangle> {
    let (lines, mut triangles) = ([&[-1.0], cuts, &[1.0]].concat(), Vec::new());
    for (axis, side) in [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0), (2, -1.0), (2, 1.0)] {
        for (u, v) in lines.windows(2).flat_map(|u| lines.windows(2).map(move |v| (u, v))) {
            let corner = |[i, j]: [usize; 2]| {
                let mut point = [side, u[i], v[j]];
                point.rotate_right(axis);
                bent(point.into()).into()
            };
            triangles.extend(quad([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner)));
        }
    }
    triangles
}

/// Closed surfaces, and a part of the space inside them that is free.
pub struct Room {
    pub triangles: Vec<Triangle>,
    /// From the cube of side 2 into the free part.
    pub free: Affine3A,
    /// Half its width, and half that of the free part where it is narrowest.
    pub size: f32,
    pub space: f32,
}

impl Room {
    /// From a centimetre to kilometres across, up to ten thousand times that from the origin, upright or tilted.
    pub fn random(random: &mut Random) -> Self {
        let size = random.pick(&[0.005, 0.1, 3.0, 3.0, 40.0, 2000.0]);
        let place = scatter(random) * size * random.pick(&[0.0, 0.0, 1.0, 30.0, 3000.0]);
        let tilt = Quat::from_scaled_axis(scatter(random) * random.pick(&[0.0, 1e-6, 0.02, 0.5, 2.0]));
        let placed = Affine3A::from_scale_rotation_translation(Vec3::splat(size), tilt, place);
        // The cuts make slivers, and put the smallest triangles beside the largest.
        let cuts = random.pick(&[&[][..], &[], &[0.0], &[-0.3, 0.4], &[-0.999, 0.2, 0.2004]]);
        let shaped = |shape: &dyn Fn(Vec3) -> Vec3| cube(cuts, |point| placed.transform_point3(shape(point)));
        let ((middle, space), triangles) = match random.below(6) {
            0 => ((0.0, 0.7), shaped(&|point| point)),
            // A trough of under 30°, and a funnel.
            1 => ((0.5, 0.2), shaped(&|point| point.with_x(point.x * (point.y + 1.0) / 4.0))),
            2 => ((0.5, 0.2), shaped(&|point| (point * (point.y + 1.0) / 2.0).with_y(point.y))),
            // A slab hangs under the free part.
            3 => {
                let slab = |point: Vec3| point * Vec3::new(0.6, 0.001, 0.5) + Vec3::Y * (0.2 * point.x - 0.3);
                ((0.5, 0.3), [shaped(&|point| point), shaped(&slab)].concat())
            }
            // Ridges and valleys.
            4 => ((0.3, 0.3), shaped(&|point| point + Vec3::Y * 0.3 * (9.0 * point.x + 5.0 * point.z).sin())),
            _ => ((0.0, 0.3), shaped(&|point| point.normalize())),
        };
        let free =
            Affine3A::from_scale_rotation_translation(Vec3::splat(space), Quat::IDENTITY, Vec3::Y * middle);
        Self { triangles, free: placed * free, size, space: space * size }
    }

    pub fn middle(&self) -> [f32; 3] {
        self.free.translation.into()
    }

    pub fn holds(&self, point: [f32; 3]) -> bool {
        crossings(&self.triangles, self.middle(), point).is_multiple_of(2)
    }
}

/// How many triangles a segment passes through. It is bent a little, so that it meets no edge exactly.
pub fn crossings(triangles: &[Triangle], from: [f32; 3], to: [f32; 3]) -> usize {
    let [from, to] = [from, to].map(|point| Vec3::from(point).as_dvec3());
    let from = from + DVec3::new(0.123_456_7, 0.765_432_1, 0.314_159_2) * 1e-7 * from.distance(to);
    let is_crossed = |triangle: &&Triangle| {
        let [a, b, c] = triangle.map(|corner| Vec3::from(corner).as_dvec3());
        let sides = [from, to].map(|end| (b - a).cross(c - a).dot(end - a));
        let turns =
            || DVec3::from([[a, b], [b, c], [c, a]].map(|[p, q]| (p - to).cross(q - p).dot(to - from)));
        sides[0] * sides[1] < 0.0 && (turns().cmpgt(DVec3::ZERO).all() || turns().cmplt(DVec3::ZERO).all())
    };
    triangles.iter().filter(is_crossed).count()
}

#[cfg(feature = "io")]
pub const LEVELS: [&str; 5] = [
    "faults/slab.obj",
    "data/meshes/nav_test.obj",
    "data/meshes/dungeon.obj",
    "data/meshes/three_storey_building.glb",
    "data/levels/godot_room.glb",
];

/// With its bounds.
#[cfg(feature = "io")]
pub fn level(name: &str) -> Option<(TriMesh, [Vec3; 2])> {
    let mesh = trueground::io::read_mesh(crate::common::shared(name)?, &Default::default()).unwrap();
    let bounds = mesh.bounds().map(Vec3::from);
    Some((mesh, bounds))
}
