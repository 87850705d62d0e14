//! A TIFF's strips or tiles.
//!
//! The tiff crate reads the tags but not these: it rejects some valid LZW tiles and all sparse ones, and inverts
//! values that are marked white-is-zero.

use std::io::Cursor;

use tiff::Directory;
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use super::raster;
use super::tiff_codec::Codec;
use super::tiff_lerc::{self, Blob};
use crate::base::{Count, Error, Result, memory};
use crate::ground::Heightfield;
use crate::io::sample::{Kind, SampleType};

pub type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

const CONVERT: &str = "convert it with: gdal_translate -co COMPRESS=DEFLATE IN.tif OUT.tif";

/// A sparse file spends eight bytes on a tile that it leaves out, so this allows for tiles of 512 x 512.
const MAX_SAMPLES_PER_BYTE: u64 = 1 << 16;

pub fn undecodable(why: tiff::TiffError) -> Error {
    damaged(&why).with_source(why)
}

pub fn damaged(why: impl std::fmt::Display) -> Error {
    Error::input(format!("the TIFF is damaged: {why}"))
}

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    Horizontal,
    FloatingPoint,
}

enum Chunk {
    Bytes(Vec<u8>),
    Lerc(Blob),
    /// A sparse file leaves it out.
    Absent,
}

pub struct Pixels {
    pub size: [u64; 2],
    pub sample: SampleType,
    pub bands: usize,
    pub is_colour: bool,
    pub alpha: Option<usize>,
    /// Under those of the sample if they are packed.
    bits: usize,
    /// The width and height of a strip or tile.
    chunk: [usize; 2],
    /// Offset and length in the file.
    places: Vec<(u64, u64)>,
    /// Bands in each chunk: all, or one.
    interleaved: usize,
    codec: Codec,
    predictor: Predictor,
    on_top_of_lerc: u64,
}

impl Pixels {
    /// Of the first image, unless another's directory is given.
    pub fn new(tiff: &mut Tiff, directory: Option<&Directory>) -> Result<Self> {
        let big_endian = tiff.byte_order() == ByteOrder::BigEndian;
        let mut tags = match directory {
            Some(directory) => tiff.read_directory_tags(directory),
            None => tiff.image_ifd(),
        };
        let mut list =
            |tag| tags.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(undecodable);
        let offsets = [list(Tag::StripOffsets)?, list(Tag::TileOffsets)?].concat();
        let lengths = [list(Tag::StripByteCounts)?, list(Tag::TileByteCounts)?].concat();
        let on_top_of_lerc =
            list(Tag::from_u16_exhaustive(tiff_lerc::PARAMETERS))?.get(1).copied().unwrap_or(0);
        let extras = list(Tag::ExtraSamples)?;
        let mut tag = |tag, default: usize| {
            list(tag)
                .map(|values| values.first().map_or(default, |&value| value.min(u32::MAX.into()) as usize))
        };
        let (width, height) = (tag(Tag::ImageWidth, 0)?, tag(Tag::ImageLength, 0)?);
        let size = [width as u64, height as u64];
        raster::sample_count(size)?;

        let as_floats = |what: &str| {
            Error::input(format!(
                "{what} are not supported; convert it with: gdal_translate -ot Float32 -co NBITS=32 IN.tif OUT.tif"
            ))
        };
        let (kind, bits) = match (tag(Tag::SampleFormat, 1)?, tag(Tag::BitsPerSample, 1)?) {
            (1 | 4, bits) => (Kind::Unsigned, bits),
            (2, bits) => (Kind::Signed, bits),
            (3, bits) => (Kind::Float, bits),
            _ => return Err(as_floats("complex samples")),
        };
        let is_packed = kind == Kind::Unsigned && bits < 32 && bits % 8 != 0;
        let sample =
            SampleType::new(kind, if is_packed { bits.next_power_of_two().max(8) } else { bits }, big_endian)
                .map_err(|_| as_floats(&format!("{bits}-bit samples")))?;
        let unsupported = |what: &str| Error::input(format!("{what}; {CONVERT}"));
        let codec = Codec::numbered(tag(Tag::Compression, 1)?).map_err(|why| unsupported(&why))?;
        let predictor = match (codec, tag(Tag::Predictor, 1)?) {
            (Codec::Lzw | Codec::Deflate | Codec::Zstd, 2) if !is_packed => Predictor::Horizontal,
            (Codec::Lzw | Codec::Deflate | Codec::Zstd, 3) if !is_packed => Predictor::FloatingPoint,
            _ => Predictor::None,
        };
        let (bands, colours) =
            (tag(Tag::SamplesPerPixel, 1)?.clamp(1, 65_535), tag(Tag::PhotometricInterpretation, 1)?);
        if colours > 4 || tag(Tag::FillOrder, 1)? == 2 {
            return Err(unsupported("its kind of colour or its order of bits is not supported"));
        }
        let alpha = extras.iter().position(|extra| matches!(extra, 1 | 2));
        let alpha =
            alpha.and_then(|extra| (bands + extra).checked_sub(extras.len())).filter(|&band| band > 0);
        let interleaved = if tag(Tag::PlanarConfiguration, 1)? == 2 { 1 } else { bands };
        let strip_rows = tag(Tag::RowsPerStrip, height)?.min(height);
        let chunk = [tag(Tag::TileWidth, width)?, tag(Tag::TileLength, strip_rows)?];
        if chunk.iter().any(|side| !(1..=Heightfield::MAX_SIDE as usize).contains(side)) {
            return Err(damaged(format_args!("its strips or tiles measure {} x {}", chunk[0], chunk[1])));
        }
        let (places, is_colour) = (offsets.into_iter().zip(lengths).collect(), bands >= 3 && colours == 2);
        Ok(Self {
            size,
            sample,
            bands,
            is_colour,
            alpha,
            bits,
            chunk,
            places,
            interleaved,
            codec,
            predictor,
            on_top_of_lerc,
        })
    }

