use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use indicatif::HumanCount;
use trueground::Sphere;
use trueground::io::Model;

use crate::model_file::ModelFile;
use crate::options::{ComputeArgs, finite};
use crate::output::{self, print_account, tell};

/// Make a textured sphere from a subdivided cube
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground sphere --levels 4 --radius 2.5 -o ball.glb")]
pub struct Args {
    /// Steps of subdivision; there are 12 × 4^N triangles
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    levels: u32,
    /// Distance of every vertex from the origin
    #[arg(long, value_name = "R", default_value_t = 1.0, value_parser = finite::<f32>, allow_hyphen_values = true)]
    radius: f32,
    /// An .obj or .glb file [default: OBJ on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let file = ModelFile::create(self.output.as_deref(), &[])?;
        let backend = self.compute.open(6.0 * 4f64.powf(self.levels.into()))?;
        let (progress, started) = (output::progress(None).with_message("refining"), Instant::now());
        let Sphere { positions, normals, tangents, uvs, triangles, report, .. } =
            &Sphere::new(self.levels, self.radius, &backend)?;
        let elapsed = started.elapsed();
        drop(progress);

        file.write(
            Model::new(positions, triangles)
                .with_normals(normals)
                .with_tangents(tangents)
                .with_uvs(uvs, triangles),
            Default::default(),
        )?;
        let [triangles, vertices] = [triangles.len(), positions.len()].map(|count| HumanCount(count as u64));
        tell(format_args!("sphere    {triangles} triangles on {vertices} vertices"));
        print_account(&backend, report, vertices.0, "vertices", elapsed);
        Ok(())
    }
}
