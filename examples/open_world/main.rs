//! Tiles stream round a crowd that crosses a bridge and rides a lift in the rain. The picture is the chase camera's last frame.
//!
//!     cargo run --release --example open_world -- docs/guides/open_world.png

#[path = "../picture/mod.rs"]
mod picture;
mod scenery;
mod streaming;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use glam::Vec3;
use picture::{GRASS, Picture, ROCK};
use scenery::{CLIFF, CLIFF_HEIGHT, GORGE};
use streaming::Streamer;
use trueground::follow::{Bodies, Chase, ChaseCameras, Move, Pose, Status, Walker};
use trueground::world::{Part, Transform, World};
use trueground::{Anchor, Backend, Collision, Impact, Miss, Particle, PerParticle, Probe, Terrain, Touch};

const FRAME: f32 = 1.0 / 30.0;
const WALKERS: usize = 90;
const DROPS: usize = 12_000;
const RAIN: Vec3 = Vec3::new(-2.0, -16.0, 3.0);

/// The lift takes this long for each of waiting below, rising, waiting above and sinking.
const STAGE: f32 = 4.0;
const LIFT_SIDE: f32 = 8.0;

fn block_at(top: [f32; 3], size: [f32; 3]) -> Transform {
    Transform::at(top.map(f64::from)).with_scale(size.map(f64::from))
}

fn lift_at(stage: f32) -> Transform {
    let share = (1.5 - (stage - 2.5).abs()).clamp(0.0, 1.0);
    let top = 0.1 + CLIFF_HEIGHT * share * share * (3.0 - 2.0 * share);
    block_at([CLIFF + 1.0 - LIFT_SIDE / 2.0, top, 0.0], [LIFT_SIDE, 0.5, LIFT_SIDE])
}

/// All walk along the road. They queue for the lift, and each has a place on it.
fn wish(walker: usize, [x, y, _]: [f32; 3], stage: f32) -> Move {
    let (gate, slot) = (CLIFF - LIFT_SIDE, (walker % 7) as f32 * 0.8);
    let goal = match () {
        () if y > CLIFF_HEIGHT - 0.5 && (x > CLIFF + 1.5 || (2.0..3.0).contains(&stage)) => f32::MAX,
        () if x > gate + 0.5 || (stage < 0.5 && x > gate - 1.0) || (stage < 0.25 && x > gate - 7.0) => {
            CLIFF - 0.6 - slot
        }
        () => gate - 0.5 - slot,
    };
    Move::velocity([((goal - x) / FRAME).clamp(0.0, 3.0), 0.0])
}

/// Somewhere high over a place, evenly spread as `number` counts up.
fn cloud(over: [f32; 3], number: usize) -> Particle {
    let share =
        Vec3::from([0.819_172_5, 0.671_043_6, 0.549_700_5].map(|step| (number as f64 * step).fract() as f32));
    let position =
        (Vec3::from(over) + Vec3::new(-20.0, 24.0, -35.0) + share * Vec3::new(70.0, 15.0, 60.0)).into();
    Particle { previous: position, position, velocity: RAIN.into(), impacts: 0 }
}

