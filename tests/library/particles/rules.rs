//! Single steps under each rule.

use glam::Vec3;
use trueground::{Backend, Collision, Edit, Ground, Heightfield, Particle, Terrain};

use crate::common::Random;
use crate::meshes::soup;
use crate::{both_backends, rough_field};

fn step(previous: [f32; 3], position: [f32; 3]) -> Particle {
    Particle {
        previous,
        position,
        velocity: (Vec3::from(position) - Vec3::from(previous)).into(),
        impacts: 9,
    }
}

fn collide(ground: &Ground, particles: &[Particle], rule: Collision) -> Vec<Particle> {
    let after = |backend| {
        let mut after = particles.to_vec();
        Terrain::new(ground.clone(), &backend)
            .unwrap()
            .collide(&mut after, rule)
            .unwrap_or_else(|error| panic!("{error}"));
        after
    };
    both_backends().into_iter().map(after).last().unwrap()
}

#[test]
fn particle_sticks_slides_or_bounces_as_the_rule_says() {
    let level = Heightfield::new([0.0; 4], [2, 2]).unwrap().with_spacing([20.0; 2]).unwrap().into();
    for (rule, position, velocity) in [
        (Collision::stick(), [4.0, 0.0, 5.0], [0.0; 3]),
        (Collision::slide(), [7.0, 0.0, 5.0], [6.0, 0.0, 0.0]),
        (Collision::slide().with_friction(0.5), [6.0, 0.0, 5.0], [4.0, 0.0, 0.0]),
        (Collision::slide().with_friction(2.0), [4.0, 0.0, 5.0], [0.0; 3]),
        (Collision::bounce(0.5), [7.0, 1.0, 5.0], [6.0, 2.0, 0.0]),
        (Collision::bounce(1.0).with_radius(1.0), [7.0, 4.0, 5.0], [6.0, 4.0, 0.0]),
    ] {
        let after = collide(&level, &[step([1.0, 2.0, 5.0], [7.0, -2.0, 5.0])], rule)[0];
        let is_near =
            |found: [f32; 3], expected: [f32; 3]| Vec3::from(found).abs_diff_eq(expected.into(), 1e-4);
        assert!(
            is_near(after.position, position) && is_near(after.velocity, velocity),
            "{rule:?}: {after:?}"
        );
        assert!(after.impacts == 1 && after.position[1] > 0.0);
    }
    let others = [
        step([1.0, 2.0, 5.0], [2.0, 1.0, 5.0]),
        step([1.0, -2.0, 5.0], [2.0, -2.0, 5.0]),
        step([1e30; 3], [1.0; 3]),
    ];
    let after = collide(&level, &others, Collision::slide());
    assert_eq!(
        [after[0], after[2]],
        [others[0], others[2]].map(|particle| Particle { impacts: 0, ..particle })
    );
    assert!(
        after[1].position[0] == 2.0 && (0.0..1e-4).contains(&after[1].position[1]),
        "a buried one is lifted"
    );

    let error =
        Terrain::new(level, &Backend::cpu()).unwrap().collide(&mut [], Collision::bounce(1.5)).unwrap_err();
    assert_eq!(error.to_string(), "the restitution is 1.5; it must be from 0 to 1");
}

#[test]
fn fast_particles_stay_in_a_closed_room() {
    let corners = [[9.0, -3.0, 0.1], [-5.0, -3.3, 8.0], [-5.0, -2.7, -8.0], [0.2, 9.0, 0.3]];
    let (room, mut random) =
        (soup([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]].map(|face| face.map(|k| corners[k]))), Random(1));
    for rule in [Collision::bounce(0.9), Collision::slide().with_radius(0.3)] {
        let mut particles = vec![step([0.0; 3], [0.0; 3]); 300];
        for _ in 0..10 {
            let onward =
                |particle: &Particle| step(particle.position, [(); 3].map(|()| 60.0 * (random.unit() - 0.5)));
            particles = collide(&room, &particles.iter().map(onward).collect::<Vec<_>>(), rule);
        }
        let terrain = Terrain::new(room.clone(), &Backend::cpu()).unwrap();
        assert!(
            particles
                .iter()
                .all(|particle| terrain.is_clear(trueground::Segment::new([0.0; 3], particle.position)))
        );
        assert!(particles.iter().filter(|particle| particle.impacts > 0).count() > 280);
    }
}

#[test]
fn no_particle_is_under_the_ground_in_a_thousand_frames_of_rain_and_digging() {
    let mut random = Random(2);
    for rule in [Collision::bounce(0.4).with_friction(0.2), Collision::slide().with_radius(0.05)] {
        let mut terrain = Terrain::new(rough_field(33, &mut random), &Backend::cpu()).unwrap();
        let (mut particles, mut impacts) = (vec![step([99.0; 3], [99.0; 3]); 200], 0);
        for frame in 0..1000 {
            if frame % 10 == 0 {
                let heights = [(); 16].map(|()| 9.0 + 5.0 * random.unit());
                terrain.edit(Edit::heights([random.below(30), random.below(30)], [4, 4], &heights)).unwrap();
            }
            for particle in &mut particles {
                let [x, _, z] = particle.position;
                if terrain.height([x, z]).get().is_err() {
                    *particle = step([0.0; 3], [0.0; 3]);
                    particle.position = [9.0 * random.unit() - 3.0, 20.0, 22.0 * random.unit() - 5.0];
                }
                particle.velocity[1] -= 9.8 / 60.0;
                particle.previous = particle.position;
                particle.position =
                    (Vec3::from(particle.position) + Vec3::from(particle.velocity) / 60.0).into();
            }
            terrain.collide(&mut particles, rule).unwrap();
            for &Particle { position: [x, y, z], impacts: own, .. } in &particles {
                assert!(terrain.height([x, z]).get().unwrap_or(y) <= y, "{rule:?}, frame {frame}");
                impacts += own;
            }
        }
        assert!(impacts > 50_000, "{impacts}");
    }
}

#[test]
fn particle_does_not_squeeze_through_a_sharp_corner() {
    let wall = |z: f32| {
        [
            [[0.0, 0.0, 0.0], [10.0, 0.0, z], [10.0, 2.0, z]],
            [[0.0, 0.0, 0.0], [10.0, 2.0, z], [0.0, 2.0, 0.0]],
        ]
    };
    let wedge = soup([wall(0.0), wall(10.0)].concat());
    let into_it: Vec<_> =
        (0..40).map(|k| step([5.0, 1.0, 2.0], [-5.0, 1.0, -2.0 + 1e-5 * (k - 20) as f32])).collect();
    for rule in [Collision::slide(), Collision::stick(), Collision::bounce(0.5)] {
        for Particle { position: [x, _, z], .. } in collide(&wedge, &into_it, rule) {
            assert!(0.0 <= z && z <= x, "{rule:?}: {x} {z}");
        }
    }
}
