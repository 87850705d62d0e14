//! Bakes, in memory and as files.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use trueground::io::{self, ExportOptions, Sidecar};
use trueground::{Bake, Baker, Certificate, Fit, Gap};

use crate::arrays::handed_over;
use crate::options::parsed;
use crate::terrain::Terrain;
use crate::work::{call_back, detached, exception};

/// A bake in memory goes in pieces of this many cells a side, between which it can be stopped.
const PIECE: u32 = 512;

#[derive(FromPyObject)]
pub struct Grid {
    size: Option<[u32; 2]>,
    spacing: Option<[f64; 2]>,
    bounds: Option<[[f64; 2]; 2]>,
    fit: String,
    diagonal: Option<String>,
    fill_holes: bool,
}

impl Grid {
    fn bake(&self) -> PyResult<Bake> {
        let mut bake = Bake::new().with_fit(match &*self.fit {
            "above" => Fit::Above,
            "below" => Fit::Below,
            _ => Fit::Exact,
        });
        bake = self.size.into_iter().fold(bake, Bake::with_size);
        bake = self.spacing.into_iter().fold(bake, Bake::with_spacing);
        bake =
            self.bounds.into_iter().fold(bake, |bake, [corner, opposite]| bake.with_bounds(corner, opposite));
        bake = parsed("diagonal", self.diagonal.as_deref())?.into_iter().fold(bake, Bake::with_diagonals);
        Ok(if self.fill_holes { bake.with_holes_filled() } else { bake })
    }
}

/// The fields of the Python class.
type Certified = (f64, f64, Option<[f64; 2]>, Option<[f64; 2]>, bool, Option<[f64; 2]>);

fn certified(certificate: Certificate) -> Certified {
    let [above, below]: [Gap; 2] = [certificate.above(), certificate.below()];
    (
        above.distance(),
        below.distance(),
        above.place(),
        below.place(),
        certificate.is_bound(),
        certificate.bridged_hole(),
    )
}

fn tell(progress: Option<&Py<PyAny>>, done: u64, all: u64) {
    call_back(|py| progress.map_or(Ok(()), |progress| progress.call1(py, (done, all)).map(drop)));
}

fn each([columns, rows]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..rows).flat_map(move |j| (0..columns).map(move |i| [i, j]))
}

/// The samples, their number along each axis, the first one's place, the signed steps from there, the diagonals and the
/// certificate.
type Baked<'py> = (Bound<'py, PyByteArray>, [u32; 2], [f64; 2], [f64; 2], Option<String>, Certified);

#[pyfunction]
pub fn bake<'py>(
    py: Python<'py>,
    terrain: &Terrain,
    grid: Grid,
    progress: Option<Py<PyAny>>,
) -> PyResult<Baked<'py>> {
    let bake = grid.bake()?.with_tiles(PIECE);
    let baker = detached(py, || Baker::new(&terrain.inner, &bake))?;
    let (size @ [width, height], [columns, rows]) = (baker.size(), baker.tiles());
    let (mut certificate, mut diagonals) = (None::<Certificate>, None);
    let samples = PyByteArray::new_with(py, 4 * width as usize * height as usize, |samples| {
        detached(py, || {
            for (done, tile) in (1..).zip(each(baker.tiles())) {
                let (baked, [left, top]) = (baker.tile(tile)?, tile.map(|k| (k * PIECE) as usize));
                let own = baked.field().size()[0] as usize;
                for (index, [_, sample, _]) in baked.field().vertices().enumerate() {
                    let at = (top + index / own) * width as usize + left + index % own;
                    samples[4 * at..][..4].copy_from_slice(&sample.to_ne_bytes());
                }
                certificate = certificate.into_iter().chain([baked.certificate()]).reduce(Certificate::union);
                diagonals = diagonals.or(baked.field().diagonals());
                tell(progress.as_ref(), done, u64::from(columns) * u64::from(rows));
            }
            Ok(())
        })
    })?;
    let steps = [0, 1].map(|k| baker.spacing()[k].copysign(terrain.inner.ground().anchor().scale()[k]));
    Ok((
        samples,
        size,
        baker.origin(),
        steps,
        diagonals.map(|pattern| pattern.to_string()),
        certified(certificate.unwrap_or_default()),
    ))
}

#[pyclass(frozen, module = "trueground._native")]
pub struct Export {
    terrain: Py<Terrain>,
    bake: Bake,
    options: ExportOptions,
    is_tiled: bool,
}

/// The paths of the heightmaps, their certificate, and what an engine's importer asks for.
type Written = (Vec<PathBuf>, Certified, Vec<(String, String)>);

#[pymethods]
impl Export {
    #[new]
    fn new(
        terrain: Py<Terrain>,
        path: PathBuf,
        grid: Grid,
        engine: Option<&str>,
        tile: Option<u32>,
        height_range: Option<[f64; 2]>,
    ) -> PyResult<Self> {
        let options =
            ExportOptions::new(path, parsed("engine", engine)?).map_err(exception)?.with_up(terrain.get().up);
        let options = terrain.get().source.iter().fold(options, |options, source| {
            options.with_source(&source.bytes, &source.path, &source.options)
        });
        let options = height_range.into_iter().fold(options, ExportOptions::with_range);
        Ok(Self {
            terrain,
            bake: tile.into_iter().fold(grid.bake()?, Bake::with_tiles),
            options,
            is_tiled: tile.is_some(),
        })
    }

    /// Along each axis.
    fn files(&self, py: Python) -> PyResult<[u32; 2]> {
        detached(py, || Ok(self.settled()?.files()))
    }

    /// `save` gets a heightmap's path, its bytes, its sidecar's path and text, and any text for a `.prj`.
    fn write(
        &self,
        py: Python,
        only: Option<[u32; 2]>,
        save: Py<PyAny>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Written> {
        detached(py, || {
            let export = self.settled()?;
            let files = only.map_or_else(|| each(export.files()).collect(), |file| vec![file]);
            let pieces = if self.is_tiled { files.len() } else { each(export.baker().tiles()).count() };
            let (mut done, mut sidecars) = (0, Vec::<Sidecar>::new());
            let mut advance = || {
                done += 1;
                tell(progress.as_ref(), done, pieces as u64);
            };
            for &file in &files {
                if let Some(sidecar) = self.is_tiled.then(|| export.finished(file)).flatten() {
                    sidecars.push(sidecar);
                    advance();
                    continue;
                }
                let (made, path) = (export.file(file, &mut advance)?, export.path(file));
                let sidecar = (io::sidecar_path(&path), made.sidecar.to_string());
                call_back(|py| {
                    save.call1(py, (&path, handed_over(py, &made.heightmap)?, sidecar, &made.prj)).map(drop)
                });
                sidecars.push(made.sidecar);
            }
            let certificate = sidecars.iter().filter_map(Sidecar::certificate).reduce(Certificate::union);
            let settings = sidecars.iter().take(1).flat_map(Sidecar::import_settings);
            let settings = settings.map(|(name, value)| (name.into(), value.into())).collect();
            Ok((
                files.iter().map(|&file| export.path(file)).collect(),
                certified(certificate.unwrap_or_default()),
                settings,
            ))
        })
    }
}

impl Export {
    fn settled(&self) -> trueground::Result<io::Export<'_>> {
        io::Export::new(&self.terrain.get().inner, &self.bake, &self.options)
    }
}
