//! Ground that moves.

use glam::{Affine3A, Quat, Vec3};
use trueground::{
    Backend, Collision, Diagonal, Edit, Heightfield, Particle, PerParticle, Terrain, Touch, Verify,
};

use super::scenes::{Room, Triangle, cube, deck, quad, scatter, soup};
use super::{FRAME, GRAVITY, at, every_rule, fly, run, verified};
use crate::both_backends;
use crate::common::Random;

fn pose(terrain: &mut Terrain, triangles: &[Triangle]) {
    terrain.begin_frame(FRAME).unwrap();
    terrain.set_positions(triangles.as_flattened()).unwrap();
}

#[test]
fn rising_deck_pushes_a_particle_in_every_call_of_that_frame() {
    let scene = |height| [deck(0.0, 9.0), deck(height, 2.0)].concat();
    let before = Particle {
        previous: [0.3, 5.00001, 0.1],
        position: [0.3, 4.997, 0.1],
        velocity: [0.0, -0.18, 0.0],
        impacts: 0,
    };
    for backend in both_backends() {
        let mut terrain = Terrain::new(soup(&scene(5.0)), &backend).unwrap();
        let collided = |terrain: &Terrain| {
            let mut particle = [before];
            terrain.collide(&mut particle, Collision::slide()).unwrap();
            particle[0]
        };
        pose(&mut terrain, &scene(5.5));
        terrain.set_positions(scene(5.02).as_flattened()).unwrap();
        let pushed = collided(&terrain);
        assert!(
            (5.02..5.0201).contains(&pushed.position[1]) && (pushed.velocity[1] - 1.2).abs() < 1e-3,
            "{pushed:?}"
        );
        assert_eq!(collided(&terrain), pushed);

        terrain = terrain.with_backend(&Backend::cpu()).unwrap().with_backend(&backend).unwrap();
        assert_eq!(collided(&terrain), pushed);
        terrain.begin_frame(FRAME).unwrap();
        assert_eq!(collided(&terrain), before, "in the next frame, that start is under a deck that is still");
    }
}

/// Returns false at once if a particle is said to be crushed, though there is room.
#[must_use]
fn shake_moving_room(seed: u64, backend: &Backend, [count, frames]: [u32; 2]) -> bool {
    let random = &mut Random(seed);
    let first = Room::random(random);
    let mut terrain = Terrain::new(soup(&first.triangles), backend).unwrap();
    let rule = random.pick(&every_rule()).with_radius(first.space * random.pick(&[0.0, 0.0, 1e-4, 0.1]));
    let particle = |_| at(first.free.transform_point3(0.5 * scatter(random)), first.size * scatter(random));
    let mut particles: Vec<_> = (0..count).map(particle).collect();
    let [swing, spin, breath] =
        [[0.0, 0.5, 8.0], [0.0, 0.01, 0.1], [0.0, 0.0, 0.2]].map(|most| scatter(random) * random.pick(&most));
    for frame in 1..=frames {
        let (wave, middle) = ((frame as f32 / 12.0).sin(), Vec3::from(first.middle()));
        let turned = Quat::from_scaled_axis(spin * frame as f32);
        let moved =
            Affine3A::from_scale_rotation_translation(1.0 + breath * wave, turned, swing * first.size * wave);
        let moved = |point: [f32; 3]| middle + moved.transform_point3(Vec3::from(point) - middle);
        let triangles =
            first.triangles.iter().map(|corners| corners.map(|corner| moved(corner).into())).collect();
        let room = Room { triangles, free: Affine3A::from_translation(moved(first.middle())), ..first };

        pose(&mut terrain, &room.triangles);
        fly(&mut particles, GRAVITY * room.size / 3.0);
        let report = terrain
            .collide(&mut particles, rule)
            .unwrap_or_else(|error| panic!("room {seed}, frame {frame}: {error}"));
        if report.crushed > 0 {
            return false;
        }
        let outside = particles.iter().find(|particle| !room.holds(particle.position));
        assert_eq!(outside, None, "room {seed}, frame {frame}, {rule:?}, {backend}");
    }
    true
}

#[test]
fn nothing_leaves_a_room_that_swings_spins_and_breathes() {
    let cpu = Backend::cpu().with_verify(Verify::Full);
    (0..30).for_each(|seed| assert!(shake_moving_room(seed, &cpu, [5, 200]), "{seed}"));
    for backend in both_backends() {
        (100..108).for_each(|seed| assert!(shake_moving_room(seed, &backend, [8, 60]), "{seed}"));
    }
}

