use bevy_trueground::trueground::follow::{Car, Chase, Move, Status, Walker};
use bevy_trueground::{ChaseCamera, Follower};

use super::*;

fn walker(app: &mut App, at: Vec3, velocity: Vec2) -> Entity {
    let follower = Follower::new(Walker::default()).with_wish(Move::velocity(velocity));
    app.world_mut().spawn((follower, Transform::from_translation(at))).id()
}

#[test]
fn follower_that_came_before_the_ground_finds_it_and_faces_its_way() {
    let mut app = app();
    let walker = walker(&mut app, vec3(10.0, 0.0, 10.0), Vec2::X);
    let car = Follower::new(Car::default()).with_wish(Move::heading(0.0, 2.0));
    let car = app.world_mut().spawn((car, Transform::from_xyz(20.0, 0.0, 10.0))).id();
    run(&mut app, 3);
    lay(&mut app, ramp(0.25));
    run(&mut app, 48);

    let walked = *transform(&mut app, walker);
    assert!(
        (walked.translation.x - 11.0).abs() < 0.05 && walked.forward().abs_diff_eq(Vec3::X, 1e-5),
        "{walked:?}"
    );
    assert_eq!(Some(walked.translation.y), height(&mut app, walked.translation.x, 10.0));
    let driven = *transform(&mut app, car);
    assert!(
        (driven.translation.z - 12.0).abs() < 0.1
            && driven.up().abs_diff_eq(vec3(-0.25, 1.0, 0.0).normalize(), 0.02),
        "{driven:?}"
    );
}

#[test]
fn walker_rides_a_platform_in_the_frame_in_which_that_moves() {
    let mut app = app();
    let lift = deck(&mut app, Vec3::ZERO);
    let rider = walker(&mut app, Vec3::Y, Vec2::ZERO);
    run(&mut app, 2);
    for _ in 0..40 {
        transform(&mut app, lift).translation += vec3(0.125, 0.0625, 0.0);
        app.update();
        let expected = transform(&mut app, lift).translation;
        assert!(transform(&mut app, rider).translation.abs_diff_eq(expected, 1e-4));
    }
}

#[test]
fn followers_come_go_change_and_teleport_without_disturbing_the_others() {
    let mut app = app();
    lay(&mut app, ramp(0.5));
    let [gone, timid, moved, steady] =
        [5.0, 10.0, 15.0, 20.0].map(|z| walker(&mut app, vec3(10.0, 50.0, z), Vec2::X));
    run(&mut app, 11);
    app.world_mut().despawn(gone);
    app.world_mut().get_mut::<Follower<Walker>>(timid).unwrap().model =
        Walker::default().with_slope_limit(0.1).with_step(0.0);
    transform(&mut app, moved).translation = vec3(30.0, 0.0, 30.0);
    run(&mut app, 40);

    assert_eq!(app.world().get::<Follower<Walker>>(timid).unwrap().pose().unwrap().status, Status::Blocked);
    assert!(transform(&mut app, moved).translation.abs_diff_eq(vec3(30.8, 15.4, 30.0), 1e-3));
    assert!(transform(&mut app, steady).translation.abs_diff_eq(vec3(11.0, 5.5, 20.0), 1e-3));
}

#[test]
fn chase_camera_looks_at_its_subject_from_behind() {
    let mut app = app();
    lay(&mut app, ramp(0.0));
    let subject = walker(&mut app, vec3(20.0, 0.0, 20.0), Vec2::X);
    let camera =
        app.world_mut().spawn(ChaseCamera::new(subject, Chase::new(6.0).with_aim_height(1.5)).unwrap()).id();
    run(&mut app, 100);
    let (aim, eye) = (transform(&mut app, subject).translation + 1.5 * Vec3::Y, *transform(&mut app, camera));
    assert!(
        (eye.translation + 6.0 * eye.forward()).abs_diff_eq(aim, 1e-2) && eye.translation.x < aim.x - 4.0,
        "{eye:?}"
    );
}
