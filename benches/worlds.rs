//! Worlds beside one grid and beside Embree's instances, on one thread: `cargo bench -p benches --bench worlds [FILTER]`.

mod common;

use std::alloc::System;
use std::f32::consts::TAU;
use std::path::Path;

use anyhow::Result;
use common::embree::Embree;
use common::race::timed;
use common::{Random, coherent_points, is_wanted, landscape, random_points};
use glam::{Mat4, Quat, Vec3};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::world::{Part, PartId, Shape, Transform, World};
use trueground::{
    Anchor, Backend, Clamp, Collision, Height, Heightfield, Hit, Particle, Segment, Terrain, TriMesh, io,
};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const CELLS: u32 = 2048;
const EXTENT: f32 = CELLS as f32;
const COUNT: usize = 500_000;
const ROUNDS: usize = 9;
/// The width of a building.
const WIDTH: f32 = 12.0;

/// A landscape, and a building to put on it.
struct Scenery {
    grid: Terrain,
    field: Heightfield,
    building: TriMesh,
    shape: Shape,
}

#[derive(Clone, Copy)]
struct Spot {
    position: Vec3,
    rotation: Quat,
    scale: f32,
}

impl Spot {
    fn transform(self) -> Transform {
        (Transform::at(self.position.as_dvec3().into()).with_rotation(self.rotation.as_dquat().into()))
            .with_scale([self.scale.into(); 3])
    }
}

impl Scenery {
    fn new() -> Result<Self> {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/meshes/three_storey_building.glb");
        let mesh = io::read_mesh(path, &Default::default())?;
        let [low, high] = mesh.bounds().map(Vec3::from);
        let (foot, scale) =
            (low.midpoint(high).with_y(low.y), WIDTH / (high - low).with_y(0.0).max_element());
        let vertices = mesh.vertices().iter().map(|&vertex| (Vec3::from(vertex) - foot) * scale);
        let building = TriMesh::new(vertices, mesh.triangles().to_vec())?;
        let field = Heightfield::new(landscape(CELLS + 1), [CELLS + 1; 2])?;
        let grid = Terrain::new(field.clone(), &Backend::cpu().single_threaded())?;
        Ok(Self { grid, field, shape: Shape::new(building.clone())?, building })
    }

    fn tiles(&self, side: u32) -> impl Iterator<Item = Heightfield> {
        let corners = (0..CELLS)
            .step_by(side as usize)
            .flat_map(move |j| (0..CELLS).step_by(side as usize).map(move |i| [i, j]));
        corners.map(move |[i, j]| {
            let [width, depth] = [i, j].map(|first| side.min(CELLS - first) + 1);
            let heights = (0..width * depth).map(|k| self.field.vertex([i + k % width, j + k / width])[1]);
            Heightfield::new(Vec::from_iter(heights), [width, depth])
                .unwrap()
                .with_origin([i as f32, j as f32])
                .unwrap()
        })
    }

    fn spots(&self, count: usize, scale: f32) -> Vec<Spot> {
        let mut random = Random(9);
        let mut spot = || {
            let [x, z] = [(); 2].map(|()| random.unit() * EXTENT);
            let position = Vec3::new(x, self.grid.height([x, z]).get().unwrap_or(0.0), z);
            Spot { position, rotation: Quat::from_rotation_y(TAU * random.unit()), scale }
        };
        (0..count).map(|_| spot()).collect()
    }

    /// With the ids of its tiles, and then of its buildings.
    fn world(&self, side: u32, spots: &[Spot]) -> Result<(Terrain, Vec<PartId>)> {
        let mut terrain = Terrain::new(World::new(Anchor::default())?, self.grid.backend())?;
        let tiles = self.tiles(side).map(|tile| Part::new(&Shape::new(tile).unwrap()));
        let buildings = spots.iter().map(|spot| Part::new(&self.shape).with_transform(spot.transform()));
        let ids =
            tiles.chain(buildings).map(|part| terrain.add_part(part)).collect::<trueground::Result<_>>()?;
        Ok((terrain, ids))
    }

    /// Up to 3 above the land.
    fn above(&self, points: &[[f32; 2]]) -> Vec<Vec3> {
        let mut random = Random(3);
        Vec::from_iter(points.iter().map(|&[x, z]| {
            Vec3::new(x, self.grid.height([x, z]).get().unwrap_or(0.0) + 3.0 * random.unit(), z)
        }))
    }

