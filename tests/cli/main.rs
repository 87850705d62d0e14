//! The command, run as a user runs it.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/gzip.rs"]
mod gzip;

mod adapters;
mod ascii_grids;
mod bakes;
mod cages;
mod commands;
mod doctor;
mod faults;
mod follow;
mod gdal;
mod heightmaps;
mod huge_claims;
mod limit;
mod meshes;
mod misses;
mod outputs;
mod released;
mod tables;
mod terminal;
mod tiffs;
mod worlds;

use std::path::PathBuf;
use std::process::Command;

/// A scratch folder in which commands run. It starts with `s.csv`, the cell (0, 0, 0, 4).
struct Folder(tempfile::TempDir);

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.put("s.csv", "0,0\n0,4\n");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Brings in a file of the reference data under its own name.
    fn borrow(&self, path: &str) -> Option<&Self> {
        Some(self.put(path.rsplit('/').next()?, std::fs::read(common::shared(path)?).unwrap()))
    }

    fn get(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trueground"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    fn run(&self, line: &str) -> Run {
        finish(&mut self.command(line))
    }

    /// The standard output of a command that succeeds.
    #[track_caller]
    fn out(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.code, 0, "{line}: {}", run.err);
        run.out
    }

    #[track_caller]
    fn fails(&self, line: &str, code: i32, message: &str) {
        let run = self.run(line);
        assert!(run.code == code && run.err.contains(message), "{line}: exit {}: {}", run.code, run.err);
    }

    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.out(line)).unwrap()
    }
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { code: output.status.code().unwrap(), out, err }
}

fn has_gpu() -> bool {
    trueground::Backend::gpu().inspect_err(|_| common::skip("a GPU adapter")).is_ok()
}

fn npy(description: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{description:117}\n").as_bytes(), data].concat()
}
