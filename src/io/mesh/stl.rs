//! STL, binary or ASCII.

use glam::Vec3;

use super::polygons::{Polygons, coordinate};
use super::weld;
use crate::base::{Count, Error, Result};
use crate::io::text::{Lines, at_line, filled_lines, quoted, words};

/// 80 bytes of anything, and the number of facets.
const HEADER_BYTES: usize = 84;
/// A normal, three corners and two spare bytes.
const FACET_BYTES: usize = 50;

pub fn is_one(bytes: &[u8]) -> bool {
    let mut lines = filled_lines(bytes);
    let mut next_starts = |word: &[u8]| lines.next().is_some_and(|line| starts_with(&line, word));
    is_binary_with_sound_facets(bytes) || (next_starts(b"solid") && next_starts(b"facet"))
}

/// A binary file has no signature, and raw heights can have the right length by chance.
fn is_binary_with_sound_facets(bytes: &[u8]) -> bool {
    let first_facets = || bytes[HEADER_BYTES..].as_chunks().0.iter().take(64).map(vectors);
    let is_normal = |normal: Vec3| normal == Vec3::ZERO || (normal.length() - 1.0).abs() < 0.01;
    has_binary_length(bytes)
        && first_facets().all(|[normal, ..]| is_normal(normal))
        && first_facets().any(|[_, a, b, c]| (b - a).cross(c - a).length().is_normal())
}

pub fn read(bytes: &[u8]) -> Result<Polygons> {
    // Many binary files start with "solid" too. Unlike text, they hold zeros.
    let is_ascii = !has_binary_length(bytes)
        && filled_lines(bytes).next().is_some_and(|line| starts_with(&line, b"solid"))
        && (is_one(bytes) || !bytes.contains(&0));
    let corners = if is_ascii { ascii_corners(bytes) } else { binary_corners(bytes) }?;
    if corners.is_empty() {
        return Err(Error::input("it has no facets"));
    }
    let (positions, corners) = weld::positions(&corners);
    let ends = (3..=corners.len()).step_by(3).collect();
    Ok(Polygons { positions, corners, ends, ..Polygons::default() })
}

fn starts_with(line: &[u8], word: &[u8]) -> bool {
    line.trim_ascii_start().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The number of facets that the header gives, and the length of a file with that many.
fn claimed(bytes: &[u8]) -> Option<(u32, u64)> {
    let count = u32::from_le_bytes(*bytes.get(..HEADER_BYTES)?.last_chunk()?);
    Some((count, HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count)))
}

fn has_binary_length(bytes: &[u8]) -> bool {
    claimed(bytes).is_some_and(|(_, length)| length == bytes.len() as u64)
}

fn vectors(facet: &[u8; FACET_BYTES]) -> [Vec3; 4] {
    let floats = facet.as_chunks().0;
    [0, 3, 6, 9].map(|start| Vec3::from([0, 1, 2].map(|k| f32::from_le_bytes(floats[start + k]))))
}

fn binary_corners(bytes: &[u8]) -> Result<Vec<[f64; 3]>> {
    let (count, length) =
        claimed(bytes).ok_or_else(|| Error::input("it does not start as an STL file does"))?;
    if length > bytes.len() as u64 {
        return Err(Error::input(format!(
            "its header says {} facets, which take {} bytes, but it has {}; it is cut short or is not STL",
            Count(count),
            Count(length),
            Count(bytes.len())
        )));
    }
    let (facets, spare) = bytes[HEADER_BYTES..].as_chunks();
    // A program that writes to a pipe cannot go back to fill in the count.
    let (facets, more) =
        facets.split_at(if count == 0 && spare.is_empty() { facets.len() } else { count as usize });
    if !more.as_flattened().iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        return Err(Error::input(format!(
            "its header says {} facets, but it has bytes for {}; it is damaged or is not STL",
            Count(count),
            Count(facets.len() + more.len())
        )));
    }
    let corners = facets.iter().map(vectors).flat_map(|[_, corners @ ..]| corners);
    if let Some(corner) = corners.clone().position(|corner| !corner.is_finite()) {
        return Err(Error::input(format!("facet {} has a corner that is not finite", corner / 3)));
    }
    Ok(corners.map(|corner| corner.as_dvec3().into()).collect())
}

fn ascii_corners(bytes: &[u8]) -> Result<Vec<[f64; 3]>> {
    let (mut ascii, mut lines, mut line) = (Ascii::default(), Lines::new(bytes)?, Vec::new());
    while lines.append_next(&mut line)? {
        line.make_ascii_lowercase();
        ascii.line(&line).map_err(at_line(lines.number))?;
        line.clear();
    }
    if ascii.is_in_solid || ascii.corners.len() > ascii.closed {
        return Err(Error::input("it ends before `endsolid`, so it is cut short"));
    }
    Ok(ascii.corners)
}

#[derive(Default)]
struct Ascii {
    corners: Vec<[f64; 3]>,
    /// How many of them belong to facets that have ended.
    closed: usize,
    is_in_solid: bool,
}

impl Ascii {
    fn line(&mut self, line: &[u8]) -> Result<()> {
        let mut words = words(line);
        while let Some(word) = words.next() {
            // Some programs write `end facet`.
            let joined = (word == b"end").then(|| [word, words.next().unwrap_or_default()].concat());
            let word = joined.as_deref().unwrap_or(word);
            match word {
                b"facet" | b"outer" | b"loop" | b"endloop" => {}
                // Writers print the normal of a flat facet in many ways, and it is not needed.
                b"normal" => drop(words.nth(2)),
                b"vertex" => {
                    let too_few = || Error::input("the vertex has too few coordinates");
                    let mut next = || coordinate(words.next().ok_or_else(too_few)?);
                    self.corners.push([next()?, next()?, next()?]);
                }
                b"endfacet" => match self.corners.len() - self.closed {
                    3 => self.closed += 3,
                    count => return Err(Error::input(format!("the facet has {count} vertices; it needs 3"))),
                },
                _ if word.starts_with(b"solid") || word.starts_with(b"endsolid") => {
                    // The rest of the line is a name.
                    self.is_in_solid = word.starts_with(b"solid");
                    break;
                }
                _ => return Err(Error::input(format!("{} is not a word of STL", quoted(word)))),
            }
        }
        Ok(())
    }
}
