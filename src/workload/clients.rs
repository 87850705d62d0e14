//! The part of the fixed workload that is built on the queries: bakes and followers.

use super::outcome::{Outcome, share};
use crate::bake::{Bake, Fit};
use crate::base::{Random, Result};
use crate::follow::{
    Aircraft, Boat, Bodies, Camera, Car, Chase, ChaseCameras, Footprint, Model, Move, Pose, Walker,
};
use crate::ground::{Ground, Heightfield};
use crate::terrain::verify::Verify;
use crate::terrain::{Backend, Terrain};

const SIDE: u32 = 24;

pub fn run(backend: &Backend, random: &mut Random, outcome: &mut Outcome) -> Result<()> {
    // A step that fails verification has no poses to hash, and the queries have been verified by themselves.
    let backend = backend.clone().with_verify(Verify::Off);
    let heights: Vec<_> = (0..SIDE * SIDE).map(|k| 0.2 * (k % SIDE) as f32 + 0.9 * share(random)).collect();
    let field = Heightfield::new(heights, [SIDE; 2])?.with_spacing([1.3, 0.9])?;
    for ground in [field.to_mesh()?.into(), Ground::Grid(field)] {
        let terrain = Terrain::new(ground, &backend)?;
        for fit in [Fit::default(), Fit::Above, Fit::Below] {
            let baked = terrain.bake(&Bake::new().with_size([11, 14]).with_fit(fit))?;
            let samples: Vec<_> = baked.field().vertices().collect();
            let gaps = [baked.certificate().above().distance(), baked.certificate().below().distance()];
            outcome.add(
                Ok(baked.report().clone()),
                &[bytemuck::cast_slice(&samples), bytemuck::cast_slice(&gaps)],
            )?;
        }

        let mut start =
            || Pose::above([4.0 + 20.0 * share(random), 4.0 + 12.0 * share(random)], 6.0 * share(random));
        let mut starts = [(); 16].map(|()| start());
        let walkers = follow(Walker::default(), &terrain, &starts, outcome)?;
        follow(Camera::default(), &terrain, &starts, outcome)?;
        follow(Car::default(), &terrain, &starts, outcome)?;
        follow(Boat::new(3.5, 0.3), &terrain, &starts, outcome)?;
        follow(Aircraft::new(2.0), &terrain, &starts, outcome)?;

        let mut cameras = ChaseCameras::new(Chase::default())?;
        cameras.step(&terrain, &walkers, 0.1)?;
        add_poses(cameras.poses(), outcome)?;
        Footprint::new(1.5, 2.5).place(&terrain, &mut starts)?;
        add_poses(&starts, outcome)?;
    }
    Ok(())
}

fn follow(model: impl Model, terrain: &Terrain, starts: &[Pose], outcome: &mut Outcome) -> Result<Vec<Pose>> {
    let (mut bodies, moves) =
        (Bodies::new(model)?, Vec::from_iter(starts.iter().map(|start| Move::heading(start.yaw + 0.2, 2.0))));
    bodies.add(terrain, starts)?;
    for _ in 0..2 {
        bodies.step(terrain, &moves, 0.1)?;
    }
    add_poses(bodies.poses(), outcome).map(|()| bodies.poses().to_vec())
}

fn add_poses(poses: &[Pose], outcome: &mut Outcome) -> Result<()> {
    let numbers = |pose: &Pose| [pose.position, [pose.yaw, pose.pitch, pose.roll]];
    outcome.add(Ok(Default::default()), &[bytemuck::cast_slice(&Vec::from_iter(poses.iter().map(numbers)))])
}
