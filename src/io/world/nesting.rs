//! The limits on files that include others.

use std::path::{Path, PathBuf};

use crate::base::{Count, Error, Result};
use crate::ground::world::World;

const MAX_DEPTH: usize = 16;

pub fn check_parts(count: usize) -> Result<()> {
    if count <= World::MAX_PARTS {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "it comes to over {} parts, counting every tile and every placement",
        Count(World::MAX_PARTS)
    )))
}

/// What a file is known by, whatever it is called: itself, and the folder that its paths are relative to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity([PathBuf; 2]);

impl Identity {
    pub fn of(path: &Path) -> Result<Self> {
        let real = |path: &Path| path.canonicalize();
        let both = real(path).and_then(|file| Ok([file, real(&folder_of(path).join("."))?]));
        both.map(Self).map_err(|error| Error::from(error).at(path.display()))
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The files that are being read, each included by the one before.
#[derive(Default)]
pub struct Nesting(Vec<PathBuf>);

impl Nesting {
    pub fn enter(&mut self, Identity([file, _]): &Identity) -> Result<()> {
        if self.0.contains(file) {
            return Err(Error::input("it includes itself"));
        }
        self.check_room(1)?;
        self.0.push(file.clone());
        Ok(())
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    /// For a file that has been read before, and is `depth` deep with those in it.
    pub fn check_room(&self, depth: usize) -> Result<()> {
        match self.0.len() + depth > MAX_DEPTH {
            true => Err(Error::too_large(format!("files are nested over {MAX_DEPTH} deep"))),
            false => Ok(()),
        }
    }
}
