//! Adaptive refinement, to draw or to save.

use std::collections::HashMap;

use glam::Vec3;

use super::LimitSurface;
use crate::base::{Result, Subnormals};
use crate::cpu::tessellate::{Tessellated, spot, tessellate};
use crate::ground::smooth::Chart;
use crate::kernel::patch::{frame_at, owner, position_at};

/// Triangles whose vertices lie on a limit surface. Neighbours share whole edges, so there are no cracks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tessellation {
    /// Without the cage's [elevation](crate::Cage::elevation).
    pub positions: Vec<[f32; 3]>,
    /// The surface's. On a crease, the one given lies between those of its sides.
    pub normals: Vec<[f32; 3]>,
    /// They face as the cage's faces do.
    pub triangles: Vec<[u32; 3]>,
    /// Empty if the cage has none.
    pub uvs: Vec<[f32; 2]>,
    /// For each triangle, which of the UVs its corners have.
    pub uv_triangles: Vec<[u32; 3]>,
    /// The greatest distance from the surface: measured at 49 places in each cell, plus a tenth for what lies between.
    pub distance: f32,
}

impl LimitSurface {
    /// Triangles that are within `tolerance` of the present pose: few where it is flat, and at least two at each corner
    /// of the cage. This runs on the CPU.
    ///
    /// # Errors
    /// The tolerance is under a millionth of the greatest coordinate, or takes more than 2²⁴ triangles.
    pub fn tessellate(&self, tolerance: f32) -> Result<Tessellation> {
        let (posed, _mode) = (&self.pose.posed, Subnormals::kept());
        let Tessellated { positions, triangles, charts, distance } =
            tessellate(self.backend.cpu.isa, posed, tolerance)?;
        let corners =
            || charts.iter().flat_map(|&Chart { patch, corners }| corners.map(|corner| spot(patch, corner)));
        let mut sums = vec![Vec3::ZERO; positions.len()];
        for (spot, &vertex) in corners().zip(triangles.as_flattened()) {
            sums[vertex as usize] += Vec3::from(frame_at(posed, spot).normal().0);
        }

        let (mut uvs, mut numbers, mut uv_corners) = (Vec::new(), HashMap::new(), Vec::new());
        if let Some(of_uvs) =
            self.cage.as_ref().map(|cage| Self::of_uvs(cage, &self.backend)).transpose()?.flatten()
        {
            let posed = &of_uvs.pose.posed;
            for spot in corners().map(|spot| owner(&posed.patches, spot)) {
                uv_corners.push(*numbers.entry((spot.patch, spot.at.map(f32::to_bits))).or_insert_with(
                    || {
                        let [u, v, _] = position_at(posed, spot);
                        uvs.push([u, v]);
                        uvs.len() as u32 - 1
                    },
                ));
            }
        }
        let normals = sums.into_iter().map(|sum| sum.normalize_or_zero().into()).collect();
        Ok(Tessellation {
            positions,
            normals,
            triangles,
            uvs,
            uv_triangles: uv_corners.as_chunks().0.into(),
            distance,
        })
    }
}
