//! A mesh that is to be written.

use crate::base::{Count, Error, Result};
use crate::ground::Axes;

/// A mesh in the local frame, to be written as OBJ or GLB.
///
/// ```
/// use trueground::io::Model;
///
/// let mut obj = Vec::new();
/// Model::new(&[[0.0, 0.0, 0.0], [0.0, 0.5, 1.0], [1.0, 0.0, 0.0]], &[[0, 1, 2]]).write_obj(&mut obj)?;
/// assert_eq!(obj, b"v 0 0 0\nv 0 0.5 1\nv 1 0 0\nf 1 2 3\n");
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Model<'a> {
    pub(super) positions: &'a [[f32; 3]],
    pub(super) axes: Axes,
    pub(super) elevation: f64,
    /// One for each position, or none.
    pub(super) normals: &'a [[f32; 3]],
    pub(super) tangents: &'a [[f32; 4]],
    pub(super) uvs: &'a [[f32; 2]],
    /// For each corner of each face, its position and, if there are any, its UV.
    pub(super) corners: &'a [u32],
    pub(super) uv_corners: &'a [u32],
    /// Corners in a face.
    pub(super) arity: usize,
}

impl<'a> Model<'a> {
    /// Faces of `N` corners each: triangles, quads or other convex polygons.
    pub fn new<const N: usize>(positions: &'a [[f32; 3]], faces: &'a [[u32; N]]) -> Self {
        const { assert!(N >= 3, "a face has at least three corners") };
        let (axes, elevation, normals, tangents, uvs, uv_corners) = Default::default();
        Self {
            positions,
            axes,
            elevation,
            normals,
            tangents,
            uvs,
            corners: faces.as_flattened(),
            uv_corners,
            arity: N,
        }
    }

    /// Sets the axes of the file. Faces are reversed if those are mirrored, so they keep their fronts.
    pub fn with_axes(self, axes: Axes) -> Self {
        Self { axes, ..self }
    }

    /// Adds this to every height, in f64: see [`Cage::elevation`](crate::Cage::elevation).
    pub fn with_elevation(self, elevation: f64) -> Self {
        Self { elevation, ..self }
    }

    /// One for each position, or none. One that is zero is written as that of the faces round it.
    pub fn with_normals(self, normals: &'a [[f32; 3]]) -> Self {
        Self { normals, ..self }
    }

    /// One for each position, with its handedness, or none. OBJ has no place for them.
    pub fn with_tangents(self, tangents: &'a [[f32; 4]]) -> Self {
        Self { tangents, ..self }
    }

    /// Texture coordinates, and for each face which of them its corners have.
    pub fn with_uvs<const N: usize>(self, uvs: &'a [[f32; 2]], faces: &'a [[u32; N]]) -> Self {
        Self { uvs, uv_corners: faces.as_flattened(), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let uv_corners = if self.uvs.is_empty() {
            self.corners.len().min(self.uv_corners.len())
        } else {
            self.corners.len()
        };
        for (name, given, wanted, of) in [
            (
                "normals",
                self.normals.len(),
                if self.normals.is_empty() { 0 } else { self.positions.len() },
                "positions",
            ),
            (
                "tangents",
                self.tangents.len(),
                if self.tangents.is_empty() { 0 } else { self.positions.len() },
                "positions",
            ),
            ("corners with UVs", self.uv_corners.len(), uv_corners, "corners"),
        ] {
            if given != wanted {
                return Err(Error::input(format!(
                    "there are {} {name} for {} {of}",
                    Count(given),
                    Count(wanted)
                )));
            }
        }
        for (name, indices, count) in
            [("vertex", self.corners, self.positions.len()), ("UV", self.uv_corners, self.uvs.len())]
        {
            if let Some(corner) = indices.iter().position(|&index| index as usize >= count) {
                let why = format!("there is no {name} {}; there are {}", indices[corner], Count(count));
                return Err(Error::input(why).at(format_args!("face {}", corner / self.arity)));
            }
        }
        Ok(())
    }

    /// Indices into `corners`, face by face, wound for the file's axes. Each face keeps its first corner.
    pub(super) fn faces(self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let (arity, is_mirrored) = (self.arity, self.axes.is_mirrored());
        let face =
            move |start| (0..arity).map(move |k| start + if is_mirrored { (arity - k) % arity } else { k });
        (0..self.corners.len()).step_by(arity).map(face)
    }
}
