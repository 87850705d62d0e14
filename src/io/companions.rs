//! The files that are read along with another.

use std::path::{Path, PathBuf};

use super::file;
use super::heightmap::files_beside;
use super::mesh::gltf;

/// The files that reading this one would read too: a heightmap's sidecar and `.prj`, and the buffers of a `.gltf`.
///
/// Use it to watch them, to copy them, or to keep from writing over them.
pub fn companions(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = path.as_ref();
    let mut all: Vec<_> = files_beside(path).into_iter().flatten().collect();
    if file::plain_name(path).ends_with(".gltf") && path.is_file() {
        let folder = path.parent().unwrap_or(Path::new(""));
        let buffers =
            file::read(path).and_then(|bytes| gltf::buffer_paths(&file::content(&bytes, path)?, folder));
        all.extend(buffers.into_iter().flatten());
    }
    all
}
