//! Drives `benches/embree.cpp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use glam::{Mat4, Vec3};
use trueground::TriMesh;

use super::build_peer;

pub struct Embree {
    process: Child,
    folder: tempfile::TempDir,
}

impl Embree {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    pub fn start_with(arguments: &[&str]) -> Self {
        let program = build_peer("embree", &["-lembree4", "-lembree3"], "Embree: on Debian, libembree-dev");
        let folder = tempfile::tempdir().unwrap();
        let process = Command::new(program)
            .args(arguments)
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Self { process: process.unwrap(), folder }
    }

    pub fn build(&mut self, mesh: &TriMesh) -> [f64; 2] {
        self.ask("build", &[bytemuck::cast_slice(mesh.vertices()), bytemuck::cast_slice(mesh.triangles())])
    }

    /// Shapes are numbered from 0.
    pub fn add_shape(&mut self, mesh: &TriMesh) {
        self.ask("shape", &[bytemuck::cast_slice(mesh.vertices()), bytemuck::cast_slice(mesh.triangles())]);
    }

    pub fn place(&mut self, instances: impl Iterator<Item = (usize, Mat4)>) -> [f64; 2] {
        let words = |(shape, matrix): (usize, Mat4)| {
            [shape as f32].into_iter().chain(matrix.transpose().to_cols_array().into_iter().take(12))
        };
        self.ask("place", &[bytemuck::cast_slice(&Vec::from_iter(instances.flat_map(words)))])
    }

    pub fn trace(&mut self, paths: &[[Vec3; 2]], any: bool) -> [f64; 2] {
        let ray = |&[start, end]: &[Vec3; 2]| {
            start.to_array().into_iter().chain((end - start).to_array()).chain([1.0])
        };
        self.ask(
            if any { "any" } else { "first" },
            &[bytemuck::cast_slice(&paths.iter().flat_map(ray).collect::<Vec<_>>())],
        )
    }

    fn ask(&mut self, command: &str, files: &[&[u8]]) -> [f64; 2] {
        let mut line = command.to_owned();
        for (number, bytes) in files.iter().enumerate() {
            std::fs::write(self.folder.path().join(number.to_string()), bytes).unwrap();
            line += &format!(" {number}");
        }
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
        line.clear();
        BufReader::new(self.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let figures: Vec<f64> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
        figures.try_into().expect("Embree did not finish")
    }
}