    /// From eye height, in any direction from level to steeply down.
    fn rays(&self, length: f32) -> Vec<[Vec3; 2]> {
        let mut random = Random(4);
        let ray = |start: Vec3| {
            let way = Quat::from_rotation_y(TAU * random.unit())
                * Quat::from_rotation_x(random.unit().powi(2))
                * Vec3::Z;
            [start + Vec3::Y, start + Vec3::Y + way * length]
        };
        self.above(&random_points(COUNT / 5, EXTENT)).into_iter().map(ray).collect()
    }
}

/// The least seconds of each. They take turns, so that a slow spell of the machine slows them all.
fn best<const N: usize>(mut run: impl FnMut(usize) -> f64) -> [f64; N] {
    let mut least = [f64::INFINITY; N];
    (0..ROUNDS).for_each(|_| (0..N).for_each(|k| least[k] = least[k].min(run(k))));
    least
}

fn clamping(terrain: &Terrain, positions: &[Vec3]) -> f64 {
    let mut sunk = Vec::from_iter(positions.iter().map(|&at| at - Vec3::Y));
    timed(|| terrain.clamp(&mut sunk, Clamp::above(0.0)).unwrap())
}

fn raining(terrain: &Terrain, positions: &[Vec3]) -> f64 {
    let velocity = Vec3::new(1.2, -18.0, 0.6);
    let drop = |&at: &Vec3| Particle {
        previous: at.into(),
        position: (at + velocity / 60.0).into(),
        velocity: velocity.into(),
        impacts: 0,
    };
    let mut particles = Vec::from_iter(positions.iter().map(drop));
    timed(|| terrain.collide(&mut particles, Collision::bounce(0.3)).unwrap())
}

/// Seconds, and how many hit.
fn casting(terrain: &Terrain, paths: &[[Vec3; 2]]) -> [f64; 2] {
    let segments = Vec::from_iter(paths.iter().map(|&[start, end]| Segment::new(start, end)));
    let mut hits = vec![Hit::default(); paths.len()];
    [
        timed(|| terrain.cast(&segments, &mut hits).unwrap()),
        hits.iter().filter(|hit| hit.get().is_ok()).count() as f64,
    ]
}

fn against_a_grid(scenery: &Scenery) -> Result<()> {
    let (few, small, many) =
        (scenery.spots(1000, 1.0), scenery.spots(10_000, 0.1f32.sqrt()), scenery.spots(10_000, 1.0));
    let worlds = [(256, &[][..]), (256, &few), (81, &small), (81, &many)]
        .map(|(side, spots)| scenery.world(side, spots).unwrap().0);
    println!("nanoseconds each on one grid, and how many times as long on each world");
    let names = ["one grid", "64 tiles", "+ 1,000", "10 x finer", "10 x denser"];
    println!("{:24}{}", "", names.map(|name| format!("{name:>13}")).concat());
    let row = |name: &str, count: usize, job: &dyn Fn(&Terrain) -> f64| {
        if is_wanted(name) {
            let [grid, others @ ..] =
                best::<5>(|k| job(k.checked_sub(1).map_or(&scenery.grid, |k| &worlds[k])));
            println!(
                "{name:24}{:13.1}{}",
                grid / count as f64 * 1e9,
                others.map(|time| format!("{:13.2}", time / grid)).concat()
            );
        }
    };
    for (order, points) in
        [("random", random_points(COUNT, EXTENT)), ("in rows", coherent_points(COUNT, EXTENT))]
    {
        let positions = scenery.above(&points);
        row(&format!("clamp, {order}"), COUNT, &|terrain| clamping(terrain, &positions));
        row(&format!("rain, {order}"), COUNT / 5, &|terrain| raining(terrain, &positions[..COUNT / 5]));
    }
    let rays = scenery.rays(100.0);
    row("rays of 100", rays.len(), &|terrain| casting(terrain, &rays)[0]);
    Ok(())
}

