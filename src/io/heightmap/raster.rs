//! From stored values and what the file says about them to a heightfield. Every format ends here.

use super::HeightmapOptions;
use crate::base::{Count, Error, MAX_MAGNITUDE, Result};
use crate::ground::{Anchor, Heightfield};
use crate::io::memory;

/// What a file says that its stored values mean.
#[derive(Clone, Copy, Default)]
pub struct Meaning {
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub nodata: Option<f64>,
    /// Whether they are f32, so that a nodata mark written in decimal has to be rounded to match.
    pub is_single: bool,
}

/// Where a file says that it lies.
#[derive(Clone, Copy)]
pub struct Georeference {
    /// The centre of the first stored sample.
    pub first: [f64; 2],
    /// East from one column to the next, and north from one stored row to the next.
    pub step: [f64; 2],
    pub in_degrees: bool,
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
        // Tools write the largest f32 with as few as six digits.
        let is_largest = |value: f64| (3.4028e38..3.4029e38).contains(&value.abs());
        value == self.nodata
            || (self.is_single && value as f32 == self.nodata as f32)
            || (is_largest(value) && is_largest(self.nodata) && value * self.nodata > 0.0)
    }

    pub fn finish(mut self, size: [u64; 2], georeference: Option<Georeference>) -> Result<Heightfield> {
        Heightfield::sample_count(size)?;
        if self.options.claimed_size().is_some_and(|claimed| claimed.map(u64::from) != size) {
            return Err(self.options.against_claim(format!("it has {} x {} samples", size[0], size[1])));
        }
        let sidecar = self.options.sidecar.clone().unwrap_or_default();
        let (origin, spacing) =
            (self.options.origin.or(sidecar.origin), self.options.spacing.or(sidecar.spacing));
        let georeference = sidecar.rows_descend.map_or(georeference, |descend| {
            descend.then_some(Georeference { first: [0.0; 2], step: [1.0, -1.0], in_degrees: false })
        });
        let georeference = georeference.map(|place| Georeference {
            in_degrees: sidecar.in_degrees.unwrap_or(place.in_degrees),
            ..place
        });
        let (spacing, anchor) = match georeference {
            Some(georeference) => self.turn_north_up(size, georeference, origin, spacing),
            None => (spacing.unwrap_or([1.0; 2]), Anchor::at(origin.unwrap_or([0.0; 2]))),
        };
        let size = if self.options.transpose { self.transpose(size) } else { size };
        self.flip(size, self.options.flip);
        let is_huge = self.heights.iter().any(|height| height.abs() > MAX_MAGNITUDE);
        let hint = |error: Error| if is_huge { error.then(" (").option("nodata").then(")") } else { error };
        Heightfield::new(self.heights, size.map(|side| side as u32))
            .map_err(hint)?
            .with_diagonals(self.options.diagonals.unwrap_or_default())
            .with_placement(spacing, anchor)
    }

    /// Swaps rows and columns, and returns the new size.
    pub fn transpose(&mut self, [width, height]: [u64; 2]) -> [u64; 2] {
        let column = |column: usize| self.heights[column..].iter().step_by(width as usize).copied();
        self.heights = (0..width as usize).flat_map(column).collect();
        [height, width]
    }

    fn flip(&mut self, [width, _]: [u64; 2], [columns, rows]: [bool; 2]) {
        if rows {
            self.heights.reverse();
        }
        if columns != rows {
            self.heights.chunks_mut(width as usize).for_each(<[f32]>::reverse);
        }
    }

    /// Puts the north-west sample first.
    fn turn_north_up(
        &mut self,
        size: [u64; 2],
        georeference: Georeference,
        origin: Option<[f64; 2]>,
        spacing: Option<[f64; 2]>,
    ) -> ([f64; 2], Anchor) {
        let Georeference { mut first, step, in_degrees } = georeference;
        let reversed = [step[0] < 0.0, step[1] > 0.0];
        self.flip(size, reversed);
        for k in (0..2).filter(|&k| reversed[k]) {
            first[k] += step[k] * (size[k] - 1) as f64;
        }
        let (origin, spacing) = (origin.unwrap_or(first), spacing.unwrap_or(step.map(f64::abs)));
        let middle_latitude = origin[1] - spacing[1] * (size[1] - 1) as f64 / 2.0;
        // Flags that replace the whole placement, or put it beyond the poles, have given it other units.
        let is_replaced = self.options.origin.is_some() && self.options.spacing.is_some();
        let is_on_globe = middle_latitude.abs() < 90.0 && spacing[1] * (size[1] - 1) as f64 <= 181.0;
        let in_degrees = in_degrees && is_on_globe && !is_replaced;
        (
            spacing,
            if in_degrees { Anchor::geographic(origin, middle_latitude) } else { Anchor::north_up(origin) },
        )
    }
}
