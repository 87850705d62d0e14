use anyhow::Result;
use trueground::{Normals, Report, Terrain};

use crate::axes::Axes;
use crate::options::{ComputeArgs, TerrainArgs};
use crate::points::{Chunk, Job, Movement, PointsArgs};

/// Find the ground under each point
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground height survey.tif points.csv --normals face -o heights.csv")]
pub struct Args {
    /// Also write nx, ny, nz
    #[arg(long, value_name = "KIND", ignore_case = true)]
    normals: Option<NormalKind>,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    points: PointsArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum NormalKind {
    /// The triangle's own
    Face,
    /// Continuous across edges
    Smooth,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.points.run(&self.terrain, &self.compute, &self)
    }
}

impl Job for Args {
    fn columns(&self) -> &'static [&'static str] {
        if self.normals.is_some() { &["height", "nx", "ny", "nz"] } else { &["height"] }
    }

    fn movement(&self) -> Movement {
        Movement::None
    }

    fn answer(&self, terrain: &Terrain, axes: Axes, chunk: &mut Chunk) -> trueground::Result<Report> {
        let mut normals = vec![[0.0; 3]; self.normals.map_or(0, |_| chunk.local.len())];
        let mut with_normals =
            |kind| terrain.heights_and_normals(&chunk.local, kind, &mut chunk.ground, &mut normals);
        let report = match self.normals {
            Some(NormalKind::Face) => with_normals(Normals::Face),
            Some(NormalKind::Smooth) => with_normals(Normals::Smooth),
            None => terrain.heights(&chunk.local, &mut chunk.ground),
        }?;
        chunk.values.clear();
        for (point, ground) in chunk.ground.iter().enumerate() {
            chunk.values.push(f32::from_bits(ground.to_bits()));
            if let Some(&normal) = normals.get(point) {
                chunk.values.extend(axes.direction(normal));
            }
        }
        Ok(report)
    }
}
