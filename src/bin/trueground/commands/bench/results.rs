//! The measurements, what follows from them, and how they are printed.

use std::fmt;
use std::io::Write;

use anyhow::Result;
use indicatif::HumanCount;
use serde_json::{Value, json};
use trueground::{Backend, Processor};

use super::timing::Rate;

#[derive(Clone, PartialEq)]
pub struct Series {
    pub job: &'static str,
    /// The side of a built-in grid, or a name.
    pub terrain: Value,
    pub pattern: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Path {
    Baseline,
    OneThread,
    AllThreads,
    Resident,
    Pipelined,
    RoundTrip,
}

/// Where a copy was timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    OneThread,
    AllThreads,
    Gpu,
    Transfer,
}

pub struct Row {
    pub series: Series,
    pub path: Path,
    pub batch: usize,
    /// Of one query and its answer.
    pub bytes: usize,
    pub rate: Rate,
}

pub struct Results {
    cpu: String,
    gpu: Option<(String, Processor)>,
    /// In bytes a second.
    pub copy: Vec<(Place, f64)>,
    /// In seconds.
    pub set_up: Vec<(String, f64)>,
    pub rows: Vec<Row>,
}

impl Path {
    pub fn is_on_gpu(self) -> bool {
        self >= Self::Resident
    }

    fn place(self) -> Place {
        match self {
            Self::Baseline | Self::OneThread => Place::OneThread,
            Self::AllThreads => Place::AllThreads,
            Self::Resident => Place::Gpu,
            Self::Pipelined | Self::RoundTrip => Place::Transfer,
        }
    }
}

impl Results {
    pub fn new(gpu: Option<&Backend>) -> Self {
        let (cpu, gpu) = (Backend::cpu().to_string(), gpu.map(|gpu| (gpu.to_string(), gpu.processor())));
        Self { cpu, gpu, copy: Vec::new(), set_up: Vec::new(), rows: Vec::new() }
    }

    fn is_software(&self) -> bool {
        matches!(self.gpu, Some((_, Processor::SoftwareGpu)))
    }

    pub fn machine(&self) -> String {
        format!("{}; {}", self.cpu, self.gpu.as_ref().map_or("no GPU", |(name, _)| name))
    }

    pub fn label(&self, path: Path) -> String {
        format!("{path}{}", if path.is_on_gpu() && self.is_software() { " (software)" } else { "" })
    }

    /// Each once, in the order of measuring.
    pub fn series(&self) -> Vec<&Series> {
        let is_first =
            |&(k, row): &(usize, &Row)| self.rows[..k].iter().all(|earlier| earlier.series != row.series);
        self.rows.iter().enumerate().filter(is_first).map(|(_, row)| &row.series).collect()
    }

