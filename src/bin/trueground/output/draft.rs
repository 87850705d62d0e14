//! Hidden files that take their destinations' places once they are whole, and are otherwise removed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use super::signals;
use crate::usage::Usage;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The hidden file for each destination. A signal runs no destructors, so they are kept where its handler finds them.
static UNFINISHED: Mutex<BTreeMap<PathBuf, TempPath>> = Mutex::new(BTreeMap::new());

pub struct Draft {
    pub file: File,
    pub describes_the_rest: bool,
    destination: Destination,
}

/// A key of [`UNFINISHED`].
struct Destination(PathBuf);

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        let destination = resolved(path).context("cannot be written")?;
        let permissions = fs::metadata(&destination).ok().map(|existing| existing.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            bail!("cannot be written: it is read-only");
        }
        let mut unfinished = unfinished();
        if unfinished.contains_key(&destination) {
            bail!(Usage("two outputs name the same file".into()));
        }
        let folder = destination.parent().unwrap_or(&destination);
        let temporary =
            tempfile::Builder::new().prefix(".trueground-").make_in(folder, |path| File::create_new(path));
        let (file, temporary) = temporary.context("cannot be written")?.into_parts();
        permissions.map(|kept| file.set_permissions(kept)).transpose().context("cannot be written")?;
        unfinished.insert(destination.clone(), temporary);
        Ok(Self { file, describes_the_rest: false, destination: Destination(destination) })
    }

    /// Some file systems report a full disk only now.
    pub fn synced(self) -> io::Result<Self> {
        self.file.sync_data().map(|()| self)
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

/// The handler keeps the lock until the process is gone, so that no draft is made or published meanwhile.
pub fn clean_up_at_termination() {
    signals::before_termination(|| {
        let mut unfinished = unfinished();
        unfinished.clear();
        std::mem::forget(unfinished);
    });
}

/// A signal comes before all of them appear, or after.
pub fn publish(drafts: Vec<Draft>) -> Result<()> {
    let closed: Vec<_> =
        drafts.into_iter().map(|draft| (draft.destination, draft.describes_the_rest)).collect();
    let mut unfinished = unfinished();
    for (Destination(path), _) in closed.iter().filter(|(path, describes)| *describes && path.0.is_file()) {
        fs::remove_file(path).with_context(|| path.display().to_string())?;
    }
    for (Destination(path), _) in &closed {
        let temporary = unfinished.remove(path).expect("a draft is listed until it is dropped");
        temporary
            .persist(path)
            .map_err(|failure| failure.error)
            .with_context(|| path.display().to_string())?;
    }
    Ok(())
}

fn unfinished() -> MutexGuard<'static, BTreeMap<PathBuf, TempPath>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The one name of a file that need not exist yet. A link to it stays a link.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let is_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), is_folder) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}
