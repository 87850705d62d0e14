//! To and from the arrays of parry's `HeightField`, which Rapier and Avian collide with.

use crate::base::{Count, Error, Result};
use crate::ground::{Diagonal, Heightfield};

/// The bits of parry's `HeightFieldCellStatus`.
const ZIGZAG: u8 = 1;
const LEFT_REMOVED: u8 = 2;
const RIGHT_REMOVED: u8 = 4;

/// A heightfield as parry stores it. See [`Heightfield::to_parry`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParryLayout {
    /// Samples along Z.
    pub rows: usize,
    /// Samples along X.
    pub columns: usize,
    /// Column by column, so Z is fastest. A missing sample, which no triangle uses, has the lowest height.
    pub heights: Vec<f32>,
    /// The bits of each cell's `HeightFieldCellStatus`, in the same order.
    pub statuses: Vec<u8>,
    /// The whole extent along X, 1, and the whole extent along Z.
    pub scale: [f32; 3],
    /// Where to put the collider in the field's local frame, since parry centres a field on its origin. The
    /// [`Anchor`](crate::Anchor) is left out, and a field that was read from a file has its origin there.
    pub translation: [f32; 3],
    /// The same place on the map: the first horizontal coordinate, 0, and the second.
    pub map_translation: [f64; 3],
}

impl Heightfield {
    /// The same triangles in parry's layout, diagonals and holes included.
    ///
    // `tests/parry` runs the example, so that `cargo test` need not build parry.
    #[cfg_attr(not(doctest), doc = include_str!("to_parry.md"))]
    pub fn to_parry(&self) -> ParryLayout {
        let ([columns, rows], [lowest, _]) = (self.size(), self.height_range().unwrap_or_default());
        let height =
            |sample| Some(self.vertex(sample)[1]).filter(|height| !height.is_nan()).unwrap_or(lowest);
        let status = |cell| {
            let (diagonal, halves) = (self.diagonal(cell), self.halves(cell));
            let removed = |half: usize| u8::from(halves[half].is_hole) * removal_bits(diagonal)[half];
            (u8::from(diagonal == Diagonal::Main) * ZIGZAG) | removed(0) | removed(1)
        };
        let (first, last) = (self.vertex([0, 0]), self.vertex([columns - 1, rows - 1]));
        let middle = [0, 2].map(|k| first[k].midpoint(last[k]));
        let on_map = self.anchor().to_map(middle);
        ParryLayout {
            rows: rows as usize,
            columns: columns as usize,
            heights: column_by_column([columns, rows]).map(height).collect(),
            statuses: column_by_column([columns - 1, rows - 1]).map(status).collect(),
            scale: [last[0] - first[0], 1.0, last[2] - first[2]],
            translation: [middle[0], 0.0, middle[1]],
            map_translation: [on_map[0], 0.0, on_map[1]],
        }
    }

    /// The field that parry makes of these arrays, centred on the origin as parry's is. They are as in
    /// [`ParryLayout`], and `statuses` may be empty if all are parry's default.
    ///
    /// # Errors
    /// An array has the wrong length, the scale along X or Z is not positive, or as for [`new`](Self::new).
    pub fn from_parry(
        heights: &[f32],
        [rows, columns]: [usize; 2],
        scale: impl Into<[f32; 3]>,
        statuses: &[u8],
    ) -> Result<Self> {
        let count = Self::sample_count([columns as u64, rows as u64])?;
        let cells = if statuses.is_empty() { 0 } else { (rows - 1) * (columns - 1) };
        for (name, needed, given) in [("heights", count, heights.len()), ("statuses", cells, statuses.len())]
        {
            if given != needed {
                let (needed, given) = (Count(needed), Count(given));
                return Err(Error::input(format!(
                    "{rows} rows of {columns} columns need {needed} {name}, but {given} were given"
                )));
            }
        }
        let [width, stretch, depth] = scale.into();
        if !stretch.is_finite() {
            return Err(Error::input(format!("the scale along y is {stretch}; it must be finite")));
        }
        let samples = (0..count).map(|index| heights[index % columns * rows + index / columns] * stretch);
        let status = |[i, j]: [u32; 2]| *statuses.get(i as usize * (rows - 1) + j as usize).unwrap_or(&0);
        let diagonal = |cell| if status(cell) & ZIGZAG == 0 { Diagonal::Anti } else { Diagonal::Main };

        let field = Self::new(samples.collect::<Vec<_>>(), [columns as u32, rows as u32])?
            .with_spacing([f64::from(width) / (columns - 1) as f64, f64::from(depth) / (rows - 1) as f64])?
            .with_origin([-width / 2.0, -depth / 2.0])?
            .with_holes(|cell| removal_bits(diagonal(cell)).map(|bit| status(cell) & bit != 0));
        Ok(match statuses.iter().any(|status| status & ZIGZAG != 0) {
            true => field.with_cell_diagonals(diagonal),
            false => field.with_diagonals(super::Diagonals::Anti),
        })
    }
}

/// For a cell's first and second triangle. parry's left one is that with the edge from corner 00 along Z.
fn removal_bits(diagonal: Diagonal) -> [u8; 2] {
    match diagonal {
        Diagonal::Main => [RIGHT_REMOVED, LEFT_REMOVED],
        Diagonal::Anti => [LEFT_REMOVED, RIGHT_REMOVED],
    }
}

fn column_by_column([columns, rows]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..columns).flat_map(move |column| (0..rows).map(move |row| [column, row]))
}
