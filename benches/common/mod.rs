//! Workloads that the benchmarks share.

#![allow(dead_code, reason = "no benchmark uses all of them")]

pub mod embree;
pub mod race;

use std::path::{Path, PathBuf};
use std::process::Command;

use parry3d::math::Vector;
use parry3d::shape::{HeightField, HeightFieldCellStatus};
use parry3d::utils::Array2;
#[allow(unused_imports)]
pub use trueground::internal::{Random, landscape};

/// Whether a name holds the filter on the command line, if there is one.
pub fn is_wanted(name: &str) -> bool {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    filter.is_none_or(|filter| name.contains(&filter))
}

pub fn random_points(count: usize, extent: f32) -> Vec<[f32; 2]> {
    let mut random = Random(1);
    (0..count).map(|_| [random.unit() * extent, random.unit() * extent]).collect()
}

/// A jittered square lattice, row by row.
pub fn coherent_points(count: usize, extent: f32) -> Vec<[f32; 2]> {
    let (mut random, side) = (Random(2), count.isqrt());
    let mut place = |step: usize| (step as f32 + 0.999 * random.unit()) * extent / side as f32;
    (0..count).map(|index| [place(index % side), place(index / side)]).collect()
}

pub fn parry_field(heights: &[f32], extent: f32) -> HeightField {
    let side = heights.len().isqrt();
    let heights = Array2::from_fn(side, side, |row, column| heights[row * side + column]);
    let mut field = HeightField::new(heights, Vector::new(extent, 1.0, extent));
    field.cells_statuses_mut().data_mut().fill(HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    field
}

/// Compiles `benches/NAME.cpp` against the first of the libraries that links.
pub fn build_peer(name: &str, libraries: &[&str], needs: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(Path::new(name).file_name().unwrap());
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{name}.cpp"));
    let compiles = |library: &&str| {
        let mut compiler = Command::new("c++");
        compiler.args(["-O3", "-std=c++17", "-o"]).arg(&program).arg(&source).arg(library);
        compiler.output().is_ok_and(|output| output.status.success())
    };
    assert!(libraries.iter().any(compiles), "the peer needs a C++ compiler and {needs}");
    program
}
