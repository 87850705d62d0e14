//! Ground as a grid of heights.

mod axis;
mod cell;
pub(super) mod demo;
mod edit;
mod map;
mod paged;
mod pattern;
mod samples;
mod triangles;

use std::fmt;

pub(crate) use axis::{Axis, ROUNDER};
pub use cell::{Diagonal, cell_height};
pub use edit::Edit;
pub(crate) use paged::{PageTable, page};
pub use pattern::Diagonals;
pub(crate) use pattern::{CellFlags, Parity};
pub(crate) use samples::Coding;
use samples::Samples;

use super::Anchor;
use crate::base::{Count, Error, MAX_MAGNITUDE, Result};

/// A grid of heights, cut into triangles.
///
/// Y is up, columns run along +X and rows along +Z. One record of heights, diagonals and holes feeds both
/// [`triangles`](Self::triangles) and every query, so what is drawn is what is stood on.
///
/// ```
/// use trueground::{Diagonals, Heightfield};
///
/// let field = Heightfield::new([0.0, 1.0, 2.0, 10.0, 11.0, 12.0], [3, 2])?
///     .with_spacing([0.5, 0.5])?
///     .with_diagonals(Diagonals::Anti);
/// assert_eq!(field.vertex([2, 1]), [1.0, 12.0, 0.5]);
/// assert_eq!(field.triangles().count(), 4);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone)]
pub struct Heightfield {
    pub(crate) samples: Samples,
    pub(crate) axes: [Axis; 2],
    pub(crate) parity: Parity,
    pub(crate) flags: CellFlags,
    /// Only a lattice of a world has this. Its samples are then the words of its pages.
    pub(crate) pages: Option<PageTable>,
    has_nan: bool,
    pattern: Diagonals,
    /// As given, in map units. The axes hold it rounded.
    spacing: [f64; 2],
    anchor: Anchor,
}

impl Heightfield {
    /// The most samples along one side.
    pub const MAX_SIDE: u32 = 1 << 22;
    /// The most samples in all.
    pub const MAX_SAMPLES: u32 = i32::MAX as u32;

    /// A field of `[columns, rows]` samples, given row by row, with spacing 1 and main diagonals.
    ///
    /// A NaN sample removes the triangles that touch it. Heights smaller than 2⁻⁶⁰ are stored as +0.
    ///
    /// # Errors
    /// A side has fewer than two samples, the count is wrong, or a height is beyond [`MAX_MAGNITUDE`].
    pub fn new(heights: impl Into<Vec<f32>>, size: [u32; 2]) -> Result<Self> {
        let (heights, width) = (heights.into(), size[0]);
        Self::check_count(heights.len(), size)?;
        if let Some(index) = heights.iter().position(|sample| sample.abs() > MAX_MAGNITUDE) {
            return Err(Error::input(format!(
                "the sample at column {}, row {} is {:e}, beyond ±{MAX_MAGNITUDE:e}; it may be a nodata mark",
                index % width as usize,
                index / width as usize,
                heights[index]
            )));
        }
        let has_nan = heights.iter().any(|sample| sample.is_nan());
        Self::plain(Samples::wide(heights), size, has_nan)
    }

    /// A field whose samples stay 16-bit, on the CPU and the GPU, in half the memory.
    ///
    /// A height is `f32::from(sample) * scale + offset`, rounded at each step. A sample equal to `missing` is missing.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or the scale is 0.
    pub fn from_u16(
        samples: &[u16],
        size: [u32; 2],
        scale: f32,
        offset: f32,
        missing: Option<u16>,
    ) -> Result<Self> {
        Self::check_count(samples.len(), size)?;
        let has_nan = missing.is_some_and(|missing| samples.contains(&missing));
        Self::plain(Samples::narrow(samples, Coding::new(scale, offset, missing)?), size, has_nan)
    }

    fn check_count(given: usize, size @ [width, height]: [u32; 2]) -> Result<()> {
        let [needed, given] = [Self::sample_count(size.map(u64::from))?, given].map(Count);
        if needed.0 == given.0 {
            return Ok(());
        }
        Err(Error::input(format!("a {width} x {height} grid needs {needed} samples, but {given} were given")))
    }

    fn plain(samples: Samples, [width, height]: [u32; 2], has_nan: bool) -> Result<Self> {
        Ok(Self {
            samples,
            has_nan,
            axes: [Axis::new('x', 0.0, 1.0, width - 1)?, Axis::new('z', 0.0, 1.0, height - 1)?],
            parity: Diagonals::Main.parity(),
            flags: CellFlags::default(),
            pages: None,
            pattern: Diagonals::Main,
            spacing: [1.0, 1.0],
            anchor: Anchor::default(),
        })
    }

    /// The number of samples in a grid of a size that is allowed.
    pub(crate) fn sample_count([width, height]: [u64; 2]) -> Result<usize> {
        if width.min(height) < 2 {
            return Err(Error::input(format!(
                "a {width} x {height} grid has no cells; it needs at least 2 x 2"
            )));
        }
        if width.max(height) > Self::MAX_SIDE.into() || width * height > Self::MAX_SAMPLES.into() {
            return Err(Error::too_large(format!(
                "a {width} x {height} grid is beyond the limits of {} samples a side and {} in all",
                Count(Self::MAX_SIDE),
                Count(Self::MAX_SAMPLES)
            )));
        }
        Ok((width * height) as usize)
    }

    /// Sets the distance between samples along X and Z, in the units of the [`Anchor`]'s map.
    ///
    /// # Errors
    /// It is not positive, the grid would pass [`MAX_MAGNITUDE`], or f32 cannot tell its lines apart.
    pub fn with_spacing(self, spacing: [impl Into<f64>; 2]) -> Result<Self> {
        let anchor = self.anchor;
        self.with_placement(spacing.map(Into::into), anchor)
    }

