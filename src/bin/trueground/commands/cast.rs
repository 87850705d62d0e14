use std::path::PathBuf;

use anyhow::Result;
use trueground::internal::Number;
use trueground::{Axes, Hit, NoHit, Report, Segment, Terrain};

use crate::options::{ComputeArgs, DialectArgs, TerrainArgs, radius};
use crate::points::{Chunk, Job, PointsArgs, UpUse};
use crate::table::{FormulaArgs, Rows};

/// Find the first contact along each segment
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground cast level.glb segments.csv --radius 0.3 -o hits.csv")]
pub struct Args {
    /// Sweep a sphere; hx, hy, hz are then its centre
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = radius, allow_hyphen_values = true)]
    radius: f32,
    #[command(flatten)]
    terrain: TerrainArgs,
    /// A table with x0, y0, z0, x1, y1, z1: delimited text or .npy; `-` is standard input
    #[arg(help_heading = None)]
    segments: PathBuf,
    /// Those six columns, by name or by number from 1
    #[arg(long, value_name = "A,B,C,D,E,F", value_delimiter = ',', help_heading = "Segments")]
    columns: Option<Vec<String>>,
    /// Write to this file (.npy, .tsv, else CSV) instead of standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Segments")]
    output: Option<PathBuf>,
    /// Also write the names of the part and the material that were hit
    #[arg(long, help_heading = "Segments")]
    part: bool,
    #[command(flatten, next_help_heading = "Segments")]
    formulas: FormulaArgs,
    #[command(flatten)]
    dialect: DialectArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let table = PointsArgs::table(
            self.segments.clone(),
            self.columns.clone(),
            self.output.clone(),
            self.part,
            self.formulas,
            self.dialect,
        );
        table.run(&self.terrain, &self.compute, &self)
    }
}

impl Job for Args {
    fn rows(&self) -> Rows {
        Rows::Segments
    }

    fn columns(&self) -> &'static [&'static str] {
        &["t", "hx", "hy", "hz", "nx", "ny", "nz"]
    }

    fn up_use(&self) -> UpUse {
        UpUse::Needed
    }

    fn radius(&self) -> f32 {
        self.radius
    }

    fn answer(&self, terrain: &Terrain, axes: Axes, chunk: &mut Chunk) -> trueground::Result<Report> {
        let segment =
            |row| Segment::new(chunk.position(2 * row), chunk.position(2 * row + 1)).with_radius(self.radius);
        let segments: Vec<_> = (0..chunk.local.len() / 2).map(segment).collect();
        let mut hits = vec![Hit::default(); segments.len()];
        let report = terrain.cast(&segments, &mut hits)?;
        for hit in hits.into_iter().map(Hit::get) {
            let values = hit.map(|impact| [[impact.t; 3], impact.point, axes.direction(impact.normal)]);
            chunk.values.extend(&values.unwrap_or_default().as_flattened()[2..]);
            chunk.triangles.push(hit.ok().map(|impact| impact.triangle));
            chunk.statuses.push(match hit {
                Ok(_) => 0,
                Err(NoHit::Clear) => 1,
                Err(NoHit::StartsInside) => 2,
                Err(_) => 3,
            });
        }
        Ok(report)
    }

    fn number(&self, axes: Axes, values: &[f32], column: usize) -> Number {
        match column {
            1..=3 => Number::position(axes, [values[1], values[2], values[3]])[column - 1],
            _ => Number::Single(values[column]),
        }
    }
}
