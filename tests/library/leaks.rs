//! Many queries aimed where triangles meet, and many more at random: none leaks, and no backend differs by a bit.

use glam::{Mat4, Quat, Vec3};
use trueground::{
    Backend, Contact, Ground, Height, Hit, Normals, Probe, Segment, Sphere, Terrain, TriMesh, Verify,
};

use crate::common::Random;
use crate::meshes::soup;
use crate::{FAST_BACKENDS, rough_field};

fn direction(random: &mut Random) -> Vec3 {
    Vec3::from(
        [(); 3].map(|()| {
            random.pick(&[0.0, 1.0, -1.0]) * if random.below(4) == 0 { 1.0 } else { random.unit() }
        }),
    )
}

/// A vertex or a point of an edge, as nearly as f32 has it.
pub fn target(ground: &Ground, triangles: u32, random: &mut Random) -> Vec3 {
    let corners =
        std::iter::repeat_with(|| ground.triangle(random.below(triangles))).flatten().next().unwrap();
    let (k, along) = (random.below(3) as usize, random.unit());
    Vec3::from(corners[k]).lerp(corners[(k + 1) % 3].into(), random.pick(&[0.0, 0.5, along]))
}

/// Checks every query on the CPU against the reference, and the backends against the CPU.
pub fn ask_everything(
    ground: &Ground,
    triangles: u32,
    count: usize,
    backends: &[Backend],
    random: &mut Random,
) {
    let [low, high] = ground.bounds().map(Vec3::from);
    let size = (high - low).max_element();
    let position = |random: &mut Random| {
        (target(ground, triangles, random)
            + direction(random) * size * random.pick(&[0.0, 1e-6, 0.01, 0.1, 1.0]))
        .to_array()
    };
    let positions: Vec<_> = (0..count).map(|_| position(random)).collect();
    let checked = Terrain::new(ground.clone(), &Backend::cpu().with_verify(Verify::Full)).unwrap();
    let terrains: Vec<_> =
        backends.iter().map(|backend| Terrain::new(ground.clone(), backend).unwrap()).collect();

    let probes = [Probe::topmost().with_normals(Normals::Smooth), Probe::step(0.0), Probe::step(0.01 * size)];
    for probe in probes.into_iter().flat_map(|probe| [probe, probe.with_radius(0.02 * size)]) {
        let answers = |terrain: &Terrain| {
            let mut contacts = vec![Contact::default(); count];
            terrain
                .contacts(&positions, probe, &mut contacts)
                .map(|_| contacts)
                .unwrap_or_else(|error| panic!("{ground:?}: {error}"))
        };
        assert_same(&positions, &answers(&checked), &terrains, answers);
    }
    for radii in [[0.0; 3], [1e-8, 1e-3, 0.02]] {
        let segment = |&start: &[f32; 3]| {
            let (end, radius) = (position(random), size * random.pick(&radii));
            let start = [
                start,
                [start[0], checked.height([start[0], start[2]]).get().unwrap_or(0.0) + radius, start[2]],
            ];
            let start = random.pick(&start);
            random
                .pick(&[Segment::new(start, end), Segment::ray(start, Vec3::from(end) - Vec3::from(start))])
                .with_radius(radius)
        };
        let segments: Vec<_> = positions.iter().map(segment).collect();
        let answers = |terrain: &Terrain| {
            let mut hits = vec![Hit::default(); count];
            terrain
                .cast(&segments, &mut hits)
                .map(|_| hits)
                .unwrap_or_else(|error| panic!("{ground:?}: {error}"))
        };
        assert_same(&segments, &answers(&checked), &terrains, answers);
    }
}

fn assert_same<A: PartialEq + std::fmt::Debug>(
    queries: &[impl std::fmt::Debug],
    expected: &[A],
    terrains: &[Terrain],
    answers: impl Fn(&Terrain) -> Vec<A>,
) {
    assert!(!terrains.is_empty() && expected.len() == queries.len(), "there is nothing to compare");
    for terrain in terrains {
        let found = answers(terrain);
        assert_eq!(found.len(), expected.len());
        for ((found, expected), query) in found.iter().zip(expected).zip(queries) {
            assert_eq!(found, expected, "{terrain:?}: {query:?}");
        }
    }
}

