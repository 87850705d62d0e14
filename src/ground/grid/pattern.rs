//! Which way each cell is cut, and which of its triangles are holes.

use std::fmt;
use std::str::FromStr;

use super::Diagonal;
use crate::base::{Error, Result};

/// A rule that gives cell (i, j) its [`Diagonal`], with i along +X and j along +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Diagonals {
    /// Every cell is main.
    #[default]
    Main,
    /// Every cell is anti.
    Anti,
    /// Main where i + j is even.
    CheckerEven,
    /// Main where i + j is odd.
    CheckerOdd,
    /// Main where j is even.
    RowsEven,
    /// Main where j is odd.
    RowsOdd,
}

/// A pattern as arithmetic: a cell is anti when `(i & column) ^ (j & row) ^ base` is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Parity {
    pub column: u32,
    pub row: u32,
    pub base: u32,
}

impl Diagonals {
    /// Every pattern.
    pub const ALL: &[Self] =
        &[Self::Main, Self::Anti, Self::CheckerEven, Self::CheckerOdd, Self::RowsEven, Self::RowsOdd];

    /// The diagonal of cell `[i, j]`.
    pub fn of(self, [i, j]: [u32; 2]) -> Diagonal {
        let main = match self {
            Self::Main => true,
            Self::Anti => false,
            Self::CheckerEven => i % 2 == j % 2,
            Self::CheckerOdd => i % 2 != j % 2,
            Self::RowsEven => j % 2 == 0,
            Self::RowsOdd => j % 2 == 1,
        };
        if main { Diagonal::Main } else { Diagonal::Anti }
    }

    pub(crate) fn parity(self) -> Parity {
        let anti = |cell| u32::from(self.of(cell) == Diagonal::Anti);
        let base = anti([0, 0]);
        Parity { column: anti([1, 0]) ^ base, row: anti([0, 1]) ^ base, base }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Anti => "anti",
            Self::CheckerEven => "checker-even",
            Self::CheckerOdd => "checker-odd",
            Self::RowsEven => "rows-even",
            Self::RowsOdd => "rows-odd",
        }
    }
}

impl fmt::Display for Diagonals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Diagonals {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|pattern| pattern.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|pattern| pattern.name()).collect();
            Error::input(format!("no diagonal pattern is called {name:?}; they are {}", names.join(", ")))
        })
    }
}

/// Four bits for each cell, eight cells to a word. Empty until a bit is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CellFlags(Vec<u32>);

impl CellFlags {
    /// The cell is cut the other way than its pattern says.
    pub const FLIPPED: u32 = 1;
    /// Its first or second triangle is a hole.
    pub const HOLE: [u32; 2] = [2, 4];
    /// In a world's lattice, no tile has one of its corners. A miss there is outside, and no hole.
    pub const ABSENT: u32 = 8;

    pub fn words(&self) -> &[u32] {
        &self.0
    }

    #[inline]
    pub fn get(&self, cell: usize) -> u32 {
        self.0.get(cell / 8).map_or(0, |word| (word >> (cell % 8 * 4)) & 0xf)
    }

    /// Whether any cell has one of `bits`.
    pub fn any(&self, bits: u32) -> bool {
        self.0.iter().any(|word| word & (bits * 0x1111_1111) != 0)
    }

    /// Sets the `bits` of one of `cells` cells.
    #[inline]
    pub fn set(&mut self, cells: usize, cell: usize, bits: u32, value: u32) {
        if self.0.is_empty() && value != 0 {
            self.0 = vec![0; cells.div_ceil(8)];
        }
        if let Some(word) = self.0.get_mut(cell / 8) {
            let shift = cell % 8 * 4;
            *word = (*word & !(bits << shift)) | (value << shift);
        }
    }

    /// Sets the `bits` of each of `cells` cells to those that `value` gives for it.
    pub fn assign(&mut self, cells: usize, bits: u32, mut value: impl FnMut(usize) -> u32) {
        (0..cells).for_each(|cell| self.set(cells, cell, bits, value(cell)));
        if !self.any(0xf) {
            self.0 = Vec::new();
        }
    }
}
