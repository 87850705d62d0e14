//! Explains another program's heights.

use pyo3::prelude::*;
use trueground::doctor::{self, Explanation, Observation, Surface};
use trueground::{Engine, Ground};

use crate::arrays::In;
use crate::terrain::Terrain;
use crate::work::detached;

/// The fields of the Python class.
type Explained = (String, Vec<String>, bool, [bool; 2], Option<[f64; 2]>, f64, f64, f64, usize);

fn explained(
    ground: &Ground,
    Explanation { theory, scale, offset, max_error, missed, .. }: Explanation,
) -> Explained {
    let engines = Engine::ALL
        .iter()
        .filter(|engine| engine.diagonals().map(Surface::Triangles) == Some(theory.surface));
    let origin = if let Ground::Grid(field) = ground { Some(theory.origin(field)) } else { None };
    (
        theory.surface.to_string(),
        engines.map(Engine::to_string).collect(),
        theory.transposed,
        theory.flip,
        origin,
        scale,
        offset,
        max_error,
        missed,
    )
}

/// Each observation is a point and then its height. Returns whether the first explanation fits, and within what.
#[pyfunction]
pub fn diagnose(
    py: Python,
    terrain: &Terrain,
    observed: In<3>,
    tolerance: Option<f64>,
) -> PyResult<(bool, f64, Vec<Explained>)> {
    detached(py, || {
        let observed = (0..observed.len())
            .map(|row| observed.row(row))
            .map(|[x, z, height]| Observation::new([x, z], height));
        let diagnosis = doctor::diagnose(&terrain.inner, &Vec::from_iter(observed), tolerance)?;
        let all = [diagnosis.best].into_iter().chain(diagnosis.rivals.iter().map(|&(rival, _)| rival));
        Ok((
            diagnosis.fits,
            diagnosis.tolerance,
            all.map(|one| explained(terrain.inner.ground(), one)).collect(),
        ))
    })
}
