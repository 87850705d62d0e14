//! Slow, obvious answers in f64, against which the fast paths are checked.
//!
//! Nothing here shares arithmetic or lookup with the kernels. A height comes from the emitted triangle that
//! covers the point, found by signed areas, and from the equation of its plane.

mod atlas;
mod cast;
mod collision;
mod column;
mod distance;
mod drop;
mod freedom;
mod grid;
mod limit;
mod motion;
mod plane;
mod smooth;
mod step;
mod subdivision;
#[cfg(test)]
mod tests;
mod world;

pub(crate) use atlas::Atlas;
use glam::{DVec3, Vec3};
pub use grid::height;
pub(crate) use grid::judge;
pub(crate) use limit::Limit;
pub(crate) use motion::Motion;
pub use plane::plane_height;
pub(crate) use smooth::LimitSurface;
pub(crate) use step::Step;
pub(crate) use subdivision::Mesh;

use crate::ground::{Ground, Heightfield};

/// The relative error of one rounding to f32.
const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;

/// Of casts and spheres, δ as a share of the lengths that enter them.
const BACKWARD: f64 = 256.0 * ROUNDING;

/// A few of the values that the kernels flush to zero.
const FLUSHED: f64 = 8.0 * crate::base::TINY as f64;
const FLUSHED_AREA: f64 = FLUSHED / (1u64 << 36) as f64;

/// How far an answer is off, or what is wrong with it outright.
pub(crate) type Verdict = Result<Deviation, &'static str>;

/// Judges drops, casts and collisions on any ground.
pub(crate) struct Judge<'a> {
    ground: &'a Ground,
    atlas: &'a Atlas,
}

impl<'a> Judge<'a> {
    pub fn new(ground: &'a Ground, atlas: &'a Atlas) -> Self {
        Self { ground, atlas }
    }

    fn near(&self, path: atlas::Path, mut visit: impl FnMut(u32, plane::Triangle)) {
        self.atlas.near(self.ground, path, &mut visit);
    }

    /// The grid or the lattice that a triangle is of, if any.
    fn field_of(&self, index: u32) -> Option<&'a Heightfield> {
        match self.ground {
            Ground::Grid(field) => Some(field),
            Ground::Mesh(_) => None,
            Ground::World(world) => {
                let piece = world.locate(index).map(|(piece, _)| piece).filter(|piece| piece.is_page())?;
                Some(&world.contents.lattices[world.contents.pages[piece.slot()].lattice].field)
            }
        }
    }

    /// The vertices of a mesh's triangle, in the order of its corners. Each has its part's number, and its own.
    fn vertices_of(&self, index: u32) -> Option<[[u32; 2]; 3]> {
        match self.ground {
            Ground::Grid(_) => None,
            Ground::Mesh(mesh) => Some(mesh.triangles()[index as usize].map(|vertex| [0, vertex])),
            Ground::World(world) => {
                let (piece, own) = world.locate(index).filter(|(piece, _)| !piece.is_page())?;
                let part = &world.contents.parts[piece.slot()];
                let [a, b, c] =
                    part.shape.form.mesh().triangles()[own as usize].map(|vertex| [piece.0, vertex]);
                Some(if part.stance.is_mirrored { [a, c, b] } else { [a, b, c] })
            }
        }
    }

    fn triangle(&self, index: u32) -> Result<plane::Triangle, &'static str> {
        Ok(plane::Triangle(self.ground.triangle(index).ok_or("there is no such triangle")?.map(exact)))
    }
}

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(Deviation::default()) } else { Err(otherwise) }
}

#[inline]
fn exact(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// How far a result lies from the reference, and how far it may.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deviation {
    pub error: f64,
    pub bound: f64,
}

impl Deviation {
    pub fn is_within_bound(self) -> bool {
        self.error <= self.bound
    }

    pub fn share_of_bound(self) -> f64 {
        if self.error == 0.0 { 0.0 } else { self.error / self.bound }
    }
}
