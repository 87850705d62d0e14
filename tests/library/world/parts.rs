//! Parts that come, go and move, and what an answer says of them.

use trueground::internal::town;
use trueground::world::Materials;
use trueground::{
    Cage, Collision, Contact, Edit, ErrorKind, Ground, Height, Hit, Miss, NoHit, Normals, Probe, Processor,
    Segment,
};

use super::*;
use crate::{FAST_BACKENDS, both_backends};

fn anyhow(random: &mut Random) -> Transform {
    let mut number = |low: f32, high: f32| f64::from(low + (high - low) * random.unit());
    let (translation, tilt) =
        ([number(-20.0, 60.0), number(0.0, 4.0), number(-20.0, 60.0)], number(0.0, 1.0).powi(4));
    let scale = [number(0.1, 0.5), number(0.2, 0.6), number(-0.5, 0.5)];
    Transform::at(translation)
        .with_rotation([tilt, number(-1.0, 1.0), 0.0, number(0.1, 1.0)])
        .with_scale(scale)
}

/// Asks all of it under verification, and returns the answers' bits.
fn survey(terrain: &Terrain, random: &mut Random) -> (Vec<Contact>, Vec<Hit>, Vec<Height>) {
    let positions =
        Vec::from_iter((0..400).map(|_| somewhere([80.0, 6.0, 80.0], random) - Vec3::new(20.0, 0.0, 20.0)));
    let segment = |(k, &start): (usize, &Vec3)| {
        Segment::new(start, start + somewhere([16.0, 6.0, 16.0], random) - Vec3::new(8.0, 5.0, 8.0))
            .with_radius([0.0, 0.3][k % 2])
    };
    let segments = Vec::from_iter(positions.iter().enumerate().map(segment));
    let (mut contacts, mut hits, mut heights) =
        (vec![Contact::default(); 800], vec![Hit::default(); 400], vec![Height::default(); 400]);
    let reports = [
        terrain.contacts(&positions, Probe::step(0.5).with_normals(Normals::Smooth), &mut contacts[..400]),
        terrain.contacts(&positions, Probe::topmost().with_radius(0.5), &mut contacts[400..]),
        terrain.cast(&segments, &mut hits),
        terrain.floors(&positions, Probe::step(0.0), &mut heights),
    ];
    for report in
        reports.map(|report| report.unwrap_or_else(|error| panic!("{}: {error}", terrain.backend())))
    {
        assert!(report.finished_on_cpu < 20 && report.processor == terrain.backend().processor());
    }
    (contacts, hits, heights)
}

#[test]
fn every_backend_follows_a_world_that_keeps_changing() {
    let shapes = [
        Shape::new(town(1)).unwrap(),
        slab([9.0, 2.0, 5.0]),
        Shape::new(hills([0, 0], [9, 12]).with_holes(|[i, j]| [i == j; 2])).unwrap(),
    ];
    let history = |backend: &Backend| {
        let (mut terrain, mut random) = (empty(&backend.clone().with_verify(Verify::Full)), Random(5));
        let (mut parts, mut answers) = (Vec::new(), vec![survey(&terrain, &mut random)]);
        for frame in 0..12 {
            for _ in 0..if frame == 0 { 40 } else { 6 } {
                let part = match random.below(4) {
                    0 => tile([(); 2].map(|()| 20 * random.below(4) as i32 - 20), [20 + random.below(2); 2]),
                    shape => Part::new(&shapes[shape as usize - 1]).with_transform(anyhow(&mut random)),
                };
                parts.push(terrain.add_part(part.with_layers(random.pick(&[1, 1, 1, 2, 3]))).unwrap());
            }
            for _ in 0..5 {
                assert!(
                    terrain
                        .remove_part(parts.swap_remove(random.below(parts.len() as u32) as usize))
                        .unwrap()
                );
            }
            terrain.move_parts(&[(); 3].map(|()| (random.pick(&parts), anyhow(&mut random)))).unwrap();
            if frame % 5 == 4 {
                terrain.set_origin([0.37 * f64::from(frame), -1.5]).unwrap();
            }
            answers.push(survey(&terrain.on_layers([u32::MAX, 1, 2][frame as usize % 3]), &mut random));
        }
        // What has been kept in step is as good as what is built at once.
        let fresh = Terrain::new(terrain.ground().clone(), terrain.backend()).unwrap();
        assert!(survey(&fresh, &mut Random(1)) == survey(&terrain, &mut Random(1)));
        answers
    };
    let expected = history(&Backend::cpu());
    assert!(expected[0].2.iter().all(|height| height.get() == Err(Miss::Outside)));
    assert!(expected[1..].iter().all(|(_, hits, _)| hits.iter().filter(|hit| hit.get().is_ok()).count() > 5));
    for backend in FAST_BACKENDS.iter().filter(|backend| !backend.to_string().contains("OpenGL")) {
        assert!(history(backend) == expected, "{backend}");
    }
}

