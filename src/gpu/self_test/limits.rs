//! The self-tests of limit surfaces.

use std::sync::Arc;

use super::CASES;
use super::queries::Trial;
use crate::base::{Random, Result, flush};
use crate::cpu::{Cpu, Scene};
use crate::gpu::program::Program;
use crate::gpu::shaders::Kind;
use crate::gpu::{Gpu, ResidentGround, ResidentPatches};
use crate::ground::cage::{Cage, Patches};
use crate::ground::world::{Dressed, Form, Transform};
use crate::ground::{Anchor, Ground, Heightfield, World};
use crate::query::place::{Evaluation, Place};
use crate::query::{Search, Segment};

/// A pyramid with a fading crease, which overhangs a quad, a pentagon and a hole.
fn cage(scale: f32) -> Result<Cage> {
    let base = [[0.0, 0.1, 0.0], [0.1, 0.0, 1.0], [1.0, 0.2, 1.1], [1.1, 0.0, 0.1], [1.9, 1.3, 0.6]];
    let skirt = [
        [-0.5, 0.0, -0.1],
        [-0.9, 0.4, 0.5],
        [-0.6, 0.0, 1.2],
        [2.3, -0.3, 1.0],
        [2.2, -0.1, 0.0],
        [0.5, 0.0, 2.0],
    ];
    let faces: [&[u32]; 7] =
        [&[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4], &[1, 0, 5, 6, 7], &[3, 2, 8, 9], &[2, 1, 10]];
    let positions = base.into_iter().chain(skirt).map(|point| point.map(|t| flush(t * scale)));
    Cage::new(positions, faces)?.with_creases([([0, 4], 2.3)])?.with_holes([6])
}

pub async fn difference_in_evaluation(gpu: &Gpu) -> Result<Option<String>> {
    let (cpu, patches, mut random) =
        (Cpu::best().single_threaded(), Arc::new(Patches::new(&cage(1.0)?)?), Random(7));
    let mut share = || {
        [0.0, 1.0, 0.5, 1e-5, 1e-40, 1.0 - f32::EPSILON, f32::NAN, -0.0]
            .get(random.bits() as usize % 24)
            .copied()
            .unwrap_or(random.unit())
    };
    let places = Vec::from_iter(
        (0..CASES as u32 / 4).map(|k| Place::new(k % 8, share(), share()).with_corner(k / 8 % 7 / 2)),
    );
    let resident = ResidentPatches::new(gpu, &patches)?;
    for scale in [1.0, 4e8, 3e-17] {
        let (posed, [mut found, mut expected]) = (
            cpu.posed(&patches, cage(scale)?.positions()),
            [(); 2].map(|()| vec![Evaluation::default(); places.len()]),
        );
        resident.evaluate(gpu, &ResidentPatches::pose(gpu, &posed.points)?, &places, &mut found).await?;
        cpu.evaluate(&posed, &places, &mut expected);
        if let Some(k) = (0..places.len()).find(|&k| found[k] != expected[k]) {
            return Ok(Some(format!("for {:?} it has {:?}, not {:?}", places[k], found[k], expected[k])));
        }
    }
    Ok(None)
}

pub async fn difference_in_drops(gpu: &Gpu, program: Program, kind: Kind) -> Result<Option<String>> {
    let (cpu, cage, mut random) = (Cpu::best().single_threaded(), cage(1.0)?, Random(8));
    let mesh = cpu.smooth_mesh(&cage, &Arc::new(Patches::new(&cage)?), cage.positions(), Some(0.02))?;
    let mut ground = Ground::from(mesh.clone());
    if kind == Kind::World {
        let (mut world, shape) = (World::new(Anchor::default())?, |form| {
            Arc::new(Dressed { form: Arc::new(form), materials: None })
        });
        let (contents, smooth) = (Arc::make_mut(&mut world.contents), shape(Form::of_mesh(mesh, None)));
        contents.add(
            &shape(Form::of_grid(Heightfield::new([0.0, 0.3, 0.1, 0.2], [2, 2])?)),
            &Transform::IDENTITY,
            "",
            1,
        )?;
        contents.add(&smooth, &Transform::at([0.3, 0.1, 0.2]).with_rotation([0.1, 0.2, 0.0, 1.0]), "", 1)?;
        contents.add(&smooth, &Transform::at([1.2, -0.2, 0.0]).with_scale([-0.7, 0.6, 1.1]), "", 1)?;
        ground = world.into();
    }
    let position = |_| [3.0 * random.unit() - 0.8, random.unit() - 0.3, 1.3 * random.unit() - 0.1];
    let (segments, scene) = (
        Vec::from_iter((0..CASES / 4).map(position).map(|at| Segment::new(at, at))),
        Scene::new(ground, false),
    );
    Trial { gpu, program, ground: ResidentGround::new(gpu, &scene, true)? }
        .drops(&scene, &segments, Search::Contacts)
        .await
}
