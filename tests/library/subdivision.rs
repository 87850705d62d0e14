//! Subdivision's known values, its properties, and its bits on every backend.

use std::collections::HashSet;

use approx::assert_abs_diff_eq;
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use trueground::{Backend, Boundary, Cage, CreaseMethod, ErrorKind, LinearUvs, Refiner, Verify};

use crate::common::Random;
use crate::{BACKENDS, both_backends, seeded};

pub fn cube() -> Cage {
    let corners = (0..8).map(|k| [1, 2, 4].map(|bit| if k & bit == 0 { -1.0 } else { 1.0 }));
    Cage::new(corners, [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]])
        .unwrap()
}

fn refined(cage: &Cage, levels: u32, backend: &Backend) -> Vec<[f32; 3]> {
    Refiner::new(cage, levels, backend).unwrap().refine(cage.positions()).unwrap().positions.to_vec()
}

/// A grid of quads and triangles with creases and corners. A wild one also has gaps, reversed faces and stray ones.
fn random_cage(seed: u64, is_wild: bool) -> Cage {
    let mut random = Random(seed);
    let (side, has_triangles) = (3 + random.below(3), random.below(2) == 0);
    let positions: Vec<_> = (0..side * side)
        .map(|k| [(k % side) as f32, 0.0, (k / side) as f32].map(|t| t + 0.6 * random.unit()))
        .collect();
    let mut faces: Vec<Vec<u32>> = Vec::new();
    for a in (0..side * (side - 1)).filter(|a| a % side < side - 1) {
        let [b, c, d] = [a + side, a + side + 1, a + 1];
        match random.below(10) {
            0 if is_wild && a > 0 => {}
            1 if is_wild => faces.push(vec![d, c, b, a]),
            2 if is_wild => faces.push((0..3 + random.below(3)).map(|_| random.below(side * side)).collect()),
            3..6 if has_triangles => faces.extend([vec![a, b, c], vec![a, c, d]]),
            _ => faces.push(vec![a, b, c, d]),
        }
    }
    let mut sharpness =
        || [0.0, 0.0, 0.0, 1.0, 10.0, 3.0 * random.unit(), 3.0 * random.unit()][random.below(7) as usize];
    let creases: Vec<_> = faces.iter().map(|face| ([face[0], face[1]], sharpness())).collect();
    let corners: Vec<_> = (0..side * side).step_by(4).map(|vertex| (vertex, sharpness())).collect();
    Cage::new(positions, faces)
        .and_then(|cage| cage.with_creases(creases)?.with_corners(corners))
        .unwrap()
        .with_boundary(random.pick(&[Boundary::EdgeAndCorner, Boundary::EdgeOnly]))
        .with_crease_method(random.pick(&[CreaseMethod::Uniform, CreaseMethod::Chaikin]))
}

fn euler_characteristic<'a>(vertices: usize, faces: impl ExactSizeIterator<Item = &'a [u32]>) -> isize {
    let count = faces.len();
    let edge = |face: &[u32], k: usize| {
        [face[k].min(face[(k + 1) % face.len()]), face[k].max(face[(k + 1) % face.len()])]
    };
    let edges: HashSet<_> = faces.flat_map(|face| (0..face.len()).map(move |k| edge(face, k))).collect();
    (vertices + count) as isize - edges.len() as isize
}

#[test]
fn cube_corners_move_to_five_ninths_and_have_their_limit_at_one_half() {
    for backend in both_backends() {
        let mut refiner = Refiner::new(&cube(), 1, &backend).unwrap();
        let corner = Vec3::from(refiner.refine(cube().positions()).unwrap().positions[7]);
        assert_abs_diff_eq!(corner.distance(Vec3::splat(5.0 / 9.0)), 0.0, epsilon = 2e-7);
        let limit = refiner.limit(cube().positions()).unwrap();
        assert_abs_diff_eq!(Vec3::from(limit.positions[7]).distance(Vec3::splat(0.5)), 0.0, epsilon = 2e-7);
        assert_abs_diff_eq!(
            Vec3::from(limit.normals[7]).distance(Vec3::ONE.normalize()),
            0.0,
            epsilon = 1e-6
        );
    }
}

#[test]
fn lone_quads_corner_moves_an_eighth_unless_pinned() {
    let quad =
        Cage::new([[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]], [[0, 1, 2, 3]])
            .unwrap();
    for backend in both_backends() {
        assert_eq!(refined(&quad, 1, &backend)[0], [0.0; 3]);
        assert_eq!(
            refined(&quad.clone().with_boundary(Boundary::EdgeOnly), 1, &backend)[0],
            [0.125, 0.0, 0.125]
        );
    }
}

