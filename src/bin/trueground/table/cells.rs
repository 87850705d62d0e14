//! The text of a table's cells, kept until their rows are written.

use trueground::internal::Number;
use trueground::io::Table;

#[derive(Default)]
pub struct Cells {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.ends.push(self.text.len());
    }

    /// A cell of the current row as it was written. An array's is printed.
    #[inline]
    pub fn push_untouched(&mut self, table: &Table, column: usize) -> trueground::Result<()> {
        match table.text(column) {
            Some(text) => self.push(text),
            None => self.push_printed(table.number(column)?),
        }
        Ok(())
    }

    /// A coordinate keeps its spelling if any program would read `value` from it, and so loses a decimal comma.
    #[inline]
    pub fn push_coordinate(&mut self, table: &Table, column: usize, value: f64) {
        match table.text(column).filter(|text| reads_back(text, value)) {
            Some(text) => self.push(text),
            None => self.push_printed(value),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    fn push_printed(&mut self, value: f64) {
        Number::Double(value).with_text(|text| self.push(text.as_bytes()));
    }
}

#[inline]
fn reads_back(text: &[u8], value: f64) -> bool {
    // Points that group thousands would have made a whole number. This spares most cells a second parse.
    let is_plain = value.fract() != 0.0 && text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    is_plain || str::from_utf8(text).is_ok_and(|text| text.parse() == Ok(value))
}
