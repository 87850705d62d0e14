//! Views beside the packed calls, on one thread: `cargo bench -p benches --bench views [FILTER]`.

mod common;

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::Instant;

use trueground::view::{Hits, Particles, Scalar, Segments, Vectors, VectorsMut, View, fields};
use trueground::{
    Backend, Clamp, Collision, Height, Heightfield, Hit, Particle, Probe, Report, Result, Segment, Terrain,
    Up,
};

/// They fit the second cache, or no cache.
const COUNTS: [usize; 2] = [10_000, 1_000_000];

const JOBS: [&str; 5] = ["heights", "floors", "clamp", "cast", "collide"];
const LAYOUTS: [&str; 6] = ["packed", "fields", "apart", "[f32; 4]", "Z-up", "f64"];

/// As an engine might keep it. It is as large as a packed particle.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Body {
    position: [f32; 3],
    height: f32,
    previous: [f32; 3],
    velocity: [f32; 3],
}

/// The same bodies in every layout. Each of the three is positions, previous positions and velocities.
#[derive(Clone)]
struct Memory {
    particles: Vec<Particle>,
    packed: Vec<[f32; 3]>,
    bodies: Vec<Body>,
    apart: [[Vec<f32>; 3]; 3],
    padded: [Vec<[f32; 4]>; 3],
    z_up: [Vec<[f32; 3]>; 3],
    wide: [Vec<[f64; 3]>; 3],
}

impl Memory {
    /// Rain, up to 3 above the ground and falling 0.3 in the step.
    fn new(terrain: &Terrain, points: &[[f32; 2]]) -> Self {
        let mut random = common::Random(3);
        let particle = |&[x, z]: &[f32; 2]| {
            let y = terrain.height([x, z]).get().unwrap_or(0.0) + 3.0 * random.unit();
            Particle {
                previous: [x, y, z],
                position: [x + 0.02, y - 0.3, z + 0.01],
                velocity: [1.2, -18.0, 0.6],
                impacts: 0,
            }
        };
        let particles: Vec<_> = points.iter().map(particle).collect();
        let all = [0, 1, 2].map(|k| {
            Vec::from_iter(particles.iter().map(|one| [one.position, one.previous, one.velocity][k]))
        });
        let body = |&Particle { previous, position, velocity, .. }: &Particle| Body {
            position,
            height: 0.0,
            previous,
            velocity,
        };
        Self {
            bodies: particles.iter().map(body).collect(),
            apart: all
                .each_ref()
                .map(|vectors| [0, 1, 2].map(|axis| vectors.iter().map(|vector| vector[axis]).collect())),
            padded: all.each_ref().map(|vectors| vectors.iter().map(|&[x, y, z]| [x, y, z, 1.0]).collect()),
            z_up: all.each_ref().map(|vectors| vectors.iter().map(|&vector| Up::Z.reorder(vector)).collect()),
            wide: all.each_ref().map(|vectors| vectors.iter().map(|vector| vector.map(f64::from)).collect()),
            packed: all[0].clone(),
            particles,
        }
    }

    fn restore(&mut self, layout: &str, start: &Self) {
        match layout {
            "packed" => {
                self.particles.clone_from(&start.particles);
                self.packed.clone_from(&start.packed);
            }
            "fields" => self.bodies.clone_from(&start.bodies),
            "apart" => self.apart.clone_from(&start.apart),
            "[f32; 4]" => self.padded.clone_from(&start.padded),
            "Z-up" => self.z_up.clone_from(&start.z_up),
            _ => self.wide.clone_from(&start.wide),
        }
    }

    /// The horizontal coordinates of one layout's positions.
    fn points(&self, layout: &str) -> (Up, Vectors<'_, 2>) {
        fn pair<S: Scalar, const N: usize>(vectors: &[[S; N]], second: usize) -> Vectors<'_, 2> {
            let (numbers, size) = (vectors.as_flattened(), size_of::<S>());
            Vectors::apart(
                [0, second].map(|axis| View::<S>::interleaved(numbers, axis * size, N * size).unwrap()),
            )
        }
        match layout {
            "fields" => (Up::Y, pair::<f32, 10>(bytemuck::cast_slice(&self.bodies), 2)),
            "apart" => (Up::Y, Vectors::apart([&self.apart[0][0], &self.apart[0][2]])),
            "[f32; 4]" => (Up::Y, pair(&self.padded[0], 2)),
            "Z-up" => (Up::Z, pair(&self.z_up[0], 1)),
            _ => (Up::Y, pair(&self.wide[0], 2)),
        }
    }

    /// Runs a job on one layout's positions, previous positions and velocities.
    fn with<T>(
        &mut self,
        layout: &str,
        job: impl FnOnce(Up, VectorsMut<3>, VectorsMut<3>, VectorsMut<3>) -> T,
    ) -> T {
        let (up, [positions, previous, velocities]) = match layout {
            "fields" => {
                let (a, b, c) = fields!(&mut self.bodies => Body { position, previous, velocity });
                (Up::Y, [a, b, c].map(VectorsMut::new))
            }
            "apart" => (Up::Y, self.apart.each_mut().map(|axes| VectorsMut::apart(axes.each_mut()))),
            "[f32; 4]" => (Up::Y, self.padded.each_mut().map(VectorsMut::new)),
            "Z-up" => (Up::Z, self.z_up.each_mut().map(VectorsMut::new)),
            _ => (Up::Y, self.wide.each_mut().map(VectorsMut::new)),
        };
        job(up, positions, previous, velocities)
    }
}

