mod words;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use indicatif::HumanCount;
use serde_json::{Value, json};
use trueground::Axes;
use trueground::doctor::{Diagnosis, Observation, Surface, Theory, diagnose};
use words::{number, phrase};

use crate::input;
use crate::options::{self, ComputeArgs, DialectArgs, Loaded, TerrainArgs};
use crate::output::{Output, progress, tell};
use crate::site::Site;
use crate::table::columns::{Columns, known_names};
use crate::table::coverage::Misses;
use crate::table::{self, Rows, is_blank};
use crate::usage::Usage;

/// Explain why heights seen in other software differ from the terrain's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground doctor hills.r16 feet.csv --spacing 0.5 --height-scale 0.01")]
pub struct Args {
    #[command(flatten)]
    terrain: TerrainArgs,
    /// A table of x, y, z on the other software's ground; a dozen points inside different cells is enough
    #[arg(help_heading = None)]
    observed: PathBuf,
    /// The columns of x, y and z, by name or by number from 1
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = None)]
    columns: Option<Vec<String>>,
    /// The greatest error of an explanation that fits [default: from the digits given, and 15-bit storage]
    #[arg(long, value_name = "H", value_parser = tolerance, help_heading = None)]
    tolerance: Option<f64>,
    /// Print JSON
    #[arg(long, help_heading = None)]
    json: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE", help_heading = None)]
    output: Option<PathBuf>,
    #[command(flatten)]
    dialect: DialectArgs,
    // Theories are tried in f64 on the CPU. The flags are taken so that a script can give them to every command.
    #[command(flatten)]
    _compute: ComputeArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.terrain.check_apart_from(&self.observed)?;
        if self.columns.as_ref().is_some_and(|columns| columns.len() != 3) {
            return Err(Usage("--columns takes three: x, y and z".into()).into());
        }
        let mut out = Output::create(self.output.as_deref(), &[&self.terrain.terrain, &self.observed])?;
        let source = self.terrain.up_to_samples().open_with_source()?;
        let source = Loaded { site: source.site.joined()?, ..source };
        let (observed, columns) = self.observations(source.site.axes).context(input::name(&self.observed))?;
        let progress = progress(None).with_message("trying explanations");
        let diagnosis = diagnose(&source.site.terrain, &observed, self.tolerance)?;
        drop(progress);

        if !diagnosis.fits {
            explain_misses(&observed, columns, &source.site);
        }
        let lines = verdict(&diagnosis, &source, observed.len());
        match self.json {
            true => writeln!(out, "{:#}", to_json(&diagnosis, &source, observed.len(), &lines[0]))?,
            false => writeln!(out, "{}", lines.join("\n"))?,
        }
        out.finish()
    }

    fn observations(&self, axes: Axes) -> Result<(Vec<Observation>, Columns)> {
        let chosen = self.columns.as_deref();
        let mut table =
            table::open(&self.observed, self.dialect.dialect(), &known_names(chosen, Rows::Points))?.table;
        let Columns { horizontal, up } = Columns::find(&table, chosen, axes, Rows::Points)?[0];
        // The output of `height` serves too.
        let height = table.columns_named("height").first().copied();
        if let (Some(up), Some(_), None) = (up, height, chosen) {
            tell(format_args!(
                "note: the observed heights are taken from column {}, not from `height`; see --columns",
                up + 1
            ));
        }
        let Some(up) = up.or(height) else {
            bail!(
                "it has no {} column with the observed heights; name one with --columns",
                axes.reorder(["x", "y", "z"])[1]
            );
        };
        let (mut observed, mut unusable) = (Vec::new(), 0);
        while table.next_row()? {
            let map = [table.number(horizontal[0])?, table.number(horizontal[1])?];
            let height = if is_blank(&table, up) { f64::NAN } else { table.number(up)? };
            match map.iter().chain([&height]).all(|value| value.abs() < 1e30) {
                true => observed.push(Observation::new(map, height)),
                false => unusable += 1,
            }
        }
        if observed.is_empty() {
            bail!("it has no point with a finite position and height");
        } else if unusable > 0 {
            tell(format_args!(
                "note: {} points have no finite position or height, and are left out",
                HumanCount(unusable)
            ));
        }
        Ok((observed, Columns { horizontal, up: Some(up) }))
    }
}

