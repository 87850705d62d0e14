//! How a grid's heights are stored: as f32, or two to a word.

use crate::base::{Error, MAX_MAGNITUDE, Result, flush, huge_pages};

pub(crate) struct Samples {
    pub words: Vec<u32>,
    /// `None` for f32.
    pub coding: Option<Coding>,
}

/// What a 16-bit sample stands for.
#[derive(Clone, Copy)]
pub(crate) struct Coding {
    pub scale: f32,
    pub offset: f32,
    /// The value of a missing sample, or one that no sample has.
    pub missing: u32,
}

impl Clone for Samples {
    fn clone(&self) -> Self {
        let mut words = huge_pages::with_capacity(self.words.len());
        words.extend_from_slice(&self.words);
        Self { words, ..*self }
    }
}

impl Samples {
    pub fn wide(mut heights: Vec<f32>) -> Self {
        heights.iter_mut().for_each(|height| *height = flush(*height));
        heights.shrink_to_fit();
        huge_pages::adopt(&heights);
        Self { words: bytemuck::cast_vec(heights), coding: None }
    }

    pub fn narrow(values: &[u16], coding: Coding) -> Self {
        let word = |pair: &[u16]| u32::from(pair[0]) | u32::from(pair[pair.len() - 1]) << 16;
        let words: Vec<_> = values.chunks(2).map(word).collect();
        huge_pages::adopt(&words);
        Self { words, coding: Some(coding) }
    }

    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        match self.coding {
            None => f32::from_bits(self.words[index]),
            Some(coding) => coding.height((self.words[index / 2] >> (index % 2 * 16)) & 0xffff),
        }
    }

    /// The four samples of the cell whose first is at `index`, in rows of `width`.
    #[inline(always)]
    pub fn square(&self, index: usize, width: usize) -> [f32; 4] {
        if self.coding.is_some() {
            return self.decoded_square(index, width);
        }
        let rows: &[f32] = bytemuck::must_cast_slice(&self.words[index..][..width + 2]);
        [rows[0], rows[1], rows[width], rows[width + 1]]
    }

    #[inline(never)]
    fn decoded_square(&self, index: usize, width: usize) -> [f32; 4] {
        [0, 1, width, width + 1].map(|offset| self.get(index + offset))
    }

    /// The bits that stand for a height, or why none do.
    pub fn encode(&self, height: f32) -> Result<u32, String> {
        let Some(coding) = self.coding else {
            return match height.abs() > MAX_MAGNITUDE {
                true => Err(format!("is {height:e}, beyond ±{MAX_MAGNITUDE:e}; it may be a nodata mark")),
                false => Ok(flush(height).to_bits()),
            };
        };
        let nearest = ((f64::from(height) - f64::from(coding.offset)) / f64::from(coding.scale)).round();
        match height.is_nan() {
            true if coding.missing <= 0xffff => Ok(coding.missing),
            true => Err("is NaN, but these 16-bit samples have no value for a missing one".into()),
            false if (0.0..=65535.0).contains(&nearest) && nearest as u32 != coding.missing => {
                Ok(nearest as u32)
            }
            false => Err(format!(
                "is {height:?}, which would be {nearest} and so cannot be one of these 16-bit samples"
            )),
        }
    }

    pub fn bits(&self, index: usize) -> u32 {
        let word = self.words[self.word_of(index)];
        if self.coding.is_some() { (word >> (index % 2 * 16)) & 0xffff } else { word }
    }

    pub fn set(&mut self, index: usize, bits: u32) {
        let (word, shift) = (self.word_of(index), index % 2 * 16);
        let word = &mut self.words[word];
        *word = if self.coding.is_some() { (*word & !(0xffff << shift)) | bits << shift } else { bits };
    }

    #[inline]
    pub fn word_of(&self, index: usize) -> usize {
        index >> u32::from(self.coding.is_some())
    }
}

impl Coding {
    pub fn new(scale: f32, offset: f32, missing: Option<u16>) -> Result<Self> {
        let coding =
            Self { scale: flush(scale), offset: flush(offset), missing: missing.map_or(1 << 16, u32::from) };
        let ends = [coding.offset, 65535.0 * coding.scale + coding.offset];
        if coding.scale != 0.0 && ends.iter().all(|end| end.abs() <= MAX_MAGNITUDE) {
            return Ok(coding);
        }
        Err(Error::input(format!(
            "with scale {scale:?} and offset {offset:?}, heights run from {:?} to {:?}; \
             they must differ and stay within ±{MAX_MAGNITUDE:e}",
            ends[0], ends[1]
        )))
    }

    /// The definition of a height, for the mesh and the queries alike.
    #[inline]
    fn height(self, value: u32) -> f32 {
        if value == self.missing { f32::NAN } else { flush(value as f32 * self.scale + self.offset) }
    }
}
