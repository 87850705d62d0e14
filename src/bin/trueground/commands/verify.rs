use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::{HumanCount, ProgressBar};
use serde_json::{Value, json};
use trueground::{Backend, NUMERICS_VERSION};

use crate::apart::{self, Adapter, Task};
use crate::failure::Disagreement;
use crate::output::{self, Output, tell};

/// For one adapter. Software takes a minute or two, and ten times that in integer arithmetic.
const PATIENCE: Duration = Duration::from_secs(600);

/// Run a fixed workload on every CPU path and adapter, and compare the bits
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground verify --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also run each adapter in the integer arithmetic that it would fall back on
    #[arg(long)]
    soft_float: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let out = Output::create(self.output.as_deref(), &[])?;
        let progress = output::progress(None);
        let mut rows = on_cpu(&progress)?;
        let (adapters, soft) =
            (Adapter::all(), self.soft_float.then_some((Task::VerifyInSoftFloat, 6 * PATIENCE)));
        for (task, patience) in [(Task::Verify, PATIENCE)].into_iter().chain(soft) {
            for adapter in &adapters {
                progress.set_message(adapter.name().to_owned());
                rows.push(adapter.run(task, patience).into());
            }
        }
        drop(progress);

        let failures = Vec::from_iter(remarks(&rows, "error"));
        remarks(&rows, "notice").for_each(|notice| tell(format_args!("note: {notice}")));
        rows.retain(|row| row["hash"].is_string());
        self.print(&rows, out)?;
        if rows.iter().all(|row| row["kind"] == "cpu") {
            tell("note: no GPU adapter was checked");
        }
        if failures.is_empty() { Ok(()) } else { Err(Disagreement(failures.join("\n")).into()) }
    }

    fn print(&self, rows: &[Value], mut out: Output) -> Result<()> {
        if self.json {
            writeln!(out, "{:#}", json!({ "numerics": NUMERICS_VERSION, "backends": rows }))?;
            return out.finish();
        }
        writeln!(
            out,
            "numerics version {NUMERICS_VERSION}\n{:16}  {:>9}  mismatches  backend",
            "hash", "checked"
        )?;
        for row in rows {
            let [hash, name] = ["hash", "name"].map(|key| row[key].as_str().unwrap_or_default());
            let [checked, mismatches] = ["checked", "mismatches"]
                .map(|key| HumanCount(row[key].as_u64().unwrap_or_default()).to_string());
            writeln!(out, "{hash}  {checked:>9}  {mismatches:>10}  {name}")?;
        }
        out.finish()
    }
}

/// A row for each vector width, and one for all threads.
pub fn on_cpu(progress: &ProgressBar) -> Result<Vec<Value>> {
    let row = |backend: Backend| {
        progress.set_message(backend.to_string());
        apart::verified(&backend)
    };
    trueground::internal::cpu_backends().map(row).collect()
}

/// The text that some rows have under a key, each after its row's name.
fn remarks(rows: &[Value], key: &str) -> impl Iterator<Item = String> {
    rows.iter().filter_map(move |row| Some(format!("{}: {}", row["name"].as_str()?, row[key].as_str()?)))
}