    /// Sets the local `[x, z]` of sample (0, 0). For map coordinates use [`with_anchor`](Self::with_anchor).
    ///
    /// # Errors
    /// As for [`with_spacing`](Self::with_spacing).
    pub fn with_origin(mut self, origin: impl Into<[f32; 2]>) -> Result<Self> {
        for (k, (name, origin)) in ['x', 'z'].into_iter().zip(origin.into()).enumerate() {
            let spacing = self.spacing[k] * self.anchor.scale()[k].abs();
            self.axes[k] = Axis::new(name, origin, spacing as f32, self.axes[k].cells)?;
        }
        Ok(self)
    }

    /// Places the local frame on a map.
    ///
    /// # Errors
    /// The anchor is not finite, or as for [`with_spacing`](Self::with_spacing).
    pub fn with_anchor(self, anchor: Anchor) -> Result<Self> {
        let spacing = self.spacing;
        self.with_placement(spacing, anchor)
    }

    pub(crate) fn with_placement(self, spacing: [f64; 2], anchor: Anchor) -> Result<Self> {
        let origin = self.origin();
        Self { spacing, anchor: anchor.checked()?, ..self }.with_origin(origin)
    }

    /// Cuts every cell by a pattern.
    #[must_use]
    pub fn with_diagonals(mut self, pattern: Diagonals) -> Self {
        if self.flags.any(CellFlags::FLIPPED) {
            self.assign_flags(CellFlags::FLIPPED, |_| 0);
        }
        Self { pattern, parity: pattern.parity(), ..self }
    }

    /// Cuts each cell `[i, j]` as `diagonal` says.
    #[must_use]
    pub fn with_cell_diagonals(self, mut diagonal: impl FnMut([u32; 2]) -> Diagonal) -> Self {
        let mut field = self.with_diagonals(Diagonals::Main);
        field.assign_flags(CellFlags::FLIPPED, |cell| u32::from(diagonal(cell) == Diagonal::Anti));
        field
    }

    /// Removes the first and second triangle (see [`Diagonal`]) of each cell `[i, j]` as `holes` says.
    #[must_use]
    pub fn with_holes(mut self, mut holes: impl FnMut([u32; 2]) -> [bool; 2]) -> Self {
        let [first, second] = CellFlags::HOLE;
        self.assign_flags(first | second, |cell| {
            let [is_first, is_second] = holes(cell).map(u32::from);
            is_first * first + is_second * second
        });
        self
    }

    fn assign_flags(&mut self, bits: u32, mut value: impl FnMut([u32; 2]) -> u32) {
        let [columns, rows] = self.axes.map(|axis| axis.cells as usize);
        self.flags
            .assign(columns * rows, bits, |cell| value([(cell % columns) as u32, (cell / columns) as u32]));
    }

    /// Whether any cell may be anti, and whether any triangle may be a hole.
    #[inline]
    pub(crate) fn is_mixed_and_holed(&self) -> (bool, bool) {
        let flagged = !self.flags.words().is_empty() || self.pages.is_some();
        (flagged || self.pattern != Diagonals::Main, flagged || self.has_nan)
    }

    /// Whether no sample is missing.
    pub(crate) fn is_solid(&self) -> bool {
        !self.has_nan || self.vertices().all(|[_, height, _]| !height.is_nan())
    }

    /// Whether a test holds for every sample that is not missing.
    #[cfg(feature = "io")]
    pub(crate) fn all_samples(&self, test: &mut dyn FnMut(f32) -> bool) -> bool {
        self.stored_samples().all(|height| height.is_nan() || test(height))
    }

    /// In no order, and some of them twice.
    fn stored_samples(&self) -> impl Iterator<Item = f32> {
        let count =
            if self.pages.is_some() { 0 } else { self.size().map(|side| side as usize).iter().product() };
        let paged = self.pages.iter().flat_map(|table| table.samples(&self.samples));
        (0..count).map(|index| self.samples.get(index)).chain(paged)
    }

    /// The number of samples along X and Z.
    pub fn size(&self) -> [u32; 2] {
        self.axes.map(|axis| axis.cells + 1)
    }

    /// The distance between samples, as it was given.
    pub fn spacing(&self) -> [f64; 2] {
        self.spacing
    }

    /// The local `[x, z]` of sample (0, 0).
    pub fn origin(&self) -> [f32; 2] {
        self.axes.map(|axis| axis.origin)
    }

    /// The place of the local frame on the map.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The pattern of the diagonals, or `None` if they were set cell by cell.
    pub fn diagonals(&self) -> Option<Diagonals> {
        match &self.pages {
            Some(table) => self.pattern_of_pages(table),
            None => (!self.flags.any(CellFlags::FLIPPED)).then_some(self.pattern),
        }
    }

    /// The lowest and highest sample, or `None` if all are NaN.
    pub fn height_range(&self) -> Option<[f32; 2]> {
        let range =
            self.stored_samples().fold([f32::MAX, f32::MIN], |[low, high], h| [low.min(h), high.max(h)]);
        (range[0] <= range[1]).then_some(range)
    }

    /// The lowest and the highest corner of the box around the samples. This reads them all.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let ([x, z], [low, high]) = (&self.axes, self.height_range().unwrap_or_default());
        [[x.origin, low, z.origin], [x.end, high, z.end]]
    }
}

impl fmt::Debug for Heightfield {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heightfield")
            .field("size", &self.size())
            .field("spacing", &self.spacing)
            .field("origin", &self.origin())
            .field("anchor", &self.anchor)
            .field("diagonals", &self.diagonals())
            .finish_non_exhaustive()
    }
}
