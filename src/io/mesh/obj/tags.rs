//! OpenSubdiv's tags.

use super::integer;
use crate::base::{Error, Result};
use crate::ground::cage::Cage;
use crate::io::text::ungrouped_number;

pub enum Tag {
    Crease([u32; 2], f32),
    Corner(u32, f32),
    Hole(u32),
}

impl Tag {
    pub fn apply(self, cage: Cage) -> Result<Cage> {
        match self {
            Self::Crease(ends, sharpness) => cage.with_creases([(ends, sharpness)]),
            Self::Corner(vertex, sharpness) => cage.with_corners([(vertex, sharpness)]),
            Self::Hole(face) => cage.with_holes([face]),
        }
    }
}

/// `I/F/S`, then I indices from 0 and F numbers: one for all the edges or vertices, or one for each.
pub fn parse(name: &[u8], words: &[&[u8]]) -> Result<Vec<Tag>> {
    let malformed =
        || Error::input("a tag is written `t crease 2/1/0 A B S`, `t corner 1/1/0 V S` or `t hole 1/0/0 F`");
    let (counts, values) = words.split_first().ok_or_else(malformed)?;
    let count = |k| counts.split(|&byte| byte == b'/').nth(k).and_then(|part| integer::<usize>(part).ok());
    let (indices, numbers) =
        count(0).and_then(|count| values.split_at_checked(count)).ok_or_else(malformed)?;
    let indices = indices.iter().map(|word| integer(word)).collect::<Result<Vec<u32>>>()?;
    let numbers =
        numbers.iter().map(|word| Ok(ungrouped_number(word)? as f32)).collect::<Result<Vec<_>>>()?;

    let (width, is_hole) = (if name == b"crease" { 2 } else { 1 }, name == b"hole");
    let fits =
        count(1) == Some(numbers.len()) && (is_hole || [1, indices.len() / width].contains(&numbers.len()));
    if !fits || indices.is_empty() || indices.len() % width != 0 {
        return Err(malformed());
    }
    let tag = |(k, indices): (usize, &[u32])| match *indices {
        [face] if is_hole => Tag::Hole(face),
        [a, b] => Tag::Crease([a, b], numbers[k % numbers.len()]),
        _ => Tag::Corner(indices[0], numbers[k % numbers.len()]),
    };
    Ok(indices.chunks(width).enumerate().map(tag).collect())
}
