//! Cages, and their subdivision.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use trueground::view::VectorsMut;
use trueground::{Axes, Boundary, CreaseMethod, Refiner, Up};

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
}

type Bytes<'py> = Bound<'py, PyByteArray>;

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
        let (axes, raised) = (
            Axes::new(Some(self.up), self.inner.anchor()),
            self.up.reorder([0.0, self.inner.elevation(), 0.0]),
        );
        let placed = self.inner.positions().iter().map(|&position| axes.position(position));
        handed_over(py, &Vec::from_iter(placed.map(|position| [0, 1, 2].map(|k| position[k] + raised[k]))))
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
        compute: Compute,
    ) -> PyResult<[Bytes<'py>; 3]> {
        let (positions, normals, quads) = detached(py, || {
            let mut refiner = Refiner::new(&self.inner, levels, &compute.open()?)?;
            let count = poses.len() / self.inner.positions().len() * refiner.vertex_count();
            // Over this the refiner refuses, before it looks at the room.
            let count = if 60 * count as u64 > Refiner::MAX_BYTES { 0 } else { count };
            let (mut positions, mut normals) =
                (vec![[0f64; 3]; count], vec![[0f64; 3]; if to_limit { count } else { 0 }]);
            let room = to_limit.then(|| VectorsMut::new(&mut normals));
            refiner.refine_into(self.up, poses.vectors()?, VectorsMut::new(&mut positions), room)?;
            let is_mirrored = Axes::new(Some(self.up), self.inner.anchor()).is_mirrored();
            let facing = |&[a, b, c, d]: &[u32; 4]| if is_mirrored { [a, d, c, b] } else { [a, b, c, d] };
            Ok((positions, normals, Vec::from_iter(refiner.quads().iter().map(facing))))
        })?;
        Ok([handed_over(py, &positions)?, handed_over(py, &normals)?, handed_over(py, &quads)?])
    }
}
