//! A grid whose samples lie in pages, so that it can be sparse. It is how a world holds the tiles of one lattice.
//!
//! A page repeats the first row and column of the next, so each cell is whole in one page. `pages.wgsl` reads these words.

use super::{Axis, CellFlags, Diagonals, Heightfield, Samples};
use crate::ground::Anchor;

/// The layout of a page: its samples, the number of its first triangle, its own number, and its cells' flags.
pub(crate) mod page {
    pub const SHIFT: u32 = 6;
    /// Along a side.
    pub const CELLS: u32 = 1 << SHIFT;
    pub const ROW: usize = CELLS as usize + 1;
    pub const TRIANGLES: usize = 2 << (2 * SHIFT);

    pub const NUMBER_AT: usize = ROW * ROW;
    pub const OWNER_AT: usize = NUMBER_AT + 1;
    pub const FLAGS_AT: usize = OWNER_AT + 1;
    pub const WORDS: usize = (FLAGS_AT + TRIANGLES / 16).next_multiple_of(16);

    /// An entry of the table is a page's first word, with the flags that all of its cells have in these bits.
    pub const FLAGS: u32 = 15;
    /// In place of those flags, if the cells differ.
    pub const VARIED: u32 = 15;
    /// The entry of the first page, which is empty and stands for all that are missing.
    pub const VOID: u32 = super::CellFlags::ABSENT;
}

#[derive(Clone)]
pub(crate) struct PageTable {
    /// Where sample (0, 0) lies in the first page.
    pub offset: [u32; 2],
    pub columns: u32,
    /// Row by row.
    pub entries: Vec<u32>,
}

impl PageTable {
    /// The entry for a sample or a cell, and its place in that page.
    #[inline(always)]
    pub fn find(&self, [i, j]: [u32; 2]) -> (u32, [u32; 2]) {
        let (i, j) = (i + self.offset[0], j + self.offset[1]);
        let entry = self.entries[((j >> page::SHIFT) * self.columns + (i >> page::SHIFT)) as usize];
        (entry, [i % page::CELLS, j % page::CELLS])
    }

    /// In no order, and some of them twice.
    pub(super) fn samples<'a>(&'a self, samples: &'a Samples) -> impl Iterator<Item = f32> {
        let starts =
            self.entries.iter().filter(|&&entry| entry != page::VOID).map(|entry| entry & !page::FLAGS);
        starts
            .flat_map(|start| &samples.words[start as usize..][..page::NUMBER_AT])
            .map(|&bits| f32::from_bits(bits))
    }

    #[inline(always)]
    pub fn word_of(&self, sample: [u32; 2]) -> usize {
        let (entry, [i, j]) = self.find(sample);
        (entry & !page::FLAGS) as usize + j as usize * page::ROW + i as usize
    }
}

impl Heightfield {
    /// It has only the void page, and no table yet.
    pub(crate) fn paged(axes: [Axis; 2], spacing: [f64; 2], anchor: Anchor) -> Self {
        let table = PageTable { offset: [0; 2], columns: 0, entries: Vec::new() };
        Self {
            samples: Samples { words: vec![f32::NAN.to_bits(); page::WORDS], coding: None },
            axes,
            parity: Diagonals::Main.parity(),
            flags: CellFlags::default(),
            pages: Some(table),
            has_nan: true,
            pattern: Diagonals::Main,
            spacing,
            anchor,
        }
    }

    pub(crate) fn set_frame(&mut self, axes: [Axis; 2], anchor: Anchor) {
        (self.axes, self.anchor) = (axes, anchor);
    }

    /// The flags of a cell of the page that has this entry.
    #[inline(always)]
    pub(crate) fn flags_in_page(&self, entry: u32, [i, j]: [u32; 2]) -> u32 {
        if entry & page::FLAGS != page::VARIED {
            return entry & page::FLAGS;
        }
        let cell = (j * page::CELLS + i) as usize;
        self.samples.words[(entry & !page::FLAGS) as usize + page::FLAGS_AT + cell / 8] >> (cell % 8 * 4) & 15
    }

    /// Whether a cell of a paged grid lacks a tile at some corner.
    pub(crate) fn is_absent(&self, cell: [u32; 2]) -> bool {
        self.cell_flags(cell) & CellFlags::ABSENT != 0
    }

    /// The pattern that a paged grid's cells have, if there is one. This may read them all.
    pub(super) fn pattern_of_pages(&self, table: &PageTable) -> Option<Diagonals> {
        let mut patterns = Diagonals::ALL.to_vec();
        for (number, &entry) in (0..).zip(&table.entries).filter(|&(_, &entry)| entry != page::VOID) {
            let side = if entry & page::FLAGS == page::VARIED { page::CELLS } else { 2 };
            let corner = [number % table.columns, number / table.columns].map(|at| at << page::SHIFT);
            for own in (0..side * side).map(|cell| [cell % side, cell / side]) {
                let cell = [0, 1].map(|k| (corner[k] + own[k]).wrapping_sub(table.offset[k]));
                if self.flags_in_page(entry, own) & CellFlags::ABSENT == 0 {
                    patterns.retain(|pattern| pattern.of(cell) == self.diagonal(cell));
                }
            }
        }
        patterns.first().copied()
    }
}
