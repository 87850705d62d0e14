//! Particles slide, come to rest and bounce as mechanics says.

use glam::Vec3;
use trueground::{Collision, Ground, Heightfield, Particle, Terrain};

use super::scenes::{cube, deck, quad, scatter, soup};
use super::{FRAME, GRAVITY, at, run, verified};
use crate::common::Random;

/// As a grid and as a mesh.
fn both_kinds(field: Heightfield) -> [Terrain; 2] {
    [Ground::from(field.to_mesh().unwrap()), field.into()].map(verified)
}

/// It falls toward +x, and is level along z.
fn slope(degrees: f32, cell: f32) -> [Terrain; 2] {
    let heights: Vec<_> =
        (0..41 * 41).map(|k| (20 - k % 41) as f32 * cell * degrees.to_radians().tan()).collect();
    let field = Heightfield::new(heights, [41; 2]).unwrap().with_spacing([cell; 2]).unwrap();
    both_kinds(field.with_origin([-20.0 * cell; 2]).unwrap())
}

fn moved(particle: &Particle) -> Vec3 {
    (Vec3::from(particle.position) - Vec3::from(particle.previous)) / FRAME
}

#[test]
fn particle_moves_in_every_frame_on_a_coarse_grid() {
    let heights: Vec<_> = (0..25).map(|k| (k % 5 - 2) as f32 * 12.5 + (k / 5 - 2) as f32 * 6.25).collect();
    let field = Heightfield::new(heights, [5; 2]).unwrap().with_spacing([100.0; 2]).unwrap();
    for terrain in both_kinds(field.with_origin([-200.0; 2]).unwrap()) {
        let random = &mut Random(1);
        let mut particles: Vec<_> =
            (0..20).map(|_| at((3.0 * scatter(random)).with_y(1.0), Vec3::ZERO)).collect();
        run(&terrain, &mut particles, Collision::slide(), GRAVITY, 60);
        for _ in 0..200 {
            run(&terrain, &mut particles, Collision::slide(), GRAVITY, 1);
            assert!(
                particles.iter().all(|particle| moved(particle).abs_diff_eq(particle.velocity.into(), 0.01))
            );
        }
    }
}

#[test]
fn particle_runs_down_a_gutter_and_both_walls_brake_it() {
    let field = Heightfield::new([20.0, 0.0, 20.0, -180.0, -200.0, -180.0], [3, 2]).unwrap();
    // The crease falls 1 in 5. A wall's normal is (∓2, 1, 0.2), and between them they bear the weight across it.
    let (sine, cosine) = (0.2 / 1.04f32.sqrt(), 1.0 / 1.04f32.sqrt());
    let pressure = cosine * (5.04f32 / 1.04).sqrt();
    for terrain in both_kinds(field.with_spacing([10.0, 1000.0]).unwrap()) {
        for (radius, friction) in [(0.0, 0.0), (0.04, 0.0), (0.0, 0.05), (0.04, 0.05), (0.0, 0.1)] {
            let mut particle = [at([10.0, 0.1 - 0.2, 1.0], Vec3::ZERO)];
            run(
                &terrain,
                &mut particle,
                Collision::slide().with_radius(radius).with_friction(friction),
                GRAVITY,
                600,
            );
            let speed = 9.8 * (sine - friction * pressure).max(0.0) * 10.0;
            let [particle] = particle;
            assert!(
                (particle.position[2] - (1.0 + 5.0 * speed * cosine)).abs() < 0.5,
                "{radius} {friction}: {particle:?}"
            );
            assert!((Vec3::from(particle.velocity).length() - speed).abs() < 0.05, "{particle:?}");
            assert!(moved(&particle).abs_diff_eq(particle.velocity.into(), 0.02), "{particle:?}");
        }
    }
}

