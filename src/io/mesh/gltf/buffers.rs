//! The bytes that a glTF refers to. Only those that hold geometry are loaded.

use std::cell::OnceCell;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;

use super::document::{Document, item};
use super::meshopt;
use crate::base::{Count, Error, Result};
use crate::io::text::quoted;

pub struct Buffers<'a> {
    document: &'a Document,
    loaded: Vec<OnceCell<Result<Vec<u8>>>>,
    /// For each view.
    expanded: Vec<OnceCell<Result<Vec<u8>>>>,
    /// A GLB's own.
    chunk: Option<&'a [u8]>,
    folder: &'a Path,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, chunk: Option<&'a [u8]>, folder: &'a Path) -> Self {
        let [loaded, expanded] =
            [document.buffers.len(), document.buffer_views.len()].map(|count| vec![OnceCell::new(); count]);
        Self { document, loaded, expanded, chunk, folder }
    }

    /// Those of a view.
    pub fn bytes(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return self.stretch(view.buffer, view.byte_offset, view.byte_length);
        };
        let expand =
            || meshopt::decode(self.stretch(packed.buffer, packed.byte_offset, packed.byte_length)?, packed);
        let all = self.expanded[index].get_or_init(expand).as_deref().map_err(Error::clone);
        let too_few = || Error::input("it is longer than what its meshopt data expands to");
        let bytes = all.and_then(|all| all.get(..view.byte_length).ok_or_else(too_few));
        bytes.map_err(|error| error.at(format_args!("buffer view {index}")))
    }

    fn stretch(&self, index: usize, start: usize, length: usize) -> Result<&[u8]> {
        let buffer = item(&self.document.buffers, index, "buffer")?;
        let here = |error: Error| error.at(format_args!("buffer {index}"));
        let whole = match &buffer.uri {
            Some(uri) => {
                let loaded = self.loaded[index].get_or_init(|| self.load(uri, buffer.byte_length));
                loaded.as_deref().map_err(Error::clone)
            }
            None => (self.chunk.filter(|_| index == 0))
                .ok_or_else(|| Error::input("it has no `uri`, and is not the binary chunk of a GLB")),
        };
        let whole = whole.map_err(here)?;
        whole.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let [length, start, size] = [length, start, whole.len()].map(Count);
            here(Error::input(format!("it has {size} bytes, but a view takes {length} from byte {start} on")))
        })
    }

    fn load(&self, uri: &str, length: u64) -> Result<Vec<u8>> {
        match uri.split_once(',') {
            Some((kind, data)) if kind.starts_with("data:") && kind.ends_with(";base64") => {
                STANDARD_PAD_INDIFFERENT
                    .decode(data)
                    .map_err(|why| Error::because("its data URI is damaged", why))
            }
            Some((kind, data)) if kind.starts_with("data:") => Ok(percent_decode_str(data).collect()),
            _ => self.read_beside(uri, length).map_err(|error| error.at(quoted(uri.as_bytes()))),
        }
    }

    fn read_beside(&self, uri: &str, length: u64) -> Result<Vec<u8>> {
        let path = path_of(self.folder, uri)?;
        // Opening a pipe would wait for its writer.
        if !std::fs::metadata(&path)?.is_file() {
            return Err(Error::input("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// A model from elsewhere must not reach the network, a device or the rest of the disk.
pub fn path_of(folder: &Path, uri: &str) -> Result<PathBuf> {
    let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let has_scheme = uri.split('/').next().is_some_and(|start| start.contains(':'));
    let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if has_scheme || !Path::new(&name).components().all(leads_down) {
        return Err(Error::input(
            "only a relative path within the model's folder is read; put the file there, or export a GLB",
        ));
    }
    Ok(folder.join(name))
}
