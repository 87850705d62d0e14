//! Moves one body along a timed path.

mod models;
mod path;
mod plot;
mod rider;
mod table;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::HumanCount;
use models::ModelArgs;
use path::Path;
use plot::Profile;
use rider::Rider;
use table::Sink;
use trueground::Miss;
use trueground::follow::Status;
use trueground::internal::Number;

use crate::options::{ComputeArgs, DialectArgs, TerrainArgs};
use crate::output::{self, Output, tell};
use crate::table::coverage::Misses;
use crate::table::{FormulaArgs, Writer};
use crate::usage::Usage;

/// In `.npy`, a status is its position here.
const STATUSES: [Status; 8] = [
    Status::Ok,
    Status::Miss(Miss::Outside),
    Status::Miss(Miss::Hole),
    Status::Miss(Miss::NothingBelow),
    Status::Miss(Miss::NonFinite),
    Status::Blocked,
    Status::Aground,
    Status::TooLow,
];

/// Move a camera, walker, car, boat or aircraft along a path
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  trueground follow demo path.csv --model aircraft --clearance 30 --plot flight.svg"
)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    terrain: TerrainArgs,
    /// A table with t in seconds and two horizontal coordinates; a height in its first row picks the storey
    #[arg(help_heading = None)]
    path: PathBuf,
    /// The columns, by name or by number from 1: t, then two horizontal ones or x, y and z
    #[arg(long, value_name = "T,A,B[,C]", value_delimiter = ',', help_heading = "Path")]
    columns: Option<Vec<String>>,
    /// Write to this file (.npy, .tsv, else CSV) instead of standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Path")]
    output: Option<PathBuf>,
    /// Draw the ground, the path and the clearance from the side
    #[arg(long, value_name = "OUT.svg", help_heading = "Path")]
    plot: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Path")]
    formulas: FormulaArgs,
    #[command(flatten)]
    dialect: DialectArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.check_usage()?;
        let body = self.model.body()?;
        let inputs = [self.path.as_path(), &self.terrain.terrain];
        let mut writer = Writer::create(self.output.as_deref(), &inputs)?;
        let plot_file = self.plot.as_deref().map(|file| Output::create(Some(file), &inputs)).transpose()?;
        let mut site = self.terrain.open(false)?.with_backend(&self.compute.open(1.0)?)?;
        let mut path = Path::read(
            &self.path,
            self.dialect.dialect(),
            self.columns.as_deref(),
            site.axes,
            self.formulas,
        )?;
        writer.formulas = path.formulas;
        path.lay_on(&mut site)?;
        let axes = site.axes;

        let (mut rider, mut counts, started) = (
            Rider::new(body, self.model.reach(), &mut site, path.first_yaw()),
            [0; STATUSES.len()],
            Instant::now(),
        );
        let (mut profile, mut misses) = (plot_file.as_ref().map(|_| Profile::default()), Misses::default());
        let progress = output::progress(Some(path.waypoints.len() as u64));
        if writer.is_terminal() {
            progress.finish_and_clear();
        }
        let mut sink = Some(Sink::new(writer, &path, axes)?);
        for (row, &waypoint) in path.waypoints.iter().enumerate() {
            progress.inc(1);
            let pose = rider.reach(waypoint, profile.as_mut()).with_context(|| path.place(row))?;
            counts[number_of(pose.status)] += 1;
            if matches!(pose.status, Status::Miss(Miss::Outside | Miss::Hole)) {
                let [first, second] = axes.anchor().to_map(waypoint.point);
                misses.add([[first, waypoint.up.map_or(f64::NAN, f64::from), second]; 2]);
            }
            match sink.as_mut().map(|sink| sink.write(row, &pose)).transpose() {
                Err(error) if profile.is_some() && output::is_closed_pipe(&error) => sink = None,
                written => _ = written?,
            }
        }
        drop(progress);

        let name = self.terrain.terrain.file_name().unwrap_or_default().to_string_lossy();
        let title = format!("{} on {name}", self.model.name());
        let picture =
            profile.zip(plot_file).map(|(profile, file)| profile.write(&title, self.model.guides(), file));
        Output::finish_together(picture.transpose()?.into_iter().chain(sink.map(Sink::close).transpose()?))?;
        print_counts(counts, rider.least_clearance);
        // One body at a time says nothing about the rate of a batch.
        let report = rider.report;
        output::print_account(site.terrain.backend(), &report, 1, "queries", started.elapsed());
        site.print_account();
        misses.explain(counts.iter().sum(), &site, Some(path.time), &[path.columns]);
        Ok(())
    }

    fn check_usage(&self) -> Result<(), Usage> {
        self.terrain.check_apart_from(&self.path)?;
        let problem = if self.plot.as_deref().is_some_and(|path| crate::paths::extension(path) != "svg") {
            "--plot writes an SVG, so its name must end in .svg"
        } else if self.columns.as_ref().is_some_and(|names| !matches!(names.len(), 3 | 4)) {
            "--columns takes t, then two horizontal columns or x, y and z"
        } else {
            return Ok(());
        };
        Err(Usage(problem.into()))
    }
}

fn number_of(status: Status) -> usize {
    STATUSES.iter().position(|&known| known == status).expect("every status is listed")
}

fn print_counts(counts: [u64; STATUSES.len()], least_clearance: Option<f32>) {
    let met = STATUSES.iter().zip(counts).filter(|&(_, count)| count > 0);
    let met: String = met.map(|(status, count)| format!(", {} {status}", HumanCount(count))).collect();
    tell(format_args!("rows      {}{met}", HumanCount(counts.iter().sum())));
    if let Some(least) = least_clearance {
        tell(format_args!("clearance {} at the least", Number::Single(least)));
    }
}
