//! PLY, as text or in either byte order.
//!
//! It is read here, and not by `ply-rs-bw`, because with that users would lose two things. A file whose header counts too
//! few elements is refused, not cut short in silence. And values that ground does not use need not be numbers, such as the
//! `-nan(ind)` that Windows programs leave in normals.

mod body;
mod header;

use self::body::{Body, Record, whole};
use self::header::{Element, Header};
use super::polygons::{Polygons, Purpose};
use crate::base::{Count, Error, Result};
use crate::io::file;
use crate::io::text::{filled_lines, quoted};

pub fn is_one(bytes: &[u8]) -> bool {
    let mut lines = filled_lines(bytes).map(|line| line.trim_ascii().to_ascii_lowercase());
    lines.next().is_some_and(|line| line == b"ply") && lines.any(|line| line.starts_with(b"format"))
}

pub fn read(bytes: &[u8], purpose: Purpose) -> Result<Polygons> {
    let bytes = file::unmarked(bytes);
    let header = Header::parse(&bytes)?;
    let elements = || header.elements.iter().filter(|element| element.count > 0);
    let vertices = match elements().filter(|element| element.name == b"vertex").collect::<Vec<_>>()[..] {
        [] => return Err(Error::input("it has no vertices")),
        [element] => element.count,
        _ => return Err(Error::input("it has two elements called `vertex`")),
    };
    if !elements().any(|element| matches!(&element.name[..], b"face" | b"tristrips")) {
        return Err(no_faces());
    }
    elements().try_for_each(|element| check_count(element, bytes.len() - header.bytes))?;

    let (mut polygons, mut body, mut record) =
        (Polygons::default(), Body::new(&header, &bytes)?, Record::default());
    for element in elements().filter(|element| !element.properties.is_empty()) {
        let wanted = wanted_properties(element, purpose)?;
        let mut read_one = || {
            body.read(element, &wanted, &mut record)?;
            match (&element.name[..], &wanted[..]) {
                (b"face", &[list]) => add_face(&mut polygons, record.get(list), vertices)?,
                (b"tristrips", &[list]) => add_strips(&mut polygons, record.get(list), vertices)?,
                (b"vertex", &[x, y, z, ref uv @ ..]) => {
                    polygons.positions.push([x, y, z].map(|property| record.get(property)[0]));
                    polygons
                        .uvs
                        .extend(uv.first_chunk().map(|uv| uv.map(|property| record.get(property)[0] as f32)));
                }
                _ => {}
            }
            Ok(())
        };
        for number in 0..element.count {
            read_one()
                .map_err(|error: Error| error.at(format_args!("{} {number}", element.name.escape_ascii())))?;
        }
    }
    body.finish()?;
    if polygons.positions.is_empty() {
        Err(Error::input("its vertices have no properties"))
    } else if polygons.ends.is_empty() {
        Err(no_faces())
    } else {
        Ok(polygons)
    }
}

/// The places of x, y, z and perhaps u, v, or that of the list of corners.
fn wanted_properties(element: &Element, purpose: Purpose) -> Result<Vec<usize>> {
    match &element.name[..] {
        b"vertex" => {
            let coordinate = |name| {
                let missing = || Error::input(format!("its vertices have no property `{name}`"));
                element.find(&[name], false).ok_or_else(missing)
            };
            let u = element.find(&["s", "u", "texture_s", "texture_u"], false);
            let v = element.find(&["t", "v", "texture_t", "texture_v"], false);
            let uv = u.zip(v).filter(|_| purpose == Purpose::Cage).into_iter().flat_map(<[usize; 2]>::from);
            ["x", "y", "z"].map(coordinate).into_iter().chain(uv.map(Ok)).collect()
        }
        b"face" | b"tristrips" => {
            let missing = || Error::input("its faces have no list called `vertex_indices` or `vertex_index`");
            Ok(vec![element.find(&["vertex_indices", "vertex_index"], true).ok_or_else(missing)?])
        }
        _ => Ok(Vec::new()),
    }
}

fn no_faces() -> Error {
    Error::input("it has no faces, so it is a point cloud; make a surface of it first")
}

/// Each property takes a byte at the least.
fn check_count(element: &Element, bytes: usize) -> Result<()> {
    if element.count.saturating_mul(element.properties.len() as u64) <= bytes as u64 {
        return Ok(());
    }
    Err(Error::input(format!(
        "its header says {} of element {}, but only {} bytes follow; it is cut short or damaged",
        Count(element.count),
        quoted(&element.name),
        Count(bytes)
    )))
}

/// Some programs store points and lines as faces. Those are passed over.
fn add_face(polygons: &mut Polygons, indices: &[f64], vertices: u64) -> Result<()> {
    if indices.len() < 3 {
        return Ok(());
    }
    for &index in indices {
        polygons.corners.push(whole(index).filter(|&index| u64::from(index) < vertices).ok_or_else(
            || {
                Error::input(format!(
                    "there is no vertex {index}; there are {}, counted from 0",
                    Count(vertices)
                ))
            },
        )?);
    }
    polygons.end_face();
    Ok(())
}

/// An index of −1 ends a strip. One that repeats only turns it round.
fn add_strips(polygons: &mut Polygons, indices: &[f64], vertices: u64) -> Result<()> {
    for (k, corners) in indices.split(|&index| index == -1.0).flat_map(|strip| strip.windows(3).enumerate()) {
        let [a, b, c] = [0, 1 + k % 2, 2 - k % 2].map(|corner| corners[corner]);
        if a != b && b != c && c != a {
            add_face(polygons, &[a, b, c], vertices)?;
        }
    }
    Ok(())
}
