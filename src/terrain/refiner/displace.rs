//! Detail from a map, along the limit normals.

use bytemuck::Pod;

use super::Refiner;
use crate::base::{Error, Result, check_values};
use crate::ground::Heightfield;

impl Refiner {
    /// How far a map moves each refined vertex of one pose: along its limit normal, by the map's value at its UV. Add
    /// these to the positions of [`refine`](Self::refine) or of [`limit`](Self::limit).
    ///
    /// A vertex on a seam moves once, by the mean of its values, so nothing tears. For a picture, see
    /// [`Heightfield::at_uv`].
    ///
    /// # Errors
    /// The cage has no UVs, there is not one pose, the map gives a value that is not finite, or as for `limit`.
    pub fn displacements<P: Pod + Into<[f32; 3]>>(
        &mut self,
        positions: &[P],
        map: impl Fn([f32; 2]) -> f32,
    ) -> Result<Vec<[f32; 3]>> {
        let uvs =
            self.uvs()?.ok_or_else(|| Error::input("the cage has no UVs, so a map cannot displace it"))?;
        if positions.len() != self.plan.inputs {
            return Err(Error::input("a map displaces one pose of the cage at a time"));
        }
        let (mut sums, mut is_counted) =
            (vec![(0f64, 0f64); self.vertex_count()], vec![false; uvs.values.len()]);
        for (&vertex, &uv) in self.quads().as_flattened().iter().zip(uvs.quads.as_flattened()) {
            if !std::mem::replace(&mut is_counted[uv as usize], true) {
                let (sum, count) = &mut sums[vertex as usize];
                (*sum, *count) = (*sum + f64::from(map(uvs.values[uv as usize])), *count + 1.0);
            }
        }
        let normals = self.limit(positions)?.normals.iter().zip(sums);
        let moves = Vec::from_iter(
            normals.map(|(normal, (sum, count))| normal.map(|t| t * (sum / count.max(1.0)) as f32)),
        );
        check_values(moves.as_flattened(), 3, "the displacement of vertex").map(|()| moves)
    }
}

impl Heightfield {
    /// Its samples as a texture: bilinear between the centres of its pixels, with v = 1 along its first row, as in an OBJ.
    ///
    /// From 0 to 1 it stops at its edges, and beyond that it repeats. A missing sample counts as 0.
    pub fn at_uv(&self, [u, v]: [f32; 2]) -> f32 {
        let between = |t: f32, size: u32| {
            let t = f64::from(t);
            // Refinement may round a UV on the border to just beyond it.
            let t = if (-1e-5..=1.00001).contains(&t) { t } else { t.rem_euclid(1.0) };
            let place = (t * f64::from(size) - 0.5).clamp(0.0, f64::from(size - 1));
            let first = (place as u32).min(size - 2);
            (first, place - f64::from(first))
        };
        let ((column, across), (row, down)) = (between(u, self.size()[0]), between(1.0 - v, self.size()[1]));
        let value = |i, j| {
            Some(self.vertex([column + i, row + j])[1]).filter(|value| !value.is_nan()).map_or(0.0, f64::from)
        };
        let [upper, lower] = [0, 1].map(|j| value(0, j) + across * (value(1, j) - value(0, j)));
        (upper + down * (lower - upper)) as f32
    }
}
