//! The rows of a text table.

use std::collections::VecDeque;
use std::io::Read;

use super::Dialect;
use super::layout::Layout;
use super::record::{Record, comment};
use crate::error::{Error, Result};
use crate::io::text::{self, Lines};

/// How much is read ahead to work out the layout: this many lines, or fewer if they are long.
const SAMPLE_LINES: usize = 500;
const SAMPLE_BYTES: usize = 1 << 20;

/// Beyond this, an open quote is surely a stray one.
const MAX_LINES_IN_CELL: usize = 100;

pub struct Delimited<'a> {
    lines: Lines<'a>,
    read_ahead: VecDeque<(u64, Vec<u8>)>,
    text: Vec<u8>,
    decimal_was_given: bool,
    pub layout: Layout,
    pub row: Record,
    /// On which the current row starts.
    pub line: u64,
}

impl<'a> Delimited<'a> {
    pub fn new(reader: impl Read + 'a, dialect: Dialect, known: &[&str]) -> Result<Self> {
        let (mut lines, mut read_ahead) = (Lines::new(reader)?, VecDeque::new());
        let (mut line, mut bytes, mut counted) = (Vec::new(), 0, 0);
        while counted < SAMPLE_LINES && bytes < SAMPLE_BYTES && lines.append_next(&mut line)? {
            bytes += line.len() + 1;
            counted += usize::from(comment(&line).is_none() && !line.is_empty());
            read_ahead.push_back((lines.number, std::mem::take(&mut line)));
        }
        let sample: Vec<&[u8]> = read_ahead.iter().map(|(_, line)| &line[..]).collect();
        let layout = Layout::of(&sample, dialect, known);
        read_ahead.drain(..layout.preamble);
        let decimal_was_given = dialect.decimal.is_some();
        Ok(Self { lines, read_ahead, text: line, decimal_was_given, layout, row: Record::default(), line: 0 })
    }

    pub fn next_row(&mut self) -> Result<bool> {
        loop {
            self.text.clear();
            let Some(line) = self.append_line()? else { return Ok(false) };
            self.line = line;
            if self.is_comment() {
                continue;
            }
            let here = |message: String| Err(Error::input(format!("line {line}: {message}")));
            let mut lines_in_cell = 0;
            while !self.row.split(&self.text, self.layout.delimiter) {
                self.text.push(b'\n');
                lines_in_cell += 1;
                if lines_in_cell > MAX_LINES_IN_CELL || self.append_line()?.is_none() {
                    return here("a quote is opened and not closed".into());
                }
            }
            if lines_in_cell > 0 && self.row.has_stray_quote {
                return here("a quote is opened and not closed".into());
            }
            match self.row.width() {
                0 => {}
                cells if cells <= self.layout.width => return Ok(true),
                cells => {
                    return here(format!(
                        "it has {cells} cells, but the table has {} columns; they were taken to be separated by {:?}, \
                         which --delimiter can change",
                        self.layout.width,
                        char::from(self.layout.delimiter)
                    ));
                }
            }
        }
    }

    /// Where the first column holds labels, `#12,3.5,4` is a row.
    fn is_comment(&mut self) -> bool {
        let Some(text) = comment(&self.text) else { return false };
        let may_be_label = self.layout.starts_with_label && !text.starts_with(b" ");
        !(may_be_label && self.row.split(&self.text, self.layout.delimiter) && self.row.numbers() >= 2)
    }

    fn append_line(&mut self) -> Result<Option<u64>> {
        if let Some((number, line)) = self.read_ahead.pop_front() {
            self.text.extend(line);
            return Ok(Some(number));
        }
        Ok(self.lines.append_next(&mut self.text)?.then_some(self.lines.number))
    }

    pub fn number(&self, column: usize) -> Result<f64> {
        let cell = self.row.cell(column);
        let (point, comma) = (|| text::number(cell, b'.'), || text::number(cell, b','));
        let ambiguous = |with_point: f64, with_comma: f64| {
            Err(Error::input(format!(
                "{} may be {with_point} or {with_comma}; say which with --decimal point or --decimal comma",
                text::quoted(cell)
            )))
        };
        let has = |mark: u8| cell.contains(&mark);
        let number = match self.layout.decimal {
            Some(mark) if self.decimal_was_given => text::number(cell, mark),
            Some(b',') if !has(b'.') => comma(),
            _ if !has(b',') && self.layout.decimal != Some(b',') => point().or_else(comma),
            // The cell has the mark that the rest of the table does not: a grouping, or a slip.
            decimal => match (point(), comma()) {
                (Some(_), Some(comma)) if decimal.is_none() && self.layout.delimiter == b';' => Some(comma),
                (Some(point), Some(comma)) if point != comma => return ambiguous(point, comma),
                (point, comma) => point.or(comma),
            },
        };
        number.ok_or_else(|| match cell.trim_ascii() {
            [] => Error::input("the cell is empty; write nan where there is no value"),
            _ => Error::input(format!("{} is not a number", text::quoted(cell))),
        })
    }
}
