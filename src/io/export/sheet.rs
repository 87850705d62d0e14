//! What goes into one file: a tile, or the whole grid.

use super::format::{Format, mirrored};
use crate::bake::{Baked, Certificate};
use crate::base::{Count, Error, Result, memory};
use crate::ground::Diagonals;

const MOST_SAMPLES: u64 = 1 << 29;

pub struct Sheet {
    /// Its first sample in the whole grid.
    pub first: [u32; 2],
    pub size: [u32; 2],
    pub heights: Vec<f32>,
    /// Empty unless an error map is wanted.
    pub errors: Vec<f32>,
    pub diagonals: Diagonals,
    pub certificate: Certificate,
}

impl Sheet {
    pub fn new(first: [u32; 2], size @ [width, height]: [u32; 2]) -> Result<Self> {
        let count = u64::from(width) * u64::from(height);
        if count > MOST_SAMPLES {
            let why = format!("{width} x {height} is over the {} samples of one file", Count(MOST_SAMPLES));
            return Err(Error::too_large(why).then("; give a smaller ").option("with_tiles"));
        }
        // The heights, their stored values, and the file.
        memory::check(12 * count, format_args!("{width} x {height} samples in one file"))
            .map_err(|error| error.then("; give ").option("with_tiles"))?;
        let (heights, errors) = (vec![0.0; count as usize], Vec::new());
        Ok(Self {
            first,
            size,
            heights,
            errors,
            diagonals: Diagonals::Main,
            certificate: Certificate::default(),
        })
    }

    /// Pastes in a piece whose first sample is `corner` in the whole grid.
    pub fn add(&mut self, corner: [u32; 2], piece: &Baked) {
        let (field, [left, top]) = (piece.field(), [0, 1].map(|k| (corner[k] - self.first[k]) as usize));
        let (width, piece_width) = (self.size[0] as usize, field.size()[0] as usize);
        let rows = || (0..field.size()[1]).map(|row| (row, (top + row as usize) * width + left));
        for (row, start) in rows() {
            let heights = self.heights[start..][..piece_width].iter_mut();
            heights.zip(0..).for_each(|(height, column)| *height = field.vertex([column, row])[1]);
        }
        if let Some(errors) = piece.error_map() {
            self.errors.resize(self.heights.len(), 0.0);
            for ((_, start), errors) in rows().zip(errors.chunks(piece_width)) {
                let pairs = self.errors[start..].iter_mut().zip(errors);
                pairs.for_each(|(worst, &error)| {
                    *worst = if worst.abs() > error.abs() { *worst } else { error }
                });
            }
        }
        if corner == self.first {
            self.diagonals = field.diagonals().unwrap_or_default();
        }
        self.certificate = self.certificate.union(piece.certificate());
    }

    /// The stored values, in the file's order.
    pub fn stored(&self, format: &Format) -> Vec<f32> {
        let [width, height] = self.size.map(|side| side as usize);
        let value = |column: usize, row: usize| {
            format.stored(
                self.heights[if format.is_reversed { height - 1 - row } else { row } * width + column],
            )
        };
        let mut stored = Vec::with_capacity(self.heights.len());
        match format.is_column_major() {
            true => (0..width).for_each(|column| stored.extend((0..height).map(|row| value(column, row)))),
            false => (0..height).for_each(|row| stored.extend((0..width).map(|column| value(column, row)))),
        }
        stored
    }

    /// In the file's order of rows.
    pub fn stored_diagonals(&self, format: &Format) -> Diagonals {
        if format.is_reversed { mirrored(self.diagonals, self.size[1]) } else { self.diagonals }
    }

    pub fn holes(&self) -> usize {
        self.heights.iter().filter(|height| height.is_nan()).count()
    }
}

/// Where a file's samples lie on the map.
#[derive(Clone, Copy)]
pub struct Place {
    /// Its first sample.
    pub origin: [f64; 2],
    /// To the next column, and to the next row.
    pub step: [f64; 2],
}
