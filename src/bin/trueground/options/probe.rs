//! Which floor a point takes, and with what body.

use trueground::Probe;

use super::{finite, radius};

#[derive(clap::Args)]
pub struct ProbeArgs {
    /// Take the highest floor at or below each point's own height plus S [default: the topmost]
    #[arg(long, value_name = "S", value_parser = finite::<f32>, allow_hyphen_values = true)]
    pub step: Option<f32>,
    /// Answer for the centre of a sphere that rests on the ground
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = radius, allow_hyphen_values = true)]
    pub radius: f32,
}

impl ProbeArgs {
    pub fn probe(&self) -> Probe {
        self.step.map_or(Probe::topmost(), Probe::step).with_radius(self.radius)
    }
}
