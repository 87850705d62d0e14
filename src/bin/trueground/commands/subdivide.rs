use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use indicatif::HumanCount;
use trueground::io::Model;
use trueground::{Axes, Boundary, Cage, CreaseMethod, LinearUvs, Refiner, io};

use crate::input;
use crate::model_file::ModelFile;
use crate::options::ComputeArgs;
use crate::output::{self, print_account, tell};

/// Refine a cage by Catmull–Clark
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground subdivide car.obj --levels 4 --limit -o car.glb")]
pub struct Args {
    /// OBJ (with OpenSubdiv's tags if it has any), glTF, GLB, PLY or STL
    cage: PathBuf,
    /// Steps of subdivision; each makes four faces of one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    levels: u32,
    /// An .obj or .glb file [default: OBJ on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Whether boundary vertices with one face stay put [default: the cage's tag, else edge-and-corner]
    #[arg(long, ignore_case = true)]
    boundary: Option<BoundaryName>,
    /// How semi-sharp creases decay [default: the cage's tag, else uniform]
    #[arg(long, ignore_case = true)]
    crease_method: Option<MethodName>,
    /// Where UVs are interpolated linearly [default: the cage's tag, else boundaries]
    #[arg(long, ignore_case = true)]
    uv: Option<UvName>,
    /// Move the vertices onto the limit surface, and write its normals
    #[arg(long)]
    limit: bool,
    /// Write triangles to OBJ; GLB always has them
    #[arg(long)]
    triangulate: bool,
    #[command(flatten)]
    compute: ComputeArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BoundaryName {
    EdgeAndCorner,
    EdgeOnly,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    Uniform,
    Chaikin,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum UvName {
    None,
    CornersOnly,
    CornersPlus1,
    CornersPlus2,
    Boundaries,
    All,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let file = ModelFile::create(self.output.as_deref(), &[&self.cage])?;
        let cage = self.cage()?;
        let quads =
            cage.faces().map(<[u32]>::len).sum::<usize>() as f64 * 4f64.powf(f64::from(self.levels) - 1.0);
        let backend = self.compute.open(quads)?;

        let progress = output::progress(None).with_message("refining");
        let mut refiner = Refiner::new(&cage, self.levels, &backend)?;
        file.check_room(quads, if self.limit { 24.0 } else { 12.0 })?;
        let (uvs, corners) = (refiner.uvs()?, self.corners(refiner.quads()));
        let started = Instant::now();
        let surface =
            if self.limit { refiner.limit(cage.positions()) } else { refiner.refine(cage.positions()) }?;
        let elapsed = started.elapsed();
        drop(progress);

        let (uvs, uv_corners) = uvs.map(|uvs| (uvs.values, self.corners(&uvs.quads))).unwrap_or_default();
        let (arity, shape) = if self.triangulate { (3, "triangles") } else { (4, "quads") };
        let (positions, normals) = (surface.positions, surface.normals);
        let model = match self.triangulate {
            true => Model::new::<3>(positions, corners.as_chunks().0)
                .with_uvs::<3>(&uvs, uv_corners.as_chunks().0),
            false => Model::new::<4>(positions, corners.as_chunks().0)
                .with_uvs::<4>(&uvs, uv_corners.as_chunks().0),
        };
        let axes = Axes::new(None, cage.anchor());
        file.write(model.with_normals(normals).with_elevation(cage.elevation()), axes)?;
        let [faces, vertices] =
            [corners.len() / arity, positions.len()].map(|count| HumanCount(count as u64));
        tell(format_args!("surface   {faces} {shape} on {vertices} vertices"));
        print_account(&backend, &surface.report, vertices.0, "vertices", elapsed);
        Ok(())
    }

    fn cage(&self) -> Result<Cage> {
        let mut options = io::MeshOptions::default();
        options.on_warning = Some(output::warn);
        let mut cage = io::parse_cage(&input::read(&self.cage)?, &self.cage, &options)?;
        if let Some(name) = self.boundary {
            cage = cage.with_boundary(match name {
                BoundaryName::EdgeAndCorner => Boundary::EdgeAndCorner,
                BoundaryName::EdgeOnly => Boundary::EdgeOnly,
            });
        }
        if let Some(name) = self.crease_method {
            cage = cage.with_crease_method(match name {
                MethodName::Uniform => CreaseMethod::Uniform,
                MethodName::Chaikin => CreaseMethod::Chaikin,
            });
        }
        if let Some(name) = self.uv {
            cage = cage.with_linear_uvs(match name {
                UvName::None => LinearUvs::None,
                UvName::CornersOnly => LinearUvs::CornersOnly,
                UvName::CornersPlus1 => LinearUvs::CornersPlus1,
                UvName::CornersPlus2 => LinearUvs::CornersPlus2,
                UvName::Boundaries => LinearUvs::Boundaries,
                UvName::All => LinearUvs::All,
            });
        }
        Ok(cage)
    }

    fn corners(&self, quads: &[[u32; 4]]) -> Vec<u32> {
        match self.triangulate {
            true => quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect(),
            false => quads.as_flattened().to_vec(),
        }
    }
}
