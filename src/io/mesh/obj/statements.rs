//! Cuts an OBJ into statements.

use crate::base::Result;
use crate::io::text::{Lines, words};

/// Statements that end in a name or a path, whose last character may be a backslash.
const NAMING: [&[u8]; 4] = [b"o", b"g", b"usemtl", b"mtllib"];

/// Reads the next one: in lower case, without comments, and with continued lines joined. One that gives a name is
/// also put in `written`, in its own case. Returns false at the end of the file.
pub fn next(lines: &mut Lines, statement: &mut Vec<u8>, written: &mut Vec<u8>) -> Result<bool> {
    statement.clear();
    written.clear();
    let (mut start, mut is_naming) = (0, false);
    while lines.append_next(statement)? {
        let line = &mut statement[start..];
        let is_keyword = |word: &[u8]| NAMING.iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
        is_naming |= start == 0 && words(line).next().is_some_and(is_keyword);
        if is_naming {
            written.extend(line[..name_end(line)].trim_ascii());
        }
        line.make_ascii_lowercase();
        let line = line[..comment_start(line)].trim_ascii_end();
        let (length, is_continued) = match line {
            [before @ .., b'\\'] => {
                (before.len(), !is_naming || before.last().is_none_or(u8::is_ascii_whitespace))
            }
            _ => (line.len(), false),
        };
        statement.truncate(start + length);
        if !is_continued {
            return Ok(true);
        }
        written.pop_if(|last| *last == b'\\');
        statement.push(b' ');
        start = statement.len();
    }
    Ok(start > 0)
}

/// 3ds Max calls a material `Material #25`, so after a name a comment starts only with a `#` that stands alone.
fn name_end(line: &[u8]) -> usize {
    let is_gap = |at: usize| line.get(at).is_none_or(u8::is_ascii_whitespace);
    (1..line.len()).find(|&at| line[at] == b'#' && is_gap(at - 1) && is_gap(at + 1)).unwrap_or(line.len())
}

/// Microsoft's C library prints `1.#INF` and `-1.#IND`, which must not be cut down to 1 and −1.
fn comment_start(line: &[u8]) -> usize {
    let is_in_number = |at: usize| {
        line[..at].ends_with(b"1.") && line.get(at + 1).is_some_and(|next| !next.is_ascii_whitespace())
    };
    (0..line.len()).find(|&at| line[at] == b'#' && !is_in_number(at)).unwrap_or(line.len())
}
