//! The shader library as text, and ground as the one array of words that it reads.

use crate::field::Heightfield;

macro_rules! library {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../shaders/lib/", $file, ".wgsl"))),+)
    };
}

/// Either of these two gives the rest of the library `tg_add`, `tg_sub` and `tg_mul`.
pub(crate) const FENCED: &str = library!("fenced", "arithmetic");
pub(crate) const SOFT_FLOAT: &str = library!("soft_float", "arithmetic");

pub(crate) const GRID: &str = library!("triangle", "grid", "grid_normal");
pub(crate) const SUBDIVISION: &str = library!("lattice", "subdivide");

const HEADER_WORDS: usize = 16;

/// A heightfield in the layout of `grid.wgsl`. It borrows the samples, so that uploading needs no second copy.
pub(crate) struct Packed<'a> {
    header: [u32; HEADER_WORDS],
    field: &'a Heightfield,
}

impl<'a> Packed<'a> {
    pub fn new(field: &'a Heightfield) -> Self {
        let mut header = [0; HEADER_WORDS];
        for (words, axis) in header.chunks_mut(5).zip(&field.axes) {
            let floats = [axis.origin, axis.spacing, axis.reciprocal, axis.end];
            words[..4].copy_from_slice(&floats.map(f32::to_bits));
            words[4] = axis.cells;
        }
        let flags_at = if field.flags.words().is_empty() { 0 } else { HEADER_WORDS + field.heights.len() };
        header[10..14].copy_from_slice(&[
            field.parity.column,
            field.parity.row,
            field.parity.base,
            flags_at as u32,
        ]);
        Self { header, field }
    }

    /// The words, when joined.
    pub fn parts(&self) -> [&[u32]; 3] {
        [&self.header, bytemuck::must_cast_slice(&self.field.heights), self.field.flags.words()]
    }
}
