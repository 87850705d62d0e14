use glam::{Mat4, Quat, Vec3};
use trueground::Miss;
use trueground::follow::{Aircraft, Boat, Car, Status};

use super::*;

#[test]
fn car_lies_in_the_plane_of_its_wheels() {
    let normal = Vec3::new(-0.3, 1.0, -0.2).normalize();
    for terrain in grid_and_mesh(grid(41, |x, z| 0.3 * x + 0.2 * z)) {
        let mut car = One::new(Car::default().with_clearance(0.3), &terrain, Pose::above([10.0, 10.0], 0.0));
        // Facing +Z, the ground rises ahead and to the left.
        assert!(car.pose().pitch > 0.0 && car.pose().roll > 0.0);
        for pose in [car.pose(), car.step(Move::heading(1.0, 2.0), 8.0)] {
            assert!((Quat::from_array(pose.rotation()) * Vec3::Y).abs_diff_eq(normal, 1e-4), "{pose:?}");
            assert_near(pose.clearance.unwrap() * normal.y, 0.3, 1e-4);
        }
    }
}

#[test]
fn belly_rides_over_a_spike_between_the_wheels() {
    let field =
        grid(101, |x, z| if (x, z) == (50.0, 51.0) { 0.5 } else { 0.0 }).with_spacing([0.1, 0.1]).unwrap();
    for terrain in grid_and_mesh(field) {
        let mut car = One::new(Car::default(), &terrain, Pose::above([2.0, 5.0], ALONG_X));
        for pose in car.run(Move::heading(ALONG_X, 3.0), 2) {
            assert_eq!(pose.status, Status::Ok);
            if (pose.position[0] - 5.0).abs() < 1.35 {
                assert_between(pose.position[1], [0.5, 0.58]);
            }
        }
        assert_near(car.pose().position[1], 0.225, 1e-5);
    }
}

#[test]
fn wheels_stay_within_their_travel() {
    let terrain = on_cpu(grid(41, |x, z| 0.4 * ((x * 7.0 + z * 3.0) % 5.0) / 5.0));
    let mut car = One::new(
        Car::new(2.0, 1.0).with_travel(0.1).with_clearance(0.4),
        &terrain,
        Pose::above([3.0, 9.0], 1.2),
    );
    let mut range = [0.0f32; 2];
    for _ in 0..200 {
        let mount = Mat4::from_cols_array_2d(&car.step(Move::heading(1.2, 8.0), 1.0 / 60.0).matrix())
            .transform_point3(Vec3::new(0.5, -0.15, 1.0));
        let offset = Vec3::from(car.0.wheels(0).unwrap()[0]) - mount;
        assert_near(offset.with_y(0.0).length(), 0.0, 1e-4);
        range = [range[0].min(offset.y), range[1].max(offset.y)];
    }
    assert_near(range[0], -0.1, 1e-4);
    assert_near(range[1], 0.1, 1e-4);
}

#[test]
fn truck_pitches_and_shakes_less_than_a_bicycle() {
    let terrain = on_cpu(grid(81, |x, _| 0.1 * (1.3 * x).sin()));
    let ride = |car| {
        let poses =
            One::new(car, &terrain, Pose::above([6.0, 9.0], ALONG_X)).run(Move::heading(ALONG_X, 12.0), 5);
        let jolt =
            |three: &[Pose]| (three[0].position[1] - 2.0 * three[1].position[1] + three[2].position[1]).abs();
        [poses.iter().map(|pose| pose.pitch.abs()).sum::<f32>(), poses.windows(3).map(jolt).sum()]
    };
    let [truck, stiff_truck, bicycle] = [
        Car::new(6.0, 2.2).with_stiffness(0.7),
        Car::new(6.0, 2.2).with_stiffness(8.0),
        Car::new(1.05, 0.1).with_stiffness(8.0),
    ]
    .map(ride);
    assert!(5.0 * truck[0] < bicycle[0] && 2.0 * truck[1] < bicycle[1], "{truck:?} {bicycle:?}");
    assert!(2.0 * truck[1] < stiff_truck[1], "{truck:?} {stiff_truck:?}");
}

#[test]
fn car_passes_under_a_bridge_and_stops_at_a_wall_and_at_the_edge() {
    let terrain = yard(&[[[10.0, 3.0, 0.0], [15.0, 3.3, 40.0]], [[30.0, 0.0, 0.0], [30.1, 3.0, 40.0]]]);
    let mut car = One::new(Car::default(), &terrain, Pose::above([5.0, 20.0], ALONG_X));
    let pose = car.step(Move::to([38.0, 20.0]), 3.0);
    assert_eq!(pose.status, Status::Blocked);
    assert_between(pose.position[0], [27.6, 27.85]);
    let pose = car.step(Move::heading(ALONG_X, -20.0), 3.0);
    assert_eq!(pose.status, Status::Miss(Miss::Outside));
    assert_between(pose.position[0], [1.0, 1.35]);
}

