//! Lines and numbers of text files, however they were saved.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::{Count, Error, Result};

/// Room for a grid row of millions of samples.
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;

/// Reads lines that end in LF, CRLF or CR. UTF-16 becomes UTF-8; any other encoding passes through as bytes.
pub(super) struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    after_return: bool,
    /// Of the line last read, from 1.
    pub number: u64,
}

/// The first bytes of a stream, and the whole stream again.
pub(super) fn peek<R: Read>(mut reader: R, count: u64) -> Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(reader)))
}

impl<'a> Lines<'a> {
    pub fn new(reader: impl Read + 'a) -> Result<Self> {
        let (start, reader) = peek(reader, 4)?;
        let unmarked = match start[..] {
            [1..=255, 0, 1..=255, 0] => Some(encoding_rs::UTF_16LE),
            [0, 1..=255, 0, 1..=255] => Some(encoding_rs::UTF_16BE),
            _ => None,
        };
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(unmarked)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(reader);
        Ok(Self {
            reader: BufReader::with_capacity(1 << 16, Box::new(decoder)),
            after_return: false,
            number: 0,
        })
    }

    /// Appends the next line, without its ending. Returns false at the end of the file.
    pub fn append_next(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        let start = line.len();
        loop {
            let available = self.reader.fill_buf()?;
            if available.is_empty() {
                // DOS programs end a file with Ctrl-Z.
                line.pop_if(|byte| *byte == 0x1a);
                self.number += u64::from(line.len() > start);
                return Ok(line.len() > start);
            }
            let skipped = usize::from(std::mem::take(&mut self.after_return) && available[0] == b'\n');
            let available = &available[skipped..];
            let end = memchr::memchr3(b'\n', b'\r', 0, available);
            let (ending, taken) = (end.map(|end| available[end]), end.unwrap_or(available.len()));
            line.extend_from_slice(&available[..taken]);
            self.reader.consume(skipped + taken + usize::from(end.is_some()));

            let here = |error| Err(at_line(self.number + 1)(error));
            if ending == Some(0) {
                return here(Error::input("it has a zero byte, so this is not a text file"));
            } else if line.len() > MAX_LINE_BYTES {
                let limit = Count(MAX_LINE_BYTES);
                return here(Error::too_large(format!("it is longer than the limit of {limit} bytes")));
            } else if ending.is_some() {
                self.after_return = ending == Some(b'\r');
                self.number += 1;
                return Ok(true);
            }
        }
    }
}

/// The lines that are not blank, for as long as the bytes are text.
pub(super) fn filled_lines(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut lines = Lines::new(bytes).ok();
    let next = move || {
        let mut line = Vec::new();
        lines.as_mut()?.append_next(&mut line).ok()?.then_some(line)
    };
    std::iter::from_fn(next).filter(|line| !line.trim_ascii().is_empty())
}

pub(super) fn at_line(line: u64) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("line {line}"))
}

/// Users' text, short and inert enough for a message.
pub(super) fn quoted(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text.trim_ascii());
    let shown: String = text.chars().take(40).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

/// Reads a number with `decimal` as its mark. Thousands may be grouped by the other mark, a space or an apostrophe.
#[inline]
pub(super) fn number(text: &[u8], decimal: u8) -> Option<f64> {
    plain_number(text.trim_ascii(), decimal).or_else(|| typeset_number(text, decimal))
}

#[inline]
fn plain_number(text: &[u8], decimal: u8) -> Option<f64> {
    if decimal == b'.' {
        return str::from_utf8(text).ok()?.parse().ok();
    }
    let mut buffer = [0; 32];
    let exchanged = buffer.get_mut(..text.len()).filter(|_| !text.ends_with(b","))?;
    for (to, &from) in exchanged.iter_mut().zip(text) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    str::from_utf8(exchanged).ok()?.parse().ok()
}

fn typeset_number(text: &[u8], decimal: u8) -> Option<f64> {
    // Windows in France groups thousands by a no-break space of one byte.
    let text = str::from_utf8(text).map_or_else(|_| encoding_rs::mem::decode_latin1(text), Cow::from);
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return text.trim().parse().ok();
    }
    let text = text.trim().replace('\u{2212}', "-");
    let (whole, fraction) = text.split_once(char::from(decimal)).unwrap_or((&text, ""));
    let digits = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let groups: Vec<_> = digits.split(['.', ',', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}']).collect();
    let is_grouped = matches!(groups[0].len(), 1..=3)
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if (groups.len() > 1 && !is_grouped) || text.ends_with(',') {
        return None;
    }
    let sign = &whole[..whole.len() - digits.len()];
    let point = if whole.len() < text.len() { "." } else { "" };
    format!("{sign}{}{point}{fraction}", groups.concat()).parse().ok()
}

/// With either decimal mark.
pub(super) fn is_number(text: &[u8]) -> bool {
    number(text, b'.').or_else(|| number(text, b',')).is_some()
}

/// Reads a number in a format whose writers never group thousands, but may follow their locale's decimal mark.
pub(super) fn ungrouped_number(text: &[u8]) -> Result<f64> {
    let decimal = if text.contains(&b',') && !text.contains(&b'.') { b',' } else { b'.' };
    number(text, decimal).ok_or_else(|| Error::input(format!("{} is not a number", quoted(text))))
}

/// The pieces of a line between runs of white space.
pub(super) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
