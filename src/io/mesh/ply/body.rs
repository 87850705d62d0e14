//! The records of a PLY file, as numbers.

use std::ops::Range;

use super::header::{Element, Header};
use crate::base::{Count, Error, Result};
use crate::io::sample::SampleType;
use crate::io::text::{Lines, at_line, quoted, ungrouped_number, words};

pub enum Body<'a> {
    Ascii(Lines<'a>, Vec<u8>),
    Binary(&'a [u8]),
}

/// One vertex, face or other item.
#[derive(Default)]
pub struct Record {
    values: Vec<f64>,
    properties: Vec<Range<usize>>,
}

impl<'a> Body<'a> {
    pub fn new(header: &Header, bytes: &'a [u8]) -> Result<Self> {
        let rest = &bytes[header.bytes..];
        if !header.is_ascii {
            return Ok(Self::Binary(rest));
        }
        let mut lines = Lines::new(rest)?;
        lines.number = header.lines;
        Ok(Self::Ascii(lines, Vec::new()))
    }

    /// Only the `wanted` properties are kept, and so only they need be numbers.
    pub fn read(&mut self, element: &Element, wanted: &[usize], record: &mut Record) -> Result<()> {
        let cut_short = || Error::input("the file ends here, so it is cut short");
        match self {
            Self::Binary(rest) => record.fill(element, wanted, |sample, _| {
                rest.split_off(..sample.bytes).map(|bytes| sample.read(bytes)).ok_or_else(cut_short)
            }),
            Self::Ascii(lines, line) => {
                if !next_filled(lines, line)? {
                    return Err(cut_short());
                }
                let mut words = words(line);
                let filled = record.fill(element, wanted, |_, is_wanted| match words.next() {
                    Some(word) if is_wanted => ungrouped_number(word),
                    Some(_) => Ok(f64::NAN),
                    None => Err(Error::input("it has too few values")),
                });
                let ended = filled.and_then(|()| match words.next().filter(|word| !word.starts_with(b"#")) {
                    Some(word) => Err(Error::input(format!(
                        "{} is one more value than the header describes; a count there may be wrong",
                        quoted(word)
                    ))),
                    None => Ok(()),
                });
                ended.map_err(at_line(lines.number))
            }
        }
    }

    /// What is left over would be faces that the header does not count.
    pub fn finish(self) -> Result<()> {
        let left_over = |what: String| {
            Error::input(format!("{what} after all that the header describes; a count there may be wrong"))
        };
        match self {
            Self::Binary(rest) if rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) => Ok(()),
            Self::Binary(rest) => Err(left_over(format!("{} bytes come", Count(rest.len())))),
            Self::Ascii(mut lines, mut line) => match next_filled(&mut lines, &mut line)? {
                true => Err(at_line(lines.number)(left_over(format!("{} comes", quoted(&line))))),
                false => Ok(()),
            },
        }
    }
}

/// Passes over blank lines and comments. Returns false at the end of the file.
fn next_filled(lines: &mut Lines, line: &mut Vec<u8>) -> Result<bool> {
    loop {
        line.clear();
        if !lines.append_next(line)? {
            return Ok(false);
        } else if words(line).next().is_some_and(|word| word != b"comment" && word != b"#") {
            return Ok(true);
        }
    }
}

impl Record {
    /// A list grows as its values are read, so a false length reserves nothing.
    fn fill(
        &mut self,
        element: &Element,
        wanted: &[usize],
        mut next: impl FnMut(SampleType, bool) -> Result<f64>,
    ) -> Result<()> {
        self.values.clear();
        self.properties.clear();
        for (place, property) in element.properties.iter().enumerate() {
            let (start, is_wanted) = (self.values.len(), wanted.contains(&place));
            let length = property.length.map_or(Ok(1.0), |length| next(length, true))?;
            let not_a_length = || Error::input(format!("{length} is not the length of a list"));
            for _ in 0..whole(length).ok_or_else(not_a_length)? {
                let value = next(property.value, is_wanted)?;
                self.values.extend(is_wanted.then_some(value));
            }
            self.properties.push(start..self.values.len());
        }
        Ok(())
    }

    /// One value, unless the property is a list.
    pub fn get(&self, property: usize) -> &[f64] {
        &self.values[self.properties[property].clone()]
    }
}

pub fn whole(value: f64) -> Option<u32> {
    Some(value as u32).filter(|&whole| f64::from(whole) == value)
}
