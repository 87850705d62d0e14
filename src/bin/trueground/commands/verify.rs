use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::HumanCount;
use serde_json::json;
use trueground::workload::{self, Outcome};
use trueground::{Backend, NUMERICS_VERSION, Processor, Verify};

use crate::failure::Disagreement;
use crate::output::{self, Output, tell};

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
        let (mut rows, mut failures) = (Vec::new(), Vec::new());
        let progress = output::progress(None);
        for backend in
            Backend::all().chain(self.soft_float.then(Backend::all_in_soft_float).into_iter().flatten())
        {
            let row = backend.and_then(|backend| {
                progress.set_message(backend.to_string());
                backend.notice().inspect(|notice| progress.suspend(|| tell(format_args!("note: {notice}"))));
                Ok((workload::run(&backend.clone().with_verify(Verify::Full))?, backend))
            });
            match row {
                Ok((outcome, backend)) => {
                    failures.extend(failure(&outcome).map(|why| format!("{backend}: {why}")));
                    rows.push((backend.to_string(), backend.processor(), outcome));
                }
                Err(error) => failures.push(error.to_string()),
            }
        }
        drop(progress);

        self.print(&rows, out)?;
        if rows.iter().all(|(_, processor, _)| *processor == Processor::Cpu) {
            tell("note: no GPU adapter was checked");
        }
        if failures.is_empty() { Ok(()) } else { Err(Disagreement(failures.join("\n")).into()) }
    }

    fn print(&self, rows: &[(String, Processor, Outcome)], mut out: Output) -> Result<()> {
        if self.json {
            let backends = rows.iter().map(|(name, kind, Outcome { hash, report, .. })| {
                let (kind, hash) = (kind.to_string(), format!("{hash:016x}"));
                json!({ "name": name, "kind": kind, "hash": hash, "checked": report.checked, "mismatches": report.mismatches })
            });
            writeln!(
                out,
                "{:#}",
                json!({ "numerics": NUMERICS_VERSION, "backends": backends.collect::<Vec<_>>() })
            )?;
        } else {
            writeln!(
                out,
                "numerics version {NUMERICS_VERSION}\n{:16}  {:>9}  mismatches  backend",
                "hash", "checked"
            )?;
            for (name, _, Outcome { hash, report, .. }) in rows {
                let [checked, mismatches] =
                    [report.checked, report.mismatches].map(|count| HumanCount(count).to_string());
                writeln!(out, "{hash:016x}  {checked:>9}  {mismatches:>10}  {name}")?;
            }
        }
        out.finish()
    }
}

fn failure(outcome: &Outcome) -> Option<String> {
    match &outcome.report.first_mismatch {
        Some(mismatch) => Some(mismatch.to_string()),
        None if outcome.hash != workload::HASH => Some(format!(
            "the hash is {:016x}, but that of this version is {:016x}",
            outcome.hash,
            workload::HASH
        )),
        None => None,
    }
}
