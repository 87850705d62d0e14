//! The files that a command reads.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use same_file::Handle;

use crate::paths::is_standard_stream;

/// The inputs that flags name, which no command has to pass on.
static PROTECTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Parses the path of an input that no output may replace.
pub fn protected() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| {
        PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        path
    })
}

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

/// Whether reading `inputs` reads `file`, under any name: as one of them, a sidecar, a buffer of a glTF, or a file of a
/// world.
pub fn reads(inputs: &[&Path], file: &Handle) -> bool {
    // A bake asks this for each of its tiles, and a world has too many files to open each time or to keep open.
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, HashSet<u64>>>> = LazyLock::new(Mutex::default);
    let hash = |handle: &Handle| BuildHasherDefault::<DefaultHasher>::default().hash_one(handle);
    let files_of = |input: &Path| {
        let paths = trueground::io::companions(input).into_iter().chain([input.into()]);
        paths.filter_map(|path| Some(hash(&regular_file(&path)?))).collect()
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let protected = PROTECTED.lock().unwrap_or_else(PoisonError::into_inner);
    inputs.iter().copied().chain(protected.iter().map(PathBuf::as_path)).any(
        |input| match is_standard_stream(input) {
            true => Handle::stdin().is_ok_and(|stdin| stdin == *file),
            false => known.entry(input.into()).or_insert_with(|| files_of(input)).contains(&hash(file)),
        },
    )
}

/// Nothing else is opened, because opening a pipe would wait for its writer.
pub fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
