//! The files that a world is read from, found with no options and however damaged it is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::nesting::{Identity, folder_of};
use super::{Kind, folder, manifest, vrt};
use crate::io::xml;

/// Those that it names or holds, and theirs in turn, without the files beside each.
pub fn files_of(world: &Path) -> Vec<PathBuf> {
    let (mut found, mut seen, mut next) = (named_by(world), HashSet::new(), 0);
    seen.extend(Identity::of(world));
    while let Some(path) = found.get(next) {
        if Kind::of(path).is_some() && Identity::of(path).is_ok_and(|identity| seen.insert(identity)) {
            found.extend(named_by(path));
        }
        next += 1;
    }
    found.retain(|path| !path.is_dir());
    found.sort();
    found.dedup();
    found
}

fn named_by(path: &Path) -> Vec<PathBuf> {
    match Kind::of(path) {
        Some(Kind::Folder) => {
            let is_read = |path: &PathBuf| {
                let is_json =
                    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
                folder::may_be_placed(path) || (is_json && folder::is_heightmap(&path.with_extension("")))
            };
            folder::entries(path).into_iter().flatten().filter(is_read).collect()
        }
        Some(Kind::Vrt) if path.is_file() => {
            let text = vrt::text_of(path).unwrap_or_default();
            let Ok(document) = xml::parse(&text) else { return Vec::new() };
            let names = document.descendants().filter(|&node| xml::is(node, "SourceFilename"));
            names.map(|name| vrt::source_path(name, path).0).collect()
        }
        Some(Kind::Manifest) if path.is_file() => {
            let all = manifest::json_of(path).unwrap_or_default();
            let parts = all["parts"].as_array().into_iter().flatten();
            parts.filter_map(|part| Some(folder_of(path).join(part["file"].as_str()?))).collect()
        }
        _ => Vec::new(),
    }
}
