//! Places on a limit surface, and what is found there.

use std::fmt;

/// A place on a cage's limit surface, in OpenSubdiv's parameterisation. It is four words, the same on the CPU and the GPU.
///
/// On a quad, u runs from its first vertex to its second, and v from its first to its fourth. Any other face is cut into
/// a quad at each corner, as in Ptex: (0, 0) is that corner, u runs halfway to the next, and (1, 1) is the face's centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Place {
    /// Counted from 0.
    pub face: u32,
    /// Of a face that is no quad. A quad has only corner 0.
    pub corner: u32,
    /// From 0 to 1.
    pub u: f32,
    /// From 0 to 1.
    pub v: f32,
}

impl Place {
    /// On a quad.
    pub const fn new(face: u32, u: f32, v: f32) -> Self {
        Self { face, corner: 0, u, v }
    }

    /// On the part of any other face that lies at this corner.
    #[must_use]
    pub const fn with_corner(self, corner: u32) -> Self {
        Self { corner, ..self }
    }
}

/// The limit surface at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// Faces that meet at an edge or a vertex have the same bits there.
    pub position: [f32; 3],
    /// Its derivative by u, on this face's side of any crease.
    pub du: [f32; 3],
    /// Its derivative by v.
    pub dv: [f32; 3],
    /// The unit vector along `du` × `dv`, or zero if they span no plane.
    pub normal: [f32; 3],
}

/// Why a [`Place`] has no [`Point`]. Its number is its status in an [`Evaluation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoPoint {
    /// The cage has no such face, or the face no such corner.
    NoSuchFace = 1,
    /// The face is a hole.
    Hole = 2,
    /// u or v is not from 0 to 1.
    OutOfRange = 3,
}

/// A [`Point`], or the reason for none.
///
/// It is thirteen words, the same on the CPU and the GPU: the position, both derivatives, the normal, and a status that
/// is 0 for a point. Without one, the rest is zero. Two are equal when their bits are.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Evaluation {
    vectors: [[f32; 3]; 4],
    status: u32,
}

impl Evaluation {
    /// The point, or the reason for none.
    #[inline]
    pub fn get(self) -> Result<Point, NoPoint> {
        let [position, du, dv, normal] = self.vectors;
        match self.status {
            0 => Ok(Point { position, du, dv, normal }),
            2 => Err(NoPoint::Hole),
            3 => Err(NoPoint::OutOfRange),
            _ => Err(NoPoint::NoSuchFace),
        }
    }
}

impl From<Point> for Evaluation {
    #[inline]
    fn from(Point { position, du, dv, normal }: Point) -> Self {
        Self { vectors: [position, du, dv, normal], status: 0 }
    }
}

impl From<NoPoint> for Evaluation {
    fn from(why: NoPoint) -> Self {
        Self { vectors: Default::default(), status: why as u32 }
    }
}

impl Default for Evaluation {
    fn default() -> Self {
        NoPoint::NoSuchFace.into()
    }
}

impl PartialEq for Evaluation {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

impl Eq for Evaluation {}

impl fmt::Debug for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Ok(point) => point.fmt(f),
            Err(why) => why.fmt(f),
        }
    }
}

impl fmt::Display for NoPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NoSuchFace => "no-such-face",
            Self::Hole => "hole",
            Self::OutOfRange => "out-of-range",
        })
    }
}

impl std::error::Error for NoPoint {}
