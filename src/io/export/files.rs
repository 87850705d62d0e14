//! Bakes file after file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::format::{AllSamples, Format, Sample, refused};
use super::options::{ExportOptions, size_for, square_cells};
use super::provenance::Provenance;
use super::recipe::{Fingerprint, checksum};
use super::sheet::{Place, Sheet};
use super::{encode, error_map, importer};
use crate::NUMERICS_VERSION;
use crate::bake::{Bake, Baked, Baker, Overview, Quantizer, Supply};
use crate::base::{Error, Result};
use crate::ground::{Axes, Engine, Ground};
use crate::io::sidecar::{BakeRecord, Sidecar};
use crate::io::sidecar_path;
use crate::query::{Report, Up};
use crate::terrain::Terrain;
use crate::terrain::verify::timed;

/// A grid that goes into one file is still baked in pieces of this many cells a side, so that progress can be shown.
const PIECE: u32 = 1024;

/// A [`Bake`] as heightmap files, each with its [`Sidecar`]: one file, or one for each [tile](Bake::with_tiles).
///
/// It makes their bytes, and leaves the writing to you.
///
/// ```
/// use trueground::io::{Export, ExportOptions};
/// use trueground::{Backend, Bake, Engine, Fit, Heightfield, Terrain};
///
/// let terrain = Terrain::new(Heightfield::new([0.0, 1.0, 2.0, 7.0], [2, 2])?, &Backend::cpu())?;
/// let options = ExportOptions::new("map.raw", Some(Engine::Unity))?;
/// let file = Export::new(&terrain, &Bake::new().with_fit(Fit::Above), &options)?.file([0, 0], || ())?;
///
/// assert_eq!(file.heightmap.len(), 2 * 33 * 33);
/// assert!(file.sidecar.import_settings().any(|setting| setting == ("Resolution", "33")));
/// # Ok::<(), trueground::Error>(())
/// ```
pub struct Export<'a> {
    baker: Baker<'a>,
    /// As the format and the engine need it. It has tiles only if the files do.
    bake: Bake,
    path: PathBuf,
    format: Format,
    axes: Axes,
    system: Provenance,
    recipe: String,
}

/// The content of one heightmap, and of the files beside it.
#[derive(Clone)]
#[non_exhaustive]
pub struct ExportedFile {
    /// It belongs at [`Export::path`].
    pub heightmap: Vec<u8>,
    /// Its text belongs at [`sidecar_path`]. Write it last: it says that the heightmap is finished.
    pub sidecar: Sidecar,
    /// The reference system as well-known text, if the source names one. It belongs beside the heightmap, with the
    /// extension `prj`.
    pub prj: Option<String>,
    /// For [`Bake::with_error_map`], a PNG: blue where the heightmap is over the source, and red where it is under.
    pub error_map: Option<Vec<u8>>,
    /// How many samples it has along X and Z.
    pub size: [u32; 2],
    /// Where the queries ran, and what verification found.
    pub report: Report,
    /// How long they and the certificate took, without the encoding.
    pub baking_time: Duration,
}

impl<'a> Export<'a> {
    /// Settles the grid and the format, and bakes nothing yet. An integer format chooses the bake's quantizer. An engine
    /// chooses its diagonals unless they are set, the next size that it imports unless that is set, and square cells if it needs them.
    ///
    /// # Errors
    /// The engine does not import the size or the tiles that are set, a range is set for floats, or as for
    /// [`Baker::new`].
    pub fn new(terrain: &'a Terrain, bake: &Bake, options: &ExportOptions) -> Result<Self> {
        let (ground, baker) = (terrain.ground(), Baker::new(terrain, bake)?);
        let grid = match ground {
            Ground::Grid(field) => Some(field),
            Ground::World(world) => world.sole_lattice(),
            Ground::Mesh(_) => None,
        };
        let samples: AllSamples = &mut |test| Ok(grid.is_some_and(|field| field.all_samples(test)));
        Self::of(terrain, (&baker, samples), bake, options, |recipe| {
            match ground {
                Ground::World(world) => {
                    recipe.feed_text(&format!("{:?}", (world.anchor(), baker.whole().cells)))
                }
                _ => recipe.feed_text(&format!("{ground:?}")),
            }
            recipe.feed_ground(ground);
        })
    }

