//! Chase cameras behind people who run about real levels. For the figures:
//!
//!     cargo test --release --test library chases -- --ignored --nocapture

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use trueground::follow::{Bodies, Chase, ChaseCameras, Move, Pose, Status, Walker};
use trueground::{Backend, Heightfield, Hit, NoHit, Normals, Probe, Segment, Terrain, Verify, io};

use super::{ALONG_X, Random, on_cpu, yard};

const FRAME: f32 = 1.0 / 60.0;
const RIGID: Chase = Chase::new(6.0);
const SMOOTH: Chase = RIGID.with_aim_smoothing(0.2).with_look_ahead(0.45);

fn levels() -> Vec<(&'static str, Terrain)> {
    let read = |name: &'static str| {
        let mesh =
            io::read_mesh(crate::common::shared(&format!("data/{name}"))?, &Default::default()).unwrap();
        Some((name, on_cpu(mesh)))
    };
    let names = [
        "meshes/dungeon.obj",
        "meshes/nav_test.obj",
        "meshes/three_storey_building.glb",
        "levels/godot_room.glb",
    ];
    names.into_iter().filter_map(read).chain([("demo", on_cpu(Heightfield::demo()))]).collect()
}

/// Frame by frame, people who run at 4 m/s, swerve at will, and turn away from what stops them.
fn runs(terrain: &Terrain, people: usize, frames: usize) -> Vec<Vec<Pose>> {
    let ([low, high], mut random) = (terrain.ground().bounds().map(Vec3::from), Random(4));
    let mut place = || {
        let at = low + (high - low) * Vec3::new(random.unit(), random.unit(), random.unit());
        let floor = terrain.contact(at, Probe::step(0.0).with_normals(Normals::Face));
        let foot = at.with_y(floor.height().get().ok().filter(|_| floor.normal()[1] > 0.9)?);
        let has_room = terrain.is_clear(Segment::new(foot + Vec3::Y, foot + Vec3::Y * 1.6).with_radius(0.6));
        has_room.then(|| Pose::new(foot, TAU * random.unit()))
    };
    let starts = Vec::from_iter(std::iter::repeat_with(&mut place).flatten().take(people));
    let (mut crowd, mut rates) = (Bodies::new(Walker::default()).unwrap(), vec![0.0; people]);
    crowd.add(terrain, &starts).unwrap();
    let frame = |_| {
        let steer = |(pose, rate): (&Pose, &mut f32)| {
            *rate = match pose.status {
                Status::Ok if random.below(60) == 0 || rate.abs() > 2.0 => 3.0 * (random.unit() - 0.5),
                Status::Ok => *rate,
                _ => 5f32.copysign(*rate),
            };
            Move::heading(pose.yaw + *rate * FRAME, 4.0)
        };
        crowd.step(terrain, &Vec::from_iter(crowd.poses().iter().zip(&mut rates).map(steer)), FRAME).unwrap();
        crowd.poses().to_vec()
    };
    (0..frames).map(frame).collect()
}

#[derive(Debug)]
struct Ride {
    /// Moves of over a metre in one frame, for each minute of each camera.
    jumps: f32,
    longest_move: f32,
    /// The median, the 99th percentile and the greatest.
    acceleration: [f32; 3],
    /// The most degrees in one frame.
    pitch: f32,
    mean_boom: f32,
}

/// Checks in every frame, against the reference, that each camera sees its subject and keeps its near plane free.
fn chase(terrain: &Terrain, settings: Chase, runs: &[Vec<Pose>]) -> Ride {
    let judge = Terrain::new(terrain.ground().clone(), &Backend::cpu().with_verify(Verify::Full)).unwrap();
    let (mut cameras, mut booms) = (ChaseCameras::new(settings).unwrap(), Vec::new());
    let frame = |subjects: &Vec<Pose>| {
        cameras.step(terrain, subjects, FRAME).unwrap();
        let mut paths = Vec::new();
        for (camera, subject) in cameras.poses().iter().zip(subjects) {
            let (eye, aim) = (Vec3::from(camera.position), Vec3::from(subject.position) + Vec3::Y * 1.5);
            paths.push(Segment::new(eye, aim + Vec3::Y * 1e-4));
            paths.extend(
                (camera.status != Status::Blocked).then(|| Segment::new(eye, eye).with_radius(0.249)),
            );
            booms.push(eye.distance(aim));
        }
        let mut hits = vec![Hit::default(); paths.len()];
        judge.cast(&paths, &mut hits).unwrap();
        assert_eq!(paths.iter().zip(hits).find(|(_, hit)| hit.get() != Err(NoHit::Clear)), None);
        cameras.poses().to_vec()
    };
    let frames = Vec::from_iter(runs.iter().map(frame));
    let triples =
        || frames.windows(3).flat_map(|three| (0..three[0].len()).map(|k| [0, 1, 2].map(|n| three[n][k])));
    let places = || triples().map(|poses| poses.map(|pose| Vec3::from(pose.position)));
    let mut accelerations =
        Vec::from_iter(places().map(|[a, b, c]| ((c - b) - (b - a)).length() / (FRAME * FRAME)));
    accelerations.sort_by(f32::total_cmp);
    let moves = || places().map(|[_, b, c]| b.distance(c));
    Ride {
        jumps: moves().filter(|&length| length > 1.0).count() as f32 / (booms.len() as f32 * FRAME / 60.0),
        longest_move: moves().fold(0.0, f32::max),
        acceleration: [50, 99, 100].map(|percent| accelerations[(accelerations.len() - 1) * percent / 100]),
        pitch: triples().map(|[_, b, c]| (c.pitch - b.pitch).abs().to_degrees()).fold(0.0, f32::max),
        mean_boom: booms.iter().sum::<f32>() / booms.len() as f32,
    }
}

