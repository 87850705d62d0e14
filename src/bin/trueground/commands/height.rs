use anyhow::Result;
use trueground::{Axes, Contact, Height, Normals, Probe, Report, Terrain};

use crate::options::{ComputeArgs, ProbeArgs, TerrainArgs};
use crate::points::{Chunk, Job, PointsArgs, UpUse};

/// Find the ground under each point
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground height survey.tif points.csv --normals face -o heights.csv")]
pub struct Args {
    /// Also write nx, ny, nz
    #[arg(long, value_name = "KIND", ignore_case = true)]
    normals: Option<NormalKind>,
    #[command(flatten)]
    probe: ProbeArgs,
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

    fn up_use(&self) -> UpUse {
        if self.probe.step.is_some() { UpUse::Needed } else { UpUse::Ignored }
    }

    fn probe(&self) -> Option<Probe> {
        Some(self.probe.probe())
    }

    fn radius(&self) -> f32 {
        self.probe.radius
    }

    fn answer(&self, terrain: &Terrain, axes: Axes, chunk: &mut Chunk) -> trueground::Result<Report> {
        let (count, probe) = (chunk.local.len(), self.probe.probe());
        let (mut heights, mut normals) =
            (vec![Height::default(); count], vec![[0.0; 3]; self.normals.map_or(0, |_| count)]);
        let kind = self.normals.map(|kind| match kind {
            NormalKind::Face => Normals::Face,
            NormalKind::Smooth => Normals::Smooth,
        });
        let positions = || (0..count).map(|point| chunk.position(point)).collect::<Vec<_>>();
        let report = match (kind, probe == Probe::topmost()) {
            (None, true) => terrain.heights(&chunk.local, &mut heights)?,
            (None, false) => terrain.floors(&positions(), probe, &mut heights)?,
            (Some(kind), true) => {
                terrain.heights_and_normals(&chunk.local, kind, &mut heights, &mut normals)?
            }
            (Some(kind), false) => {
                let mut contacts = vec![Contact::default(); count];
                let report = terrain.contacts(&positions(), probe.with_normals(kind), &mut contacts)?;
                (heights, normals) =
                    contacts.iter().map(|contact| (contact.height(), contact.normal())).unzip();
                report
            }
        };
        for (point, ground) in heights.into_iter().enumerate() {
            chunk.push_ground(ground);
            chunk.values.push(f32::from_bits(ground.to_bits()));
            if let Some(&normal) = normals.get(point) {
                chunk.values.extend(axes.direction(normal));
            }
        }
        Ok(report)
    }
}
