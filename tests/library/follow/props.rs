use glam::{EulerRot, Mat4, Quat, Vec3};
use trueground::Miss;
use trueground::follow::{Footprint, Seat, Status};

use super::*;

fn placed(footprint: Footprint, terrain: &Terrain, start: Pose) -> Pose {
    let mut poses = [start];
    footprint.place(terrain, &mut poses).unwrap();
    poses[0]
}

#[test]
fn pose_is_yaw_then_pitch_then_roll() {
    let mut pose = Pose::new([1.0, 2.0, 3.0], 2.0);
    (pose.pitch, pose.roll) = (0.4, -0.7);
    let rotation = Quat::from_euler(EulerRot::YXZ, 2.0, -0.4, -0.7);
    let matrix = Mat4::from_rotation_translation(rotation, pose.position.into());
    assert!(Quat::from_array(pose.rotation()).abs_diff_eq(rotation, 1e-6));
    assert!(Mat4::from_cols_array_2d(&pose.matrix()).abs_diff_eq(matrix, 1e-6));
    assert!(pose.forward()[1] > 0.0);
}

#[test]
fn prop_lies_on_a_slope_at_any_yaw_or_leans_as_far_as_it_may() {
    for terrain in grid_and_mesh(grid(21, |x, z| 0.5 * x - 0.25 * z)) {
        for start in [0.0, 1.0, 4.0].map(|yaw| Pose::above([10.0, 8.0], yaw)) {
            let pose = placed(Footprint::new(2.0, 5.0), &terrain, start);
            assert!(Vec3::from(pose.up()).abs_diff_eq(Vec3::new(-0.5, 1.0, 0.25).normalize(), 1e-5));
            assert_near(pose.position[1], 3.0, 1e-5);
            let leaning = placed(Footprint::new(2.0, 5.0).with_max_tilt(0.2), &terrain, start);
            assert_near(leaning.up()[1].acos(), 0.2, 1e-5);
        }
    }
}

#[test]
fn seat_sets_the_depth_in_uneven_ground() {
    let terrain = on_cpu(grid(21, |x, _| x));
    for (seat, height) in [(Seat::Resting, 12.0), (Seat::Balanced, 10.0), (Seat::Sunk, 8.0)] {
        let house = Footprint::new(4.0, 4.0).with_max_tilt(0.0).with_seat(seat);
        let pose = placed(house, &terrain, Pose::above([10.0, 10.0], 0.0));
        assert_eq!((pose.position[1], pose.up()), (height, [0.0, 1.0, 0.0]));
    }
}

#[test]
fn prop_keeps_its_storey_and_stays_put_at_a_miss() {
    let (terrain, footprint) = (yard(&[[[10.0, 3.0, 0.0], [20.0, 3.3, 40.0]]]), Footprint::new(1.0, 1.0));
    assert_eq!(placed(footprint, &terrain, Pose::new([15.0, 1.0, 9.0], 0.0)).position, [15.0, 0.0, 9.0]);
    let overhanging = placed(footprint, &terrain, Pose::new([0.2, 1.0, 9.0], 0.0));
    assert_eq!((overhanging.position, overhanging.status), ([0.2, 1.0, 9.0], Status::Miss(Miss::Outside)));
}
