use glam::Vec3;
use trueground::follow::{Bodies, Camera, Chase, ChaseCameras, Move, Pose, Status};
use trueground::{Segment, Terrain};

use super::judge::{distance_of, exact, line_gap};
use super::*;

#[test]
fn classic_walk_is_exactly_50_above_the_ground() {
    for terrain in [on_cpu(rough_map()), on_cpu(Heightfield::demo())] {
        let start = Pose::above([400.0, 400.0], 0.0);
        let mut camera = One::new(Camera::new(50.0).with_smoothing(0.0), &terrain, start);
        for step in 0..2000 {
            let ([x, _, z], heading) = (camera.pose().position, step as f32 * 0.03);
            let pose = camera.step(Move::heading(heading, 5.0), 1.0);
            assert_near(pose.position[0] - x, 5.0 * heading.sin(), 1e-4);
            assert_near(pose.position[2] - z, 5.0 * heading.cos(), 1e-4);
            let [x, _, z] = pose.position;
            assert_eq!(
                (pose.position, pose.status),
                ([x, terrain.height([x, z]).get().unwrap() + 50.0, z], Status::Ok)
            );
        }
    }
}

/// Where 16 cameras are after each half second of a zigzag.
fn zigzag(terrain: &Terrain, eye: f32, speed: f32, rate: u32) -> Vec<Vec3> {
    let (mut cameras, mut seen) = (Bodies::new(Camera::new(eye)).unwrap(), Vec::new());
    let middle = terrain.ground().bounds()[1][0] / 2.0;
    cameras.add(terrain, &[Pose::above([middle, middle], 0.0); 16]).unwrap();
    for leg in 0..12 {
        let moves: Vec<_> =
            (0..16).map(|k| Move::heading(0.4 * k as f32 + (leg % 3) as f32, speed)).collect();
        for _ in 0..rate / 2 {
            cameras.step(terrain, &moves, 1.0 / rate as f32).unwrap();
        }
        seen.extend(cameras.poses().iter().map(|&pose| Vec3::from(pose.position)));
    }
    seen
}

#[test]
fn frame_rate_moves_the_eye_by_under_1_percent_of_its_height() {
    for (name, field, eye, speed) in
        [("rough", rough_map(), 50.0, 150.0), ("demo", Heightfield::demo(), 1.7, 10.0)]
    {
        let terrain = on_cpu(field);
        let runs = [30, 60, 144, 240].map(|rate| zigzag(&terrain, eye, speed, rate));
        let pairs = runs.iter().flat_map(|a| runs.iter().flat_map(move |b| a.iter().zip(b)));
        let worst = pairs.map(|(a, b)| a.distance(*b) / eye).fold(0.0, f32::max);
        println!("{name}: frame rates differ by {:.2}% of the eye height", 100.0 * worst);
        assert!(worst < 0.01);
        let lag = |at: &Vec3| (at.y - eye - terrain.height([at.x, at.z]).get().unwrap()).abs();
        assert!(runs[0].iter().any(|at| lag(at) > 0.1 * eye), "nothing was smoothed");
    }
}

#[test]
fn eye_trails_a_ramp_by_its_smoothing_time() {
    let terrain = on_cpu(grid(65, |x, _| x / 4.0));
    let mut camera = One::new(Camera::new(2.0).with_smoothing(0.2), &terrain, Pose::above([1.0, 9.0], 0.0));
    assert_near(camera.step(Move::heading(ALONG_X, 8.0), 5.0).clearance.unwrap(), 2.0 - 2.0 * 0.2, 1e-3);
    assert_near(camera.step(Move::default(), 0.2).clearance.unwrap(), 2.0 - 0.4 / 1f32.exp(), 1e-3);
}

#[test]
fn near_plane_clears_a_thin_ridge_all_the_way_over() {
    let field = grid(41, |x, _| if x == 20.0 { 1.0 } else { 0.0 }).with_spacing([0.1, 0.1]).unwrap();
    let camera = Camera::new(1.2).with_near_radius(0.3).with_clearance(0.1).with_smoothing(10.0);
    for terrain in grid_and_mesh(field.clone()) {
        let mut camera = One::new(camera, &terrain, Pose::above([0.5, 2.0], 0.0));
        let poses: Vec<_> = (0..81).map(|_| camera.step(Move::heading(ALONG_X, 3.7), 0.01)).collect();
        for [from, to] in poses.windows(2).map(|pair| [pair[0].position, pair[1].position].map(Vec3::from)) {
            let across = |k: u32| from.lerp(to, k as f32 / 8.0).with_y(from.y.max(to.y));
            assert!((0..=8).all(|k| distance_of(&field, across(k).into(), 0.3) >= 0.3));
        }
        assert!(poses.iter().all(|pose| pose.status == Status::Ok));
        assert_between(poses.iter().map(|pose| pose.position[1]).fold(0.0, f32::max), [1.3, 1.33]);
    }
}

