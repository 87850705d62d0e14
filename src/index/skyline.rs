//! The highest ground in overlapping square blocks of a grid, for paths that march over it.

use std::ops::Range;

use super::{EMPTY, widened};
use crate::ground::{Heightfield, page};

/// The blocks of level 0 start every 2^[`FINEST`](Self::FINEST) cells, and each level doubles that. Every block
/// reaches [`OVERLAP`](Self::OVERLAP) cells into the next, so that a path never stalls on a border.
#[derive(Clone)]
pub(crate) struct Skyline {
    /// The levels lie one below another, in rows of one pitch, so that a vector can address a level in each lane.
    pub tops: Vec<f32>,
    pub pitch: u32,
    /// Of level 0. Level k starts at row `2 * rows - (2 * rows >> k) + k`.
    pub rows: u32,
}

impl Skyline {
    pub const FINEST: u32 = 2;
    pub const LEVELS: u32 = 8;
    pub const OVERLAP: u32 = 2;

    pub fn empty(cells: [u32; 2]) -> Self {
        let [columns, rows] = cells.map(|cells| cells.div_ceil(1 << Self::FINEST));
        // A pitch that is a power of two would put the upper levels into a few sets of the cache.
        let pitch = columns | 1;
        Self { tops: vec![EMPTY[1]; pitch as usize * (2 * rows + Self::LEVELS) as usize], pitch, rows }
    }

    /// Of a paged grid, a row of blocks at a time.
    pub fn of_pages(field: &Heightfield) -> Self {
        let (cells @ [columns, rows], table) =
            (field.axes.map(|axis| axis.cells), field.pages.as_ref().expect("it is paged"));
        let (mut skyline, size) = (Self::empty(cells), 1 << Self::FINEST);
        let mut highest = vec![0.0; (table.columns * page::CELLS + size + Self::OVERLAP + 1) as usize];
        for j in 0..skyline.rows {
            highest.fill(EMPTY[1]);
            for row in j * size..=((j + 1) * size + Self::OVERLAP).min(rows) {
                let (first, own) = (
                    (row + table.offset[1]) / page::CELLS * table.columns,
                    (row + table.offset[1]) % page::CELLS,
                );
                for (highest, entry) in highest
                    .chunks_exact_mut(page::CELLS as usize)
                    .zip(&table.entries[first as usize..][..table.columns as usize])
                {
                    let samples =
                        &field.samples.words[(entry & !page::FLAGS) as usize + own as usize * page::ROW..];
                    highest
                        .iter_mut()
                        .zip(samples)
                        .for_each(|(top, &bits)| *top = higher(*top, f32::from_bits(bits)));
                }
            }
            let blocks = highest[table.offset[0] as usize..]
                .windows((size + Self::OVERLAP + 1) as usize)
                .step_by(size as usize);
            let tops = &mut skyline.tops[(j * skyline.pitch) as usize..][..columns.div_ceil(size) as usize];
            tops.iter_mut()
                .zip(blocks)
                .for_each(|(top, block)| *top = block.iter().copied().fold(EMPTY[1], higher));
        }
        skyline.refresh_from(1, field, cells.map(|cells| 0..cells));
        skyline
    }

    /// Brings the blocks that touch a rectangle of cells up to date.
    pub fn refresh(&mut self, field: &Heightfield, cells: [Range<u32>; 2]) {
        self.refresh_from(0, field, cells);
    }

    fn refresh_from(&mut self, lowest: u32, field: &Heightfield, cells: [Range<u32>; 2]) {
        for level in lowest..Self::LEVELS {
            let size = 1 << (Self::FINEST + level);
            let [columns, rows] = cells
                .clone()
                .map(|cells| cells.start.saturating_sub(Self::OVERLAP) / size..cells.end.div_ceil(size));
            for j in rows {
                for i in columns.clone() {
                    let position = self.position(level, [i, j]);
                    self.tops[position] = match level {
                        0 => top_of_samples(field, [i, j]),
                        _ => self.top_of_children(field, level - 1, [i, j]),
                    };
                }
            }
        }
    }

    fn position(&self, level: u32, [i, j]: [u32; 2]) -> usize {
        ((2 * self.rows - ((2 * self.rows) >> level) + level + j) * self.pitch + i) as usize
    }

    fn top_of_children(&self, field: &Heightfield, level: u32, block: [u32; 2]) -> f32 {
        let last = |k: usize| (2 * block[k] + 1).min((field.axes[k].cells - 1) >> (Self::FINEST + level));
        let ([left, near], [right, far]) = (block.map(|at| 2 * at), [last(0), last(1)]);
        let children = [[left, near], [right, near], [left, far], [right, far]];
        children.into_iter().map(|child| self.tops[self.position(level, child)]).fold(EMPTY[1], f32::max)
    }
}

/// NaN in `sample` is passed over.
#[inline(always)]
fn higher(top: f32, sample: f32) -> f32 {
    if sample > top { sample } else { top }
}

fn top_of_samples(field: &Heightfield, block: [u32; 2]) -> f32 {
    let [columns, rows] = [0, 1].map(|k| {
        let first = block[k] << Skyline::FINEST;
        first as usize
            ..(first + (1 << Skyline::FINEST) + Skyline::OVERLAP).min(field.axes[k].cells) as usize + 1
    });
    let width = field.size()[0] as usize;
    let top_of_row = |row| {
        columns
            .clone()
            .fold(EMPTY, |range, column| widened(range, [field.samples.get(row * width + column); 2]))
    };
    rows.map(top_of_row).fold(EMPTY, widened)[1]
}
