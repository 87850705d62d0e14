//! Cages, and their subdivision.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use trueground::view::VectorsMut;
use trueground::{Axes, Boundary, CreaseMethod, Heightfield, Refiner, Up};

use crate::arrays::{In, copied, handed_over};
use crate::options::{self, Compute};
use crate::work::detached;

#[pyclass(frozen, module = "trueground._native")]
pub struct Cage {
    pub inner: trueground::Cage,
    pub up: Up,
}

#[derive(FromPyObject)]
pub struct Rules {
    creases: Vec<([u32; 2], f32)>,
    corners: Vec<(u32, f32)>,
    holes: Vec<u32>,
    boundary: String,
    crease_method: String,
    uvs: Option<(Vec<[f32; 2]>, Vec<u32>)>,
}

pub type Bytes<'py> = Bound<'py, PyByteArray>;

/// A picture's samples, its size, and the scale of its values.
type Relief<'py> = (Bound<'py, PyAny>, [u32; 2], f32);

impl Cage {
    pub fn axes(&self) -> Axes {
        Axes::new(Some(self.up), self.inner.anchor())
    }

    /// A local position, in the user's axes.
    pub fn placed(&self, position: [f32; 3]) -> [f64; 3] {
        let [x, up, second] = self.up.reorder(self.axes().position(position));
        self.up.reorder([x, up + self.inner.elevation(), second])
    }

    pub fn local(&self, position: [f64; 3]) -> [f32; 3] {
        let [x, up, second] = self.up.reorder(position);
        let (origin, scale) = (self.inner.anchor().position(), self.inner.anchor().scale());
        let [x, z] = [0, 1].map(|k| (([x, second][k] - origin[k]) / scale[k]) as f32);
        [x, (up - self.inner.elevation()) as f32, z]
    }
}

#[pymethods]
impl Cage {
    #[new]
    fn new(
        py: Python,
        vertices: &Bound<PyAny>,
        faces: Vec<Vec<u32>>,
        rules: Rules,
        origin: [f64; 2],
        is_z_up: bool,
    ) -> PyResult<Self> {
        let vertices = copied::<[f32; 3]>(vertices)?;
        detached(py, || {
            let cage =
                trueground::Cage::new(vertices, faces)?.with_anchor(options::anchor(origin, is_z_up))?;
            let cage = match rules.uvs {
                Some((values, indices)) => cage.with_uvs(values, indices)?,
                None => cage,
            };
            let inner = cage
                .with_creases(rules.creases)?
                .with_corners(rules.corners)?
                .with_holes(rules.holes)?
                .with_boundary(if rules.boundary == "edge-only" {
                    Boundary::EdgeOnly
                } else {
                    Boundary::EdgeAndCorner
                })
                .with_crease_method(if rules.crease_method == "chaikin" {
                    CreaseMethod::Chaikin
                } else {
                    CreaseMethod::Uniform
                });
            Ok(Self { inner, up: options::up(is_z_up) })
        })
    }

    /// As f64, in the user's axes.
    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        handed_over(py, &Vec::from_iter(self.inner.positions().iter().map(|&position| self.placed(position))))
    }

    fn vertex_count(&self) -> usize {
        self.inner.positions().len()
    }

    fn face_count(&self) -> usize {
        self.inner.faces().len()
    }

    /// The vertices of all poses as f64, their normals if they are on the limit, and the quads.
    fn subdivide<'py>(
        &self,
        py: Python<'py>,
        poses: In<3>,
        levels: u32,
        to_limit: bool,
        relief: Option<Relief>,
        compute: Compute,
    ) -> PyResult<[Bytes<'py>; 3]> {
        let relief = relief
            .map(|(samples, size, scale)| copied::<f32>(&samples).map(|samples| (samples, size, scale)))
            .transpose()?;
        let (positions, normals, quads) = detached(py, || {
            let mut refiner = Refiner::new(&self.inner, levels, &compute.open()?)?;
            let count = poses.len() / self.inner.positions().len() * refiner.vertex_count();
            // Over this the refiner refuses, before it looks at the room.
            let count = if 60 * count as u64 > Refiner::MAX_BYTES { 0 } else { count };
            let (mut positions, mut normals) =
                (vec![[0f64; 3]; count], vec![[0f64; 3]; if to_limit { count } else { 0 }]);
            let room = to_limit.then(|| VectorsMut::new(&mut normals));
            refiner.refine_into(self.up, poses.vectors()?, VectorsMut::new(&mut positions), room)?;
            if let Some((samples, size, scale)) = relief {
                let (map, each) = (Heightfield::new(samples, size)?, self.vertex_count());
                for (first, refined) in (0..).step_by(each).zip(positions.chunks_mut(refiner.vertex_count()))
                {
                    let pose = Vec::from_iter((first..first + each).map(|row| self.local(poses.row(row))));
                    for (position, by) in
                        refined.iter_mut().zip(refiner.displacements(&pose, |uv| scale * map.at_uv(uv))?)
                    {
                        position
                            .iter_mut()
                            .zip(self.axes().direction(by))
                            .for_each(|(own, by)| *own += f64::from(by));
                    }
                }
            }
            let is_mirrored = self.axes().is_mirrored();
            let facing = |&[a, b, c, d]: &[u32; 4]| if is_mirrored { [a, d, c, b] } else { [a, b, c, d] };
            Ok((positions, normals, Vec::from_iter(refiner.quads().iter().map(facing))))
        })?;
        Ok([handed_over(py, &positions)?, handed_over(py, &normals)?, handed_over(py, &quads)?])
    }
}
