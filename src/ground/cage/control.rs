//! A control mesh, validated.

use super::INFINITE;
use super::topology::Topology;
use crate::base::{Count, Error, Result, check_values};
use crate::ground::Anchor;

/// What happens at a boundary vertex that has just one face. Boundary edges are always sharp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Boundary {
    /// It stays where it is.
    #[default]
    EdgeAndCorner,
    /// It is rounded off.
    EdgeOnly,
}

/// How a crease's sharpness decays from one level to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CreaseMethod {
    /// By one.
    #[default]
    Uniform,
    /// By one, after blending with the creases that it meets.
    Chaikin,
}

/// Where UVs are interpolated linearly instead of smoothly: OpenSubdiv's six rules, each adding to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LinearUvs {
    /// Nowhere: smooth wherever the surface is.
    None,
    /// At the corners of UV islands.
    CornersOnly,
    /// Also where three or more islands meet.
    CornersPlus1,
    /// Also at concave corners and at the ends of seams.
    CornersPlus2,
    /// All along seams and boundaries.
    #[default]
    Boundaries,
    /// Everywhere.
    All,
}

/// A control mesh for Catmull–Clark subdivision: any polygons, open or closed, in any number of pieces.
///
/// The rules are OpenSubdiv's. An edge with more than two faces, or with two that are wound against each other, is
/// infinitely sharp. A vertex whose faces do not form one fan stays put, unless it lies along such edges.
///
/// ```
/// use trueground::Cage;
///
/// let positions = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let tetrahedron = Cage::new(positions, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
/// let creased = tetrahedron.with_creases([([0, 3], 2.5)])?;
/// assert_eq!(creased.faces().len(), 4);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone)]
pub struct Cage {
    pub(super) positions: Vec<[f32; 3]>,
    pub(crate) anchor: Anchor,
    pub(crate) elevation: f64,
    pub(super) topology: Topology,
    /// Where one edge or vertex is given twice, the later counts.
    pub(crate) creases: Vec<([u32; 2], f64)>,
    pub(crate) corners: Vec<(u32, f64)>,
    pub(super) is_hole: Vec<bool>,
    /// The UVs, and which one each face corner has.
    pub(super) uvs: Option<(Vec<[f32; 2]>, Vec<u32>)>,
    pub(crate) boundary: Boundary,
    pub(crate) crease_method: CreaseMethod,
    pub(super) linear_uvs: LinearUvs,
    /// Whether the edges of triangles follow OpenSubdiv's smoother rule.
    pub(crate) smooth_triangles: bool,
}

impl Cage {
    /// The most corners that a face, or faces that a vertex, may have. It bounds every loop in the shaders.
    pub const MAX_VALENCE: usize = 4096;

    /// A cage whose faces list their vertices counter-clockwise, counting from 0.
    ///
    /// # Errors
    /// There is no face, a face has under three vertices, an index is out of range, a position is not finite or is
    /// beyond [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE), or [`MAX_VALENCE`](Self::MAX_VALENCE) is passed.
    pub fn new(
        positions: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        faces: impl IntoIterator<Item = impl AsRef<[u32]>>,
    ) -> Result<Self> {
        let positions: Vec<[f32; 3]> = positions.into_iter().map(Into::into).collect();
        check_values(positions.as_flattened(), 3, "vertex")?;
        let (mut starts, mut corners) = (vec![0], Vec::new());
        for (face, vertices) in faces.into_iter().enumerate() {
            let vertices = vertices.as_ref();
            if !(3..=Self::MAX_VALENCE).contains(&vertices.len()) {
                let (count, most) = (vertices.len(), Count(Self::MAX_VALENCE));
                return Err(Error::input(format!(
                    "face {face} has {count} vertices; it needs from 3 to {most}"
                )));
            }
            for &vertex in vertices {
                check_index(vertex, positions.len(), "vertex")
                    .map_err(|error| error.at(format_args!("face {face}")))?;
            }
            corners.extend(vertices);
            if corners.len().max(positions.len()) > 1 << 28 {
                return Err(Error::too_large(format!("a cage may have at most {} corners", Count(1 << 28))));
            }
            starts.push(corners.len() as u32);
        }
        if corners.is_empty() {
            return Err(Error::input("the cage has no faces"));
        }

        let topology = Topology::new(positions.len(), starts, corners);
        if let Some(vertex) = topology.vertices().find(|&v| topology.corners_at(v).len() > Self::MAX_VALENCE)
        {
            let most = Count(Self::MAX_VALENCE);
            return Err(Error::too_large(format!("vertex {vertex} has more than the limit of {most} faces")));
        }
        Ok(Self::plain(positions, topology))
    }