#[test]
fn no_bit_differs_between_backends_on_wild_cages_at_any_scale() {
    for seed in 0..60 {
        let (cage, levels) =
            (random_cage(seed, seed % 3 > 0), if seed < 2 { 8 } else { 1 + seed as u32 % 4 });
        let scales = if levels == 8 { &[1.0][..] } else { &[1.0, 1e-17, -1e8, 0.0] };
        let poses: Vec<_> = scales
            .iter()
            .flat_map(|&scale| cage.positions().iter().map(move |&p| scale * Vec3::from(p)))
            .collect();
        let bits = |backend: &Backend| {
            let mut refiner = Refiner::new(&cage, levels, backend).unwrap();
            let positions = refiner.refine(&poses).unwrap().positions.to_vec();
            let limit = refiner.limit(&poses).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            bytemuck::cast_slice::<_, u32>(&[&positions, limit.positions, limit.normals].concat()).to_vec()
        };
        let expected = bits(&Backend::cpu().with_verify(Verify::Full));
        for backend in
            BACKENDS.iter().filter(|backend| levels < 8 || !backend.to_string().contains("soft-float"))
        {
            assert!(bits(backend) == expected, "seed {seed} on {backend}");
        }
    }
}

#[test]
fn poses_and_channels_refine_as_they_would_alone() {
    let cage = random_cage(4, false);
    let other: Vec<_> = cage.positions().iter().map(|&[x, y, z]| [z * y, x, -y]).collect();
    let channels: Vec<_> =
        cage.positions().iter().zip(&other).map(|(a, b)| [a[0], a[1], a[2], b[0], b[1]]).collect();
    for backend in both_backends() {
        let mut refiner = Refiner::new(&cage, 3, &backend).unwrap();
        let alone = [cage.positions(), &other].map(|pose| refiner.refine(pose).unwrap().positions.to_vec());
        let together = refiner.refine(&[cage.positions(), &other].concat()).unwrap();
        assert_eq!(
            (together.positions, together.report.checked),
            (&alone.concat()[..], 2 * alone[0].len() as u64)
        );
        assert_eq!(refiner.refine::<Vec3>(&[]).unwrap().positions.len(), 0);

        let mut refined = vec![[0.0; 5]; refiner.vertex_count()];
        refiner.refine_channels(&channels, &mut refined).unwrap();
        assert!(
            refined
                .iter()
                .zip(&alone[0])
                .zip(&alone[1])
                .all(|((all, a), b)| all[..3] == *a && all[3..] == b[..2])
        );
    }
}

#[test]
fn linear_uvs_on_a_triangle_are_bilinear_in_each_of_its_quads() {
    let triangle = Cage::new([[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], [[0, 1, 2]]).unwrap();
    let cage = triangle
        .with_uvs([[0.0, 0.0], [0.0, 6.0], [6.0, 0.0]], 0..3)
        .unwrap()
        .with_linear_uvs(LinearUvs::All);
    let uvs = Refiner::new(&cage, 2, &Backend::cpu()).unwrap().uvs().unwrap().unwrap();
    assert_eq!(
        uvs.quads[1].map(|k| uvs.values[k as usize]),
        [[0.0, 3.0], [1.0, 2.5], [1.25, 1.25], [0.0, 1.5]]
    );
}

#[test]
fn bad_cages_and_sizes_are_refused_by_name() {
    let message = |result: trueground::Result<Cage>| result.unwrap_err().to_string();
    let three = [[0.0; 3]; 3];
    assert_eq!(
        message(Cage::new(three, [[0, 1, 2], [0, 1, 3]])),
        "face 1: there is no vertex 3; there are 3, counted from 0"
    );
    assert!(message(Cage::new(three, [[0, 1]])).starts_with("face 0 has 2 vertices"));
    assert!(
        message(Cage::new([[0.0; 3], [0.0, f32::NAN, 0.0]], [[0, 1, 1]]))
            .starts_with("vertex 1 is [0.0, NaN, 0.0]")
    );
    assert!(message(Cage::new(three, vec![[0, 1, 2]; 5000])).starts_with("vertex 0 has more than the limit"));
    assert!(
        message(cube().with_creases([([0, 7], 1.0)])).contains("from vertex 0 to 7: no face has that edge")
    );
    assert!(message(cube().with_corners([(0, -1.0)])).contains("sharpness is -1"));
    assert!(message(cube().with_holes([6])).contains("no face 6"));
    assert!(message(cube().with_uvs([[0.0; 2]], [0; 23])).contains("24 corners, but 23"));

    for (levels, expected) in [
        (13, "402,653,184 faces on 402,653,186 vertices and needs 22.5 GiB"),
        (16, "32-bit indices"),
        (u32::MAX, "10^19"),
    ] {
        let error = Refiner::new(&cube(), levels, &Backend::cpu()).unwrap_err();
        assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains(expected), "{error}");
    }
    assert!(Refiner::new(&cube(), 0, &Backend::cpu()).is_err());
    let mut refiner = Refiner::new(&cube(), 10, &Backend::cpu()).unwrap();
    assert!(refiner.refine(&[[0.0f32; 3]; 9]).unwrap_err().to_string().contains("a pose of this cage has 8"));
    assert!(refiner.refine(&[[f32::INFINITY; 3]; 8]).unwrap_err().to_string().starts_with("position 0"));
    assert!(refiner.refine(&[[0.0f32; 3]; 800]).unwrap_err().to_string().starts_with("100 poses: level 10"));
}