fn ball(random: &mut Random) -> TriMesh {
    let sphere = Sphere::new(4, 3.0, &Backend::cpu()).unwrap();
    let turn = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), random.unit());
    let matrix = Mat4::from_rotation_translation(turn, Vec3::new(0.3, -0.2, 0.1));
    TriMesh::new(sphere.positions, sphere.triangles)
        .unwrap()
        .with_transform(matrix.to_cols_array_2d())
        .unwrap()
}

#[test]
fn nothing_leaks_among_ten_million_drops_and_rays_at_edges_and_vertices() {
    let mut random = Random(1);
    let (field, ball) = (rough_field(65, &mut random), ball(&mut random));
    let inner = |target: &Vec3, [low, high]: [[f32; 3]; 2]| {
        (0..3).step_by(2).all(|k| low[k] + 1.0 < target[k] && target[k] < high[k] - 1.0)
    };
    let (mut heights, mut clear) = (vec![Height::default(); 1_750_000], vec![true; 1_750_000]);
    for ground in [field.clone().into(), Ground::from(field.to_mesh().unwrap())] {
        let bounds = ground.bounds();
        let targets = std::iter::repeat_with(|| target(&ground, 2 * 64 * 64, &mut random))
            .filter(|at| inner(at, bounds));
        let targets: Vec<_> = targets.take(heights.len()).collect();
        let terrain = Terrain::new(ground, &Backend::cpu()).unwrap();
        terrain.floors(&targets, Probe::topmost(), &mut heights).unwrap();
        assert!(heights.iter().all(|height| height.get().is_ok()));

        // From above all ground to below it, without leaving the map.
        let through = |&at: &Vec3| {
            let back = direction(&mut random).with_y(4.0) * Vec3::new(0.9, 1.0, 0.9);
            Segment::new(at + back * random.pick(&[1.0, 300.0]), at - back)
        };
        terrain.lines_of_sight(&targets.iter().map(through).collect::<Vec<_>>(), &mut clear).unwrap();
        assert!(!clear.contains(&true));
    }

    // From inside a closed surface, in every direction.
    let (triangles, ground) = (ball.triangles().len() as u32, Ground::from(ball));
    let outward = |_| {
        let start = direction(&mut random);
        Segment::ray(start, target(&ground, triangles, &mut random) - start)
    };
    let (rays, mut hits): (Vec<_>, _) =
        ((0..3_000_000).map(outward).collect(), vec![Hit::default(); 3_000_000]);
    Terrain::new(ground, &Backend::cpu()).unwrap().cast(&rays, &mut hits).unwrap();
    assert!(hits.iter().all(|hit| hit.get().is_ok()));
}

#[test]
fn every_backend_has_the_same_bits_on_a_grid_with_holes_and_on_its_mesh() {
    let mut random = Random(2);
    let field =
        rough_field(24, &mut random).with_holes(|[i, j]| [(i + 3 * j) % 11 == 0, (i + 5 * j) % 13 == 0]);
    let mesh = field.to_mesh().unwrap();
    ask_everything(&mesh.clone().into(), mesh.triangles().len() as u32, 5000, &FAST_BACKENDS, &mut random);
    ask_everything(&field.into(), 2 * 23 * 23, 5000, &FAST_BACKENDS, &mut random);
}

#[test]
fn random_triangles_of_any_size_and_shape_pass_the_reference() {
    let mut random = Random(3);
    for (scale, offset) in [(1.0, 0.0), (1e-4, 0.0), (1e-8, 0.0), (3e8, 0.0), (10.0, 5000.0)] {
        let triangle = |_| {
            let first = direction(&mut random);
            let [b, c] = [(); 2].map(|()| direction(&mut random) * random.pick(&[1.0, 0.3, 0.3, 1e-4]));
            [first, first + b, first + b * random.pick(&[0.0, 0.5]) + c]
                .map(|at| (at * scale + offset).to_array())
        };
        ask_everything(
            &soup((0..150).map(triangle).collect::<Vec<_>>()),
            150,
            1000,
            &FAST_BACKENDS,
            &mut random,
        );
    }
}

#[test]
fn grids_of_any_shape_pass_the_reference() {
    let mut random = Random(4);
    for size in [[2, 2], [2, 300], [131, 3], [18, 67]] {
        let heights: Vec<_> = (0..size[0] * size[1])
            .map(|_| if random.below(50) == 0 { f32::NAN } else { random.unit() })
            .collect();
        let ground = trueground::Heightfield::new(heights, size).unwrap().into();
        ask_everything(&ground, 2 * (size[0] - 1) * (size[1] - 1), 600, &FAST_BACKENDS, &mut random);
    }
}
