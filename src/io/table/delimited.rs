//! The rows of a text table.

use std::collections::VecDeque;
use std::io::Read;

use super::Dialect;
use super::layout::Layout;
use super::record::{MAX_LINES_IN_CELL, Record, comment};
use crate::base::{Error, Result};
use crate::io::text::{self, Lines};

/// How much is read ahead to work out the layout: this many lines, or fewer if they are long.
const SAMPLE_LINES: usize = 500;
const SAMPLE_BYTES: usize = 1 << 20;

pub struct Delimited<'a> {
    lines: Lines<'a>,
    pub is_every_column_read: bool,
    read_ahead: VecDeque<(u64, Vec<u8>)>,
    text: Vec<u8>,
    rows_read: u64,
    pub layout: Layout,
    pub row: Record,
    /// On which the current row starts.
    pub line: u64,
}

impl<'a> Delimited<'a> {
    pub fn new(reader: impl Read + 'a, dialect: Dialect, known: &[&str]) -> Result<Self> {
        let (mut lines, mut line) = (Lines::new(reader)?, Vec::new());
        while lines.number < dialect.skip && lines.append_next(&mut line)? {
            line.clear();
        }
        let (mut read_ahead, mut bytes, mut counted) = (VecDeque::new(), 0, 0);
        while counted < SAMPLE_LINES && bytes < SAMPLE_BYTES && lines.append_next(&mut line)? {
            bytes += line.len() + size_of::<Record>();
            counted += usize::from(comment(&line).is_none() && !line.is_empty());
            read_ahead.push_back((lines.number, std::mem::take(&mut line)));
        }
        let sample: Vec<&[u8]> = read_ahead.iter().map(|(_, line)| &line[..]).collect();
        let layout = Layout::of(&sample, dialect, known);
        read_ahead.drain(..layout.preamble);
        Ok(Self {
            lines,
            is_every_column_read: false,
            read_ahead,
            text: line,
            rows_read: 0,
            layout,
            row: Record::default(),
            line: 0,
        })
    }

    pub fn next_row(&mut self) -> Result<bool> {
        while let Some(line) = self.next_line()? {
            self.line = line;
            if self.is_comment() {
                continue;
            }
            if !self.row.split(&self.text, self.layout.delimiter) && !self.close_quote()? {
                return Err(text::at_line(line)(Error::input("a quote is opened and not closed")));
            }
            let cells = self.row.width();
            if cells > 0 {
                self.rows_read += 1;
                let fits = (self.layout.least_width..=self.layout.width).contains(&cells);
                return if fits { Ok(true) } else { Err(text::at_line(line)(self.wrong_width(cells))) };
            }
        }
        Ok(false)
    }

    #[inline]
    pub fn number(&self, column: usize) -> Result<f64> {
        let cell = self.row.cell(column);
        self.layout.decimal.read(cell)?.ok_or_else(|| match cell.trim_ascii() {
            [] => self.row_error(Error::input("the cell is empty; write nan where there is no value")),
            _ => self.row_error(Error::input(format!("{} is not a number", text::quoted(cell)))),
        })
    }

    fn next_line(&mut self) -> Result<Option<u64>> {
        if let Some((number, line)) = self.read_ahead.pop_front() {
            self.text = line;
            return Ok(Some(number));
        }
        self.text.clear();
        Ok(self.lines.append_next(&mut self.text)?.then_some(self.lines.number))
    }

    /// Where the first column holds labels, `#12,3.5,4` is a row, and `#12,3.5,` a damaged one.
    fn is_comment(&mut self) -> bool {
        let Some(text) = comment(&self.text) else { return false };
        let may_be_label = self.layout.starts_with_label && !text.starts_with(b" ");
        if !(may_be_label && self.row.split(&self.text, self.layout.delimiter)) {
            return true;
        }
        let is_as_wide = self.layout.delimiter != b' ' && self.row.cells().len() == self.layout.width;
        self.row.numbers() < if is_as_wide { 1 } else { 2 }
    }

    /// Takes in lines until the row's open quote is closed. Returns false if it is not.
    fn close_quote(&mut self) -> Result<bool> {
        for _ in 0..MAX_LINES_IN_CELL {
            if !self.row.is_plausible() || self.next_line()?.is_none() {
                break;
            } else if self.row.resume(&self.text, self.layout.delimiter) {
                return Ok(self.row.is_plausible());
            }
        }
        Ok(false)
    }

    #[cold]
    fn wrong_width(&self, cells: usize) -> Error {
        let separators = match self.layout.delimiter {
            b' ' => "spaces".into(),
            b'\t' => "tabs".into(),
            other => format!("{:?}", char::from(other)),
        };
        let cause = Error::input(format!(
            "it has {cells} cells, but the table has {} columns; they were taken to be separated by {separators}, which ",
            self.layout.width
        ));
        self.row_error(cause.option("delimiter").then(" can change"))
    }

    /// A title with a number in it cannot be told from a damaged first row.
    #[cold]
    fn row_error(&self, cause: Error) -> Error {
        if self.rows_read > 1 || self.layout.header.is_some() {
            cause
        } else if self.layout.is_labelled && self.is_every_column_read {
            cause.then("; if the first column holds labels, remove it")
        } else if self.layout.is_labelled {
            cause
                .then("; if the first column holds labels, choose others with ")
                .choice("columns", "their numbers")
        } else if self.row.cell(0).is_empty() {
            cause.then(", or if this line and the first column hold labels, remove them")
        } else {
            cause.then("; if the line is a title, give ").option("skip").then(format!(" {}", self.line))
        }
    }
}