    pub fn is_single(&self) -> bool {
        self.sample.kind == Kind::Float && self.sample.bytes == 4
    }

    /// Gives each row, as the values of each of the `wanted` bands. What a sparse file leaves out of the first is
    /// the `background`, and of the others 0.
    pub fn decode(
        &self,
        file: &[u8],
        wanted: &[usize],
        background: f64,
        mut take: impl FnMut(&mut [Vec<f64>]) -> Result<()>,
    ) -> Result<()> {
        let ([width, height], [chunk_width, chunk_height]) =
            (self.size.map(|side| side as usize), self.chunk);
        let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
        let planes = if self.interleaved > 1 { &[0] } else { wanted };
        let mut values = vec![Vec::new(); wanted.len()];
        for (level, top) in (0..height).step_by(chunk_height).enumerate() {
            let rows = chunk_height.min(height - top);
            let firsts = planes.iter().map(|plane| (plane * down + level).saturating_mul(across));
            let chunks = firsts.flat_map(|first| first..first.saturating_add(across));
            let chunks =
                chunks.map(|index| self.decompress(file, index, rows)).collect::<Result<Vec<_>>>()?;
            for row in 0..rows {
                for (k, (values, &band)) in values.iter_mut().zip(wanted).enumerate() {
                    values.clear();
                    let (plane, band) = if self.interleaved > 1 { (0, band) } else { (k, 0) };
                    for chunk in &chunks[plane * across..][..across] {
                        match chunk {
                            Chunk::Bytes(bytes) => {
                                self.append_row(
                                    &bytes[row * self.row_bytes()..][..self.row_bytes()],
                                    band,
                                    values,
                                );
                            }
                            Chunk::Lerc(blob) => blob.append_row(band, row, values),
                            Chunk::Absent => {
                                values.resize(
                                    width.min(values.len() + chunk_width),
                                    if k == 0 { background } else { 0.0 },
                                );
                            }
                        }
                    }
                    values.truncate(width);
                }
                take(&mut values)?;
            }
        }
        Ok(())
    }

