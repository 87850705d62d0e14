//! Segments, rays and spheres, on inputs whose answers are known.

use trueground::{
    Backend, Clamp, Diagonals, Ground, Heightfield, Impact, Miss, NoHit, Probe, Segment, Terrain,
};

use crate::common::Random;
use crate::{aimed_points, contacts, hits, rough_field};

fn peak() -> Heightfield {
    Heightfield::new([0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0], [3, 3]).unwrap()
}

fn level(height: f32) -> Heightfield {
    Heightfield::new(vec![height; 21 * 21], [21, 21]).unwrap()
}

fn grid_and_mesh(field: &Heightfield) -> [Ground; 2] {
    [field.clone().into(), field.to_mesh().unwrap().into()]
}

/// The answers of a grid, which its mesh must share to the bit.
fn cast(field: &Heightfield, segments: &[Segment]) -> Vec<Result<Impact, NoHit>> {
    let [on_grid, on_mesh] = grid_and_mesh(field).map(|ground| hits(&ground, segments));
    let unnumbered = |hits: &[Result<Impact, NoHit>]| {
        hits.iter().map(|hit| hit.map(|hit| (hit.t, hit.point, hit.normal))).collect::<Vec<_>>()
    };
    assert_eq!(unnumbered(&on_grid), unnumbered(&on_mesh));
    on_grid
}

fn times(field: &Heightfield, segments: &[Segment]) -> Vec<Result<f32, NoHit>> {
    cast(field, segments).into_iter().map(|hit| hit.map(|hit| hit.t)).collect()
}

#[test]
fn shallow_ray_hits_level_ground() {
    let start = [0.0, 1.0, 10.5];
    let found =
        cast(&level(0.0), &[Segment::ray(start, [19.0, -1.0, 0.0]), Segment::new(start, [38.0, -1.0, 10.5])]);
    for (hit, t) in found.into_iter().zip([1.0, 0.5]) {
        let hit = hit.unwrap();
        assert_eq!((hit.t, hit.point, hit.normal), (t, [19.0, 0.0, 10.5], [0.0, 1.0, 0.0]));
    }
}

#[test]
fn thin_ridge_is_not_tunnelled() {
    let through = Segment::new([0.0, 1.0, 1.0], [2.0, 1.0, 1.0]);
    let to_the_ground_behind = Segment::new([0.0, 1.0, 1.0], [2.0, 0.0, 1.0]);
    assert_eq!(times(&peak(), &[through, to_the_ground_behind]), [Ok(0.125), Ok(1.0 / 9.0)]);
}

#[test]
fn lines_through_any_vertex_or_edge_hit_there_border_included() {
    let (mut segments, field) = (Vec::new(), level(3.0).with_diagonals(Diagonals::CheckerEven));
    for target in (0..41 * 41).map(|k| [(k % 41) as f32 / 2.0, 3.0, (k / 41) as f32 / 2.0]) {
        for back in [[0.0, 1.0, 0.0], [3.0, 1.0, 0.0], [0.0, 1.0, -7.0], [5.0, 2.0, 5.0], [-3.0, 9.0, 3.0]] {
            let at = |t: f32| [0, 1, 2].map(|k| target[k] + t * back[k]);
            segments.extend([Segment::new(at(1.0), at(-1.0)), Segment::new(at(1.0), target)]);
        }
    }
    for pair in times(&field, &segments).chunks(2) {
        assert_eq!(pair, [Ok(0.5), Ok(1.0)]);
    }
}

#[test]
fn buried_or_overlapping_start_is_noticed() {
    let buried =
        [[1.0, 9.0, 1.0], [1.0, 3.0, 1.0], [50.0, 3.0, 1.0]].map(|end| Segment::new([1.0, 3.0, 1.0], end));
    let overlapping =
        [[1.0, 9.0, 1.0], [1.0, 4.4, 1.0]].map(|end| Segment::new([1.0, 4.4, 1.0], end).with_radius(0.5));
    let by_a_subnormal = Segment::new([0.0, 0f32.next_down(), 0.0], [0.0, 1.0, 0.0]);
    let found = times(&peak(), &[&buried[..], &overlapping, &[by_a_subnormal]].concat());
    assert_eq!(found, [Err(NoHit::StartsInside); 6]);
}

