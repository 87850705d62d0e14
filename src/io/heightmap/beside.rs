//! The files that GDAL reads along with a raster.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::HeightmapOptions;
use crate::base::Result;
use crate::io::file;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Prj,
    AuxXml,
    WorldFile,
    Mask,
    Header,
    /// MapInfo's `.tab`, or the `.aux` of Erdas or PCI.
    Unread,
}

#[derive(Clone)]
pub struct Companion {
    pub role: Role,
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
}

/// Extensions of samples that are nothing without a header.
pub const LABELLED: [&str; 4] = ["bil", "bip", "bsq", "flt"];

/// For each role, the first file that `find` knows of.
pub fn find(raster: &Path, find: impl Fn(PathBuf) -> Option<PathBuf>) -> Vec<(Role, PathBuf)> {
    let (raster, extension) = (file::without_gz(raster), file::extension(raster));
    let instead = |extension: &str| raster.with_extension(extension);
    let after = |suffix: &str| file::with_suffix(&raster, suffix);
    let mut names = vec![(Role::Prj, instead("prj"))];
    if !["csv", "tsv", "txt", "npy", "zip"].contains(&extension.as_str()) {
        names.extend([(Role::AuxXml, after(".aux.xml")), (Role::Mask, after(".msk"))]);
        names.extend([instead("tab"), instead("aux"), after(".aux")].map(|name| (Role::Unread, name)));
        let ends: String = extension.chars().take(1).chain(extension.chars().last()).collect();
        let world_files = [format!("{ends}w"), format!("{extension}w"), "wld".into()];
        names.extend(world_files.map(|extension| (Role::WorldFile, instead(&extension))));
    }
    let is_anothers = || LABELLED.iter().any(|other| find(instead(other)).is_some());
    let has_own =
        ["asc", "csv", "tsv", "txt", "xyz", "npy", "hgt", "zip", "tif", "tiff", "png", "bmp", "exr"];
    if LABELLED.contains(&extension.as_str()) || !(has_own.contains(&extension.as_str()) || is_anothers()) {
        names.extend([(Role::Header, after(".hdr")), (Role::Header, instead("hdr"))]);
    }

    let mut found: Vec<(Role, PathBuf)> = Vec::new();
    for (role, name) in names {
        if found.iter().all(|(taken, _)| *taken != role) {
            found.extend(find(name).filter(|path| *path != raster).map(|path| (role, path)));
        }
    }
    found
}

impl HeightmapOptions {
    pub(crate) fn companion(&self, role: Role) -> Option<&Companion> {
        self.companions.iter().find(|companion| companion.role == role)
    }

    /// What a companion says. If it says anything, it counts as used.
    pub(super) fn ask<T>(
        &self,
        role: Role,
        read: impl FnOnce(&[u8]) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some(Companion { path, bytes, .. }) = self.companion(role) else { return Ok(None) };
        let answer = read(bytes).map_err(|error| error.at(path.display()))?;
        Ok(answer.inspect(|_| self.notes.used(path)))
    }
}

impl fmt::Debug for Companion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
