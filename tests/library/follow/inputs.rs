//! What holds for every model: bad input, any batch, any backend.

use glam::Vec3;
use trueground::follow::{Aircraft, Boat, Camera, Car, Chase, ChaseCameras, Footprint, Status, Walker};
use trueground::{Miss, Verify};

use super::*;

macro_rules! each_model {
    ($test:ident($($argument:expr),*)) => {
        [
            $test(Camera::default() $(, $argument)*),
            $test(Walker::default() $(, $argument)*),
            $test(Car::default() $(, $argument)*),
            $test(Boat::new(2.0, 0.5) $(, $argument)*),
            $test(Aircraft::new(3.0) $(, $argument)*),
        ]
    };
}

fn hills() -> Heightfield {
    grid(33, |x, z| libm::sinf(x / 2.0) + libm::cosf(z / 3.0)).with_holes(|cell| [cell == [9, 9]; 2])
}

/// The last poses of some bodies, each followed by that of its chase camera.
fn tour(model: impl Model, terrain: &Terrain, bodies: std::ops::Range<u32>) -> Vec<Pose> {
    let (mut group, mut cameras) =
        (Bodies::new(model).unwrap(), ChaseCameras::new(Chase::default()).unwrap());
    let starts: Vec<_> = bodies.clone().map(|k| Pose::above([2.0 + k as f32, 8.0], k as f32)).collect();
    let moves: Vec<_> = bodies.map(|k| Move::heading(k as f32, 1.0 + k as f32 / 4.0)).collect();
    group.add(terrain, &starts).unwrap();
    for _ in 0..3 {
        group.step(terrain, &moves, 0.05).unwrap();
        cameras.step(terrain, group.poses(), 0.05).unwrap();
    }
    group.poses().iter().zip(cameras.poses()).flat_map(|(&body, &camera)| [body, camera]).collect()
}

#[test]
fn a_body_moves_the_same_alone_in_a_crowd_and_on_any_backend() {
    let gpu = Backend::gpu().inspect_err(|_| crate::common::skip("a GPU adapter")).ok();
    for terrain in grid_and_mesh(hills()) {
        let crowds = each_model!(tour(&terrain, 0..24));
        for (crowd, alone) in crowds.iter().zip(each_model!(tour(&terrain, 7..8))) {
            assert_eq!(crowd[14..16], alone);
        }
        let backend = gpu.clone().unwrap_or_else(Backend::cpu).with_verify(Verify::Full);
        let terrain = terrain.with_backend(&backend).unwrap();
        assert_eq!(each_model!(tour(&terrain, 0..24)), crowds);
    }
}

fn survives(model: impl Model, terrain: &Terrain) {
    let (mut bodies, mut cameras) =
        (Bodies::new(model).unwrap(), ChaseCameras::new(Chase::default()).unwrap());
    bodies.add(terrain, &[Pose::above([16.0, 16.0], 0.0)]).unwrap();
    let mut step = |wish, seconds| {
        bodies.step(terrain, &[wish], seconds).unwrap();
        cameras.step(terrain, bodies.poses(), seconds).unwrap();
        for pose in [bodies.poses()[0], cameras.poses()[0]] {
            assert!(
                glam::Mat4::from_cols_array_2d(&pose.matrix()).is_finite(),
                "{wish:?} for {seconds}: {pose:?}"
            );
        }
        bodies.poses()[0]
    };
    for seconds in [0.0, 1e-45, 1e-20, 1e20, f32::MAX, 1.0] {
        step(Move::to([17.0, 16.0]), seconds);
        step(Move::to([16.0, 17.0]).facing(3e38), seconds);
        let before = step(Move::default(), seconds);
        for wish in
            [Move::to([f32::NAN, 0.0]), Move::heading(f32::NAN, 1.0), Move::heading(0.0, f32::INFINITY)]
        {
            let pose = step(wish, seconds);
            assert_eq!(Vec3::from(pose.position).with_y(0.0), Vec3::from(before.position).with_y(0.0));
            assert_eq!(pose.status, Status::Miss(Miss::NonFinite));
        }
    }
    assert_ne!(step(Move::heading(0.0, f32::MAX), f32::MAX).status, Status::Ok);
}

#[test]
fn extreme_moves_and_times_leave_every_pose_finite() {
    for terrain in grid_and_mesh(hills()) {
        each_model!(survives(&terrain));
    }
}

fn comes_in_from_outside(model: impl Model, terrain: &Terrain) {
    let mut bodies = Bodies::new(model).unwrap();
    bodies.add(terrain, &[Pose::above([-9.0, 5.0], 0.0), Pose::above([f32::NAN, 5.0], 0.0)]).unwrap();
    let statuses = |bodies: &Bodies<_>| bodies.poses().iter().map(|pose| pose.status).collect::<Vec<_>>();
    assert_eq!(statuses(&bodies), [Miss::Outside, Miss::NonFinite].map(Status::Miss));
    bodies.step(terrain, &[Move::to([5.0, 5.0]); 2], 1.0).unwrap();
    assert_eq!(statuses(&bodies), [Status::Ok; 2]);
    assert!(bodies.poses().iter().all(|pose| pose.position[0] == 5.0 && pose.position[1] < 4.0));
}

#[test]
fn a_body_that_starts_off_the_map_lands_when_it_gets_there() {
    for terrain in grid_and_mesh(grid(11, |_, _| 0.0)) {
        each_model!(comes_in_from_outside(&terrain));
    }
}

#[test]
fn bodies_can_be_added_teleported_and_removed() {
    let terrain = yard(&[[[10.0, 0.0, 0.0], [20.0, 5.0, 40.0]]]);
    let mut crowd = Bodies::new(Walker::default()).unwrap();
    for x in [1.0, 2.0, 3.0] {
        crowd.add(&terrain, &[Pose::above([x, 5.0], 0.0)]).unwrap();
    }
    crowd.teleport(&terrain, 2, Pose::above([15.0, 5.0], 0.0)).unwrap();
    assert_eq!((crowd.swap_remove(0).unwrap().position, crowd.swap_remove(2)), ([1.0, 0.0, 5.0], None));
    crowd.step(&terrain, &[Move::velocity([1.0, 0.0]); 2], 1.0).unwrap();
    assert_eq!([0, 1].map(|k| crowd.poses()[k].position), [[16.0, 5.0, 5.0], [3.0, 0.0, 5.0]]);
}

#[test]
fn errors_name_the_setting_or_the_argument() {
    let (terrain, mut crowd) = (on_cpu(hills()), Bodies::new(Walker::default()).unwrap());
    for (error, words) in [
        (Bodies::new(Camera::new(0.0)).err(), "camera's eye height is 0.0"),
        (Bodies::new(Car::default().with_damping(2.0)).err(), "damping is 2.0; it must be from 0 to 1"),
        (crowd.set_model(Walker::default().with_slope_limit(45.0)).err(), "slope limit in radians is 45.0"),
        (ChaseCameras::new(Chase::default().with_elevation(0.5, 0.4)).err(), "greatest elevation"),
        (Footprint::new(f32::NAN, 1.0).place(&terrain, &mut []).err(), "width is NaN"),
        (crowd.step(&terrain, &[], -1.0).err(), "time step is -1.0"),
        (crowd.step(&terrain, &[], f32::NAN).err(), "time step is NaN"),
        (crowd.step(&terrain, &[Move::default(); 2], 1.0).err(), "2 moves for 0 bodies"),
        (crowd.teleport(&terrain, 0, Pose::above([0.0; 2], 0.0)).err(), "no body 0"),
    ] {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(words)), "{words}: {error:?}");
    }
}
