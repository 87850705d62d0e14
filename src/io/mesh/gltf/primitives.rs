//! The triangles of one glTF mesh, in its own frame.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::accessors::{self, Accessors};
use super::document::{Document, Mesh, Primitive};
use super::draco::{self, Decoded};
use crate::base::{Count, Error, Result};
use crate::io::mesh::polygons::Purpose;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

#[derive(Default)]
pub struct Shape {
    pub positions: Vec<[f64; 3]>,
    /// Up to the last vertex that has one.
    pub uvs: Vec<[f32; 2]>,
    pub triangles: Vec<[u32; 3]>,
    /// The first triangle of each primitive that has any, and the primitive's index.
    pub starts: Vec<(usize, usize)>,
}

/// The primitives that are not points or lines, each with its index, its mode and the accessor of its positions.
fn surfaces(mesh: &Mesh) -> impl Iterator<Item = (usize, &Primitive, u32, usize)> {
    mesh.primitives.iter().enumerate().filter_map(|(index, primitive)| {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        (mode >= TRIANGLES).then_some((index, primitive, mode, primitive.attributes.position?))
    })
}

fn triangle_count(mode: u32, corners: usize) -> usize {
    if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) }
}

/// The vertices and the triangles that a mesh claims to have.
pub fn size(document: &Document, mesh: &Mesh) -> Result<[u64; 2]> {
    let (mut seen, mut vertices, mut triangles) = (HashSet::new(), 0u64, 0u64);
    for (_, primitive, mode, positions) in surfaces(mesh) {
        if let Some(packed) = draco::of(document, primitive) {
            let own = draco::size(document, primitive, packed)?;
            (vertices, triangles) =
                (vertices.saturating_add(own[0] as u64), triangles.saturating_add(own[1] as u64));
            continue;
        }
        let own = accessors::count::<3>(document, positions)?;
        if seen.insert(primitive.attributes) {
            vertices = vertices.saturating_add(own as u64);
        }
        let corners =
            primitive.indices.map_or(Ok(own), |indices| accessors::count::<1>(document, indices))?;
        triangles = triangles.saturating_add(triangle_count(mode, corners) as u64);
    }
    Ok([vertices, triangles])
}

impl Shape {
    pub fn read(accessors: &Accessors, mesh: &Mesh, purpose: Purpose) -> Result<Self> {
        // The primitives of a mesh with many materials often share all their vertices.
        let (mut shape, mut known) = (Self::default(), HashMap::new());
        for (index, primitive, mode, positions) in surfaces(mesh) {
            let uvs = primitive.attributes.uv.filter(|_| purpose == Purpose::Cage);
            let (mode, corners) = if let Some(packed) = draco::of(accessors.document, primitive) {
                let (decoded, ids) = (Decoded::new(accessors, primitive, packed)?, packed.attributes);
                let positions = decoded.attribute(accessors.document, ids.position, positions)?;
                let uvs = uvs.map(|uvs| {
                    decoded.attribute(accessors.document, ids.uv, uvs).map(|values| (uvs, values))
                });
                let first = shape.add_vertices(positions, uvs.transpose()?)?.start;
                (TRIANGLES, decoded.corners().map(|vertex| first + vertex).collect())
            } else {
                let vertices = match known.get(&primitive.attributes) {
                    Some(vertices) => Range::clone(vertices),
                    None => {
                        let uvs = uvs.map(|uvs| accessors.read(uvs).map(|values| (uvs, values)));
                        shape.add_vertices(accessors.read(positions)?, uvs.transpose()?)?
                    }
                };
                known.insert(primitive.attributes, vertices.clone());
                let all = || Ok(vertices.clone().collect());
                (
                    mode,
                    primitive
                        .indices
                        .map_or_else(all, |indices| corners(accessors, indices, vertices.clone()))?,
                )
            };
            if triangle_count(mode, corners.len()) > 0 {
                shape.starts.push((shape.triangles.len(), index));
            }
            shape.add_triangles(mode, &corners)?;
        }
        Ok(shape)
    }

    /// The UVs come with the number of their accessor.
    fn add_vertices(
        &mut self,
        positions: Vec<[f64; 3]>,
        uvs: Option<(usize, Vec<[f64; 2]>)>,
    ) -> Result<Range<u32>> {
        let start = self.positions.len();
        self.positions.extend(positions);
        if let Some((uvs, values)) = uvs {
            self.uvs.resize(start, [0.0; 2]);
            // glTF's v runs down the image.
            self.uvs.extend(values.into_iter().map(|[u, v]| [u as f32, (1.0 - v) as f32]));
            if self.uvs.len() != self.positions.len() {
                let [given, needed] = [self.uvs.len(), self.positions.len()].map(|end| Count(end - start));
                return Err(Error::input(format!("accessor {uvs} has {given} UVs for {needed} vertices")));
            }
        }
        Ok(start as u32..self.positions.len() as u32)
    }

    fn add_triangles(&mut self, mode: u32, corners: &[u32]) -> Result<()> {
        if mode > FAN {
            return Err(Error::input(format!("{mode} is not a primitive mode of glTF")));
        } else if mode == TRIANGLES && !corners.len().is_multiple_of(3) {
            let count = Count(corners.len());
            return Err(Error::input(format!(
                "a list of triangles has {count} corners, which is no multiple of 3"
            )));
        }
        let triangle = |k: usize| match mode {
            TRIANGLES => [3 * k, 3 * k + 1, 3 * k + 2],
            STRIP => [k, k + 1 + k % 2, k + 2 - k % 2],
            _ => [0, k + 1, k + 2],
        };
        let count = triangle_count(mode, corners.len());
        self.triangles.extend((0..count).map(|k| triangle(k).map(|corner| corners[corner])));
        Ok(())
    }
}

fn corners(accessors: &Accessors, indices: usize, vertices: Range<u32>) -> Result<Vec<u32>> {
    let vertex = |[index]: [f64; 1]| {
        if index.fract() == 0.0 && (0.0..vertices.len() as f64).contains(&index) {
            return Ok(vertices.start + index as u32);
        }
        let count = Count(vertices.len());
        Err(Error::input(format!(
            "accessor {indices}: there is no vertex {index}; there are {count}, counted from 0"
        )))
    };
    accessors.read(indices)?.into_iter().map(vertex).collect()
}