#[test]
fn one_long_step_does_not_pass_through_a_wall() {
    let terrain = yard(&[[[20.0, 0.0, 0.0], [20.01, 5.0, 40.0]]]);
    let mut camera = One::new(Camera::new(1.6).with_near_radius(0.2), &terrain, Pose::above([5.0, 5.0], 0.0));
    let pose = camera.step(Move::to([35.0, 25.0]), 0.01);
    assert_eq!(pose.status, Status::Blocked);
    assert_between(pose.position[0], [19.7, 19.8]);
    assert_near(pose.position[2], 25.0, 0.01);
}

fn chase(cameras: &mut ChaseCameras, terrain: &Terrain, subject: Pose, seconds: f32) -> Pose {
    cameras.step(terrain, &[subject], seconds).unwrap();
    cameras.poses()[0]
}

#[test]
fn boom_lifts_over_a_bank_and_eases_back() {
    let field = grid(41, |x, _| if x == 7.0 { 4.0 } else { 0.0 });
    for terrain in grid_and_mesh(field.clone()) {
        let mut cameras = ChaseCameras::new(Chase::default()).unwrap();
        let lifted = chase(&mut cameras, &terrain, Pose::new([10.0, 0.0, 20.0], ALONG_X), 0.0);
        let aim = Vec3::new(10.0, 1.5, 20.0);
        assert!(line_gap(&field, [exact(lifted.position), exact(aim)]) > 0.25);
        assert!((Vec3::from(lifted.position) + 6.0 * Vec3::from(lifted.forward())).abs_diff_eq(aim, 1e-4));
        // The crest is 3 behind the aim and 2.5 above it, and the boom passes it by the clearance.
        assert_near(-lifted.pitch, 2.5f32.atan2(3.0) + (0.25 / 2.5f32.hypot(3.0)).asin(), 0.002);

        let open = Pose::new([30.0, 0.0, 20.0], ALONG_X);
        assert_near(
            -chase(&mut cameras, &terrain, open, 0.4).pitch - 0.25,
            (-lifted.pitch - 0.25) / 1f32.exp(),
            1e-4,
        );
        assert_near(chase(&mut cameras, &terrain, open, 10.0).pitch, -0.25, 1e-4);
    }
}

#[test]
fn boom_shortens_in_a_room_and_eases_back() {
    let terrain = yard(&[[[7.0, 0.0, 0.0], [8.0, 3.0, 40.0]], [[7.0, 3.0, 0.0], [20.0, 3.2, 40.0]]]);
    let mut cameras = ChaseCameras::new(Chase::default()).unwrap();
    let short = chase(&mut cameras, &terrain, Pose::new([10.0, 0.0, 20.0], ALONG_X), 0.0);
    assert_between(short.position[0], [8.25, 8.26]);
    assert!(short.status == Status::Ok && terrain.is_clear(Segment::new(short.position, [10.0, 1.5, 20.0])));

    let mut length_after = |seconds| {
        let camera = chase(&mut cameras, &terrain, Pose::new([30.0, 0.0, 20.0], ALONG_X), seconds);
        Vec3::from(camera.position).distance(Vec3::new(30.0, 1.5, 20.0))
    };
    assert_between(length_after(0.1), [2.5, 3.0]);
    assert_near(length_after(10.0), 6.0, 1e-4);
}

#[test]
fn chase_camera_without_room_keeps_the_view_and_says_so() {
    let terrain = yard(&[[[0.0, 0.0, 19.0], [40.0, 9.0, 19.9]], [[0.0, 0.0, 20.1], [40.0, 9.0, 21.0]]]);
    let mut cameras = ChaseCameras::new(Chase::default()).unwrap();
    let camera = chase(&mut cameras, &terrain, Pose::new([20.0, 0.0, 20.0], ALONG_X), 0.0);
    assert!(
        camera.status == Status::Blocked
            && terrain.is_clear(Segment::new(camera.position, [20.0, 1.5, 20.0]))
    );
}
