//! Walkers, cars and cameras in the scenes that particles are held to.

use std::f32::consts::TAU;

use glam::Vec3;
use trueground::follow::{Bodies, Camera, Car, Chase, ChaseCameras, Model, Move, Pose, Status, Walker};
use trueground::{Backend, Probe, Terrain};

use super::FRAME;
use super::scenes::{Room, Triangle, crossings, deck, scatter, soup};
use crate::common::Random;

struct Scene<'a> {
    name: &'a str,
    terrain: &'a Terrain,
    triangles: &'a [Triangle],
    /// On floors.
    starts: Vec<[f32; 3]>,
    /// A walker's height. All else goes by it.
    size: f32,
}

impl Scene<'_> {
    /// Each body runs on until it is held up, pushes for a while, and turns. The point `heart` above its position must
    /// stay on its side. Returns how far they have gone, in sizes.
    fn wander<M: Model>(
        &self,
        model: M,
        heart: f32,
        random: &mut Random,
        mut look: impl FnMut(&[Pose]),
    ) -> f32 {
        let mut bodies = Bodies::new(model).unwrap();
        let starts: Vec<_> = self.starts.iter().map(|&start| Pose::new(start, TAU * random.unit())).collect();
        bodies.add(self.terrain, &starts).unwrap();
        let mut yaws: Vec<_> = starts.iter().map(|start| start.yaw).collect();
        let heart_of = |pose: &Pose| (Vec3::from(pose.position) + Vec3::Y * heart).into();
        // One that is put where it has no room is on no side yet.
        let has_room = |(start, pose): (&Pose, &Pose)| {
            let over_start = Vec3::from(start.position).into();
            pose.status == Status::Ok && crossings(self.triangles, over_start, heart_of(pose)) == 0
        };
        let are_judged: Vec<_> = starts.iter().zip(bodies.poses()).map(has_room).collect();
        let mut travelled = 0.0;
        for frame in 0..240 {
            let before = bodies.poses().to_vec();
            let moves: Vec<_> = yaws.iter().map(|&yaw| Move::heading(yaw, 1.5 * self.size)).collect();
            bodies.step(self.terrain, &moves, FRAME).unwrap();
            for (k, (from, to)) in
                before.iter().zip(bodies.poses()).enumerate().filter(|&(k, _)| are_judged[k])
            {
                let crossed = crossings(self.triangles, heart_of(from), heart_of(to));
                let model = std::any::type_name::<M>();
                assert!(
                    crossed.is_multiple_of(2),
                    "{}, {model}, frame {frame}: {from:?} to {to:?}",
                    self.name
                );
                travelled += Vec3::from(from.position).distance(to.position.into()) / self.size;
                if to.status != Status::Ok && random.below(30) == 0 {
                    yaws[k] = TAU * random.unit();
                }
            }
            look(bodies.poses());
        }
        travelled
    }

    /// How far each model has gone.
    fn judge(&self, random: &mut Random) -> Vec3 {
        let (size, mut cameras) = (
            self.size,
            ChaseCameras::new(
                Chase::new(3.0 * self.size)
                    .with_aim_height(0.6 * self.size)
                    .with_near_radius(self.size / 20.0),
            )
            .unwrap(),
        );
        let chase = |walkers: &[Pose]| {
            cameras.step(self.terrain, walkers, FRAME).unwrap();
            for (camera, walker) in cameras.poses().iter().zip(walkers) {
                let aim = (Vec3::from(walker.position) + Vec3::Y * 0.6 * size).into();
                assert_eq!(
                    crossings(self.triangles, aim, camera.position),
                    0,
                    "{}: {camera:?} behind {walker:?}",
                    self.name
                );
            }
        };
        Vec3::new(
            self.wander(Walker::new(size), 0.6 * size, random, chase),
            self.wander(Car::new(size, 0.6 * size), 0.0, random, |_| ()),
            self.wander(Camera::new(size), 0.0, random, |_| ()),
        )
    }
}

/// Just over the floor under a position, if it has one.
fn on_floor(terrain: &Terrain, [x, y, z]: [f32; 3], size: f32) -> Option<[f32; 3]> {
    Some([x, terrain.floor([x, y, z], Probe::step(0.0)).get().ok()? + size / 50.0, z])
}

#[test]
fn no_body_leaves_a_closed_room() {
    let mut travelled = Vec3::ZERO;
    for seed in 0..40 {
        let random = &mut Random(seed);
        let room = Room::random(random);
        let (terrain, size) =
            (Terrain::new(soup(&room.triangles), &Backend::cpu()).unwrap(), 0.4 * room.size);
        let start = |_| on_floor(&terrain, room.free.transform_point3(scatter(random)).into(), size);
        let starts = (0..3).filter_map(start).collect();
        travelled += Scene {
            name: &format!("room {seed}"),
            terrain: &terrain,
            triangles: &room.triangles,
            starts,
            size,
        }
        .judge(random);
    }
    assert!(travelled.min_element() > 100.0, "standing still would be safe too: {travelled}");
}

#[cfg(feature = "io")]
#[test]
fn no_body_passes_through_a_real_level() {
    for name in super::scenes::LEVELS {
        let Some((mesh, [low, high])) = super::scenes::level(name) else { return };
        let (terrain, random) = (Terrain::new(mesh.clone(), &Backend::cpu()).unwrap(), &mut Random(1));
        let size = (high - low).max_element() / 30.0;
        let start = |_| on_floor(&terrain, (low + (high - low) * (0.5 + 0.5 * scatter(random))).into(), size);
        let starts =
            (0..200).filter_map(start).take((20_000 / mesh.triangles().len()).clamp(2, 12)).collect();
        let corners = |triangle: &[u32; 3]| triangle.map(|vertex| mesh.vertices()[vertex as usize]);
        let triangles: Vec<_> = mesh.triangles().iter().map(corners).collect();
        let travelled = Scene { name, terrain: &terrain, triangles: &triangles, starts, size }.judge(random);
        assert!(travelled.min_element() > 1.0, "{name}: {travelled}");
    }
}

#[test]
fn deck_that_rises_past_the_belly_of_a_parked_car_still_lifts_it() {
    let scene = |height| [deck(-5.0, 9.0), deck(height, 9.0)].concat();
    let (mut terrain, mut cars) =
        (Terrain::new(soup(&scene(0.0)), &Backend::cpu()).unwrap(), Bodies::new(Car::default()).unwrap());
    cars.add(&terrain, &[Pose::above([1.0, 0.5], 0.0)]).unwrap();
    terrain.set_positions(scene(0.4).as_flattened()).unwrap();
    cars.step(&terrain, &[Move::default()], FRAME).unwrap();
    assert!(cars.poses()[0].position[1] > 0.4 && cars.poses()[0].status == Status::Ok, "{:?}", cars.poses());
}
