//! Whole files, gzipped or not, and the files beside them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::base::{Count, Error, Result, memory};

/// Deflate cannot shrink data by more than this.
pub(super) const BEST_DEFLATE: u64 = 1032;

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| Error::from(error).at(path.display()))
}

/// A file that another names must be a regular one, since opening a pipe would wait for its writer.
pub(super) fn check_regular(path: &Path) -> Result<()> {
    match std::fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(_) => Err(Error::input("it is not a regular file").at(path.display())),
        Err(error) => Err(Error::from(error).at(path.display())),
    }
}

/// The first bytes of a file's [`content`].
pub(super) fn start(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut start)?;
    if is_zipped(&start, path) {
        start.clear();
        let unzipped = MultiGzDecoder::new(File::open(path)?).take(most).read_to_end(&mut start);
        unzipped.map_err(|why| Error::because("it cannot be unzipped", why))?;
    }
    Ok(content(&start, Path::new(""))?.into_owned())
}

/// The length of a file's [`content`]. That of a gzipped one is what its last word claims.
pub(super) fn length(path: &Path) -> Result<usize> {
    let (mut file, mut word) = (File::open(path)?, [0; 4]);
    if file.read_exact(&mut word).is_ok() && is_zipped(&word, path) {
        file.seek(SeekFrom::End(-4)).and_then(|_| file.read_exact(&mut word))?;
        return Ok(u32::from_le_bytes(word) as usize);
    }
    Ok(file.metadata()?.len() as usize)
}

pub(super) fn extension(name: &Path) -> String {
    plain_name(name).rsplit_once('.').map_or("", |(_, extension)| extension).into()
}

/// In lower case, without its folder or `.gz`.
pub(super) fn plain_name(name: &Path) -> String {
    let file_name = name.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    file_name.strip_suffix(".gz").unwrap_or(&file_name).into()
}

pub(super) fn without_gz(path: &Path) -> PathBuf {
    if is_named_gz(path) { path.with_extension("") } else { path.into() }
}

pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// The file at `path`, whose extension may also be in upper case.
pub(super) fn find(path: PathBuf) -> Option<PathBuf> {
    find_by(path, Path::is_file)
}

pub(super) fn find_by(path: PathBuf, exists: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let upper = path.with_extension(path.extension()?.to_ascii_uppercase());
    [path, upper].into_iter().find(|path| exists(path))
}

/// What a reader gets to see: unzipped, and neither empty nor a stand-in.
pub(super) fn content<'a>(bytes: &'a [u8], name: &Path) -> Result<Cow<'a, [u8]>> {
    let content: Cow<_> = if is_zipped(bytes, name) { unzip(bytes)?.into() } else { bytes.into() };
    if content.is_empty() {
        Err(Error::input("the file is empty"))
    } else if content.starts_with(b"version https://git-lfs") {
        Err(Error::input("it is a Git LFS pointer, not the file itself; run: git lfs pull"))
    } else {
        Ok(content)
    }
}

/// The first bytes of the [`content`], without unzipping the rest.
pub(super) fn signature(bytes: &[u8], name: &Path) -> [u8; 4] {
    let (mut signature, mut plain) = ([0; 4], bytes);
    _ = if is_zipped(bytes, name) {
        MultiGzDecoder::new(bytes).read_exact(&mut signature)
    } else {
        plain.read_exact(&mut signature)
    };
    signature
}

/// Without its byte order mark, and in UTF-8 if that said UTF-16.
pub(super) fn unmarked(text: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(text) {
        None => text.into(),
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => text[mark..].into(),
        Some((encoding, _)) => encoding.decode_with_bom_removal(text).0.into_owned().into_bytes().into(),
    }
}

pub(super) fn is_named_gz(name: &Path) -> bool {
    name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The name must say `.gz` too, because raw samples can start with any two bytes.
fn is_zipped(bytes: &[u8], name: &Path) -> bool {
    is_named_gz(name) && bytes.starts_with(&[0x1f, 0x8b])
}

fn unzip(bytes: &[u8]) -> Result<Vec<u8>> {
    // The last word is the length, unless that is over 4 GiB or the file has several parts or is cut short.
    let claimed = bytes.last_chunk().map_or(0, |&word| u32::from_le_bytes(word));
    let mut unzipped = Vec::new();
    if u64::from(claimed) <= BEST_DEFLATE * bytes.len() as u64 {
        let what = format!("the {} bytes that it claims to unzip to", Count(claimed));
        memory::reserve(&mut unzipped, claimed as usize, what)?;
    }
    match MultiGzDecoder::new(bytes).read_to_end(&mut unzipped) {
        Ok(_) => Ok(unzipped),
        Err(why) if why.kind() == std::io::ErrorKind::OutOfMemory => {
            Err(memory::none_for(format_args!("it unzipped, which is over {} bytes", Count(unzipped.len()))))
        }
        Err(why) => Err(Error::because("it cannot be unzipped", why)),
    }
}
