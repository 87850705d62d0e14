//! The flags of `bake`.

use std::path::PathBuf;

use trueground::{Bake, Diagonals, Engine, Fit};

use crate::options::{self, ComputeArgs, TerrainArgs};

/// Bake a collision heightmap, and say exactly how far it is from the source
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueground bake sculpt.glb --fit above --for unity -o map.raw\n  \
                        trueground bake survey.tif --out-spacing 2 --tile 512 -o tiles/map.tif")]
pub struct Args {
    /// The heightmap: .r16, .raw, .r32, .bin, .png, .tif, .exr, .npy or .csv. FILE.json and any .prj are written beside it
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: PathBuf,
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
    /// The heights that an integer format spans [default: the source's]
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    pub(super) out_range: Option<[f64; 2]>,
    /// Give samples with no ground the source's lowest height, as a format without holes does
    #[arg(long)]
    fill_holes: bool,
    /// Pick the size, layout, diagonal and encoding for an engine, and print what its importer asks for
    #[arg(long = "for", value_name = "ENGINE", value_parser = options::engine(), ignore_case = true)]
    pub(super) target: Option<Engine>,
    /// Write tiles of N cells a side, as FILE_xI_yJ. Those that an earlier run finished are kept
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..1 << 22))]
    pub(super) tile: Option<u32>,
    /// Bake just this tile
    #[arg(long, value_name = "I,J", value_parser = tile_number, requires = "tile")]
    pub(super) only: Option<[u32; 2]>,
    /// Bake nothing, and print the I,J of every tile
    #[arg(long, requires = "tile", conflicts_with = "only")]
    pub(super) list_tiles: bool,
    /// Draw the gaps: blue where the result is over the source, red where it is under
    #[arg(long, value_name = "OUT.png")]
    pub(super) error_map: Option<PathBuf>,
    #[command(flatten)]
    pub(super) terrain: TerrainArgs,
    #[command(flatten)]
    pub(super) compute: ComputeArgs,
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
    pub(super) fn fit(&self) -> Fit {
        match self.fit {
            FitName::Exact => Fit::Exact,
            FitName::Above => Fit::Above,
            FitName::Below => Fit::Below,
        }
    }

    pub(super) fn bake(&self) -> Bake {
        let mut bake = Bake::new().with_fit(self.fit());
        bake =
            self.bounds.into_iter().fold(bake, |bake, [x0, z0, x1, z1]| bake.with_bounds([x0, z0], [x1, z1]));
        bake = self.out_size.into_iter().fold(bake, Bake::with_size);
        bake = self.out_spacing.into_iter().fold(bake, Bake::with_spacing);
        bake = self.out_diagonal.into_iter().fold(bake, Bake::with_diagonals);
        bake = self.tile.into_iter().fold(bake, Bake::with_tiles);
        bake = if self.fill_holes { bake.with_holes_filled() } else { bake };
        if self.error_map.is_some() { bake.with_error_map() } else { bake }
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
