use trueground::Miss;
use trueground::follow::{Move, Pose, Status, Walker};

use super::*;

fn walker(terrain: &Terrain, [x, y, z]: [f32; 3]) -> One<'_, Walker> {
    One::new(Walker::default(), terrain, Pose::new([x, y, z], 0.0))
}

#[test]
fn walker_under_a_bridge_stays_under_it() {
    let terrain = yard(&[[[10.0, 2.0, 0.0], [20.0, 2.3, 40.0]]]);
    let poses = walker(&terrain, [5.0, 0.0, 20.0]).run(Move::heading(ALONG_X, 4.0), 5);
    assert!(poses.iter().all(|pose| pose.position[1] == 0.0 && pose.status == Status::Ok));
    assert_near(poses[299].position[0], 25.0, 0.01);
}

#[test]
fn walker_on_a_bridge_leaves_it_only_if_it_may_drop() {
    let terrain = yard(&[[[10.0, 2.0, 0.0], [20.0, 2.3, 40.0]]]);
    let (start, wish) = (Pose::above([15.0, 20.0], 0.0), Move::to([25.0, 20.0]));
    let pose = One::new(Walker::default(), &terrain, start).step(wish, 1.0);
    assert_eq!((pose.position[1], pose.status), (2.3, Status::Blocked));
    assert_between(pose.position[0], [19.88, 20.0]);
    assert_eq!(
        One::new(Walker::default().with_drop(3.0), &terrain, start).step(wish, 1.0).position,
        [25.0, 0.0, 20.0]
    );
}

#[test]
fn walker_takes_a_step_and_no_more() {
    for (rise, climbs) in [(0.2, true), (0.45, true), (0.46, false), (1.0, false)] {
        let terrain = yard(&[[[10.0, 0.0, 0.0], [20.0, rise, 40.0]]]);
        let pose = walker(&terrain, [5.0, 0.0, 20.0]).step(Move::to([15.0, 20.0]), 1.0);
        assert_eq!((pose.position[0] > 10.0, pose.position[1] == rise), (climbs, climbs), "{rise}: {pose:?}");
    }
}

#[test]
fn walker_goes_up_and_down_stairs() {
    let stair = |k: u32| [[10.0 + 0.25 * k as f32, 0.0, 0.0], [20.0, 0.2 * (k + 1) as f32, 40.0]];
    let terrain = yard(&(0..10).map(stair).collect::<Vec<_>>());
    let mut walker = walker(&terrain, [5.0, 0.0, 20.0]);
    assert_eq!(walker.step(Move::to([15.0, 22.0]), 5.0).position, [15.0, 2.0, 22.0]);
    assert_eq!(walker.step(Move::to([5.0, 20.0]), 5.0).position, [5.0, 0.0, 20.0]);
}

#[test]
fn a_rail_at_any_height_stops_a_walker() {
    for height in [0.6, 0.9, 1.2, 1.5, 1.75] {
        let terrain = yard(&[[[10.0, height, 0.0], [10.02, height + 0.02, 40.0]]]);
        let pose = walker(&terrain, [5.0, 0.0, 20.0]).step(Move::to([15.0, 20.0]), 1.0);
        assert!(pose.status == Status::Blocked && pose.position[0] < 10.0, "{height}");
    }
}

#[test]
fn walker_slides_along_a_wall_into_a_corner_or_stops() {
    let terrain = yard(&[[[10.0, 0.0, 0.0], [11.0, 3.0, 40.0]], [[0.0, 0.0, 30.0], [10.0, 3.0, 31.0]]]);
    let (mut sliding, wish) = (walker(&terrain, [9.0, 0.0, 20.0]), Move::velocity([2.0, 2.0]));
    assert_near(sliding.run(wish, 2)[119].position[2], 24.0, 0.01);
    let [x, _, z] = sliding.run(wish, 5)[299].position;
    assert_between(x, [9.65, 9.7]);
    assert_between(z, [29.65, 29.7]);

    let mut stopping =
        One::new(Walker::default().with_sliding(false), &terrain, Pose::above([9.0, 20.0], 0.0));
    assert_between(stopping.run(wish, 2)[119].position[2], [20.65, 20.7]);
}

