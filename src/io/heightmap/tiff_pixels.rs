//! A TIFF's strips or tiles.
//!
//! The tiff crate reads the tags but not these: it rejects some valid LZW tiles and all sparse ones, and inverts
//! values that are marked white-is-zero.

use std::io::Read;

use tiff::tags::{ByteOrder, Tag};

use super::geotiff::{Tiff, damaged};
use super::raster::Raster;
use crate::error::{Error, Result};
use crate::field::Heightfield;
use crate::io::sample::{Kind, SampleType};

const CONVERT: &str = "convert it with: gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE IN.tif OUT.tif";

#[derive(Clone, Copy)]
enum Codec {
    None,
    Lzw,
    Deflate,
    PackBits,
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
        let (width, height) = tiff.dimensions().map_err(damaged)?;
        let size = [width, height].map(u64::from);
        Heightfield::sample_count(size)?;
        let big_endian = tiff.byte_order() == ByteOrder::BigEndian;
        let mut list =
            |tag| tiff.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(damaged);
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
        let codec = codec(tag(Tag::Compression, 1)?).map_err(|why| unsupported(&why))?;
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
            let how = "gdalwarp -ot Float32 -dstnodata -32768 IN.tif OUT.vrt && gdal_translate -b 1 OUT.vrt OUT.tif";
            return Err(Error::input(format!(
                "an alpha band is not supported; turn it into nodata with: {how}"
            )));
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
        let ([width, height], [chunk_width, chunk_height]) =
            (self.size.map(|side| side as usize), self.chunk);
        let (across, row_bytes) =
            (width.div_ceil(chunk_width), chunk_width * self.interleaved * self.sample.bytes);
        let mut values = Vec::new();
        for (band, top) in (0..height).step_by(chunk_height).enumerate() {
            let rows = chunk_height.min(height - top);
            let chunks = (band * across..(band + 1) * across).map(|index| {
                let bytes = self.decompress(file, index, rows.saturating_mul(row_bytes));
                bytes.map_err(|why| damaged(format_args!("strip or tile {index} {why}")))
            });
            let mut chunks = chunks.collect::<Result<Vec<_>>>()?;
            for row in 0..rows {
                values.clear();
                for chunk in &mut chunks {
                    match chunk {
                        Some(bytes) => {
                            self.undo_predictor(&mut bytes[row * row_bytes..][..row_bytes], &mut values)
                        }
                        None => values.extend(std::iter::repeat_n(raster.background(), chunk_width)),
                    }
                }
                raster.extend(values[..width].iter().copied())?;
            }
        }
        Ok(())
    }

    /// The first `wanted` bytes of a chunk, or `None` for one that a sparse file leaves out.
    fn decompress(&self, file: &[u8], index: usize, wanted: usize) -> Result<Option<Vec<u8>>, String> {
        let &(offset, length) = self.places.get(index).ok_or("is not listed")?;
        if length == 0 {
            return Ok(None);
        }
        let stored = file.get(offset as usize..offset.saturating_add(length) as usize);
        let (stored, mut bytes) = (stored.ok_or("lies beyond the end of the file")?, Vec::new());
        let undecodable = |why: &dyn std::fmt::Display| format!("cannot be decompressed: {why}");
        match self.codec {
            Codec::None => bytes.extend(stored),
            Codec::Lzw => lzw(stored, wanted, &mut bytes).map_err(|why| undecodable(&why))?,
            Codec::PackBits => pack_bits(stored, wanted, &mut bytes),
            Codec::Deflate => {
                // One byte more makes the decoder reach its checksum.
                let mut decoder =
                    flate2::read::ZlibDecoder::new(stored).take((wanted as u64).saturating_add(1));
                decoder.read_to_end(&mut bytes).map_err(|why| undecodable(&why))?;
            }
        }
        if bytes.len() < wanted {
            Err(format!("has {} of its {wanted} bytes", bytes.len()))
        } else {
            Ok(Some(bytes))
        }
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

fn codec(number: usize) -> Result<Codec, String> {
    let name = match number {
        1 => return Ok(Codec::None),
        5 => return Ok(Codec::Lzw),
        8 | 32946 => return Ok(Codec::Deflate),
        32773 => return Ok(Codec::PackBits),
        6 | 7 => "JPEG",
        34887 => "LERC",
        34925 => "LZMA",
        50000 => "ZSTD",
        50001 => "WebP",
        50002 | 52546 => "JPEG XL",
        _ => &format!("number {number}"),
    };
    Err(format!("{name} compression is not supported"))
}

fn lzw(mut stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) -> Result<(), weezl::LzwError> {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut block = vec![0; wanted.min(1 << 16)];
    while bytes.len() < wanted {
        let step = decoder.decode_bytes(stored, &mut block);
        stored = &stored[step.consumed_in..];
        bytes.extend(&block[..step.consumed_out]);
        if bytes.len() >= wanted || !matches!(step.status?, weezl::LzwStatus::Ok) {
            break;
        }
    }
    Ok(())
}

fn pack_bits(mut stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) {
    while bytes.len() < wanted
        && let [header, rest @ ..] = stored
    {
        let (taken, repeats) = match usize::from(*header) {
            literal @ ..128 => (literal + 1, 1),
            128 => (0, 0),
            run => (1, 257 - run),
        };
        let piece;
        (piece, stored) = rest.split_at(taken.min(rest.len()));
        (0..repeats).for_each(|_| bytes.extend(piece));
    }
}
