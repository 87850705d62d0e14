//! Mesh drops, casts and sweeps beside parry and Embree, on one thread: `cargo bench -p benches --bench queries [-- FILTER]`.
//!
//! Embree is a C++ program, so every side times itself in the same way, in alternating rounds.

mod common;

use std::alloc::System;
use std::f32::consts::TAU;
use std::time::Instant;

use common::embree::Embree;
use common::{Random, coherent_points, is_wanted, parry_field, random_points};
use glam::Vec3;
use parry3d::math::{Pose, Vector};
use parry3d::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::{Backend, Height, Heightfield, Hit, Probe, Segment, Terrain, TriMesh, Verify};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ROUNDS: usize = 5;
const EXTENT: f32 = 1024.0;
/// Where parry's heightfield, which is centred on its origin, has to be put.
const MIDDLE: Vec3 = Vec3::new(EXTENT / 2.0, 0.0, EXTENT / 2.0);

/// From where to where.
type Paths = Vec<[Vec3; 2]>;

/// Returns its seconds, and how many queries hit.
type Contender<'a> = &'a mut dyn FnMut() -> [f64; 2];

fn main() {
    let (field, backend) = (Heightfield::demo(), Backend::cpu().single_threaded());
    let (mesh, samples) = (field.to_mesh().unwrap(), common::landscape(1025));
    let mut embree = Embree::start();
    println!("{:34}{:>12}{:>12}{:>12}{:>9}{:>9}", "", "trueground", "parry", "Embree", "× parry", "× Embree");

    let (on_mesh, parry_mesh, embree_bytes) = build(&mesh, &mut embree, &backend);
    let region = Region::new(ALLOCATOR);
    let on_grid = Terrain::new(field.clone(), &backend).unwrap();
    on_grid.hit(Segment::new([0.0, 1e3, 0.0], [1.0, 1e3, 1.0]));
    row("grid and pyramid, MB", [kept(&region) / 1e6, f64::NAN, embree_bytes / 1e6], false);

    println!("million a second:");
    for (name, points) in
        [("random", random_points(1_000_000, EXTENT)), ("coherent", coherent_points(1_000_000, EXTENT))]
    {
        drops(&format!("mesh drops, {name}"), &on_mesh, &parry_mesh, &mut embree, &points);
    }
    let (parry_grid, [oblique, sight, short]) = (parry_field(&samples, EXTENT), workloads(&on_grid));
    for (name, paths, any) in [("oblique rays", &oblique, false), ("lines of sight", &sight, true)] {
        casts(&format!("grid, {name}"), &on_grid, (&parry_grid, MIDDLE), &mut embree, paths, any);
        casts(&format!("mesh, {name}"), &on_mesh, (&parry_mesh, Vec3::ZERO), &mut embree, paths, any);
    }
    spheres("grid", &on_grid, (&parry_grid, MIDDLE), &short);
    spheres("mesh", &on_mesh, (&parry_mesh, Vec3::ZERO), &short);

    for (name, mesh) in awkward_meshes(&mesh).into_iter().filter(|(name, _)| is_wanted(name)) {
        embree.build(&mesh);
        let (ours, theirs) = (Terrain::new(mesh.clone(), &backend).unwrap(), parry_mesh_of(&mesh));
        drops(
            name,
            &ours,
            &theirs,
            &mut embree,
            &random_points(if name.contains("slivers") { 2000 } else { 200_000 }, EXTENT),
        );
    }
}

fn build(mesh: &TriMesh, embree: &mut Embree, backend: &Backend) -> (Terrain, parry3d::shape::TriMesh, f64) {
    let (mut seconds, mut bytes, mut built) = ([f64::MAX; 3], [0.0; 3], None);
    for _ in 0..if is_wanted("build") { 3 } else { 1 } {
        let (ours, our_seconds, our_bytes) = measured(|| Terrain::new(mesh.clone(), backend).unwrap());
        let (parry, parry_seconds, parry_bytes) = measured(|| parry_mesh_of(mesh));
        let [embree_seconds, embree_bytes] = embree.build(mesh);
        seconds = std::array::from_fn(|k| seconds[k].min([our_seconds, parry_seconds, embree_seconds][k]));
        (bytes, built) = ([our_bytes, parry_bytes, embree_bytes], Some((ours, parry)));
    }
    row("mesh index, ms to build", seconds.map(|seconds| 1e3 * seconds), false);
    row("mesh and index, MB", bytes.map(|bytes| bytes / 1e6), false);
    built.map(|(ours, parry)| (ours, parry, bytes[2])).unwrap()
}

