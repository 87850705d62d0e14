//! Finds what tests need from outside. With `TRUEGROUND_REQUIRE_ALL` set, whatever is missing is a failure.

#![allow(dead_code)]

use std::path::{Path, PathBuf};

pub use trueground::internal::Random;

pub fn skip(what: &str) {
    assert!(std::env::var_os("TRUEGROUND_REQUIRE_ALL").is_none(), "{what} is missing");
    eprintln!("skipped: {what} is missing");
}

/// A file of the reference data beside the repository.
pub fn shared(path: &str) -> Option<PathBuf> {
    let root =
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("shaders").is_dir())?;
    let path = root.join("../shared").join(path);
    if !path.exists() {
        skip("../shared");
    }
    path.exists().then_some(path)
}
