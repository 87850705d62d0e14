//! The f32 algorithms. Nearly every file has a twin of its name in `shaders/lib`, with the same order of operations.
//! Where a twin returns early, this side carries a mask.

pub(crate) mod arithmetic;
pub(crate) mod bearing;
pub(crate) mod bins;
pub(crate) mod carry;
pub(crate) mod cast;
pub(crate) mod casting;
pub(crate) mod collide;
pub(crate) mod column;
pub(crate) mod cover;
pub(crate) mod drop;
pub(crate) mod glide;
pub(crate) mod grid;
pub(crate) mod grid_normal;
pub(crate) mod grid_tree;
pub(crate) mod headroom;
pub(crate) mod lanes;
mod leg;
mod meet;
pub(crate) mod mesh_tree;
pub(crate) mod pages;
pub(crate) mod patch;
mod placed;
pub(crate) mod ray;
mod response;
pub(crate) mod rest;
pub(crate) mod search;
pub(crate) mod smooth;
pub(crate) mod step;
pub(crate) mod subdivide;
pub(crate) mod sweep;
pub(crate) mod triangle;
pub(crate) mod upright;
pub(crate) mod vector;
mod wide;
pub(crate) mod world_particles;
pub(crate) mod world_tree;
