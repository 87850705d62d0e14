//! What every format is read into, and the ground or the cage that is made of it.

use std::ops::Range;

use super::frame::Frame;
use super::labels::Labels;
use super::{MeshOptions, triangulate};
use crate::base::{Error, MAX_MAGNITUDE, Result};
use crate::ground::TriMesh;
use crate::ground::cage::Cage;
use crate::io::text::{quoted, ungrouped_number};

/// UVs, and which one each corner has.
pub type CornerUvs = (Vec<[f32; 2]>, Vec<u32>);

/// With an id for each triangle of a mesh or face of a cage, and the ids' names, if the file has any.
pub type Named<T> = (T, Option<(Vec<u32>, Vec<String>)>);

/// Ground has no use for UVs or tags, so no fault in them should stop it.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Ground,
    Cage,
}

/// In the file's own axes. Readers see to it that each face has three corners or more, all in range.
#[derive(Default)]
pub struct Polygons {
    pub positions: Vec<[f64; 3]>,
    /// One for each position, or none.
    pub uvs: Vec<[f32; 2]>,
    pub corners: Vec<u32>,
    /// Where each face's corners end.
    pub ends: Vec<usize>,
    pub labels: Labels,
}

impl Polygons {
    /// Makes a face of the corners since the last one.
    pub fn end_face(&mut self) {
        self.ends.push(self.corners.len());
    }

    /// Each as a range of [`corners`](Self::corners).
    pub fn faces(&self) -> impl Iterator<Item = Range<usize>> + Clone + use<'_> {
        self.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }

    pub fn into_mesh(self, options: &MeshOptions) -> Result<Named<TriMesh>> {
        let frame = Frame::for_ground(&self, options)?;
        let mut triangles = Vec::with_capacity(self.ends.len());
        for (number, face) in self.faces().enumerate() {
            triangulate::append(&self.corners[face], &self.positions, &mut triangles)
                .map_err(|error| error.at(format_args!("face {number}")))?;
        }
        if frame.is_mirrored() {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let mesh = TriMesh::new(self.positions.iter().map(|&position| frame.local(position)), triangles)?;
        let corners_before = |face: usize| face.checked_sub(1).map_or(0, |last| self.ends[last]);
        let triangles =
            |faces: Range<usize>| corners_before(faces.end) - corners_before(faces.start) - 2 * faces.len();
        Ok((mesh.with_anchor(frame.anchor())?, self.labels.spread(self.ends.len(), triangles)))
    }

    pub fn into_cage(mut self, mut uvs: Option<CornerUvs>, options: &MeshOptions) -> Result<Named<Cage>> {
        let frame = Frame::for_cage(&self, options)?;
        if frame.is_mirrored() {
            for face in self.faces().collect::<Vec<_>>() {
                self.corners[face.clone()][1..].reverse();
                if let Some((_, indices)) = &mut uvs {
                    indices[face][1..].reverse();
                }
            }
        }
        let positions = self.positions.iter().map(|&position| frame.local(position));
        let mut cage = Cage::new(positions, self.faces().map(|face| &self.corners[face]))?;
        (cage.anchor, cage.elevation) = (frame.anchor(), frame.elevation());
        if let Some((values, indices)) = uvs {
            cage = cage.with_uvs(values, indices)?;
        }
        Ok((cage, self.labels.spread(self.ends.len(), |faces| faces.len())))
    }
}

/// For text, where a bad one can still be named by its line.
pub fn coordinate(word: &[u8]) -> Result<f64> {
    let value = Some(ungrouped_number(word)?).filter(|value| value.abs() <= MAX_MAGNITUDE.into());
    value
        .ok_or_else(|| Error::input(format!("{} must be finite and within ±{MAX_MAGNITUDE:e}", quoted(word))))
}
