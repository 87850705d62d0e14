//! Works out a text table's delimiter, header and decimal mark from its first lines.

use super::Dialect;
use super::record::{Record, comment};
use crate::io::text::{is_number, number};

/// In order of preference, where the evidence is level.
const DELIMITERS: [u8; 5] = *b"\t;,| ";

pub struct Layout {
    pub delimiter: u8,
    /// `None` if nothing settles it.
    pub decimal: Option<u8>,
    pub header: Option<Vec<Vec<u8>>>,
    pub width: usize,
    /// How many of the lines come before the first row.
    pub preamble: usize,
    /// Whether a row may start with `#`, because its first cell is a label.
    pub starts_with_label: bool,
}

/// The lines as one delimiter cuts them.
struct Reading {
    delimiter: u8,
    lines: Vec<Line>,
    /// The line with two known names.
    named: Option<usize>,
    width: usize,
}

struct Line {
    record: Record,
    is_comment: bool,
    width: usize,
    numbers: usize,
}

impl Layout {
    pub fn of(lines: &[&[u8]], dialect: Dialect, known: &[&str]) -> Self {
        let declared = lines.first().and_then(|line| match line {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => Some(*delimiter),
            _ => None,
        });
        let read = |delimiter| Reading::new(lines, delimiter, known);
        let better = |best: Reading, next: Reading| if next.fit() > best.fit() { next } else { best };
        let reading = match dialect.delimiter.or(declared) {
            Some(delimiter) => read(delimiter),
            None => DELIMITERS[1..].iter().copied().map(read).fold(read(DELIMITERS[0]), better),
        };

        let first_row = reading.named.map_or_else(|| reading.first_row(), |line| line + 1);
        let rows = || reading.lines[first_row..].iter().filter(|line| !line.is_comment);
        let header_line = reading.named.or_else(|| reading.unknown_header(first_row));
        let mut header = header_line.map(|line| names(&reading.lines[line].record, reading.delimiter));
        let mut width =
            rows().map(|line| line.width).find(|&width| width > 0).unwrap_or(0).max(reading.width);
        if let Some(header) = &mut header {
            // An empty last name is a trailing separator, unless some row has a value under it.
            let widest = rows().map(|line| line.width).max().unwrap_or(0);
            while header.len() > widest && header.pop_if(|name| name.trim_ascii().is_empty()).is_some() {}
            width = header.len();
        }

        let is_known = |column: usize| match (&header, reading.named) {
            (Some(header), Some(_)) => header.get(column).is_some_and(|name| is_any_of(name, known)),
            _ => true,
        };
        let cells = |only_known: bool| {
            let cells = rows().flat_map(|line| line.record.cells().enumerate());
            cells.filter(move |(column, _)| !only_known || is_known(*column)).map(|(_, cell)| cell)
        };
        let decimal =
            dialect.decimal.or_else(|| decimal_mark(cells(true))).or_else(|| decimal_mark(cells(false)));
        let is_label = |cell: &[u8]| !cell.is_empty() && !is_number(cell);
        let starts_with_label =
            !is_known(0) || (reading.named.is_none() && rows().any(|row| is_label(row.record.cell(0))));
        // Whether the comments just above the first row are rows is decided as they are read.
        let comments =
            reading.lines[..first_row].iter().rev().take_while(|line| line.is_comment && line.numbers >= 2);
        let preamble = first_row - comments.count();
        Self { delimiter: reading.delimiter, decimal, width, preamble, starts_with_label, header }
    }
}

impl Reading {
    fn new(lines: &[&[u8]], delimiter: u8, known: &[&str]) -> Self {
        let cut = |&line: &&[u8]| {
            let mut record = Record::default();
            record.split(comment(line).map_or(line, <[u8]>::trim_ascii_start), delimiter);
            Line {
                is_comment: comment(line).is_some(),
                width: record.width(),
                numbers: record.numbers(),
                record,
            }
        };
        let lines: Vec<_> = lines.iter().map(cut).collect();

        let mut widths: Vec<_> = lines.iter().filter(|line| line.is_row()).map(|line| line.width).collect();
        widths.sort_unstable();
        let usual = widths.get(widths.len() / 2).copied();

        let width_of =
            |line: &Line| names(&line.record, delimiter).iter().filter(|name| !name.is_empty()).count();
        let has_names = |line: &Line| line.record.cells().filter(|cell| is_any_of(cell, known)).count() >= 2;
        // A comment can be the header, as NumPy writes it, if it has nothing but a name for each column.
        let is_header = |line: &Line| has_names(line) && (!line.is_comment || Some(width_of(line)) == usual);
        let above_rows = lines.iter().take_while(|line| !(line.is_row() && line.numbers == line.width));
        let named = above_rows.enumerate().filter(|(_, line)| is_header(line));
        let named = named.min_by_key(|(_, line)| line.is_comment).map(|(index, _)| index);
        let width = usual.or(named.map(|line| lines[line].width)).unwrap_or(0);
        Self { delimiter, lines, named, width }
    }