    pub(super) fn plain(positions: Vec<[f32; 3]>, topology: Topology) -> Self {
        let (anchor, elevation, creases, corners, uvs, boundary, crease_method, linear_uvs) =
            Default::default();
        let is_hole = vec![false; topology.faces().len()];
        Self {
            positions,
            anchor,
            elevation,
            topology,
            creases,
            corners,
            is_hole,
            uvs,
            boundary,
            crease_method,
            linear_uvs,
            smooth_triangles: false,
        }
    }

    /// Sharpens edges, each given by its two vertices. Sharpness s holds for s levels; 10 or more holds for good.
    ///
    /// # Errors
    /// There is no such edge, or a sharpness is negative or NaN.
    pub fn with_creases(mut self, creases: impl IntoIterator<Item = ([u32; 2], f32)>) -> Result<Self> {
        for ([a, b], sharpness) in creases {
            let at = |error: Error| error.at(format_args!("the crease from vertex {a} to {b}"));
            check_index(a.max(b), self.positions.len(), "vertex").map_err(at)?;
            self.topology.edge_between([a, b]).ok_or_else(|| at(Error::input("no face has that edge")))?;
            self.creases.push(([a, b], check_sharpness(sharpness).map_err(at)?));
        }
        Ok(self)
    }

    /// Sharpens vertices, as [`with_creases`](Self::with_creases) does edges.
    ///
    /// # Errors
    /// There is no such vertex, or a sharpness is negative or NaN.
    pub fn with_corners(mut self, corners: impl IntoIterator<Item = (u32, f32)>) -> Result<Self> {
        for (vertex, sharpness) in corners {
            let checked = check_index(vertex, self.positions.len(), "vertex").and(check_sharpness(sharpness));
            self.corners.push((
                vertex,
                checked.map_err(|error| error.at(format_args!("the corner at vertex {vertex}")))?,
            ));
        }
        Ok(self)
    }

    /// Leaves faces out of the result. They still shape their neighbours.
    ///
    /// # Errors
    /// There is no such face.
    pub fn with_holes(mut self, faces: impl IntoIterator<Item = u32>) -> Result<Self> {
        for face in faces {
            check_index(face, self.is_hole.len(), "face").map_err(|error| error.at("a hole"))?;
            self.is_hole[face as usize] = true;
        }
        Ok(self)
    }

    /// Gives each corner of each face, in order, one of `uvs`. Where the indices at a vertex differ, there is a seam.
    ///
    /// # Errors
    /// The number of indices is wrong, one is out of range, or a UV is not finite.
    pub fn with_uvs(
        mut self,
        uvs: impl IntoIterator<Item = impl Into<[f32; 2]>>,
        indices: impl IntoIterator<Item = u32>,
    ) -> Result<Self> {
        let uvs: Vec<[f32; 2]> = uvs.into_iter().map(Into::into).collect();
        let indices: Vec<_> = indices.into_iter().collect();
        check_values(uvs.as_flattened(), 2, "UV")?;
        let [needed, given] = [self.topology.corners().len(), indices.len()].map(Count);
        if needed.0 != given.0 {
            return Err(Error::input(format!(
                "the faces have {needed} corners, but {given} UV indices were given"
            )));
        }
        for (corner, &index) in (0..).zip(&indices) {
            let face = self.topology.face_of(corner);
            check_index(index, uvs.len(), "UV").map_err(|error| error.at(format_args!("face {face}")))?;
        }
        self.uvs = Some((uvs, indices));
        Ok(self)
    }

