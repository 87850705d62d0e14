//! OpenSubdiv's tags.

use super::integer;
use crate::base::{Error, Result};
use crate::ground::cage::{Boundary, Cage, CreaseMethod, LinearUvs};
use crate::io::text::{quoted, ungrouped_number};

pub enum Tag {
    Crease([u32; 2], f32),
    Corner(u32, f32),
    Hole(u32),
    /// `None` leaves out the faces along boundaries.
    Boundary(Option<Boundary>),
    LinearUvs(LinearUvs),
    CreaseMethod(CreaseMethod),
    SmoothTriangles(bool),
}

/// Later tags win.
pub fn apply(mut cage: Cage, tags: Vec<(u64, Tag)>) -> Result<Cage> {
    let mut has_boundary_faces = true;
    for (line, tag) in tags {
        let tagged = match tag {
            Tag::Crease(ends, sharpness) => cage.with_creases([(ends, sharpness)]),
            Tag::Corner(vertex, sharpness) => cage.with_corners([(vertex, sharpness)]),
            Tag::Hole(face) => cage.with_holes([face]),
            Tag::Boundary(rule) => {
                has_boundary_faces = rule.is_some();
                Ok(cage.with_boundary(rule.unwrap_or(Boundary::EdgeOnly)))
            }
            Tag::LinearUvs(rule) => Ok(cage.with_linear_uvs(rule)),
            Tag::CreaseMethod(method) => Ok(cage.with_crease_method(method)),
            Tag::SmoothTriangles(are_smooth) => Ok(cage.with_smooth_triangles(are_smooth)),
        };
        cage = tagged.map_err(crate::io::text::at_line(line))?;
    }
    Ok(if has_boundary_faces { cage } else { cage.without_boundary_faces() })
}

/// `None` for one that has no effect here.
pub fn parse(name: &[u8], words: &[&[u8]]) -> Result<Option<Vec<Tag>>> {
    use LinearUvs::{All, Boundaries, CornersOnly, CornersPlus1, CornersPlus2};
    let wrong =
        |values: &str| Err(Error::input(format!("the tag {} takes one value: {values}", quoted(name))));
    let rule = match (name, words.get(1..).unwrap_or_default()) {
        (b"crease" | b"corner" | b"hole", _) => return indexed(name, words).map(Some),
        (b"interpolateboundary", [b"0"]) => Tag::Boundary(None),
        (b"interpolateboundary", [b"1"]) => Tag::Boundary(Some(Boundary::EdgeAndCorner)),
        (b"interpolateboundary", [b"2"]) => Tag::Boundary(Some(Boundary::EdgeOnly)),
        (b"interpolateboundary", _) => return wrong("0, 1 or 2"),
        (b"facevaryinginterpolateboundary", [[digit @ b'0'..=b'5']]) => {
            let rules = [LinearUvs::None, CornersOnly, CornersPlus1, CornersPlus2, Boundaries, All];
            Tag::LinearUvs(rules[usize::from(digit - b'0')])
        }
        (b"facevaryinginterpolateboundary", _) => return wrong("0 to 5"),
        (b"creasemethod", [b"normal"]) => Tag::CreaseMethod(CreaseMethod::Uniform),
        (b"creasemethod", [b"chaikin"]) => Tag::CreaseMethod(CreaseMethod::Chaikin),
        (b"creasemethod", _) => return wrong("normal or chaikin"),
        (b"smoothtriangles", [b"catmark" | b"0"]) => Tag::SmoothTriangles(false),
        (b"smoothtriangles", [b"smooth" | b"1" | b"2"]) => Tag::SmoothTriangles(true),
        (b"smoothtriangles", _) => return wrong("catmark or smooth"),
        _ => return Ok(None),
    };
    Ok(Some(vec![rule]))
}

/// `I/F/S`, then I indices from 0 and F numbers: one for all the edges or vertices, or one for each.
fn indexed(name: &[u8], words: &[&[u8]]) -> Result<Vec<Tag>> {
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