#[test]
fn placed_meshes_answer_as_the_one_mesh_of_their_placed_triangles() {
    let (mut terrain, mut random, house) = (empty(&Backend::cpu()), Random(2), town(1));
    let shape = Shape::new(house.clone()).unwrap();
    (0..12).for_each(|_| _ = place(&mut terrain, &shape, anyhow(&mut random)));
    let count = 12 * house.triangles().len() as u32;
    let corners = (0..count).flat_map(|triangle| terrain.ground().triangle(triangle).unwrap());
    let merged = TriMesh::new(corners, (0..count).map(|k| [3 * k, 3 * k + 1, 3 * k + 2])).unwrap();
    assert_eq!(merged.bounds(), terrain.ground().bounds());
    let [found, expected] = [terrain, Terrain::new(merged, &Backend::cpu()).unwrap()]
        .map(|terrain| survey(&terrain, &mut Random(3)));
    // The merged mesh shares no vertices, so its smooth normals are its faces'.
    assert!(found.0[400..] == expected.0[400..] && found.1 == expected.1 && found.2 == expected.2);
}

#[test]
fn a_part_is_scaled_then_turned_then_moved_and_a_mirror_keeps_its_front() {
    let mut terrain = empty(&Backend::cpu());
    let triangle =
        Shape::new(TriMesh::new([[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 0.0]], [[0, 1, 2]]).unwrap())
            .unwrap();
    let quarter_turn = Transform::at([10.0, 20.0, 30.0]).with_rotation([0.0, 5.0, 0.0, 5.0]);
    let id = place(&mut terrain, &triangle, quarter_turn.with_scale([2.0, 3.0, 4.0]));
    assert_eq!(
        terrain.ground().triangle(0),
        Some([[10.0, 20.0, 30.0], [14.0, 20.0, 30.0], [10.0, 23.0, 28.0]])
    );
    terrain.move_parts(&[(id, quarter_turn.with_scale([-2.0, 3.0, 4.0]))]).unwrap();
    assert_eq!(
        terrain.ground().triangle(0),
        Some([[10.0, 20.0, 30.0], [10.0, 23.0, 32.0], [14.0, 20.0, 30.0]])
    );
}

#[test]
fn what_passes_under_a_bridge_is_in_the_open_and_what_is_under_the_land_is_not() {
    let mut terrain = empty(&verified());
    terrain.add_part(tile([0, 0], [41; 2])).unwrap();
    terrain
        .add_part(
            Part::new(&slab([4.0, 0.5, 30.0]))
                .with_transform(Transform::at([20.0, 6.0, 20.0]))
                .with_layers(2),
        )
        .unwrap();
    let across = |y: f32| Segment::new([20.0, y, 20.0], [30.0, y, 20.0]);
    assert_eq!(
        [3.0, -1.0].map(|y| terrain.hit(across(y)).get().err()),
        [NoHit::Clear, NoHit::StartsInside].map(Some)
    );
    assert_eq!(terrain.on_layers(2).hit(across(3.0)).get().err(), Some(NoHit::StartsInside));
    assert_eq!(terrain.on_layers(2).on_layers(1).height([20.0, 20.0]).get(), Err(Miss::Outside));

    let mut bird = [thrown(Vec3::new(15.0, 5.0, 20.0), Vec3::X * 30.0)];
    for _ in 0..20 {
        fall(&mut bird);
        terrain.collide(&mut bird, Collision::slide()).unwrap();
        assert_eq!(bird[0].impacts, 0);
    }
}

