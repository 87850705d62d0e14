//! The flags that name a terrain, and the reading of it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use trueground::internal::{self, Smoothing, Stream};
use trueground::io::{self, HeightmapOptions, MeshOptions, SampleType};
use trueground::world::{Shape, World};
use trueground::{Axes, Backend, Diagonals, Engine, Heightfield, Refiner, Terrain, TriMesh, Up};

use super::dialect::GridDialectArgs;
use super::values::{diagonals, engine, finite, memory, origin, size, smoothing, spacing, tolerance};
use super::{DisplaceArgs, displaced};
use crate::input::{self};
use crate::output::{progress, warn};
use crate::paths::is_standard_stream;
use crate::site::{Parts, Site};
use crate::usage::Usage;

#[derive(clap::Args)]
pub struct TerrainArgs {
    /// A heightmap (GeoTIFF, PNG, BMP, EXR, .asc, .hgt, .bil, .flt, .xyz, .npy, .csv or raw, zipped or not), a mesh (OBJ, glTF, GLB, PLY or STL), a world (a folder
    /// of tiles, a .vrt or a .world.json), or `demo`
    #[arg(help_heading = None)]
    pub terrain: PathBuf,
    #[command(flatten)]
    flags: TerrainFlags,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Terrain")]
struct TerrainFlags {
    /// Distance between samples [default: the file's, else 1]
    #[arg(long, value_name = "S|SX,SZ", value_parser = spacing, allow_hyphen_values = true)]
    spacing: Option<[f64; 2]>,
    /// Where sample (0,0) lies [default: the file's, else 0,0]
    #[arg(long, value_name = "X,Z", value_parser = origin, allow_hyphen_values = true)]
    origin: Option<[f64; 2]>,
    /// Height = stored value × K + B [default: the file's, else 1]
    #[arg(long, value_name = "K", value_parser = finite::<f64>, allow_hyphen_values = true)]
    height_scale: Option<f64>,
    /// See --height-scale [default: the file's, else 0]
    #[arg(long, value_name = "B", value_parser = finite::<f64>, allow_hyphen_values = true)]
    height_offset: Option<f64>,
    /// How cells are cut into triangles [default: main]
    #[arg(long, value_name = "P", value_parser = diagonals(), ignore_case = true)]
    diagonal: Option<Diagonals>,
    /// Take this engine's diagonal and encoding of values; other flags win over it
    #[arg(long, value_name = "NAME", value_parser = engine(), ignore_case = true)]
    engine: Option<Engine>,
    /// Swap the samples' rows and columns
    #[arg(long)]
    transpose: bool,
    /// Reverse the columns, after any --transpose
    #[arg(long)]
    flip_x: bool,
    /// Reverse the rows, after any --transpose
    #[arg(long)]
    flip_z: bool,
    /// Samples in a file without a header [default: square]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Samples of a file without a header: u8, u16, i16, f32, u16be, … [default: by extension]
    #[arg(long, value_name = "T")]
    sample_type: Option<SampleType>,
    /// How a colour picture packs its heights
    #[arg(long, ignore_case = true)]
    encoding: Option<Encoding>,
    /// Stored value that marks a hole [default: the file's]
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// Where a raster's ground ends: at its outermost samples, or at the edges of their pixels [default: sample]
    #[arg(long, ignore_case = true)]
    edge: Option<Edge>,
    /// What a table of three columns holds [default: by its header, its name or its first two columns]
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    three_columns: Option<ThreeColumns>,
    /// With z, the horizontal coordinates are x and y [default: z if georeferenced, else y]
    #[arg(long, ignore_case = true)]
    up: Option<UpName>,
    /// Refine a mesh by this many levels of Catmull–Clark first, or with `limit` take its limit surface itself
    #[arg(long, value_name = "N|limit", default_value = "0", value_parser = smoothing)]
    subdivide: Smoothing,
    /// How near to a limit surface its triangles lie, which spheres and casts meet [default: a mean edge / 200]
    #[arg(long, value_name = "D", value_parser = tolerance, allow_hyphen_values = true)]
    limit_tolerance: Option<f32>,
    #[command(flatten)]
    displace: DisplaceArgs,
    /// Keep about this much of a world's tiles in memory, as in 500MB
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = memory)]
    memory: u64,
    #[command(flatten)]
    text: GridDialectArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Encoding {
    Terrarium,
    TerrainRgb,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Edge {
    Sample,
    Pixel,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ThreeColumns {
    Xyz,
    Heights,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum UpName {
    Y,
    Z,
}

/// A terrain, and what it was made from.
pub struct Loaded {
    pub site: Site,
    /// How a heightmap's values were read, whoever decided it.
    pub options: HeightmapOptions,
    /// The file, and its content. The demo has none, and a world gives those of its first heightmap.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// The files beside a heightmap that had a say.
    pub companions: Vec<PathBuf>,
}

impl TerrainArgs {
    /// The same flags for another file.
    pub fn for_file(&self, path: &Path) -> Self {
        Self { terrain: path.into(), flags: self.flags.clone() }
    }

    /// For a command that speaks of the samples themselves.
    pub fn up_to_samples(&self) -> Self {
        Self { terrain: self.terrain.clone(), flags: TerrainFlags { edge: None, ..self.flags.clone() } }
    }

    /// The terrain on the CPU. A world has none of its parts yet.
    pub fn open(&self, with_materials: bool) -> Result<Site> {
        if self.is_world() { self.world() } else { Ok(self.file(with_materials)?.site) }
    }

    pub fn open_with_source(&self) -> Result<Loaded> {
        if !self.is_world() {
            return self.file(false);
        }
        let (site, given) = (self.world()?, self.heightmap_options());
        let path = site.stream().and_then(Stream::first_heightmap).map(Path::to_owned).unwrap_or_default();
        // What is wrong with a tile is said when it is needed.
        let bytes = std::fs::read(&path).unwrap_or_default();
        let settled = given.clone().with_sidecar_of(&path).and_then(|options| options.settled(&bytes, &path));
        Ok(Loaded { site, options: settled.unwrap_or(given), path, bytes, companions: Vec::new() })
    }

    fn is_world(&self) -> bool {
        self.terrain != Path::new("demo") && !is_standard_stream(&self.terrain) && io::is_world(&self.terrain)
    }

    fn world(&self) -> Result<Site> {
        if self.smoothing()? != Smoothing::Levels(0) {
            return Err(self.misplaced(
                "--subdivide",
                "a world",
                "meshes; a world file's part takes \"subdivide\"",
            ));
        }
        let _progress = progress(None).with_message("listing the world");
        let stream = Stream::open(&self.terrain, &self.heightmap_options())?.with_budget(self.flags.memory);
        let (axes, parts) = (stream.axes(), Parts::Streamed(stream.into()));
        Ok(Site { terrain: Terrain::new(World::new(axes.anchor())?, &Backend::cpu())?, axes, parts })
    }

    fn file(&self, with_materials: bool) -> Result<Loaded> {
        let _progress = progress(None).with_message("reading the terrain");
        let bytes = (self.terrain != Path::new("demo")).then(|| input::read(&self.terrain)).transpose()?;
        let is_mesh = |bytes: &[u8]| self.flags.sample_type.is_none() && io::is_mesh(bytes, &self.terrain);
        let (mut options, mut shape, mut companions) = (self.heightmap_options(), None, Vec::new());
        let terrain = match &bytes {
            Some(bytes) if is_mesh(bytes) => {
                let terrain;
                (terrain, shape) = self.mesh(bytes, with_materials)?;
                terrain
            }
            _ if self.smoothing()? != Smoothing::Levels(0) => {
                return Err(self.misplaced("--subdivide", "a heightmap", "meshes"));
            }
            Some(bytes) => {
                if !is_standard_stream(&self.terrain) {
                    options = options.with_sidecar_of(&self.terrain)?;
                }
                let terrain;
                (terrain, companions) = internal::open_raster(bytes, &self.terrain, &options)?;
                options = options.settled(bytes, &self.terrain)?;
                terrain
            }
            None => {
                options = options.settled(&[], "demo")?;
                demo(&options)?
            }
        };
        let up = options.z_up.map(|z_up| if z_up { Up::Z } else { Up::Y });
        let axes = Axes::new(up, terrain.ground().anchor());
        let name = self.terrain.file_name().map(Path::new).map_or_else(String::new, input::name);
        let site = Site { terrain, axes, parts: Parts::One { name, shape } };
        Ok(Loaded { site, options, path: self.terrain.clone(), bytes: bytes.unwrap_or_default(), companions })
    }

    fn mesh_options(&self) -> Result<MeshOptions> {
        let (flags, mut options) = (&self.flags, MeshOptions::default());
        let for_grids = [
            ("--spacing", flags.spacing.is_some()),
            ("--origin", flags.origin.is_some()),
            ("--diagonal", flags.diagonal.is_some()),
            ("--engine", flags.engine.is_some()),
            ("--transpose", flags.transpose),
            ("--flip-x", flags.flip_x),
            ("--flip-z", flags.flip_z),
            ("--size", flags.size.is_some()),
            ("--encoding", flags.encoding.is_some()),
            ("--nodata", flags.nodata.is_some()),
            ("--edge pixel", flags.edge == Some(Edge::Pixel)),
            ("--three-columns", flags.three_columns.is_some()),
        ];
        if let Some((flag, _)) = for_grids.into_iter().find(|&(_, is_given)| is_given) {
            return Err(self.misplaced(flag, "a mesh", "heightmaps"));
        }
        options.z_up = flags.up == Some(UpName::Z);
        options.on_warning = Some(warn);
        options.height_scale = flags.height_scale;
        options.height_offset = flags.height_offset;
        Ok(options)
    }

    fn smoothing(&self) -> Result<Smoothing, Usage> {
        let TerrainFlags { subdivide, limit_tolerance, ref displace, .. } = self.flags;
        match subdivide {
            Smoothing::Limit(_) | Smoothing::Levels(0) if displace.is_given() => Err(Usage(
                "--displace moves vertices, so it needs --subdivide with a number of levels".into(),
            )),
            Smoothing::Limit(_) => Ok(Smoothing::Limit(limit_tolerance)),
            _ if limit_tolerance.is_some() => Err(Usage("--limit-tolerance needs --subdivide limit".into())),
            levels => Ok(levels),
        }
    }

    /// With its shape, if that has the materials.
    fn mesh(&self, bytes: &[u8], with_materials: bool) -> Result<(Terrain, Option<Shape>)> {
        let (options, smoothing, cpu) = (self.mesh_options()?, self.smoothing()?, Backend::cpu());
        let cage = || io::parse_cage(bytes, &self.terrain, &options);
        let terrain = match smoothing {
            Smoothing::Levels(levels) if self.flags.displace.is_given() => {
                let cage = cage()?;
                let mut refiner = Refiner::new(&cage, levels, &cpu)?;
                let moves = self.flags.displace.moves(&mut refiner, &cage, &self.terrain)?;
                let raised = |[x, y, z]: [f32; 3]| [x, (f64::from(y) + cage.elevation()) as f32, z];
                let positions =
                    displaced(refiner.refine(cage.positions())?.positions, &moves).into_iter().map(raised);
                Terrain::new(TriMesh::new(positions, refiner.triangles())?.with_anchor(cage.anchor())?, &cpu)?
            }
            Smoothing::Levels(0) if !with_materials => {
                Terrain::new(io::parse_mesh(bytes, &self.terrain, &options)?, &cpu)?
            }
            Smoothing::Levels(levels) if !with_materials => Terrain::subdivided(&cage()?, levels, &cpu)?,
            _ => {
                let shape = internal::parse_smoothed(bytes, &self.terrain, &options, smoothing)?;
                return Ok((
                    Terrain::new(internal::mesh_of(&shape)?, &cpu)?,
                    with_materials.then_some(shape),
                ));
            }
        };
        Ok((terrain, None))
    }

    fn misplaced(&self, flag: &str, kind: &str, other_kind: &str) -> anyhow::Error {
        Usage(format!("{}: this is {kind}, and {flag} is for {other_kind}", self.terrain.display())).into()
    }

    /// A table is read after the terrain, which would have left nothing of standard input.
    pub fn check_apart_from(&self, table: &Path) -> Result<(), Usage> {
        match is_standard_stream(&self.terrain) && is_standard_stream(table) {
            true => Err(Usage("the terrain and the table cannot both come from standard input".into())),
            false => Ok(()),
        }
    }

    fn heightmap_options(&self) -> HeightmapOptions {
        let (flags, mut options) = (&self.flags, HeightmapOptions::default());
        options.spacing = flags.spacing;
        options.origin = flags.origin;
        options.height_scale = flags.height_scale;
        options.height_offset = flags.height_offset;
        options.nodata = flags.nodata;
        options.diagonals = flags.diagonal;
        options.engine = flags.engine;
        options.transpose = flags.transpose;
        options.flip = [flags.flip_x, flags.flip_z];
        options.z_up = flags.up.map(|up| up == UpName::Z);
        options.size = flags.size;
        options.xyz = flags.three_columns.map(|what| what == ThreeColumns::Xyz);
        options.to_pixel_edges = flags.edge == Some(Edge::Pixel);
        options.on_warning = Some(warn);
        options.sample_type = flags.sample_type;
        options.dialect = flags.text.dialect();
        options.encoding = flags.encoding.map(|encoding| match encoding {
            Encoding::Terrarium => io::Encoding::Terrarium,
            Encoding::TerrainRgb => io::Encoding::TerrainRgb,
        });
        options
    }
}

/// The demo goes through the reader of raw files, so that every flag means for it what it means for a file.
fn demo(options: &HeightmapOptions) -> Result<Terrain> {
    let bytes: Vec<u8> =
        Heightfield::demo().vertices().flat_map(|[_, height, _]| height.to_le_bytes()).collect();
    let mut options = options.clone();
    options.sample_type = Some("f32".parse()?);
    Ok(internal::open_raster(&bytes, "demo".as_ref(), &options)?.0)
}
