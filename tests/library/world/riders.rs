//! Bodies in a world: across seams, on platforms and before walls that move.

use trueground::follow::{Bodies, Camera, Car, Model, Move, Pose, Status, Walker};

use super::*;

fn plain() -> Terrain {
    let (mut terrain, level) = (empty(&verified()), Heightfield::new([0.0; 9], [3, 3]).unwrap());
    place(
        &mut terrain,
        &Shape::new(level.with_spacing([100.0; 2]).unwrap()).unwrap(),
        Transform::at([-100.0, 0.0, -100.0]),
    );
    terrain
}

fn one<M: Model>(model: M, terrain: &Terrain, start: [f32; 3]) -> Bodies<M> {
    let mut bodies = Bodies::new(model).unwrap();
    bodies.add(terrain, &[Pose::new(start, 0.0)]).unwrap();
    bodies
}

/// The body stands still while a part takes a second to go through its poses.
fn wait<M: Model>(
    terrain: &mut Terrain,
    bodies: &mut Bodies<M>,
    part: PartId,
    pose: impl Fn(f64) -> Transform,
) -> Vec<Pose> {
    let frame = |frame: i32| {
        terrain.move_parts(&[(part, pose(f64::from(frame) / 60.0))]).unwrap();
        bodies.step(terrain, &[Move::default()], FRAME).unwrap();
        bodies.poses()[0]
    };
    (1..=60).map(frame).collect()
}

fn is_near(pose: &Pose, position: [f32; 3]) -> bool {
    Vec3::from(pose.position).abs_diff_eq(position.into(), 0.01)
}

#[test]
fn walkers_cross_seams_as_they_would_the_whole_grid() {
    let (mut world, whole) =
        (empty(&verified()), Terrain::new(hills([0, 0], [40; 2]), &Backend::cpu()).unwrap());
    [[0, 0], [20, 0], [0, 20], [20, 20]]
        .into_iter()
        .for_each(|first| _ = world.add_part(tile(first, [20; 2])).unwrap());
    let [found, expected] = [&world, &whole].map(|terrain| {
        let mut crowd = Bodies::new(Walker::default()).unwrap();
        crowd
            .add(terrain, &Vec::from_iter((0..20).map(|k| Pose::above([15.0, 12.0 + 0.3 * k as f32], 0.0))))
            .unwrap();
        (0..10).for_each(|_| _ = crowd.step(terrain, &[Move::heading(0.8, 1.5); 20], 1.0).unwrap());
        crowd.poses().to_vec()
    });
    assert_eq!(found, expected);
    assert!(
        found
            .iter()
            .all(|pose| pose.status == Status::Ok && pose.position[0] > 25.0 && pose.position[2] > 22.0)
    );
}

#[test]
fn a_platform_carries_and_turns_walkers_cars_and_cameras_however_fast_it_goes() {
    fn ride(model: impl Model, rise: f64) {
        let (mut terrain, pose) = (plain(), |time: f64| {
            turned([40.0 * time, 50.0 + rise * time, 0.0], std::f64::consts::FRAC_PI_2 * time)
        });
        let platform = place(&mut terrain, &slab([12.0, 0.3, 12.0]), pose(0.0));
        let mut bodies = one(model, &terrain, [0.0, 52.0, 3.0]);
        let height = bodies.poses()[0].position[1];
        let poses = wait(&mut terrain, &mut bodies, platform, pose);
        assert!(poses.iter().all(|pose| pose.status == Status::Ok));
        assert!(
            is_near(&poses[59], [43.0, height + rise as f32, 0.0])
                && (poses[59].yaw.to_degrees() - 90.0).abs() < 0.01,
            "{:?}",
            poses[59]
        );
    }
    for rise in [45.0, -45.0] {
        ride(Walker::default(), rise);
        ride(Car::default(), rise);
        ride(Camera::default(), rise);
    }
}

#[test]
fn a_body_that_is_stepped_seldom_is_carried_all_the_way_and_keeps_its_place_when_the_origin_moves() {
    let mut terrain = plain();
    let platform = place(&mut terrain, &slab([2.0, 0.3, 2.0]), Transform::at([0.0, 5.0, 0.0]));
    let (mut rider, mut bystander) = (
        one(Walker::default(), &terrain, [0.5, 6.0, 0.0]),
        one(Walker::default(), &terrain, [0.5, 1.0, 0.0]),
    );
    for x in [10.0, 20.0, 30.0] {
        terrain.begin_frame(FRAME).unwrap();
        terrain.move_parts(&[(platform, Transform::at([x, 5.0, 0.0]))]).unwrap();
    }
    terrain.set_origin([1000.0, -7.0]).unwrap();
    [&mut rider, &mut bystander]
        .into_iter()
        .for_each(|bodies| _ = bodies.step(&terrain, &[Move::default()], FRAME).unwrap());
    assert_eq!(
        [rider, bystander].map(|bodies| bodies.poses()[0].position),
        [[-969.5, 5.0, 7.0], [-999.5, 0.0, 7.0]]
    );
}

#[test]
fn a_wall_that_moves_pushes_a_body_and_one_that_stands_holds_a_rider_back() {
    fn push(model: impl Model, half_width: f32) {
        let (mut terrain, pose) = (plain(), |time: f64| Transform::at([-5.0 + 50.0 * time, 4.0, 0.0]));
        let wall = place(&mut terrain, &slab([0.1, 4.0, 20.0]), pose(0.0));
        let mut bodies = one(model, &terrain, [0.0, 1.0, 0.0]);
        let height = bodies.poses()[0].position[1];
        let last = wait(&mut terrain, &mut bodies, wall, pose)[59];
        assert!(
            is_near(&last, [45.05 + half_width, height, 0.0]) && last.status == Status::Blocked,
            "{last:?}"
        );
    }
    push(Walker::default(), 0.3);
    push(Car::default(), 0.8);

    let (mut terrain, pose) = (plain(), |time: f64| Transform::at([8.0 * time, 2.0, 0.0]));
    let platform = place(&mut terrain, &slab([20.0, 0.3, 4.0]), pose(0.0));
    place(&mut terrain, &slab([0.1, 3.0, 20.0]), Transform::at([3.0, 5.1, 0.0]));
    let mut walker = one(Walker::default(), &terrain, [0.0, 2.5, 0.0]);
    let last = wait(&mut terrain, &mut walker, platform, pose)[59];
    assert!(is_near(&last, [2.65, 2.0, 0.0]) && last.status == Status::Blocked, "{last:?}");
}

#[test]
fn a_lift_picks_a_walker_up_from_the_ground_and_leaves_it_there() {
    let (mut terrain, pose) =
        (plain(), |time: f64| Transform::at([0.0, 12.5 - 72.0 * (time - 0.5).abs(), 0.0]));
    let lift = place(&mut terrain, &slab([4.0, 0.3, 4.0]), pose(0.0));
    let mut walker = one(Walker::default(), &terrain, [0.0, 1.0, 0.0]);
    for (frame, found) in (1..).zip(wait(&mut terrain, &mut walker, lift, pose)) {
        let deck = 12.5 - 1.2 * (frame - 30i8).abs() as f32;
        assert!(is_near(&found, [0.0, deck.max(0.0), 0.0]), "frame {frame}: {found:?}");
    }
}
