//! A grid on a lattice, and the pages that are filled from such tiles.

use std::ops::Range;
use std::sync::Arc;

use super::form::Form;
use crate::base::flush;
use crate::ground::{CellFlags, Heightfield, page};

/// Columns and rows of samples, numbered along a lattice.
pub(super) type Rectangle = [Range<i64>; 2];

pub(super) fn common(a: &Rectangle, b: &Rectangle) -> Rectangle {
    [0, 1].map(|k| a[k].start.max(b[k].start)..a[k].end.min(b[k].end))
}

#[derive(Clone)]
pub(super) struct Tile {
    pub part: u32,
    pub form: Arc<Form>,
    pub samples: Rectangle,
    /// The scale and the offset of its heights.
    pub lift: [f32; 2],
}

impl Tile {
    pub fn field(&self) -> &Heightfield {
        self.form.field.as_ref().expect("a tile is a grid")
    }

    /// Where tiles share a sample or a cell, the greater has it, in whatever order they came.
    pub fn precedence(&self) -> [i64; 4] {
        let [columns, rows] = &self.samples;
        [rows.start, columns.start, rows.end, columns.end]
    }

    fn index(&self, [i, j]: [i64; 2]) -> usize {
        let [columns, rows] = &self.samples;
        ((j - rows.start) * (columns.end - columns.start) + (i - columns.start)) as usize
    }

    fn height(&self, index: usize) -> f32 {
        flush(flush(self.field().samples.get(index) * self.lift[0]) + self.lift[1])
    }

    /// Whether they have cells in common, and other heights there. They are then two surfaces.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let [columns, rows] = common(&self.samples, &other.samples);
        let differ =
            |sample| (self.height(self.index(sample)) - other.height(other.index(sample))).abs() > 0.0;
        columns.end - columns.start > 1
            && rows.end - rows.start > 1
            && rows.into_iter().any(|j| columns.clone().any(|i| differ([i, j])))
    }

    /// Whether a page is needed for it: the one that a sample is looked up in, or that has one of its cells.
    pub fn dwells_in(&self, corner: [i64; 2]) -> bool {
        (0..2).all(|k| self.samples[k].start < corner[k] + i64::from(page::CELLS))
    }
}

/// Fills the words of the page at `corner` from the tiles that touch it, and returns the flags for its entry.
pub(super) fn fill<'a>(
    words: &mut [u32],
    corner: [i64; 2],
    tiles: impl Iterator<Item = &'a Tile> + Clone,
) -> u32 {
    let (samples, flags) = words.split_at_mut(page::FLAGS_AT);
    let samples: &mut [f32] = bytemuck::must_cast_slice_mut(&mut samples[..page::NUMBER_AT]);
    samples.fill(f32::NAN);
    let mut cells = Cells { present: [0; page::ROW], bits: [[0; 3]; page::CELLS as usize] };
    for tile in tiles.clone() {
        let [columns, rows] = within(corner, tile, [0, 0], page::ROW);
        for row in rows {
            let first = tile.index([corner[0] + columns.start as i64, corner[1] + row as i64]);
            copy_row(tile, first, &mut samples[row * page::ROW..][columns.clone()]);
            cells.present[row] |= run(&columns);
        }
        // Between tiles, their pattern goes on.
        cells.cut(corner, tile, within(corner, tile, [-1, 0], page::CELLS as usize), false);
    }
    tiles.for_each(|tile| cells.cut(corner, tile, within(corner, tile, [0, -1], page::CELLS as usize), true));
    cells.write(flags)
}

/// A tile's samples, with its start and its end moved, as far as they lie in a page.
fn within(corner: [i64; 2], tile: &Tile, [start, end]: [i64; 2], side: usize) -> [Range<usize>; 2] {
    let own = |at: i64, k: usize| (at - corner[k]).clamp(0, side as i64) as usize;
    [0, 1].map(|k| own(tile.samples[k].start + start, k)..own(tile.samples[k].end + end, k))
}

/// A missing sample leaves what another tile has there.
fn copy_row(tile: &Tile, first: usize, row: &mut [f32]) {
    let (samples, keep) =
        (&tile.field().samples, |old: &mut f32, new: f32| *old = if new.is_nan() { *old } else { new });
    if samples.coding.is_none() && tile.lift == [1.0, 0.0] {
        row.iter_mut().zip(&samples.words[first..]).for_each(|(old, &new)| keep(old, f32::from_bits(new)));
    } else {
        (first..).zip(row).for_each(|(index, old)| keep(old, tile.height(index)));
    }
}

fn run(columns: &Range<usize>) -> u128 {
    (1 << columns.end) - (1 << columns.start)
}

/// A page's cells, with a bit for each in a word for each row.
struct Cells {
    /// The samples that some tile has.
    present: [u128; page::ROW],
    /// The cells that are anti, and whose first and second triangles are holes.
    bits: [[u64; 3]; page::CELLS as usize],
}

impl Cells {
    fn cut(&mut self, corner: [i64; 2], tile: &Tile, [columns, rows]: [Range<usize>; 2], are_own: bool) {
        let (field, mask) = (tile.field(), run(&columns) as u64);
        let own = |at: usize, k: usize| (corner[k] + at as i64 - tile.samples[k].start) as u32;
        for row in rows {
            let (parity, j) = (field.parity, own(row, 1));
            let is_anti =
                |column| u64::from((own(column, 0) & parity.column) ^ (j & parity.row) ^ parity.base);
            let mut bits = [(is_anti(0) + 2 * is_anti(1)) * (u64::MAX / 3), 0, 0];
            for column in columns.clone().take_while(|_| are_own && !field.flags.words().is_empty()) {
                let flags = u64::from(field.cell_flags([own(column, 0), j]));
                (0..3).for_each(|k| bits[k] ^= (flags >> k & 1) << column);
            }
            (0..3).for_each(|k| self.bits[row][k] = (self.bits[row][k] & !mask) | (bits[k] & mask));
        }
    }

    fn write(&self, words: &mut [u32]) -> u32 {
        let rows: [[u64; 4]; page::CELLS as usize] = std::array::from_fn(|row| {
            let ([anti, first, second], both) = (self.bits[row], self.present[row] & self.present[row + 1]);
            [anti, first, second, !(both & both >> 1) as u64]
        });
        if rows.iter().all(|row| *row == rows[0]) && matches!(rows[0], [0 | u64::MAX, 0, 0, 0]) {
            words.fill(0);
            return rows[0][0] as u32 & CellFlags::FLIPPED;
        }
        // From eight bits to the lowest of eight nibbles.
        let spread = |byte: u8| {
            let bits = u32::from(byte);
            let bits = (bits | bits << 12) & 0x000f_000f;
            let bits = (bits | bits << 6) & 0x0303_0303;
            (bits | bits << 3) & 0x1111_1111
        };
        for (words, row) in words.chunks_exact_mut(8).zip(rows.map(|row| row.map(u64::to_le_bytes))) {
            for (byte, word) in words.iter_mut().enumerate() {
                *word = (0..4).map(|k| spread(row[k][byte]) << k).sum();
            }
        }
        page::VARIED
    }
}
