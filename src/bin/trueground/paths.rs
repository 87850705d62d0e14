//! What a path on the command line means.

use std::path::Path;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
