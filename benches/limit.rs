//! Limit surfaces beside OpenSubdiv's `Bfr` and Embree, on one thread: `cargo bench -p benches --bench limit`.

mod common;

use std::alloc::System;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use common::Random;
use common::embree::Embree;
use common::race::timed;
use glam::Vec3;
use parry3d::query::PointQuery;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::limit::{Evaluation, LimitSurface, Place};
use trueground::{Backend, Cage, Height, Heightfield, Refiner, Terrain, TriMesh, Verify, io};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const COUNT: usize = 500_000;
const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let hills = folder.path().join("terrain.obj");
    std::fs::write(&hills, terrain_cage()?)?;
    for path in [root.join("../../shared/subdivision/real/car.obj"), hills] {
        let mut options = io::MeshOptions::default();
        options.z_up = path.ends_with("car.obj");
        let cage = io::read_cage(&path, &options)?;
        println!("{}: {} faces", path.file_name().unwrap_or_default().display(), cage.faces().len());
        evaluation(&cage, &path, folder.path())?;
        ground(&cage)?;
        adaptive(&cage)?;
    }
    Ok(())
}

fn one_thread() -> Backend {
    Backend::cpu().single_threaded()
}

/// Every sixteenth line of the demo landscape, as an OBJ. One cell in fifty is two triangles.
fn terrain_cage() -> Result<String> {
    let (field, mut random, mut obj) = (Heightfield::demo(), Random(1), String::new());
    for [x, y, z] in (0..65 * 65).map(|k| field.vertex([k % 65 * 16, k / 65 * 16])) {
        writeln!(obj, "v {x} {y} {z}")?;
    }
    for [a, b, c, d] in (1..65 * 64).filter(|k| k % 65 != 0).map(|k| [k, k + 65, k + 66, k + 1]) {
        match random.below(50) {
            0 => writeln!(obj, "f {a} {b} {c}\nf {a} {c} {d}")?,
            _ => writeln!(obj, "f {a} {b} {c} {d}")?,
        }
    }
    Ok(obj)
}

fn random_places(cage: &Cage, count: usize) -> Vec<Place> {
    let (sizes, mut random) = (Vec::from_iter(cage.faces().map(<[u32]>::len)), Random(2));
    let place = |_| {
        let face = random.below(sizes.len() as u32) as usize;
        let corner = if sizes[face] == 4 { 0 } else { random.below(sizes[face] as u32) };
        Place::new(face as u32, random.unit(), random.unit()).with_corner(corner)
    };
    (0..count).map(place).collect()
}

fn compare(job: &str, ours: f64, theirs: f64) {
    println!("  {job:58}{ours:12.3}{theirs:12.3}{:10.3}", ours / theirs);
}

fn best(mut work: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..3).try_fold(f64::MAX, |best, _| Ok(best.min(work()?)))
}

fn evaluation(cage: &Cage, path: &Path, folder: &Path) -> Result<()> {
    let peer =
        common::build_peer("../tests/library/limit/bfr", &["-losdCPU"], "OpenSubdiv: on Debian, libosd-dev");
    let (places, mut answers) = (random_places(cage, COUNT), vec![Evaluation::default(); COUNT]);
    std::fs::write(folder.join("places"), bytemuck::cast_slice(&places))?;
    LimitSurface::new(cage, &Backend::cpu().with_verify(Verify::Sample))?.evaluate(&places, &mut answers)?;

    let (mut surface, mut ours, mut theirs) = (LimitSurface::new(cage, &one_thread())?, f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        let rules = ["edge_and_corner", "uniform", "places", "answers"];
        let output = Command::new(&peer).arg(path).args(rules).current_dir(folder).output()?;
        theirs = theirs.min(String::from_utf8(output.stdout)?.trim().parse()?);
        ours = ours.min(best(|| Ok(timed(|| surface.evaluate(&places, &mut answers))))?);
    }
    compare("million places a second, and Bfr's", COUNT as f64 / 1e6 / ours, COUNT as f64 / 1e6 / theirs);
    let topology = best(|| Ok(timed(|| LimitSurface::new(cage, &one_thread()))))?;
    let pose = best(|| Ok(timed(|| surface.set_positions(cage.positions()))))?;
    compare("ms for a pose, and for the topology", 1e3 * pose, 1e3 * topology);
    Ok(())
}

