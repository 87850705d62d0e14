//! Races trueground, parry and Embree on the same queries. Embree is a C++ program, so every side times itself in the
//! same way, in alternating rounds.

use std::time::Instant;

use glam::Vec3;
use parry3d::math::{Pose, Vector};
use parry3d::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use parry3d::shape::{Ball, Shape};
use trueground::{Height, Hit, NoHit, Probe, Segment, Terrain, TriMesh};

use super::embree::Embree;
use super::is_wanted;

const ROUNDS: usize = 5;

/// parry is given no more than this many queries, as some take it a millisecond.
const MOST_FOR_PARRY: usize = 10_000;

/// From where to where.
pub type Path = [Vec3; 2];

/// Returns its queries a second, and the share of them that hit.
type Contender<'a> = &'a mut dyn FnMut() -> [f64; 2];

/// One ground, as each library holds it.
pub struct Race<'a> {
    pub name: &'a str,
    pub ours: &'a Terrain,
    pub parry: &'a dyn Shape,
    /// Where parry's shape has its origin.
    pub middle: Vec3,
    pub embree: &'a mut Embree,
}

impl Race<'_> {
    /// The peers cast a ray down from where the probe starts.
    pub fn drops(&mut self, job: &str, positions: &[Vec3], step: Option<f32>) {
        let paths = self.downward(positions, step, 0.0);
        let points: Vec<_> = positions.iter().map(|at| [at.x, at.z]).collect();
        let (terrain, mut heights) = (self.ours, vec![Height::default(); positions.len()]);
        let mut ours = || {
            let seconds = timed(|| match step {
                None => terrain.heights(&points, &mut heights).unwrap(),
                Some(step) => terrain.floors(positions, Probe::step(step), &mut heights).unwrap(),
            });
            score(&heights, seconds, |height| height.get().is_ok())
        };
        self.against_rays(job, &mut ours, &paths, false);
    }

    /// With `any`, they are lines of sight.
    pub fn casts(&mut self, job: &str, paths: &[Path], any: bool) {
        let segments: Vec<_> = paths.iter().map(|&[start, end]| Segment::new(start, end)).collect();
        let (mut hits, mut are_clear) = (vec![Hit::default(); paths.len()], vec![true; paths.len()]);
        let terrain = self.ours;
        let mut ours = || {
            if any {
                let seconds = timed(|| terrain.lines_of_sight(&segments, &mut are_clear).unwrap());
                return score(&are_clear, seconds, |is_clear| !is_clear);
            }
            let seconds = timed(|| terrain.cast(&segments, &mut hits).unwrap());
            score(&hits, seconds, |hit| hit.get().is_ok())
        };
        self.against_rays(job, &mut ours, paths, any);
    }

    pub fn sweeps(&self, job: &str, paths: &[Path], radius: f32) {
        let segments: Vec<_> =
            paths.iter().map(|&[start, end]| Segment::new(start, end).with_radius(radius)).collect();
        let mut hits = vec![Hit::default(); paths.len()];
        let mut ours = || {
            let seconds = timed(|| self.ours.cast(&segments, &mut hits).unwrap());
            score(&hits, seconds, |hit| hit.get() != Err(NoHit::Clear))
        };
        race(self.name, job, &mut [&mut ours, &mut || self.parry_sweeps(paths, radius)]);
    }

    /// parry sweeps the sphere down from above the ground.
    pub fn rests(&self, job: &str, positions: &[Vec3], radius: f32) {
        let (paths, probe) = (self.downward(positions, None, radius), Probe::topmost().with_radius(radius));
        let mut heights = vec![Height::default(); positions.len()];
        let mut ours = || {
            let seconds = timed(|| self.ours.floors(positions, probe, &mut heights).unwrap());
            score(&heights, seconds, |height| height.get().is_ok())
        };
        race(self.name, job, &mut [&mut ours, &mut || self.parry_sweeps(&paths, radius)]);
    }

    fn downward(&self, positions: &[Vec3], step: Option<f32>, radius: f32) -> Vec<Path> {
        let [low, high] = self.ours.ground().bounds().map(|corner| corner[1]);
        let top = |at: Vec3| step.map_or(high + radius + 1.0, |step| at.y + step);
        positions.iter().map(|&at| [at.with_y(top(at)), at.with_y(low - 1.0)]).collect()
    }

    fn against_rays(&mut self, job: &str, ours: Contender, paths: &[Path], any: bool) {
        let Self { name, parry, middle, ref mut embree, .. } = *self;
        let mut parry_rays = || {
            parry_score(paths, |&[start, end]| {
                let ray = Ray::new(vector(start - middle), vector(end - start));
                match any {
                    true => RayCast::intersects_local_ray(parry, &ray, 1.0),
                    false => RayCast::cast_local_ray(parry, &ray, 1.0, false).is_some(),
                }
            })
        };
        let mut embree_rays = || {
            let ([seconds, hits], count) = (embree.trace(paths, any), paths.len() as f64);
            [count / seconds, hits / count]
        };
        race(name, job, &mut [ours, &mut parry_rays, &mut embree_rays]);
    }

    fn parry_sweeps(&self, paths: &[Path], radius: f32) -> [f64; 2] {
        let (ball, options) = (Ball::new(radius), ShapeCastOptions::with_max_time_of_impact(1.0));
        parry_score(paths, |&[start, end]| {
            let (pose, motion) = (Pose::from_translation(vector(start - self.middle)), vector(end - start));
            cast_shapes(&Pose::IDENTITY, Vector::ZERO, self.parry, &pose, motion, &ball, options)
                .unwrap()
                .is_some()
        })
    }
}

