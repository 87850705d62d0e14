//! A world of one lattice has short cuts for batches. Verification holds them to the scalar walk and the reference.

use trueground::internal::{cpu_backends, town};
use trueground::{Clamp, Collision, Diagonals, Height, Hit, Probe, Segment};

use super::*;

/// Tiles with holes, gaps and missing pages among them, under houses that stand upright, lean or are mirrored.
fn village(backend: &Backend) -> Terrain {
    let (mut terrain, mut random, house) = (empty(backend), Random(4), Shape::new(town(1)).unwrap());
    for first @ [i, j] in [[-70, -3], [0, -3], [-70, 67], [140, 67], [140, 200]] {
        let mut field = hills(first, [70; 2]);
        if i < 0 {
            field = field.with_diagonals(Diagonals::CheckerOdd).with_holes(|[i, j]| [i % 9 == j % 7; 2]);
        }
        place(&mut terrain, &Shape::new(field).unwrap(), Transform::at([i.into(), 0.0, j.into()]));
    }
    for number in 0..30 {
        let at = somewhere([200.0, 2.0, 140.0], &mut random) - Vec3::new(80.0, 1.0, 10.0);
        let rotation = [0.1 * f64::from(number % 5 == 0), f64::from(number % 3) * 0.7, 0.0, 1.0];
        let scale = [0.5, if number % 7 == 0 { -0.5 } else { 0.5 }, if number % 4 == 0 { -0.4 } else { 0.4 }];
        place(
            &mut terrain,
            &house,
            Transform::at(at.as_dvec3().into()).with_rotation(rotation).with_scale(scale),
        );
    }
    terrain
}

/// Anywhere, on the lattice's lines, and on the corners and edges of placed triangles.
fn positions(terrain: &Terrain, random: &mut Random) -> Vec<Vec3> {
    let trueground::Ground::World(world) = terrain.ground() else { panic!("it is a world") };
    let mut position = |k: usize| {
        let at = somewhere([320.0, 5.0, 300.0], random) - Vec3::new(90.0, 0.5, 20.0);
        let corners = terrain.ground().triangle(world.triangle_numbers() - 1 - random.below(20_000));
        match (k % 4, corners.map(|corners| corners.map(Vec3::from))) {
            (0, _) => at.round().with_y(at.y),
            (1, Some([a, b, _])) => {
                a.lerp(b, random.pick(&[0.0, 0.5, 0.3])) + Vec3::Y * random.pick(&[0.0, 1.0])
            }
            _ => at * Vec3::new(0.5, 1.0, 0.4),
        }
    };
    let mut all = Vec::from_iter((0..2000).map(&mut position));
    (all[5].x, all[6].y, all[7].z) = (f32::NAN, f32::INFINITY, 1e30);
    all
}

#[test]
fn batches_have_the_bits_of_the_walk() {
    for backend in cpu_backends().filter(|backend| !backend.to_string().contains("scalar")) {
        let (mut terrain, mut random) = (village(&backend.clone().with_verify(Verify::Full)), Random(1));
        for _ in 0..2 {
            let (unverified, positions) =
                (Terrain::new(terrain.ground().clone(), &backend).unwrap(), positions(&terrain, &mut random));
            for probe in [Probe::topmost(), Probe::step(0.0), Probe::step(0.4)] {
                let mut heights = vec![Height::default(); positions.len()];
                terrain.floors(&positions, probe, &mut heights).unwrap();
                let [checked, fused] = [&terrain, &unverified].map(|terrain| {
                    let mut items = Vec::from_iter(positions.iter().map(|&at| (at, Height::default())));
                    let rule = Clamp::above(0.25).with_probe(probe);
                    terrain
                        .clamp_field(&mut items, rule, |item| &mut item.0, |item, ground| item.1 = ground)
                        .unwrap();
                    format!("{items:?}")
                });
                assert!(checked == fused, "{backend}, {probe:?}");
            }

            let segment = |k: usize| match (positions[k] + Vec3::Y, positions[(k * 7 + 1) % 2000]) {
                (start, end) if k.is_multiple_of(3) => Segment::new(start, end),
                (start, end) if k % 3 == 1 => Segment::new(start, start.lerp(end, 0.05) - Vec3::Y),
                (start, end) => Segment::ray(start, end - start).with_radius([0.0, 0.2][k % 2]),
            };
            let (segments, mut hits) = (Vec::from_iter((0..2000).map(segment)), vec![Hit::default(); 2000]);
            terrain.cast(&segments, &mut hits).unwrap();
            terrain.lines_of_sight(&segments, &mut [false; 2000]).unwrap();
            assert!(hits.iter().filter(|hit| hit.get().is_ok()).count() > 400);

            let throw =
                |&at: &Vec3| thrown(at, somewhere([20.0; 3], &mut random) - Vec3::new(10.0, 18.0, 10.0));
            let mut particles = Vec::from_iter(positions[8..700].iter().map(throw));
            for radius in [0.0, 0.0, 0.0, 0.1, 0.1] {
                fall(&mut particles);
                terrain.collide(&mut particles, Collision::bounce(0.3).with_radius(radius)).unwrap();
            }
            // What was built for the old tiles must not outlive them.
            let ridge = Shape::new(Heightfield::new([4.0; 900], [30; 2]).unwrap()).unwrap();
            place(&mut terrain, &ridge, Transform::at([0.0, 0.0, 67.0]));
        }
    }
}
