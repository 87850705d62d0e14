use glam::{Affine3A, Quat};
use trueground::follow::{Bodies, Move, Pose, Status, Walker};
use trueground::world::{Materials, Part, Shape, Transform, World};
use trueground::{
    Anchor, Backend, Bake, Clamp, Collision, Contact, Fit, Heightfield, Miss, Particle, Probe, Segment,
    Terrain, Verify,
};

use super::*;
use crate::both_backends;

fn cube() -> Cage {
    let corners =
        [0, 1, 2, 3, 4, 5, 6, 7].map(|k| [1, 2, 4].map(|bit| if k & bit == 0 { -1.0 } else { 1.0 }));
    Cage::new(corners, [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
        .unwrap()
}

/// Some are at or very near a side or a corner.
fn on_surface(cage: &Cage, count: usize) -> (LimitSurface, Vec<Point>) {
    let (surface, mut random) = (LimitSurface::new(cage, &Backend::cpu()).unwrap(), Random(6));
    let mut places = random_places(cage, count, &mut random);
    places.iter_mut().step_by(3).for_each(|place| {
        (place.u, place.v) = (place.u.powi(12), random.pick(&[0.0, place.v.powi(12), 1.0]))
    });
    let points = points(&surface, &places);
    (surface, points)
}

fn contacts(terrain: &Terrain, positions: &[Vec3], probe: Probe) -> Vec<Contact> {
    let (mut contacts, mut heights) =
        (vec![Contact::default(); positions.len()], vec![Default::default(); positions.len()]);
    terrain
        .contacts(positions, probe, &mut contacts)
        .unwrap_or_else(|why| panic!("{}: {why}", terrain.backend()));
    terrain.floors(positions, probe, &mut heights).unwrap();
    assert!(contacts.iter().map(Contact::height).eq(heights));
    assert_eq!(terrain.contact(positions[0], probe), contacts[0]);
    contacts
}

#[test]
fn every_point_of_the_surface_is_found_from_above_however_coarse_the_triangles() {
    let (surface, mut points) = on_surface(&hills(), 30_000);
    points.retain(|point| [0, 2].iter().all(|&k| (1e-5..5.99999).contains(&point.position[k])));
    let positions = Vec::from_iter(points.iter().map(|point| Vec3::from(point.position)));
    for tolerance in [None, Some(1.0)] {
        let terrain = Terrain::new(surface.to_ground(tolerance).unwrap(), &Backend::cpu()).unwrap();
        let (mut turned, found) = (0, contacts(&terrain, &positions, Probe::topmost()));
        for (point, contact) in points.iter().zip(found) {
            assert!(
                (contact.height().get().unwrap() - point.position[1]).abs() < 3e-6,
                "{point:?}: {contact:?}"
            );
            turned += usize::from(Vec3::from(point.normal).distance(contact.normal().into()) > 1e-3);
        }
        // On a sharp crease either side's normal is right.
        assert!(turned < points.len() / 100, "{turned}");
    }
}

#[test]
fn drops_pass_verification_on_both_backends() {
    let mut random = Random(7);
    for cage in [hills(), cube()] {
        let ground = LimitSurface::new(&cage, &Backend::cpu()).unwrap().to_ground(None).unwrap();
        let [low, high] = ground.bounds().map(Vec3::from);
        let mut positions = Vec::from_iter(
            (0..1500).map(|_| low - 0.1 + (high - low + 0.2) * Vec3::from([(); 3].map(|()| random.unit()))),
        );
        positions[1].x = f32::NAN;
        for (backend, probe) in both_backends()
            .iter()
            .flat_map(|backend| [Probe::topmost(), Probe::step(0.1)].map(|probe| (backend, probe)))
        {
            contacts(&Terrain::new(ground.clone(), backend).unwrap(), &positions, probe);
        }
    }
}

#[test]
fn each_layer_of_an_overhang_is_the_floor_of_what_stands_on_it_and_not_of_what_is_just_under() {
    let (surface, mut points) = on_surface(&cube(), 5000);
    points.retain(|point| point.normal[1].abs() > 0.3);
    let terrain = Terrain::new(surface.to_ground(Some(0.01)).unwrap(), &Backend::cpu()).unwrap();
    for Point { position: [x, y, z], .. } in points {
        let [over, under] = [1e-5, -1e-5].map(|lift| terrain.floor([x, y + lift, z], Probe::step(0.0)).get());
        assert!((over.unwrap() - y).abs() < 3e-6, "{over:?} at {x}, {y}, {z}");
        assert!(if y > 0.0 { (under.unwrap() + y).abs() < 3e-6 } else { under == Err(Miss::NothingBelow) });
        assert_eq!(terrain.floor([x, over.unwrap(), z], Probe::step(0.0)).get(), over);
    }
}

#[test]
fn placed_in_a_world_it_is_as_smooth_and_names_its_faces() {
    let cage = hills();
    let (surface, mut points) = on_surface(&cage, 1200);
    points.retain(|point| [0, 2].iter().all(|&k| (0.1..5.9).contains(&point.position[k])));
    let materials = Materials::new(Vec::from_iter(0..cage.faces().len() as u32));
    let shape = Shape::new(surface.to_ground(None).unwrap()).unwrap().with_materials(materials).unwrap();
    let (rotation, scale) =
        (Quat::from_rotation_y(0.7) * Quat::from_rotation_x(0.1), Vec3::new(-2.0, 1.5, 3.0));
    let matrix = Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::new(20.0, 9.0, 20.0));
    let transform = Transform::at([20.0, 9.0, 20.0])
        .with_rotation(rotation.as_dquat().into())
        .with_scale(scale.as_dvec3().into());
    let placed = Vec::from_iter(points.iter().map(|point| matrix.transform_point3(point.position.into())));
    for backend in both_backends() {
        let mut terrain = Terrain::new(World::new(Anchor::default()).unwrap(), &backend).unwrap();
        let meadow = Heightfield::new([0.0; 4], [2, 2]).unwrap().with_spacing([50.0; 2]).unwrap();
        terrain.add_part(Part::new(&Shape::new(meadow).unwrap())).unwrap();
        let part = terrain.add_part(Part::new(&shape)).unwrap();
        terrain.move_parts(&[(part, transform)]).unwrap();

        let mut clamped = Vec::from_iter(placed.iter().map(|position| position.with_y(-1.0)));
        terrain.clamp(&mut clamped, Clamp::above(0.0)).unwrap();
        assert!(
            clamped.iter().zip(&placed).all(|(found, placed)| found.abs_diff_eq(*placed, 2e-5)),
            "{backend}"
        );
        let under = Vec::from_iter(placed.iter().map(|position| *position - 1e-4 * Vec3::Y));
        assert!(
            contacts(&terrain, &under, Probe::step(0.0))
                .iter()
                .all(|contact| contact.height().get() == Ok(0.0))
        );

        let on_fifth =
            matrix.transform_point3(surface.at(Place::new(5, 0.5, 0.5)).get().unwrap().position.into());
        assert_eq!(
            terrain
                .identify(terrain.contact(on_fifth, Probe::topmost()).triangle().unwrap())
                .unwrap()
                .material,
            Some(5)
        );
        let terrain = terrain.with_backend(&Backend::cpu()).unwrap();
        let mut again = Vec::from_iter(placed.iter().map(|position| position.with_y(-1.0)));
        terrain.clamp(&mut again, Clamp::above(0.0)).unwrap();
        assert!(again == clamped);
    }
}

#[test]
fn certificate_of_a_bake_holds_against_the_smooth_surface() {
    let (surface, points) = on_surface(&hills(), 30_000);
    let terrain = Terrain::new(surface.to_ground(Some(0.01)).unwrap(), &Backend::cpu()).unwrap();
    for (size, fit) in [(9, Fit::Exact), (200, Fit::Exact), (40, Fit::Above), (150, Fit::Below)] {
        let baked = terrain.bake(&Bake::new().with_size([size; 2]).with_fit(fit)).unwrap();
        let (certificate, [x, y, z]) = (baked.certificate(), baked.field().vertex([4, 5]));
        assert!(fit != Fit::Exact || terrain.height([x, z]).get() == Ok(y));
        let forbidden = [(Fit::Above, certificate.below()), (Fit::Below, certificate.above())];
        assert!(forbidden.iter().all(|(own, gap)| fit != *own || gap.distance() == 0.0), "{certificate:?}");
        let grid = Terrain::new(baked.into_field(), &Backend::cpu()).unwrap();
        let gaps = points.iter().filter_map(|&Point { position: [x, y, z], .. }| {
            Some(f64::from(grid.height([x, z]).get().ok()? - y))
        });
        let (above, below) = gaps.fold((0f64, 0f64), |(above, below), gap| (above.max(gap), below.max(-gap)));
        assert!(
            above <= certificate.above().distance() && below <= certificate.below().distance(),
            "{above} {below} {certificate:?}"
        );
        assert!(
            certificate.is_bound() && certificate.distance() < above.max(below) + 0.04,
            "{above} {below} {certificate:?}"
        );
    }
}

#[test]
fn walkers_stand_on_the_surface_and_casts_and_particles_stay_within_the_tolerance() {
    let ground = LimitSurface::new(&hills(), &Backend::cpu()).unwrap().to_ground(Some(0.002)).unwrap();
    let mut terrain = Terrain::new(ground, &Backend::cpu().with_verify(Verify::Sample)).unwrap();
    let mut crowd =
        Bodies::new(Walker::new(0.3).with_step(0.1).with_radius(0.05).with_slope_limit(1.2)).unwrap();
    crowd.add(&terrain, &Vec::from_iter((1..12).map(|k| Pose::above([0.5 * k as f32, 0.5], 0.0)))).unwrap();
    for _ in 0..20 {
        crowd.step(&terrain, &[Move::heading(0.0, 1.0); 11], 0.25).unwrap();
        for &Pose { position: [x, y, z], status, .. } in crowd.poses() {
            assert_eq!((terrain.height([x, z]).get(), status), (Ok(y), Status::Ok));
            let mut drop = [Particle { previous: [x, 5.0, z], position: [x, -5.0, z], ..Default::default() }];
            terrain.collide(&mut drop, Collision::stick()).unwrap();
            let hit = terrain.hit(Segment::ray([x, 5.0, z], [0.0, -1.0, 0.0])).get().unwrap();
            assert!(
                (hit.point[1] - y).abs() * hit.normal[1] <= 0.002
                    && (drop[0].position[1] - hit.point[1]).abs() < 1e-3
            );
        }
    }
    assert!(terrain.set_positions(&[[0f32; 3]]).unwrap_err().to_string().contains("limit surface"));
}
