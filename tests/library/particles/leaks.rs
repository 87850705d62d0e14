//! Nothing passes through ground that is still.

use glam::Vec3;
use trueground::{Backend, Collision, Diagonals, Heightfield, Particle, Report, Terrain, Verify};

use super::scenes::{Room, crossings, cube, deck, quad, scatter, soup};
use super::{GRAVITY, at, every_rule, fly, run, verified};
use crate::FAST_BACKENDS;
use crate::common::Random;

fn shake_room(seed: u64, backend: &Backend, [count, frames]: [u32; 2]) -> Report {
    let (random, mut report) = (&mut Random(seed), Report::default());
    let room = Room::random(random);
    let terrain = Terrain::new(soup(&room.triangles), backend).unwrap();
    let rule = random
        .pick(&every_rule())
        .with_radius(room.space * random.pick(&[0.0, 0.0, 0.0, 1e-7, 1e-4, 0.02, 0.3]));
    let rule = if random.below(4) == 0 { rule.with_open_underside() } else { rule };
    let level = room.middle()[1] - room.size * random.unit();
    let rule = if random.below(4) == 0 { rule.with_water(level) } else { rule };
    let speed = room.size * random.pick(&[0.0, 1.0, 10.0, 300.0]);
    let particle = |_| at(room.free.transform_point3(0.5 * scatter(random)), speed * scatter(random));
    let mut particles: Vec<_> = (0..count).map(particle).collect();
    // The wind turns, so that what has settled in one corner is sent to another.
    for _ in 0..4 {
        let force = (GRAVITY + scatter(random) * random.pick(&[0.0, 2.0, 20.0])) * room.size / 3.0;
        for _ in 0..frames / 4 {
            fly(&mut particles, force);
            let collided = terrain.collide(&mut particles, rule);
            report.absorb(collided.unwrap_or_else(|error| panic!("room {seed}, {rule:?}: {error}")), 0);
        }
        let outside = particles.iter().find(|particle| !room.holds(particle.position));
        assert_eq!(outside, None, "room {seed}, {rule:?}, {backend}");
    }
    report
}

/// The same on a grid, with cells from millimetres to kilometres.
fn shake_grid(seed: u64, backend: &Backend, [count, frames]: [u32; 2]) -> Report {
    let (random, mut report) = (&mut Random(seed), Report::default());
    let (cell, side) = (random.pick(&[0.002f32, 0.3, 1.0, 1.0, 30.0, 1000.0]), 24);
    let place = scatter(random) * cell * random.pick(&[0.0, 0.0, 30.0, 10_000.0]);
    let (relief, has_holes) = (cell * random.pick(&[0.0, 0.05, 0.5, 3.0, 40.0]), random.below(4) == 0);
    // A bowl keeps most of them on it.
    let bowl = |k: u32| ((k % side) as f32 - 11.5).hypot((k / side) as f32 - 11.5).powi(2) / 30.0;
    let heights: Vec<_> =
        (0..side * side).map(|k| place.y + cell * bowl(k) + relief * random.unit()).collect();
    let field = Heightfield::new(heights, [side; 2]).unwrap().with_diagonals(random.pick(Diagonals::ALL));
    let field = field.with_spacing([cell, cell * random.pick(&[1.0, 1.0, 1.7])]).unwrap();
    let field = field.with_origin([place.x, place.z]).unwrap();
    let field = if has_holes { field.with_holes(|_| [(); 2].map(|()| random.below(30) == 0)) } else { field };

    let terrain = Terrain::new(field.clone(), backend).unwrap();
    let rule = random.pick(&every_rule()).with_radius(cell * random.pick(&[0.0, 0.0, 0.0, 1e-6, 0.05, 1.2]));
    let rule = if random.below(5) == 0 { rule.with_water(place.y + cell + relief / 2.0) } else { rule };
    let speed = cell * random.pick(&[0.0, 3.0, 50.0]);
    let particle = |_| {
        let [x, y, z] = field.vertex([(); 2].map(|()| 4 + random.below(16)));
        let aside = scatter(random) * cell * random.pick(&[0.0, 1.0, 1.0]);
        at([x + aside.x, y + relief + 3.0 * cell, z + aside.z], speed * scatter(random))
    };
    let mut particles: Vec<_> = (0..count).map(particle).collect();
    let force = (GRAVITY + scatter(random) * random.pick(&[0.0, 2.0])) * (cell + relief / 4.0);
    for _ in 0..frames {
        fly(&mut particles, force);
        let collided = terrain.collide(&mut particles, rule);
        report.absorb(collided.unwrap_or_else(|error| panic!("grid {seed}, {rule:?}: {error}")), 0);
        let is_under = |&&Particle { position: [x, y, z], .. }: &&Particle| {
            terrain.height([x, z]).get().is_ok_and(|height| y < height)
                || trueground::reference::height(&field, [x, z]).is_ok_and(|height| f64::from(y) <= height)
        };
        assert_eq!(particles.iter().find(is_under), None, "grid {seed}, {rule:?}, {backend}");
    }
    report
}