#[test]
fn surface_is_hit_from_below_with_its_own_normal() {
    let field = level(2.0).with_holes(|cell| [cell == [5, 5]; 2]);
    let (by_the_border, by_a_hole) = ([-2.0, 1.0, 3.25], [5.5, 1.0, 5.5]);
    for hit in cast(
        &field,
        &[Segment::new(by_the_border, [6.0, 3.0, 3.25]), Segment::new(by_a_hole, [9.0, 3.0, 5.5])],
    ) {
        assert_eq!(hit.map(|hit| (hit.t, hit.normal)), Ok((0.5, [0.0, 1.0, 0.0])));
    }
    assert_eq!(times(&field, &[Segment::new([5.5, 9.0, 5.5], [5.6, -9.0, 5.4])]), [Err(NoHit::Clear)]);
}

#[test]
fn odd_segments_have_their_own_status_and_spoil_nothing() {
    let (above, down) = ([1.0, 5.0, 1.0], Segment::new([1.0, 5.0, 1.0], [1.0, 3.0, 1.0]));
    let cases = [
        (Segment::new(above, above), Err(NoHit::Clear)),
        (Segment::ray(above, [0.0; 3]), Err(NoHit::Clear)),
        (Segment::new([1.0, 4.0, 1.0], [1.0, 4.0, 1.0]), Err(NoHit::Clear)),
        (Segment::new(above, above).with_radius(0.5), Err(NoHit::Clear)),
        (Segment::new([f32::NAN, 5.0, 1.0], above), Err(NoHit::NonFinite)),
        (Segment::new(above, [1.0, f32::NEG_INFINITY, 1.0]), Err(NoHit::NonFinite)),
        (down.with_radius(-1.0), Err(NoHit::NonFinite)),
        (down.with_radius(f32::NAN), Err(NoHit::NonFinite)),
        (Segment::new([1e30, 0.0, 0.0], [1e30, 1.0, 0.0]), Err(NoHit::Clear)),
        (Segment::new([1e30, 1.0, 1.0], above), Err(NoHit::NonFinite)),
        (Segment::new(above, [f32::MAX, f32::MAX, 0.0]), Err(NoHit::Clear)),
        (Segment::ray(above, [0.0, -1e-6, 0.0]), Ok(1.0 / 1e-6)),
        (Segment::ray([0.0, 5.0, 1.0], [1e-18, -8e-19, 0.0]), Err(NoHit::Clear)),
        (down, Ok(0.5)),
    ];
    assert_eq!(times(&peak(), &cases.map(|case| case.0)), cases.map(|case| case.1));
    let far = cast(&peak(), &[Segment::new([0.0, 1.0, 1.0], [1e30, 1.0, 1.0])]);
    assert_eq!(far[0].unwrap().point, [0.25, 1.0, 1.0]);
}

#[test]
fn sphere_rests_on_faces_edges_and_vertices() {
    let slope = Heightfield::new((0..25).map(|k| 0.75 * (k % 5) as f32).collect::<Vec<_>>(), [5, 5]).unwrap();
    let rest = |field: &Heightfield, points: &[[f32; 3]], radius| {
        grid_and_mesh(field).map(|ground| {
            let found = contacts(&ground, points, Probe::topmost().with_radius(radius));
            found.iter().map(|contact| (contact.height().get(), contact.normal())).collect::<Vec<_>>()
        })
    };
    for found in rest(&slope, &[[2.0, 0.0, 2.0], [2.0, 0.0, 1.6], [2.0, 0.0, 0.0]], 1.0) {
        assert_eq!(found, [(Ok(2.75), [-0.6, 0.8, 0.0]); 3]);
    }
    for found in rest(&peak(), &[[1.0, 0.0, 1.0], [4.0, 0.0, 1.0], [6.5, 0.0, 1.0]], 5.0) {
        assert_eq!(found[..2], [(Ok(9.0), [0.0, 1.0, 0.0]), (Ok(8.0), [0.6, 0.8, 0.0])]);
        assert!(found[2].0.is_ok(), "the border holds it, though its centre is beyond");
    }
    for found in rest(&level(100.1), &[[7.3, 0.0, 2.0], [-3.0, 0.0, 4.5], [-5.5, 0.0, 4.5]], 5.0) {
        assert_eq!(
            found.iter().map(|found| found.0).collect::<Vec<_>>(),
            [Ok(105.1), Ok(104.1), Err(Miss::Outside)]
        );
    }
}

