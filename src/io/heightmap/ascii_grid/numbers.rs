//! Reads an ASCII grid's numbers, and sees to it that a comma in them is a decimal mark.

use crate::base::{Error, Result};
use crate::io::text::{at_line, number, quoted, ungrouped_number};

pub struct Numbers {
    has_decimal_comma: bool,
    /// About the first number, such as `1,234`, whose comma may group thousands.
    doubt: Option<Error>,
}

impl Numbers {
    pub fn new(decimal: Option<u8>) -> Self {
        Self { has_decimal_comma: decimal == Some(b','), doubt: None }
    }

    pub fn read(&mut self, word: &[u8], line: u64) -> Result<f64> {
        let value = ungrouped_number(word).map_err(at_line(line))?;
        if !self.has_decimal_comma && word.contains(&b',') {
            match number(word, b'.') {
                None => self.has_decimal_comma = true,
                Some(grouped) if grouped != value && self.doubt.is_none() => {
                    let doubt = Error::input(format!("{} may be {value} or {grouped}; give ", quoted(word)))
                        .option("dialect.decimal")
                        .then(" comma for the first, or save the grid without grouping thousands");
                    self.doubt = Some(at_line(line)(doubt));
                }
                Some(_) => {}
            }
        }
        Ok(value)
    }

    pub fn finish(self) -> Result<()> {
        self.doubt.filter(|_| !self.has_decimal_comma).map_or(Ok(()), Err)
    }
}
