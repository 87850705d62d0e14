//! The flags that displace a subdivided cage.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trueground::io::{self, HeightmapOptions};
use trueground::{Cage, Refiner};

use super::values::finite;
use crate::{input, output};

#[derive(Clone, clap::Args)]
pub struct DisplaceArgs {
    /// Move each refined vertex along its limit normal by this heightmap's value at its UV
    #[arg(long, value_name = "MAP", value_parser = input::protected())]
    displace: Option<PathBuf>,
    /// Multiply the values of --displace by this
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = finite::<f32>, allow_hyphen_values = true, requires = "displace")]
    displace_scale: f32,
}

impl DisplaceArgs {
    pub fn is_given(&self) -> bool {
        self.displace.is_some()
    }

    /// For each refined vertex of the cage that was read from `path`, or none if there is no map.
    pub fn moves(&self, refiner: &mut Refiner, cage: &Cage, path: &Path) -> Result<Vec<[f32; 3]>> {
        let Some(map) = &self.displace else { return Ok(Vec::new()) };
        let mut options = HeightmapOptions::default();
        options.on_warning = Some(output::warn);
        let map = io::read_heightfield(map, &options)?;
        refiner
            .displacements(cage.positions(), |uv| self.displace_scale * map.at_uv(uv))
            .with_context(|| input::name(path))
    }
}

pub fn displaced(positions: &[[f32; 3]], moves: &[[f32; 3]]) -> Vec<[f32; 3]> {
    positions.iter().zip(moves).map(|(position, by)| [0, 1, 2].map(|k| position[k] + by[k])).collect()
}
