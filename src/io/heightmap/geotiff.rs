//! GeoTIFF's tags: where the raster lies and what its values mean.

use std::io::{Cursor, Read, Seek};

use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::colour::not_for_this;
use super::geo_keys::GeoKeys;
use super::georeference::{Claim, Georeference, by_control_points};
use super::picture::Picture;
use super::raster::{self, Grid, Meaning, Raster};
use super::tiff_pixels::{Pixels, undecodable};
use super::units::{Units, length_named};
use super::{HeightmapOptions, tiff_mask};
use crate::base::{Count, Error, Result, memory};
use crate::io::sample::{Kind, SampleType};
use crate::io::text::ungrouped_number;

const GDAL_METADATA: u16 = 42112;
const RPC_COEFFICIENTS: u16 = 50844;

pub fn is_one(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

/// All but the pixels.
pub struct Header {
    pub size: [u64; 2],
    pub claim: Claim,
    pub meaning: Meaning,
    pub keys: GeoKeys,
    pub is_picture: bool,
}

impl Header {
    pub fn read(file: impl Read + Seek) -> Result<Self> {
        Self::of(&mut Decoder::new(file).map_err(undecodable)?)
    }

    fn of(tiff: &mut Decoder<impl Read + Seek>) -> Result<Self> {
        let (width, height) = tiff.dimensions().map_err(undecodable)?;
        let colours = tiff.find_tag_unsigned::<u16>(Tag::PhotometricInterpretation).map_err(undecodable)?;
        let keys = GeoKeys::of(tiff);
        let mut find = |tag| tiff.find_tag(tag).map_err(undecodable);
        let doubles =
            |value: Option<Value>| value.map_or(Ok(Vec::new()), Value::into_f64_vec).map_err(undecodable);
        let text =
            |value: Option<Value>| value.map_or(Ok(String::new()), Value::into_string).map_err(undecodable);
        let ties = Ties {
            matrix: doubles(find(Tag::ModelTransformationTag)?)?,
            scale: doubles(find(Tag::ModelPixelScaleTag)?)?,
            points: doubles(find(Tag::ModelTiepointTag)?)?,
            has_rpc: matches!(find(Tag::from_u16_exhaustive(RPC_COEFFICIENTS)), Ok(Some(_))),
        };
        let (nodata, metadata) =
            (text(find(Tag::GdalNodata)?)?, text(find(Tag::from_u16_exhaustive(GDAL_METADATA))?)?);

        let number = |text: Option<&str>, name: &str| {
            text.map(|text| ungrouped_number(text.as_bytes()).map_err(|error| error.at(name))).transpose()
        };
        let own = [
            number(item(&metadata, "scale"), "the scale tag")?,
            number(item(&metadata, "offset"), "the offset tag")?,
        ];
        let of_ties = ties.scale_and_offset().filter(|_| own == [None; 2] && keys.has_vertical_system());
        let [scale, offset] = of_ties.map_or(own, |both| both.map(Some));
        let nodata = number(Some(nodata.trim()).filter(|text| !text.is_empty()), "the nodata tag")?;
        let of_band = Units { up: item(&metadata, "unittype").and_then(length_named), ..Units::default() };
        Ok(Self {
            size: [width, height].map(u64::from),
            claim: Claim {
                georeference: ties.georeference(&keys),
                units: of_band.or(keys.units()),
                is_tiff: true,
            },
            meaning: Meaning { scale, offset, nodata, is_single: false, is_tiff: true },
            keys,
            is_picture: colours.is_some_and(|colours| colours > 1),
        })
    }
}

/// Of the first band. GDAL writes `<Item name="SCALE" sample="0" role="scale">0.05</Item>`.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let mut items = metadata.split("<Item").filter_map(|item| item.split_once('>'));
    let is_it = |attributes: &str| {
        attributes.contains(&format!("role=\"{role}\"")) && attributes.contains("sample=\"0\"")
    };
    items.find(|(attributes, _)| is_it(attributes))?.1.split('<').next()
}

/// The tags that tie pixels to the map.
struct Ties {
    matrix: Vec<f64>,
    scale: Vec<f64>,
    points: Vec<f64>,
    has_rpc: bool,
}

