//! A textured sphere from a subdivided cube.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

use super::refiner::check_size;
use super::{Backend, Refiner};
use crate::base::{Error, MAX_MAGNITUDE, Result};
use crate::ground::cage::Cage;
use crate::query::Report;

/// The mesh of a sphere, whose triangles are far more even than those of latitude and longitude.
///
/// It is a cube, refined by Catmull–Clark and projected once at the end. The poles are on Y. `u` grows eastward from
/// the seam at −Z and `v` from the south pole to the north, so a texture reads unmirrored from outside.
///
/// ```
/// use trueground::{Backend, Sphere};
///
/// assert_eq!(Sphere::new(3, 1.0, &Backend::cpu())?.triangles.len(), 768);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sphere {
    /// Vertices on the seam stand twice, and each pole once for each of its triangles.
    pub positions: Vec<[f32; 3]>,
    /// Unit vectors, outward.
    pub normals: Vec<[f32; 3]>,
    /// Unit vectors along `u`, and the handedness 1, as in glTF.
    pub tangents: Vec<[f32; 4]>,
    /// Longitude and latitude, from 0 to 1.
    pub uvs: Vec<[f32; 2]>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Where the subdivision ran, and what verification found.
    pub report: Report,
}

impl Sphere {
    /// A sphere of 12 × 4^`levels` triangles about the origin.
    ///
    /// # Errors
    /// The radius is not positive or is beyond [`MAX_MAGNITUDE`], or as for [`Refiner::new`].
    pub fn new(levels: u32, radius: f32, backend: &Backend) -> Result<Self> {
        if !(radius > 0.0 && radius <= MAX_MAGNITUDE) {
            return Err(Error::input(format!(
                "the radius is {radius}; it must be above 0 and at most {MAX_MAGNITUDE:e}"
            )));
        }
        let corners = (0..8).map(|k| [1, 2, 4].map(|bit| if k & bit == 0 { -1.0 } else { 1.0 }));
        let cube = Cage::new(
            corners,
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]],
        )?;
        // Normals, tangents, UVs and triangles take as much again as two poses.
        check_size(&cube, levels, 3, backend.verify)?;
        let mut refiner = Refiner::new(&cube, levels, backend)?;
        let surface = refiner.refine(cube.positions())?;

        let mut sphere = Self { report: surface.report, ..Self::default() };
        for &position in surface.positions {
            // Rounding leaves the planes of symmetry a hair off zero, and the seam and poles lie in them.
            let direction = Vec3::from(position.map(|t| if t.abs() < 1e-5 { 0.0 } else { t })).as_dvec3();
            sphere.push_projected(direction, radius.into());
        }
        sphere.triangles = refiner.triangles().collect();
        sphere.repair_seam_and_poles();
        Ok(sphere)
    }

    fn push_projected(&mut self, DVec3 { x, y, z }: DVec3, radius: f64) {
        let (from_axis, length) = ((x * x + z * z).sqrt(), (x * x + z * z + y * y).sqrt());
        let (u, v) = (0.5 + libm::atan2(x, z) / TAU, 0.5 + libm::atan2(y, from_axis) / PI);
        self.positions.push([x, y, z].map(|t| (t / length * radius) as f32));
        self.normals.push([x, y, z].map(|t| (t / length) as f32));
        self.uvs.push([u as f32, v as f32]);
        self.tangents.push(eastward(u as f32));
    }

    /// One vertex cannot have both ends of u, nor a pole every u at once.
    fn repair_seam_and_poles(&mut self) {
        let (mut seam_copies, mut poles_in_use) = (HashMap::new(), Vec::new());
        for number in 0..self.triangles.len() {
            let mut triangle = self.triangles[number];
            let is_west = triangle.iter().any(|&vertex| self.normals[vertex as usize][0] < 0.0);
            let pole =
                triangle.iter().position(|&vertex| matches!(self.normals[vertex as usize], [0.0, _, 0.0]));
            for (k, vertex) in triangle.iter_mut().enumerate() {
                if is_west && Some(k) != pole && self.uvs[*vertex as usize][0] == 1.0 {
                    *vertex = *seam_copies.entry(*vertex).or_insert_with(|| self.copy_with_u(*vertex, 0.0));
                }
            }
            if let Some(k) = pole {
                let [a, b] = [1, 2].map(|step| self.uvs[triangle[(k + step) % 3] as usize][0]);
                if poles_in_use.contains(&triangle[k]) {
                    triangle[k] = self.copy_with_u(triangle[k], (a + b) / 2.0);
                } else {
                    poles_in_use.push(triangle[k]);
                    self.set_u(triangle[k], (a + b) / 2.0);
                }
            }
            self.triangles[number] = triangle;
        }
    }

    fn copy_with_u(&mut self, vertex: u32, u: f32) -> u32 {
        let (original, copy) = (vertex as usize..=vertex as usize, self.positions.len() as u32);
        self.positions.extend_from_within(original.clone());
        self.normals.extend_from_within(original.clone());
        self.tangents.extend_from_within(original.clone());
        self.uvs.extend_from_within(original);
        self.set_u(copy, u);
        copy
    }

    fn set_u(&mut self, vertex: u32, u: f32) {
        self.uvs[vertex as usize][0] = u;
        self.tangents[vertex as usize] = eastward(u);
    }
}

fn eastward(u: f32) -> [f32; 4] {
    let (sine, cosine) = libm::sincos((f64::from(u) - 0.5) * TAU);
    [cosine as f32, 0.0, (0.0 - sine) as f32, 1.0]
}