/// The contenders must agree on the share of queries that hit, or they have not done the same work.
fn race(ground: &str, job: &str, contenders: &mut [Contender]) {
    let (name, mut rates) = (format!("{ground}, {job}"), [f64::NAN; 3]);
    if !is_wanted(&name) {
        return;
    }
    for _ in 0..ROUNDS {
        let results: Vec<_> = contenders.iter_mut().map(|run| run()).collect();
        for ((rate, [each_second, hits]), tolerance) in rates.iter_mut().zip(&results).zip([0.0, 0.02, 0.005])
        {
            assert!((hits - results[0][1]).abs() <= tolerance, "{name}: {results:?}");
            *rate = rate.max(each_second / 1e6);
        }
    }
    row(&name, rates, true);
}

pub fn print_header() {
    println!(
        "{:52}{:>12}{:>12}{:>12}{:>9}{:>9}",
        "rates are millions a second", "trueground", "parry", "Embree", "× parry", "× Embree"
    );
}

pub fn row(name: &str, [ours, parry, embree]: [f64; 3], more_is_better: bool) {
    let [a, b] = [parry, embree].map(|theirs| if more_is_better { ours / theirs } else { theirs / ours });
    let figures = format!("{ours:12.3}{parry:12.3}{embree:12.3}{a:9.1}{b:9.2}");
    println!("{name:52}{}", figures.replace("NaN", "   "));
}

pub fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let _kept = work();
    started.elapsed().as_secs_f64()
}

fn score<T>(answers: &[T], seconds: f64, is_hit: impl Fn(&T) -> bool) -> [f64; 2] {
    let count = answers.len() as f64;
    [count / seconds, answers.iter().filter(|answer| is_hit(answer)).count() as f64 / count]
}

fn parry_score(paths: &[Path], is_hit: impl Fn(&Path) -> bool) -> [f64; 2] {
    let mut hits = Vec::with_capacity(MOST_FOR_PARRY);
    let seconds = timed(|| hits.extend(paths.iter().take(MOST_FOR_PARRY).map(is_hit)));
    score(&hits, seconds, |&is_hit| is_hit)
}

fn vector(from: Vec3) -> Vector {
    from.to_array().into()
}

pub fn parry_mesh(mesh: &TriMesh) -> parry3d::shape::TriMesh {
    let vertices = mesh.vertices().iter().map(|&at| at.into()).collect();
    parry3d::shape::TriMesh::new(vertices, mesh.triangles().to_vec()).unwrap()
}
