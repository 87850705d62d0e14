//! The mesh that a heightfield stands for.

use super::{CellFlags, Diagonal, Heightfield, page};

/// One half of a cell.
#[derive(Clone, Copy)]
pub(crate) struct Half {
    /// Column and row of each corner.
    pub corners: [[u32; 2]; 3],
    /// Which of the cell's [`corners`](Heightfield::corners) they are.
    pub numbers: [u32; 3],
    pub is_hole: bool,
}

impl Heightfield {
    /// The local position of sample `[column, row]`. Its y is NaN where the sample is missing.
    ///
    /// # Panics
    /// If there is no such sample, like an index into a slice.
    #[inline]
    pub fn vertex(&self, [column, row]: [u32; 2]) -> [f32; 3] {
        let [x, z] = &self.axes;
        assert!(
            column <= x.cells && row <= z.cells,
            "no sample ({column}, {row}) in a grid of {:?}",
            self.size()
        );
        [x.line(column), self.sample([column, row]), z.line(row)]
    }

    /// Every [`vertex`](Self::vertex), row by row. No triangle uses those that are NaN.
    pub fn vertices(&self) -> impl Iterator<Item = [f32; 3]> + '_ {
        row_by_row(self.size()).map(|sample| self.vertex(sample))
    }

    /// The very triangles that queries use, as indices into [`vertices`](Self::vertices).
    ///
    /// They are counter-clockwise from above and come cell by cell, row by row. Holes are left out.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        let halves = self.cells().flat_map(|cell| self.halves(cell));
        halves.filter(|half| !half.is_hole).map(|half| half.corners.map(|corner| self.sample_index(corner)))
    }

    /// The diagonal of cell `[i, j]`. For a cell that is not in the grid it means nothing.
    #[inline]
    pub fn diagonal(&self, cell: [u32; 2]) -> Diagonal {
        let flipped = self.cell_flags(cell) & CellFlags::FLIPPED != 0;
        if flipped == (self.pattern.of(cell) == Diagonal::Main) { Diagonal::Anti } else { Diagonal::Main }
    }

    /// How far bilinear interpolation strays from the triangles of cell `[i, j]`: |h00 − h10 − h01 + h11| / 4, at
    /// its centre. `None` if there is no such cell, a corner is missing or the whole cell is a hole.
    pub fn bilinear_error(&self, [i, j]: [u32; 2]) -> Option<f64> {
        let both = CellFlags::HOLE[0] | CellFlags::HOLE[1];
        if i >= self.axes[0].cells || j >= self.axes[1].cells || self.cell_flags([i, j]) & both == both {
            return None;
        }
        let [h00, h10, h01, h11] =
            [0, 1, 2, 3].map(|corner| f64::from(self.sample(corner_of([i, j], corner))));
        Some((h00 - h10 - h01 + h11).abs() / 4.0).filter(|error| !error.is_nan())
    }

    /// The greatest [`bilinear_error`](Self::bilinear_error) of any cell.
    pub fn bilinear_max_error(&self) -> f64 {
        self.cells().filter_map(|cell| self.bilinear_error(cell)).fold(0.0, f64::max)
    }

    #[inline(always)]
    pub(crate) fn halves(&self, cell: [u32; 2]) -> [Half; 2] {
        [self.half(cell, 0), self.half(cell, 1)]
    }

    /// The vertices at corners 00, 10, 01 and 11 of a cell.
    #[inline(always)]
    pub(crate) fn corners(&self, [i, j]: [u32; 2]) -> [[f32; 3]; 4] {
        let [along_x, along_z] = &self.axes;
        let ([x0, x1], [z0, z1]) =
            ([along_x.line(i), along_x.line(i + 1)], [along_z.line(j), along_z.line(j + 1)]);
        let [h00, h10, h01, h11] = match &self.pages {
            None => self.samples.square(self.sample_index([i, j]) as usize, self.size()[0] as usize),
            Some(table) => self.samples.square(table.word_of([i, j]), page::ROW),
        };
        [[x0, h00, z0], [x1, h10, z0], [x0, h01, z1], [x1, h11, z1]]
    }

    #[inline(always)]
    pub(crate) fn half(&self, cell: [u32; 2], half: usize) -> Half {
        let numbers @ [a, b, c] = self.diagonal(cell).triangles()[half];
        let corners = [corner_of(cell, a), corner_of(cell, b), corner_of(cell, c)];
        let touches_nan = self.has_nan && corners.iter().any(|&corner| self.sample(corner).is_nan());
        Half { corners, numbers, is_hole: touches_nan || self.cell_flags(cell) & CellFlags::HOLE[half] != 0 }
    }

    fn cells(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        row_by_row(self.axes.map(|axis| axis.cells))
    }

    #[inline]
    pub(crate) fn cell_flags(&self, [i, j]: [u32; 2]) -> u32 {
        match self.pages.as_ref().map(|table| table.find([i, j])) {
            None => self.flags.get(j as usize * self.axes[0].cells as usize + i as usize),
            Some((entry, own)) => self.flags_in_page(entry, own),
        }
    }

    #[inline]
    fn sample_index(&self, [column, row]: [u32; 2]) -> u32 {
        row * (self.axes[0].cells + 1) + column
    }

    #[inline]
    fn sample(&self, sample: [u32; 2]) -> f32 {
        self.samples.get(match &self.pages {
            None => self.sample_index(sample) as usize,
            Some(table) => table.word_of(sample),
        })
    }
}

#[inline]
fn corner_of([i, j]: [u32; 2], corner: u32) -> [u32; 2] {
    [i + corner % 2, j + corner / 2]
}

fn row_by_row([columns, rows]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| [column, row]))
}