#[test]
fn car_with_no_room_to_turn_backs_away_first() {
    let terrain = on_cpu(grid(41, |_, _| 0.0));
    let mut car =
        One::new(Car::default().with_wheel_radius(0.0), &terrain, Pose::above([38.64, 20.0], ALONG_X));
    let pose = car.step(Move::to([28.0, 27.0]), 3.0);
    assert_eq!([pose.position[0], pose.position[2]], [28.0, 27.0]);
    assert_near(pose.yaw, (-10.64f32).atan2(7.0), 1e-5);
}

#[test]
fn boat_runs_aground_at_its_draught_and_backs_off() {
    for terrain in grid_and_mesh(grid(41, |x, _| x / 4.0)) {
        let mut boat = One::new(Boat::new(5.0, 1.0), &terrain, Pose::above([4.0, 20.0], ALONG_X));
        assert_eq!((boat.pose().position[1], boat.pose().clearance), (5.0, Some(3.0)));
        let pose = boat.step(Move::to([35.0, 20.0]), 9.0);
        assert_eq!((pose.position[1], pose.status), (5.0, Status::Aground));
        assert_between(pose.position[0] + 2.0, [15.75, 16.0]);
        assert_eq!(boat.step(Move::to([8.0, 20.0]), 9.0).status, Status::Ok);

        boat.0.set_model(Boat::new(1.0, 1.0)).unwrap();
        let stranded = boat.step(Move::to([12.0, 20.0]), 9.0);
        assert_eq!((stranded.position, stranded.status), ([8.0, 3.5, 20.0], Status::Aground));
        assert_eq!(boat.step(Move::to([6.0, 20.0]), 9.0).position, [6.0, 3.0, 20.0]);
    }
}

#[test]
fn boat_passes_a_bridge_but_not_a_thin_reef() {
    let terrain = yard(&[[[10.0, 6.0, 0.0], [15.0, 6.3, 40.0]], [[30.1, 0.0, 0.0], [30.11, 2.5, 40.0]]]);
    let pose = One::new(Boat::new(3.0, 1.0), &terrain, Pose::above([5.0, 20.0], 0.0))
        .step(Move::to([38.0, 20.0]), 9.0);
    assert_eq!(pose.status, Status::Aground);
    assert_between(pose.position[0] + 2.0, [29.85, 30.1]);
}

#[test]
fn boat_floats_on_over_a_hole() {
    let terrain = on_cpu(grid(41, |x, _| if x > 20.0 { f32::NAN } else { -9.0 }));
    let pose = One::new(Boat::new(0.0, 1.0), &terrain, Pose::above([5.0, 20.0], 0.0))
        .step(Move::to([30.0, 20.0]), 9.0);
    assert_eq!(
        (pose.position, pose.clearance, pose.status),
        ([30.0, 0.0, 20.0], None, Status::Miss(Miss::Hole))
    );
}

fn over_a_ridge(aircraft: Aircraft, terrain: &Terrain) -> Vec<Pose> {
    let aircraft = aircraft.with_climb(2.0).with_descent(4.0);
    One::new(aircraft, terrain, Pose::above([0.0, 9.0], ALONG_X)).run(Move::heading(ALONG_X, 5.0), 15)
}

#[test]
fn aircraft_climbs_in_time_or_says_that_it_cannot() {
    for terrain in grid_and_mesh(grid(81, |x, _| if x == 50.0 { 10.0 } else { 0.0 })) {
        let poses = over_a_ridge(Aircraft::new(2.0).with_look_ahead(9.0), &terrain);
        assert!(poses.iter().all(|pose| pose.status == Status::Ok && pose.clearance.unwrap() >= 2.0));
        // It climbs no sooner and no higher than it must, and comes down again.
        for (step, height) in [(150, 2.0), (599, 12.0), (899, 2.0)] {
            assert_near(poses[step].position[1], height, 0.02);
        }
        assert_near(poses[400].pitch, 1.5f32.atan2(5.0), 0.01);

        let poses = over_a_ridge(Aircraft::new(2.0).with_look_ahead(1.0), &terrain);
        assert!(poses[599].status == Status::TooLow && poses[599].clearance.unwrap() < 0.0);
        assert!(poses.windows(2).all(|pair| pair[1].position[1] - pair[0].position[1] < 2.001 / 60.0));
    }
}

#[test]
fn aircraft_banks_into_a_turn_and_holds_its_height_off_the_map() {
    let terrain = on_cpu(grid(3, |_, _| 0.0));
    let mut aircraft = One::new(Aircraft::new(20.0), &terrain, Pose::new([-9.0, 70.0, -9.0], 0.0));
    for step in 1..600 {
        aircraft.step(Move::heading(-0.1 * step as f32 / 60.0, 50.0), 1.0 / 60.0);
    }
    assert_near(aircraft.pose().roll, (50.0 * 0.1f32).atan2(9.81), 0.001);
    assert_eq!((aircraft.pose().position[1], aircraft.pose().status), (70.0, Status::Miss(Miss::Outside)));
}
