//! Options as the Python half passes them. It has checked each choice by name.

use std::str::FromStr;
use std::sync::OnceLock;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use trueground::{Anchor, Backend, Probe, Result, Up, Verify};

use crate::work::is_forked;

#[derive(FromPyObject)]
pub struct Compute {
    backend: String,
    verify: String,
    threads: bool,
}

impl Compute {
    /// A device is opened once. A driver does not survive a fork, so the child has the CPU, whose bits are the same.
    pub fn open(&self) -> Result<Backend> {
        static AUTO: OnceLock<Backend> = OnceLock::new();
        static GPU: OnceLock<Result<Backend>> = OnceLock::new();
        let backend = match &*self.backend {
            "auto" if !is_forked() => AUTO.get_or_init(Backend::auto).clone(),
            "gpu" if !is_forked() => GPU.get_or_init(Backend::gpu).clone()?,
            _ => Backend::cpu(),
        };
        let backend = backend.with_verify(match &*self.verify {
            "full" => Verify::Full,
            "sample" => Verify::Sample,
            _ => Verify::Off,
        });
        Ok(if self.threads { backend } else { backend.single_threaded() })
    }
}

pub fn up(is_z_up: bool) -> Up {
    if is_z_up { Up::Z } else { Up::Y }
}

/// For vertices that have been turned upright, and not mirrored.
pub fn anchor(position: [f64; 2], is_z_up: bool) -> Anchor {
    if is_z_up { Anchor::north_up(position) } else { Anchor::at(position) }
}

pub fn probe((step, radius): (Option<f32>, f32)) -> Probe {
    step.map_or(Probe::topmost(), Probe::step).with_radius(radius)
}

pub fn parsed<T: FromStr<Err = trueground::Error>>(keyword: &str, text: Option<&str>) -> PyResult<Option<T>> {
    text.map(str::parse).transpose().map_err(|why| PyValueError::new_err(format!("{keyword}: {why}")))
}
