//! The native half of the Python package. The other half has checked shapes and types, and made room for the answers.

mod arrays;
mod bakes;
mod cage;
mod doctor;
mod files;
mod limit;
mod options;
mod points;
mod queries;
mod terrain;
mod work;

use std::ffi::OsString;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        bakes::{Export, bake},
        cage::Cage,
        doctor::diagnose,
        files::{demo, files_beside, is_world, open_cage, open_file, open_world},
        grey_png,
        limit::Limit,
        points::{heights, one_height, scan},
        queries::{cast, clamp, collide, contacts, floors, is_clear, normals},
        run_command,
        terrain::Terrain,
        work::after_fork,
        workload_hash,
    };

    #[pymodule_export]
    const HASH: u64 = trueground::workload::HASH;
    #[pymodule_export]
    const NUMERICS_VERSION: u32 = trueground::NUMERICS_VERSION;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

#[pyfunction]
fn workload_hash(py: Python, compute: options::Compute) -> PyResult<u64> {
    work::detached(py, || Ok(trueground::workload::run(&compute.open()?)?.hash))
}

/// `-P` keeps a folder of the same name from standing in for the package.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| trueground_command::run(arguments, &["-P", "-m", "trueground"]))
}

/// Of pixels that are a grey and an alpha.
#[pyfunction]
fn grey_png(pixels: &[u8], width: u32, height: u32) -> PyResult<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.map(|()| file).map_err(|why| PyValueError::new_err(why.to_string()))
}
