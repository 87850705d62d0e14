//! What the process of one adapter does.

use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use trueground::internal::Adapter;
use trueground::workload::{self, Outcome};
use trueground::{Backend, Ground, Job, Terrain, Verify};

use crate::commands::bench;

pub const VARIABLE: &str = "TRUEGROUND_ADAPTER_TASK";

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    List,
    Verify,
    VerifyInSoftFloat,
    /// Without an adapter, only the CPU's benchmark.
    Report,
}

impl Task {
    const ALL: [Self; 4] = [Self::List, Self::Verify, Self::VerifyInSoftFloat, Self::Report];
}

/// Does the task that this process was started for, and returns whether there was one.
pub fn serve() -> bool {
    let given =
        std::env::var(VARIABLE).ok().and_then(|given| serde_json::from_str::<(usize, _)>(&given).ok());
    let Some((&task, adapter)) = given.and_then(|(task, adapter)| Some((Task::ALL.get(task)?, adapter)))
    else {
        return false;
    };
    if let Err(error) = work(task, adapter) {
        _ = say(json!({ "error": crate::failure::message(&error) }));
    }
    true
}

fn say(finding: Value) -> Result<()> {
    // On a line of its own, whatever a driver has printed.
    Ok(writeln!(std::io::stdout(), "\n{finding}")?)
}

fn work(task: Task, adapter: Option<usize>) -> Result<()> {
    if task == Task::List {
        let described = Adapter::all().into_iter().map(|adapter| {
            let (name, driver, kind) = adapter.about();
            json!({ "name": name, "kind": kind.to_string(), "driver": driver })
        });
        return say(json!({ "adapters": Vec::from_iter(described) }));
    }
    let Some(index) = adapter else { return say(json!({ "bench": bench::quick(None)? })) };
    let (adapters, started) = (Adapter::all(), Instant::now());
    let (backend, takes_every_shader) =
        adapters.get(index).context("it has gone")?.open(task == Task::VerifyInSoftFloat)?;
    say(json!({ "name": backend.to_string() }))?;
    backend.notice().map_or(Ok(()), |notice| say(json!({ "notice": notice })))?;
    if task == Task::Report {
        say(json!({ "seconds_to_open": started.elapsed().as_secs_f64() }))?;
    }
    if !takes_every_shader {
        return Ok(());
    }
    if task == Task::Report {
        time_warm_ups(&backend)?;
    }
    say(verified(&backend)?)?;
    if task == Task::Report { say(json!({ "bench": bench::quick(Some(backend))? })) } else { Ok(()) }
}

/// Each is a compilation and a self-test. The driver may have the shader in a cache of its own.
fn time_warm_ups(backend: &Backend) -> Result<()> {
    // With a hole, it takes the shaders that serve any grid.
    let field = trueground::Heightfield::new([0.0; 9], [3, 3])?.with_holes(|cell| [cell == [0, 0]; 2]);
    let mut seconds = Map::new();
    for (kind, ground) in [("mesh", field.to_mesh()?.into()), ("grid", Ground::Grid(field))] {
        let terrain = Terrain::new(ground, backend)?;
        for &job in Job::ALL.iter().filter(|&&job| job != Job::Motion || kind == "mesh") {
            let started = Instant::now();
            terrain.warm_up(&[job])?;
            seconds.insert(format!("{kind} {job:?}").to_lowercase(), started.elapsed().as_secs_f64().into());
            say(json!({ "seconds_to_compile": seconds }))?;
        }
    }
    Ok(())
}

/// The fixed workload, fully checked.
pub fn verified(backend: &Backend) -> Result<Value> {
    let Outcome { hash, report, .. } = workload::run(&backend.clone().with_verify(Verify::Full))?;
    let wrong_hash =
        || format!("the hash is {hash:016x}, but that of this version is {:016x}", workload::HASH);
    let failure =
        report.first_mismatch.map(|first| first.to_string()).or((hash != workload::HASH).then(wrong_hash));
    let mut row = json!({
        "name": backend.to_string(),
        "kind": backend.processor().to_string(),
        "hash": format!("{hash:016x}"),
        "checked": report.checked,
        "mismatches": report.mismatches,
    });
    for (key, text) in [("notice", backend.notice()), ("error", failure.as_deref())] {
        text.into_iter().for_each(|text| row[key] = text.into());
    }
    Ok(row)
}
