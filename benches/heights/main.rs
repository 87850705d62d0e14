//! A million heights, beside parry and two kernels that cut corners: `cargo bench -p benches --bench heights [-- FILTER]`.
//!
//! The contenders take turns and each keeps its best round, so that a machine whose speed drifts treats them alike.

#[path = "../../src/bin/trueground/commands/bench/baseline.rs"]
mod baseline;
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_arch = "x86_64")]
mod probe;

use std::alloc::System;
use std::hint::black_box;
use std::time::Instant;

use baseline::Baseline;
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::{Backend, Clamp, Diagonals, Height, Heightfield, Normals, Processor, Terrain, Verify};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const POINTS: usize = 1_000_000;
const ROUNDS: usize = 15;

/// Writes a height for each point.
type Run<'a> = Box<dyn FnMut(&mut [f32]) + 'a>;

struct Workload {
    samples: Vec<f32>,
    field: Heightfield,
    points: Vec<[f32; 2]>,
}

fn main() {
    print_memory("a pattern", Heightfield::demo);
    print_memory("bits for each cell", || Heightfield::demo().with_holes(|[i, j]| [i == j; 2]));
    for (side, pattern) in [(257, "random"), (1025, "random"), (1025, "coherent"), (4097, "random")] {
        let name = format!("{side}² {pattern}");
        if common::is_wanted(&name) {
            let points = if pattern == "random" { common::random_points } else { common::coherent_points };
            let samples = common::landscape(side);
            let field = Heightfield::new(samples.clone(), [side; 2]).unwrap();
            Workload { samples, field, points: points(POINTS, (side - 1) as f32) }.race(&name);
        }
    }
}

impl Workload {
    fn race(&self, name: &str) {
        let (mut expected, mut found) = (vec![0.0; POINTS], vec![0.0; POINTS]);
        self.batch(self.field.clone(), &Backend::cpu())(&mut expected);
        let mut contenders = self.peers();
        for (name, run) in &mut contenders {
            run(&mut found);
            let agreed = found.iter().zip(&expected).filter(|&(a, b)| (a - b).abs() < 0.01).count();
            assert!(agreed > POINTS * 999 / 1000, "{name} has not done the same work");
        }
        let peers = contenders.len();
        contenders.extend(self.ours());

        let mut rates = vec![0f64; contenders.len()];
        for _ in 0..ROUNDS {
            for (rate, (_, run)) in rates.iter_mut().zip(&mut contenders) {
                // A quick one runs again, now that the caches hold its own grid.
                let turn = Instant::now();
                while turn.elapsed().as_secs_f64() < 0.04 {
                    let started = Instant::now();
                    run(black_box(&mut found));
                    *rate = rate.max(POINTS as f64 / started.elapsed().as_secs_f64() / 1e6);
                }
            }
        }
        let probe = rates[2..peers].iter().copied().fold(f64::NAN, f64::max);
        println!("\n{:>8}{:>9}{:>12}{:>9}  {name}", "M/s", "× parry", "× baseline", "× probe");
        for (rate, (name, _)) in rates.iter().zip(&contenders) {
            println!("{rate:8.1}{:9.1}{:12.2}{:9.2}  {name}", rate / rates[0], rate / rates[1], rate / probe);
        }
    }

