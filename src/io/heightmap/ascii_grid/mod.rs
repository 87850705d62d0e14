//! ESRI's ASCII grid.

mod header;
mod numbers;

use self::header::Header;
use self::numbers::Numbers;
use super::HeightmapOptions;
use super::georeference::Claim;
use super::raster::{self, Grid, Meaning, Raster};
use crate::base::{Count, Error, Result};
use crate::io::text::{Lines, at_line, filled_lines, is_number, quoted, words};

/// ESRI's, for a header that gives none.
const DEFAULT_NODATA: f64 = -9999.0;

/// Room for a title and the whole header.
const LINES_TO_SEARCH: usize = 32;

/// What people and spreadsheets put after a keyword. The whole file then has it in place of spaces.
const SEPARATORS: &[u8] = b",;:=";

pub fn is_one(bytes: &[u8]) -> bool {
    separator_after(&["ncols", "nrows"], bytes).is_some()
}

/// GRASS calls its own format an ASCII grid too. As a table, it would lose its place.
pub fn is_grass(bytes: &[u8]) -> bool {
    [["north"], ["cols"]].iter().all(|keyword| separator_after(keyword, bytes) == Some(b':'))
}

/// From the start of a file.
pub fn outline(start: &[u8], options: &HeightmapOptions) -> Result<([u64; 2], Claim)> {
    let (header, ..) = begin(start, options)?;
    let size = header.size()?;
    raster::sample_count(size)?;
    Ok((size, header.claim(size[1], options)?))
}

fn begin<'a>(bytes: &'a [u8], options: &HeightmapOptions) -> Result<(Header, Source<'a>, Numbers)> {
    let separator = separator_after(&["ncols", "nrows"], bytes).unwrap_or(b' ');
    let mut source = Source { lines: Lines::new(bytes)?, line: Vec::new(), separator };
    let mut numbers = Numbers::new(options.dialect.decimal);
    Ok((Header::read(&mut source, &mut numbers)?, source, numbers))
}

pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let (header, mut source, mut numbers) = begin(bytes, options)?;
    let size @ [width, height] = header.size()?;
    let (count, claim) = (raster::sample_count(size)?, header.claim(height, options)?);

    let meaning = Meaning { nodata: header.nodata(), is_single: true, ..Meaning::default() }
        .with_companions(options)?;
    let mut raster =
        Raster::new(Meaning { nodata: meaning.nodata.or(Some(DEFAULT_NODATA)), ..meaning }, options)?;
    // A sample takes a digit and a space at the least.
    raster.reserve(count.min(bytes.len() / 2))?;
    let (mut row, mut odd_line) = (Vec::new(), None);
    while !source.line.is_empty() {
        let line = source.lines.number;
        row.clear();
        for word in source.words() {
            row.push(if header.names_a_hole(word) { f64::NAN } else { numbers.read(word, line)? });
        }
        if row.len() as u64 != width {
            odd_line.get_or_insert((line, row.len()));
        }
        if raster.len() + row.len() > count {
            let (start, hint) = (quoted(&source.line), hint(odd_line, width));
            let message = format!("{start} goes past the header's {width} x {height} samples{hint}");
            return Err(at_line(line)(Error::input(message)));
        }
        raster.extend(row.iter().copied())?;
        source.advance()?;
    }
    if raster.len() < count {
        return Err(Error::input(format!(
            "the header promises {width} x {height} = {} samples, but the file ends after {}{}",
            Count(count),
            Count(raster.len()),
            hint(odd_line, width)
        )));
    }
    numbers.finish()?;
    raster.finish(size, claim)
}

/// Rows may be wrapped anywhere, so a line of another length is a fault only when the total is wrong too.
fn hint(odd_line: Option<(u64, usize)>, width: u64) -> String {
    odd_line
        .map_or(String::new(), |(line, values)| format!("; line {line} has {values}, and a row is {width}"))
}

/// Finds a line near the start that has one of the keywords and then a number.
fn separator_after(keywords: &[&str], bytes: &[u8]) -> Option<u8> {
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || SEPARATORS.contains(byte);
    let lines = filled_lines(bytes).filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    lines.take(LINES_TO_SEARCH).find_map(|line| {
        let mut words = line.split(is_gap).filter(|word| !word.is_empty());
        let (word, value) = (words.next()?, words.next()?);
        keywords.iter().find(|keyword| word.eq_ignore_ascii_case(keyword.as_bytes()) && is_number(value))?;
        let next = line.trim_ascii_start()[word.len()..].trim_ascii_start().first();
        Some(next.copied().filter(|next| SEPARATORS.contains(next)).unwrap_or(b' '))
    })
}

/// The lines that say something.
struct Source<'a> {
    lines: Lines<'a>,
    /// Empty at the end of the file.
    line: Vec<u8>,
    separator: u8,
}

impl Source<'_> {
    fn advance(&mut self) -> Result<()> {
        loop {
            self.line.clear();
            if !self.lines.append_next(&mut self.line)? {
                return Ok(());
            }
            self.line.iter_mut().filter(|byte| **byte == self.separator).for_each(|byte| *byte = b' ');
            if words(&self.line).next().is_some_and(|word| !word.starts_with(b"#")) {
                return Ok(());
            }
        }
    }

    /// Up to a comment. A spreadsheet's `#N/A` is not one.
    fn words(&self) -> impl Iterator<Item = &[u8]> {
        words(&self.line).take_while(|word| *word != b"#")
    }
}
