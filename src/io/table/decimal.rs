//! Decides whether `1,234` is a little over one or over a thousand.

use std::cell::Cell;

use crate::base::{Error, Result};
use crate::io::text::{number, quoted};

/// What is known of a table's decimal mark. It learns from the cells that it reads.
pub struct Decimal {
    mark: Cell<Mark>,
    delimiter: u8,
}

#[derive(Clone, Copy)]
pub enum Mark {
    /// The other mark groups thousands.
    Certain(u8),
    /// The other mark may group thousands, or be a slip.
    Usual(u8),
    /// A number that reads both ways has been read with it.
    Guessed(u8),
    Unknown,
}

impl Mark {
    /// From the numbers that can be read in just one way.
    pub fn of<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let has_both = |cell: &[u8]| cell.contains(&b'.') && cell.contains(&b',');
        let mut telling = cells.filter_map(|cell| match (number(cell, b'.'), number(cell, b',')) {
            (Some(_), None) => Some((b'.', has_both(cell))),
            (None, Some(_)) => Some((b',', has_both(cell))),
            _ => None,
        });
        let (first, mut is_grouped) = telling.next()?;
        let all_agree = telling.all(|(mark, has_both)| {
            is_grouped |= has_both;
            mark == first
        });
        Some(if all_agree && is_grouped { Self::Certain(first) } else { Self::Usual(first) })
    }
}

impl Decimal {
    pub fn new(mark: Mark, delimiter: u8) -> Self {
        Self { mark: Cell::new(mark), delimiter }
    }

    /// `None` if the cell is no number with either mark.
    #[inline]
    pub fn read(&self, cell: &[u8]) -> Result<Option<f64>> {
        let lacks = |mark: u8| cell.iter().all(|&byte| byte != mark);
        match self.mark.get() {
            Mark::Certain(mark) => Ok(number(cell, mark)),
            Mark::Usual(b'.') | Mark::Guessed(b'.') if lacks(b',') => Ok(number(cell, b'.')),
            Mark::Usual(b',') | Mark::Guessed(b',') if lacks(b'.') => Ok(number(cell, b',')),
            Mark::Unknown if lacks(b'.') && lacks(b',') => Ok(number(cell, b'.')),
            _ => self.weigh(cell),
        }
    }

    #[cold]
    fn weigh(&self, cell: &[u8]) -> Result<Option<f64>> {
        let is_unknown = matches!(self.mark.get(), Mark::Unknown);
        let (value, mark) = match (number(cell, b'.'), number(cell, b',')) {
            (None, None) => return Ok(None),
            (Some(value), None) => (value, Mark::Usual(b'.')),
            (None, Some(value)) => (value, Mark::Usual(b',')),
            (Some(value), _) if is_unknown && cell.contains(&b'.') => (value, Mark::Guessed(b'.')),
            // Semicolons come from the countries that write decimal commas.
            (_, Some(value)) if is_unknown && self.delimiter == b';' => (value, Mark::Guessed(b',')),
            (Some(point), Some(comma)) => {
                return Err(ambiguous(format!("{} may be {point} or {comma}", quoted(cell))));
            }
        };
        match (self.mark.get(), mark) {
            (Mark::Unknown, _) => self.mark.set(mark),
            (Mark::Guessed(earlier), Mark::Usual(here)) if earlier != here => {
                let [earlier, here] = [earlier, here].map(char::from);
                return Err(ambiguous(format!(
                    "{} has {here:?} as its decimal mark, but the lines above were read with {earlier:?}",
                    quoted(cell)
                )));
            }
            _ => {}
        }
        Ok(Some(value))
    }
}

fn ambiguous(why: String) -> Error {
    Error::input(why)
        .then("; say which with ")
        .option("decimal")
        .then(" point or ")
        .option("decimal")
        .then(" comma")
}
