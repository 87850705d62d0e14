//! The files that are read along with another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::file;
use super::heightmap::files_beside;
use super::mesh::gltf;
use super::world::files_of;

/// The files that reading this one would read too: a heightmap's sidecar and companions, the buffers of a `.gltf`,
/// and all the files of a [world](super::WorldFiles).
///
/// Use it to watch them, to copy them, or to keep from writing over them.
pub fn companions(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let (path, parts) = (path.as_ref(), files_of(path.as_ref()));
    let beside_parts: Vec<_> = parts.iter().flat_map(|part| beside(part)).collect();
    let mut all = [beside(path), parts, beside_parts].concat();
    let mut seen = HashSet::new();
    all.retain(|file| seen.insert(file.clone()));
    all
}

fn beside(path: &Path) -> Vec<PathBuf> {
    let mut all = files_beside(path);
    if file::plain_name(path).ends_with(".gltf") && path.is_file() {
        let folder = path.parent().unwrap_or(Path::new(""));
        let buffers =
            file::read(path).and_then(|bytes| gltf::buffer_paths(&file::content(&bytes, path)?, folder));
        all.extend(buffers.into_iter().flatten());
    }
    all
}
