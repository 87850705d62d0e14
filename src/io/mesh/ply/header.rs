//! What a PLY file says that it holds. Names are kept in lower case.

use crate::base::{Error, Result};
use crate::io::sample::{Kind, SampleType};
use crate::io::text::{at_line, quoted, words};

#[derive(Default)]
pub struct Header {
    pub is_ascii: bool,
    big_endian: bool,
    pub elements: Vec<Element>,
    /// Its own length.
    pub lines: u64,
    pub bytes: usize,
}

pub struct Element {
    pub name: Vec<u8>,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: Vec<u8>,
    /// Of the length, if this is a list.
    pub length: Option<SampleType>,
    pub value: SampleType,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let start = bytes.trim_ascii_start();
        // Binary data may start with either byte, so the first line settles how lines end.
        let ending = match start.split_at_checked(3).filter(|(magic, _)| magic.eq_ignore_ascii_case(b"ply")) {
            Some((_, [b'\r', next, ..])) if !matches!(next, b'\n' | b'\r') => b'\r',
            Some(_) => b'\n',
            None => return Err(Error::input("it does not start as a PLY file does")),
        };
        let (mut header, mut has_format) = (Self::default(), false);
        for line in bytes.split_inclusive(|&byte| byte == ending) {
            header.lines += 1;
            header.bytes += line.len();
            let line = line.to_ascii_lowercase();
            let words: Vec<_> = words(&line).take(6).collect();
            match words[..] {
                [b"end_header"] if has_format => return Ok(header),
                [b"end_header"] => return Err(Error::input("its header has no `format` line")),
                [b"format", ..] => has_format = true,
                _ => {}
            }
            header.statement(&words).map_err(at_line(header.lines))?;
        }
        Err(Error::input("it ends before `end_header`, so it is cut short"))
    }

    fn statement(&mut self, words: &[&[u8]]) -> Result<()> {
        match *words {
            [b"format", b"ascii", ..] => self.is_ascii = true,
            [b"format", b"binary_little_endian", ..] => self.big_endian = false,
            [b"format", b"binary_big_endian", ..] => self.big_endian = true,
            [b"element", name, count] => {
                let parsed = str::from_utf8(count).ok().and_then(|count| count.parse().ok());
                let count =
                    parsed.ok_or_else(|| Error::input(format!("{} is not a count", quoted(count))))?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
            }
            [b"property", b"list", length, value, name] => self.property(name, Some(length), value)?,
            [b"property", value, name] => self.property(name, None, value)?,
            [b"format" | b"element" | b"property", ..] => {
                return Err(Error::input(format!("{} is not valid in PLY", quoted(&words.join(&b' ')))));
            }
            // Comments, which some programs write without the word.
            _ => {}
        }
        Ok(())
    }

    fn property(&mut self, name: &[u8], length: Option<&[u8]>, value: &[u8]) -> Result<()> {
        let length = length.map(|length| self.sample_type(length)).transpose()?;
        let value = self.sample_type(value)?;
        let element =
            self.elements.last_mut().ok_or_else(|| Error::input("the property comes before any element"))?;
        element.properties.push(Property { name: name.into(), length, value });
        Ok(())
    }

    fn sample_type(&self, name: &[u8]) -> Result<SampleType> {
        let (kind, bits) = match name {
            b"char" | b"int8" => (Kind::Signed, 8),
            b"uchar" | b"uint8" => (Kind::Unsigned, 8),
            b"short" | b"int16" => (Kind::Signed, 16),
            b"ushort" | b"uint16" => (Kind::Unsigned, 16),
            b"int" | b"int32" => (Kind::Signed, 32),
            b"uint" | b"uint32" => (Kind::Unsigned, 32),
            b"int64" => (Kind::Signed, 64),
            b"uint64" => (Kind::Unsigned, 64),
            b"float" | b"float32" => (Kind::Float, 32),
            b"double" | b"float64" => (Kind::Float, 64),
            _ => return Err(Error::input(format!("{} is not a type of PLY", quoted(name)))),
        };
        SampleType::new(kind, bits, self.big_endian)
    }
}

impl Element {
    /// The place of the first property that has one of these names, among the lists or among the others.
    pub fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        self.properties.iter().position(|property| {
            property.length.is_some() == is_list && names.iter().any(|name| property.name == name.as_bytes())
        })
    }
}