#[test]
fn an_answer_names_its_part_its_triangle_and_its_material() {
    let mut terrain = empty(&Backend::cpu());
    let by_cell =
        Materials::new(Vec::from_iter((0..99 * 69).map(|cell| cell % 7))).with_names(["grass", "mud"]);
    let field = hills([0, 0], [100, 70]).with_holes(|[i, j]| [i + j == 9; 2]);
    let meadow = Shape::new(field.clone()).unwrap().with_materials(by_cell).unwrap();
    let laid = terrain
        .add_part(Part::new(&meadow).with_name("meadow").with_transform(Transform::at([-7.0, 0.0, 3.0])))
        .unwrap();
    let (single, mut random) = (Terrain::new(field, &Backend::cpu()).unwrap(), Random(1));
    // As a tile, and then as the mesh that it becomes.
    for lift in [0.0, 1.0] {
        terrain.move_parts(&[(laid, Transform::at([-7.0, lift, 3.0]))]).unwrap();
        for _ in 0..300 {
            let at = Vec3::new(
                random.below(99) as f32 + 0.25,
                0.0,
                random.below(69) as f32 + random.pick(&[0.125, 0.5]),
            );
            let own = single.contact(at, Probe::topmost()).triangle();
            let named = terrain
                .contact(at + Vec3::new(-7.0, 0.0, 3.0), Probe::topmost())
                .triangle()
                .and_then(|triangle| terrain.identify(triangle));
            let expected = own.map(|own| {
                (
                    laid,
                    "meadow",
                    Some(own),
                    Some(own / 2 % 7),
                    ["grass", "mud"].get(own as usize / 2 % 7).copied(),
                )
            });
            assert_eq!(
                named.map(|it| (it.part, it.name, it.triangle, it.material, it.material_name)),
                expected
            );
        }
    }

    let corners = [
        [0.0, 9.0, 0.0],
        [0.0, 9.0, 4.0],
        [4.0, 9.0, 4.0],
        [4.0, 9.0, 0.0],
        [8.0, 9.0, 2.0],
        [-4.0, 9.0, 2.0],
    ];
    let cage =
        Cage::new(corners, [&[0, 5, 1][..], &[0, 1, 2, 3], &[3, 2, 4]]).unwrap().with_holes([0]).unwrap();
    let awning = Shape::subdivided(&cage, 2).unwrap();
    let refusal = awning.clone().with_materials(Materials::new([1; 2])).unwrap_err();
    assert_eq!(refusal.to_string(), "there are 2 materials for 3 faces");
    place(&mut terrain, &awning.with_materials(Materials::new([10, 20, 30])).unwrap(), Transform::IDENTITY);
    let material = |x: f32| {
        terrain
            .identify(terrain.contact([x, 0.0, 2.0], Probe::topmost()).triangle().unwrap())
            .unwrap()
            .material
    };
    assert_eq!([2.0, 5.0].map(material), [20, 30].map(Some));
}

#[test]
fn a_handle_goes_stale_for_good_and_a_change_that_fails_changes_nothing() {
    let (mut terrain, mut other, block) = (empty(&Backend::cpu()), empty(&Backend::cpu()), slab([2.0; 3]));
    let (gone, foreign) =
        (place(&mut terrain, &block, Transform::IDENTITY), place(&mut other, &block, Transform::IDENTITY));
    assert_eq!([gone, gone].map(|id| terrain.remove_part(id).unwrap()), [true, false]);
    let heir = place(&mut terrain, &block, Transform::IDENTITY);
    let (before, up) = (terrain.ground().clone(), Transform::at([0.0, 5.0, 0.0]));
    for (id, transform, why) in [
        (gone, up, "move 1: its part is not in this world"),
        (foreign, up, "move 1: its part is not in this world"),
        (heir, Transform::at([0.0, f64::NAN, 0.0]), "the translation is [0.0, NaN, 0.0]"),
        (heir, up.with_rotation([0.0; 4]), "the rotation is"),
        (heir, up.with_scale([1.0, 0.0, 1.0]), "the scale is"),
        (heir, Transform::at([2e9, 0.0, 0.0]), "within ±1e9"),
    ] {
        let refusal = terrain.move_parts(&[(heir, up), (id, transform)]).unwrap_err().to_string();
        assert!(refusal.contains(why), "{refusal}");
        assert_eq!(terrain.height([0.0, 0.0]).get(), Ok(0.0));
    }
    terrain.move_parts(&[(heir, up)]).unwrap();
    assert_eq!([&before, terrain.ground()].map(|ground| ground.bounds()[1][1]), [0.0, 5.0]);

    terrain.add_part(tile([0, 0], [3; 2])).unwrap();
    let refusal = terrain.add_part(tile([5_000_000, 0], [3; 2]).with_name("far")).unwrap_err();
    assert!(
        refusal.kind() == ErrorKind::TooLarge && refusal.to_string().starts_with("part \"far\": "),
        "{refusal}"
    );
    let Ground::World(world) = terrain.ground() else { panic!("it is a world") };
    assert_eq!((world.parts().count(), world.name(gone), world.name(heir)), (2, None, Some("")));
    assert!(
        terrain.edit(Edit::heights([0, 0], [1, 1], &[1.0])).is_err()
            && terrain.set_positions(&[[0.0; 3]]).is_err()
    );
    assert!(
        Terrain::new(hills([0, 0], [2, 2]), &Backend::cpu()).unwrap().add_part(Part::new(&block)).is_err()
    );
}

