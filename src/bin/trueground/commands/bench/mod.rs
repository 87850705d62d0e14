//! `bench`: should this run on my GPU?

mod baseline;
mod level;
mod plot;
mod queries;
mod query;
#[cfg_attr(not(feature = "wgpu_31"), path = "no_resident.rs")]
mod resident;
mod results;
mod subdivision;
mod timing;
mod workload;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Arg, ArgMatches, Command, FromArgMatches};
use indicatif::ProgressBar;
use results::{Place, Results};
use timing::Effort;
use trueground::{Backend, Ground, Terrain};

use crate::options::TerrainArgs;
use crate::output::{self, Output, tell};
use crate::usage::Usage;

/// Time the CPU against the GPU on this machine, and say which to use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground bench --quick --plot speeds.svg")]
pub struct Args {
    /// Fewer terrains and batch sizes, in under half a minute
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw each rate against the batch size
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    own: OwnTerrain,
    /// More terrains, read with the same flags
    #[arg(help_heading = None)]
    more: Vec<PathBuf>,
}

/// What is measured with, and where the measurements go.
struct Bench {
    effort: Effort,
    gpu: Option<Backend>,
    results: Results,
    progress: ProgressBar,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.plot.as_deref().is_some_and(|path| crate::paths::extension(path) != "svg") {
            return Err(Usage("--plot writes an SVG, so its name must end in .svg".into()).into());
        }
        let paths = self.own.0.iter().map(|own| &own.terrain).chain(&self.more);
        let inputs: Vec<_> = paths.map(PathBuf::as_path).collect();
        let plot = self.plot.as_deref().map(|path| Output::create(Some(path), &inputs)).transpose()?;
        let load = |own: &TerrainArgs, path| Ok(own.for_file(path).open(false)?.whole()?.terrain);
        let own = self.own.0.iter().flat_map(|own| inputs.iter().map(move |&path| load(own, path)));
        let own = own.collect::<Result<Vec<_>>>()?;

        let mut bench = Bench::on_best_gpu(if self.quick { Effort::QUICK } else { Effort::FULL })?;
        for (terrain, path) in own.iter().zip(inputs) {
            bench.terrain(terrain.ground(), path.display().to_string().into())?;
        }
        if own.is_empty() {
            bench.own_workloads()?;
        }
        drop(bench.progress);

        let mut out = Output::create(None, &[])?;
        match self.json {
            true => writeln!(out, "{:#}", bench.results.json())?,
            false => bench.results.write_table(&mut out)?,
        }
        plot.map(|file| plot::write(&bench.results, file)).transpose()?;
        out.finish()
    }
}

/// What `bench --quick --json` prints, for a given adapter or for none.
pub fn quick(gpu: Option<Backend>) -> Result<serde_json::Value> {
    let mut bench = Bench::new(Effort::QUICK, gpu, ProgressBar::hidden())?;
    bench.own_workloads().map(|()| bench.results.json())
}

impl Bench {
    fn on_best_gpu(effort: Effort) -> Result<Self> {
        let (progress, started) = (output::progress(None).with_message("opening the GPU"), Instant::now());
        let gpu =
            Backend::gpu().inspect_err(|error| tell(format_args!("note: the GPU is not used: {error}"))).ok();
        let opening = gpu
            .as_ref()
            .map(|_| ("opening the GPU, with its self-test".into(), started.elapsed().as_secs_f64()));
        gpu.iter()
            .flat_map(Backend::notice)
            .for_each(|notice| progress.suspend(|| tell(format_args!("note: {notice}"))));
        let mut bench = Self::new(effort, gpu, progress)?;
        bench.results.set_up.extend(opening);
        Ok(bench)
    }

    fn new(effort: Effort, gpu: Option<Backend>, progress: ProgressBar) -> Result<Self> {
        let mut results = Results::new(gpu.as_ref());
        if let Some(gpu) = &gpu {
            results.copy.extend(resident::copy_rates(gpu, effort)?);
        }
        for (place, threads) in
            [(Place::OneThread, 1), (Place::AllThreads, std::thread::available_parallelism()?.get())]
        {
            results.copy.push((place, timing::memory_copy_rate(threads, effort)?));
        }
        Ok(Self { effort, gpu, results, progress })
    }

    /// Grids that fit the nearest caches, the last one, and none. Then even triangles, uneven ones, and a cage.
    fn own_workloads(&mut self) -> Result<()> {
        let is_quick = self.effort.is_quick;
        for side in if is_quick { &[1025][..] } else { &[257, 1025, 4097] } {
            self.terrain(&workload::landscape(*side)?.into(), (*side).into())?;
        }
        let side = if is_quick { 513 } else { 1025 };
        self.terrain(&workload::landscape(side)?.to_mesh()?.into(), side.into())?;
        self.terrain(&trueground::internal::town(6).into(), "town".into())?;
        [3, 5].into_iter().take(if is_quick { 1 } else { 2 }).try_for_each(|levels| self.subdivision(levels))
    }

    /// Makes the same ground ready on each processor, and notes what that costs.
    fn terrains(&mut self, ground: &Ground, name: &str) -> Result<Vec<Terrain>> {
        let backends = [Backend::cpu().single_threaded(), Backend::cpu()].into_iter().chain(self.gpu.clone());
        let mut terrains = Vec::new();
        for (backend, what) in backends.zip([Some("indexing"), None, Some("indexing and uploading")]) {
            let (ground, started) = (ground.clone(), Instant::now());
            terrains.push(Terrain::new(ground, &backend)?);
            self.results
                .set_up
                .extend(what.map(|what| (format!("{what} {name}"), started.elapsed().as_secs_f64())));
        }
        Ok(terrains)
    }
}

/// A terrain and its flags, as other commands take them, but optional.
struct OwnTerrain(Option<TerrainArgs>);

impl clap::Args for OwnTerrain {
    fn augment_args(command: Command) -> Command {
        let optional = |terrain: Arg| {
            terrain.required(false).help("Time this heightmap, mesh or world instead of the built-in ones")
        };
        TerrainArgs::augment_args(command).mut_arg("terrain", optional)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OwnTerrain {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        matches.contains_id("terrain").then(|| TerrainArgs::from_arg_matches(matches)).transpose().map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|own| *self = own)
    }
}