fn compare(people: usize, frames: usize) {
    for (name, terrain) in levels() {
        let runs = runs(&terrain, people, frames);
        let [rigid, smooth] = [RIGID, SMOOTH].map(|settings| chase(&terrain, settings, &runs));
        println!("{name}\n  rigid  {rigid:.2?}\n  smooth {smooth:.2?}");
        assert!(smooth.jumps <= 0.1 * rigid.jumps && smooth.longest_move < 1.0, "{name}");
        assert!(smooth.acceleration[1] < rigid.acceleration[1] / 2.0 && smooth.pitch < 6.0, "{name}");
        assert!(smooth.mean_boom > 0.6 * rigid.mean_boom, "{name}");
    }
}

#[test]
fn smooth_cameras_see_through_nothing_and_do_not_jump() {
    compare(4, 600);
}

#[test]
#[ignore = "takes a minute"]
fn smooth_cameras_do_not_jump_in_twenty_minutes_of_each_level() {
    compare(20, 3600);
}

#[test]
fn a_smooth_camera_glides_along_a_curved_wall() {
    let on_circle = |k: u32, y: f32| {
        Vec3::new(20.0, y, 20.0)
            + 9.0 * Vec3::new((k as f32 * TAU / 24.0).sin(), 0.0, (k as f32 * TAU / 24.0).cos())
    };
    let floor = [[0.0, 0.0, 0.0], [0.0, 0.0, 90.0], [90.0, 0.0, 0.0]].map(Vec3::from);
    let wall = (0..24).flat_map(|k| {
        [(k, 0.0), (k + 1, 0.0), (k, 20.0), (k + 1, 0.0), (k + 1, 20.0), (k, 20.0)]
            .map(|(k, y)| on_circle(k, y))
    });
    let room = on_cpu(
        trueground::TriMesh::new(
            floor.into_iter().chain(wall),
            (0..49).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]),
        )
        .unwrap(),
    );
    let at = |angle: f32| {
        vec![Pose::new([20.0 + 8.0 * angle.sin(), 0.0, 20.0 + 8.0 * angle.cos()], angle + PI / 2.0)]
    };
    let runs = Vec::from_iter((0..900).map(|frame| at(frame as f32 * FRAME * 0.5)));
    let [rigid, smooth] = [RIGID, SMOOTH].map(|settings| chase(&room, settings, &runs));
    println!("{rigid:.2?}\n{smooth:.2?}");
    assert!(rigid.acceleration[1] > 300.0 && smooth.acceleration[2] < 30.0);
}

#[test]
fn a_smooth_camera_takes_up_bumps_and_cuts_to_a_subject_that_is_put_elsewhere() {
    let (terrain, bump) = (yard(&[]), |frame: usize| 0.08 * (frame / 5 % 2) as f32);
    let runs = Vec::from_iter(
        (0..240).map(|frame| vec![Pose::new([10.0 + 0.05 * frame as f32, bump(frame), 20.0], ALONG_X)]),
    );
    let [rigid, smooth] = [RIGID, SMOOTH].map(|settings| chase(&terrain, settings, &runs).acceleration[2]);
    assert!(rigid > 280.0 && smooth < 30.0, "{rigid} {smooth}");

    let mut cameras = ChaseCameras::new(SMOOTH).unwrap();
    let [_, second] = [10.0, 35.0].map(|x| {
        cameras.step(&terrain, &[Pose::new([x, 0.0, 20.0], ALONG_X)], FRAME).unwrap();
        Vec3::from(cameras.poses()[0].position).distance(Vec3::new(x, 1.5, 20.0))
    });
    assert!((second - 6.0).abs() < 1e-3, "{second}");
}

#[test]
fn cameras_keep_their_places_when_the_origin_moves() {
    use trueground::world::{Part, Shape, World};
    for settings in [RIGID, SMOOTH] {
        let eyes = |origin: f32| {
            let mut terrain = on_cpu(World::new(Default::default()).unwrap());
            terrain
                .add_part(Part::new(
                    &Shape::new(Heightfield::new(vec![0.0; 2500], [50; 2]).unwrap()).unwrap(),
                ))
                .unwrap();
            let mut cameras = ChaseCameras::new(settings).unwrap();
            let frame = |frame: i32| {
                let shift = if frame < 30 { 0.0 } else { origin };
                terrain.set_origin([shift.into(), 0.0]).unwrap();
                cameras
                    .step(
                        &terrain,
                        &[Pose::new([20.0 + 0.1 * frame as f32 - shift, 0.0, 20.0], 0.03 * frame as f32)],
                        FRAME,
                    )
                    .unwrap();
                Vec3::from(cameras.poses()[0].position) + Vec3::X * shift
            };
            Vec::from_iter((0..60).map(frame))
        };
        for origin in [3.0, 500.0] {
            assert!(
                eyes(origin).iter().zip(eyes(0.0)).all(|(moved, still)| moved.distance(still) < 0.01),
                "{origin}"
            );
        }
    }
}
