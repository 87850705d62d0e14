//! What a VRT makes of the values that its sources store.

/// A missing sample that hides the sources before its own. Any other NaN lets them show.
pub const OPAQUE_HOLE: f32 = f32::from_bits(0x7fc0_0001);

/// It takes the place of all that a file says of its values, and of its order of rows.
#[derive(Clone, Debug, Default)]
pub struct Recoding {
    /// From the innermost VRT outwards.
    pub steps: Vec<Step>,
    pub nodata: Option<f64>,
    pub scale: f64,
    pub offset: f64,
}

/// From a source into a band.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The value that is not copied.
    pub transparent: Option<f64>,
    /// What is known to lie under it, if anything is.
    pub backdrop: Option<f64>,
    pub ratio: f64,
    pub offset: f64,
    pub band: BandType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BandType {
    /// With its least and its greatest value.
    Integer([f64; 2]),
    Single,
    Double,
}

impl BandType {
    /// GDAL scales values for such a band in f32, which decides those that fall halfway between two integers.
    fn is_narrow(self) -> bool {
        matches!(self, Self::Single | Self::Integer([_, ..=65535.0]))
    }
}

fn single(value: f64) -> f64 {
    (value as f32).into()
}

impl Recoding {
    pub fn height(&self, mut value: f64) -> f32 {
        for step in &self.steps {
            value = match (step.transparent.is_some_and(|mark| is_marked(value, mark)), step.backdrop) {
                (true, None) => return f32::NAN,
                (true, Some(backdrop)) => backdrop,
                (false, _) if step.band.is_narrow() => single(single(value) * step.ratio + step.offset),
                (false, _) => value * step.ratio + step.offset,
            };
            value = match step.band {
                BandType::Integer([least, most]) => value.round().clamp(least, most),
                BandType::Single => single(value),
                BandType::Double => value,
            };
        }
        match value.is_nan() || self.nodata.is_some_and(|mark| is_marked(value, mark)) {
            true => OPAQUE_HOLE,
            false => (value * self.scale + self.offset) as f32,
        }
    }
}

/// A mark is written in decimal, and may stand for an f32.
pub fn is_marked(value: f64, mark: f64) -> bool {
    let is_single = || f64::from(value as f32) == value && value as f32 == mark as f32;
    value == mark
        || (value.is_nan() && mark.is_nan())
        || is_single()
        || super::raster::are_largest(value, mark)
}
