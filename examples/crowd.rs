//! A crowd crosses the demo landscape, and a chase camera follows one of it. The picture is that camera's last frame.
//!
//!     cargo run --release --example crowd -- docs/guides/crowd.png

mod picture;

use glam::Vec2;
use picture::{GRASS, Picture, ROCK};
use trueground::follow::{Bodies, Chase, ChaseCameras, Move, Pose, Status, Walker};
use trueground::{Backend, Heightfield, Terrain};

const WALKERS: usize = 3000;
const FRAME: f32 = 1.0 / 30.0;

fn main() -> anyhow::Result<()> {
    let terrain = Terrain::new(Heightfield::demo(), &Backend::auto())?;
    let (camp, goal) = (Vec2::new(420.0, 420.0), Vec2::new(640.0, 760.0));

    // They start as the seeds of a sunflower lie. The first, in the middle, is the one to follow.
    let start = |k: f32| Pose::above(camp + Vec2::from_angle(2.39996 * k) * 2.4 * k.sqrt(), 0.0);
    let mut crowd = Bodies::new(Walker::default().with_slope_limit(40f32.to_radians()))?;
    crowd.add(&terrain, &(0..WALKERS).map(|k| start(k as f32)).collect::<Vec<_>>())?;
    let chase = Chase::new(12.0).with_aim_height(1.6).with_elevation(0.3, 1.0);
    let mut cameras = ChaseCameras::new(chase.with_aim_smoothing(0.2).with_look_ahead(0.45))?;

    let mut moves = vec![Move::default(); WALKERS];
    for _ in 0..600 {
        for (wish, &Pose { position: [x, _, z], .. }) in moves.iter_mut().zip(crowd.poses()) {
            *wish = Move::velocity((goal - Vec2::new(x, z)).normalize_or_zero() * 1.6);
        }
        crowd.step(&terrain, &moves, FRAME)?;
        cameras.step(&terrain, &crowd.poses()[..1], FRAME)?;
    }

    let blocked = crowd.poses().iter().filter(|pose| pose.status == Status::Blocked).count();
    println!("{blocked} of {WALKERS} walkers are held up by a slope that is too steep");
    let is_steep = |normal: [f32; 3]| normal[1] < 40f32.to_radians().cos();
    let mut picture = Picture::of(&terrain, cameras.poses()[0], |impact| {
        (if is_steep(impact.normal) { ROCK } else { GRASS }, impact.normal.into())
    })?;
    picture.crowd(crowd.poses());
    picture.save(&std::env::args().nth(1).unwrap_or("crowd.png".into()))
}
