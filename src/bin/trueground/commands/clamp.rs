use anyhow::Result;
use trueground::{Axes, Clamp, Height, Probe, Report, Terrain};

use crate::options::{ComputeArgs, ProbeArgs, TerrainArgs, finite};
use crate::points::{Chunk, Job, PointsArgs, UpUse};

/// Move each point onto the ground; a point with none under it stays where it is
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground clamp demo --random 1000000 --plot clamped.png")]
pub struct Args {
    /// Which points move
    #[arg(long, default_value = "snap", ignore_case = true)]
    mode: Mode,
    /// Distance above the ground
    #[arg(long, value_name = "H", default_value_t = 0.0, value_parser = finite::<f32>, allow_hyphen_values = true)]
    offset: f32,
    #[command(flatten)]
    probe: ProbeArgs,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    points: PointsArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Mode {
    /// All of them
    Snap,
    /// Those that are too low
    Above,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.points.run(&self.terrain, &self.compute, &self)
    }
}

impl Job for Args {
    fn columns(&self) -> &'static [&'static str] {
        &[]
    }

    fn up_use(&self) -> UpUse {
        if self.mode == Mode::Snap && self.probe.step.is_none() { UpUse::Replaced } else { UpUse::Needed }
    }

    fn moves(&self) -> bool {
        true
    }

    fn probe(&self) -> Option<Probe> {
        Some(self.probe.probe())
    }

    fn radius(&self) -> f32 {
        self.probe.radius
    }

    fn answer(&self, terrain: &Terrain, _: Axes, chunk: &mut Chunk) -> trueground::Result<Report> {
        let mut items: Vec<_> =
            (0..chunk.local.len()).map(|point| (chunk.position(point), Height::default())).collect();
        let rule = Clamp::snap(self.offset).with_probe(self.probe.probe());
        let report =
            terrain.clamp_field(&mut items, rule, |item| &mut item.0, |item, ground| item.1 = ground)?;

        // Compared in f64, so that a point a hair under the ground is lifted and one that stays keeps all its digits.
        for (point, ([_, up, _], ground)) in items.into_iter().enumerate() {
            let moves = self.mode == Mode::Snap || chunk.up[point].is_none_or(|old| old < f64::from(up));
            chunk.moved.push((ground.get().is_ok() && moves).then_some(up));
            chunk.push_ground(ground);
        }
        Ok(report)
    }
}