/// Rays that dip 5° to 45° from 20 up, sight lines 100 long between eyes 2 up, and steps 2 long from 1.5 up.
fn workloads(terrain: &Terrain) -> [Paths; 3] {
    let above = |at: Vec3, up: f32| at.with_y(terrain.height([at.x, at.z]).get().unwrap() + up);
    let mut random = Random(3);
    let mut paths = |count, up, dips: [f32; 2], end: &dyn Fn(Vec3, Vec3) -> Vec3| {
        let path = |_| {
            let [x, z] = [(); 2].map(|()| 101.0 + (EXTENT - 202.0) * random.unit());
            let (turn, dip) =
                (TAU * random.unit(), (dips[0] + (dips[1] - dips[0]) * random.unit()).to_radians());
            let start = above(Vec3::new(x, 0.0, z), up);
            [start, end(start, Vec3::new(turn.cos() * dip.cos(), -dip.sin(), turn.sin() * dip.cos()))]
        };
        (0..count).map(path).collect()
    };
    [
        paths(100_000, 20.0, [5.0, 45.0], &|start, heading| start + 2000.0 * heading),
        paths(100_000, 2.0, [0.0; 2], &|start, heading| above(start + 100.0 * heading, 2.0)),
        paths(20_000, 1.5, [0.0, 90.0], &|start, heading| start + 2.0 * heading),
    ]
}

fn awkward_meshes(landscape: &TriMesh) -> [(&'static str, TriMesh); 2] {
    let (first, far) = (landscape.vertices().len() as u32, 1e6);
    let floor = [[-far, -far], [-far, far], [far, far], [far, -far]].map(|[x, z]| [x, -500.0, z]);
    let triangles = landscape
        .triangles()
        .iter()
        .copied()
        .chain([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|k| first + k)));
    let stadium = TriMesh::new(landscape.vertices().iter().copied().chain(floor), triangles);

    let rim = (0..100_000).map(|k| Vec3::new(800.0, 0.0, 0.0).rotate_y(TAU * k as f32 / 1e5) + MIDDLE);
    let fan =
        TriMesh::new(rim.chain([MIDDLE + Vec3::Y]), (0..100_000).map(|k| [100_000, k, (k + 1) % 100_000]));
    [("mesh drops, on a huge floor", stadium.unwrap()), ("mesh drops, fan of slivers", fan.unwrap())]
}

fn drops(name: &str, ours: &Terrain, parry: &impl RayCast, embree: &mut Embree, points: &[[f32; 2]]) {
    let paths: Paths =
        points.iter().map(|&[x, z]| [Vec3::new(x, 600.0, z), Vec3::new(x, -600.0, z)]).collect();
    let mut heights = vec![Height::default(); points.len()];
    let mut ours = || {
        [
            timed(|| ours.heights(points, &mut heights).unwrap()),
            count(&heights, |height| height.get().is_ok()),
        ]
    };
    race(
        name,
        points.len(),
        &mut [&mut ours, &mut || parry_rays((parry, Vec3::ZERO), &paths, false), &mut || {
            embree.trace(&paths, false)
        }],
    );
}

fn casts(
    name: &str,
    ours: &Terrain,
    parry: (&impl RayCast, Vec3),
    embree: &mut Embree,
    paths: &Paths,
    any: bool,
) {
    let segments: Vec<_> = paths.iter().map(|&[start, end]| Segment::new(start, end)).collect();
    let (mut hits, mut clear) = (vec![Hit::default(); paths.len()], vec![true; paths.len()]);
    let mut ours = || match any {
        true => {
            [timed(|| ours.lines_of_sight(&segments, &mut clear).unwrap()), count(&clear, |clear| !clear)]
        }
        false => [timed(|| ours.cast(&segments, &mut hits).unwrap()), count(&hits, |hit| hit.get().is_ok())],
    };
    race(
        name,
        paths.len(),
        &mut [&mut ours, &mut || parry_rays(parry, paths, any), &mut || embree.trace(paths, any)],
    );
}

