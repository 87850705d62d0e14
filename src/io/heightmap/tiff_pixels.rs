//! A TIFF's strips or tiles.
//!
//! The tiff crate reads the tags but not these: it rejects some valid LZW tiles and all sparse ones, and inverts
//! values that are marked white-is-zero.

use std::io::Cursor;

use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use super::raster::{self, Raster};
use super::tiff_codec::{BEST_COMPRESSION, Codec};
use crate::base::{Count, Error, Result};
use crate::ground::Heightfield;
use crate::io::memory;
use crate::io::sample::{Kind, SampleType};

pub type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

const CONVERT: &str = "convert it with: gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE IN.tif OUT.tif";

/// A sparse file spends eight bytes on a tile that it leaves out, so this allows for tiles of 512 x 512.
const MAX_SAMPLES_PER_BYTE: u64 = 1 << 16;

pub fn undecodable(why: tiff::TiffError) -> Error {
    damaged(&why).with_source(why)
}

pub fn damaged(why: impl std::fmt::Display) -> Error {
    Error::input(format!("the TIFF is damaged: {why}"))
}

/// What lies under an alpha band or a mask is no height, and is mostly stored as 0.
pub fn hidden_by(what: &str) -> Error {
    Error::input(format!(
        "{what} is not supported; turn it into nodata with: \
         gdalwarp -ot Float32 -dstnodata -32768 IN.tif OUT.vrt && gdal_translate -b 1 OUT.vrt OUT.tif"
    ))
}

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    Horizontal,
    FloatingPoint,
}

pub struct Pixels {
    pub size: [u64; 2],
    /// The width and height of a strip or tile.
    chunk: [usize; 2],
    /// Offset and length in the file.
    places: Vec<(u64, u64)>,
    /// Samples for each pixel of a chunk. Ours is the first.
    interleaved: usize,
    sample: SampleType,
    codec: Codec,
    predictor: Predictor,
}

impl Pixels {
    pub fn new(tiff: &mut Tiff) -> Result<Self> {
        let (width, height) = tiff.dimensions().map_err(undecodable)?;
        let size = [width, height].map(u64::from);
        raster::sample_count(size)?;
        let big_endian = tiff.byte_order() == ByteOrder::BigEndian;
        let mut list =
            |tag| tiff.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(undecodable);
        let offsets = [list(Tag::StripOffsets)?, list(Tag::TileOffsets)?].concat();
        let lengths = [list(Tag::StripByteCounts)?, list(Tag::TileByteCounts)?].concat();
        let mut tag =
            |tag, default: u64| list(tag).map(|values| values.first().copied().unwrap_or(default) as usize);

        let unsupported = |what: &dyn std::fmt::Display| Error::input(format!("{what}; {CONVERT}"));
        let kind = match tag(Tag::SampleFormat, 1)? {
            1 | 4 => Kind::Unsigned,
            2 => Kind::Signed,
            3 => Kind::Float,
            _ => return Err(unsupported(&"complex samples are not supported")),
        };
        let sample = SampleType::new(kind, tag(Tag::BitsPerSample, 1)?, big_endian)
            .map_err(|why| unsupported(&why))?;
        let codec = Codec::numbered(tag(Tag::Compression, 1)?).map_err(|why| unsupported(&why))?;
        let predictor = match (codec, tag(Tag::Predictor, 1)?) {
            (Codec::Lzw | Codec::Deflate, 2) => Predictor::Horizontal,
            (Codec::Lzw | Codec::Deflate, 3) => Predictor::FloatingPoint,
            _ => Predictor::None,
        };
        let bands = tag(Tag::SamplesPerPixel, 1)?;
        if bands >= 3 && tag(Tag::PhotometricInterpretation, 1)? == 2 {
            return Err(unsupported(&"this is a colour picture; if its first band holds the heights"));
        }
        if matches!(tag(Tag::ExtraSamples, 0)?, 1 | 2) {
            return Err(hidden_by("an alpha band"));
        }
        let interleaved = if tag(Tag::PlanarConfiguration, 1)? == 2 { 1 } else { bands };
        let strip_rows = tag(Tag::RowsPerStrip, size[1])?.min(height as usize);
        let chunk = [tag(Tag::TileWidth, size[0])?, tag(Tag::TileLength, strip_rows as u64)?];
        if chunk.iter().any(|side| !(1..=Heightfield::MAX_SIDE as usize).contains(side)) {
            return Err(damaged(format_args!("its strips or tiles measure {} x {}", chunk[0], chunk[1])));
        }
        let places = offsets.into_iter().zip(lengths).collect();
        Ok(Self { size, chunk, places, interleaved, sample, codec, predictor })
    }