    pub fn rows_of(&self, series: &Series, path: Path) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.series == *series && row.path == path).collect()
    }

    fn share_of_copy(&self, row: &Row) -> Option<f64> {
        let (_, copy) = self.copy.iter().find(|(place, _)| *place == row.path.place())?;
        Some(row.rate.median * row.bytes as f64 / copy)
    }

    /// The least batch from which a path beats all the CPU's threads at every size measured.
    fn wins_from(&self, series: &Series, path: Path) -> Option<usize> {
        let cpu = self.rows_of(series, Path::AllThreads);
        let beats = |row: &&Row| {
            cpu.iter()
                .rfind(|cpu| cpu.batch <= row.batch)
                .is_some_and(|cpu| row.rate.median > cpu.rate.median)
        };
        self.rows_of(series, path).into_iter().rev().take_while(beats).last().map(|row| row.batch)
    }

    fn verdict(&self) -> Vec<String> {
        if self.gpu.is_none() {
            return vec!["No GPU was found, so the CPU does it all, and Backend::auto() takes it.".into()];
        }
        let wins = |series, path| match self.wins_from(series, path) {
            Some(batch) => format!("wins from batches of {}", HumanCount(batch as u64)),
            None => "never wins".into(),
        };
        let sentence = |series| {
            let kept = (!self.rows_of(series, Path::Resident).is_empty())
                .then(|| format!("; with the data kept there it {}", wins(series, Path::Resident)));
            let gpu = if self.is_software() { "the software adapter" } else { "the GPU" };
            format!(
                "{series}: there and back, {gpu} {}{}.",
                wins(series, Path::RoundTrip),
                kept.unwrap_or_default()
            )
        };
        let auto = match self.is_software() {
            true => {
                "A software adapter runs on the CPU and says nothing about a GPU. Backend::auto() never takes it."
            }
            false => "Backend::auto() times the same round trip on your own batches, and takes the faster.",
        };
        self.series().into_iter().map(sentence).chain([auto.into()]).collect()
    }

    pub fn write_table(&self, out: &mut impl Write) -> Result<()> {
        writeln!(out, "{}\n", self.machine())?;
        let software = if self.is_software() { " (software)" } else { "" };
        for (place, rate) in &self.copy {
            let software = if matches!(place, Place::Gpu | Place::Transfer) { software } else { "" };
            writeln!(out, "{:9.2} GB/s  copying, {place}{software}", rate / 1e9)?;
        }
        self.set_up
            .iter()
            .try_for_each(|(what, seconds)| writeln!(out, "{:9.1} ms    {what}", 1e3 * seconds))?;
        for series in self.series() {
            writeln!(
                out,
                "\n{series}\n{:>12}  {:28}{:>12}{:>8}{:>9}",
                "batch", "path", "million/s", "spread", "of copy"
            )?;
            let mut rows: Vec<_> = self.rows.iter().filter(|row| row.series == *series).collect();
            rows.sort_by_key(|row| (row.batch, row.path));
            for row in rows {
                let (batch, path, Rate { median, spread }) =
                    (HumanCount(row.batch as u64).to_string(), self.label(row.path), row.rate);
                let share =
                    self.share_of_copy(row).map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default();
                writeln!(
                    out,
                    "{batch:>12}  {path:28}{:12.3}{:7.0}%{share:>9}",
                    median / 1e6,
                    100.0 * spread
                )?;
            }
        }
        Ok(writeln!(out, "\n{}", self.verdict().join("\n"))?)
    }

    pub fn json(&self) -> Value {
        let kind = self.gpu.as_ref().map(|(_, kind)| kind.to_string());
        let row = |row: &Row| {
            json!({
                "job": row.series.job,
                "terrain": row.series.terrain,
                "pattern": row.series.pattern,
                "batch": row.batch,
                "path": row.path.to_string(),
                "kind": if row.path.is_on_gpu() { kind.as_deref() } else { Some("cpu") },
                "per_second": row.rate.median,
                "spread": row.rate.spread,
                "share_of_copy": self.share_of_copy(row),
            })
        };
        let copy: serde_json::Map<_, _> =
            self.copy.iter().map(|(place, rate)| (place.to_string(), json!(rate))).collect();
        let gpu = self.gpu.as_ref().map(|(name, _)| name);
        json!({
            "machine": { "cpu": self.cpu, "gpu": gpu, "kind": kind, "copy_bytes_per_second": copy },
            "set_up": self.set_up.iter().map(|(what, seconds)| json!({ "what": what, "seconds": seconds })).collect::<Vec<_>>(),
            "rows": self.rows.iter().map(row).collect::<Vec<_>>(),
            "verdict": self.verdict(),
        })
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.terrain {
            Value::String(name) => write!(f, "{}, {name}, {}", self.job, self.pattern),
            side => write!(f, "{}, {side}², {}", self.job, self.pattern),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            ["baseline", "cpu-1", "cpu-all", "gpu-resident", "gpu-pipelined", "gpu-round-trip"]
                [*self as usize],
        )
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["cpu-1", "cpu-all", "gpu", "transfer"][*self as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpu_wins_from_the_batch_after_which_it_never_loses() {
        let (mut results, series) =
            (Results::new(None), Series { job: "height", terrain: 1025.into(), pattern: "random" });
        results.gpu = Some(("a card".into(), Processor::Gpu));
        for (path, rates) in [
            (Path::AllThreads, [5.0; 4]),
            (Path::RoundTrip, [6.0, 4.0, 6.0, 9.0]),
            (Path::Resident, [6.0, 6.0, 6.0, 4.0]),
        ] {
            let row = |(batch, median)| Row {
                series: series.clone(),
                path,
                batch,
                bytes: 12,
                rate: Rate { median, spread: 0.0 },
            };
            results.rows.extend([1, 100, 10_000, 1_000_000].into_iter().zip(rates).map(row));
        }
        let expected = "height, 1025², random: there and back, the GPU wins from batches of 10,000; with the data kept there it never wins.";
        assert_eq!(results.verdict()[0], expected);
    }
}
