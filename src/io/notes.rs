//! What a reader has to say besides its result.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::base::{Error, lock};

/// Clones share one list.
#[derive(Clone, Debug, Default)]
pub struct Notes(Arc<Mutex<(Vec<PathBuf>, Vec<Error>)>>);

impl Notes {
    pub fn used(&self, companion: &Path) {
        let (used, _) = &mut *lock(&self.0);
        if used.iter().all(|known| known != companion) {
            used.push(companion.into());
        }
    }

    pub fn warn(&self, warning: Error) {
        lock(&self.0).1.push(warning);
    }

    /// Hands on the warnings about a file, and returns the companions that were used.
    pub fn deliver(&self, file: &Path, on_warning: Option<fn(Error)>) -> Vec<PathBuf> {
        let (used, warnings) = std::mem::take(&mut *lock(&self.0));
        if let Some(warn) = on_warning {
            warnings.into_iter().for_each(|warning| warn(warning.at(file.display())));
        }
        used
    }
}
