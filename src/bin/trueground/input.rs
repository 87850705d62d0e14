//! The files that a command reads.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use same_file::Handle;

use crate::paths::is_standard_stream;

/// As messages have it.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match is_standard_stream(path) {
        true => io::stdin().read_to_end(&mut bytes),
        false => File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map(|_| bytes).with_context(|| name(path))
}

/// Whether reading `inputs` reads `file`, under any name: as one of them, a sidecar, or a buffer of a glTF.
pub fn reads(inputs: &[&Path], file: &Handle) -> bool {
    let is_it = |path: &Path| regular_file(path).as_ref() == Some(file);
    inputs.iter().any(|&input| match is_standard_stream(input) {
        true => Handle::stdin().is_ok_and(|stdin| stdin == *file),
        false => is_it(input) || trueground::io::companions(input).iter().any(|companion| is_it(companion)),
    })
}

/// Nothing else is opened, because opening a pipe would wait for its writer.
pub fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
