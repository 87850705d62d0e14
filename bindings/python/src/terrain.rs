//! Ground, and what can be said of it without a query.

use pyo3::prelude::*;
use trueground::limit::LimitSurface;
use trueground::view::Views;
use trueground::world::{Part, Shape, Transform, World};
use trueground::{Anchor, Axes, Ground, Heightfield, TriMesh, Up};

use crate::arrays::copied;
use crate::cage::Cage;
use crate::files::Source;
use crate::options::{self, Compute};
use crate::work::detached;

#[pyclass(frozen, module = "trueground._native")]
pub struct Terrain {
    pub inner: trueground::Terrain,
    pub up: Up,
    pub source: Option<Source>,
}

/// A terrain, its translation with the height second, its rotation in the user's axes, its scale in the local ones, and
/// its name.
type Placement<'py> = (Bound<'py, Terrain>, [f64; 3], [f64; 4], [f64; 3], String);

impl Terrain {
    pub fn views(&self) -> Views<'_> {
        self.inner.views(self.up)
    }

    fn of(ground: impl Into<Ground>, is_z_up: bool, compute: &Compute) -> trueground::Result<Self> {
        Ok(Self {
            inner: trueground::Terrain::new(ground, &compute.open()?)?,
            up: options::up(is_z_up),
            source: None,
        })
    }
}

#[pymethods]
impl Terrain {
    #[staticmethod]
    fn grid(
        py: Python,
        heights: &Bound<PyAny>,
        size: [u32; 2],
        spacing: [f64; 2],
        origin: [f64; 2],
        diagonal: &str,
        is_z_up: bool,
        compute: Compute,
    ) -> PyResult<Self> {
        let (heights, diagonals) = (copied::<f32>(heights)?, options::parsed("diagonal", Some(diagonal))?);
        detached(py, || {
            let anchor = if spacing[1] < 0.0 { Anchor::north_up(origin) } else { Anchor::at(origin) };
            let field = Heightfield::new(heights, size)?
                .with_spacing([spacing[0], spacing[1].abs()])?
                .with_anchor(anchor)?;
            Self::of(field.with_diagonals(diagonals.unwrap_or_default()), is_z_up, &compute)
        })
    }

    #[staticmethod]
    fn mesh(
        py: Python,
        vertices: &Bound<PyAny>,
        triangles: &Bound<PyAny>,
        origin: [f64; 2],
        is_z_up: bool,
        compute: Compute,
    ) -> PyResult<Self> {
        let (vertices, triangles) = (copied::<[f32; 3]>(vertices)?, copied(triangles)?);
        detached(py, || {
            Self::of(
                TriMesh::new(vertices, triangles)?.with_anchor(options::anchor(origin, is_z_up))?,
                is_z_up,
                &compute,
            )
        })
    }

    #[staticmethod]
    fn subdivided(py: Python, cage: &Cage, levels: u32, compute: Compute) -> PyResult<Self> {
        detached(py, || {
            Ok(Self {
                inner: trueground::Terrain::subdivided(&cage.inner, levels, &compute.open()?)?,
                up: cage.up,
                source: None,
            })
        })
    }

    #[staticmethod]
    fn limit(py: Python, cage: &Cage, tolerance: Option<f32>, compute: Compute) -> PyResult<Self> {
        detached(py, || {
            Ok(Self { inner: on_limit(&cage.inner, tolerance, &compute)?, up: cage.up, source: None })
        })
    }

    /// The world has the axes of the first grid, so that grids stay tiles, and its origin there.
    #[staticmethod]
    fn world(py: Python, parts: Vec<Placement>, is_z_up: bool, compute: Compute) -> PyResult<Self> {
        let ground = |part: &Placement| -> (Anchor, bool) {
            let ground = part.0.get().inner.ground();
            (ground.anchor(), matches!(ground, Ground::Grid(_)))
        };
        let first = parts.iter().find(|part| ground(part).1).or(parts.first());
        let (anchor, [x, _, z]) = first.map(|part| (ground(part).0, part.1)).unwrap_or_default();
        let axes = Axes::new(Some(options::up(is_z_up)), anchor);
        let parts =
            Vec::from_iter(parts.iter().map(|part @ (terrain, translation, rotation, [x, y, z], name)| {
                let mirror = (ground(part).0.scale()[1] * anchor.scale()[1]).signum();
                let transform = Transform::at(*translation).with_rotation(local_rotation(axes, *rotation));
                (terrain.get(), transform.with_scale([*x, *y, mirror * z]), name)
            }));
        detached(py, || {
            let mut world = Self::of(World::new(anchor)?, is_z_up, &compute)?;
            world.inner.set_origin([anchor.position()[0] + x, anchor.position()[1] + z])?;
            let mut shapes = std::collections::HashMap::new();
            for (terrain, transform, name) in parts {
                let shape = shapes
                    .entry(std::ptr::from_ref(terrain))
                    .or_insert_with(|| Shape::new(terrain.inner.ground().clone()));
                world.inner.add_part(Part::new(&shape.clone()?).with_transform(transform).with_name(name))?;
            }
            Ok(world)
        })
    }

    /// Its kind, and how many samples, triangles or parts it has.
    fn kind(&self) -> (&'static str, Vec<usize>) {
        match self.inner.ground() {
            Ground::Grid(field) => ("grid", field.size().map(|side| side as usize).into()),
            Ground::Mesh(mesh) => ("mesh", vec![mesh.triangles().len()]),
            Ground::World(world) => ("world", vec![world.parts().count()]),
            _ => ("ground", Vec::new()),
        }
    }

    /// The position and the scale of its anchor.
    fn anchor(&self) -> ([f64; 2], [f64; 2]) {
        let anchor = self.inner.ground().anchor();
        (anchor.position(), anchor.scale())
    }

    /// Two opposite corners, each as a point on the map and then a height.
    fn corners(&self, py: Python) -> PyResult<[([f64; 2], f32); 2]> {
        let ground = self.inner.ground();
        detached(py, || Ok(ground.bounds().map(|[x, y, z]| (ground.anchor().to_map([x, z]), y))))
    }

    fn backend(&self) -> String {
        self.inner.backend().to_string()
    }

    fn part_of(&self, triangle: u32) -> Option<&str> {
        self.inner.identify(triangle).map(|identity| identity.name)
    }
}

pub fn on_limit(
    cage: &trueground::Cage,
    tolerance: Option<f32>,
    compute: &Compute,
) -> trueground::Result<trueground::Terrain> {
    let backend = compute.open()?;
    trueground::Terrain::new(LimitSurface::new(cage, &backend)?.to_ground(tolerance)?, &backend)
}

/// A quaternion's axis is a pseudovector, so a mirror reverses it too.
fn local_rotation(axes: Axes, [x, y, z, w]: [f64; 4]) -> [f64; 4] {
    let ([x, up, second], sense) = (axes.reorder([x, y, z]), if axes.is_mirrored() { -1.0 } else { 1.0 });
    [sense * x, sense * up, sense * second * axes.anchor().scale()[1].signum(), w]
}
