use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use indicatif::HumanCount;
use trueground::io::Model;
use trueground::limit::LimitSurface;
use trueground::{Axes, Backend, Cage, Refiner};

use crate::model_file::ModelFile;
use crate::options::{self, ComputeArgs, DisplaceArgs, RuleArgs, displaced};
use crate::output::{self, print_account, tell};

/// Refine a cage by Catmull–Clark
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueground subdivide car.obj --levels 4 --limit -o car.glb\n  \
                        trueground subdivide car.obj --tolerance 0.001 -o car.glb")]
pub struct Args {
    /// OBJ (with OpenSubdiv's tags if it has any), glTF, GLB, PLY or STL
    cage: PathBuf,
    /// Steps of subdivision; each makes four faces of one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), required_unless_present = "tolerance")]
    levels: Option<u32>,
    /// Instead, as few triangles as stay within this distance of the limit surface
    #[arg(long, value_name = "D", value_parser = options::tolerance, allow_hyphen_values = true, conflicts_with_all = ["levels", "displace"])]
    tolerance: Option<f32>,
    /// An .obj or .glb file [default: OBJ on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    /// Move the vertices onto the limit surface, and write its normals
    #[arg(long)]
    limit: bool,
    /// Write triangles to OBJ; GLB always has them
    #[arg(long)]
    triangulate: bool,
    #[command(flatten)]
    displace: DisplaceArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let file = ModelFile::create(self.output.as_deref(), &[&self.cage])?;
        let cage = self.rules.cage(&self.cage)?;
        let Some(levels) = self.levels else {
            return self.adaptively(&cage, self.tolerance.unwrap_or_default(), file);
        };
        let quads = cage.faces().map(<[u32]>::len).sum::<usize>() as f64 * 4f64.powf(f64::from(levels) - 1.0);
        let backend = self.compute.open(quads)?;

        let progress = output::progress(None).with_message("refining");
        let mut refiner = Refiner::new(&cage, levels, &backend)?;
        file.check_room(quads, if self.limit { 24.0 } else { 12.0 })?;
        let (uvs, corners) = (refiner.uvs()?, self.corners(refiner.quads()));
        let moves = self.displace.moves(&mut refiner, &cage, &self.cage)?;
        let started = Instant::now();
        let surface =
            if self.limit { refiner.limit(cage.positions()) } else { refiner.refine(cage.positions()) }?;
        let elapsed = started.elapsed();
        drop(progress);

        let (uvs, uv_corners) = uvs.map(|uvs| (uvs.values, self.corners(&uvs.quads))).unwrap_or_default();
        let (arity, shape) = if self.triangulate { (3, "triangles") } else { (4, "quads") };
        let moved = displaced(surface.positions, &moves);
        // The limit's normals are not those of what has been displaced.
        let (positions, normals) =
            if moved.is_empty() { (surface.positions, surface.normals) } else { (&moved[..], &[][..]) };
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

    fn adaptively(&self, cage: &Cage, tolerance: f32, file: ModelFile) -> Result<()> {
        let progress = output::progress(None).with_message("refining");
        let mesh = LimitSurface::new(cage, &Backend::cpu())?.tessellate(tolerance)?;
        drop(progress);
        let model = Model::new(&mesh.positions, &mesh.triangles).with_uvs(&mesh.uvs, &mesh.uv_triangles);
        file.write(
            model.with_normals(&mesh.normals).with_elevation(cage.elevation()),
            Axes::new(None, cage.anchor()),
        )?;
        let [triangles, vertices] =
            [mesh.triangles.len(), mesh.positions.len()].map(|count| HumanCount(count as u64));
        tell(format_args!("surface   {triangles} triangles on {vertices} vertices"));
        tell(format_args!("distance  at most {} from the limit surface", mesh.distance));
        Ok(())
    }

    fn corners(&self, quads: &[[u32; 4]]) -> Vec<u32> {
        match self.triangulate {
            true => quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect(),
            false => quads.as_flattened().to_vec(),
        }
    }
}
