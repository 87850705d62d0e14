//! One line of delimited text, cut into cells.

use crate::io::text;

#[derive(Default)]
pub struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Whether some cell goes on after its closing quote.
    pub has_stray_quote: bool,
}

impl Record {
    /// Returns false if the line ends inside quotes, so that the record goes on in the next.
    pub fn split(&mut self, line: &[u8], delimiter: u8) -> bool {
        self.bytes.clear();
        self.ends.clear();
        self.has_stray_quote = false;
        let by_space = delimiter == b' ';
        let is_delimiter = |byte: &u8| *byte == delimiter || (by_space && *byte == b'\t');
        let mut rest = if by_space { line.trim_ascii() } else { line };
        loop {
            let padding = rest.iter().take_while(|byte| **byte == b' ').count();
            if let Some(quoted) = rest[padding..].strip_prefix(b"\"") {
                let Some(after) = self.take_quoted(quoted) else { return false };
                self.has_stray_quote |=
                    after.first().is_some_and(|byte| !is_delimiter(byte) && *byte != b' ');
                rest = after;
            }
            let end = rest.iter().position(is_delimiter).unwrap_or(rest.len());
            self.bytes.extend_from_slice(&rest[..end]);
            self.ends.push(self.bytes.len());
            let Some(next) = rest.get(end + 1..) else { return true };
            rest = if by_space { next.trim_ascii_start() } else { next };
        }
    }

    /// Copies up to the closing quote, and returns what follows it.
    fn take_quoted<'a>(&mut self, mut rest: &'a [u8]) -> Option<&'a [u8]> {
        loop {
            let quote = rest.iter().position(|&byte| byte == b'"')?;
            let is_doubled = rest.get(quote + 1) == Some(&b'"');
            self.bytes.extend_from_slice(&rest[..quote + usize::from(is_doubled)]);
            rest = &rest[quote + 1 + usize::from(is_doubled)..];
            if !is_doubled {
                return Some(rest);
            }
        }
    }

    /// Empty beyond the last.
    pub fn cell(&self, column: usize) -> &[u8] {
        let Some(&end) = self.ends.get(column) else { return &[] };
        &self.bytes[column.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    /// The number of cells, less empty ones at the end.
    pub fn width(&self) -> usize {
        (0..self.ends.len())
            .rfind(|&column| !self.cell(column).trim_ascii().is_empty())
            .map_or(0, |last| last + 1)
    }

    /// How many cells are numbers, with either decimal mark.
    pub fn numbers(&self) -> usize {
        self.cells().filter(|cell| text::is_number(cell)).count()
    }
}

/// The text of a comment line.
pub fn comment(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    line.strip_prefix(b"#").filter(|text| !is_spreadsheet_error(text)).or_else(|| line.strip_prefix(b"//"))
}

/// `#N/A`, `#DIV/0!` and their translations start a damaged row, which must not vanish as a comment.
fn is_spreadsheet_error(after_hash: &[u8]) -> bool {
    let word = after_hash.split(|byte| b",;\t| ".contains(byte)).next().unwrap_or_default();
    let is_shouted = word.iter().any(u8::is_ascii_uppercase) && !word.iter().any(u8::is_ascii_lowercase);
    let is_too_wide =
        word.len() >= 2 && word.iter().all(|&byte| byte == b'#') && after_hash.len() > word.len();
    matches!(word, b"N/A" | b"N/D" | b"NV")
        || (is_shouted && matches!(word.last(), Some(b'!' | b'?')))
        || (is_too_wide && after_hash[word.len()] != b' ')
}
