//! A cage's limit surface, at places and as triangles.

use pyo3::prelude::*;
use trueground::Result;
use trueground::limit::{Evaluation, LimitSurface, Place};

use crate::arrays::{copied, handed_over};
use crate::cage::{Bytes, Cage};
use crate::options::Compute;
use crate::work::detached;

/// The Python half gives one to no two threads at a time.
#[pyclass(module = "trueground._native")]
pub struct Limit {
    cage: Py<Cage>,
    surface: LimitSurface,
    uvs: Option<LimitSurface>,
    is_at_rest: bool,
}

#[pymethods]
impl Limit {
    #[new]
    fn new(py: Python, cage: Py<Cage>, compute: Compute) -> PyResult<Self> {
        detached(py, || {
            let (inner, backend) = (&cage.get().inner, compute.open()?);
            let (surface, uvs) =
                (LimitSurface::new(inner, &backend)?, LimitSurface::of_uvs(inner, &backend)?);
            Ok(Self { cage, surface, uvs, is_at_rest: true })
        })
    }

    /// Without a pose, it is the cage's own.
    fn set_pose(&mut self, py: Python, pose: Option<&Bound<PyAny>>) -> PyResult<()> {
        let (pose, cage) = (pose.map(copied::<[f64; 3]>).transpose()?, self.cage.get());
        detached(py, || {
            match &pose {
                Some(pose) => self
                    .surface
                    .set_positions(&Vec::from_iter(pose.iter().map(|&position| cage.local(position))))?,
                None if self.is_at_rest => {}
                None => self.surface.set_positions(cage.inner.positions())?,
            }
            self.is_at_rest = pose.is_none();
            Ok(())
        })
    }

    /// The positions as f64; the normals with both derivatives; the UVs if it has any; and each place's status.
    fn evaluate<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<[Bytes<'py>; 4]> {
        let (places, cage) = (copied::<Place>(places)?, self.cage.get());
        let on = |surface: &LimitSurface| -> Result<_> {
            let mut answers = vec![Evaluation::default(); places.len()];
            surface.evaluate(&places, &mut answers).map(|_| answers)
        };
        let (positions, directions, uvs, statuses) = detached(py, || {
            let (answers, uvs, axes) =
                (on(&self.surface)?, self.uvs.as_ref().map(on).transpose()?, cage.axes());
            let points = || answers.iter().map(|answer| answer.get());
            let turned = points().map(|point| {
                point.map(|point| [point.normal, point.du, point.dv].map(|own| axes.direction(own)))
            });
            let uv = |answer: Evaluation| {
                answer.get().map_or([f32::NAN; 2], |point| [point.position[0], point.position[1]])
            };
            Ok((
                Vec::from_iter(
                    points().map(|point| point.map_or([f64::NAN; 3], |point| cage.placed(point.position))),
                ),
                Vec::from_iter(turned.map(|directions| directions.unwrap_or([[f32::NAN; 3]; 3]))),
                Vec::from_iter(uvs.into_iter().flatten().map(uv)),
                Vec::from_iter(points().map(|point| point.err().map_or(0, |why| why as u8))),
            ))
        })?;
        Ok([
            handed_over(py, &positions)?,
            handed_over(py, &directions)?,
            handed_over(py, &uvs)?,
            handed_over(py, &statuses)?,
        ])
    }

    fn has_uvs(&self) -> bool {
        self.uvs.is_some()
    }

    /// The vertices as f64, the triangles, the normals, the UVs and their triangles, and then the distance.
    fn tessellate<'py>(&self, py: Python<'py>, tolerance: f32) -> PyResult<([Bytes<'py>; 5], f32)> {
        let (mesh, cage) = (detached(py, || self.surface.tessellate(tolerance))?, self.cage.get());
        let axes = cage.axes();
        let facing = |all: &[[u32; 3]]| {
            Vec::from_iter(
                all.iter().map(|&[a, b, c]| if axes.is_mirrored() { [a, c, b] } else { [a, b, c] }),
            )
        };
        let arrays = [
            handed_over(py, &Vec::from_iter(mesh.positions.iter().map(|&position| cage.placed(position))))?,
            handed_over(py, &facing(&mesh.triangles))?,
            handed_over(py, &Vec::from_iter(mesh.normals.iter().map(|&normal| axes.direction(normal))))?,
            handed_over(py, &mesh.uvs)?,
            handed_over(py, &facing(&mesh.uv_triangles))?,
        ];
        Ok((arrays, mesh.distance))
    }
}