impl Ties {
    fn georeference(&self, keys: &GeoKeys) -> Result<Option<Georeference>> {
        let numbers = match (&self.matrix[..], &self.scale[..], &self.points[..]) {
            // GDAL takes a negative scale for a slip.
            (_, &[dx, dy, ..], &[column, row, _, x, y, ..]) if dx != 0.0 && dy != 0.0 => {
                [x - column * dx, dx, 0.0, y + row * dy.abs(), 0.0, -dy.abs()]
            }
            (&[dx, x_per_row, _, x, y_per_column, dy, _, y, ..], ..) => {
                [x, dx, x_per_row, y, y_per_column, dy]
            }
            (.., []) if !self.has_rpc => return Ok(None),
            _ => return Err(by_control_points()),
        };
        let of_areas = Georeference::of_gdal(numbers);
        Ok(Some(if keys.pixels_are_points() {
            Georeference { first: [numbers[0], numbers[3]], ..of_areas }
        } else {
            of_areas
        }))
    }

    /// Their third dimension.
    fn scale_and_offset(&self) -> Option<[f64; 2]> {
        let scale = *self.scale.get(2).filter(|&&scale| scale != 0.0)?;
        Some([scale, self.points.get(5)? - self.points[2] * scale])
    }
}

/// Reads the first band of the first image, or its colours. Later images are overviews and masks.
pub fn read(bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(undecodable)?;
    let (pixels, header) = (Pixels::new(&mut tiff, None)?, Header::of(&mut tiff)?);
    pixels.check_claim(bytes)?;
    let is_colour = pixels.is_colour || (options.encoding.is_some() && pixels.bands >= 3);
    let meaning = Meaning { is_single: pixels.is_single(), ..header.meaning };
    // GDAL has a colour missing only where all its bands are.
    let mut raster =
        Raster::new(Meaning { nodata: meaning.nodata.filter(|_| !is_colour), ..meaning }, options)?;
    raster.reserve(raster::sample_count(pixels.size)?)?;
    if is_colour && options.recoding.is_none() {
        pour_colours(bytes, &pixels, meaning.nodata, &mut raster, options)?;
    } else if options.encoding.is_some() {
        return Err(not_for_this());
    } else {
        pixels.decode(
            bytes,
            &Vec::from_iter([0].into_iter().chain(pixels.alpha)),
            raster.background(),
            |row| {
                if let [values, alpha] = row {
                    values
                        .iter_mut()
                        .zip(alpha)
                        .filter(|(_, alpha)| **alpha == 0.0)
                        .for_each(|(value, _)| *value = f64::NAN);
                }
                raster.extend(row[0].iter().copied())
            },
        )?;
    }
    if let Some(mask) = tiff_mask::within(&mut tiff)? {
        tiff_mask::apply(&mask, bytes, raster.heights(), pixels.size)?;
    }
    raster.finish(pixels.size, header.claim)
}

fn pour_colours(
    bytes: &[u8],
    pixels: &Pixels,
    nodata: Option<f64>,
    raster: &mut Raster,
    options: &HeightmapOptions,
) -> Result<()> {
    let sample = SampleType { big_endian: false, ..pixels.sample };
    if sample.kind != Kind::Unsigned || sample.bytes > 2 {
        return Err(Error::input(
            "it is a colour picture of over 16 bits; if its first band holds the heights, run: gdal_translate -b 1 IN.tif OUT.tif",
        ));
    }
    let (count, mut rgba) = (raster::sample_count(pixels.size)?, Vec::new());
    memory::reserve(
        &mut rgba,
        count.saturating_mul(4 * sample.bytes),
        format_args!("{} pixels", Count(count)),
    )?;
    pixels.decode(bytes, &Vec::from_iter((0..3).chain(pixels.alpha)), 0.0, |row| {
        for column in 0..row[0].len() {
            let [red, green, blue] = [0, 1, 2].map(|k| row[k][column]);
            let is_missing = red.is_nan() || [red, green, blue].map(Some) == [nodata; 3];
            let alpha = if is_missing { 0.0 } else { row.get(3).map_or(1.0, |alpha| alpha[column]) };
            [red, green, blue, alpha]
                .iter()
                .for_each(|&value| rgba.extend(&(value as u16).to_le_bytes()[..sample.bytes]));
        }
        Ok(())
    })?;
    Picture { pixels: &rgba, channels: 4, sample, stretch: 1.0 }.pour(raster, options)
}