fn refined(cage: &Cage, levels: u32, to_limit: bool) -> Result<TriMesh> {
    let mut refiner = Refiner::new(cage, levels, &one_thread())?;
    let triangles = Vec::from_iter(refiner.triangles());
    let surface = if to_limit { refiner.limit(cage.positions()) } else { refiner.refine(cage.positions()) }?;
    Ok(TriMesh::new(surface.positions.iter().copied(), triangles)?)
}

fn ground(cage: &Cage) -> Result<()> {
    let on_limit =
        || Ok(Terrain::new(LimitSurface::new(cage, &one_thread())?.to_ground(None)?, &one_thread())?);
    let (terrain, mut embree, mut random) = (on_limit()?, Embree::start(), Random(3));
    let [low, high] = terrain.ground().bounds().map(Vec3::from);
    let anywhere = std::iter::repeat_with(|| [0, 2].map(|k| low[k] + (high[k] - low[k]) * random.unit()));
    let points = Vec::from_iter(anywhere.filter(|&point| terrain.height(point).get().is_ok()).take(COUNT));
    let paths =
        Vec::from_iter(points.iter().map(|&[x, z]| [high.y + 1.0, low.y - 1.0].map(|y| Vec3::new(x, y, z))));
    let (mut heights, mut ours, mut theirs) = (vec![Height::default(); COUNT], f64::MAX, f64::MAX);
    embree.build(&refined(cage, 4, false)?);
    for _ in 0..ROUNDS {
        let [seconds, hits] = embree.trace(&paths, false);
        ensure!(hits > 0.99 * COUNT as f64, "Embree has not done the same work");
        (theirs, ours) = (theirs.min(seconds), ours.min(timed(|| terrain.heights(&points, &mut heights))));
    }
    compare(
        "million heights a second, and Embree's on level 4",
        COUNT as f64 / 1e6 / ours,
        COUNT as f64 / 1e6 / theirs,
    );

    // An index is made by the first query that needs it.
    let mut megabytes = |make: &dyn Fn() -> Result<Terrain>| -> Result<f64> {
        let (region, terrain) = (Region::new(ALLOCATOR), make()?);
        terrain.heights(&points, &mut heights)?;
        Ok((region.change().bytes_allocated as f64 - region.change().bytes_deallocated as f64) / 1e6)
    };
    let level_5 = megabytes(&|| Ok(Terrain::new(refined(cage, 5, false)?, &one_thread())?))?;
    compare("MB as ground, and level 5's", megabytes(&on_limit)?, level_5);
    println!("  {:58}{:12.3}", "ms to make the ground", 1e3 * timed(on_limit));
    Ok(())
}

/// parry measures both meshes alike: the greatest distance to them from some points of the surface.
fn adaptive(cage: &Cage) -> Result<()> {
    let surface = LimitSurface::new(cage, &one_thread())?;
    let points = Vec::from_iter(
        random_places(cage, COUNT).into_iter().filter_map(|place| surface.at(place).get().ok()),
    );
    let distance = |mesh: &TriMesh| {
        let mesh = common::race::parry_mesh(mesh);
        points
            .iter()
            .map(|point| mesh.distance_to_local_point(point.position.into(), false))
            .fold(0.0, f32::max)
    };
    for levels in [3, 4] {
        let uniform = refined(cage, levels, true)?;
        let (tolerance, faces) = (distance(&uniform), uniform.triangles().len() as f64);
        let mesh = surface.tessellate(tolerance)?;
        compare(
            &format!("thousand triangles, and level {levels}'s on the limit"),
            mesh.triangles.len() as f64 / 1e3,
            faces / 1e3,
        );
        let measured = distance(&TriMesh::new(mesh.positions, mesh.triangles)?);
        compare("  their distances, in thousandths", 1e3 * f64::from(measured), 1e3 * f64::from(tolerance));
    }
    Ok(())
}