#[test]
fn particle_comes_to_rest_in_a_corner_and_leaves_it_when_the_wind_turns() {
    let tilt = glam::Quat::from_scaled_axis(Vec3::new(0.3, 0.7, 0.4));
    let terrain = verified(soup(&cube(&[], |point| tilt * point)));
    for radius in [0.0, 0.25] {
        let (mut particle, rule) = ([at(Vec3::ZERO, Vec3::X)], Collision::slide().with_radius(radius));
        for force in [GRAVITY, Vec3::new(9.0, 2.0, 1.0)] {
            run(&terrain, &mut particle, rule, force, 400);
            let corner = tilt * ((tilt.inverse() * force).signum() * (1.0 - radius));
            assert!(corner.abs_diff_eq(particle[0].position.into(), 1e-4), "{particle:?}");
            assert_eq!((particle[0].position, particle[0].velocity), (particle[0].previous, [0.0; 3]));
        }
    }
}

#[test]
fn friction_brings_a_particle_to_rest_for_good() {
    for terrain in [0.5, 100.0].into_iter().flat_map(|cell| slope(20.0, cell)) {
        for (restitution, friction) in [(0.3, 1000.0), (0.0, 0.5), (0.3, 0.5), (0.8, 0.7)] {
            for radius in [0.0, 0.1] {
                let (rule, random) = (
                    Collision::bounce(restitution).with_friction(friction).with_radius(radius),
                    &mut Random(2),
                );
                let mut particles: Vec<_> =
                    (0..8).map(|_| at(scatter(random).with_y(0.7), scatter(random) / 2.0)).collect();
                run(&terrain, &mut particles, rule, GRAVITY, 400);
                let rested = particles.clone();
                run(&terrain, &mut particles, rule, GRAVITY, 50);
                assert_eq!(particles, rested, "{rule:?}");
                assert!(particles.iter().all(|particle| particle.velocity == [0.0; 3]), "{rule:?}");
            }
        }
    }
}

#[test]
fn nothing_rattles_for_good_in_a_valley_whose_sides_are_too_steep_to_hold_it() {
    for (side, restitution) in [0.4, 1.0, 3.0].into_iter().flat_map(|side| [0.0, 0.3, 0.7].map(|e| (side, e)))
    {
        let field =
            Heightfield::new([9.0 * side, 0.0, 9.0 * side, 9.0 * side - 2.0, -2.0, 9.0 * side - 2.0], [3, 2]);
        for terrain in both_kinds(field.unwrap().with_spacing([9.0, 40.0]).unwrap()) {
            for radius in [0.0, 0.1] {
                let (rule, random) =
                    (Collision::bounce(restitution).with_friction(0.2).with_radius(radius), &mut Random(5));
                let start = |_| at(Vec3::new(9.0, side, 9.0) + 0.3 * scatter(random), Vec3::ZERO);
                let mut particles: Vec<_> = (0..6).map(start).collect();
                run(&terrain, &mut particles, rule, GRAVITY, 600);
                let is_still = |particle: &Particle| {
                    particle.position == particle.previous && particle.velocity == [0.0; 3]
                };
                assert!(particles.iter().all(is_still), "{side}, {rule:?}: {particles:?}");
            }
        }
    }
}

#[test]
fn friction_only_slows_a_particle_on_a_slope_that_is_too_steep() {
    let (sine, cosine) = 20f32.to_radians().sin_cos();
    for terrain in slope(20.0, 0.5) {
        for restitution in [0.0, 0.5] {
            let mut particle = [at([-3.0, 1.1, 0.2], Vec3::ZERO)];
            let rule = Collision::bounce(restitution).with_friction(0.3);
            run(&terrain, &mut particle, rule, GRAVITY, 60);
            let along =
                |particle: &Particle| Vec3::from(particle.velocity).dot(Vec3::new(cosine, -sine, 0.0));
            let before = along(&particle[0]);
            run(&terrain, &mut particle, rule, GRAVITY, 120);
            let expected = 2.0 * 9.8 * (sine - 0.3 * cosine);
            assert!((along(&particle[0]) - before - expected).abs() < 0.03, "{particle:?}");
        }
    }
}

