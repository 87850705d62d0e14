//! Tables of numbers, row by row.

mod array;
mod decimal;
mod delimited;
mod features;
mod geojson;
mod gpx;
mod layout;
mod names;
mod reading;
mod record;

use std::fmt::Display;
use std::io::{Read, Seek};

use array::Array;
use delimited::Delimited;
use features::Features;
use names::Name;

use super::{file, foreign, text};
use crate::base::{Error, Result};

/// What cannot always be told from a text table itself. Whatever is `None` is worked out from its first lines.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Dialect {
    /// The byte between cells. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// The decimal mark, `b'.'` or `b','`.
    pub decimal: Option<u8>,
    /// How many lines at the top are passed over unread.
    pub skip: u64,
}

/// A table that is read a row at a time: delimited text as people save it, a two-dimensional `.npy` array, or
/// the points of GPX or GeoJSON, whose first columns are `lon` and `lat`.
///
/// ```
/// use trueground::io::{Dialect, Table};
///
/// let text = "Survey\r\nX (m);Z (m)\r\n1,5;2,25\r\n";
/// let mut table = Table::new(text.as_bytes(), Dialect::default(), &["x", "z"])?;
/// assert_eq!(table.columns_named("z"), [1]);
/// assert!(table.next_row()?);
/// assert_eq!(table.number(1)?, 2.25);
/// # Ok::<(), trueground::Error>(())
/// ```
pub struct Table<'a>(Source<'a>);

enum Source<'a> {
    Text(Box<Delimited<'a>>),
    Array(Array<'a>),
    Features(Features),
}

/// Whether it is GPX or GeoJSON.
pub fn is_of_features(table: &Table) -> bool {
    matches!(table.0, Source::Features(_))
}

/// Room for a signature, and for the first key or element after white space.
const START_BYTES: u64 = 128;

impl<'a> Table<'a> {
    /// Starts reading. A line that has two of the `known` column names is the header, and what is above it a title.
    ///
    /// # Errors
    /// Reading fails, a line is longer than 64 MiB, or the content is neither text nor an array of numbers.
    pub fn new(reader: impl Read + 'a, dialect: Dialect, known: &[&str]) -> Result<Self> {
        let (start, mut reader) = text::peek(reader, START_BYTES)?;
        foreign::check_start(&start)?;
        let mut whole = || {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map(|_| bytes)
        };
        let opening: Vec<_> =
            file::unmarked(&start).iter().copied().filter(|byte| *byte > b' ').take(4).collect();
        Ok(Self(match &start[..] {
            _ if start.starts_with(array::MAGIC) => Source::Array(Array::new(reader)?),
            _ if opening.starts_with(b"{\"") => Source::Features(geojson::read(&whole()?, known)?),
            _ if matches!(&opening[..], b"<?xm" | b"<gpx" | b"<!--") => {
                Source::Features(gpx::read(&whole()?)?)
            }
            [b'P', b'K', 3, 4, ..] => {
                return Err(Error::input(
                    "it is a ZIP archive, such as .xlsx or .npz; save it as CSV or .npy",
                ));
            }
            _ => Source::Text(Box::new(Delimited::new(reader, dialect, known)?)),
        }))
    }

    /// As [`new`](Self::new), which has to hold an array in Fortran order whole. This reads that a little at a time too.
    ///
    /// # Errors
    /// As for `new`, or seeking fails.
    pub fn seekable(mut reader: impl Read + Seek + 'a, dialect: Dialect, known: &[&str]) -> Result<Self> {
        let (start, _) = text::peek(&mut reader, array::MAGIC.len() as u64)?;
        reader.seek_relative(-(start.len() as i64))?;
        match &start[..] {
            array::MAGIC => Ok(Self(Source::Array(Array::seekable(reader)?))),
            _ => Self::new(reader, dialect, known),
        }
    }

    /// Then no advice is to choose other columns.
    pub(super) fn with_every_column_read(mut self) -> Self {
        if let Source::Text(text) = &mut self.0 {
            text.is_every_column_read = true;
        }
        self
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        match &self.0 {
            Source::Text(text) => text.layout.width,
            Source::Array(array) => array.width(),
            Source::Features(features) => features.header.len(),
        }
    }

    /// The header's cells as they were written, if there is one.
    pub fn header(&self) -> Option<&[Vec<u8>]> {
        match &self.0 {
            Source::Text(text) => text.layout.header.as_deref(),
            Source::Array(_) => None,
            Source::Features(features) => Some(&features.header),
        }
    }

    /// The columns that have this name, in any letter case and with or without a unit.
    pub fn columns_named(&self, name: &str) -> Vec<usize> {
        let (header, name) = (self.header().unwrap_or_default(), Name::new(name.as_bytes()));
        (0..header.len()).filter(|&column| Name::new(&header[column]).is(&name)).collect()
    }

    /// Moves to the next row, past empty ones and comments. Returns false after the last.
    ///
    /// # Errors
    /// Reading fails, or the row's cells do not match the table's columns.
    #[inline]
    pub fn next_row(&mut self) -> Result<bool> {
        match &mut self.0 {
            Source::Text(text) => text.next_row(),
            Source::Array(array) => array.next_row(),
            Source::Features(features) => Ok(features.next_row()),
        }
    }

    /// A cell of the current row as it was written, less its quotes. `None` in an array, which has no text.
    #[inline]
    pub fn text(&self, column: usize) -> Option<&[u8]> {
        match &self.0 {
            Source::Text(text) => Some(text.row.cell(column)),
            Source::Array(_) => None,
            Source::Features(features) => Some(features.cell(column).as_bytes()),
        }
    }

    /// A cell of the current row as a number, which may be NaN or infinite.
    ///
    /// # Errors
    /// The cell is missing, is no number, or could be read as two different ones. The message names line and column.
    #[inline]
    pub fn number(&self, column: usize) -> Result<f64> {
        let number = match &self.0 {
            Source::Text(text) => text.number(column),
            Source::Array(array) => array.number(column).ok_or_else(|| Error::input("there is no such cell")),
            Source::Features(features) => text::ungrouped_number(features.cell(column).as_bytes()),
        };
        number.map_err(|error| {
            let name = self.header().and_then(|header| header.get(column)).map(|name| text::quoted(name));
            error.at(format_args!("{}, column {}", self.place(), name.unwrap_or((column + 1).to_string())))
        })
    }

    /// Where the current row is, for a message: `line 12`, or in an array `row 12`.
    pub fn place(&self) -> impl Display + use<> {
        match &self.0 {
            Source::Text(text) => format!("line {}", text.line),
            Source::Array(array) => format!("row {}", array.rows_read),
            Source::Features(features) => format!("point {}", features.current),
        }
    }
}
