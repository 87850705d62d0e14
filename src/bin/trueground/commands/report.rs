use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use trueground::{NUMERICS_VERSION, workload};

use super::verify;
use crate::apart::{self, Adapter, Task};
use crate::output::{self, Output, tell};

/// With some seconds left to write the file.
const IN_ALL: Duration = Duration::from_secs(290);
const FOR_THE_CPU: Duration = Duration::from_secs(40);

/// Write what the project needs to know of this machine's GPUs, in five minutes at most
///
/// The file is JSON. For each adapter it has the driver, the times to open it and to compile each shader, and the results
/// of `verify` and `bench --quick`. It has no name of a user, a machine or a file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground report -o report.json")]
pub struct Args {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (mut out, deadline) = (Output::create(self.output.as_deref(), &[])?, Instant::now() + IN_ALL);
        let progress = output::progress(None);
        let paths = verify::on_cpu(&progress)?;
        progress.set_message("timing the CPU");
        let mut cpu = apart::run(Task::Report, "", None, FOR_THE_CPU);
        cpu.insert("paths".into(), paths.clone().into());

        // The time that one adapter leaves goes to those after it.
        let (adapters, mut rows) = (Adapter::all(), Vec::<Value>::new());
        let weight = |adapter: &Adapter| if adapter.is_hardware() { 4 } else { 1 };
        for (k, adapter) in adapters.iter().enumerate() {
            progress.set_message(adapter.name().to_owned());
            let left = deadline.saturating_duration_since(Instant::now());
            rows.push(
                adapter
                    .run(Task::Report, left * weight(adapter) / adapters[k..].iter().map(weight).sum())
                    .into(),
            );
        }
        drop(progress);

        let report = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "numerics": NUMERICS_VERSION,
            "expected_hash": format!("{:016x}", workload::HASH),
            "system": format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH),
            "cpu": cpu,
            "adapters": rows,
        });
        writeln!(out, "{report:#}")?;
        out.finish()?;
        for row in paths.iter().chain(&rows) {
            let is_right = row["hash"] == report["expected_hash"] && row["mismatches"] == 0;
            let verdict = is_right.then_some("the right bits").into_iter();
            let remarks = verdict.chain(["notice", "error"].into_iter().filter_map(|key| row[key].as_str()));
            tell(format_args!(
                "{}: {}",
                row["name"].as_str().unwrap_or_default(),
                Vec::from_iter(remarks).join("; ")
            ));
        }
        Ok(())
    }
}