    pub fn is_single(&self) -> bool {
        self.sample.kind == Kind::Float && self.sample.bytes == 4
    }

    /// Decodes one row of chunks at a time.
    pub fn decode(&self, file: &[u8], raster: &mut Raster) -> Result<()> {
        self.check_claim(file)?;
        raster.reserve(raster::sample_count(self.size)?)?;
        let ([width, height], [chunk_width, chunk_height]) =
            (self.size.map(|side| side as usize), self.chunk);
        let (across, row_bytes) = (width.div_ceil(chunk_width), self.row_bytes());
        let mut values = Vec::new();
        for (band, top) in (0..height).step_by(chunk_height).enumerate() {
            let rows = chunk_height.min(height - top);
            let chunks = (band * across..(band + 1) * across)
                .map(|index| self.decompress(file, index, rows.saturating_mul(row_bytes)));
            let mut chunks = chunks.collect::<Result<Vec<_>>>()?;
            for row in 0..rows {
                values.clear();
                for chunk in &mut chunks {
                    match chunk {
                        Some(bytes) => {
                            self.undo_predictor(&mut bytes[row * row_bytes..][..row_bytes], &mut values)
                        }
                        None => values.resize(width.min(values.len() + chunk_width), raster.background()),
                    }
                }
                raster.extend(values[..width].iter().copied())?;
            }
        }
        Ok(())
    }

    /// Of a chunk, with all its bands.
    fn row_bytes(&self) -> usize {
        self.chunk[0].saturating_mul(self.interleaved * self.sample.bytes)
    }

    /// Holds the size against the file's length, before any time or memory is spent on it.
    fn check_claim(&self, file: &[u8]) -> Result<()> {
        let ([width, height], length) = (self.size, file.len() as u64);
        let [across, down] = [0, 1].map(|k| (self.size[k] as usize).div_ceil(self.chunk[k]));
        let stored = self.places.iter().take(across * down).filter(|&&(_, length)| length > 0).count();
        let chunk_bytes = self.row_bytes() as u128 * self.chunk[1].min(height as usize) as u128;
        if stored as u128 * chunk_bytes > u128::from(BEST_COMPRESSION * length) {
            Err(raster::too_short(file, self.size))
        } else if width * height > MAX_SAMPLES_PER_BYTE * length {
            Err(Error::too_large(format!(
                "its {} bytes leave out nearly all of {width} x {height} pixels, and the limit is {} for each \
                 byte; {CONVERT}",
                Count(length),
                Count(MAX_SAMPLES_PER_BYTE)
            )))
        } else {
            Ok(())
        }
    }

    /// The first `wanted` bytes of a chunk, or `None` for one that a sparse file leaves out.
    fn decompress(&self, file: &[u8], index: usize, wanted: usize) -> Result<Option<Vec<u8>>> {
        let damaged = |why: &str| damaged(format_args!("strip or tile {index} {why}"));
        let &(offset, length) = self.places.get(index).ok_or_else(|| damaged("is not listed"))?;
        if length == 0 {
            return Ok(None);
        }
        let stored = file.get(offset as usize..offset.saturating_add(length) as usize);
        let stored = stored.ok_or_else(|| damaged("lies beyond the end of the file"))?;
        let mut bytes = Vec::new();
        memory::reserve(&mut bytes, wanted, format_args!("a strip or tile of {} bytes", Count(wanted)))?;
        self.codec.decompress(stored, wanted, &mut bytes).map_err(|why| damaged(&why))?;
        Ok(Some(bytes))
    }

    fn undo_predictor(&self, row: &mut [u8], values: &mut Vec<f64>) {
        let sample = self.sample;
        if self.predictor == Predictor::FloatingPoint {
            // The row holds differences of bytes, with all the most significant bytes first.
            for at in self.interleaved..row.len() {
                row[at] = row[at].wrapping_add(row[at - self.interleaved]);
            }
            let plane = row.len() / sample.bytes;
            let word =
                |at| row[at..].iter().step_by(plane).fold(0, |word, &byte| word << 8 | u64::from(byte));
            values.extend((0..plane).step_by(self.interleaved).map(|at| sample.value(word(at))));
            return;
        }
        let mut word = 0u64;
        for pixel in row.chunks_exact(self.interleaved * sample.bytes) {
            word = sample.word(pixel).wrapping_add(if self.predictor == Predictor::Horizontal {
                word
            } else {
                0
            });
            values.push(sample.value(word));
        }
    }
}
