//! Writes a GeoTIFF in the reference system of the source.

use std::io::Cursor;

use tiff::encoder::colortype::{ColorType, Gray16, Gray32Float, GrayI16};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use super::format::{Format, Sample};
use super::sheet::Place;
use crate::base::{Error, Result};
use crate::io::heightmap::geo_keys::GeoKeys;
use crate::io::number::Number;

const GDAL_METADATA: u16 = 42112;

pub fn encode(
    stored: &[f32],
    size: [u32; 2],
    format: &Format,
    place: Place,
    system: &GeoKeys,
) -> Result<Vec<u8>> {
    let (tiff, values) = (Tiff { size, format, place, system }, stored.iter().copied());
    let bytes = match format.sample {
        Sample::U8 | Sample::U16 => {
            tiff.encode::<Gray16>(&values.map(|value| value as u16).collect::<Vec<_>>())
        }
        Sample::I16 => tiff.encode::<GrayI16>(&values.map(|value| value as i16).collect::<Vec<_>>()),
        Sample::F32 => tiff.encode::<Gray32Float>(stored),
    };
    bytes.map_err(|why| Error::because("the TIFF cannot be written", why))
}

#[derive(Clone, Copy)]
struct Tiff<'a> {
    size: [u32; 2],
    format: &'a Format,
    place: Place,
    system: &'a GeoKeys,
}

impl Tiff<'_> {
    fn encode<C: ColorType>(&self, samples: &[C::Inner]) -> tiff::TiffResult<Vec<u8>>
    where
        [C::Inner]: TiffValue,
    {
        let (Self { size: [width, height], format, place, system }, mut bytes) =
            (*self, Cursor::new(Vec::new()));
        let mut encoder = TiffEncoder::new(&mut bytes)?;
        let mut image = encoder.new_image::<C>(width, height)?;
        let tags = image.encoder();

        // Unless pixels are points, raster coordinate 0 is the first one's outer edge.
        let to_centre = if system.pixels_are_points() { 0.0 } else { 0.5 };
        let ([x, y], [dx, dy]) = ([0, 1].map(|k| place.origin[k] - to_centre * place.step[k]), place.step);
        if dy < 0.0 {
            tags.write_tag(Tag::ModelPixelScaleTag, &[dx, -dy, 0.0][..])?;
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
        } else {
            let matrix = [[dx, 0.0, 0.0, x], [0.0, dy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
            tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened())?;
        }
        if !system.directory.is_empty() {
            tags.write_tag(Tag::GeoKeyDirectoryTag, &system.directory[..])?;
        }
        if !system.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &system.doubles[..])?;
        }
        if !system.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, system.text.as_str())?;
        }

        if let Some(nodata) = format.nodata.or((format.sample == Sample::F32).then_some(f32::NAN)) {
            tags.write_tag(Tag::GdalNodata, Number::Double(nodata.into()).to_string().as_str())?;
        }
        if format.levels.is_some() || format.unit.is_some() {
            let item = |role: &str, value: f64| {
                format!("<Item name=\"{}\" sample=\"0\" role=\"{role}\">{value}</Item>", role.to_uppercase())
            };
            let [scale, offset] = format.scale_and_offset();
            let metadata =
                format!("<GDALMetadata>{}{}</GDALMetadata>", item("scale", scale), item("offset", offset));
            tags.write_tag(Tag::from_u16_exhaustive(GDAL_METADATA), metadata.as_str())?;
        }
        image.write_data(samples)?;
        Ok(bytes.into_inner())
    }
}
