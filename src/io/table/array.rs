//! NumPy's `.npy`.

use std::io::{BufReader, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use crate::error::{Count, Error, Result};
use crate::io::sample::{Kind, SampleType};
use crate::io::text;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own headers are about a hundred bytes long.
const MAX_HEADER_BYTES: u32 = 1 << 12;
const MAX_COLUMNS: u64 = crate::Heightfield::MAX_SIDE as u64;

pub struct Array<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    sample: SampleType,
    /// An array in Fortran order has to be held whole.
    by_column: bool,
    bytes: Vec<u8>,
    rows: u64,
    pub width: usize,
    pub rows_read: u64,
}

impl<'a> Array<'a> {
    pub fn new(reader: impl Read + 'a) -> Result<Self> {
        let damaged =
            |why: &dyn std::fmt::Display| Error::input(format!("the .npy header is damaged: {why}"));
        let (start, reader) = text::peek(reader, 12)?;
        let claimed = match start[MAGIC.len()..] {
            [1, _, a, b, ..] => u32::from_le_bytes([a, b, 0, 0]),
            [_, _, a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            _ => 0,
        };
        let (start, reader) = text::peek(reader, u64::from(claimed.min(MAX_HEADER_BYTES)))?;
        // The header's parser takes time that doubles with each level of nesting.
        if claimed > MAX_HEADER_BYTES
            || start.iter().skip(10).filter(|byte| b"([{".contains(byte)).count() > 12
        {
            return Err(Error::input("the .npy header is not that of a plain array of numbers"));
        }
        let mut reader = BufReader::with_capacity(1 << 16, Box::new(reader) as Box<dyn Read>);
        let header = NpyHeader::from_reader(&mut reader).map_err(|why| damaged(&why))?;
        let (rows, width) = match *header.shape() {
            [rows, width] | [rows, width, 1] if (1..=MAX_COLUMNS).contains(&width) => (rows, width as usize),
            ref shape => {
                return Err(Error::input(format!("the array has the shape {shape:?}, not (rows, columns)")));
            }
        };
        let (sample, by_column) = (sample_type(&header.dtype())?, header.order() == Order::Fortran);
        Ok(Self { reader, sample, by_column, bytes: Vec::new(), rows, width, rows_read: 0 })
    }

    pub fn next_row(&mut self) -> Result<bool> {
        if self.rows_read == self.rows {
            return Ok(false);
        }
        if !self.by_column || self.rows_read == 0 {
            let row_bytes = (self.width * self.sample.bytes) as u64;
            let wanted = row_bytes.saturating_mul(if self.by_column { self.rows } else { 1 });
            self.bytes.clear();
            if (self.reader.by_ref().take(wanted).read_to_end(&mut self.bytes)? as u64) < wanted {
                return Err(Error::input(format!(
                    "the file is cut short: it has data for {} of its {} rows",
                    Count(self.rows_read + self.bytes.len() as u64 / row_bytes),
                    Count(self.rows)
                )));
            }
        }
        self.rows_read += 1;
        Ok(true)
    }

    pub fn number(&self, column: usize) -> Option<f64> {
        let row = self.rows_read.checked_sub(1).filter(|_| column < self.width)?;
        let index = if self.by_column { column * self.rows as usize + row as usize } else { column };
        self.bytes.chunks_exact(self.sample.bytes).nth(index).map(|bytes| self.sample.read(bytes))
    }
}

fn sample_type(dtype: &DType) -> Result<SampleType> {
    let unsupported = || Error::input(format!("the array holds {}, not plain numbers", dtype.descr()));
    let DType::Plain(plain) = dtype else { return Err(unsupported()) };
    let kind = match plain.type_char() {
        TypeChar::Uint => Kind::Unsigned,
        TypeChar::Int => Kind::Signed,
        TypeChar::Float => Kind::Float,
        _ => return Err(unsupported()),
    };
    SampleType::new(kind, 8 * plain.size_field() as usize, plain.endianness() == Endianness::Big)
}
