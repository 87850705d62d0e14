//! Opens a table from a file or standard input, gzipped or not.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;
use flate2::read::MultiGzDecoder;
use indicatif::ProgressBar;
use trueground::io::{Dialect, Table};

use crate::paths::{extension, is_standard_stream};

pub struct Opened {
    pub table: Table<'static>,
    /// Counts the bytes read, and has a length if the file has one.
    pub bytes: ProgressBar,
}

/// A line with two of the `known` names is the header.
pub fn open(path: &Path, dialect: Dialect, known: &[String]) -> Result<Opened> {
    let (known, bytes) = (known.iter().map(String::as_str).collect::<Vec<_>>(), ProgressBar::hidden());
    let stream = |reader: Box<dyn Read>| Table::new(reader, dialect, &known);
    if is_standard_stream(path) {
        return Ok(Opened { table: stream(Box::new(io::stdin()))?, bytes });
    }
    let file = File::open(path)?;
    let (metadata, file) = (file.metadata()?, bytes.wrap_read(file));
    if metadata.is_file() {
        bytes.set_length(metadata.len());
    }
    let table = match extension(path).as_str() {
        "gz" => stream(Box::new(MultiGzDecoder::new(file))),
        _ if metadata.is_file() => Table::seekable(file, dialect, &known),
        _ => stream(Box::new(file)),
    };
    Ok(Opened { table: table?, bytes })
}
