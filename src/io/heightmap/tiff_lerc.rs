//! A strip or tile in LERC, which gives numbers and a mask instead of bytes.

use std::io::Read;

use lerc::{Image, SampleData};

/// The tag that says whether deflate or ZSTD comes on top.
pub const PARAMETERS: u16 = 50674;

pub struct Blob(Image);

impl Blob {
    /// It must have `width` columns and from `rows[0]` to `rows[1]` rows, in at most `bands` bands.
    pub fn decode(
        stored: &[u8],
        on_top: u64,
        width: usize,
        rows: [usize; 2],
        bands: usize,
    ) -> Result<Self, String> {
        let undecodable = |why: &dyn std::fmt::Display| format!("cannot be decompressed: {why}");
        // At its worst LERC stores every sample as it is, with a mask.
        let most = (width as u64 * rows[1] as u64).saturating_mul(10 * bands as u64).saturating_add(1 << 16);
        let decoder: Box<dyn Read> = match on_top {
            0 => Box::new(stored),
            1 => Box::new(flate2::read::ZlibDecoder::new(stored)),
            _ => Box::new(ruzstd::decoding::StreamingDecoder::new(stored).map_err(|why| undecodable(&why))?),
        };
        let mut blob = Vec::new();
        decoder.take(most).read_to_end(&mut blob).map_err(|why| undecodable(&why))?;

        let fits = |[columns, height, depth, planes]: [u32; 4]| {
            let layers = u64::from(depth) * u64::from(planes);
            columns as usize == width
                && (rows[0]..=rows[1]).contains(&(height as usize))
                && (1..=bands as u64).contains(&layers)
        };
        let claim = lerc::decode_info(&blob).map_err(|why| undecodable(&why))?;
        // Only the second version is used in TIFF.
        if !blob.starts_with(b"Lerc2 ") || !fits([claim.width, claim.height, claim.depth, claim.bands]) {
            return Err(format!(
                "holds {} x {} pixels of LERC, which do not fit it",
                claim.width, claim.height
            ));
        }
        lerc::decode(&blob).map(Self).map_err(|why| undecodable(&why))
    }

    /// A pixel that the mask hides is NaN. An alpha band is stored as nothing but that mask.
    pub fn append_row(&self, band: usize, row: usize, values: &mut Vec<f64>) {
        let Image { width, height, depth, bands, valid_masks, data, .. } = &self.0;
        let [width, height, depth, planes] = [width, height, depth, bands].map(|&count| count as usize);
        let (plane, is_stored) = (band / depth, band < depth * planes);
        let mask = valid_masks.get(plane).or(valid_masks.first());
        let value = |pixel: usize| {
            let at = (plane * width * height + pixel) * depth + band % depth;
            match data {
                _ if mask.is_some_and(|mask| !mask.is_valid(pixel)) => None,
                _ if !is_stored => Some(1.0),
                SampleData::I8(all) => all.get(at).map(|&value| value.into()),
                SampleData::U8(all) => all.get(at).map(|&value| value.into()),
                SampleData::I16(all) => all.get(at).map(|&value| value.into()),
                SampleData::U16(all) => all.get(at).map(|&value| value.into()),
                SampleData::I32(all) => all.get(at).map(|&value| value.into()),
                SampleData::U32(all) => all.get(at).map(|&value| value.into()),
                SampleData::F32(all) => all.get(at).map(|&value| value.into()),
                SampleData::F64(all) => all.get(at).copied(),
            }
        };
        values.extend((row * width..(row + 1) * width).map(|pixel| value(pixel).unwrap_or(f64::NAN)));
    }
}
