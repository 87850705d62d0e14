//! The loop that `height` and `clamp` share: read a chunk of points, answer it, write it, and sum up.

mod columns;
mod sink;
mod source;
mod summary;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::HumanCount;
use trueground::{Height, Heightfield, Report, Terrain};

use crate::axes::Axes;
use crate::options::{ComputeArgs, TerrainArgs, Usage, is_standard_stream};
use crate::output::{self, Output};
use crate::plot::Plot;
use sink::Sink;
use source::Source;
use summary::Summary;

#[derive(clap::Args)]
#[command(next_help_heading = "Points")]
pub struct PointsArgs {
    /// A table of points: delimited text or .npy; `-` is standard input
    #[arg(required_unless_present = "random", help_heading = None)]
    points: Option<PathBuf>,
    /// Scatter N points over the terrain instead, starting at its highest ground
    #[arg(long, value_name = "N", conflicts_with_all = ["points", "columns"], value_parser = count)]
    random: Option<u64>,
    /// Seed of --random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The coordinate columns, by name or by number from 1: two horizontal ones, or x, y and z
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// Write to this file (.npy, .tsv, else CSV) instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the points on shaded relief. With --random and no -o, no table is written
    #[arg(long, value_name = "OUT.png")]
    plot: Option<PathBuf>,
}

/// What a command does to its points.
pub trait Job {
    /// The columns that come before `status`.
    fn columns(&self) -> &'static [&'static str];
    /// Whether it sets the points' up coordinate, and whether it needs to know the old one.
    fn movement(&self) -> Movement;
    /// Fills in `ground` and `values`, and moves `up`.
    fn answer(&self, terrain: &Terrain, axes: Axes, chunk: &mut Chunk) -> trueground::Result<Report>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Movement {
    None,
    Replaces,
    Adjusts,
}

/// Some points and their answers.
#[derive(Default)]
pub struct Chunk {
    /// The horizontal coordinates as given, and in the terrain's frame.
    pub map: Vec<[f64; 2]>,
    pub local: Vec<[f32; 2]>,
    /// The up coordinate as given, if it was, and where a job has moved it.
    pub up: Vec<Option<f64>>,
    pub moved: Vec<Option<f32>>,
    pub ground: Vec<Height>,
    /// The job's columns, point by point. Those of a miss are not shown.
    pub values: Vec<f32>,
    /// The cells of a text table, end to end, and where each stops.
    text: Vec<u8>,
    cell_ends: Vec<u32>,
}

impl PointsArgs {
    pub fn run(&self, terrain_args: &TerrainArgs, compute: &ComputeArgs, job: &dyn Job) -> Result<()> {
        self.check_usage(terrain_args)?;
        let (field, axes) = terrain_args.load()?;
        let mut source = match &self.points {
            Some(path) => {
                Source::table(path, terrain_args.dialect(), self.columns.as_deref(), axes, job.movement())?
            }
            None => Source::random(self.random.unwrap_or(0), self.seed, &field),
        };
        let inputs: Vec<_> =
            self.points.iter().chain([&terrain_args.terrain]).map(PathBuf::as_path).collect();
        let wants_table = self.output.is_some() || self.points.is_some() || self.plot.is_none();
        let mut sink = wants_table
            .then(|| Sink::new(self.output.as_deref(), &inputs, &source, axes, job))
            .transpose()?;
        let plot_file = self.plot.as_deref().map(|path| Output::create(Some(path), &inputs)).transpose()?;

        let mut chunk = Chunk::default();
        source.fill(&mut chunk, &field)?;
        let terrain = Terrain::new(field, &compute.open(chunk.map.len() as f64)?)?;
        let field: &Heightfield = terrain.heightfield().context("the terrain is not a grid")?;
        let mut plot = plot_file.map(|file| (Plot::new(field, axes), file));
        let (mut summary, progress) = (Summary::default(), output::progress(source.length()));
        // A bar would tear the rows that go to the same terminal.
        if wants_table && self.output.is_none() && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            progress.finish_and_clear();
        }
        while !chunk.map.is_empty() {
            let started = Instant::now();
            let report = job.answer(&terrain, axes, &mut chunk).map_err(|error| summary.locate(error))?;
            summary.add(&chunk, report, started.elapsed(), field);
            match sink.as_mut().map(|sink| sink.write(&chunk)).transpose() {
                Err(error) if plot.is_some() && output::is_closed_pipe(&error) => sink = None,
                written => _ = written?,
            }
            if let Some((plot, _)) = &mut plot {
                plot.add(&chunk);
            }
            progress.set_position(source.position());
            progress.set_message(format!("{} points", HumanCount(summary.points)));
            source.fill(&mut chunk, field)?;
        }
        drop(progress);

        plot.map(|(plot, file)| plot.write(field, file)).transpose()?;
        sink.map(Sink::finish).transpose()?;
        summary.print(terrain.backend(), field, axes);
        Ok(())
    }

    fn check_usage(&self, terrain_args: &TerrainArgs) -> Result<(), Usage> {
        let problem = if is_standard_stream(&terrain_args.terrain)
            && self.points.as_deref().is_some_and(is_standard_stream)
        {
            "the terrain and the points cannot both come from standard input"
        } else if self.plot.as_deref().is_some_and(|path| output::extension(path) != "png") {
            "--plot writes a PNG, so its name must end in .png"
        } else if self.plot.is_some() && self.plot == self.output {
            "--plot and -o name the same file"
        } else if self.columns.as_ref().is_some_and(|columns| !matches!(columns.len(), 2 | 3)) {
            "--columns takes two horizontal columns, or x, y and z"
        } else {
            return Ok(());
        };
        Err(Usage(problem.into()))
    }
}

/// Takes `1000000`, `1_000_000` and `1e6`.
fn count(text: &str) -> Result<u64, String> {
    let number = text.replace('_', "").parse::<f64>().ok();
    let whole = number.filter(|number| (0.0..=1e15).contains(number) && number.fract() == 0.0);
    whole.map(|number| number as u64).ok_or_else(|| format!("{text:?} is not a count"))
}
