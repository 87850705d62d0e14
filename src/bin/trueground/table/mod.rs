//! What the commands that read and write tables share.

mod cells;
pub mod columns;
pub mod coverage;
mod formulas;
mod open;
mod writer;

pub use cells::Cells;
pub use formulas::{FormulaArgs, Formulas, is_formula};
pub use open::{Opened, open};
use trueground::io::Table;
pub use writer::{Writer, append_column};

/// What each row of a table is.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    Points,
    Segments,
}

impl Rows {
    /// What follows x, y and z in the names of each point's columns.
    pub fn suffixes(self) -> &'static [&'static str] {
        if self == Self::Points { &[""] } else { &["0", "1"] }
    }

    /// In `.npy`, a status is its position here. A row has values only with the first.
    pub fn statuses(self) -> &'static [&'static str] {
        match self {
            Self::Points => &["ok", "outside", "hole", "nothing-below", "non-finite"],
            Self::Segments => &["hit", "clear", "starts-inside", "non-finite"],
        }
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Points { "point" } else { "segment" }
    }
}

pub fn is_blank(table: &Table, column: usize) -> bool {
    table.text(column).is_some_and(|text| text.trim_ascii().is_empty())
}
