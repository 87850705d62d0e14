use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use trueground::internal::{Lattice, Number};
use trueground::{Axes, Ground, Heightfield, TriMesh};

use crate::options::{ComputeArgs, Loaded, TerrainArgs};
use crate::output::Output;
use crate::site::Site;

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
        let Loaded { mut site, companions, .. } = self.terrain.up_to_samples().open_with_source()?;
        let mut facts = match site.terrain.ground() {
            Ground::Grid(field) => grid_facts(field, site.axes),
            Ground::Mesh(mesh) => mesh_facts(mesh, site.axes),
            Ground::World(_) => world_facts(&mut site, self.json)?,
            _ => bail!("this kind of ground has no description"),
        };
        if !companions.is_empty() {
            facts["companions"] = companions.iter().map(|path| path.display().to_string()).collect();
        }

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

/// Every tile is read, a few at a time, so this also finds any that is missing or damaged.
fn world_facts(site: &mut Site, lists_names: bool) -> Result<Value> {
    let (bounds, axes) = (site.bounds()?, site.axes);
    let stream = site.stream().context("a world is read from files")?;
    let (parts, pair) =
        (0..stream.part_count(), |pair: [f64; 2]| pair.map(|value| Number::Double(value + 0.0).json()));
    let mut facts = json!({ "kind": "world", "parts": parts.len() });
    if let Some(Lattice { size: [width, height], spacing }) = stream.lattice() {
        (facts["width"], facts["height"]) = (width.into(), height.into());
        (facts["spacing"], facts["origin"]) = (json!(pair(spacing)), json!(pair(axes.anchor().position())));
    }
    let heights = bounds.map(|corner| Number::Single(corner[1]).json());
    let corner = |end: usize| {
        let [first, second] = pair(stream.extent()[end]);
        axes.reorder([first, heights[end].clone(), second])
    };
    (facts["min"], facts["max"]) = heights.clone().into();
    facts["bounds"] = json!([corner(0), corner(1)]);
    facts["up"] = axes.reorder(["x", "y", "z"])[1].into();
    facts["tile_bytes"] = parts.clone().map(|part| stream.bytes(part)).fold(0, u64::saturating_add).into();
    if lists_names {
        facts["names"] = parts.map(|part| stream.name(part)).collect();
    }
    Ok(facts)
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
