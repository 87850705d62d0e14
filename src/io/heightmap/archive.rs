//! A ZIP archive of one heightmap and its companions.

use std::io::Read;
use std::path::{Path, PathBuf};

use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::beside::{self, Companion};
use super::{HeightmapOptions, sidecar_path};
use crate::base::{Count, Error, Result, memory};
use crate::io::file;
use crate::io::sidecar::Sidecar;
use crate::io::text::quoted;

/// Archives also hold previews and notes, so a later kind counts only if there is none of an earlier.
const KINDS: [&[&str]; 3] = [
    &["tif", "tiff", "asc", "hgt", "bil", "bip", "bsq", "flt", "xyz"],
    &["r8", "r16", "r32", "f32", "raw", "exr", "npy", "png", "bmp"],
    &["csv", "tsv", "txt"],
];

pub struct Archive<'a> {
    zip: ZipSliceArchive<&'a [u8]>,
    members: Vec<Member>,
}

pub struct Member {
    pub path: PathBuf,
    /// As the archive claims it.
    pub length: u64,
    method: CompressionMethod,
    is_encrypted: bool,
    place: ZipArchiveEntryWayfinder,
}

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

fn damaged(why: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::because("the ZIP archive is damaged", why)
}

impl<'a> Archive<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (zip, mut members) = (ZipArchive::from_slice(bytes).map_err(damaged)?, Vec::new());
        let mut entries = zip.entries();
        while let Some(entry) = entries.next_entry().map_err(damaged)? {
            let name = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            // macOS adds a hidden twin of every file.
            if !entry.is_dir() && !name.rsplit('/').next().is_some_and(|name| name.starts_with('.')) {
                members.push(Member {
                    path: name.replace(char::is_control, " ").into(),
                    length: entry.uncompressed_size_hint(),
                    method: entry.compression_method(),
                    is_encrypted: entry.flags().is_encrypted(),
                    place: entry.wayfinder(),
                });
            }
        }
        Ok(Self { zip, members })
    }

    /// Those of the best kind that it has.
    pub fn heightmaps(&self) -> Vec<&Member> {
        let of_kind = |kind: &[&str]| {
            Vec::from_iter(
                self.members.iter().filter(|member| kind.contains(&file::extension(&member.path).as_str())),
            )
        };
        KINDS.into_iter().map(of_kind).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn heightmap(&self) -> Result<&Member> {
        let name = |member: &Member| quoted(member.path.as_os_str().as_encoded_bytes());
        match self.heightmaps()[..] {
            [one] => Ok(one),
            [] => Err(Error::input(
                "it is a ZIP archive with no heightmap in it; unzip it, or save an .xlsx or .npz as CSV or .npy",
            )),
            [one, other, ..] => Err(Error::input(format!(
                "it holds several heightmaps, such as {} and {}; unzip it, and name one or their folder",
                name(one),
                name(other)
            ))),
        }
    }

    /// The heightmap's content, and the options with its companions. A sidecar outside wins over one inside.
    pub fn unpack(&self, member: &Member, options: &HeightmapOptions) -> Result<(Vec<u8>, HeightmapOptions)> {
        let named = |name: &Path| {
            self.members.iter().find(|member| member.path.as_os_str().eq_ignore_ascii_case(name))
        };
        let mut options = options.clone();
        let found = beside::find(&member.path, |name| named(&name).map(|member| member.path.clone()));
        for (role, member) in found.into_iter().filter_map(|(role, path)| Some((role, named(&path)?))) {
            options
                .companions
                .insert(0, Companion { role, path: member.path.clone(), bytes: self.read(member)?.into() });
        }
        if let Some(own) = named(&sidecar_path(&member.path)) {
            let keys = Sidecar::parse(&self.read(own)?).map_err(|error| error.at(own.path.display()))?;
            keys.iter().for_each(|_| options.notes.used(&own.path));
            options.sidecar =
                options.sidecar.into_iter().chain(keys).reduce(|outer, inner| outer.over(inner));
        }
        let bytes = self.read(member)?;
        let content = file::content(&bytes, &member.path).map_err(|error| error.at(member.path.display()))?;
        Ok((if let std::borrow::Cow::Owned(unzipped) = content { unzipped } else { bytes }, options))
    }

    fn read(&self, member: &Member) -> Result<Vec<u8>> {
        let read = || {
            let entry = self.zip.get_entry(member.place).map_err(damaged)?;
            let (stored, length) = (entry.data(), Count(member.length));
            let decoder: Box<dyn Read> = match member.method {
                _ if member.is_encrypted => return Err(Error::input("it is encrypted; unzip it first")),
                CompressionMethod::STORE => Box::new(stored),
                CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(stored)),
                _ => {
                    return Err(Error::input(
                        "it is compressed by another method than deflate; unzip it first",
                    ));
                }
            };
            if member.length > file::BEST_DEFLATE * stored.len() as u64 {
                return Err(Error::input(format!("{} bytes cannot unzip to {length}", Count(stored.len()))));
            }
            let mut bytes = Vec::new();
            let what = format_args!("the {length} bytes that it claims to unzip to");
            memory::reserve(&mut bytes, member.length.try_into().unwrap_or(usize::MAX), what)?;
            entry
                .verifying_reader(decoder.take(member.length + 1))
                .read_to_end(&mut bytes)
                .map_err(damaged)?;
            Ok(bytes)
        };
        read().map_err(|error: Error| error.at(member.path.display()))
    }
}
