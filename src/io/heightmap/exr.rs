//! OpenEXR.

use std::collections::HashSet;
use std::io::Cursor;

use exr::block::{BlockIndex, UncompressedBlock};
use exr::math::Vec2;
use exr::meta::attribute;
use exr::meta::header::Header;

use super::HeightmapOptions;
use super::georeference::Claim;
use super::raster::{self, Grid, Meaning, Raster};
use crate::base::{Count, Error, Result, memory};
use crate::ground::Heightfield;
use crate::io::sample::{Kind, SampleType};

pub const MAGIC: &[u8] = b"\x76\x2f\x31\x01";

/// More than deflate, the best of its lossless codecs, can shrink data by.
const BEST_COMPRESSION: u64 = 4096;
/// The exr crate allocates a tile or a band of lines, several times over, before it looks at the data.
const MAX_BLOCK_BYTES: u128 = 128 << 20;

/// Of several channels, the first of these holds the heights.
const CHANNELS: [&str; 4] = ["height", "y", "r", "z"];

/// Reads one channel of the first layer, at its full resolution, a block at a time.
pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let reader = exr::block::read(Cursor::new(bytes), true).map_err(unreadable)?;
    let meta = reader.meta_data().clone();
    meta.headers.iter().try_for_each(|header| check_claim(header, bytes))?;
    let flat = meta.headers.iter().enumerate().find(|(_, header)| !header.deep);
    let (layer, header) =
        flat.ok_or_else(|| Error::input("it holds only deep data, which is no heightmap"))?;
    let (Vec2(width, height), (channel, sample)) = (header.layer_size, heights_channel(header)?);
    let size = [width as u64, height as u64];
    let count = Heightfield::sample_count(size)?;

    let mut raster = Raster::new(Meaning { is_single: true, ..Meaning::default() }, options)?;
    raster.reserve(count)?;
    let mut stored = memory::zeroed::<f32>(count, format_args!("{} pixels", Count(count)))?;
    let is_wanted = |block: BlockIndex| block.layer == layer && block.level == Vec2(0, 0);
    let mut seen = HashSet::new();
    for chunk in reader.filter_chunks(true, |_, _, block| is_wanted(block)).map_err(unreadable)? {
        let block = chunk.and_then(|chunk| UncompressedBlock::decompress_chunk(chunk, &meta, true));
        let block = block.map_err(unreadable)?;
        // The block that it stands in for would be left at zero.
        if !is_wanted(block.index) || !seen.insert(block.index) {
            return Err(Error::input("the EXR is damaged: a block of pixels is out of its place"));
        }
        for line in block.lines(&header.channels).filter(|line| line.location.channel == channel) {
            let Vec2(column, row) = line.location.position;
            let values = line.value.chunks_exact(sample.bytes).map(|bytes| sample.read(bytes) as f32);
            stored[row * width + column..].iter_mut().zip(values).for_each(|(place, value)| *place = value);
        }
    }
    raster.extend(stored.into_iter().map(f64::from))?;
    raster.finish(size, Claim::none())
}

fn check_claim(header: &Header, file: &[u8]) -> Result<()> {
    let (Vec2(width, height), Vec2(columns, rows)) = (header.layer_size, header.max_block_pixel_size());
    let bytes = |width: usize, height: usize| {
        width as u128 * height as u128 * header.channels.bytes_per_pixel as u128
    };
    if bytes(width, height) > u128::from(BEST_COMPRESSION) * file.len() as u128 {
        Err(raster::too_short(file, [width as u64, height as u64]))
    } else if bytes(columns, rows) > MAX_BLOCK_BYTES {
        Err(Error::too_large(format!(
            "its blocks of {columns} x {rows} pixels are over the limit of {} MiB; save it in smaller tiles",
            MAX_BLOCK_BYTES >> 20
        )))
    } else {
        Ok(())
    }
}

/// Its place, and its samples as a decompressed block holds them.
fn heights_channel(header: &Header) -> Result<(usize, SampleType)> {
    let names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let find = |wanted: &&str| {
        names
            .iter()
            .position(|name| name.rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    };
    let chosen = CHANNELS.iter().find_map(find).or((names.len() == 1).then_some(0)).ok_or_else(|| {
        Error::input(format!("its channels are {names:?}, and none is called height, Y, R or Z"))
    })?;
    let stored = header.channels.list[chosen].sample_type;
    let kind = if stored == attribute::SampleType::U32 { Kind::Unsigned } else { Kind::Float };
    Ok((chosen, SampleType::new(kind, 8 * stored.bytes_per_sample(), cfg!(target_endian = "big"))?))
}

fn unreadable(error: exr::error::Error) -> Error {
    let message = match &error {
        exr::error::Error::NotSupported(what) => format!(
            "the EXR cannot be read ({what}); convert it with: gdal_translate -b 1 -ot Float32 IN.exr OUT.tif"
        ),
        why => format!("the EXR is damaged: {why}"),
    };
    Error::input(message).with_source(error)
}
