//! Cells that a spreadsheet would run.

/// What is done with a copied cell that is one.
#[derive(Clone, Copy, PartialEq)]
pub enum Formulas {
    Warn,
    Keep,
    Quote,
}

#[derive(Clone, Copy, clap::Args)]
pub struct FormulaArgs {
    /// Put an apostrophe before a copied cell that a spreadsheet would run as a formula
    #[arg(long)]
    quote_formulas: bool,
}

impl FormulaArgs {
    /// Names from a file that was no table have never been cells, so they always become text.
    pub fn for_table(self, table: &trueground::io::Table) -> Formulas {
        if self.quote_formulas || trueground::internal::is_of_features(table) {
            Formulas::Quote
        } else {
            Formulas::Warn
        }
    }
}

/// A number with a sign is none.
#[inline]
pub fn is_formula(text: &[u8]) -> bool {
    let is_number = |rest: &[u8]| {
        rest.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b' '))
            || str::from_utf8(rest).is_ok_and(|rest| rest.trim().replace(',', ".").parse::<f64>().is_ok())
    };
    match text.trim_ascii_start() {
        [b'=' | b'@', _, ..] => true,
        [b'+' | b'-', rest @ ..] => !is_number(rest),
        _ => false,
    }
}
