//! NumPy's `.npy`.

use std::io::{Cursor, Read, Seek, SeekFrom};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use crate::base::{Count, Error, Result};
use crate::io::sample::{Kind, SampleType};

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own headers are about a hundred bytes long.
const MAX_HEADER_BYTES: u64 = 1 << 12;
const MAX_COLUMNS: u64 = crate::Heightfield::MAX_SIDE as u64;
/// Rows are read about this many bytes at a time.
const BLOCK_BYTES: usize = 1 << 20;

pub struct Array<'a> {
    data: Data<'a>,
    header: Header,
    /// Some rows, in the order of the file.
    block: Vec<u8>,
    block_rows: usize,
    /// How many of those have been moved to.
    taken: usize,
    pub rows_read: u64,
}

enum Data<'a> {
    ByRow(Box<dyn Read + 'a>),
    /// Fortran order, from this offset on.
    ByColumn(Box<dyn ReadSeek + 'a>, u64),
}

trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

#[derive(Clone, Copy)]
struct Header {
    sample: SampleType,
    rows: u64,
    width: usize,
    by_column: bool,
}

impl<'a> Array<'a> {
    /// An array in Fortran order has to be held whole.
    pub fn new(mut reader: impl Read + 'a) -> Result<Self> {
        let header = Header::read(&mut reader)?;
        if !header.by_column {
            return Ok(Self::of(header, Data::ByRow(Box::new(reader))));
        }
        let mut bytes = Vec::new();
        reader.take(header.data_bytes()).read_to_end(&mut bytes)?;
        Self::by_column(header, Cursor::new(bytes))
    }

    pub fn seekable(mut reader: impl Read + Seek + 'a) -> Result<Self> {
        match Header::read(&mut reader)? {
            header if header.by_column => Self::by_column(header, reader),
            header => Ok(Self::of(header, Data::ByRow(Box::new(reader)))),
        }
    }

    fn by_column(header: Header, mut reader: impl Read + Seek + 'a) -> Result<Self> {
        let start = reader.stream_position()?;
        let (present, wanted) = (reader.seek(SeekFrom::End(0))?.saturating_sub(start), header.data_bytes());
        if present < wanted {
            let [present, wanted] = [present, wanted].map(Count);
            return Err(Error::input(format!(
                "the file is cut short: it has {present} of its {wanted} bytes of data"
            )));
        }
        Ok(Self::of(header, Data::ByColumn(Box::new(reader), start)))
    }

    fn of(header: Header, data: Data<'a>) -> Self {
        Self { data, header, block: Vec::new(), block_rows: 0, taken: 0, rows_read: 0 }
    }

    pub fn width(&self) -> usize {
        self.header.width
    }

    #[inline]
    pub fn next_row(&mut self) -> Result<bool> {
        if self.rows_read == self.header.rows {
            return Ok(false);
        }
        if self.taken == self.block_rows {
            self.read_block()?;
        }
        self.taken += 1;
        self.rows_read += 1;
        Ok(true)
    }

    #[inline]
    pub fn number(&self, column: usize) -> Option<f64> {
        let Header { sample, width, by_column, .. } = self.header;
        let row = self.taken.checked_sub(1).filter(|_| column < width)?;
        let index = if by_column { column * self.block_rows + row } else { row * width + column };
        Some(sample.read(&self.block[index * sample.bytes..]))
    }

    fn read_block(&mut self) -> Result<()> {
        let Header { sample, rows, width, .. } = self.header;
        let row_bytes = width * sample.bytes;
        let count = (rows - self.rows_read).min(BLOCK_BYTES.div_ceil(row_bytes) as u64) as usize;
        (self.taken, self.block_rows) = (0, 0);
        self.block.clear();
        match &mut self.data {
            Data::ByRow(reader) => {
                let present =
                    reader.take((count * row_bytes) as u64).read_to_end(&mut self.block)? / row_bytes;
                if present < count {
                    let [present, rows] = [self.rows_read + present as u64, rows].map(Count);
                    return Err(Error::input(format!(
                        "the file is cut short: it has data for {present} of its {rows} rows"
                    )));
                }
            }
            Data::ByColumn(reader, start) => {
                self.block.resize(count * row_bytes, 0);
                for (column, part) in (0..).zip(self.block.chunks_mut(count * sample.bytes)) {
                    reader.seek(SeekFrom::Start(
                        *start + (column * rows + self.rows_read) * sample.bytes as u64,
                    ))?;
                    reader.read_exact(part)?;
                }
            }
        }
        self.block_rows = count;
        Ok(())
    }
}

impl Header {
    /// Leaves the reader at the first byte of data.
    fn read(reader: &mut impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.take(12).read_to_end(&mut bytes)?;
        let length = match bytes[MAGIC.len()..] {
            [1, _, a, b, ..] => 10 + u64::from(u16::from_le_bytes([a, b])),
            [_, _, a, b, c, d] => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
            _ => 0,
        };
        reader.take(length.min(MAX_HEADER_BYTES).saturating_sub(12)).read_to_end(&mut bytes)?;
        // The header's parser takes time that doubles with each level of nesting.
        if length > MAX_HEADER_BYTES
            || bytes.iter().skip(10).filter(|byte| b"([{".contains(byte)).count() > 12
        {
            return Err(Error::input("the .npy header is not that of a plain array of numbers"));
        }
        let header = NpyHeader::from_reader(&bytes[..])
            .map_err(|why| Error::because("the .npy header is damaged", why))?;
        let (rows, width) = match *header.shape() {
            [rows, width] | [rows, width, 1] if (1..=MAX_COLUMNS).contains(&width) => (rows, width as usize),
            ref shape => {
                return Err(Error::input(format!("the array has the shape {shape:?}, not (rows, columns)")));
            }
        };
        Ok(Self {
            sample: sample_type(&header.dtype())?,
            rows,
            width,
            by_column: header.order() == Order::Fortran,
        })
    }

    fn data_bytes(self) -> u64 {
        self.rows.saturating_mul((self.width * self.sample.bytes) as u64)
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
