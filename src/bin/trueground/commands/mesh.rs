use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::HumanCount;
use trueground::internal::{as_mesh, check_memory};
use trueground::io::Model;
use trueground::{Ground, Heightfield, TriMesh};

use crate::model_file::ModelFile;
use crate::options::{ComputeArgs, TerrainArgs};
use crate::output::tell;
use crate::site::Site;

/// Write the very triangles that queries use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground mesh hills.png --height-scale 0.01 -o hills.glb")]
pub struct Args {
    /// An .obj or .glb file [default: OBJ on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    terrain: TerrainArgs,
    // It all happens on the CPU. The flags are taken so that a script can give them with any terrain.
    #[command(flatten)]
    _compute: ComputeArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let file = ModelFile::create(self.output.as_deref(), &[&self.terrain.terrain])?;
        let Site { terrain, axes, .. } = self.terrain.open(false)?.joined()?;
        let copy = |mesh: &TriMesh| (mesh.vertices().to_vec(), mesh.triangles().to_vec());
        let (positions, triangles) = match terrain.ground() {
            Ground::Grid(field) => without_missing_samples(field)?,
            Ground::Mesh(mesh) => copy(mesh),
            Ground::World(world) => copy(&as_mesh(world)?),
            _ => bail!("this kind of ground has no triangles to write"),
        };
        file.write(Model::new(&positions, &triangles), axes)?;
        let [vertices, triangles] = [positions.len(), triangles.len()].map(|count| HumanCount(count as u64));
        tell(format_args!("wrote {triangles} triangles on {vertices} vertices"));
        Ok(())
    }
}

type Indexed = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// The positions, and the triangles with the new numbers that leaving some out gives them.
fn without_missing_samples(field: &Heightfield) -> Result<Indexed> {
    let count = field.size().map(|side| side as usize).iter().product();
    check_memory(40 * count as u64, format_args!("a mesh of {} samples", HumanCount(count as u64)))?;
    let (mut positions, mut numbers) = (Vec::with_capacity(count), Vec::with_capacity(count));
    for vertex in field.vertices() {
        numbers.push(positions.len() as u32);
        positions.extend(Some(vertex).filter(|vertex| !vertex[1].is_nan()));
    }
    let mut triangles = Vec::with_capacity(2 * count);
    triangles.extend(field.triangles().map(|corners| corners.map(|sample| numbers[sample as usize])));
    Ok((positions, triangles))
}