fn explain_misses(observed: &[Observation], columns: Columns, site: &Site) {
    let mut misses = Misses::default();
    for &Observation { map, height, .. } in observed {
        if site.terrain.height(site.to_local(map)).get().is_err() {
            misses.add([[map[0], height, map[1]]; 2]);
        }
    }
    misses.explain(observed.len() as u64, site, None, &[columns]);
}

/// The first line is the whole finding in a sentence.
fn verdict(diagnosis: &Diagnosis, source: &Loaded, count: usize) -> Vec<String> {
    let Diagnosis { best, fits, tolerance, rivals, .. } = diagnosis;
    let point = |[x, z]: [f64; 2]| format!("{}, {}", number(x), number(z));
    let (error, what) = (best.max_error, phrase(best, source));
    let points =
        if count == 1 { "the one point".into() } else { format!("all {} points", HumanCount(count as u64)) };
    if !fits {
        let mut lines = vec![format!("No explanation fits {points} to within {tolerance:.1e}.")];
        if best.missed < count {
            lines.push(format!(
                "The closest is {what}, which is off by {error:.1e} at {}.",
                point(best.worst)
            ));
        }
        lines.push(match best.missed {
            0 => "Check --spacing and --origin, or give --tolerance if the heights are noisy or compressed."
                .into(),
            missed => format!(
                "{} of them lie where there is no ground; check --spacing, --origin and --up.",
                HumanCount(missed as u64)
            ),
        });
        return lines;
    }

    let is_plain =
        best.theory == Theory::plain(source.site.terrain.ground()) && (best.scale, best.offset) == (1.0, 0.0);
    let agreement = if is_plain { "this terrain as it was given, " } else { "" };
    let mut lines =
        vec![format!("The heights are those of {agreement}{what}, to within {error:.1e} at {points}.")];
    let engines = words::engines(best.theory.surface);
    lines.extend((!engines.is_empty()).then(|| format!("Cells are cut that way by {}.", engines.join(", "))));
    if matches!(best.theory.surface, Surface::Bilinear | Surface::Nearest | Surface::Average) {
        lines.push("No triangles have that surface, so feet will float or sink on any collider; query the triangles instead.".into());
    }
    let flags = words::flags(best, source);
    lines.extend((!flags.is_empty()).then(|| format!("Use: {}", flags.join(" "))));
    lines.extend(words::undone(source, &flags).into_iter().map(|flag| format!("Leave out {flag}.")));
    if !rivals.is_empty() {
        lines.push(
            "But these points cannot tell that from other explanations. Also observe the height at:".into(),
        );
    }
    for (rival, at) in rivals {
        let [ours, theirs] =
            [best, rival].map(|one| one.height(&source.site.terrain, *at).unwrap_or(f64::NAN) as f32);
        lines.push(format!("  {}: it is {ours}, but {theirs} for {}", point(*at), phrase(rival, source)));
    }
    lines
}

fn to_json(diagnosis: &Diagnosis, source: &Loaded, count: usize, sentence: &str) -> Value {
    let (best, rivals) = (words::to_json(&diagnosis.best, source), diagnosis.rivals.iter());
    json!({
        "verdict": if !diagnosis.fits { "none" } else if diagnosis.rivals.is_empty() { "explained" } else { "ambiguous" },
        "sentence": sentence,
        "points": count,
        "tolerance": number(diagnosis.tolerance).json(),
        "best": diagnosis.fits.then_some(&best),
        "closest": (!diagnosis.fits).then_some(&best),
        "rivals": rivals.clone().map(|(rival, _)| words::to_json(rival, source)).collect::<Vec<_>>(),
        "deciding_points": rivals.map(|(_, point)| point.map(|t| number(t).json())).collect::<Vec<_>>(),
    })
}

fn tolerance(text: &str) -> Result<f64, String> {
    Some(options::finite(text)?)
        .filter(|&height: &f64| height >= 0.0)
        .ok_or_else(|| "it cannot be negative".into())
}