#[test]
fn lattices_are_limited_but_one_grid_can_be_placed_anywhere_any_number_of_times() {
    let (mut terrain, at) =
        (empty(&Backend::cpu()), |k: usize| Transform::at([5.0 * k as f64 + k as f64 / 400.0, 0.0, 0.0]));
    let patch = || Shape::new(hills([0, 0], [2, 2])).unwrap();
    let shared = patch();
    (0..300).for_each(|k| _ = place(&mut terrain, &shared, at(k)));
    (1..World::MAX_LATTICES).for_each(|k| _ = place(&mut terrain, &patch(), at(k)));
    let refusal = terrain.add_part(Part::new(&patch()).with_transform(at(290))).unwrap_err();
    assert!(refusal.to_string().contains("at most 256 lattices"), "{refusal}");
}

/// Rain on hills and houses, and on a platform that rises, slides and turns.
#[test]
fn particles_pass_through_nothing_and_ride_what_moves() {
    let history = |backend: &Backend| {
        let (mut terrain, mut random) = (empty(backend), Random(8));
        [[0, 0], [20, 0], [0, 20], [20, 20]]
            .into_iter()
            .for_each(|first| _ = terrain.add_part(tile(first, [20; 2])).unwrap());
        place(
            &mut terrain,
            &Shape::new(town(1)).unwrap(),
            turned([28.0, 0.3, 28.0], 0.4).with_scale([0.6; 3]),
        );
        let pose = |time: f64| turned([10.0 + time, 2.0 + 3.0 * time, 10.0], 0.3 * time);
        let lift = place(&mut terrain, &slab([8.0, 0.3, 8.0]), pose(0.0));
        let mut drop = |k: usize| match k < 60 {
            true => thrown(somewhere([4.0, 0.2, 4.0], &mut random) + Vec3::new(8.0, 2.2, 8.0), Vec3::ZERO),
            false => thrown(
                somewhere([30.0, 6.0, 30.0], &mut random) + Vec3::new(5.0, 1.5, 5.0),
                somewhere([4.0; 3], &mut random) - 2.0,
            ),
        };
        let (mut particles, radii) = (Vec::from_iter((0..400).map(&mut drop)), [0.0, 0.1].repeat(200));
        for frame in 1..=90 {
            terrain.begin_frame(FRAME).unwrap();
            terrain.move_parts(&[(lift, pose(f64::from(frame) / 60.0))]).unwrap();
            fall(&mut particles);
            let each = trueground::PerParticle::new().with_radii(&radii);
            let report =
                terrain.collide_with(&mut particles, Collision::bounce(0.2).with_friction(0.8), each);
            let report = report.unwrap_or_else(|error| panic!("{backend}, frame {frame}: {error}"));
            assert!(report.finished_on_cpu < 20 || backend.processor() == Processor::Cpu);
        }
        for (particle, radius) in particles[..60].iter().zip(radii) {
            assert!(
                (particle.position[1] - radius - 6.5).abs() < 0.01
                    && (particle.velocity[1] - 3.0).abs() < 0.2,
                "{particle:?}"
            );
        }
        let drift = particles[..60].iter().map(|particle| particle.position[0] - 10.0).sum::<f32>() / 60.0;
        assert!((1.0..1.8).contains(&drift), "{drift}");
        particles
    };
    let all = Vec::from_iter(both_backends().iter().map(history));
    assert!(all.iter().all(|particles| *particles == all[0]));
}