    /// A known header counts most, then rows of one width, then how much of those is numbers.
    fn fit(&self) -> (bool, usize, usize) {
        let rows = self.lines.iter().filter(|line| line.is_row() && line.width == self.width);
        let filled = |line: &Line| line.record.cells().filter(|cell| !cell.trim_ascii().is_empty()).count();
        let numeric_share = rows.clone().map(|line| 1000 * line.numbers / filled(line)).sum();
        let fits_header =
            self.named.is_some_and(|line| self.lines[line].record.cells().count() >= self.width);
        (fits_header, rows.count(), numeric_share)
    }

    /// A damaged row must not pass for a title, so a line with a number counts if it has a row's shape.
    fn first_row(&self) -> usize {
        let has_shape = |line: &Line| {
            let is_cut = self.delimiter != b' ' && line.record.cells().count() > 1;
            is_cut || line.width == line.numbers || line.width == self.width || self.width == 0
        };
        let is_row = |line: &Line| line.is_row() || (!line.is_comment && line.has_value() && has_shape(line));
        let has_text = |line: &Line| !line.is_comment && line.width > 0;
        let first = self.lines.iter().position(is_row).or_else(|| self.lines.iter().position(has_text));
        first.unwrap_or(self.lines.len())
    }

    fn unknown_header(&self, first_row: usize) -> Option<usize> {
        let above = self.lines[..first_row].iter().rposition(|line| !line.is_comment && line.width > 0)?;
        (self.lines[above].width == self.width).then_some(above)
    }
}

impl Line {
    /// A number, or a word that stands for a missing one.
    fn has_value(&self) -> bool {
        let is_missing = |cell: &[u8]| {
            ["na", "n/a", "#n/a", "null"]
                .iter()
                .any(|word| cell.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
        };
        self.numbers > 0 || self.record.cells().any(is_missing)
    }

    fn is_row(&self) -> bool {
        !self.is_comment && self.numbers >= 2
    }
}

/// Between spaces, a unit in brackets belongs to the name before it.
fn names(header: &Record, delimiter: u8) -> Vec<Vec<u8>> {
    let mut names: Vec<Vec<u8>> = Vec::new();
    for cell in header.cells() {
        match (names.last_mut(), cell) {
            (Some(name), [b'(' | b'[', ..]) if delimiter == b' ' => name.extend([b" ", cell].concat()),
            _ => names.push(cell.trim_ascii().to_vec()),
        }
    }
    names
}

/// The mark of the first number that can be read in just one way.
fn decimal_mark<'a>(mut cells: impl Iterator<Item = &'a [u8]>) -> Option<u8> {
    cells.find_map(|cell| match (number(cell, b'.'), number(cell, b',')) {
        (Some(_), None) => Some(b'.'),
        (None, Some(_)) => Some(b','),
        _ => None,
    })
}

fn is_any_of(cell: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| is_named(cell, name))
}

/// Whether a header cell is `name`, perhaps with a unit: `X (m)`, `x[m]`, `x_m`.
pub fn is_named(cell: &[u8], name: &str) -> bool {
    const UNITS: [&str; 12] =
        ["m", "cm", "mm", "km", "ft", "feet", "metres", "meters", "deg", "degrees", "dd", "°"];
    let cell = String::from_utf8_lossy(cell).trim().to_lowercase();
    let Some(rest) = cell.strip_prefix(&name.trim().to_lowercase()) else { return false };
    let unit = rest.trim_start_matches([' ', '\u{a0}', '_', '/']);
    let is_bracketed = unit.starts_with(['(', '[']) && unit.find([')', ']']) == Some(unit.len() - 1);
    rest.is_empty() || is_bracketed || (unit.len() < rest.len() && UNITS.contains(&unit))
}
