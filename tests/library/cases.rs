//! Small inputs on which other terrain code has failed.

use approx::assert_abs_diff_eq;
use glam::{Vec2, Vec3, Vec3A};
use trueground::{
    Anchor, Backend, Clamp, Diagonal, Diagonals, Height, Heightfield, Miss, Normals, Terrain, Verify,
};

use crate::{both_backends, heights};

const NAN: f32 = f32::NAN;

fn spike() -> Heightfield {
    Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap()
}

fn ramp(samples: u32, spacing: f64) -> Heightfield {
    let heights: Vec<_> = (0..2 * samples).map(|index| (index % samples) as f32).collect();
    Heightfield::new(heights, [samples, 2]).unwrap().with_spacing([spacing; 2]).unwrap()
}

fn normals(field: &Heightfield, kind: Normals, point: [f32; 2]) -> Vec<Vec3> {
    let normal = |backend: &Backend| {
        let (terrain, mut normal) = (Terrain::new(field.clone(), backend).unwrap(), [Vec3::NAN]);
        terrain
            .heights_and_normals(&[Vec2::from(point)], kind, &mut [Height::default()], &mut normal)
            .unwrap();
        normal[0]
    };
    both_backends().iter().map(normal).collect()
}

#[test]
fn query_splits_the_cell_as_the_mesh_does() {
    let anti = spike().with_diagonals(Diagonals::Anti);
    assert_eq!([heights(&spike(), &[[0.75, 0.5]]), heights(&anti, &[[0.75, 0.5]])], [[Ok(2.0)], [Ok(1.0)]]);
    assert_eq!(spike().triangles().collect::<Vec<_>>(), [[0, 3, 1], [0, 2, 3]]);
    assert_eq!(anti.triangles().collect::<Vec<_>>(), [[0, 2, 1], [1, 2, 3]]);
}

#[test]
fn rows_and_columns_are_not_swapped_and_the_far_edge_is_inside() {
    let field = Heightfield::new([0.0, 1.0, 2.0, 10.0, 11.0, 12.0], [3, 2]).unwrap();
    assert_eq!(heights(&field, &[[1.5, 0.25], [2.0, 0.5], [2.0, 1.0]]), [Ok(4.0), Ok(7.0), Ok(12.0)]);
}

#[test]
fn last_vertex_is_inside_at_spacing_0_3() {
    let field = ramp(30, 0.3);
    let last = field.vertex([29, 0])[0];
    assert_eq!(heights(&field, &[[last, 0.0], [last.next_up(), 0.0]]), [Ok(29.0), Err(Miss::Outside)]);
    assert_eq!(heights(&field, &[field.to_local([8.7, 0.3])]), [Ok(29.0)]);
}

#[test]
fn nothing_falls_between_cells() {
    let field = ramp(30, 0.3);
    let lines = (0..30).map(|i| field.vertex([i, 0])[0]);
    let points: Vec<_> = lines.flat_map(|x| [x.next_down(), x, x.next_up()]).map(|x| [x, 0.1]).collect();
    let found = heights(&field, &points);
    assert!(found[1..89].iter().all(Result::is_ok));
    assert_eq!([found[0], found[89]], [Err(Miss::Outside); 2]);
    assert_eq!(heights(&field, &[[4.5, 0.0]]), [Ok(15.0)]);
}

#[test]
fn spacing_is_applied_once() {
    assert_eq!(heights(&ramp(11, 0.1), &[[0.5, 0.0]]), [Ok(5.0)]);
}

#[test]
fn negative_fraction_is_outside_and_negative_zero_is_not() {
    let found = heights(&spike(), &[[-0.25, 0.5], [-1e-45, 0.5], [-0.0, -0.0]]);
    assert_eq!(found, [Err(Miss::Outside), Err(Miss::Outside), Ok(0.0)]);
}

