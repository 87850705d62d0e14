use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::number::Number;
use crate::options::TerrainArgs;
use crate::output::Output;

/// Say how a terrain file was understood
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground info hills.r16 --spacing 0.5 --height-scale 0.01")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    terrain: TerrainArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (field, axes) = self.terrain.load()?;
        let [width, height] = field.size();
        let [min, max] =
            [0, 1].map(|k| field.height_range().map(|range| Value::from(Number::Single(range[k]))));
        let pair = |pair: [f64; 2]| pair.map(|value| Value::from(Number::Double(value)));
        let facts = json!({
            "kind": "grid",
            "width": width,
            "height": height,
            "min": min,
            "max": max,
            "holes": field.vertices().filter(|vertex| vertex[1].is_nan()).count(),
            "triangles": field.triangles().count(),
            "spacing": pair(field.spacing()),
            "origin": pair(axes.anchor.to_map(field.origin())),
            "up": axes.reorder(["x", "y", "z"])[1],
            "diagonal": field.diagonals().map(|pattern| pattern.to_string()),
            "bilinear_max_error": Value::from(Number::Double(field.bilinear_max_error())),
        });

        let mut out = Output::create(None, &[])?;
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

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
