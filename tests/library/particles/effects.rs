//! Radii, touches, reports and water.

use glam::Vec3;
use trueground::{Backend, Collision, Ground, Heightfield, Particle, PerParticle, Terrain, Touch};

use super::scenes::{cube, deck, scatter, soup};
use super::{GRAVITY, at, fly, run, verified};
use crate::both_backends;
use crate::common::Random;

/// Ground on y = x / 2, from 0 to 8, as a grid and as a mesh on each backend.
fn ramps() -> impl Iterator<Item = Terrain> {
    let field = Heightfield::new((0..81).map(|k| (k % 9) as f32 / 2.0).collect::<Vec<_>>(), [9; 2]).unwrap();
    let grounds = [Ground::from(field.to_mesh().unwrap()), field.into()];
    grounds.into_iter().flat_map(|ground| {
        both_backends().into_iter().map(move |backend| Terrain::new(ground.clone(), &backend).unwrap())
    })
}

fn falling(random: &mut Random) -> Particle {
    let previous = (4.0 + 3.0 * scatter(random)).with_y(6.0);
    Particle { position: (previous + scatter(random) / 2.0).with_y(-1.0).into(), ..at(previous, Vec3::NEG_Y) }
}

#[test]
fn each_radius_gives_the_bits_of_a_rule_with_that_radius() {
    for terrain in ramps() {
        let random = &mut Random(1);
        let (before, radii): (Vec<_>, Vec<_>) =
            (0..100).map(|_| (falling(random), random.pick(&[0.0, 0.01, 0.4]))).unzip();
        let (mut after, rule) = (before.clone(), Collision::bounce(0.3).with_radius(1.0));
        terrain.collide_with(&mut after, rule, PerParticle::new().with_radii(&radii)).unwrap();
        for radius in [0.0, 0.01, 0.4] {
            let mut alike = before.clone();
            terrain.collide(&mut alike, rule.with_radius(radius)).unwrap();
            assert!((0..100).all(|k| radii[k] != radius || alike[k] == after[k]));
        }
    }
}

#[test]
fn report_moves_nothing_and_says_what_was_hit_where() {
    for terrain in ramps() {
        let random = &mut Random(2);
        let mut before: Vec<_> = (0..100).map(|_| falling(random)).collect();
        (before[0], before[1]) = (at([1.5, 3.0, 1.2], Vec3::X), at([1.5, -3.0, 1.2], Vec3::X));
        let (mut after, mut touches) = (before.clone(), vec![Touch::default(); 100]);
        terrain
            .collide_with(&mut after, Collision::report(), PerParticle::new().with_touches(&mut touches))
            .unwrap();
        assert!((0..100).all(|k| after[k] == Particle { impacts: u32::from(k > 0), ..before[k] }));
        assert_eq!(touches[0], Touch::default());
        assert!(
            Vec3::new(1.5, 0.75, 1.2).abs_diff_eq(touches[1].point().unwrap().into(), 1e-4),
            "it was buried"
        );
        for (particle, touch) in before.iter().zip(touches).skip(2) {
            let hit =
                terrain.hit(trueground::Segment::new(particle.previous, particle.position)).get().unwrap();
            assert!(Vec3::from(hit.point).abs_diff_eq(touch.point().unwrap().into(), 1e-4));
            assert!(Vec3::new(-1.0, 2.0, 0.0).normalize().abs_diff_eq(touch.normal().unwrap().into(), 1e-6));
            assert_eq!(
                (touch.triangle(), touch.is_water(), touch.is_crushed()),
                (Some(hit.triangle), false, false)
            );
        }
    }
}

#[test]
fn touch_is_the_last_of_several_impacts_and_its_normal_faces_the_particle() {
    let (terrain, mut touch) = (verified(soup(&cube(&[], |point| point))), [Touch::default()]);
    let mut particle = [Particle { position: [1.5, 2.0, 0.1], ..at(Vec3::ZERO, Vec3::ONE) }];
    terrain
        .collide_with(&mut particle, Collision::bounce(1.0), PerParticle::new().with_touches(&mut touch))
        .unwrap();
    assert_eq!((particle[0].impacts, touch[0].normal()), (2, Some([-1.0, 0.0, 0.0])));
    assert!(
        terrain
            .ground()
            .triangle(touch[0].triangle().unwrap())
            .unwrap()
            .iter()
            .all(|corner| corner[0] == 1.0)
    );
}

#[test]
fn water_stops_what_comes_from_above_and_lets_what_is_under_it_sink() {
    for terrain in ramps() {
        for radius in [0.0, 0.1] {
            let rule = Collision::slide().with_friction(0.3).with_water(2.0).with_radius(radius);
            let mut particles = [[2.3, 3.0, 4.1], [5.0, 3.0, 4.1], [20.0, 3.0, 4.1], [3.3, 1.9, 4.1]]
                .map(|start| at(start, Vec3::ZERO));
            let mut touches = [Touch::default(); 4];
            for _ in 0..110 {
                fly(&mut particles, GRAVITY);
                terrain
                    .collide_with(&mut particles, rule, PerParticle::new().with_touches(&mut touches))
                    .unwrap();
            }
            for (particle, touch) in particles.iter().zip(touches).take(3) {
                assert!((particle.position[1] - 2.0 - radius).abs() < 1e-5, "{particle:?}");
                assert_eq!(
                    (touch.is_water(), touch.normal(), touch.triangle()),
                    (true, Some([0.0, 1.0, 0.0]), None)
                );
            }
            assert!(
                particles[1].position[0] < 4.0 && particles[3].position[1] < 1.0 && !touches[3].is_water()
            );
        }
    }
}

#[test]
fn sphere_that_does_not_fit_is_reported_and_its_centre_stays_inside() {
    let (terrain, random) =
        (verified(soup(&cube(&[], |point| point * Vec3::new(5.0, 1.0, 0.2)))), &mut Random(3));
    let mut particles: Vec<_> = (0..10).map(|_| at(0.1 * scatter(random), 3.0 * scatter(random))).collect();
    let report = run(&terrain, &mut particles, Collision::slide().with_radius(0.5), GRAVITY, 200);
    assert_eq!(report.crushed, 10 * 200);
    assert!(
        particles
            .iter()
            .all(|particle| particle.position[2].abs() < 0.01
                && (-0.81..-0.49).contains(&particle.position[1]))
    );
}

#[test]
fn wrong_radii_touches_and_water_are_errors_that_move_nothing() {
    let terrain = Terrain::new(soup(&deck(0.0, 1.0)), &Backend::cpu()).unwrap();
    let (before, slide) = ([at([0.0, -1.0, 0.0], Vec3::ZERO); 2], Collision::slide());
    let mut particles = before;
    for (rule, each, message) in [
        (slide, PerParticle::new().with_radii(&[0.0]), "there are 1 radii for 2 particles"),
        (slide, PerParticle::new().with_radii(&[0.0, -1.0]), "radius 1 is -1.0; it must be from 0 to 1e9"),
        (slide, PerParticle::new().with_touches(&mut []), "there are 2 particles, but room for 0 touches"),
        (slide.with_water(f32::NAN), PerParticle::new(), "the water level is NaN; it must be within ±1e9"),
    ] {
        assert_eq!(terrain.collide_with(&mut particles, rule, each).unwrap_err().to_string(), message);
    }
    assert_eq!(particles, before);
}
