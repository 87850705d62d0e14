//! Writes rows as delimited text or `.npy`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use trueground::internal::{Number, npy_header};

use super::{Formulas, is_formula};
use crate::output::{Output, tell};
use crate::usage::Usage;

pub struct Writer {
    output: Output,
    /// `None` for `.npy`.
    delimiter: Option<u8>,
    row: Vec<u8>,
    rows: u64,
    width: usize,
    pub formulas: Formulas,
}

impl Writer {
    /// The extension picks the format.
    pub fn create(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let delimiter = match path.map(crate::paths::extension).as_deref() {
            Some("npy") => None,
            Some("tsv") => Some(b'\t'),
            Some(kind @ ("gz" | "zip" | "npz" | "xlsx" | "xls" | "parquet")) => {
                let message = format!("a table is written as .csv, .tsv or .npy, not as .{kind}");
                return Err(Usage(message).into());
            }
            _ => Some(b','),
        };
        Ok(Self {
            output: Output::create(path, inputs)?,
            delimiter,
            row: Vec::new(),
            rows: 0,
            width: 0,
            formulas: Formulas::Warn,
        })
    }

    /// An array holds nothing but numbers.
    pub fn is_text(&self) -> bool {
        self.delimiter.is_some()
    }

    pub fn is_terminal(&self) -> bool {
        self.output.is_terminal()
    }

    pub fn header<F>(&mut self, columns: &[(Vec<u8>, F)]) -> io::Result<()> {
        self.width = columns.len();
        if !self.is_text() {
            return self.output.write_all(&self.npy_header());
        }
        columns.iter().for_each(|(name, _)| self.copied(name));
        self.end_row()
    }

    /// A cell of the input.
    #[inline]
    pub fn copied(&mut self, text: &[u8]) {
        if self.formulas != Formulas::Keep && is_formula(text) { self.formula(text) } else { self.text(text) }
    }

    #[cold]
    fn formula(&mut self, text: &[u8]) {
        if self.formulas == Formulas::Quote {
            return self.text(&[b"'", text].concat());
        }
        let (start, line) = (String::from_utf8_lossy(&text[..text.len().min(40)]), self.rows + 1);
        tell(format_args!(
            "warning: a spreadsheet would run {start:?}, in row {line} of the output, as a formula; \
             --quote-formulas writes such cells as text"
        ));
        self.formulas = Formulas::Keep;
        self.text(text);
    }

    /// In quotes if it would otherwise not stay one cell, or would start a comment.
    #[inline]
    fn text(&mut self, text: &[u8]) {
        let Some(delimiter) = self.delimiter else { return };
        let is_comment =
            || matches!(text.trim_ascii_start(), [b'#' | b'%', b' ', ..] | [b'/', b'/', b' ', ..]);
        let is_special = |&byte: &u8| matches!(byte, b'"' | b'\n' | b'\r') || byte == delimiter;
        if text.iter().any(is_special) || (self.row.is_empty() && is_comment()) {
            self.row.push(b'"');
            for &byte in text {
                self.row.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
            }
            self.row.push(b'"');
        } else {
            self.row.extend_from_slice(text);
        }
        self.row.push(delimiter);
    }

    /// No value is an empty cell, or NaN.
    #[inline]
    pub fn number(&mut self, number: Option<Number>) {
        let Some(delimiter) = self.delimiter else {
            return self.row.extend_from_slice(&number.map_or(f64::NAN, Number::value).to_le_bytes());
        };
        if let Some(number) = number {
            number.with_text(|text| self.row.extend_from_slice(text.as_bytes()));
        }
        self.row.push(delimiter);
    }

    /// A word in text, and in an array its position among its kind.
    #[inline]
    pub fn status(&mut self, word: &str, position: usize) {
        match self.is_text() {
            true => self.text(word.as_bytes()),
            false => self.number(Some(Number::Double(position as f64))),
        }
    }

    #[inline]
    pub fn end_row(&mut self) -> io::Result<()> {
        if let (Some(_), Some(last)) = (self.delimiter, self.row.last_mut()) {
            *last = b'\n';
        }
        self.rows += 1;
        let written = self.output.write_all(&self.row);
        self.row.clear();
        written
    }

    /// The output with all of the table in it, yet to be finished.
    pub fn close(mut self) -> Result<Output> {
        if !self.is_text() {
            self.output.rewrite_start(&self.npy_header())?;
        }
        Ok(self.output)
    }

    fn npy_header(&self) -> Vec<u8> {
        npy_header("<f8", self.rows, self.width)
    }
}

/// Adds one of a command's own columns, which takes the place of one of the same name.
pub fn append_column<F>(columns: &mut Vec<(Vec<u8>, F)>, name: &str, field: F) {
    match columns.iter_mut().find(|(existing, _)| existing.eq_ignore_ascii_case(name.as_bytes())) {
        Some(replaced) => *replaced = (name.into(), field),
        None => columns.push((name.into(), field)),
    }
}
