//! The loop that `height`, `clamp` and `cast` share: read a chunk of rows, answer it, write it, and sum up.

mod answer;
mod chunk;
mod job;
mod names;
mod plot;
mod sink;
mod source;
mod summary;

use std::path::PathBuf;

use answer::Answerer;
use anyhow::Result;
pub use chunk::Chunk;
use indicatif::HumanCount;
pub use job::{Job, UpUse};
use plot::Plot;
use sink::Sink;
use source::Source;
use summary::Summary;
use trueground::Backend;

use crate::options::{ComputeArgs, DialectArgs, TerrainArgs, count};
use crate::output::{self, Output};
use crate::table::{FormulaArgs, Rows, Writer};
use crate::usage::Usage;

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
    /// Also write the names of the part and the material that answered
    #[arg(long)]
    part: bool,
    #[command(flatten)]
    formulas: FormulaArgs,
    #[command(flatten)]
    dialect: DialectArgs,
}

impl PointsArgs {
    pub fn table(
        path: PathBuf,
        columns: Option<Vec<String>>,
        output: Option<PathBuf>,
        part: bool,
        formulas: FormulaArgs,
        dialect: DialectArgs,
    ) -> Self {
        Self {
            points: Some(path),
            random: None,
            seed: 0,
            columns,
            output,
            plot: None,
            part,
            formulas,
            dialect,
        }
    }

    pub fn run(&self, terrain_args: &TerrainArgs, compute: &ComputeArgs, job: &dyn Job) -> Result<()> {
        self.check_usage(terrain_args, job.rows())?;
        let inputs: Vec<_> =
            self.points.iter().chain([&terrain_args.terrain]).map(PathBuf::as_path).collect();
        let wants_table = self.output.is_some() || self.points.is_some() || self.plot.is_none();
        let mut writer = wants_table.then(|| Writer::create(self.output.as_deref(), &inputs)).transpose()?;
        let plot_file = self.plot.as_deref().map(|path| Output::create(Some(path), &inputs)).transpose()?;

        let mut site = terrain_args.open(self.part)?;
        let bounds =
            if self.points.is_none() || self.plot.is_some() { site.bounds()? } else { site.outline() };
        let (axes, is_text) = (site.axes, writer.as_ref().is_some_and(Writer::is_text));
        let mut source = match &self.points {
            Some(path) => {
                Source::table(path, self.dialect.dialect(), self.columns.as_deref(), axes, job, is_text)?
            }
            None => Source::random(self.random.unwrap_or(0), self.seed, bounds),
        };
        if let (Some(writer), Source::Table(source)) = (&mut writer, &source) {
            writer.formulas = self.formulas.for_table(&source.table);
        }
        let mut chunk = Chunk::default();
        source.fill(&mut chunk, &site)?;
        let mut site = site.with_backend(&compute.open(chunk.map.len() as f64)?)?;
        let mut plot = plot_file.map(|file| (Plot::new(bounds, axes), file));
        let (mut summary, progress) = (Summary::new(job.rows(), bounds), output::progress(source.length()));
        if writer.as_ref().is_some_and(Writer::is_terminal) {
            progress.finish_and_clear();
        }
        let mut sink = writer.map(|writer| Sink::new(writer, &source, axes, job, self.part)).transpose()?;
        while !chunk.map.is_empty() {
            let answerer = Answerer { job, names_parts: self.part, done: summary.count };
            let (report, elapsed) = answerer.answer(&mut site, &mut chunk)?;
            summary.add(&chunk, report, elapsed);
            match sink.as_mut().map(|sink| sink.write(&chunk)).transpose() {
                Err(error) if plot.is_some() && output::is_closed_pipe(&error) => sink = None,
                written => _ = written?,
            }
            if let Some((plot, _)) = &mut plot {
                plot.add(&chunk);
            }
            progress.set_position(source.position());
            progress.set_message(format!("{} {}s", HumanCount(summary.count), job.rows().noun()));
            source.fill(&mut chunk, &site)?;
        }
        drop((progress, chunk));

        let backend = site.terrain.backend().clone();
        let mut site = site.with_backend(&Backend::cpu())?;
        let picture = plot.map(|(plot, file)| plot.write(&mut site, file)).transpose()?;
        Output::finish_together(picture.into_iter().chain(sink.map(Sink::close).transpose()?))?;
        summary.print(&backend);
        site.print_account();
        if let Source::Table(source) = &source {
            summary.misses.explain(summary.count, &site, None, &source.columns);
        }
        Ok(())
    }

    fn check_usage(&self, terrain_args: &TerrainArgs, rows: Rows) -> Result<(), Usage> {
        let chosen = self.columns.as_ref().map(Vec::len);
        self.points.iter().try_for_each(|points| terrain_args.check_apart_from(points))?;
        let problem = if self.plot.as_deref().is_some_and(|path| crate::paths::extension(path) != "png") {
            "--plot writes a PNG, so its name must end in .png"
        } else if rows == Rows::Segments && chosen.is_some_and(|count| count != 6) {
            "--columns takes six: x, y and z of the start, then of the end"
        } else if rows == Rows::Points && chosen.is_some_and(|count| !matches!(count, 2 | 3)) {
            "--columns takes two horizontal columns, or x, y and z"
        } else {
            return Ok(());
        };
        Err(Usage(problem.into()))
    }
}