#[test]
#[cfg(feature = "wgpu_31")]
fn results_stay_in_buffers_that_are_ready_to_draw() {
    use trueground::wgpu_31::wgpu::BufferUsages;
    use trueground::wgpu_31::{self};

    let cage = random_cage(9, false).with_holes([1]).unwrap();
    let poses = cage.positions().repeat(2);
    for backend in BACKENDS.iter().filter(|backend| wgpu_31::device(backend).is_some()) {
        let mut refiner = Refiner::new(&cage, 3, &backend.clone().with_verify(Verify::Full)).unwrap();
        let (first, second) =
            (wgpu_31::limit(&mut refiner, &poses).unwrap(), wgpu_31::limit(&mut refiner, &poses).unwrap());
        let (vertices, quads) = (2 * refiner.vertex_count() as u64, refiner.quads().len() as u64);
        assert_eq!((first.report.checked, u64::from(first.index_count)), (vertices + quads, 6 * quads));
        assert_eq!(
            (first.positions.size(), first.normals.as_ref().unwrap().size()),
            (12 * vertices, 12 * vertices)
        );
        assert!(
            first.positions.usage().contains(BufferUsages::VERTEX)
                && first.indices.usage().contains(BufferUsages::INDEX)
        );
        assert!(
            first.positions == second.positions && first.indices == second.indices,
            "a warm call makes no buffer"
        );
        assert!(wgpu_31::refine(&mut refiner, &poses).unwrap().normals.is_none());
    }
    let mut on_cpu = Refiner::new(&cage, 1, &Backend::cpu()).unwrap();
    assert_eq!(wgpu_31::refine(&mut on_cpu, &poses).unwrap_err().kind(), ErrorKind::NoAdapter);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn euler_characteristic_is_kept(seed: u64, levels in 1u32..4) {
        for cage in [random_cage(seed, false), cube()] {
            let refiner = Refiner::new(&cage, levels, &Backend::cpu()).unwrap();
            let after = euler_characteristic(refiner.vertex_count(), refiner.quads().iter().map(|quad| &quad[..]));
            prop_assert_eq!(after, euler_characteristic(cage.positions().len(), cage.faces()));
        }
    }

    #[test]
    fn refining_commutes_with_affine_maps(seed: u64, is_wild: bool, turn in 0.0f32..6.0, scale in [-2.0f32..2.0, 0.5f32..2.0, 0.5f32..2.0]) {
        let map = Affine3A::from_scale_rotation_translation(scale.into(), Quat::from_axis_angle(Vec3::ONE.normalize(), turn), Vec3::X);
        let apply = |points: &[[f32; 3]]| points.iter().map(|&point| map.transform_point3(point.into())).collect::<Vec<_>>();
        let cage = random_cage(seed, is_wild);
        let mut refiner = Refiner::new(&cage, 2, &Backend::cpu().with_verify(Verify::Full)).unwrap();
        let mapped_after = apply(refiner.limit(cage.positions()).unwrap().positions);
        let mapped_before = refiner.limit(&apply(cage.positions())).unwrap().positions;
        prop_assert!(mapped_after.iter().zip(mapped_before).all(|(a, &b)| a.distance(b.into()) < 1e-5));
    }

    #[test]
    fn level_cage_stays_exactly_level_and_a_tilted_one_planar(seed: u64, level in -1e3f32..1e3) {
        let cage = random_cage(seed, false);
        let mut refiner = Refiner::new(&cage, 3, &Backend::cpu()).unwrap();
        let lifted = |height: &dyn Fn(f32, f32) -> f32| cage.positions().iter().map(|&[x, _, z]| [x, height(x, z), z]).collect::<Vec<_>>();
        let flat = refiner.limit(&lifted(&|_, _| level)).unwrap();
        prop_assert!(flat.positions.iter().all(|position| position[1] == level));
        prop_assert!(flat.normals.iter().all(|normal| normal[0] == 0.0 && normal[2] == 0.0));
        let tilted = refiner.limit(&lifted(&|x, z| 0.3 * x - 0.7 * z)).unwrap();
        prop_assert!(tilted.positions.iter().all(|&[x, y, z]| (0.3 * x - 0.7 * z - y).abs() < 2e-6));
    }
}
