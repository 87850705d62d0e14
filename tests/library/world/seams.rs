//! Tiles of one lattice give the bits of the whole grid.

use trueground::{
    Collision, Contact, Diagonal, Diagonals, Ground, Height, Hit, Miss, Normals, PerParticle, Probe, Segment,
    Touch,
};

use super::*;
use crate::{aimed_points, both_backends};

const SIZE: [u32; 2] = [150, 90];

fn whole(spacing: [f64; 2], has_flags: bool) -> Heightfield {
    let heights = hills([0, 0], SIZE)
        .vertices()
        .enumerate()
        .map(|(k, [_, y, _])| if k % 211 == 5 { f32::NAN } else { y })
        .collect::<Vec<_>>();
    let field = Heightfield::new(heights, SIZE).unwrap().with_spacing(spacing).unwrap();
    if !has_flags {
        return field.with_diagonals(Diagonals::CheckerOdd);
    }
    let field =
        field.with_cell_diagonals(|[i, j]| if (i * j) % 3 == 0 { Diagonal::Anti } else { Diagonal::Main });
    field.with_holes(|[i, j]| [(i + 3 * j) % 31 == 0, (i + 5 * j) % 37 == 0])
}

/// In no order. Each takes `overlap` samples of the next, and has an anchor of its own, as a file has.
fn tiled(whole: &Heightfield, side: u32, overlap: u32, backend: &Backend) -> Terrain {
    let starts = |length: u32| (0..length - 1).step_by(side as usize);
    let mut corners = Vec::from_iter(starts(SIZE[1]).flat_map(|j| starts(SIZE[0]).map(move |i| [i, j])));
    corners.sort_by_key(|[i, j]| (i * 7 + j * 5 + 6) % 11);
    let mut terrain = empty(backend);
    for [i, j] in corners {
        let size = [(side + overlap).min(SIZE[0] - i), (side + overlap).min(SIZE[1] - j)];
        let heights = (0..size[0] * size[1]).map(|k| whole.vertex([i + k % size[0], j + k / size[0]])[1]);
        let mut field =
            Heightfield::new(Vec::from_iter(heights), size).unwrap().with_spacing(whole.spacing()).unwrap();
        let ground = Ground::from(whole.clone());
        field = match whole.diagonals() {
            Some(_) => field.with_diagonals(if (i + j) % 2 == 0 {
                Diagonals::CheckerOdd
            } else {
                Diagonals::CheckerEven
            }),
            None => field.with_cell_diagonals(|cell| whole.diagonal([i + cell[0], j + cell[1]])).with_holes(
                |cell| {
                    [0, 1].map(|half| {
                        ground.triangle(2 * ((j + cell[1]) * (SIZE[0] - 1) + i + cell[0]) + half).is_none()
                    })
                },
            ),
        };
        let anchor = Anchor::at([f64::from(i) * whole.spacing()[0], f64::from(j) * whole.spacing()[1]]);
        terrain.add_part(Part::new(&Shape::new(field.with_anchor(anchor).unwrap()).unwrap())).unwrap();
    }
    terrain
}

