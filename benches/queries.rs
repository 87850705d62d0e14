//! Casts and spheres on a grid, beside parry and Embree, on one thread:
//! `cargo bench -p benches --bench queries [-- FILTER]`.

mod common;

use std::alloc::System;
use std::f32::consts::TAU;

use common::embree::Embree;
use common::race::{Path, Race, print_header, row};
use common::{Random, parry_field};
use glam::Vec3;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::{Backend, Heightfield, Segment, Terrain, Verify};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const EXTENT: f32 = 1024.0;

fn main() {
    let (field, backend, mut embree) =
        (Heightfield::demo(), Backend::cpu().single_threaded(), Embree::start());
    let [_, embree_bytes] = embree.build(&field.to_mesh().unwrap());
    let region = Region::new(ALLOCATOR);
    let ours = Terrain::new(field.clone(), &backend).unwrap();
    ours.hit(Segment::new([0.0, 1e3, 0.0], [1.0, 1e3, 1.0]));
    let bytes = region.change().bytes_allocated - region.change().bytes_deallocated;
    print_header();
    row("grid and pyramid, MB", [bytes as f64 / 1e6, f64::NAN, embree_bytes / 1e6], false);

    let (parry, [oblique, sight, short]) = (parry_field(&common::landscape(1025), EXTENT), workloads(&ours));
    // parry's heightfield is centred on its origin.
    let middle = Vec3::new(EXTENT / 2.0, 0.0, EXTENT / 2.0);
    let mut race = Race { name: "grid", ours: &ours, parry: &parry, middle, embree: &mut embree };
    race.casts("oblique rays", &oblique, false);
    race.casts("lines of sight", &sight, true);
    race.sweeps("sphere sweeps", &short, 0.5);
    race.rests("resting spheres", &short.iter().map(|path| path[0]).collect::<Vec<_>>(), 0.5);
    let checked = Terrain::new(field, &backend.with_verify(Verify::Full)).unwrap();
    Race { ours: &checked, ..race }.sweeps("sweeps, verified", &short, 0.5);
}

/// Rays that dip 5° to 45° from 20 up, sight lines 100 long between eyes 2 up, and steps 2 long from 1.5 up.
fn workloads(terrain: &Terrain) -> [Vec<Path>; 3] {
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
