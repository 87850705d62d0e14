//! From stored values and what the file says about them to a heightfield. Every format ends here.

use super::beside::Role;
use super::georeference::{Claim, rotated};
use super::placement::Placement;
use super::{HeightmapOptions, aux_xml, tiff_mask};
use crate::base::{Count, Error, MAX_MAGNITUDE, Result, memory};
use crate::ground::{Diagonals, Heightfield};
use crate::io::notes::Notes;

/// What a file says that its stored values mean.
#[derive(Clone, Copy, Default)]
pub struct Meaning {
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub nodata: Option<f64>,
    /// Whether they are f32, so that a nodata mark written in decimal has to be rounded to match.
    pub is_single: bool,
    /// GDAL lets an `.aux.xml` win over a TIFF, and only fill the gaps of other formats.
    pub is_tiff: bool,
}

impl Meaning {
    pub fn with_companions(self, options: &HeightmapOptions) -> Result<Self> {
        let aux = options.ask(Role::AuxXml, aux_xml::meaning)?.unwrap_or_default();
        let [first, second] = if self.is_tiff { [aux, self] } else { [self, aux] };
        let pair = if first.scale.or(first.offset).is_some() { first } else { second };
        Ok(Self { scale: pair.scale, offset: pair.offset, nodata: first.nodata.or(second.nodata), ..self })
    }
}

/// Heights in their final order, and their place.
pub struct Grid {
    pub heights: Vec<f32>,
    pub placement: Placement,
    pub diagonals: Diagonals,
    pub notes: Notes,
}

impl Grid {
    pub fn into_field(self) -> Result<Heightfield> {
        if self.placement.rotated.is_some() {
            return Err(rotated());
        }
        let Self { heights, placement: Placement { size, spacing, anchor, .. }, diagonals, .. } = self;
        let is_huge = heights.iter().any(|height| height.abs() > MAX_MAGNITUDE);
        let hint = |error: Error| if is_huge { error.then(" (").option("nodata").then(")") } else { error };
        Heightfield::new(heights, size)
            .map_err(hint)?
            .with_diagonals(diagonals)
            .with_placement(spacing, anchor)
    }
}

/// As for a heightfield, except that the last tile of a mosaic may be one sample wide.
pub fn sample_count(size: [u64; 2]) -> Result<usize> {
    let widened = if size.contains(&0) { size } else { size.map(|side| side.max(2)) };
    Heightfield::sample_count(widened).map(|_| (size[0] * size[1]) as usize)
}

/// Tools write the largest f32 with as few as two digits, or put the largest f64 in its place. No height is near.
pub fn are_largest(value: f64, mark: f64) -> bool {
    value.abs() > 1e38 && mark.abs() > 1e38 && (value > 0.0) == (mark > 0.0)
}

/// For a file that claims more pixels than its bytes could be decompressed to.
pub fn too_short(file: &[u8], [width, height]: [u64; 2]) -> Error {
    Error::input(format!("{} bytes cannot hold {width} x {height} pixels", Count(file.len())))
}

/// Heights in stored order.
pub struct Raster<'a> {
    options: &'a HeightmapOptions,
    heights: Vec<f32>,
    scale: f64,
    offset: f64,
    nodata: f64,
    background: f64,
    is_single: bool,
}

impl<'a> Raster<'a> {
    pub fn new(meaning: Meaning, options: &'a HeightmapOptions) -> Result<Self> {
        let meaning = meaning.with_companions(options)?;
        let scale = options.height_scale.or(meaning.scale).unwrap_or(1.0);
        let offset = options.height_offset.or(meaning.offset).unwrap_or(0.0);
        if !(scale.is_finite() && offset.is_finite()) {
            return Err(Error::input(format!("the height scale {scale} and offset {offset} must be finite")));
        }
        let nodata = options.nodata.or(meaning.nodata).unwrap_or(f64::NAN);
        Ok(Self {
            options,
            heights: Vec::new(),
            scale,
            offset,
            nodata,
            background: meaning.nodata.unwrap_or(0.0),
            is_single: meaning.is_single,
        })
    }

    pub fn len(&self) -> usize {
        self.heights.len()
    }

    pub fn heights(&mut self) -> &mut [f32] {
        &mut self.heights
    }

    /// Fails before any work is done. The memory is not touched until samples arrive.
    pub fn reserve(&mut self, samples: usize) -> Result<()> {
        memory::reserve(&mut self.heights, samples, format_args!("{} samples", Count(samples)))
    }

    pub fn extend(&mut self, stored: impl ExactSizeIterator<Item = f64>) -> Result<()> {
        let total = self.heights.len() + stored.len();
        if total > Heightfield::MAX_SAMPLES as usize {
            return Err(Error::too_large(format!("it has over {} samples", Count(Heightfield::MAX_SAMPLES))));
        }
        let no_memory = |_| memory::none_for(format_args!("{} samples", Count(total)));
        self.heights.try_reserve(stored.len()).map_err(no_memory)?;
        if let Some(recoding) = &self.options.recoding {
            self.heights.extend(stored.map(|value| recoding.height(value)));
            return Ok(());
        }
        for value in stored {
            let height = if self.is_nodata(value) { f64::NAN } else { value * self.scale + self.offset };
            self.heights.push(height as f32);
        }
        Ok(())
    }

    /// The stored value of samples that a sparse file leaves out, as GDAL reads them.
    pub fn background(&self) -> f64 {
        self.background
    }

    fn is_nodata(&self, value: f64) -> bool {
        // GDAL's tolerance.
        let is_close = |a: f32, b: f32| (a - b).abs() < 2.0 * f32::EPSILON * (a + b).abs();
        value == self.nodata
            || (self.is_single
                && (value as f32 == self.nodata as f32 || is_close(value as f32, self.nodata as f32)))
            || are_largest(value, self.nodata)
    }

    pub fn finish(mut self, size: [u64; 2], claim: Claim) -> Result<Grid> {
        let mut placement = Placement::new(size, claim, self.options)?;
        self.options
            .ask(Role::Mask, |mask| tiff_mask::apply_file(mask, &mut self.heights, size).map(Some))?;
        flip(&mut self.heights, placement.size[0] as usize, placement.reversed);
        if self.options.transpose {
            self.transpose(size[0]);
            placement.size.reverse();
        }
        flip(&mut self.heights, placement.size[0] as usize, self.options.flip);
        let (diagonals, notes) = (self.options.diagonals.unwrap_or_default(), self.options.notes.clone());
        Ok(Grid { heights: self.heights, placement, diagonals, notes })
    }

    /// Swaps rows, which are `width` long, and columns.
    pub fn transpose(&mut self, width: u64) {
        self.heights = transposed(&self.heights, width as usize);
    }
}

pub fn transposed(heights: &[f32], width: usize) -> Vec<f32> {
    (0..width).flat_map(|column| heights[column..].iter().step_by(width).copied()).collect()
}

pub fn flip(heights: &mut [f32], width: usize, [columns, rows]: [bool; 2]) {
    if rows {
        heights.reverse();
    }
    if columns != rows {
        heights.chunks_mut(width).for_each(<[f32]>::reverse);
    }
}