/// Every answer, with each triangle's corners in place of its number.
fn answers(terrain: &Terrain, points: &[[f32; 2]], with_particles: bool) -> Vec<String> {
    let (mut random, mut all, count) = (Random(3), Vec::new(), points.len());
    let corners =
        |triangle: Option<u32>| triangle.map(|triangle| terrain.ground().triangle(triangle).unwrap());
    let mut heights = vec![Height::default(); count];
    terrain.heights(points, &mut heights).unwrap();
    let lifted = |(&[x, z], height): (&[f32; 2], &Height)| {
        Vec3::new(x, height.get().unwrap_or(0.5) + random.pick(&[0.0, 0.0, 0.1, 1.0, -0.1]), z)
    };
    let positions = Vec::from_iter(points.iter().zip(&heights).map(lifted));
    all.extend(heights.iter().map(|height| format!("{height:?}")));

    let mut contacts = vec![Contact::default(); count];
    for probe in
        [Probe::step(0.05), Probe::topmost().with_normals(Normals::Smooth), Probe::topmost().with_radius(0.4)]
    {
        terrain.contacts(&positions, probe, &mut contacts).unwrap();
        all.extend(
            contacts
                .iter()
                .map(|at| format!("{:?}", (at.height(), at.normal(), at.weights(), corners(at.triangle())))),
        );
    }

    // From one edge or vertex to another, so that triangles tie.
    let segment = |k: usize| {
        Segment::new(positions[k] + Vec3::Y * (k % 2) as f32, positions[(k + 1) % count])
            .with_radius([0.0, 0.0, 0.2][k % 3])
    };
    let (segments, mut hits) = (Vec::from_iter((0..count).map(segment)), vec![Hit::default(); count]);
    terrain.cast(&segments, &mut hits).unwrap();
    all.extend(hits.iter().map(|hit| {
        format!("{:?}", hit.get().map(|hit| (hit.t, hit.point, hit.normal, corners(Some(hit.triangle)))))
    }));

    let mut particles =
        Vec::from_iter(positions[..300].iter().map(|&at| thrown(at, somewhere([8.0; 3], &mut random) - 4.0)));
    let (radii, mut touches) = ([0.0, 0.0, 0.1].repeat(100), [Touch::default(); 300]);
    for _ in 0..if with_particles { 20 } else { 0 } {
        fall(&mut particles);
        let each = PerParticle::new().with_radii(&radii).with_touches(&mut touches);
        terrain.collide_with(&mut particles, Collision::bounce(0.3).with_friction(0.1), each).unwrap();
        all.extend(
            particles.iter().zip(&touches).map(|(particle, touch)| {
                format!("{:?}", (particle, touch.point(), corners(touch.triangle())))
            }),
        );
    }
    all
}

#[test]
fn tiles_that_share_borders_overlap_or_lie_apart_give_the_bits_of_the_whole_grid() {
    for (spacing, has_flags, side, overlap) in [
        ([1.0; 2], true, 64, 1),
        ([0.3, 0.7], false, 37, 0),
        ([0.1, 2.0], true, 50, 7),
        ([0.5; 2], false, 64, 0),
    ] {
        let whole = whole(spacing, has_flags);
        let points = aimed_points(&whole, 1500, &mut Random(1));
        let single = Terrain::new(whole.clone(), &Backend::cpu()).unwrap();
        // The shader for particles is long to compile, and has a test of its own.
        for (backend, with_particles) in both_backends().iter().zip([true, false]) {
            let [expected, found] = [&single, &tiled(&whole, side, overlap, backend)]
                .map(|terrain| answers(terrain, &points, with_particles));
            let difference =
                found.iter().zip(&expected).enumerate().find(|(_, (found, expected))| found != expected);
            assert_eq!(difference, None, "{backend}, {spacing:?}");
        }
    }
}

#[test]
fn bits_do_not_depend_on_which_other_tiles_are_there() {
    let spaced = |first: [i32; 2]| {
        tile(first, [41; 2]).with_transform(
            Transform::at([0.3 * f64::from(first[0]), 0.0, 0.3 * f64::from(first[1])])
                .with_scale([0.3, 1.0, 0.3]),
        )
    };
    let mut random = Random(2);
    let points =
        Vec::from_iter((0..500).map(|_| [13.0 + 10.0 * random.unit(), -11.0 + 10.0 * random.unit()]));
    let heights = |others: &[[i32; 2]]| {
        let (mut terrain, mut heights) = (empty(&verified()), vec![Height::default(); points.len()]);
        let others = Vec::from_iter(others.iter().map(|&first| terrain.add_part(spaced(first)).unwrap()));
        terrain.add_part(spaced([40, -40])).unwrap();
        others.into_iter().skip(1).for_each(|other| assert!(terrain.remove_part(other).unwrap()));
        terrain.heights(&points, &mut heights).unwrap();
        heights
    };
    assert!(heights(&[]).iter().all(|height| height.get().is_ok()));
    assert_eq!(heights(&[]), heights(&[[-1000, 333], [0, -40], [80, -40], [40, 0]]));
}

