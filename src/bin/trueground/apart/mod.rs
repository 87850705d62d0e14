//! Gives each adapter a process of its own, so that a driver that crashes or hangs spoils nothing else.
//!
//! The process is this program again, with a task in its environment. It prints each finding as a line of JSON.

mod tasks;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};
pub use tasks::{Task, serve, verified};

/// The arguments with which the running program is this command.
pub static RELAUNCH: OnceLock<&[&str]> = OnceLock::new();

const LISTING: Duration = Duration::from_secs(10);

/// What is known of an adapter. `error` says why there is no more.
pub type Findings = Map<String, Value>;

pub struct Adapter {
    api: &'static str,
    /// Among those of its API. `None` if they could not even be listed.
    index: Option<usize>,
    pub findings: Findings,
}

impl Adapter {
    /// Hardware first.
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for api in trueground::internal::Adapter::apis() {
            let mut listing = run(Task::List, api, None, LISTING);
            let listed =
                listing.remove("adapters").and_then(|listed| serde_json::from_value::<Vec<_>>(listed).ok());
            match listed {
                Some(listed) => {
                    all.extend((0..).zip(listed).map(|(k, findings)| Self { api, index: Some(k), findings }))
                }
                None => {
                    listing.insert("name".into(), format!("the drivers for {api}").into());
                    all.push(Self { api, index: None, findings: listing });
                }
            }
        }
        all.sort_by_key(|adapter| !adapter.is_hardware());
        all
    }

    pub fn is_hardware(&self) -> bool {
        self.findings.get("kind").is_some_and(|kind| kind == "gpu")
    }

    pub fn name(&self) -> &str {
        self.findings["name"].as_str().unwrap_or_default()
    }

    pub fn run(&self, task: Task, patience: Duration) -> Findings {
        let mut findings = self.findings.clone();
        findings.extend(self.index.map(|_| run(task, self.api, self.index, patience)).unwrap_or_default());
        findings
    }
}

pub fn run(task: Task, api: &str, adapter: Option<usize>, patience: Duration) -> Findings {
    let mut findings = Findings::new();
    let outcome = std::env::current_exe().context("this program cannot find itself").and_then(|program| {
        let mut command = Command::new(program);
        command.args(RELAUNCH.get().copied().unwrap_or_default());
        command.env(tasks::VARIABLE, json!([task as usize, adapter]).to_string()).env("WGPU_BACKEND", api);
        gather(&mut command, patience, &mut findings)
    });
    findings.extend(outcome.err().map(|error| ("error".into(), format!("{error:#}").into())));
    findings
}

fn gather(command: &mut Command, patience: Duration, findings: &mut Findings) -> Result<()> {
    let deadline = Instant::now() + patience;
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("its process would not start")?;
    let (out, (sender, lines)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
    std::thread::spawn(move || {
        BufReader::new(out).split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let ending = loop {
        match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            // A driver may print lines of its own.
            Ok(line) => findings.extend(serde_json::from_slice::<Findings>(&line).unwrap_or_default()),
            Err(ending) => break ending,
        }
    };
    if ending == RecvTimeoutError::Timeout {
        // It is not waited for, since a process that is stuck in a driver may never end.
        _ = child.kill();
        bail!("it was stopped after {} seconds", patience.as_secs());
    }
    match child.wait()? {
        status if status.success() => Ok(()),
        status => bail!("its process crashed ({status})"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn process_that_hangs_is_stopped_and_what_it_found_is_kept() {
        let (mut shell, mut findings) = (Command::new("sh"), Findings::new());
        shell.args(["-c", r#"echo noise; echo '{"hash": 7}'; exec sleep 600"#]);
        let error = gather(&mut shell, Duration::from_secs(2), &mut findings).unwrap_err();
        assert_eq!(
            (error.to_string().as_str(), &findings["hash"]),
            ("it was stopped after 2 seconds", &7.into())
        );
    }
}