    /// The baker is that of the bake as it was asked for.
    pub(in crate::io) fn of(
        terrain: &'a Terrain,
        (baker, samples): (&Baker, AllSamples),
        bake: &Bake,
        options: &ExportOptions,
        sign: impl FnOnce(&mut Fingerprint),
    ) -> Result<Self> {
        let (whole, asked): (&Overview, _) = (baker.whole(), baker.size());
        let (engine, scale) = (options.format.engine, whole.anchor.scale());
        let size = engine.map_or(Ok(asked), |engine| size_for(engine, bake, asked))?;
        let square = engine
            .map(|engine| square_cells(engine, bake, (asked, baker.spacing()), size, scale))
            .transpose()?;
        let (bake, size) = match square.flatten() {
            Some((size, spacing)) => (bake.clone().with_size(size).with_spacing(spacing), size),
            None => (bake.clone(), size),
        };
        let mut format = options.format.clone().suited_to((whole, samples), &bake, size, options.levels)?;
        let mut bake = if size == asked { bake } else { bake.with_size(size) };
        if engine == Some(Engine::Godot) && format.sample == Sample::F32 {
            let cell = (Baker::of(terrain, Some(whole), &bake)?.spacing()[0] * scale[0]) as f32;
            format.unit = Some(cell.into()).filter(|&unit| unit != 1.0);
            bake.stored_unit = format.unit;
        }
        if let Some(levels) = format.levels {
            bake = bake.with_quantizer(levels);
        }
        bake.diagonals = bake.diagonals.or(format.diagonals());
        bake.either_diagonal |= format.engine.is_some_and(|engine| engine.diagonals().is_none());
        bake.fills_holes = !format.has_holes;

        let (axes, pieces) =
            (Axes::new(options.up, whole.anchor), bake.clone().with_tiles(bake.tile.unwrap_or(PIECE)));
        let (system, mut essence) =
            (options.provenance.for_ground(axes.anchor().is_geographic()), pieces.clone());
        essence.error_map = false;
        let (version, up) = (env!("CARGO_PKG_VERSION"), axes.reorder(["x", "y", "z"])[1]);
        let mut recipe = Fingerprint::default();
        recipe.feed_text(&format!("{version} {NUMERICS_VERSION} {essence:?} {format:?} {system:?} {up} "));
        sign(&mut recipe);
        let (baker, recipe) = (Baker::of(terrain, Some(whole), &pieces)?, recipe.text());
        Ok(Self { baker, bake, path: options.path.clone(), format, axes, system, recipe })
    }