#[test]
fn nothing_leaves_a_closed_room() {
    let cpu = Backend::cpu().with_verify(Verify::Full);
    (0..60).for_each(|seed| _ = shake_room(seed, &cpu, [6, 240]));
}

#[test]
fn nothing_sinks_into_a_grid() {
    let cpu = Backend::cpu().with_verify(Verify::Full);
    (0..40).for_each(|seed| _ = shake_grid(seed, &cpu, [35, 200]));
}

#[test]
fn every_backend_has_the_same_bits_frame_after_frame() {
    for backend in FAST_BACKENDS.iter().map(|backend| backend.clone().with_verify(Verify::Full)) {
        let mut report = Report::default();
        for seed in 100..112 {
            report.absorb(shake_room(seed, &backend, [8, 60]), 0);
            report.absorb(shake_grid(seed, &backend, [32, 60]), 0);
        }
        assert_eq!(
            (report.checked, report.processor, backend.notice()),
            (12 * 40 * 60, backend.processor(), None)
        );
        assert!(report.finished_on_cpu < report.checked / 100, "{backend}: {}", report.finished_on_cpu);
    }
}

#[test]
#[ignore = "takes minutes"]
fn nothing_escapes_from_rooms_in_half_a_billion_steps() {
    (1000..3000).for_each(|seed| _ = shake_room(seed, &Backend::cpu(), [500, 500]));
}

#[test]
#[ignore = "takes minutes"]
fn nothing_sinks_into_grids_in_half_a_billion_steps() {
    (1000..3000).for_each(|seed| _ = shake_grid(seed, &Backend::cpu(), [500, 500]));
}

#[test]
fn breeze_blows_nothing_through_a_long_wall() {
    for half in [10.0, 100.0] {
        let wall = quad([
            [-half / 2.0, 0.0, -half],
            [half / 2.0, 0.0, half],
            [half / 2.0, 9.0, half],
            [-half / 2.0, 9.0, -half],
        ]);
        let (terrain, random) = (verified(soup(&[wall, deck(0.0, half)].concat())), &mut Random(1));
        for rule in [Collision::slide(), Collision::stick(), Collision::bounce(0.5)] {
            let beside = |_| {
                let z = 4.0 * random.unit() - 2.0;
                at([z / 2.0 + 0.11 + 0.67 * random.unit(), 2.0 * random.unit(), z], Vec3::ZERO)
            };
            let mut particles: Vec<_> = (0..40).map(beside).collect();
            run(&terrain, &mut particles, rule, GRAVITY + Vec3::new(-2.0, 0.0, 1.0).normalize() * 2.0, 200);
            assert!(
                particles.iter().all(|&Particle { position: [x, y, z], .. }| x > z / 2.0 && y > 0.0),
                "{rule:?}"
            );
        }
    }
}