fn against_embree(scenery: &Scenery) -> Result<()> {
    let (spots, mut embree) = (scenery.spots(1000, 1.0), Embree::start());
    let (world, _) = scenery.world(256, &spots)?;
    embree.add_shape(&scenery.building);
    scenery.tiles(256).for_each(|tile| embree.add_shape(&tile.to_mesh().unwrap()));
    let building = |spot: &Spot| (0, Mat4::from_rotation_translation(spot.rotation, spot.position));
    embree.place((1..=64).map(|tile| (tile, Mat4::IDENTITY)).chain(spots.iter().map(building)));

    println!("\n{:32}{:>13}{:>13}{:>13}", "millions a second", "trueground", "Embree", "x Embree");
    let mut row = |name: &str, paths: &[[Vec3; 2]], ours: &mut dyn FnMut() -> [f64; 2]| {
        let mut hits = [0.0; 2];
        let [ours, theirs] = best(|k| {
            let seconds;
            [seconds, hits[k]] = if k == 0 { ours() } else { embree.trace(paths, false) };
            seconds
        })
        .map(|seconds| paths.len() as f64 / seconds / 1e6);
        assert!((hits[0] - hits[1]).abs() <= 0.005 * paths.len() as f64, "{name}: {hits:?} hits");
        println!("{name:32}{ours:13.2}{theirs:13.2}{:13.2}", ours / theirs);
    };
    let mut random = Random(5);
    let mut beside = |k: usize| {
        [0, 2].map(|axis| {
            (spots[k % 1000].position[axis] + WIDTH * (random.unit() - 0.5)).clamp(1.0, EXTENT - 1.0)
        })
    };
    let on_buildings = Vec::from_iter((0..COUNT / 5).map(&mut beside));
    for (name, points) in [("drops", random_points(COUNT, EXTENT)), ("drops, all at buildings", on_buildings)]
    {
        let paths = Vec::from_iter(points.iter().map(|&[x, z]| [400.0, -100.0].map(|y| Vec3::new(x, y, z))));
        let mut heights = vec![Height::default(); points.len()];
        row(name, &paths, &mut || {
            let seconds = timed(|| world.heights(&points, &mut heights).unwrap());
            [seconds, heights.iter().filter(|height| height.get().is_ok()).count() as f64]
        });
    }
    for length in [5.0, 100.0, 2000.0] {
        let paths = scenery.rays(length);
        row(&format!("rays of {length}"), &paths, &mut || casting(&world, &paths));
    }
    Ok(())
}

fn changes(scenery: &Scenery) -> Result<()> {
    let (spots, positions) = (scenery.spots(10_000, 1.0), scenery.above(&random_points(100_000, EXTENT)));
    let (mut world, mut ids) = scenery.world(256, &spots)?;
    let (tiles, mut turn) = (Vec::from_iter(scenery.tiles(256).map(|tile| Shape::new(tile).unwrap())), 0);
    let times = best::<4>(|job| {
        turn += 1;
        let moved =
            |k: usize| Spot { position: spots[k].position + Vec3::splat(0.1 * turn as f32), ..spots[k] };
        let moves = Vec::from_iter((0..100).map(|k| (ids[64 + k], moved(k).transform())));
        match job {
            0 => clamping(&scenery.grid, &positions),
            1 => clamping(&world, &positions),
            2 => timed(|| world.begin_frame(1.0 / 60.0).and_then(|()| world.move_parts(&moves)).unwrap()),
            _ => timed(|| {
                world.remove_part(ids[turn % 64]).unwrap();
                ids[turn % 64] = world.add_part(Part::new(&tiles[turn % 64])).unwrap();
            }),
        }
    });
    println!("\nmicroseconds, among 10,000 buildings");
    let names = [
        "clamp 100,000 on one grid",
        "clamp 100,000 on the world",
        "move 100 parts",
        "swap a tile of 256 cells",
    ];
    names.iter().zip(times).for_each(|(name, seconds)| println!("{name:32}{:13.0}", seconds * 1e6));

    let (mut world, _) = scenery.world(256, &spots[..1])?;
    let region = Region::new(ALLOCATOR);
    for spot in &spots[1..1001] {
        world.add_part(Part::new(&scenery.shape).with_transform(spot.transform()))?;
    }
    let change = region.change();
    println!(
        "\n{:32}{:13}",
        "bytes for each of 1,000",
        (change.bytes_allocated - change.bytes_deallocated) / 1000
    );
    Ok(())
}

fn main() -> Result<()> {
    let scenery = Scenery::new()?;
    println!("{}; a building has {} triangles\n", scenery.grid.backend(), scenery.building.triangles().len());
    against_a_grid(&scenery)?;
    if is_wanted("Embree") {
        against_embree(&scenery)?;
    }
    if is_wanted("changes") {
        changes(&scenery)?;
    }
    Ok(())
}
