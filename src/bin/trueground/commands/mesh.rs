use std::path::PathBuf;

use anyhow::Result;
use indicatif::HumanCount;

use crate::model::{Model, ModelFile};
use crate::options::TerrainArgs;
use crate::output::tell;

/// Write the very triangles that queries use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground mesh hills.png --height-scale 0.01 -o hills.glb")]
pub struct Args {
    /// An .obj or .glb file [default: OBJ on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    terrain: TerrainArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let file = ModelFile::create(self.output.as_deref(), &[&self.terrain.terrain])?;
        let (field, axes) = self.terrain.load()?;

        // Missing samples are left out, so the others need new numbers.
        let (mut positions, mut numbers) = (Vec::new(), Vec::new());
        for vertex in field.vertices() {
            numbers.push(positions.len() as u32);
            positions.extend(Some(vertex).filter(|vertex| !vertex[1].is_nan()));
        }
        let corners: Vec<_> = field.triangles().flatten().map(|sample| numbers[sample as usize]).collect();
        file.write(Model { positions: &positions, corners: &corners, arity: 3, ..Model::default() }, axes)?;
        let [vertices, triangles] =
            [positions.len(), corners.len() / 3].map(|count| HumanCount(count as u64));
        tell(format_args!("wrote {triangles} triangles on {vertices} vertices"));
        Ok(())
    }
}
