use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use trueground::internal::Number;
use trueground::{Axes, Ground, Heightfield, TriMesh};

use crate::options::{ComputeArgs, TerrainArgs};
use crate::output::Output;

/// Say how a terrain file was understood
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground info hills.r16 --spacing 0.5 --height-scale 0.01")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write to this file instead of standard output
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
        let mut out = Output::create(self.output.as_deref(), &[&self.terrain.terrain])?;
        let (terrain, axes) = self.terrain.load()?;
        let facts = match terrain.ground() {
            Ground::Grid(field) => grid_facts(field, axes),
            Ground::Mesh(mesh) => mesh_facts(mesh, axes),
            _ => bail!("this kind of ground has no description"),
        };

        if self.json {
            writeln!(out, "{facts:#}")?;
        } else {
            for (name, value) in facts.as_object().into_iter().flatten() {
                writeln!(out, "{name:20}{}", plain(value))?;
            }
        }
        out.finish()
    }
}

fn grid_facts(field: &Heightfield, axes: Axes) -> Value {
    let [width, height] = field.size();
    let [min, max] = [0, 1].map(|k| field.height_range().map(|range| Number::Single(range[k]).json()));
    let pair = |pair: [f64; 2]| pair.map(|value| Number::Double(value).json());
    json!({
        "kind": "grid",
        "width": width,
        "height": height,
        "min": min,
        "max": max,
        "holes": field.vertices().filter(|vertex| vertex[1].is_nan()).count(),
        "triangles": field.triangles().count(),
        "spacing": pair(field.spacing()),
        "origin": pair(axes.anchor().to_map(field.origin())),
        "up": axes.reorder(["x", "y", "z"])[1],
        "diagonal": field.diagonals().map(|pattern| pattern.to_string()),
        "bilinear_max_error": Number::Double(field.bilinear_max_error()).json(),
    })
}

fn mesh_facts(mesh: &TriMesh, axes: Axes) -> Value {
    json!({
        "kind": "mesh",
        "vertices": mesh.vertices().len(),
        "triangles": mesh.triangles().len(),
        "area": Number::Double(mesh.area()).json(),
        "bounds": crate::bounds::corners(axes, mesh.bounds()).map(|corner| corner.map(Number::json)),
        "up": axes.reorder(["x", "y", "z"])[1],
    })
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_array) { " to " } else { ", " };
            items.iter().map(plain).collect::<Vec<_>>().join(separator)
        }
        other => other.to_string(),
    }
}
