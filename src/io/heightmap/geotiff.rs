//! GeoTIFF's tags: where the raster lies and what its values mean.

use std::io::{Cursor, Read, Seek};

use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::HeightmapOptions;
use super::placement::Georeference;
use super::raster::{Grid, Meaning, Raster};
use super::system::System;
use super::tiff_pixels::{Pixels, Tiff, hidden_by, undecodable};
use crate::base::{Error, Result};
use crate::io::text::ungrouped_number;

/// The bit of a directory's subfile type that makes it the mask of another image.
const IS_MASK: u32 = 4;
/// More than the overviews of the largest grid.
const DIRECTORIES_TO_SEARCH: usize = 32;

const GDAL_METADATA: u16 = 42112;
/// Geo keys, each with the value that matters here.
const MODEL_IS_GEOGRAPHIC: [u16; 2] = [1024, 2];
const PIXEL_IS_POINT: [u16; 2] = [1025, 2];

pub fn is_one(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub fn meaning_of(bytes: &[u8]) -> Result<Meaning> {
    meaning(&mut Decoder::new(Cursor::new(bytes)).map_err(undecodable)?)
}

pub struct Header {
    pub size: [u64; 2],
    pub georeference: Option<Georeference>,
    pub system: System,
    pub is_picture: bool,
}

pub fn header(file: impl Read + Seek, options: &HeightmapOptions) -> Result<Header> {
    let mut tiff = Decoder::new(file).map_err(undecodable)?;
    let (width, height) = tiff.dimensions().map_err(undecodable)?;
    let colours = tiff.find_tag_unsigned::<u16>(Tag::PhotometricInterpretation).map_err(undecodable)?;
    Ok(Header {
        size: [width, height].map(u64::from),
        georeference: georeference_unless_replaced(&mut tiff, options)?,
        system: system_of(&mut tiff),
        is_picture: colours.is_some_and(|colours| colours > 1),
    })
}

pub fn system(file: impl Read + Seek) -> Option<System> {
    Some(system_of(&mut Decoder::new(file).ok()?))
}

fn system_of(tiff: &mut Decoder<impl Read + Seek>) -> System {
    let keys = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).ok().flatten().unwrap_or_default();
    System::of_geo_keys(&keys, &tiff.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default())
}

/// Reads the first band of the first image. Later images are overviews.
pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(undecodable)?;
    let pixels = Pixels::new(&mut tiff)?;
    let georeference = georeference_unless_replaced(&mut tiff, options)?;
    let meaning = Meaning { is_single: pixels.is_single(), ..meaning(&mut tiff)? };
    if options.nodata.or(meaning.nodata).is_none() && has_mask(&mut tiff) {
        return Err(hidden_by("a mask band"));
    }
    let mut raster = Raster::new(meaning, options)?;
    pixels.decode(bytes, &mut raster)?;
    raster.finish(pixels.size, georeference)
}

/// Damage to a later directory does no harm to the first image.
fn has_mask(tiff: &mut Tiff) -> bool {
    let mut next = tiff.image_ifd().directory().next();
    let subfile_types = std::iter::from_fn(|| {
        let directory = tiff.read_directory(next?).ok()?;
        next = directory.next();
        tiff.read_directory_tags(&directory).find_tag_unsigned::<u32>(Tag::NewSubfileType).ok()
    });
    subfile_types.take(DIRECTORIES_TO_SEARCH).flatten().any(|kind| kind & IS_MASK != 0)
}

fn meaning(tiff: &mut Tiff) -> Result<Meaning> {
    let mut text =
        |tag| tiff.find_tag(tag).and_then(|value| value.map(|value| value.into_string()).transpose());
    let nodata = text(Tag::GdalNodata).map_err(undecodable)?.filter(|text| !text.trim().is_empty());
    let metadata = text(Tag::from_u16_exhaustive(GDAL_METADATA)).map_err(undecodable)?.unwrap_or_default();
    // GDAL writes <Item name="SCALE" sample="0" role="scale">0.05</Item>.
    let item = |role: &str| {
        let items = metadata.split("<Item").filter_map(|item| item.split_once('>'));
        let mut matching = items.filter(|(attributes, _)| {
            attributes.contains(&format!("role=\"{role}\"")) && attributes.contains("sample=\"0\"")
        });
        matching.next().and_then(|(_, rest)| rest.split('<').next())
    };
    let number = |text: Option<&str>, name: &str| {
        text.map(|text| ungrouped_number(text.as_bytes()).map_err(|error| error.at(name))).transpose()
    };
    Ok(Meaning {
        scale: number(item("scale"), "the scale tag")?,
        offset: number(item("offset"), "the offset tag")?,
        nodata: number(nodata.as_deref(), "the nodata tag")?,
        is_single: false,
    })
}

fn georeference_unless_replaced(
    tiff: &mut Decoder<impl Read + Seek>,
    options: &HeightmapOptions,
) -> Result<Option<Georeference>> {
    match georeference(tiff) {
        // A VRT places its sources itself.
        Err(_) if (options.origin.is_some() && options.spacing.is_some()) || options.recoding.is_some() => {
            Ok(Some(Georeference { first: [0.0; 2], step: [1.0, -1.0], in_degrees: false }))
        }
        georeference => georeference,
    }
}

fn georeference(tiff: &mut Decoder<impl Read + Seek>) -> Result<Option<Georeference>> {
    let keys: Vec<u16> =
        tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(undecodable)?.unwrap_or_default();
    let has = |[key, value]: [u16; 2]| keys.chunks_exact(4).skip(1).any(|entry| entry == [key, 0, 1, value]);
    let mut doubles = |tag| {
        let values = tiff.find_tag(tag).and_then(|value| value.map(|value| value.into_f64_vec()).transpose());
        values.map(Option::unwrap_or_default).map_err(undecodable)
    };
    let (matrix, scale) = (doubles(Tag::ModelTransformationTag)?, doubles(Tag::ModelPixelScaleTag)?);
    let (corner, step) = match (&matrix[..], &scale[..], &doubles(Tag::ModelTiepointTag)?[..]) {
        (_, &[dx, dy, ..], &[column, row, _, x, y, ..]) => ([x - column * dx, y + row * dy], [dx, -dy]),
        (&[dx, 0.0, _, x, 0.0, dy, _, y, ..], ..) => ([x, y], [dx, dy]),
        ([], [], []) => return Ok(None),
        _ => {
            return Err(Error::input(
                "the raster is rotated or placed by control points; run: gdalwarp IN.tif OUT.tif",
            ));
        }
    };
    // Unless pixels are points, raster coordinate 0 is the first one's outer edge.
    let to_centre = if has(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
    let first = [0, 1].map(|k| corner[k] + to_centre * step[k]);
    Ok(Some(Georeference { first, step, in_degrees: has(MODEL_IS_GEOGRAPHIC) }))
}
