//! The file that a mesh goes to.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use trueground::internal::Z_UP_COMMENT;
use trueground::io::Model;
use trueground::{Axes, Up};

use crate::output::{self, Output};
use crate::paths::{extension, is_standard_stream};
use crate::usage::Usage;

pub struct ModelFile {
    output: Output,
    is_glb: bool,
    is_obj_file: bool,
}

impl ModelFile {
    /// Standard output gets OBJ.
    pub fn create(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let is_glb = match path.filter(|path| !is_standard_stream(path)) {
            Some(path) if extension(path) == "glb" => true,
            Some(path) if extension(path) != "obj" && !path.starts_with("/dev") => {
                return Err(Usage(format!("{}: a mesh is written as .obj or .glb", path.display())).into());
            }
            _ => false,
        };
        let is_obj_file = path.is_some_and(|path| extension(path) == "obj");
        Ok(Self { output: Output::create(path, inputs)?, is_glb, is_obj_file })
    }

    /// Refuses, before the work, what the format is sure not to hold. There is about one vertex for each quad.
    pub fn check_room(&self, quads: f64, vertex_bytes: f64) -> Result<()> {
        let gib = quads * (24.0 + vertex_bytes) / f64::from(1 << 30);
        ensure!(
            !self.is_glb || gib < 4.0,
            "{quads} quads take {gib:.1} GiB as GLB, which ends at 4 GiB; write .obj"
        );
        Ok(())
    }

    pub fn write(mut self, model: Model, axes: Axes) -> Result<()> {
        let (model, progress) = (model.with_axes(axes), output::progress(None).with_message("writing"));
        if self.is_obj_file && axes.up() == Up::Z {
            writeln!(self.output, "{Z_UP_COMMENT}")?;
        }
        if self.is_glb { model.write_glb(&mut self.output) } else { model.write_obj(&mut self.output) }?;
        drop(progress);
        self.output.finish()
    }
}
