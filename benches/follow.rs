//! A step of 100,000 walkers beside the queries that it makes, and the cost of the other models.
//!
//!     cargo bench -p benches --bench follow

mod common;

use std::alloc::System;
use std::time::Instant;

use common::Random;
use glam::Vec3;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::follow::{
    Aircraft, Boat, Bodies, Camera, Car, Chase, ChaseCameras, Model, Move, Pose, Walker,
};
use trueground::{Backend, Contact, Ground, Heightfield, Hit, Probe, Segment, Terrain, TriMesh, Verify};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const COUNT: usize = 100_000;
const FRAME: f32 = 1.0 / 60.0;
const ROUNDS: usize = 9;

fn main() {
    let field = Heightfield::demo();
    let mesh =
        TriMesh::new(field.vertices().collect::<Vec<_>>(), field.triangles().collect::<Vec<_>>()).unwrap();
    for (name, ground) in [("grid", Ground::from(field.clone())), ("mesh", mesh.into())] {
        let mut terrain = Terrain::new(ground, &Backend::cpu()).unwrap();
        for (threads, backend) in
            [("one thread", Backend::cpu().single_threaded()), ("all threads", Backend::cpu())]
        {
            print!("walkers, {name}, {threads}: ");
            terrain = walkers(terrain.with_backend(&backend).unwrap());
        }
    }

    let terrain = Terrain::new(field, &Backend::cpu().single_threaded()).unwrap();
    others("camera", Camera::default(), 1.4, &terrain);
    others("car", Car::default(), 10.0, &terrain);
    others("boat", Boat::new(200.0, 0.5), 5.0, &terrain);
    others("aircraft", Aircraft::new(50.0), 60.0, &terrain);
    let (mut crowd, moves) = scatter(Walker::default(), COUNT / 10, 1.4, &terrain);
    let mut cameras = ChaseCameras::new(Chase::default()).unwrap();
    report("chase camera", || {
        crowd.step(&terrain, &moves, FRAME).unwrap();
        seconds(|| _ = cameras.step(&terrain, crowd.poses(), FRAME).unwrap())
    });
}

fn scatter<M: Model>(model: M, count: usize, speed: f32, terrain: &Terrain) -> (Bodies<M>, Vec<Move>) {
    let (mut random, mut bodies) = (Random(3), Bodies::new(model).unwrap());
    let start = |point| Pose::above(point, random.unit() * std::f32::consts::TAU);
    let starts: Vec<_> = common::random_points(count, 1024.0).into_iter().map(start).collect();
    bodies.add(terrain, &starts).unwrap();
    (bodies, starts.iter().map(|start| Move::heading(start.yaw, speed)).collect())
}

/// Times steps in turn with the queries of their first strides. Those of slides are left out, which counts against
/// the step. Verification, which counts every query, says how many that is.
fn walkers(terrain: Terrain) -> Terrain {
    let (mut crowd, moves) = scatter(Walker::default(), COUNT, 1.4, &terrain);
    let is_mesh = matches!(terrain.ground(), Ground::Mesh(_));
    let (probe, spheres) = if is_mesh { (Probe::step(0.45), 3) } else { (Probe::topmost(), 1) };
    let (mut contacts, mut hits) = (vec![Contact::default(); COUNT], vec![Hit::default(); 4 * COUNT]);
    let (mut steps, mut queries, mut allocations, mut replayed) = (Vec::new(), Vec::new(), 0, 0);
    crowd.step(&terrain, &moves, FRAME).unwrap();
    for _ in 0..ROUNDS {
        let before: Vec<_> = crowd.poses().iter().map(|&pose| Vec3::from(pose.position)).collect();
        let region = Region::new(ALLOCATOR);
        let step = seconds(|| _ = crowd.step(&terrain, &moves, FRAME).unwrap());
        allocations += region.change().allocations + region.change().reallocations;
        steps.push(step);

        let after: Vec<_> = crowd.poses().iter().map(|&pose| Vec3::from(pose.position)).collect();
        let moved = || before.iter().zip(&after).filter(|(from, to)| from != to);
        let column = |(&from, &to): (&Vec3, &Vec3)| {
            let lifts = [0.752, 1.126, 1.5].into_iter().take(spheres).map(|lift| Vec3::Y * lift);
            lifts.map(move |lift| {
                Segment::new(from + lift, to.with_y(to.y.max(from.y)) + lift).with_radius(0.3)
            })
        };
        let spines = moved()
            .filter(|_| is_mesh)
            .map(|(_, &to)| Segment::new(to + Vec3::Y * 0.452, to + Vec3::Y * 1.8));
        let segments: Vec<_> = moved().flat_map(column).chain(spines).collect();
        replayed = COUNT + segments.len();
        queries.push(seconds(|| {
            terrain.contacts(&after, probe, &mut contacts).unwrap();
            terrain.cast(&segments, &mut hits[..segments.len()]).unwrap();
        }));
    }

    let backend = terrain.backend().clone().with_verify(Verify::Full);
    let terrain = terrain.with_backend(&backend).unwrap();
    let made = crowd.step(&terrain, &moves, FRAME).unwrap().checked;
    let [step, queries] = [steps, queries].map(|times| 1e3 * median(times));
    println!(
        "step {step:.1} ms, {replayed} of its {made} queries {queries:.1} ms, ratio {:.2}; {allocations} allocations in {ROUNDS} steps",
        step / queries
    );
    terrain
}

fn others(name: &str, model: impl Model, speed: f32, terrain: &Terrain) {
    let (mut bodies, moves) = scatter(model, COUNT / 10, speed, terrain);
    report(name, || seconds(|| _ = bodies.step(terrain, &moves, FRAME).unwrap()));
}

fn report(name: &str, mut step: impl FnMut() -> f64) {
    let step = median((0..ROUNDS).map(|_| step()).collect());
    println!("{name}, grid, one thread: {:.2} µs a step", 1e6 * step / (COUNT / 10) as f64);
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
