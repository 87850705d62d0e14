//! Real levels and a landscape as meshes, beside parry and Embree, on one thread:
//! `cargo bench -p benches --bench meshes [-- FILTER]`. `LEVELS` may list other files, as `PATH` lists folders.

mod common;
#[path = "../src/bin/trueground/commands/bench/level.rs"]
mod level;

use std::alloc::System;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use common::embree::Embree;
use common::race::{Race, parry_mesh, print_header, row, timed};
use common::{coherent_points, is_wanted, random_points};
use glam::Vec3;
use level::Level;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::{Backend, Height, Heightfield, Hit, Segment, Terrain, TriMesh, io};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const COUNT: usize = 200_000;
const SHARED: [&str; 4] = [
    "meshes/dungeon.obj",
    "meshes/nav_test.obj",
    "meshes/three_storey_building.glb",
    "levels/godot_room.glb",
];

fn main() -> anyhow::Result<()> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let paths: Vec<PathBuf> = match std::env::var_os("LEVELS") {
        Some(list) => std::env::split_paths(&list).collect(),
        None => SHARED.map(|name| data.join(name)).into(),
    };
    let mut embree = Embree::start();
    print_header();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        compare(&name, &io::read_mesh(&path, &Default::default())?, &mut embree)?;
    }
    if std::env::var_os("LEVELS").is_none() {
        compare("town", &trueground::internal::town(6), &mut embree)?;
        let landscape = Heightfield::demo().to_mesh()?;
        compare("landscape", &landscape, &mut embree)?;
        drops("landscape in rows", &landscape, &coherent_points(COUNT, 1024.0), &mut embree)?;
        drops("on a huge floor", &on_huge_floor(&landscape)?, &random_points(COUNT, 1024.0), &mut embree)?;
        drops("fan of slivers", &fan_of_slivers()?, &random_points(2000, 1024.0), &mut embree)?;
    }
    Ok(())
}

fn compare(name: &str, mesh: &TriMesh, embree: &mut Embree) -> anyhow::Result<()> {
    let (ours, parry) = build(name, mesh, embree);
    let level = Level::new(&ours, COUNT)?;
    let (radius, standing) = (level.eye / 4.0, level.standing());
    let mut race = Race { name, ours: &ours, parry: &parry, middle: Vec3::ZERO, embree };
    race.drops("drops", &standing, None);
    race.drops("drops with a step", &standing, Some(radius));
    race.casts("rays", &level.rays(), false);
    race.casts("lines of sight", &lines_of_sight(&standing, level.eye), true);
    race.sweeps("sphere sweeps", &level.paths([0.0, 90.0], 2.0 * level.eye)[..COUNT / 10], radius);
    race.rests("resting spheres", &standing[..COUNT / 10], radius);
    if is_wanted(&format!("{name}, moved")) {
        moved(name, mesh, &level)?;
    }
    Ok(())
}

/// From eye to eye.
fn lines_of_sight(places: &[Vec3], eye: f32) -> Vec<[Vec3; 2]> {
    let others = places.iter().cycle().skip(1);
    places.iter().zip(others).map(|(&from, &to)| [from, to].map(|at| at + Vec3::Y * eye)).collect()
}

fn build(name: &str, mesh: &TriMesh, embree: &mut Embree) -> (Terrain, parry3d::shape::TriMesh) {
    let ours = |backend: Backend| Terrain::new(mesh.clone(), &backend).unwrap();
    let ((terrain, our_bytes), (parry, parry_bytes)) =
        (with_bytes(|| ours(Backend::cpu().single_threaded())), with_bytes(|| parry_mesh(mesh)));
    let [_, embree_bytes] = embree.build(mesh);
    if is_wanted(&format!("{name}, build")) {
        let mut best = [f64::MAX; 4];
        for _ in 0..(1_000_000 / mesh.triangles().len()).clamp(2, 20) {
            let round = [
                timed(|| ours(Backend::cpu().single_threaded())),
                timed(|| parry_mesh(mesh)),
                embree.build(mesh)[0],
                timed(|| ours(Backend::cpu())),
            ];
            best = std::array::from_fn(|k| best[k].min(1e3 * round[k]));
        }
        row(&format!("{name}, ms to build"), [best[0], best[1], best[2]], false);
        row(&format!("{name}, ms on all threads"), [best[3], f64::NAN, f64::NAN], false);
        row(
            &format!("{name}, MB with the mesh"),
            [our_bytes, parry_bytes, embree_bytes].map(|bytes| bytes / 1e6),
            false,
        );
    }
    (terrain, parry)
}

