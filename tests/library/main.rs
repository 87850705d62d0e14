//! The library through its public API, on every backend that this machine has.

#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "io")]
#[path = "../common/gzip.rs"]
mod gzip;

mod bakes;
mod cases;
mod casts;
mod cell;
mod edits;
mod engines;
mod flush_to_zero;
mod follow;
#[cfg(feature = "wgpu_31")]
mod frame;
mod indexes;
mod layers;
mod leaks;
mod limit;
#[cfg(feature = "io")]
mod mesh_files;
mod meshes;
#[cfg(feature = "io")]
mod opensubdiv;
mod oracles;
#[cfg(feature = "wgpu_31")]
mod own_shader;
mod particles;
#[cfg(feature = "wgpu_31")]
mod pass_layouts;
mod promises;
#[cfg(feature = "io")]
mod real_meshes;
mod same_bits;
mod sphere;
mod subdivision;
mod vectors;
mod views;
mod warm_up;
mod world;
#[cfg(feature = "io")]
mod written;

use std::sync::LazyLock;

use common::Random;
use proptest::test_runner::{Config, RngSeed};
use trueground::{
    Backend, Contact, Diagonals, Ground, Height, Heightfield, Hit, Impact, Miss, NoHit, Probe, Processor,
    Segment, Terrain, Verify,
};

static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| {
    let backends: Vec<_> = Backend::all().chain(Backend::all_in_soft_float()).map(Result::unwrap).collect();
    for api in ["Vulkan", "OpenGL"] {
        let is_fenced = |name: String| name.contains(api) && !name.contains("soft-float");
        if !backends.iter().any(|backend| is_fenced(backend.to_string())) {
            common::skip(&format!("an adapter on {api} that passes the self-test"));
        }
    }
    backends
});

/// Without integer arithmetic, whose larger shaders take long to compile.
static FAST_BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| {
    BACKENDS.iter().filter(|backend| !backend.to_string().contains("soft-float")).cloned().collect()
});

/// The best CPU path and the best adapter, both fully verified.
fn both_backends() -> Vec<Backend> {
    let gpu = BACKENDS.iter().find(|backend| backend.processor() != Processor::Cpu).cloned();
    [Backend::cpu()].into_iter().chain(gpu).map(|backend| backend.with_verify(Verify::Full)).collect()
}

/// The answers, after checking that every backend and the single query agree with each other and the reference.
fn heights(field: &Heightfield, points: &[[f32; 2]]) -> Vec<Result<f32, Miss>> {
    let terrain = Terrain::new(field.clone(), &Backend::cpu()).unwrap();
    let singly: Vec<_> = points.iter().map(|&point| terrain.height(point)).collect();
    for backend in BACKENDS.iter() {
        let terrain = Terrain::new(field.clone(), &backend.clone().with_verify(Verify::Full)).unwrap();
        let mut batch = vec![Height::default(); points.len()];
        let report = terrain.heights(points, &mut batch).unwrap_or_else(|error| panic!("{backend}: {error}"));
        assert_eq!((report.checked, report.processor), (points.len() as u64, backend.processor()));
        assert_eq!(batch, singly, "{backend}");
    }
    singly.into_iter().map(Height::get).collect()
}

/// As [`heights`], for any ground and probe. Asking for less than a contact must give the same height.
fn contacts(ground: &Ground, positions: &[[f32; 3]], probe: Probe) -> Vec<Contact> {
    let (mut contacts, mut heights) =
        (vec![Contact::default(); positions.len()], vec![Height::default(); positions.len()]);
    for backend in both_backends() {
        let terrain = Terrain::new(ground.clone(), &backend).unwrap();
        terrain
            .contacts(positions, probe, &mut contacts)
            .unwrap_or_else(|error| panic!("{backend}: {error}"));
        terrain.floors(positions, probe, &mut heights).unwrap_or_else(|error| panic!("{backend}: {error}"));
        assert!(positions.iter().zip(&contacts).all(|(&at, &contact)| terrain.contact(at, probe) == contact));
    }
    contacts
}

/// As [`contacts`], for casts and lines of sight.
fn hits(ground: &Ground, segments: &[Segment]) -> Vec<Result<Impact, NoHit>> {
    let (mut hits, mut clear) = (vec![Hit::default(); segments.len()], vec![false; segments.len()]);
    for backend in both_backends() {
        let terrain = Terrain::new(ground.clone(), &backend).unwrap();
        terrain.cast(segments, &mut hits).unwrap_or_else(|error| panic!("{backend}: {error}"));
        terrain.lines_of_sight(segments, &mut clear).unwrap_or_else(|error| panic!("{backend}: {error}"));
        assert!(
            (0..hits.len())
                .all(|k| (terrain.hit(segments[k]), terrain.is_clear(segments[k])) == (hits[k], clear[k]))
        );
    }
    hits.into_iter().map(Hit::get).collect()
}

/// Steep noise from 10 to 13, on lines that f32 rounds.
fn rough_field(side: u32, random: &mut Random) -> Heightfield {
    let heights: Vec<_> = (0..side * side).map(|_| 10.0 + 3.0 * random.unit()).collect();
    let field = Heightfield::new(heights, [side, side]).unwrap().with_diagonals(Diagonals::CheckerOdd);
    field.with_spacing([0.3, 0.7]).unwrap().with_origin([-3.1, -5.3]).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Points at vertices, on edges, on both diagonals and anywhere, and one step of f32 beside each.
fn aimed_points(field: &Heightfield, count: usize, random: &mut Random) -> Vec<[f32; 2]> {
    let mut point = || {
        let cell = field.size().map(|side| random.below(side - 1));
        let (start, end, t) = (field.vertex(cell), field.vertex(cell.map(|k| k + 1)), random.unit());
        let (other, exact) = (random.unit(), random.pick(&[0.0, 0.5, 1.0]));
        let shares =
            random.pick(&[[0.0, 0.0], [1.0, 1.0], [exact, t], [t, exact], [t, t], [t, 1.0 - t], [t, other]]);
        [0, 1].map(|k| {
            let at = if shares[k] == 1.0 {
                end[2 * k]
            } else {
                start[2 * k] + shares[k] * (end[2 * k] - start[2 * k])
            };
            random.pick(&[at, at, at.next_up(), at.next_down()])
        })
    };
    (0..count).map(|_| point()).collect()
}
