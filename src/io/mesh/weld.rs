//! Joins vertices that a format has split.

use std::collections::HashMap;
use std::hash::Hash;

use super::MeshOptions;
use super::polygons::{Named, Polygons};
use crate::base::{Error, Result};
use crate::ground::cage::Cage;

/// The distinct positions in the order in which they first come, and the new index of each old one.
pub fn positions(positions: &[[f64; 3]]) -> (Vec<[f64; 3]>, Vec<u32>) {
    // Adding zero makes −0 and +0 the same bits.
    distinct(positions.iter().map(|&position| (position.map(|value| (value + 0.0).to_bits()), position)))
}

/// The cage in which equal positions are one vertex, and equal UVs at a vertex are one UV.
pub fn cage(split: Polygons, options: &MeshOptions) -> Result<Named<Cage>> {
    let (positions, renumbered) = positions(&split.positions);
    let joined = |vertex: u32| renumbered[vertex as usize];
    let (mut welded, mut kept) = (Polygons { positions, ..Polygons::default() }, Vec::new());
    let (mut face, mut kept_faces) = (Vec::new(), Vec::new());
    for (number, range) in split.faces().enumerate() {
        face.clear();
        face.extend(&split.corners[range]);
        face.dedup_by_key(|vertex| joined(*vertex));
        let first = joined(face[0]);
        face.pop_if(|last| joined(*last) == first);
        let is_folded = matches!(face[..], [a, b, c, d] if joined(a) == joined(c) || joined(b) == joined(d));
        if face.len() >= 3 && !is_folded {
            kept.extend_from_slice(&face);
            welded.corners.extend(face.iter().map(|&vertex| joined(vertex)));
            welded.end_face();
            kept_faces.push(number);
        }
    }
    if kept.is_empty() {
        return Err(Error::input("no face is left once equal positions are welded"));
    }
    let uvs = (!split.uvs.is_empty()).then(|| {
        distinct(kept.iter().map(|&vertex| {
            let uv = split.uvs[vertex as usize];
            ((joined(vertex), uv.map(|value| (value + 0.0).to_bits())), uv)
        }))
    });
    welded.labels = split.labels;
    welded.labels.keep(&kept_faces);
    welded.into_cage(uvs, options)
}

/// The first value for each key, and which of those each item has.
fn distinct<K: Hash + Eq, V>(items: impl Iterator<Item = (K, V)>) -> (Vec<V>, Vec<u32>) {
    let (mut seen, mut values) = (HashMap::new(), Vec::new());
    let index = |(key, value)| {
        *seen.entry(key).or_insert_with(|| {
            values.push(value);
            (values.len() - 1) as u32
        })
    };
    let indices = items.map(index).collect();
    (values, indices)
}
