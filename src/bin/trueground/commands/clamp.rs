use anyhow::Result;
use trueground::{Clamp, Height, Report, Terrain};

use crate::axes::Axes;
use crate::options::{ComputeArgs, TerrainArgs, finite};
use crate::points::{Chunk, Job, Movement, PointsArgs};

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

    fn movement(&self) -> Movement {
        if self.mode == Mode::Snap { Movement::Replaces } else { Movement::Adjusts }
    }

    fn answer(&self, terrain: &Terrain, _: Axes, chunk: &mut Chunk) -> trueground::Result<Report> {
        let start = |(&[x, z], up): (&[f32; 2], &Option<f64>)| {
            ([x, rounded_down(up.unwrap_or(0.0)), z], Height::default())
        };
        let mut items: Vec<_> = chunk.local.iter().zip(&chunk.up).map(start).collect();
        let rule = if self.mode == Mode::Snap { Clamp::snap(self.offset) } else { Clamp::above(self.offset) };
        let report =
            terrain.clamp_field(&mut items, rule, |item| &mut item.0, |item, ground| item.1 = ground)?;

        chunk.moved.clear();
        for (point, ([_, up, _], ground)) in items.into_iter().enumerate() {
            let has_moved = self.mode == Mode::Snap || chunk.up[point].is_none_or(|old| old < f64::from(up));
            chunk.moved.push((ground.get().is_ok() && has_moved).then_some(up));
            chunk.ground[point] = ground;
        }
        Ok(report)
    }
}

/// So that a point a hair under the ground is lifted, and one that stays keeps all its digits.
fn rounded_down(value: f64) -> f32 {
    let nearest = value as f32;
    let below = if f64::from(nearest) > value { nearest.next_down() } else { nearest };
    if value.is_finite() { below.max(f32::MIN) } else { below }
}
