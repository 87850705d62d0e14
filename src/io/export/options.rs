//! The file that a bake is to become.

use std::path::{Path, PathBuf};

use super::format::{Format, Levels, refused};
use super::provenance::Provenance;
use crate::bake::Bake;
use crate::base::Result;
use crate::ground::Engine;
use crate::io::HeightmapOptions;
use crate::query::Up;

/// The file that an [`Export`](super::Export) makes, and the engine that is to import it.
#[derive(Clone, Debug)]
#[must_use]
pub struct ExportOptions {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    pub(super) levels: Levels,
    pub(super) up: Option<Up>,
    pub(super) provenance: Provenance,
}

impl ExportOptions {
    /// The path's extension picks the format: `.r16`, `.raw`, `.r32`, `.bin`, `.png`, `.tif`, `.exr`, `.npy` or `.csv`.
    /// An engine picks the size, the layout, the diagonal and the encoding that it imports.
    ///
    /// # Errors
    /// There is no such format, or it cannot hold the engine's samples.
    pub fn new(path: impl AsRef<Path>, engine: Option<Engine>) -> Result<Self> {
        let (path, levels) = (path.as_ref().to_owned(), Levels { range: None, of_source: [1.0, 0.0] });
        Ok(Self {
            format: Format::new(&path, engine)?,
            path,
            levels,
            up: None,
            provenance: Provenance::default(),
        })
    }

    /// Sets the heights that an integer format spans. By default they are the ground's.
    pub fn with_range(self, range: [f64; 2]) -> Self {
        Self { levels: Levels { range: Some(range), ..self.levels }, ..self }
    }

    /// Sets which axis the sidecar calls up. The default is that of [`Axes::new`](crate::Axes::new).
    pub fn with_up(self, up: Up) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Says what file the ground was read from, and with what [settled](HeightmapOptions::settled) options. A GeoTIFF
    /// and a `.prj` then get its reference system, and a copy of a 16-bit file keeps its stored values.
    pub fn with_source(self, bytes: &[u8], name: impl AsRef<Path>, options: &HeightmapOptions) -> Self {
        let of_source = [options.height_scale.unwrap_or(1.0), options.height_offset.unwrap_or(0.0)];
        Self {
            levels: Levels { of_source, ..self.levels },
            provenance: Provenance::of(bytes, name.as_ref(), options),
            ..self
        }
    }
}

/// The next size that an engine imports. With tiles, it is each of them that it imports.
pub(super) fn size_for(engine: Engine, bake: &Bake, asked: [u32; 2]) -> Result<[u32; 2]> {
    let refuse = |what: &str| refused(format!("{engine} does not import {what}; give "));
    let size = match bake.tile.map(|tile| (tile, engine.size_at_least([tile.saturating_add(1), 2]))) {
        None => engine.size_at_least(asked),
        Some((tile, Some([side, _]))) if side - 1 != tile => {
            return Err(refuse(&format!("tiles of {tile} cells"))
                .option("with_tiles")
                .then(format!(" {}", side - 1)));
        }
        Some((tile, None)) => {
            return Err(refuse(&format!("tiles of {tile} cells")).then("a smaller ").option("with_tiles"));
        }
        Some((_, Some([_, 2]))) => Some(asked),
        Some((tile, Some(_))) => Some(asked.map(|side| (side - 1).next_multiple_of(tile) + 1)),
    };
    let refusal = refuse(&format!("{} x {} samples", asked[0], asked[1]));
    match size {
        None => Err(refusal.then("a smaller ").option("with_size").then(", or ").option("with_tiles")),
        Some(size @ [width, height]) if size != asked && bake.size.is_some() => {
            Err(refusal.option("with_size").then(format!(" {width}x{height}")))
        }
        Some(size) => Ok(size),
    }
}

/// The size and the spacing of square cells that cover the same ground, if the engine needs those and the bake's
/// differ. `asked` is the grid that the bake gives alone, `size` the one that the engine imports for that, and `scale`
/// the local units for each map unit.
pub(super) fn square_cells(
    engine: Engine,
    bake: &Bake,
    (asked, spacing): ([u32; 2], [f64; 2]),
    size: [u32; 2],
    scale: [f64; 2],
) -> Result<Option<([u32; 2], [f64; 2])>> {
    let lengths = [0, 1].map(|k| spacing[k] * scale[k].abs() * f64::from(asked[k] - 1));
    let steps_of = |size: [u32; 2]| [0, 1].map(|k| lengths[k] / f64::from(size[k] - 1));
    let [dx, dz] = match bake.spacing {
        Some(given) => [0, 1].map(|k| given[k] * scale[k].abs()),
        None => steps_of(size),
    };
    if !engine.needs_square_cells() || (dx / dz - 1.0).abs() < 1e-7 {
        return Ok(None);
    } else if bake.spacing.is_some_and(|[x, z]| x != z) {
        return Err(
            refused(format!("{engine} needs square cells; give one value for ")).option("with_spacing")
        );
    }
    // The finer step loses nothing. A size that is set, or that the engine has rounded up, takes the coarser.
    let cells = lengths.map(|length| (length / dx.min(dz) * (1.0 - 2e-7)).ceil().clamp(1.0, 1e9) as u32);
    let is_free = bake.size.is_none() && engine.size_at_least([3, 2]) == Some([3, 2]);
    let (size, step) = match is_free {
        true => (cells.map(|cells| cells + 1), dx.min(dz)),
        false => (size, steps_of(size).into_iter().fold(0.0, f64::max)),
    };
    Ok(Some((size, scale.map(|scale| step / scale.abs()))))
}
