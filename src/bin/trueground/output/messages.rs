//! What is said to people, on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use trueground::{Backend, Processor, Report};

use crate::failure;

/// Prints a line to standard error, and carries on if that is closed.
pub fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Says each of the library's warnings once, and a few at the most: a world may read a tile again, and has many.
pub fn warn(warning: trueground::Error) {
    const MOST: usize = 12;
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let (text, mut said) =
        (failure::message(&warning.into()), SAID.lock().unwrap_or_else(PoisonError::into_inner));
    if said.len() <= MOST && !said.contains(&text) {
        tell(format_args!(
            "warning: {}",
            if said.len() < MOST { &text } else { "more warnings are left out" }
        ));
        said.push(text);
    }
}

/// Where a job ran, how fast, and what verification found.
pub fn print_account(backend: &Backend, report: &Report, count: u64, unit: &str, elapsed: Duration) {
    let on_cpu = report.processor == Processor::Cpu && count > 0;
    let backend = if on_cpu { &Backend::cpu() } else { backend };
    tell(format_args!("backend   {backend}"));
    if report.finished_on_cpu > 0 {
        let count = indicatif::HumanCount(report.finished_on_cpu);
        tell(format_args!(
            "          {count} {unit} ran too long for a shader, and were answered by the CPU"
        ));
    }
    let seconds = elapsed.saturating_sub(report.checking_time).as_secs_f64();
    // The time of a tiny job is all set-up.
    if count >= 10_000 && seconds > 0.0 {
        tell(format_args!(
            "rate      {:.1} million {unit} a second, apart from checks and files",
            count as f64 / seconds / 1e6
        ));
    }
    match report.checked {
        0 => tell("verified  nothing"),
        _ => tell(format_args!("verified  {report}")),
    }
}

/// A bar on standard error, drawn only on a terminal. Without a total it just shows that work goes on.
pub fn progress(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {percent:>3}%  {msg}  {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg}  {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