fn spheres(
    ground: &str,
    ours: &Terrain,
    (parry, middle): (&impl parry3d::shape::Shape, Vec3),
    paths: &Paths,
) {
    let segments: Vec<_> =
        paths.iter().map(|&[start, end]| Segment::new(start, end).with_radius(0.5)).collect();
    let mut hits = vec![Hit::default(); paths.len()];
    let sweep = |&[start, end]: &[Vec3; 2]| {
        let (pose, ball) = (Pose::from_translation(vector(start - middle)), parry3d::shape::Ball::new(0.5));
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        cast_shapes(&Pose::IDENTITY, Vector::ZERO, parry, &pose, vector(end - start), &ball, options)
            .unwrap()
            .is_some()
    };
    let is_stopped = |hit: &Hit| hit.get() != Err(trueground::NoHit::Clear);
    let mut sweeps = || [timed(|| ours.cast(&segments, &mut hits).unwrap()), count(&hits, is_stopped)];
    race(
        &format!("{ground}, sphere sweeps"),
        paths.len(),
        &mut [&mut sweeps, &mut || timed_count(paths, sweep)],
    );

    let (starts, mut heights): (Vec<_>, _) =
        (paths.iter().map(|path| path[0]).collect(), vec![Height::default(); paths.len()]);
    let mut rests =
        || [timed(|| ours.floors(&starts, Probe::topmost().with_radius(0.5), &mut heights).unwrap()), 0.0];
    race(&format!("{ground}, sphere rests"), paths.len(), &mut [&mut rests]);
    if is_wanted("verified") {
        let checked =
            Terrain::new(ours.ground().clone(), &ours.backend().clone().with_verify(Verify::Full)).unwrap();
        race(
            &format!("{ground}, sweeps, verified"),
            paths.len(),
            &mut [&mut || [timed(|| checked.cast(&segments, &mut hits).unwrap()), 0.0]],
        );
    }
}

/// The contenders must agree on how many queries hit, or they have not done the same work.
fn race(name: &str, queries: usize, contenders: &mut [Contender]) {
    if !is_wanted(name) {
        return;
    }
    let mut rates = [f64::NAN; 3];
    for _ in 0..ROUNDS {
        let results: Vec<_> = contenders.iter_mut().map(|run| run()).collect();
        for (rate, [seconds, hits]) in rates.iter_mut().zip(&results) {
            assert!((hits - results[0][1]).abs() <= 0.005 * queries as f64, "{name}: {results:?}");
            *rate = rate.max(queries as f64 / seconds / 1e6);
        }
    }
    row(name, rates, true);
}

fn row(name: &str, [ours, parry, embree]: [f64; 3], more_is_better: bool) {
    let [a, b] = [parry, embree].map(|theirs| if more_is_better { ours / theirs } else { theirs / ours });
    let figures = format!("{ours:12.3}{parry:12.3}{embree:12.3}{a:9.1}{b:9.1}");
    println!("{name:34}{}", figures.replace("NaN", "   "));
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    measured(work).1
}

/// The result, its seconds, and the bytes that it keeps.
fn measured<T>(work: impl FnOnce() -> T) -> (T, f64, f64) {
    let (region, started) = (Region::new(ALLOCATOR), Instant::now());
    (work(), started.elapsed().as_secs_f64(), kept(&region))
}

fn kept(region: &Region<System>) -> f64 {
    region.change().bytes_allocated as f64 - region.change().bytes_deallocated as f64
}

fn count<T>(items: &[T], counts: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| counts(item)).count() as f64
}

fn timed_count(paths: &Paths, hits: impl Fn(&[Vec3; 2]) -> bool) -> [f64; 2] {
    let (hits, seconds, _) = measured(|| count(paths, hits));
    [seconds, hits]
}

fn vector(from: Vec3) -> Vector {
    from.to_array().into()
}

fn parry_mesh_of(mesh: &TriMesh) -> parry3d::shape::TriMesh {
    parry3d::shape::TriMesh::new(
        mesh.vertices().iter().map(|&at| at.into()).collect(),
        mesh.triangles().to_vec(),
    )
    .unwrap()
}

fn parry_rays((shape, middle): (&impl RayCast, Vec3), paths: &Paths, any: bool) -> [f64; 2] {
    timed_count(paths, |&[start, end]| {
        let ray = Ray::new(vector(start - middle), vector(end - start));
        if any {
            shape.intersects_local_ray(&ray, 1.0)
        } else {
            shape.cast_local_ray(&ray, 1.0, false).is_some()
        }
    })
}