    /// The grid that was settled. Without tiles of your own, its tiles are the pieces in which the one file is baked.
    pub fn baker(&self) -> &Baker<'a> {
        &self.baker
    }

    /// The number of files along X and Z.
    pub fn files(&self) -> [u32; 2] {
        if self.bake.tile.is_some() { self.baker.tiles() } else { [1, 1] }
    }

    /// Where file `[i, j]` belongs. With tiles, tile 3,0 of `map.r16` is `map_x3_y0.r16`.
    pub fn path(&self, file: [u32; 2]) -> PathBuf {
        self.numbered(&self.path, file)
    }

    /// Another path, such as that of an error map, with the same number.
    pub fn numbered(&self, path: &Path, [i, j]: [u32; 2]) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_x{i}_y{j}."));
        name.push(path.extension().unwrap_or_default());
        if self.bake.tile.is_some() { path.with_file_name(name) } else { path.to_owned() }
    }

    /// The levels of an integer format.
    pub fn quantizer(&self) -> Option<Quantizer> {
        self.format.levels
    }

    /// Whether a sample with no ground gets a height, because the format, the engine or the bake has no holes.
    pub fn fills_holes(&self) -> bool {
        self.bake.fills_holes
    }

    /// What the engine does to the heights on import, which the certificate cannot cover.
    pub fn caution(&self) -> Option<&'static str> {
        self.format.engine.and_then(importer::caution)
    }

    /// The sidecar of a file that lies at its [`path`](Self::path), was made by this very export, and is unchanged since.
    pub fn finished(&self, file: [u32; 2]) -> Option<Sidecar> {
        let (path, read) =
            (self.path(file), |path: &Path| std::fs::read(Some(path).filter(|path| path.is_file())?).ok());
        let sidecar = Sidecar::parse(&read(&sidecar_path(&path))?).ok()??;
        let record = sidecar.bake.as_ref()?;
        let is_same = record.recipe == self.recipe && record.tile == self.tile(file);
        (is_same && record.crc32 == checksum(&read(&path)?)).then_some(sidecar)
    }

    /// Bakes file `[i, j]`, and calls `progress` after each of the [baker](Self::baker)'s tiles.
    ///
    /// # Errors
    /// There is no such file, it would have over 2²⁹ samples, a single file has no ground at all, or as for
    /// [`Baker::tile`].
    pub fn file(&self, file: [u32; 2], mut progress: impl FnMut()) -> Result<ExportedFile> {
        self.file_from(None, file, &mut progress)
    }

    pub(in crate::io) fn file_from(
        &self,
        mut supply: Option<&mut dyn Supply>,
        file: [u32; 2],
        progress: &mut dyn FnMut(),
    ) -> Result<ExportedFile> {
        let ([i, j], [columns, rows]) = (file, self.files());
        if i >= columns || j >= rows {
            return Err(refused(format!(
                "there is no tile {i},{j}; there are {columns} x {rows}, counted from 0"
            )));
        }
        let (side, whole) = (self.bake.tile.unwrap_or(PIECE), self.baker.size());
        let first = file.map(|k| k * side);
        let (size, [across, down]) = match self.bake.tile {
            Some(_) => ([0, 1].map(|k| (whole[k] - first[k]).min(side.saturating_add(1))), [1, 1]),
            None => (whole, self.baker.tiles()),
        };
        let (mut sheet, mut report) = (Sheet::new(first, size)?, Report::default());
        let (baked, baking_time) = timed(|| {
            (0..down).flat_map(|row| (0..across).map(move |column| [i + column, j + row])).try_for_each(
                |piece| {
                    let mut take = |corner, baked: Baked| {
                        sheet.add(corner, &baked);
                        report.absorb(baked.report().clone(), 0);
                    };
                    match &mut supply {
                        Some(supply) => self.baker.tile_from(*supply, piece, &mut take)?,
                        None => take(piece.map(|k| k * side), self.baker.tile(piece)?),
                    }
                    progress();
                    Ok::<_, Error>(())
                },
            )
        });
        baked?;
        if self.bake.tile.is_none() && sheet.holes() == sheet.heights.len() {
            let why =
                format!("there is no ground under any of the {} x {} samples; check ", size[0], size[1]);
            return Err(Error::input(why).option("with_bounds"));
        }

        let place = self.place(&sheet);
        let heightmap = encode::encode(&sheet, &self.format, place, &self.system.keys)
            .map_err(|error| error.at(self.path(file).display()))?;
        let error_map =
            self.bake.error_map.then(|| error_map::encode(&sheet, self.format.is_reversed)).transpose()?;
        let sidecar = self.describe(&sheet, place, file, &heightmap);
        Ok(ExportedFile {
            heightmap,
            sidecar,
            prj: self.system.prj.clone(),
            error_map,
            size,
            report,
            baking_time,
        })
    }

    fn tile(&self, file: [u32; 2]) -> Option<[u32; 2]> {
        self.bake.tile.map(|_| file)
    }

    fn place(&self, sheet: &Sheet) -> Place {
        let step = [0, 1].map(|k| self.baker.spacing()[k].copysign(self.axes.anchor().scale()[k]));
        let (row, sign) = if self.format.is_reversed { (sheet.size[1] - 1, -1.0) } else { (0, 1.0) };
        let first = [sheet.first[0], sheet.first[1] + row].map(f64::from);
        Place {
            origin: [0, 1].map(|k| self.baker.origin()[k] + first[k] * step[k]),
            step: [step[0], sign * step[1]],
        }
    }

    fn describe(&self, sheet: &Sheet, place: Place, file: [u32; 2], heightmap: &[u8]) -> Sidecar {
        let (format, [scale, offset]) = (&self.format, self.format.scale_and_offset());
        let import =
            format.engine.map(|engine| importer::settings(engine, sheet, format, place, self.axes.anchor()));
        let record = BakeRecord {
            fit: format!("{:?}", self.bake.fit).to_lowercase(),
            certificate: sheet.certificate,
            either_diagonal: self.bake.either_diagonal,
            holes: sheet.holes() as u64,
            tile: self.tile(file),
            import: import.into_iter().flatten().map(|(name, value)| (name.into(), value)).collect(),
            recipe: self.recipe.clone(),
            crc32: checksum(heightmap),
        };
        Sidecar {
            size: Some(sheet.size),
            origin: Some(place.origin),
            spacing: Some(place.step.map(f64::abs)),
            diagonals: Some(sheet.stored_diagonals(format)),
            z_up: Some(self.axes.up() == Up::Z),
            sample_type: format.sample.name().parse().ok(),
            nodata: format.nodata.map(f64::from),
            height_scale: Some(scale),
            height_offset: Some(offset),
            engine: format.engine,
            is_column_major: Some(format.is_column_major()),
            rows_descend: Some(place.step[1] < 0.0),
            in_degrees: Some(self.axes.anchor().is_geographic()),
            height_unit: Some(self.axes.anchor().height_unit()).filter(|&unit| unit != 1.0),
            bake: Some(record),
            ..Sidecar::default()
        }
    }
}

impl fmt::Debug for Export<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export").field("path", &self.path).field("bake", &self.bake).finish_non_exhaustive()
    }
}

impl fmt::Debug for ExportedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExportedFile").field("sidecar", &self.sidecar).finish_non_exhaustive()
    }
}