    /// Of a chunk, with all its bands.
    fn row_bytes(&self) -> usize {
        self.chunk[0].saturating_mul(self.interleaved * self.bits).div_ceil(8)
    }

    /// Holds the size against the file's length, before any time or memory is spent on it.
    pub fn check_claim(&self, file: &[u8]) -> Result<()> {
        let ([width, height], length) = (self.size, file.len() as u64);
        let [across, down] = [0, 1].map(|k| (self.size[k] as usize).div_ceil(self.chunk[k]));
        let stored = self.places.iter().take(across * down).filter(|&&(_, length)| length > 0).count();
        // LERC decodes a tile whole, however little of it is in the image.
        let rows = if self.codec == Codec::Lerc { self.chunk[1] } else { self.chunk[1].min(height as usize) };
        let chunk_bytes = self.row_bytes() as u128 * rows as u128;
        if stored as u128 * chunk_bytes > u128::from(self.codec.best_compression()) * u128::from(length) {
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

    /// The first rows of a chunk.
    fn decompress(&self, file: &[u8], index: usize, rows: usize) -> Result<Chunk> {
        let damaged = |why: &str| damaged(format_args!("strip or tile {index} {why}"));
        let &(offset, length) = self.places.get(index).ok_or_else(|| damaged("is not listed"))?;
        if length == 0 {
            return Ok(Chunk::Absent);
        }
        let stored = file.get(offset as usize..offset.saturating_add(length) as usize);
        let stored = stored.ok_or_else(|| damaged("lies beyond the end of the file"))?;
        if self.codec == Codec::Lerc {
            // Its header may name a wider type than the tags do.
            let bytes =
                (self.chunk[0] as u64 * self.chunk[1] as u64).saturating_mul(8 * self.interleaved as u64);
            memory::check(bytes, format_args!("a strip or tile of {} bytes", Count(bytes)))?;
            let blob = Blob::decode(
                stored,
                self.on_top_of_lerc,
                self.chunk[0],
                [rows, self.chunk[1]],
                self.interleaved,
            );
            return blob.map(Chunk::Lerc).map_err(|why| damaged(&why));
        }
        let (wanted, mut bytes) = (rows.saturating_mul(self.row_bytes()), Vec::new());
        memory::reserve(&mut bytes, wanted, format_args!("a strip or tile of {} bytes", Count(wanted)))?;
        self.codec.decompress(stored, wanted, &mut bytes).map_err(|why| damaged(&why))?;
        if self.predictor == Predictor::FloatingPoint {
            for row in bytes.chunks_exact_mut(self.row_bytes()) {
                (self.interleaved..row.len())
                    .for_each(|at| row[at] = row[at].wrapping_add(row[at - self.interleaved]));
            }
        }
        Ok(Chunk::Bytes(bytes))
    }

    fn append_row(&self, row: &[u8], band: usize, values: &mut Vec<f64>) {
        let (sample, count) = (self.sample, self.chunk[0] * self.interleaved);
        let places = (band..count).step_by(self.interleaved);
        if self.bits < 8 * sample.bytes {
            let bit = |at: usize| u32::from(row[at / 8] >> (7 - at % 8) & 1);
            let word =
                |at: usize| (at * self.bits..(at + 1) * self.bits).fold(0, |word, at| word << 1 | bit(at));
            values.extend(places.map(|at| f64::from(word(at))));
        } else if self.predictor == Predictor::FloatingPoint {
            // All the most significant bytes come first.
            let word =
                |at| row[at..].iter().step_by(count).fold(0, |word, &byte| word << 8 | u64::from(byte));
            values.extend(places.map(|at| sample.value(word(at))));
        } else {
            let (mut word, adds) = (0u64, self.predictor == Predictor::Horizontal);
            values.extend(places.map(|at| {
                word = sample.word(&row[at * sample.bytes..]).wrapping_add(if adds { word } else { 0 });
                sample.value(word)
            }));
        }
    }
}
