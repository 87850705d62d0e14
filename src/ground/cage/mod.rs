//! Cages for Catmull–Clark subdivision, and the plan by which one is refined.
//!
//! Once a cage is all quads, each further level is just a finer [`Lattice`] on each of them. So every table here is
//! the size of the cage, or of its creases, and never of the output.

mod control;
mod creases;
mod lattice;
mod patches;
mod plan;
mod quadtree;
mod ring;
mod stencils;
mod topology;
mod uv;

pub use control::{Boundary, Cage, CreaseMethod, LinearUvs};
pub(crate) use lattice::{Base, Lattice, Line, square};
pub(crate) use patches::{Leaf, Patch, Patches, Posed};
pub(crate) use plan::{Plan, Step};
pub(crate) use quadtree::{Node, ROWS};
pub(crate) use stencils::Term;

/// No such corner or side.
pub(crate) const NONE: u32 = u32::MAX;

/// Sharpness from this up never decays.
pub(crate) const INFINITE: f64 = 10.0;
/// Under OpenSubdiv's rule for smooth triangles, what a triangle proposes as the weight of an edge's face points.
pub(crate) const SMOOTH_TRIANGLE: f64 = 0.47;
