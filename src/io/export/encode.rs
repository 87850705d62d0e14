//! The bytes of each kind of file.

use std::io::Cursor;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};

use super::format::{Container, Format, Sample};
use super::geotiff;
use super::sheet::{Place, Sheet};
use crate::base::{Error, Result};
use crate::io::heightmap::geo_keys::GeoKeys;
use crate::io::number::{self, Number};

pub fn encode(sheet: &Sheet, format: &Format, place: Place, system: &GeoKeys) -> Result<Vec<u8>> {
    let (stored, size @ [width, height]) = (sheet.stored(format), sheet.size);
    let shape = if format.is_column_major() { [height, width] } else { size };
    let raw = || format.sample.little_endian(&stored);
    Ok(match format.container {
        Container::Raw => raw(),
        Container::MuJoCo => [&height.to_le_bytes()[..], &width.to_le_bytes(), &raw()].concat(),
        Container::Npy => [npy_header(shape, format.sample), raw()].concat(),
        Container::Png if format.sample == Sample::U8 => {
            png(size, png::ColorType::Grayscale, png::BitDepth::Eight, &raw())?
        }
        Container::Png => {
            let pixels: Vec<_> = stored.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect();
            png(size, png::ColorType::Grayscale, png::BitDepth::Sixteen, &pixels)?
        }
        Container::Tiff => geotiff::encode(&stored, size, format, place, system)?,
        Container::Exr => exr(&stored, size)?,
        Container::Text(delimiter) => text(&stored, shape[0] as usize, delimiter),
    })
}

pub fn png(
    [width, height]: [u32; 2],
    colour: png::ColorType,
    depth: png::BitDepth,
    pixels: &[u8],
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels).and_then(|()| writer.finish()));
    written.map_err(|why| Error::because("the PNG cannot be written", why))?;
    Ok(bytes)
}

/// Red, green and blue all hold the height, because importers differ in which they read.
fn exr(stored: &[f32], size: [u32; 2]) -> Result<Vec<u8>> {
    let ([width, height], mut bytes) = (size.map(|side| side as usize), Cursor::new(Vec::new()));
    let channels = SpecificChannels::rgb(|Vec2(column, row): Vec2<usize>| {
        <(f32, f32, f32)>::from([stored[row * width + column]; 3])
    });
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    image
        .write()
        .non_parallel()
        .to_buffered(&mut bytes)
        .map_err(|why| Error::because("the EXR cannot be written", why))?;
    Ok(bytes.into_inner())
}

fn npy_header([width, height]: [u32; 2], sample: Sample) -> Vec<u8> {
    let kind = match sample {
        Sample::U8 => "|u1",
        Sample::U16 => "<u2",
        Sample::I16 => "<i2",
        Sample::F32 => "<f4",
    };
    number::npy_header(kind, height.into(), width as usize)
}

fn text(stored: &[f32], width: usize, delimiter: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, &value) in stored.iter().enumerate() {
        Number::Single(value).with_text(|text| bytes.extend(text.bytes()));
        bytes.push(if (index + 1) % width == 0 { b'\n' } else { delimiter });
    }
    bytes
}