#[test]
fn hole_does_not_swallow_its_neighbours() {
    let field = Heightfield::new([1.0, 1.0, 1.0, 1.0, NAN, 1.0, 1.0, 1.0, 1.0], [3, 3]).unwrap();
    let found =
        heights(&field, &[[0.25, 0.25], [1.75, 0.25], [1.5, 0.5], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
    assert_eq!(found, [Err(Miss::Hole), Ok(1.0), Ok(1.0), Ok(1.0), Ok(1.0), Err(Miss::Hole)]);
    assert_eq!(field.triangles().count(), 2);
}

#[test]
fn zero_weight_does_not_meet_nan() {
    let field = Heightfield::new([0.0, 0.0, NAN, 4.0], [2, 2]).unwrap();
    assert_eq!(heights(&field, &[[0.75, 0.25], [0.5, 0.5]]), [Ok(1.0), Ok(2.0)]);
}

#[test]
fn edge_of_a_removed_triangle_is_ground() {
    for (pattern, centre) in [(Diagonals::Main, 2.0), (Diagonals::Anti, 0.0)] {
        let field = spike().with_holes(|_| [true, false]).with_diagonals(pattern);
        assert_eq!(heights(&field, &[[0.5, 0.25], [0.5, 0.5]]), [Err(Miss::Hole), Ok(centre)]);
    }
}

#[test]
fn bad_ground_is_refused_by_name() {
    let message = |result: trueground::Result<Heightfield>| result.unwrap_err().to_string();
    let huge = message(Heightfield::new([0.0, 0.0, 0.0, 3e38], [2, 2]));
    assert!(huge.contains("column 1, row 1 is 3e38") && huge.contains("nodata"), "{huge}");
    assert_eq!(message(Heightfield::new([0.0; 4], [3, 3])), "a 3 x 3 grid needs 9 samples, but 4 were given");
    assert!(message(Heightfield::new([0.0; 4], [4, 1])).contains("no cells"));
    assert!(message(Heightfield::new([], [u32::MAX; 2])).contains("limits"));
    for spacing in [0.0, -1.0, f64::NAN, 1e30] {
        assert!(message(spike().with_spacing([1.0, spacing])).contains("spacing along z"));
    }
    assert!(message(spike().with_origin([NAN, 0.0])).contains("along x"));
    assert!(message(ramp(30, 0.1).with_origin([5e6, 0.0])).contains("anchor"));
    assert!(message(spike().with_anchor(Anchor::at([f64::NAN, 0.0]))).contains("finite"));
}

#[test]
fn one_bad_point_does_not_spoil_the_batch() {
    let points = [[0.5, 0.5], [NAN, 0.5], [0.5, f32::INFINITY], [1e30, 0.5], [0.75, 0.5]];
    assert_eq!(
        heights(&spike(), &points),
        [Ok(2.0), Err(Miss::NonFinite), Err(Miss::NonFinite), Err(Miss::Outside), Ok(2.0)]
    );
    assert_eq!(heights(&spike(), &[]), []);
}

#[test]
fn map_coordinates_keep_their_digits() {
    let field = spike().with_anchor(Anchor::at([5e6, 0.0])).unwrap();
    let points = [[5e6 + 0.125, 0.5], [1e300, 0.0], [5e6 - 1e-6, 0.0]].map(|map| field.to_local(map));
    assert_eq!(heights(&field, &points), [Ok(0.5), Err(Miss::Outside), Err(Miss::Outside)]);
}

#[test]
fn high_level_ground_is_found() {
    assert_eq!(heights(&Heightfield::new([1500.0; 4], [2, 2]).unwrap(), &[[0.3, 0.6]]), [Ok(1500.0)]);
}

#[test]
fn face_normal_is_of_the_triangle_underfoot_and_of_the_earlier_one_on_an_edge() {
    for (point, expected) in
        [([0.75, 0.25], [0.0, 1.0, -4.0]), ([0.5, 0.5], [0.0, 1.0, -4.0]), ([0.25, 0.75], [-4.0, 1.0, 0.0])]
    {
        for normal in normals(&spike(), Normals::Face, point) {
            assert_abs_diff_eq!(normal.distance(Vec3::from(expected) / 17f32.sqrt()), 0.0, epsilon = 1e-7);
        }
    }
    assert!(normals(&spike(), Normals::Face, [2.0, 0.0]).iter().all(|&normal| normal == Vec3::ZERO));
}

#[test]
fn smooth_normal_is_continuous_over_a_ridge() {
    let ridge = Heightfield::new([0.0, 1.0, 0.0, 0.0, 1.0, 0.0], [3, 2]).unwrap();
    for x in [0.9999, 1.0, 1.0001] {
        assert!(
            normals(&ridge, Normals::Smooth, [x, 0.5]).iter().all(|normal| normal.distance(Vec3::Y) < 2e-4)
        );
        assert!(normals(&ridge, Normals::Face, [x, 0.5]).iter().all(|normal| normal.distance(Vec3::Y) > 0.7));
    }
}

#[test]
fn each_pattern_has_its_fingerprint() {
    let peak = Heightfield::new([0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0], [3, 3]).unwrap();
    let fingerprints = [
        ("main", [2.0, 0.0, 0.0, 2.0]),
        ("anti", [0.0, 2.0, 2.0, 0.0]),
        ("checker-even", [2.0; 4]),
        ("checker-odd", [0.0; 4]),
        ("rows-even", [2.0, 0.0, 2.0, 0.0]),
        ("rows-odd", [0.0, 2.0, 0.0, 2.0]),
    ];
    for (name, fingerprint) in fingerprints {
        let pattern: Diagonals = name.parse().unwrap();
        let by_cell =
            peak.clone().with_diagonals(Diagonals::RowsOdd).with_cell_diagonals(|cell| pattern.of(cell));
        let by_pattern = peak.clone().with_cell_diagonals(|_| Diagonal::Anti).with_diagonals(pattern);
        for field in [by_cell, by_pattern] {
            assert_eq!(
                heights(&field, &[[0.5, 0.5], [1.5, 0.5], [0.5, 1.5], [1.5, 1.5]]),
                fingerprint.map(Ok),
                "{name}"
            );
        }
    }
}

#[test]
fn clamp_snaps_or_only_lifts_and_leaves_misses() {
    let start =
        [[0.5, 9.0, 0.5], [0.5, -9.0, 0.5], [3.0, -9.0, 0.5], [0.5, f32::NEG_INFINITY, 0.5]].map(Vec3A::from);
    for backend in both_backends().into_iter().chain([Backend::cpu()]) {
        let terrain = Terrain::new(spike(), &backend).unwrap();
        for (rule, expected) in [(Clamp::snap(0.25), [2.25, 2.25]), (Clamp::above(-0.5), [9.0, 1.5])] {
            let mut positions = start;
            terrain.clamp(&mut positions, rule).unwrap();
            assert_eq!(
                positions,
                [start[0].with_y(expected[0]), start[1].with_y(expected[1]), start[2], start[3]]
            );
        }
        assert!(terrain.clamp(&mut start.clone(), Clamp::snap(NAN)).is_err());
    }
}

#[test]
fn clamp_reaches_a_field_of_any_struct_and_tells_each_its_answer() {
    for backend in both_backends().into_iter().chain([Backend::cpu()]) {
        let terrain = Terrain::new(Heightfield::demo(), &backend).unwrap();
        let particle = |k: u32| (k.to_string(), Vec3::new(k as f32 / 40.0, -1.0, 7.5), Height::default());
        let mut particles: Vec<_> = (0..50_001).map(particle).collect();
        terrain
            .clamp_field(&mut particles, Clamp::snap(1.0), |p| &mut p.1, |p, ground| p.2 = ground)
            .unwrap();
        for (_, position, ground) in particles {
            assert_eq!(ground, terrain.height([position.x, position.z]));
            assert_eq!(position.y, ground.get().map_or(-1.0, |height| height + 1.0));
        }
    }
}

#[test]
fn sample_checks_thousands_and_wrong_lengths_are_named() {
    let terrain = Terrain::new(spike(), &Backend::cpu().with_verify(Verify::Sample)).unwrap();
    let (points, mut heights) = (vec![[0.5f32; 2]; 1_000_000], vec![Height::default(); 1_000_000]);
    assert!((4000..4200).contains(&terrain.heights(&points, &mut heights).unwrap().checked));
    let error = terrain.heights(&points, &mut heights[..3]).unwrap_err();
    assert_eq!(error.to_string(), "there are 1,000,000 points, but room for 3 heights");
}