#[test]
fn sphere_is_stopped_by_faces_edges_and_vertices() {
    let sweep = |field: &Heightfield, start, end| {
        let hit = cast(field, &[Segment::new(start, end).with_radius(5.0)])[0].unwrap();
        (hit.t, hit.point, hit.normal)
    };
    assert_eq!(
        sweep(&level(0.0), [4.0, 10.0, 4.5], [8.0, 0.0, 4.5]),
        (0.5, [6.0, 5.0, 4.5], [0.0, 1.0, 0.0])
    );
    assert_eq!(
        sweep(&level(0.0), [-8.0, 3.0, 4.5], [0.0, 3.0, 4.5]),
        (0.5, [-4.0, 3.0, 4.5], [-0.8, 0.6, 0.0])
    );
    assert_eq!(sweep(&peak(), [-7.0, 7.0, 1.0], [9.0, 7.0, 1.0]), (0.25, [-3.0, 7.0, 1.0], [-0.8, 0.6, 0.0]));
}

#[test]
fn resting_point_or_sphere_slides_over_level_ground() {
    let mut random = Random(3);
    for radius in [0.0, 0.3] {
        let mut on_it = || [20.0 * random.unit(), 100.1 + radius, 20.0 * random.unit()];
        let segments: Vec<_> = (0..300).map(|_| Segment::new(on_it(), on_it()).with_radius(radius)).collect();
        assert!(times(&level(100.1), &segments).iter().all(|&t| t == Err(NoHit::Clear)));
    }
}

#[test]
fn clamped_position_is_never_buried() {
    let mut random = Random(4);
    let field = rough_field(33, &mut random);
    for (ground, radius) in
        grid_and_mesh(&field).into_iter().flat_map(|ground| [(ground.clone(), 0.0), (ground, 0.2)])
    {
        let mut positions: Vec<_> =
            aimed_points(&field, 1500, &mut random).iter().map(|&[x, z]| [x, f32::MAX, z]).collect();
        let rule = Clamp::snap(0.0).with_probe(Probe::topmost().with_radius(radius));
        Terrain::new(ground.clone(), &Backend::cpu()).unwrap().clamp(&mut positions, rule).unwrap();
        positions.retain(|position| position[1] != f32::MAX);
        let by = |&[x, y, z]: &[f32; 3], [dx, dy]: [f32; 2]| {
            Segment::new([x, y, z], [x + dx, y + dy, z]).with_radius(radius)
        };
        let moves = [[0.0, 1.0], [0.01, 50.0], [0.0, -1.0]];
        let segments: Vec<_> =
            positions.iter().flat_map(|position| moves.map(|step| by(position, step))).collect();
        for (found, position) in hits(&ground, &segments).chunks(3).zip(positions) {
            let times: Vec<_> = found.iter().map(|hit| hit.map(|hit| hit.t)).collect();
            assert_eq!(times, [Err(NoHit::Clear), Err(NoHit::Clear), Ok(0.0)], "{position:?} {radius}");
        }
    }
}

#[test]
fn end_under_the_ground_is_never_reached_unseen_and_an_impact_is_never_buried() {
    let mut random = Random(5);
    let field = rough_field(33, &mut random);
    for ground in grid_and_mesh(&field) {
        let terrain = Terrain::new(ground.clone(), &Backend::cpu()).unwrap();
        let mut segments = Vec::new();
        for pair in aimed_points(&field, 12_000, &mut random).chunks(2) {
            let near =
                [0, 1].map(|k| pair[0][k] + random.pick(&[1e-4, 0.03, 1.0]) * (pair[1][k] - pair[0][k]));
            if let [Ok(from), Ok(to)] = [near, pair[0]].map(|point| terrain.height(point).get()) {
                let start = [near[0], from + random.pick(&[0.0, 0.0, 0.01, 30.0]), near[1]];
                let end = [pair[0][0], to.next_down(), pair[0][1]];
                // On a mesh's edge, the other triangle may round to just this height.
                segments.extend(
                    terrain.floor(end, Probe::step(0.0)).get().is_err().then(|| Segment::new(start, end)),
                );
            }
        }
        assert!(segments.len() > 5000);
        for (hit, segment) in hits(&ground, &segments).into_iter().zip(&segments) {
            let point = hit.unwrap_or_else(|why| panic!("{segment:?} is {why}")).point;
            assert!(terrain.contact(point, Probe::step(0.0)).triangle().is_some(), "{segment:?}: {hit:?}");
        }
    }
}