#[test]
#[ignore = "takes minutes"]
fn nothing_leaves_thousands_of_moving_rooms_unreported() {
    let crushing =
        Vec::from_iter((5000..11_000).filter(|&seed| !shake_moving_room(seed, &Backend::cpu(), [8, 150])));
    println!("said to crush: {crushing:?}");
}

#[test]
fn platform_carries_what_friction_holds_and_slips_from_under_the_rest() {
    let place =
        |frame: u32| Vec3::new(1.0 - (frame as f32 / 40.0).cos(), 0.5 * (frame as f32 / 30.0).cos(), 0.0);
    let scene = |frame| {
        deck(0.0, 4.0).map(|corners| corners.map(|corner| (place(frame) + Vec3::from(corner)).into()))
    };
    for (rule, is_held) in [
        (Collision::bounce(0.3).with_friction(0.8), true),
        (Collision::stick(), true),
        (Collision::slide(), false),
    ] {
        for radius in [0.0, 0.2] {
            let start = Vec3::new(0.4, radius + 1e-6, 0.1);
            let (mut terrain, mut particle) = (verified(soup(&scene(0))), [at(place(0) + start, Vec3::ZERO)]);
            for frame in 1..=150 {
                pose(&mut terrain, &scene(frame));
                run(&terrain, &mut particle, rule.with_radius(radius), GRAVITY, 1);
            }
            let grip = if is_held { Vec3::ONE } else { Vec3::Y };
            assert!(
                (start + grip * place(150)).abs_diff_eq(particle[0].position.into(), 2e-3),
                "{rule:?}: {particle:?}"
            );
            assert!(
                (grip * (place(150) - place(149)) / FRAME).abs_diff_eq(particle[0].velocity.into(), 1e-3),
                "{particle:?}"
            );
        }
    }
}

#[test]
fn piston_sweeps_the_floor_and_reports_what_it_crushes() {
    let wall = |x: f32| quad([[x, -1.0, -2.0], [x, 2.0, -2.0], [x, 2.0, 2.0], [x, -1.0, 2.0]]);
    let scene = |frame: u32| [deck(0.0, 9.0), wall(0.0), wall(2.01 - 0.02 * frame as f32)].concat();
    for backend in both_backends() {
        let mut terrain = Terrain::new(soup(&scene(0)), &backend).unwrap();
        let (mut particles, radii) =
            ([at([1.5, 0.01, 0.3], Vec3::ZERO), at([1.5, 0.26, 0.3], Vec3::ZERO)], [0.0, 0.25]);
        let mut touches = [Touch::default(); 2];
        for frame in 1..=101 {
            pose(&mut terrain, &scene(frame));
            fly(&mut particles, GRAVITY);
            let each = PerParticle::new().with_radii(&radii).with_touches(&mut touches);
            let report =
                terrain.collide_with(&mut particles, Collision::slide().with_friction(0.5), each).unwrap();
            let piston = 2.01 - 0.02 * frame as f32;
            let are_crushed = radii.map(|radius| piston < 2.0 * radius);
            assert_eq!(touches.map(|touch| touch.is_crushed()), are_crushed, "frame {frame}");
            assert_eq!(report.crushed, are_crushed.map(u64::from).iter().sum::<u64>());
            assert!(
                piston < 0.0
                    || particles.iter().all(|particle| (0.0..piston).contains(&particle.position[0]))
            );
            if frame == 50 {
                assert!(
                    particles.iter().all(|particle| (particle.velocity[0] + 1.2).abs() < 0.1),
                    "{particles:?}"
                );
            }
        }
    }
}

#[test]
fn lone_slab_with_an_open_underside_flies_through_rain() {
    let slab = |frame: u32| {
        cube(&[], move |point| point * Vec3::new(1.0, 0.1, 1.0) + Vec3::new(0.05, 0.01, 0.0) * frame as f32)
    };
    let (mut terrain, random) = (verified(soup(&slab(0))), &mut Random(1));
    let mut rain: Vec<_> = (0..150)
        .map(|_| at(scatter(random) * Vec3::new(3.0, 3.0, 0.9) + 3.2 * Vec3::Y + Vec3::X, Vec3::ZERO))
        .collect();
    for frame in 1..70 {
        pose(&mut terrain, &slab(frame));
        run(&terrain, &mut rain, Collision::bounce(0.2).with_open_underside(), GRAVITY, 1);
        assert!(rain.iter().all(|drop| {
            super::scenes::crossings(&slab(frame), [0.0, 50.0, 0.0], drop.position).is_multiple_of(2)
        }));
    }
}