#[test]
fn walker_that_starts_against_a_wall_can_leave_but_not_cross() {
    let terrain = yard(&[[[10.0, 0.0, 0.0], [10.01, 3.0, 40.0]]]);
    let mut walker = walker(&terrain, [9.95, 0.0, 20.0]);
    assert!(walker.step(Move::to([15.0, 20.0]), 1.0).position[0] < 10.0);
    assert_eq!(walker.step(Move::to([5.0, 20.0]), 1.0).position, [5.0, 0.0, 20.0]);
}

#[test]
fn slope_limit_stops_the_way_up_but_not_the_way_down() {
    for (slope, climbs) in [(0.95, true), (1.05, false), (3.0, false)] {
        for terrain in grid_and_mesh(grid(21, |x, _| slope * (x - 10.0).max(0.0))) {
            let end = walker(&terrain, [5.0, 0.0, 2.0]).run(Move::velocity([2.0, 1.0]), 6)[359];
            assert_eq!(end.position[1] > 0.45, climbs, "{slope}: {end:?}");
            assert_near(end.position[2], 8.0, 0.01);
            let down = walker(&terrain, [15.0, 99.0, 5.0]).step(Move::to([5.0, 5.0]), 5.0);
            assert_eq!(down.position, [5.0, 0.0, 5.0], "{slope}");
        }
    }
}

#[test]
fn walker_slides_along_holes_and_the_edge() {
    let terrain = on_cpu(grid(21, |_, _| 0.0).with_holes(|[i, _]| [i == 10; 2]));
    let mut walker = walker(&terrain, [5.0, 0.0, 5.0]);
    for (to, miss, x) in [([17.0, 9.0], Miss::Hole, [9.88, 10.0]), ([-9.0, 15.0], Miss::Outside, [0.0, 0.12])]
    {
        let pose = walker.step(Move::to(to), 1.0);
        assert_eq!(pose.status, Status::Miss(miss));
        assert_between(pose.position[0], x);
        assert_near(pose.position[2], to[1], 0.001);
    }
}

#[cfg(feature = "io")]
#[test]
fn crowds_in_real_levels_cross_no_wall_and_never_stick() {
    use trueground::Segment;

    for name in ["dungeon", "nav_test"] {
        let Some(path) = crate::common::shared(&format!("data/meshes/{name}.obj")) else { return };
        let terrain = on_cpu(
            trueground::io::parse_mesh(&std::fs::read(&path).unwrap(), &path, &Default::default()).unwrap(),
        );
        let ([low, high], mut random) = (terrain.ground().bounds(), Random(5));
        let mut starts: Vec<_> =
            (0..3000).map(|_| [0, 1, 2].map(|k| low[k] + (high[k] - low[k]) * random.unit())).collect();
        starts.retain(|&at| {
            let floor = terrain.contact(at, trueground::Probe::step(0.0));
            let body =
                |y: f32| Segment::new([at[0], y + 0.9, at[2]], [at[0], y + 1.6, at[2]]).with_radius(0.6);
            floor.normal()[1] > 0.9 && floor.height().get().is_ok_and(|y| terrain.is_clear(body(y)))
        });
        let starts: Vec<_> = starts[..100].iter().map(|&at| Pose::new(at, 6.3 * random.unit())).collect();
        let mut crowd = Bodies::new(Walker::default()).unwrap();
        crowd.add(&terrain, &starts).unwrap();

        let (mut blocked, mut moves_made) = (0, [0; 100]);
        for step in 0..600 {
            let before = crowd.poses().to_vec();
            let mut turn = || if step % 20 == 0 { 6.3 * random.unit() } else { 0.0 };
            let moves: Vec<_> = before.iter().map(|pose| Move::heading(pose.yaw + turn(), 3.0)).collect();
            crowd.step(&terrain, &moves, 1.0 / 30.0).unwrap();
            for (k, (from, to)) in before.iter().zip(crowd.poses()).enumerate() {
                let [a, b] = [from, to].map(|pose| glam::Vec3::from(pose.position) + glam::Vec3::Y);
                assert!(
                    terrain.is_clear(Segment::new(a, b)) && (a.y - b.y).abs() < 0.451,
                    "{name}: {from:?} {to:?}"
                );
                blocked += u32::from(to.status == Status::Blocked);
                moves_made[k] += u32::from(step >= 300 && a != b);
            }
        }
        assert!(
            blocked > 1000 && moves_made.iter().all(|&made| made > 0),
            "{name}: {blocked}, {moves_made:?}"
        );
    }
}
