//! Opens whatever the command does.

use std::collections::HashMap;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use trueground::io::{self, Encoding, HeightmapOptions, MeshOptions, WorldFiles};
use trueground::world::World;

use crate::cage::Cage;
use crate::options::{self, Compute, parsed};
use crate::terrain::{Terrain, on_limit};
use crate::work::{detached, warn};

/// The heightmap that some ground was read from, which a bake takes its reference system and its levels from.
pub struct Source {
    pub path: PathBuf,
    pub bytes: PyBackedBytes,
    pub options: HeightmapOptions,
}

#[derive(FromPyObject)]
pub struct Reading {
    spacing: Option<[f64; 2]>,
    origin: Option<[f64; 2]>,
    height_scale: Option<f64>,
    height_offset: Option<f64>,
    nodata: Option<f64>,
    diagonal: Option<String>,
    engine: Option<String>,
    size: Option<[u32; 2]>,
    sample_type: Option<String>,
    encoding: Option<String>,
    transpose: bool,
    flip: [bool; 2],
    edge: String,
    xyz: Option<bool>,
    delimiter: Option<u8>,
    decimal: Option<u8>,
    skip: u64,
    /// `None` is the limit surface.
    subdivide: Option<u32>,
    limit_tolerance: Option<f32>,
    up: Option<String>,
}

impl Reading {
    fn is_z_up(&self) -> Option<bool> {
        self.up.as_ref().map(|up| up == "z")
    }

    fn for_heightmap(&self, path: &std::path::Path) -> PyResult<HeightmapOptions> {
        if self.subdivide != Some(0) {
            return Err(PyValueError::new_err(format!("{}: `subdivide` is for meshes", path.display())));
        }
        let mut options = HeightmapOptions::default();
        (options.spacing, options.origin, options.size) = (self.spacing, self.origin, self.size);
        (options.height_scale, options.height_offset, options.nodata) =
            (self.height_scale, self.height_offset, self.nodata);
        (options.transpose, options.flip, options.xyz) = (self.transpose, self.flip, self.xyz);
        (options.dialect.delimiter, options.dialect.decimal, options.dialect.skip) =
            (self.delimiter, self.decimal, self.skip);
        options.diagonals = parsed("diagonal", self.diagonal.as_deref())?;
        options.engine = parsed("engine", self.engine.as_deref())?;
        options.sample_type = parsed("sample_type", self.sample_type.as_deref())?;
        options.encoding = self
            .encoding
            .as_ref()
            .map(|name| if name == "terrarium" { Encoding::Terrarium } else { Encoding::TerrainRgb });
        (options.to_pixel_edges, options.z_up, options.on_warning) =
            (self.edge == "pixel", self.is_z_up(), Some(warn as _));
        Ok(options)
    }

    fn for_mesh(&self, path: &std::path::Path) -> PyResult<MeshOptions> {
        let for_grids = [
            ("spacing", self.spacing.is_some()),
            ("origin", self.origin.is_some()),
            ("nodata", self.nodata.is_some()),
            ("diagonal", self.diagonal.is_some()),
            ("engine", self.engine.is_some()),
            ("size", self.size.is_some()),
            ("encoding", self.encoding.is_some()),
            ("transpose", self.transpose),
            ("flip", self.flip != [false; 2]),
            ("edge", self.edge == "pixel"),
            ("xyz", self.xyz.is_some()),
        ];
        if let Some((keyword, _)) = for_grids.into_iter().find(|&(_, is_given)| is_given) {
            return Err(PyValueError::new_err(format!(
                "{}: this is a mesh, and `{keyword}` is for heightmaps",
                path.display()
            )));
        }
        let mut options = MeshOptions::default();
        (options.height_scale, options.height_offset) = (self.height_scale, self.height_offset);
        (options.z_up, options.on_warning) = (self.is_z_up() == Some(true), Some(warn as _));
        Ok(options)
    }

    fn terrain(&self, inner: trueground::Terrain, source: Option<Source>) -> Terrain {
        Terrain { inner, up: options::up(self.is_z_up().unwrap_or(true)), source }
    }
}

/// The demo landscape as a raw file, so that every option means for it what it means for a file.
#[pyfunction]
pub fn demo() -> Vec<u8> {
    trueground::Heightfield::demo().vertices().flat_map(|[_, height, _]| height.to_le_bytes()).collect()
}

#[pyfunction]
pub fn is_world(path: PathBuf) -> bool {
    io::is_world(path)
}

#[pyfunction]
pub fn files_beside(py: Python, path: PathBuf) -> PyResult<Vec<PathBuf>> {
    detached(py, || Ok(io::companions(path)))
}

#[pyfunction]
pub fn open_file(
    py: Python,
    path: PathBuf,
    bytes: PyBackedBytes,
    beside: HashMap<PathBuf, PyBackedBytes>,
    reading: Reading,
    compute: Compute,
) -> PyResult<Terrain> {
    if reading.sample_type.is_none() && io::is_mesh(&bytes, &path) {
        let options = reading.for_mesh(&path)?;
        let cage = || io::parse_cage(&bytes, &path, &options);
        let open = || match reading.subdivide {
            Some(0) => trueground::Terrain::new(io::parse_mesh(&bytes, &path, &options)?, &compute.open()?),
            Some(levels) => trueground::Terrain::subdivided(&cage()?, levels, &compute.open()?),
            None => on_limit(&cage()?, reading.limit_tolerance, &compute),
        };
        return Ok(reading.terrain(detached(py, open)?, None));
    }
    let options = reading.for_heightmap(&path)?;
    let (terrain, options) = detached(py, || {
        let options =
            options.with_files_beside(&path, |path| beside.get(path).map(|bytes| bytes.to_vec()))?;
        Ok((
            io::parse_raster(&bytes, &path, &options)?.with_backend(&compute.open()?)?,
            options.settled(&bytes, &path)?,
        ))
    })?;
    Ok(reading.terrain(terrain, Some(Source { path, bytes, options })))
}

#[pyfunction]
pub fn open_world(
    py: Python,
    path: PathBuf,
    area: Option<[[f64; 2]; 2]>,
    reading: Reading,
    compute: Compute,
) -> PyResult<Terrain> {
    let options = reading.for_heightmap(&path)?;
    detached(py, || {
        let mut files = WorldFiles::open(&path, &options)?;
        let mut terrain = trueground::Terrain::new(World::new(files.axes().anchor())?, &compute.open()?)?;
        files.load(&mut terrain, &[area.unwrap_or(files.extent())])?;
        Ok(reading.terrain(terrain, None))
    })
}

#[pyfunction]
pub fn open_cage(py: Python, path: PathBuf, bytes: &[u8], reading: Reading) -> PyResult<Cage> {
    let (options, up) = (reading.for_mesh(&path)?, options::up(reading.is_z_up().unwrap_or(true)));
    detached(py, || Ok(Cage { inner: io::parse_cage(bytes, &path, &options)?, up }))
}