#[test]
fn perfect_bounces_lose_no_speed_even_straight_into_a_corner() {
    let (terrain, random) = (verified(soup(&cube(&[], |point| point))), &mut Random(3));
    for radius in [0.0, 0.2] {
        let aims = [Vec3::ONE, Vec3::new(1.0, 1.0, 0.0)].into_iter().chain((0..30).map(|_| scatter(random)));
        let mut particles: Vec<_> = aims.map(|aim| at(Vec3::ZERO, 20.0 * aim.normalize())).collect();
        run(&terrain, &mut particles, Collision::bounce(1.0).with_radius(radius), Vec3::ZERO, 300);
        assert!(
            particles.iter().all(|particle| (Vec3::from(particle.velocity).length() - 20.0).abs() < 1e-3)
        );
    }
}

#[test]
fn nothing_catches_on_the_seams_of_a_floor_or_on_a_wall_that_ends_in_it() {
    let tilt = glam::Quat::from_rotation_z(-0.1);
    for (tilt, radius) in [glam::Quat::IDENTITY, tilt].into_iter().flat_map(|tilt| [(tilt, 0.0), (tilt, 0.3)])
    {
        // Boxes side by side, with their tops flush, on ground that is far larger.
        let crate_at =
            |k: u32| cube(&[0.1], move |point| tilt * (point + Vec3::new(2.0 * k as f32, -1.0, 0.0)));
        let terrain =
            verified(soup(&(0..6).flat_map(crate_at).chain(deck(-50.0, 1000.0)).collect::<Vec<_>>()));
        let (rule, random) = (Collision::slide().with_radius(radius), &mut Random(4));
        let start = |_| at(tilt * (0.5 * scatter(random)).with_y(radius + 1e-3), tilt * Vec3::X * 4.0);
        let mut particles: Vec<_> = (0..20).map(start).collect();
        run(&terrain, &mut particles, rule, GRAVITY, 100);
        let expected = tilt * Vec3::X * (4.0 + 100.0 * FRAME * GRAVITY.dot(tilt * Vec3::X));
        assert!(
            particles.iter().all(|particle| expected.abs_diff_eq(particle.velocity.into(), 1e-3)),
            "{particles:?}"
        );
    }
}

#[test]
fn sphere_slips_off_an_edge_and_lodges_in_a_slot_that_is_too_narrow() {
    let ledge = |side: f32| {
        quad([
            [0.3 * side, 0.0, -9.0],
            [0.3 * side, 0.0, 9.0],
            [5.0 * side, 0.0, 9.0],
            [5.0 * side, 0.0, -9.0],
        ])
    };
    let terrain = verified(soup(&[ledge(1.0), ledge(-1.0), deck(-3.0, 9.0)].concat()));
    for (radius, height) in [(0.5, 0.4), (0.25, -2.75)] {
        let mut particle = [at([0.1, 1.0, 0.0], Vec3::ZERO)];
        run(&terrain, &mut particle, Collision::slide().with_radius(radius).with_friction(0.1), GRAVITY, 300);
        assert!(
            (particle[0].position[1] - height).abs() < 1e-4 && particle[0].velocity == [0.0; 3],
            "{particle:?}"
        );
    }
}

#[test]
fn particle_keeps_its_speed_round_a_bowl_of_millimetre_triangles() {
    let rim = |k: u32, z: f32| [(k as f32 / 1000.0).sin(), -(k as f32 / 1000.0).cos(), z];
    let strips: Vec<_> = (0..3000)
        .flat_map(|k| quad([rim(k, -1.0), rim(k, 1.0), rim(k + 1, 1.0), rim(k + 1, -1.0)]))
        .collect();
    let mut particle = [at([0.01, -0.9999, 0.3], Vec3::X * 2.0)];
    run(&verified(soup(&strips)), &mut particle, Collision::slide().with_open_underside(), Vec3::ZERO, 60);
    let expected = Vec3::new(2.01f32.sin(), -2.01f32.cos(), 0.3);
    assert!(expected.abs_diff_eq(particle[0].position.into(), 0.01), "{particle:?}");
}