    /// Says where its local frame lies on the map.
    ///
    /// # Errors
    /// The anchor is not finite.
    pub fn with_anchor(self, anchor: Anchor) -> Result<Self> {
        Ok(Self { anchor: anchor.checked()?, ..self })
    }

    /// Sets the rule for boundary corners.
    #[must_use]
    pub fn with_boundary(self, boundary: Boundary) -> Self {
        Self { boundary, ..self }
    }

    /// Sets how creases decay.
    #[must_use]
    pub fn with_crease_method(self, crease_method: CreaseMethod) -> Self {
        Self { crease_method, ..self }
    }

    /// Sets where UVs are interpolated linearly.
    #[must_use]
    pub fn with_linear_uvs(self, linear_uvs: LinearUvs) -> Self {
        Self { linear_uvs, ..self }
    }

    #[cfg(feature = "io")]
    pub(crate) fn with_smooth_triangles(self, smooth_triangles: bool) -> Self {
        Self { smooth_triangles, ..self }
    }

    /// OpenSubdiv's rule for no boundary: a face is a hole if it touches a boundary edge that is not creased for good.
    #[cfg(feature = "io")]
    pub(crate) fn without_boundary_faces(mut self) -> Self {
        let topology = &self.topology;
        let mut is_creased = vec![false; topology.edges.len()];
        for &(ends, sharpness) in &self.creases {
            topology.edge_between(ends).into_iter().for_each(|edge| is_creased[edge] = sharpness >= INFINITE);
        }
        let mut is_loose = vec![false; self.positions.len()];
        for (edge, _) in
            topology.edges.iter().zip(is_creased).filter(|(edge, is_creased)| edge.faces == 1 && !is_creased)
        {
            edge.ends.iter().for_each(|&end| is_loose[end as usize] = true);
        }
        for (face, is_hole) in topology.faces().zip(&mut self.is_hole) {
            *is_hole |= topology.vertices_of(face).iter().any(|&vertex| is_loose[vertex as usize]);
        }
        self
    }

    /// The positions at rest.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// The place of [`positions`](Self::positions) on the map. There is no offset, unless the cage's file is in map
    /// coordinates, whose digits f32 could not hold.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// What the [`anchor`](Self::anchor) is for x and z, this is for y: add it to the results in f64.
    pub fn elevation(&self) -> f64 {
        self.elevation
    }

    pub(crate) fn is_hole(&self, face: usize) -> bool {
        self.is_hole[face]
    }

    pub(crate) fn has_uvs(&self) -> bool {
        self.uvs.is_some()
    }

    /// The vertices of each face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.topology.faces().map(|face| self.topology.vertices_of(face))
    }

    /// The vertices and the faces, holes included, after each level from the first on. It ends before overflowing.
    pub(crate) fn counts(&self) -> impl Iterator<Item = [u128; 2]> {
        let topology = &self.topology;
        let counts =
            [self.positions.len(), topology.edges.len(), topology.faces().len(), topology.corners().len()];
        let step = |&[vertices, edges, faces, corners]: &[u128; 4]| {
            corners
                .checked_mul(16)
                .map(|_| [vertices + edges + faces, 2 * edges + corners, corners, 4 * corners])
        };
        std::iter::successors(Some(counts.map(|count| count as u128)), step)
            .skip(1)
            .map(|[v, _, f, _]| [v, f])
    }
}

impl std::fmt::Debug for Cage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (vertices, faces) = (self.positions.len(), self.faces().len());
        f.debug_struct("Cage").field("vertices", &vertices).field("faces", &faces).finish_non_exhaustive()
    }
}

fn check_index(index: u32, count: usize, item: &str) -> Result<()> {
    if (index as usize) < count {
        return Ok(());
    }
    Err(Error::input(format!("there is no {item} {index}; there are {}, counted from 0", Count(count))))
}

fn check_sharpness(sharpness: f32) -> Result<f64> {
    if sharpness >= 0.0 {
        return Ok(f64::from(sharpness).min(INFINITE));
    }
    Err(Error::input(format!("its sharpness is {sharpness}; it must be 0 or more")))
}
