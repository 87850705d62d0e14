//! Writes a GeoTIFF in the reference system of the source.

use std::io::Cursor;
use std::path::Path;

use tiff::decoder::Decoder;
use tiff::encoder::colortype::{ColorType, Gray16, Gray32Float, GrayI16};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use super::format::{Format, Sample};
use super::sheet::Place;
use crate::base::{Error, Result};
use crate::io::file;
use crate::io::number::Number;

const GDAL_METADATA: u16 = 42112;
/// Entries of the key directory: a key, where its value is, a count, and the value.
const PIXEL_IS_POINT: [u16; 4] = [1025, 0, 1, 2];
const MODEL_IS_GEOGRAPHIC: [u16; 4] = [1024, 0, 1, 2];
const WGS_84: [u16; 4] = [2048, 0, 1, 4326];

/// GeoTIFF's three tags of keys, which are passed on as they came.
#[derive(Clone, Debug, Default)]
pub struct ReferenceSystem {
    keys: Vec<u16>,
    doubles: Vec<f64>,
    text: String,
}

/// What a source file says of its reference system.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    system: Option<ReferenceSystem>,
    is_srtm: bool,
}

impl Provenance {
    pub fn of(bytes: &[u8], name: &Path) -> Self {
        let is_tiff = matches!(file::signature(bytes, name), [b'I', b'I', ..] | [b'M', b'M', ..]);
        let system = is_tiff.then(|| ReferenceSystem::of_tiff(&file::content(bytes, name).ok()?)).flatten();
        Self { system, is_srtm: file::plain_name(name).ends_with(".hgt") }
    }

    pub fn system(&self, in_degrees: bool) -> ReferenceSystem {
        // Options may have moved a raster in degrees to other units.
        if let Some(own) = self.system.as_ref().filter(|own| own.has(MODEL_IS_GEOGRAPHIC) == in_degrees) {
            return own.clone();
        }
        let keys = match (in_degrees, self.is_srtm) {
            (true, true) => [[1, 1, 0, 3], MODEL_IS_GEOGRAPHIC, PIXEL_IS_POINT, WGS_84].concat(),
            (true, false) => [[1, 1, 0, 1], MODEL_IS_GEOGRAPHIC].concat(),
            (false, _) => Vec::new(),
        };
        ReferenceSystem { keys, ..ReferenceSystem::default() }
    }
}

impl ReferenceSystem {
    fn of_tiff(bytes: &[u8]) -> Option<Self> {
        let mut tiff = Decoder::new(Cursor::new(bytes)).ok()?;
        let text = tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
        Some(Self {
            keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).ok()??,
            doubles: tiff.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default(),
            // The keys count bytes, and the encoder takes only ASCII.
            text: text.bytes().map(|byte| if matches!(byte, 1..128) { byte.into() } else { '?' }).collect(),
        })
    }

    fn has(&self, key: [u16; 4]) -> bool {
        self.keys.chunks_exact(4).skip(1).any(|entry| entry == key)
    }
}

pub fn encode(
    stored: &[f32],
    size: [u32; 2],
    format: &Format,
    place: Place,
    system: &ReferenceSystem,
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
    system: &'a ReferenceSystem,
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
        let to_centre = if system.has(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        let ([x, y], [dx, dy]) = ([0, 1].map(|k| place.origin[k] - to_centre * place.step[k]), place.step);
        if dy < 0.0 {
            tags.write_tag(Tag::ModelPixelScaleTag, &[dx, -dy, 0.0][..])?;
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
        } else {
            let matrix = [[dx, 0.0, 0.0, x], [0.0, dy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
            tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened())?;
        }
        if !system.keys.is_empty() {
            tags.write_tag(Tag::GeoKeyDirectoryTag, &system.keys[..])?;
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
        if format.levels.is_some() {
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