/// Times `set_positions` with the first query after it, and then queries beside those of a fresh index.
fn moved(name: &str, mesh: &TriMesh, level: &Level) -> anyhow::Result<()> {
    let (backend, width) = (Backend::cpu().single_threaded(), 50.0 * level.eye);
    let points: Vec<_> = level.standing().iter().map(|at| [at.x, at.z]).collect();
    let rays: Vec<_> = level.rays().into_iter().map(|[start, end]| Segment::new(start, end)).collect();
    let (mut heights, mut hits) = (vec![Height::default(); COUNT], vec![Hit::default(); COUNT]);
    for (job, moving) in [("8 vertices", 8), ("all vertices", usize::MAX)] {
        let (mut terrain, mut positions) = (Terrain::new(mesh.clone(), &backend)?, mesh.vertices().to_vec());
        let mut least = f64::MAX;
        for _ in 0..5 {
            for [x, y, z] in positions.iter_mut().take(moving) {
                let wave = |at: f32| 0.002 * width * (TAU * at / width).sin();
                [*x, *y, *z] = [*x + wave(*z), *y + wave(*x), *z + wave(*x)];
            }
            let follow = || terrain.set_positions(&positions).map(|()| terrain.height(points[0]));
            least = least.min(1e3 * timed(follow));
        }
        let fresh = Terrain::new(TriMesh::new(positions, mesh.triangles().iter().copied())?, &backend)?;
        let mut best = [[f64::MAX; 2]; 2];
        for _ in 0..12 {
            for (best, terrain) in best.iter_mut().zip([&terrain, &fresh]) {
                best[0] = best[0].min(timed(|| terrain.heights(&points, &mut heights)));
                best[1] = best[1].min(timed(|| terrain.cast(&rays, &mut hits)));
            }
        }
        let [drops, rays] = [0, 1].map(|k| best[0][k] / best[1][k]);
        println!(
            "{name}, moved {job} in {least:.3} ms; then drops take {drops:.2} and rays {rays:.2} × a fresh index's time"
        );
    }
    Ok(())
}

fn drops(name: &str, mesh: &TriMesh, points: &[[f32; 2]], embree: &mut Embree) -> anyhow::Result<()> {
    if is_wanted(&format!("{name}, drops")) {
        let (ours, parry) =
            (Terrain::new(mesh.clone(), &Backend::cpu().single_threaded())?, parry_mesh(mesh));
        embree.build(mesh);
        let points: Vec<_> = points.iter().map(|&[x, z]| Vec3::new(x, 0.0, z)).collect();
        Race { name, ours: &ours, parry: &parry, middle: Vec3::ZERO, embree }.drops("drops", &points, None);
    }
    Ok(())
}

fn on_huge_floor(landscape: &TriMesh) -> trueground::Result<TriMesh> {
    let (first, far) = (landscape.vertices().len() as u32, 1e6);
    let floor = [[-far, -far], [-far, far], [far, far], [far, -far]].map(|[x, z]| [x, -500.0, z]);
    let halves = [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|k| first + k));
    TriMesh::new(
        landscape.vertices().iter().copied().chain(floor),
        landscape.triangles().iter().copied().chain(halves),
    )
}

fn fan_of_slivers() -> trueground::Result<TriMesh> {
    let middle = Vec3::new(512.0, 0.0, 512.0);
    let rim = (0..100_000).map(|k| Vec3::new(800.0, 0.0, 0.0).rotate_y(TAU * k as f32 / 1e5) + middle);
    TriMesh::new(rim.chain([middle + Vec3::Y]), (0..100_000).map(|k| [100_000, k, (k + 1) % 100_000]))
}

/// The result, and the bytes that it keeps.
fn with_bytes<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let region = Region::new(ALLOCATOR);
    (work(), region.change().bytes_allocated as f64 - region.change().bytes_deallocated as f64)
}