#[test]
fn where_no_tile_is_is_outside_and_a_tile_that_goes_takes_its_seam() {
    for backend in both_backends() {
        let mut terrain = empty(&backend);
        let holed = Shape::new(hills([0, 0], [10, 10]).with_holes(|[i, _]| [i == 0; 2])).unwrap();
        terrain.add_part(Part::new(&holed)).unwrap();
        let [next, _, _] =
            [[10, 0], [-200, 0], [0, 300]].map(|first| terrain.add_part(tile(first, [10; 2])).unwrap());
        let misses = |terrain: &Terrain| {
            let mut heights = [Height::default(); 6];
            terrain
                .heights(
                    &[[9.5, 3.0], [15.0, 3.0], [9.0, 3.0], [0.0, 3.0], [-0.1, 3.0], [-100.0, 100.0]],
                    &mut heights,
                )
                .unwrap();
            heights.map(|height| height.get().err())
        };
        let (outside, hole) = (Some(Miss::Outside), Some(Miss::Hole));
        assert_eq!(misses(&terrain), [None, None, None, hole, outside, outside]);
        let seam =
            terrain.identify(terrain.contact([9.5, 0.0, 3.3], Probe::topmost()).triangle().unwrap()).unwrap();
        assert_eq!(seam.triangle, None);
        terrain.remove_part(next).unwrap();
        assert_eq!(misses(&terrain), [outside, outside, None, hole, outside, outside]);
    }
}

#[test]
fn grids_over_each_other_are_two_surfaces_and_tiles_that_disagree_on_their_border_are_one() {
    for backend in both_backends() {
        let (mut terrain, level) =
            (empty(&backend), Shape::new(Heightfield::new([0.0; 25], [5, 5]).unwrap()).unwrap());
        let roof = Shape::new(Heightfield::new([3.0; 25], [5, 5]).unwrap()).unwrap();
        for (shape, at) in [(&level, [4.0, 1.0, 0.0]), (&level, [0.0; 3]), (&roof, [0.0; 3])] {
            place(&mut terrain, shape, Transform::at(at));
        }
        let mut floors = [Height::default(); 3];
        terrain
            .floors(&[[1.0, 1.0, 1.0], [1.0, 5.0, 1.0], [3.5, 1.0, 1.0]], Probe::step(0.0), &mut floors)
            .unwrap();
        assert_eq!(floors.map(Height::get), [0.0, 3.0, 0.5].map(Ok));
    }
}

#[test]
fn a_hundred_kilometres_keep_millimetres_beside_the_origin() {
    let mut terrain =
        Terrain::new(World::new(Anchor::north_up([500_000.0, 5_000_000.0])).unwrap(), &verified()).unwrap();
    let far = [600_000.0, 4_900_000.0];
    for position in [[500_000.0, 5_000_000.0], far] {
        let slope = Heightfield::new([0.0, 0.7, 1.4, 0.0, 0.7, 1.4], [3, 2])
            .unwrap()
            .with_spacing([0.7, 0.7])
            .unwrap();
        terrain
            .add_part(Part::new(&Shape::new(slope.with_anchor(Anchor::north_up(position)).unwrap()).unwrap()))
            .unwrap();
    }
    let ramp =
        Shape::new(TriMesh::new([[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 4.0, 0.0]], [[0, 1, 2]]).unwrap())
            .unwrap();
    place(&mut terrain, &ramp, Transform::at([far[0] + 10.003, 0.0, far[1]]));
    let errors = |terrain: &Terrain| {
        [(0.503, 0.503), (10.504, 0.501)].map(|(east, height): (f64, f32)| {
            (terrain.height(terrain.ground().to_local([far[0] + east, far[1] - 0.3])).get().unwrap() - height)
                .abs()
        })
    };
    assert!(errors(&terrain).iter().all(|&error| error > 0.0009), "{:?}", errors(&terrain));
    terrain.set_origin([far[0] - 100.25, far[1] + 33.0]).unwrap();
    assert!(errors(&terrain).iter().all(|&error| error < 2e-5), "{:?}", errors(&terrain));

    let refusal = terrain.set_origin([5e9, 0.0]).unwrap_err().to_string();
    assert!(refusal.contains("within ±1e9 of the world's origin"), "{refusal}");
    assert!(errors(&terrain).iter().all(|&error| error < 2e-5));
}