#[test]
fn sliding_particle_stays_on_the_upper_of_two_slopes() {
    let slope = |lift: f32| {
        deck(0.0, 100.0).map(|corners| corners.map(|[x, _, z]| [x, x / 8.0 + z / 16.0 + lift, z]))
    };
    let (terrain, mut particle) =
        (verified(soup(&[slope(0.0), slope(-5.0)].concat())), [at([1.0, 1.5, 2.0], Vec3::ZERO)]);
    run(&terrain, &mut particle, Collision::slide(), GRAVITY, 600);
    let [x, y, z] = particle[0].position.map(f64::from);
    assert!(x < -50.0 && (0.0..2e-4).contains(&(y - (x / 8.0 + z / 16.0))), "{particle:?}");
}

#[test]
fn clamped_start_stays_on_its_own_storey() {
    let slope = |lift: f32| {
        deck(0.0, 300.0).map(|corners| corners.map(|[x, _, z]| [x, 0.37 * x - 0.11 * z + lift, z]))
    };
    let (terrain, random) = (verified(soup(&[slope(0.0), slope(-5.0)].concat())), &mut Random(2));
    let mut starts: Vec<[f32; 3]> = (0..300).map(|_| (scatter(random) * 200.0).into()).collect();
    terrain.clamp(&mut starts, trueground::Clamp::snap(0.0)).unwrap();
    for rule in [Collision::slide(), Collision::slide().with_open_underside()] {
        let mut particles: Vec<_> = starts.iter().map(|&start| at(start, Vec3::ZERO)).collect();
        run(&terrain, &mut particles, rule, GRAVITY, 10);
        assert!(
            particles.iter().all(|&Particle { position: [x, y, z], .. }| terrain
                .height([x, z])
                .get()
                .unwrap()
                <= y)
        );
    }
}

#[test]
fn wind_blows_nothing_into_a_lone_slab() {
    let slab = cube(&[], |point| Vec3::new(4.0 * point.x, 0.7 * point.x + 0.2 * point.y, 4.0 * point.z));
    let (terrain, random) = (verified(soup(&slab)), &mut Random(3));
    let rain: Vec<_> = (0..200)
        .map(|_| at(scatter(random) * Vec3::new(8.0, 1.0, 3.0) + Vec3::Y * 3.0, Vec3::ZERO))
        .collect();
    let is_beneath =
        |&&Particle { position: [x, y, z], .. }: &&Particle| y < -1.0 && x.abs().max(z.abs()) < 4.0;
    for (rule, passes_beneath) in
        [(Collision::slide(), false), (Collision::slide().with_open_underside(), true)]
    {
        let (mut particles, mut beneath) = (rain.clone(), 0);
        for _ in 0..100 {
            run(&terrain, &mut particles, rule, GRAVITY + Vec3::X * 5.0, 1);
            assert!(
                particles
                    .iter()
                    .all(|particle| crossings(&slab, [0.0, 9.0, 0.0], particle.position).is_multiple_of(2))
            );
            beneath += particles.iter().filter(is_beneath).count();
        }
        assert_eq!(beneath > 0, passes_beneath);
        assert!(particles.iter().filter(|particle| particle.position[1] < -5.0).count() > 40, "they fall on");
    }
}

#[cfg(feature = "io")]
#[test]
fn rain_passes_through_no_real_level() {
    for name in super::scenes::LEVELS {
        let Some((mesh, [low, high])) = super::scenes::level(name) else { return };
        let (terrain, random, width) = (verified(mesh), &mut Random(4), (high - low).max_element());
        for (k, rule) in every_rule().into_iter().enumerate() {
            let drop = |_| {
                let [x, y, z] = (low + (high - low) * (0.5 + 0.5 * scatter(random))).into();
                at(
                    [
                        x,
                        terrain.floor([x, y, z], trueground::Probe::step(0.0)).get().map_or(high.y, |_| y),
                        z,
                    ],
                    scatter(random) * width / 20.0,
                )
            };
            let mut particles: Vec<_> = (0..12).map(drop).collect();
            let rule = rule.with_radius([0.0, 0.002 * width][k % 2]);
            let report = run(&terrain, &mut particles, rule, (GRAVITY + scatter(random)) * width / 50.0, 240);
            assert_eq!(report.checked, 12 * 240);
        }
    }
}
