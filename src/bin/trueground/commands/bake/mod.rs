mod error_map;
mod format;
mod geotiff;
mod importer;
mod job;
mod sheet;
mod sidecar;
mod summary;
mod write;

use std::path::PathBuf;

use anyhow::Result;
use format::Format;
use job::Job;
use trueground::{Bake, Baker, Diagonals, Engine, Fit, Terrain};

use crate::options::{self, ComputeArgs, Loaded, TerrainArgs, Usage};
use crate::output::extension;

/// Bake a collision heightmap, and say exactly how far it is from the source
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueground bake sculpt.glb --fit above --for unity -o map.raw\n  \
                        trueground bake survey.tif --out-spacing 2 --tile 512 -o tiles/map.tif")]
pub struct Args {
    /// The heightmap: .r16, .raw, .r32, .bin, .png, .tif, .exr, .npy or .csv. FILE.json is written beside it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Samples of the result [default: a grid's own; for a mesh, by its number of triangles]
    #[arg(long, value_name = "WxH", value_parser = options::size, conflicts_with = "out_spacing")]
    out_size: Option<[u32; 2]>,
    /// Distance between its samples
    #[arg(long, value_name = "S|SX,SZ", value_parser = options::spacing, allow_hyphen_values = true)]
    out_spacing: Option<[f64; 2]>,
    /// Two opposite corner samples [default: the source's]
    #[arg(long, value_name = "X0,Z0,X1,Z1", value_parser = numbers::<4>, allow_hyphen_values = true)]
    bounds: Option<[f64; 4]>,
    /// The side of the source on which the result stays
    #[arg(long, default_value = "exact", ignore_case = true)]
    fit: FitName,
    /// How its cells are cut [default: the engine's, else a grid's own, else main]
    #[arg(long, value_name = "P", value_parser = options::diagonals(), ignore_case = true)]
    out_diagonal: Option<Diagonals>,
    /// The heights that an integer format spans [default: the source's, with room for the fit]
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    out_range: Option<[f64; 2]>,
    /// Give samples with no ground the source's lowest height, as a format without holes does
    #[arg(long)]
    fill_holes: bool,
    /// Pick the size, layout, diagonal and encoding for an engine, and print what its importer asks for
    #[arg(long = "for", value_name = "ENGINE", value_parser = options::engine(), ignore_case = true)]
    target: Option<Engine>,
    /// Write tiles of N cells a side, as FILE_xI_yJ. Those that an earlier run finished are kept
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..1 << 22))]
    tile: Option<u32>,
    /// Bake just this tile
    #[arg(long, value_name = "I,J", value_parser = tile_number, requires = "tile")]
    only: Option<[u32; 2]>,
    /// Bake nothing, and print the I,J of every tile
    #[arg(long, requires = "tile", conflicts_with = "only")]
    list_tiles: bool,
    /// Draw the gaps: blue where the result is over the source, red where it is under
    #[arg(long, value_name = "OUT.png")]
    error_map: Option<PathBuf>,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FitName {
    /// Sample the source
    Exact,
    /// Nowhere under its top surface
    Above,
    /// Nowhere over it
    Below,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let format = Format::new(&self.output, self.target)?;
        if self.error_map.as_deref().is_some_and(|path| extension(path) != "png") {
            return Err(Usage("--error-map writes a PNG, so its name must end in .png".into()).into());
        }
        let mut source = self.terrain.load_with_source()?;
        let (bake, size) = self.grid(&source.terrain)?;
        let format = format.suited_to(&source, &self, size)?;
        let backend = self.compute.open(f64::from(size[0]) * f64::from(size[1]))?;
        source = Loaded { terrain: source.terrain.with_backend(&backend)?, ..source };
        Job::new(&self, &source, self.settings(bake, &format), format)?.run()
    }

    fn fit(&self) -> Fit {
        match self.fit {
            FitName::Exact => Fit::Exact,
            FitName::Above => Fit::Above,
            FitName::Below => Fit::Below,
        }
    }

    /// Where the samples lie, and how many there are.
    fn grid(&self, terrain: &Terrain) -> Result<(Bake, [u32; 2])> {
        let mut bake = Bake::new();
        if let Some([x0, z0, x1, z1]) = self.bounds {
            bake = bake.with_bounds([x0, z0], [x1, z1]);
        }
        bake = match (self.out_size, self.out_spacing) {
            (Some(size), _) => bake.with_size(size),
            (None, Some(spacing)) => bake.with_spacing(spacing),
            (None, None) => bake,
        };
        let asked = Baker::new(terrain, &bake)?.size();
        let size = self.target.map_or(Ok(asked), |engine| self.size_for(engine, asked))?;
        Ok((if size == asked { bake } else { bake.with_size(size) }, size))
    }

    /// The next size that the engine imports. With tiles, it is each of them that it imports.
    fn size_for(&self, engine: Engine, asked: [u32; 2]) -> Result<[u32; 2], Usage> {
        let refuse =
            |what: String, hint: String| Err(Usage(format!("{engine} does not import {what}; {hint}")));
        let size = match self.tile.map(|tile| (tile, engine.size_at_least([tile + 1, 2]))) {
            None => engine.size_at_least(asked),
            Some((tile, Some([side, _]))) if side != tile + 1 => {
                return refuse(format!("tiles of {tile} cells"), format!("give --tile {}", side - 1));
            }
            Some((tile, None)) => {
                return refuse(format!("tiles of {tile} cells"), "give a smaller --tile".into());
            }
            Some((_, Some([_, 2]))) => Some(asked),
            Some((tile, Some(_))) => Some(asked.map(|side| (side - 1).next_multiple_of(tile) + 1)),
        };
        let what = format!("{} x {} samples", asked[0], asked[1]);
        match size {
            None => refuse(what, "give a smaller --out-size, or --tile".into()),
            Some(size @ [width, height]) if size != asked && self.out_size.is_some() => {
                refuse(what, format!("give --out-size {width}x{height}"))
            }
            Some(size) => Ok(size),
        }
    }

    fn settings(&self, mut bake: Bake, format: &Format) -> Bake {
        if let Some(pattern) = self.out_diagonal.or(format.diagonals()) {
            bake = bake.with_diagonals(pattern);
        }
        if self.is_either_diagonal() {
            bake = bake.with_either_diagonal();
        }
        if let Some(levels) = format.levels {
            bake = bake.with_quantizer(levels);
        }
        if !format.has_holes {
            bake = bake.with_holes_filled();
        }
        bake.with_fit(self.fit())
    }

    fn is_either_diagonal(&self) -> bool {
        self.target.is_some_and(|engine| engine.diagonals().is_none())
    }
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text.split(',').map(options::finite).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|_| format!("it takes {N} numbers, with commas between them"))
}

fn tile_number(text: &str) -> Result<[u32; 2], String> {
    let pair = text.split_once(',').and_then(|(i, j)| Some([i.trim().parse().ok()?, j.trim().parse().ok()?]));
    pair.ok_or_else(|| "it takes a column and a row, counted from 0, as in 3,0".into())
}
