//! Ground as any triangles.

use std::fmt;
use std::sync::Arc;

use glam::{DMat4, Mat4, Vec3};

use crate::base::{Count, Error, Result, check_values, flush};
use crate::ground::smooth::Smooth;
use crate::ground::{Anchor, Heightfield};

/// Triangles in any number of layers: floors, bridges, caves and walls.
///
/// Y is up. Either side of a triangle is ground, however it is wound. One that is vertical or has no area is never
/// stood on, and does no harm.
///
/// ```
/// use trueground::TriMesh;
///
/// let ramp = TriMesh::new([[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 3.0, 0.0]], [[0, 1, 2]])?;
/// assert_eq!(ramp.area(), 10.0);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone)]
pub struct TriMesh {
    pub(crate) positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    anchor: Anchor,
    /// If it stands for a limit surface, on which points then land.
    pub(crate) smooth: Option<Arc<Smooth>>,
}

impl TriMesh {
    /// The most triangles, and the most vertices.
    pub const MAX_TRIANGLES: u32 = 1 << 28;

    /// A mesh whose triangles count their vertices from 0. Coordinates smaller than 2⁻⁶⁰ are stored as +0.
    ///
    /// # Errors
    /// There is no triangle or there are too many, an index is out of range, or a position is not finite or is beyond
    /// [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE).
    pub fn new(
        positions: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let most = Self::MAX_TRIANGLES as usize;
        let positions: Vec<_> = positions.into_iter().take(most + 1).map(|at| at.into().map(flush)).collect();
        let triangles: Vec<_> = triangles.into_iter().take(most + 1).collect();
        if triangles.is_empty() {
            return Err(Error::input("the mesh has no triangles"));
        }
        if triangles.len().max(positions.len()) > most {
            return Err(Error::too_large(format!(
                "a mesh may have at most {} triangles or vertices",
                Count(most)
            )));
        }
        check_values(positions.as_flattened(), 3, "vertex")?;
        let corners = triangles.as_flattened();
        if let Some(corner) = corners.iter().position(|&vertex| vertex as usize >= positions.len()) {
            let (triangle, vertex, count) = (corner / 3, corners[corner], Count(positions.len()));
            return Err(Error::input(format!(
                "triangle {triangle}: there is no vertex {vertex}; there are {count}, counted from 0"
            )));
        }
        Ok(Self { positions, triangles, anchor: Anchor::default(), smooth: None })
    }

    /// Rotates, scales or moves the vertices by an affine matrix, given column by column as glam's
    /// `to_cols_array_2d` gives it. Queries stay vertical in the world. A mirror keeps each triangle's front.
    ///
    /// The triangles of a [limit surface](crate::limit) become plain ones. To keep it smooth, place it in a world.
    ///
    /// # Errors
    /// The matrix is not affine, or takes a vertex beyond [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE).
    pub fn with_transform(mut self, columns: impl Into<[[f32; 4]; 4]>) -> Result<Self> {
        let matrix: DMat4 = Mat4::from_cols_array_2d(&columns.into()).as_dmat4();
        if matrix.row(3).to_array() != [0.0, 0.0, 0.0, 1.0] {
            return Err(Error::input(format!(
                "the matrix's last row is {:?}, not [0, 0, 0, 1]; give an affine one, column by column",
                matrix.row(3).to_array()
            )));
        }
        // Written out, because glam fuses multiply-adds on some targets.
        for position in &mut self.positions {
            let [x, y, z] = position.map(f64::from);
            let moved = matrix.x_axis * x + matrix.y_axis * y + matrix.z_axis * z + matrix.w_axis;
            *position = moved.truncate().as_vec3().to_array().map(flush);
        }
        check_values(self.positions.as_flattened(), 3, "after the transform, vertex")?;
        if matrix.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(Self { smooth: None, ..self })
    }

    /// Places the local frame on a map.
    ///
    /// # Errors
    /// The anchor is not finite.
    pub fn with_anchor(self, anchor: Anchor) -> Result<Self> {
        Ok(Self { anchor: anchor.checked()?, ..self })
    }

    /// The local positions of the vertices.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// The triangles, as indices into [`vertices`](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The place of the local frame on the map.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The local `[x, z]` for map coordinates. The anchor is subtracted before anything becomes f32.
    #[inline]
    pub fn to_local(&self, map: [f64; 2]) -> [f32; 2] {
        self.anchor.to_local(map)
    }

    /// The lowest and the highest corner of the box around the triangles.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let corners = self.triangles.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]);
        let grow =
            |[low, high]: [Vec3; 2], corner: [f32; 3]| [low.min(corner.into()), high.max(corner.into())];
        corners.fold([Vec3::MAX, Vec3::MIN], grow).map(Vec3::into)
    }

    /// The area of all triangles, counting one side of each.
    pub fn area(&self) -> f64 {
        let area = |triangle| {
            let [a, b, c] = self.corners(triangle).map(|corner| Vec3::from(corner).as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        (0..self.triangles.len() as u32).map(area).sum()
    }

    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [[f32; 3]; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }
}

impl Heightfield {
    /// The same [`triangles`](Self::triangles) as a mesh, with the same anchor. That is how a grid is tilted or
    /// turned: see [`TriMesh::with_transform`].
    ///
    /// Every sample keeps its index. One that is missing, and so unused, lies at height 0.
    ///
    /// # Errors
    /// All is holes, or there are more than [`TriMesh::MAX_TRIANGLES`].
    pub fn to_mesh(&self) -> Result<TriMesh> {
        let positions = self.vertices().map(|[x, y, z]| [x, if y.is_nan() { 0.0 } else { y }, z]);
        TriMesh::new(positions, self.triangles())?.with_anchor(self.anchor())
    }
}

impl fmt::Debug for TriMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("TriMesh");
        fields
            .field("vertices", &self.positions.len())
            .field("triangles", &self.triangles.len())
            .field("anchor", &self.anchor);
        self.smooth
            .iter()
            .fold(&mut fields, |fields, smooth| fields.field("limit_within", &smooth.tolerance))
            .finish()
    }
}
