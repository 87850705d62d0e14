//! Bakes of a mesh beside a loop of Embree rays, on one thread: `cargo bench -p benches --bench bake`.
//!
//! Runs this long never escape the other work on a machine, so both sides count processor time. That needs Linux.

mod common;

use common::embree::Embree;
use common::{Random, coherent_points};
use glam::Vec3;
use trueground::{Backend, Bake, Baked, Fit, Height, Heightfield, Terrain, TriMesh};

const ROUNDS: usize = 2;
const SIDE: u32 = 4097;

fn main() {
    let (field, mut embree) = (Heightfield::demo(), Embree::start_with(&["--processor-time"]));
    let mesh = irregular(&field);
    embree.build(&mesh);
    let terrain = Terrain::new(mesh, &Backend::cpu().single_threaded()).unwrap();
    let bake = |side: u32, fit: Fit| Bake::new().with_size([side; 2]).with_fit(fit);

    let (mut best, mut baked) = ([f64::MAX; 4], None);
    for _ in 0..ROUNDS {
        let seconds = [
            rays(&mut embree),
            timed(|| terrain.resampled(&bake(SIDE, Fit::Exact)).unwrap()),
            timed(|| terrain.bake(&bake(SIDE, Fit::Exact)).unwrap()),
            timed(|| baked.replace(terrain.bake(&bake(SIDE, Fit::Above)).unwrap())),
        ];
        best = std::array::from_fn(|k| best[k].min(seconds[k]));
    }
    let [embree, exact, certified, above] = best;
    row("Embree, a ray for each sample", embree, 1.0, "");
    row("exact", exact, embree / exact, "times as fast as Embree");
    row("exact and its certificate", certified, embree / certified, "times as fast as Embree");
    row("above and its certificate", above, above / certified, "times exact and its certificate");
    check(&terrain, baked.unwrap());

    let large = timed(|| terrain.resampled(&bake(12_954, Fit::Exact)).unwrap());
    row("ten times the samples, exact", large, large / exact, "times as long");
    let large = timed(|| terrain.bake(&bake(12_954, Fit::Above)).unwrap());
    row("ten times the samples, above", large, large / above, "times as long");

    for side in [2049, 8193] {
        let fine = terrain.resampled(&bake(side, Fit::Exact)).unwrap();
        let fine = Terrain::new(fine, terrain.backend()).unwrap();
        let [exact, above] =
            [Fit::Exact, Fit::Above].map(|fit| timed(|| fine.bake(&bake(1025, fit)).unwrap()));
        row(
            &format!("a grid of {side}² to 1025², exact"),
            exact,
            1e9 * exact / f64::from(side * side),
            "ns a sample",
        );
        row(&format!("a grid of {side}² to 1025², above"), above, above / exact, "times exact");
    }
}

fn row(name: &str, seconds: f64, ratio: f64, meaning: &str) {
    println!("{name:32}{seconds:7.2} s{ratio:6.1} {meaning}");
}

/// Ten million points stay within the certificate, apart from the rounding of their two f32 queries.
fn check(source: &Terrain, baked: Baked) {
    let (points, certified) = (coherent_points(10_000_000, 1024.0), baked.certificate());
    let [theirs, ours] =
        [source, &Terrain::new(baked.into_field(), source.backend()).unwrap()].map(|terrain| {
            let mut heights = vec![Height::default(); points.len()];
            terrain.heights(&points, &mut heights).unwrap();
            heights
        });
    let gaps =
        ours.iter().zip(&theirs).filter_map(|(ours, theirs)| Some(ours.get().ok()? - theirs.get().ok()?));
    let (count, [over, under]) =
        gaps.fold((0, [0f32; 2]), |(n, [a, b]), gap| (n + 1, [a.max(gap), b.max(-gap)]));
    let [above, below] = [certified.above(), certified.below()].map(|gap| gap.distance() as f32);
    println!("{count} points: {over} above and {under} below; certified {above} and {below}");
    let rounding = 2.0 * f32::EPSILON * source.ground().bounds()[1][1];
    assert!(count > 9_990_000 && over <= above + rounding && under <= below + rounding);
}

/// The landscape's two million triangles, with the inner vertices moved off the lines of any grid.
fn irregular(field: &Heightfield) -> TriMesh {
    let mut random = Random(1);
    let mut nudged = |t: f32| if t % 1024.0 == 0.0 { t } else { t + 0.4 * (random.unit() - 0.5) };
    TriMesh::new(field.vertices().map(|[x, y, z]| [nudged(x), y, nudged(z)]), field.triangles()).unwrap()
}

/// The seconds that Embree itself takes for the grid, row by row.
fn rays(embree: &mut Embree) -> f64 {
    let rows: Vec<_> = (0..SIDE).collect();
    let ray = |i: u32, j: u32| [600.0, -600.0].map(|y| Vec3::new(i as f32 / 4.0, y, j as f32 / 4.0));
    let trace = |rows: &[u32]| {
        let rays: Vec<_> = rows.iter().flat_map(|&j| (0..SIDE).map(move |i| ray(i, j))).collect();
        let [seconds, hits] = embree.trace(&rays, false);
        assert!(hits > 0.995 * rays.len() as f64, "Embree hit only {hits} of {}", rays.len());
        seconds
    };
    rows.chunks(1025).map(trace).sum()
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let now = || {
        let text =
            std::fs::read_to_string("/proc/thread-self/schedstat").expect("processor time needs Linux");
        text.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
    };
    let started = now();
    std::hint::black_box(work());
    now() - started
}
