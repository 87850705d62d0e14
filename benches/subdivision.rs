//! Subdivision beside OpenSubdiv, on one thread: `cargo bench -p benches --bench subdivision [-- CAGE.obj LEVELS]`.
//!
//! The peer is a C++ program, so both sides time themselves in the same way, in alternating rounds.

mod common;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use trueground::{Backend, Refiner, Verify, io};

const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let path = arguments.next().map_or(root.join("../../shared/subdivision/real/car.obj"), PathBuf::from);
    let levels: u32 = arguments.next().map_or(Ok(4), |levels| levels.parse())?;
    let (parsed, one_thread) =
        (io::read_cage(&path, &io::MeshOptions::default())?, Backend::cpu().single_threaded());
    let positions = parsed.positions();

    // The peer's cold path starts from lists of faces, so ours repeats the work that parsing did on them.
    let from_cold = || -> Result<usize> {
        black_box(trueground::Cage::new(positions.iter().copied(), parsed.faces())?);
        let mut refiner = Refiner::new(&parsed, levels, &one_thread)?;
        black_box(refiner.refine(positions)?);
        Ok(black_box(refiner.quads()).len())
    };
    let before = status_bytes("VmRSS:");
    let faces = from_cold()? as f64;
    let peak = status_bytes("VmHWM:") - before;
    Refiner::new(&parsed, levels, &Backend::cpu().with_verify(Verify::Full))?.limit(positions)?;

    let peer = common::build_peer("opensubdiv", &["-losdCPU"], "OpenSubdiv: on Debian, libosd-dev");
    let [mut single, mut threaded] =
        [Refiner::new(&parsed, levels, &one_thread)?, Refiner::new(&parsed, levels, &Backend::cpu())?];
    let (mut ours, mut theirs) = ([f64::MAX; 4], [f64::MAX; 4]);
    for _ in 0..ROUNDS {
        let output =
            String::from_utf8(Command::new(&peer).arg(&path).arg(levels.to_string()).output()?.stdout)?;
        let figures = output.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        ensure!(figures.len() == 4, "OpenSubdiv did not finish");
        theirs = std::array::from_fn(|k| theirs[k].min(figures[k]));
        let round = [
            best(10, || from_cold().map(drop))?,
            best(30, || Ok(single.refine(positions).map(drop)?))?,
            best(30, || Ok(threaded.refine(positions).map(drop)?))?,
            best(10, || Ok(single.limit(positions).map(drop)?))?,
        ];
        ours = std::array::from_fn(|k| ours[k].min(round[k]));
    }

    println!(
        "{faces} faces at level {levels}\n{:28}{:>12}{:>12}{:>8}",
        "for each face", "trueground", "OpenSubdiv", "ratio"
    );
    let compare = |name: &str, ours: f64, theirs: f64| {
        println!("{name:28}{:12.1}{:12.1}{:8.1}", ours / faces, theirs / faces, theirs / ours);
    };
    compare("cold, ns", 1e9 * ours[0], 1e9 * theirs[0]);
    compare("warm beside its refiner, ns", 1e9 * ours[1], 1e9 * theirs[1]);
    compare("warm beside its stencils, ns", 1e9 * ours[1], 1e9 * theirs[2]);
    compare("peak memory, bytes", peak, theirs[3]);
    println!("{:28}{:12.1}", "warm on all threads, ns", 1e9 * ours[2] / faces);
    println!("{:28}{:12.1}", "warm with the limit, ns", 1e9 * ours[3] / faces);
    Ok(())
}

fn best(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..runs).try_fold(f64::MAX, |best, _| {
        let started = Instant::now();
        work().map(|()| best.min(started.elapsed().as_secs_f64()))
    })
}

/// NaN where there is no `/proc`.
fn status_bytes(key: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status.split_whitespace().skip_while(|word| *word != key).nth(1);
    1024.0 * kilobytes.and_then(|word| word.parse().ok()).unwrap_or(f64::NAN)
}