struct Room {
    points: Vec<[f32; 2]>,
    segments: Vec<Segment>,
    heights: Vec<Height>,
    hits: Vec<Hit>,
}

fn run(terrain: &Terrain, job: &str, layout: &str, memory: &mut Memory, room: &mut Room) -> Result<Report> {
    let (probe, clamp, collision) = (Probe::topmost(), Clamp::above(0.0), Collision::bounce(0.3));
    if layout == "packed" {
        return match job {
            "heights" => terrain.heights(&room.points, &mut room.heights),
            "floors" => terrain.floors(&memory.packed, probe, &mut room.heights),
            "clamp" => terrain.clamp(&mut memory.packed, clamp),
            "cast" => terrain.cast(&room.segments, &mut room.hits),
            _ => terrain.collide(&mut memory.particles, collision),
        };
    }
    if job == "heights" {
        let (up, points) = memory.points(layout);
        return terrain.views(up).heights(points, &mut room.heights);
    }
    if (job, layout) == ("floors", "fields") {
        let (positions, heights) = fields!(&mut memory.bodies => Body { position, height });
        return terrain.views(Up::Y).floors(Vectors::new(positions), probe, heights);
    }
    memory.with(layout, |up, positions, previous, velocities| match job {
        "floors" => terrain.views(up).floors(positions.into(), probe, &mut room.heights),
        "clamp" => terrain.views(up).clamp(positions, clamp),
        "cast" => terrain
            .views(up)
            .cast(Segments::new(previous.into(), positions.into()), Hits::from(&mut room.hits)),
        _ => terrain
            .views(up)
            .collide(Particles::new(previous.into(), positions).with_velocities(velocities), collision),
    })
}

fn main() -> Result<()> {
    let (field, backend) = (Heightfield::demo(), Backend::cpu().single_threaded());
    let grid = Terrain::new(field.clone(), &backend)?;
    let mesh = LazyCell::new(|| Terrain::new(field.to_mesh().unwrap(), &backend).unwrap());
    println!("{backend}: millions a second when packed, and each view's share of that\n");
    println!("{:34}{}", "", LAYOUTS.map(|layout| format!("{layout:>10}")).concat());
    for (kind, count) in [("grid", COUNTS[0]), ("grid", COUNTS[1]), ("mesh", 100_000)] {
        for (order, points) in [
            ("random", common::random_points(count, 1000.0)),
            ("coherent", common::coherent_points(count, 1000.0)),
        ] {
            let jobs = JOBS.map(|job| (job, format!("{kind} {job} {count} {order}")));
            let jobs: Vec<_> = jobs.into_iter().filter(|(_, name)| common::is_wanted(name)).collect();
            if jobs.is_empty() {
                continue;
            }
            let terrain = if kind == "grid" { &grid } else { &*mesh };
            let start = Memory::new(terrain, &points);
            let segments =
                start.particles.iter().map(|one| Segment::new(one.previous, one.position)).collect();
            let mut room = Room {
                points,
                segments,
                heights: vec![Height::default(); count],
                hits: vec![Hit::default(); count],
            };
            for (job, name) in jobs {
                // The layouts take turns, so that a slow spell of the machine slows them all.
                let (mut best, mut memory) = ([f64::INFINITY; LAYOUTS.len()], start.clone());
                for _ in 0..if kind == "grid" { (10_000_000 / count).min(200) } else { 5 } {
                    for (layout, best) in LAYOUTS.into_iter().zip(&mut best) {
                        memory.restore(layout, &start);
                        let started = Instant::now();
                        black_box(run(terrain, job, layout, &mut memory, &mut room)?);
                        *best = best.min(started.elapsed().as_secs_f64());
                    }
                }
                let shares: String =
                    best[1..].iter().map(|time| format!("{:10.2}", best[0] / time)).collect();
                println!("{name:34}{:10.1}{shares}", count as f64 / best[0] / 1e6);
            }
        }
    }
    Ok(())
}
