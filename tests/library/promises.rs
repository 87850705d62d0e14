//! The promises of `docs/exactness.md`, on random fields.

use proptest::prelude::*;
use trueground::{Diagonal, Diagonals, Heightfield, Miss, reference};

use crate::common::Random;
use crate::{aimed_points, heights, seeded};

prop_compose! {
    fn fields()(
        size in [2u32..12, 2u32..12],
        spacing in [prop_oneof![Just(1.0), Just(0.25), 0.01..40.0], prop_oneof![Just(1.0), Just(2.0), 0.01..40.0]],
        origin in [prop_oneof![Just(0.0f32), -3.0f32..3.0, -2e3f32..2e3], prop_oneof![Just(0.0f32), -0.1f32..0.1, -50.0f32..50.0]],
        relief in prop::sample::select(&[1e-18f32, 1e-3, 1.0, 5e3, 1e9][..]),
        pattern in prop::option::of(prop::sample::select(Diagonals::ALL)),
        has_holes: bool,
        seed: u64,
    ) -> Heightfield {
        let mut random = Random(seed);
        let sample = |_| if has_holes && random.below(12) == 0 { f32::NAN } else { relief * (random.unit() - 0.4) };
        let field = Heightfield::new((0..size[0] * size[1]).map(sample).collect::<Vec<_>>(), size).unwrap();
        let field = field.with_spacing(spacing).unwrap().with_origin(origin).unwrap();
        let field = field.with_holes(|_| [(); 2].map(|()| has_holes && random.below(5) == 0));
        match pattern {
            Some(pattern) => field.with_diagonals(pattern),
            None => field.with_cell_diagonals(|_| random.pick(&[Diagonal::Main, Diagonal::Anti])),
        }
    }
}

fn refilled(field: &Heightfield, size: [u32; 2], height: impl Fn([u32; 2]) -> f32) -> Heightfield {
    let heights: Vec<_> = (0..size[0] * size[1]).map(|k| height([k % size[0], k / size[0]])).collect();
    Heightfield::new(heights, size)
        .unwrap()
        .with_spacing(field.spacing())
        .unwrap()
        .with_origin(field.origin())
        .unwrap()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_vertex_of_a_triangle_returns_its_sample_and_no_other_is_ground(field in fields()) {
        let (vertices, used): (Vec<_>, Vec<_>) = (field.vertices().collect(), field.triangles().flatten().collect());
        let found = heights(&field, &vertices.iter().map(|&[x, _, z]| [x, z]).collect::<Vec<_>>());
        for (index, vertex) in (0..).zip(&vertices) {
            prop_assert_eq!(found[index as usize], if used.contains(&index) { Ok(vertex[1]) } else { Err(Miss::Hole) });
        }
    }

    #[test]
    fn inside_each_emitted_triangle_the_answer_is_on_its_plane_and_between_its_corners(field in fields(), seed: u64) {
        let (vertices, mut random) = (field.vertices().collect::<Vec<_>>(), Random(seed));
        let triangles: Vec<_> = field.triangles().map(|triangle| triangle.map(|k| vertices[k as usize])).collect();
        let inside = |corners: &[[f32; 3]; 3]| {
            let weights = [(); 3].map(|()| 0.3 + f64::from(random.unit()));
            let mean = |axis: usize| (0..3).map(|k| weights[k] * f64::from(corners[k][axis])).sum::<f64>();
            [0, 2].map(|axis| (mean(axis) / weights.iter().sum::<f64>()) as f32)
        };
        let points: Vec<_> = triangles.iter().map(inside).collect();
        for ((corners, point), found) in triangles.iter().zip(&points).zip(heights(&field, &points)) {
            let found = found.unwrap();
            prop_assert!(corners.iter().any(|c| c[1] <= found) && corners.iter().any(|c| c[1] >= found));
            let plane = reference::plane_height(corners.map(|c| c.map(f64::from)), point.map(f64::from));
            prop_assert_eq!(reference::height(&field, *point).ok(), plane);
        }
    }

    #[test]
    fn aimed_points_are_within_the_bound_and_never_fall_through(field in fields(), seed: u64) {
        let points = aimed_points(&field, 3000, &mut Random(seed));
        for (&point, found) in points.iter().zip(heights(&field, &points)) {
            let expected = reference::height(&field, point);
            prop_assert!(found.is_ok() || expected.is_err());
            prop_assert_eq!(found == Err(Miss::Outside), expected == Err(Miss::Outside));
        }
    }

    #[test]
    fn level_ground_returns_its_level(field in fields(), level in -1e4f32..1e4, seed: u64) {
        let field = refilled(&field, field.size(), |_| level).with_diagonals(Diagonals::CheckerOdd);
        let found = heights(&field, &aimed_points(&field, 500, &mut Random(seed)));
        prop_assert!(found.iter().all(|&height| height == Ok(level) || height == Err(Miss::Outside)));
    }

    #[test]
    fn two_tiles_agree_on_their_shared_edge(field in fields(), pattern in prop::sample::select(Diagonals::ALL), seed: u64) {
        let [width, rows] = field.size();
        let height = |[i, j]: [u32; 2]| 100.0 * Random(seed ^ u64::from(i * 977 + j) << 20).unit();
        let (left, seam) = (refilled(&field, [width, rows], height), field.vertex([width - 1, 0])[0]);
        let right = refilled(&field, [3, rows], |[i, j]| height([i + width - 1, j])).with_diagonals(pattern);
        let right = right.with_origin([seam, field.origin()[1]]).unwrap();
        let points: Vec<_> = aimed_points(&field, 500, &mut Random(seed)).iter().map(|&[_, z]| [seam, z]).collect();
        prop_assert_eq!(heights(&left, &points), heights(&right, &points));
    }
}