fn main() -> Result<()> {
    let (mut terrain, mut streamer) =
        (Terrain::new(World::new(Anchor::default())?, &Backend::auto())?, Streamer::start());
    let block = scenery::block()?;
    let mut build =
        |name: &str, transform| terrain.add_part(Part::new(&block).with_name(name).with_transform(transform));
    build("bridge", block_at([GORGE, 0.15, 0.0], [32.0, 0.8, 7.0]))?;
    for side in [-3.4, 3.4] {
        build("bridge", block_at([GORGE, 1.1, side], [32.0, 0.15, 0.2]))?;
        for along in [-15.0, -10.0, -5.0, 0.0, 5.0, 10.0, 15.0] {
            build("bridge", block_at([GORGE + along, 1.2, side], [0.4, 16.0, 0.4]))?;
        }
        build(
            "tower",
            block_at([CLIFF + 1.0 - LIFT_SIDE, CLIFF_HEIGHT + 2.0, 1.3 * side], [0.5, 15.0, 0.5]),
        )?;
    }
    let lift = build("lift", lift_at(0.0))?;

    // The first brings up the rear, and the camera follows it.
    let start = |k: usize| {
        Pose::above([k as f32 * 1.2, (k as f32 * 0.618 + 0.5).fract() * 5.0 - 2.5], 90f32.to_radians())
    };
    let mut crowd = Bodies::new(Walker::default())?;
    streamer.follow(&mut terrain, [0.0; 3])?;
    crowd.add(&terrain, &Vec::from_iter((0..WALKERS).map(start)))?;
    let chase = Chase::new(16.0).with_aim_height(2.0).with_near_radius(0.3).with_elevation(0.3, 1.0);
    let mut cameras = ChaseCameras::new(chase.with_aim_smoothing(0.2).with_look_ahead(0.45))?;

    let (mut rain, mut touches) =
        (Vec::from_iter((0..DROPS).map(|k| cloud([0.0; 3], k))), vec![Touch::default(); DROPS]);
    let (mut splashes, mut fallen) = (BTreeMap::<String, usize>::new(), DROPS);
    for frame in 0..3065 {
        let (hero, stage) = (crowd.poses()[0].position, frame as f32 * FRAME / STAGE % 4.0);
        terrain.begin_frame(FRAME)?;
        terrain.move_parts(&[(lift, lift_at(stage))])?;
        streamer.follow(&mut terrain, hero)?;

        let wishes =
            Vec::from_iter(crowd.poses().iter().enumerate().map(|(k, pose)| wish(k, pose.position, stage)));
        crowd.step(&terrain, &wishes, FRAME)?;
        ensure!(
            crowd.poses().iter().all(|pose| pose.status == Status::Ok),
            "a walker is held up in frame {frame}"
        );
        // The camera keeps to one side of the road.
        cameras.step(&terrain, &[Pose::new(crowd.poses()[0].position, 1.05)], FRAME)?;

        for drop in &mut rain {
            (drop.previous, drop.position) =
                (drop.position, (Vec3::from(drop.position) + RAIN * FRAME).into());
        }
        terrain.collide_with(&mut rain, Collision::stick(), PerParticle::new().with_touches(&mut touches))?;
        for (drop, touch) in rain.iter_mut().zip(&touches) {
            if let Some(hit) = touch.triangle().and_then(|triangle| terrain.identify(triangle)) {
                ensure!(
                    terrain.contact(drop.position, Probe::step(0.0)).height().get()
                        != Err(Miss::NothingBelow),
                    "a drop is buried"
                );
                *splashes.entry(hit.material_name.unwrap_or(hit.name).into()).or_default() += 1;
                (*drop, fallen) = (cloud(hero, fallen), fallen + 1);
            }
        }
    }

    let on_top = crowd.poses().iter().filter(|pose| pose.position[0] > CLIFF + 1.0).count();
    println!(
        "{} tiles were streamed, and the lift has taken up {on_top} of {WALKERS} walkers",
        streamer.added
    );
    println!("rain fell on {splashes:?}");

    let colour = |impact: &Impact| match terrain
        .identify(impact.triangle)
        .map(|hit| hit.material_name.unwrap_or(hit.name))
    {
        Some("bridge" | "tower") => Vec3::new(0.7, 0.5, 0.33),
        Some("lift") => Vec3::new(0.95, 0.55, 0.15),
        _ if impact.normal[1] < 0.75 => ROCK * 1.5,
        Some("road") => Vec3::new(0.72, 0.68, 0.58),
        _ => GRASS,
    };
    let mut picture =
        Picture::of(&terrain, cameras.poses()[0], |impact| (colour(impact), impact.normal.into()))?;
    picture.crowd(crowd.poses());
    for (drop, behind) in rain.iter().flat_map(|drop| (0..24).map(move |k| (drop, k as f32 * 0.001))) {
        picture.ball(Vec3::from(drop.position) - RAIN * behind, 0.008, Vec3::new(1.3, 1.4, 1.6));
    }
    picture.save(&std::env::args().nth(1).unwrap_or("open_world.png".into()))
}