    /// parry, the baseline, and the probes where they run.
    fn peers(&self) -> Vec<(String, Run<'_>)> {
        let middle = (self.field.size()[0] - 1) as f32 / 2.0;
        let parry = common::parry_field(&self.samples, 2.0 * middle);
        let ray = move |[x, z]: [f32; 2]| {
            let ray = Ray::new(Vector::new(x - middle, 400.0, z - middle), -Vector::Y);
            parry.cast_local_ray(&ray, 800.0, false).map_or(f32::NAN, |t| 400.0 - t)
        };
        let baseline = Baseline::new(&self.field.clone().into()).unwrap();
        let mut peers = vec![
            ("parry", one_by_one(self.points.clone(), ray)),
            ("baseline", one_by_one(self.points.clone(), move |point| baseline.height(point))),
        ];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            for (name, probe) in [
                ("probe", probe::heights::<false> as fn(&_, &_, &mut _)),
                ("probe, prefetching", probe::heights::<true>),
            ] {
                peers.push((name, Box::new(move |out| probe(&self.samples, &self.points, out))));
            }
        }
        peers.into_iter().map(|(name, run)| (name.into(), run)).collect()
    }

    fn ours(&self) -> Vec<(String, Run<'_>)> {
        let cpus = Backend::all().flatten().take_while(|backend| backend.processor() == Processor::Cpu);
        let on = |backend: Backend| (backend.to_string(), self.batch(self.field.clone(), &backend));
        let mut ours: Vec<_> = cpus.map(on).collect();

        let backend = Backend::cpu().single_threaded();
        let terrain = |field: &Heightfield| Terrain::new(field.clone(), &backend).unwrap();
        let checker = self.field.clone().with_diagonals(Diagonals::CheckerEven);
        let holed = checker.clone().with_holes(|[i, j]| [(i / 16 + j / 16) % 9 == 0; 2]);
        let fine = self.field.clone().with_spacing([0.3; 2]).unwrap();
        let fine_points: Vec<_> = self.points.iter().map(|point| point.map(|at| 0.3 * at)).collect();
        let singly = |field, points: &[[f32; 2]]| {
            let terrain = terrain(field);
            one_by_one(points.to_vec(), move |point| bytemuck::cast(terrain.height(point)))
        };
        let with_normals = |kind| -> Run {
            let (terrain, mut normals) = (terrain(&self.field), vec![[0f32; 3]; POINTS]);
            Box::new(move |out| {
                terrain.heights_and_normals(&self.points, kind, as_heights(out), &mut normals).unwrap();
            })
        };
        let mut positions: Vec<_> = self.points.iter().map(|&[x, z]| [x, 0.0, z]).collect();
        let clamping = terrain(&self.field);
        let variants = [
            ("spacing 0.3", batch(terrain(&fine), fine_points.clone())),
            ("checker diagonals", self.batch(checker, &backend)),
            ("checker diagonals and holes", self.batch(holed, &backend)),
            ("one point at a time", singly(&self.field, &self.points)),
            ("one point at a time, spacing 0.3", singly(&fine, &fine_points)),
            ("with face normals", with_normals(Normals::Face)),
            ("with smooth normals", with_normals(Normals::Smooth)),
            ("clamp", Box::new(move |_| _ = clamping.clamp(&mut positions, Clamp::snap(0.0)).unwrap())),
            (
                "with full verification",
                self.batch(self.field.clone(), &backend.clone().with_verify(Verify::Full)),
            ),
        ];
        ours.extend(variants.map(|(name, run)| (name.into(), run)));
        ours
    }

    fn batch(&self, field: Heightfield, backend: &Backend) -> Run<'static> {
        batch(Terrain::new(field, backend).unwrap(), self.points.clone())
    }
}

fn batch(terrain: Terrain, points: Vec<[f32; 2]>) -> Run<'static> {
    Box::new(move |out| _ = terrain.heights(&points, as_heights(out)).unwrap())
}

fn one_by_one<'a>(points: Vec<[f32; 2]>, height: impl Fn([f32; 2]) -> f32 + 'a) -> Run<'a> {
    Box::new(move |out| points.iter().zip(out).for_each(|(&point, out)| *out = height(point)))
}

fn as_heights(floats: &mut [f32]) -> &mut [Height] {
    bytemuck::cast_slice_mut(floats)
}

fn print_memory(name: &str, field: fn() -> Heightfield) {
    let (backend, region) = (Backend::cpu(), Region::new(ALLOCATOR));
    let terrain = Terrain::new(field(), &backend).unwrap();
    terrain.heights(&[[1.0f32; 2]; 100], &mut [Height::default(); 100]).unwrap();
    let held = region.change().bytes_allocated - region.change().bytes_deallocated;
    println!("{name}: {:.3} bytes a sample", held as f64 / 1025f64.powi(2));
}
