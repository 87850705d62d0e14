//! The limit surface behind a mesh whose triangles lie close to it.

use super::cage::{Cage, Posed};

/// A corner's s and t count in steps of this share of a patch.
pub(crate) const STEPS: u32 = 1 << 14;

/// Where a triangle lies on the surface: its patch, and the s and t of each corner.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Chart {
    pub patch: u32,
    pub corners: [[u16; 2]; 3],
}

pub(crate) struct Smooth {
    pub posed: Posed,
    /// One for each triangle.
    pub charts: Vec<Chart>,
    /// The most that the triangles are from the surface.
    pub tolerance: f32,
    /// For the reference: the cage, its pose, and a number that is this surface's alone.
    pub cage: Cage,
    pub pose: Vec<[f32; 3]>,
    pub serial: u64,
}