#[test]
fn edits_throw_particles_at_the_speed_of_the_ground_unless_the_frame_is_endless() {
    for backend in both_backends() {
        let narrow = Heightfield::from_u16(&[0; 81], [9; 2], 0.01, 0.0, None).unwrap();
        for field in [Heightfield::new([0.0; 81], [9; 2]).unwrap(), narrow] {
            let mut terrain = Terrain::new(field, &backend).unwrap();
            for (frame, (seconds, speed)) in (1..).zip([(0.1, 5.0), (f32::INFINITY, 0.0), (0.25, 2.0)]) {
                let height = 0.5 * frame as f32;
                terrain.begin_frame(seconds).unwrap();
                terrain.edit(Edit::heights([2, 2], [3, 3], &[height; 9])).unwrap();
                terrain.edit(Edit::diagonals([frame, 2], [1, 1], &[Diagonal::Anti])).unwrap();
                let mut particles =
                    [[2.3, height - 0.4, 2.6], [7.3, 0.1, 7.6]].map(|start| at(start, Vec3::ZERO)).repeat(40);
                terrain.collide(&mut particles, Collision::slide()).unwrap();
                assert!((height..height + 1e-4).contains(&particles[0].position[1]), "{:?}", particles[0]);
                assert!((particles[0].velocity[1] - speed).abs() < 1e-4, "{:?}", particles[0]);
                assert_eq!(particles[1], at([7.3, 0.1, 7.6], Vec3::ZERO));
            }
        }
    }
    let mut terrain = verified(soup(&deck(0.0, 1.0)));
    assert_eq!(
        terrain.begin_frame(0.0).unwrap_err().to_string(),
        "the frame lasts 0.0 seconds; it must be at least 1e-6"
    );
}

#[test]
fn nothing_sinks_into_a_grid_that_heaves() {
    for (seed, backend) in
        (0..6).flat_map(|seed| both_backends().into_iter().map(move |backend| (seed, backend)))
    {
        let random = &mut Random(seed);
        let mut terrain = Terrain::new(Heightfield::new([0.0; 400], [20; 2]).unwrap(), &backend).unwrap();
        let mut particles: Vec<_> =
            (0..70).map(|_| at((9.5 + 8.0 * scatter(random)).with_y(0.5), scatter(random))).collect();
        let rule = random.pick(&every_rule()).with_radius([0.0, 0.2][seed as usize % 2]);
        for frame in 0..90 {
            let wave =
                |k: u32| 0.6 * ((k % 9) as f32 + (k / 9) as f32 * 0.7).sin() * (frame as f32 / 9.0).sin();
            terrain.begin_frame(FRAME).unwrap();
            terrain.edit(Edit::heights([5, 6], [9, 9], &(0..81).map(wave).collect::<Vec<_>>())).unwrap();
            assert_eq!(run(&terrain, &mut particles, rule, GRAVITY, 1).crushed, 0);
            assert!(
                particles.iter().all(|&Particle { position: [x, y, z], .. }| terrain
                    .height([x, z])
                    .get()
                    .unwrap_or(y)
                    <= y)
            );
        }
    }
}

#[test]
fn subdivided_cage_lifts_what_lies_on_it() {
    let square = |y| [[0.0, y, 0.0], [0.0, y, 1.0], [1.0, y, 1.0], [1.0, y, 0.0]];
    for backend in both_backends() {
        let cage = trueground::Cage::new(square(0.0), [[0, 1, 2, 3]]).unwrap();
        let (mut terrain, mut particle) =
            (Terrain::subdivided(&cage, 3, &backend).unwrap(), [at([0.4, 0.01, 0.55], Vec3::ZERO)]);
        for frame in 1..=5 {
            terrain.begin_frame(FRAME).unwrap();
            terrain.set_positions(&square(0.1 * frame as f32)).unwrap();
            run(&terrain, &mut particle, Collision::slide().with_open_underside(), GRAVITY, 1);
        }
        assert!(
            (particle[0].position[1] - 0.5).abs() < 1e-4 && (particle[0].velocity[1] - 6.0).abs() < 1e-3,
            "{particle:?}"
        );
    }
}

#[test]
fn sphere_that_dips_into_the_water_stays_on_it_while_the_ground_moves_elsewhere() {
    for backend in crate::both_backends() {
        let mut terrain = Terrain::new(Heightfield::new([0.0; 100], [10, 10]).unwrap(), &backend).unwrap();
        terrain.begin_frame(0.1).unwrap();
        terrain.edit(Edit::heights([0, 0], [1, 1], &[2.0])).unwrap();
        let mut ball =
            [Particle { previous: [7.3, 1.12, 6.6], position: [7.3, 0.63, 6.6], ..Default::default() }];
        terrain.collide(&mut ball, Collision::slide().with_radius(0.3).with_water(1.0)).unwrap();
        assert!((1.3..1.301).contains(&ball[0].position[1]) && ball[0].impacts == 1, "{ball:?}");
    }
}
