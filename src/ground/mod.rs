//! Validated data: grids, meshes, worlds and cages, and the conventions that engines have for them.

mod anchor;
mod axes;
pub(crate) mod cage;
mod engine;
mod grid;
mod mesh;
mod parry;
mod placed;
pub(crate) mod smooth;
pub(crate) mod world;

pub use anchor::Anchor;
pub use axes::Axes;
pub use engine::Engine;
pub use grid::demo::landscape;
pub(crate) use grid::{Axis, CellFlags, Coding, PageTable, Parity, ROUNDER, page};
pub use grid::{Diagonal, Diagonals, Edit, Heightfield, cell_height};
pub use mesh::TriMesh;
pub use parry::ParryLayout;
pub(crate) use placed::Placed;
pub use world::World;

/// A grid, a mesh or a world. All answer every query.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is one for each terrain, and queries read it in place")]
pub enum Ground {
    /// A grid of heights.
    Grid(Heightfield),
    /// Any triangles.
    Mesh(TriMesh),
    /// Grids and meshes, each placed any number of times.
    World(World),
}

impl Ground {
    /// The place of the local frame on the map.
    pub fn anchor(&self) -> Anchor {
        match self {
            Self::Grid(field) => field.anchor(),
            Self::Mesh(mesh) => mesh.anchor(),
            Self::World(world) => world.anchor(),
        }
    }

    /// The local `[x, z]` for map coordinates: see [`Heightfield::to_local`].
    #[inline]
    pub fn to_local(&self, map: [f64; 2]) -> [f32; 2] {
        match self {
            Self::Grid(field) => field.to_local(map),
            Self::Mesh(mesh) => mesh.to_local(map),
            Self::World(world) => world.to_local(map),
        }
    }

    /// The lowest and the highest corner of the box around the ground. This reads every vertex.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        match self {
            Self::Grid(field) => field.bounds(),
            Self::Mesh(mesh) => mesh.bounds(),
            Self::World(world) => world.bounds(),
        }
    }

    /// The corners of the triangle that an answer names, or `None` if there is no such triangle.
    ///
    /// A mesh's are numbered as in [`TriMesh::triangles`]. A grid's are numbered two to a cell, row by row. That is the
    /// order of [`Heightfield::triangles`], except that a hole keeps its number. For a world's, see
    /// [`World::identify`].
    pub fn triangle(&self, index: u32) -> Option<[[f32; 3]; 3]> {
        match self {
            Self::Grid(field) => {
                let (cell, columns) = (index / 2, field.axes[0].cells);
                let cell =
                    Some([cell % columns, cell / columns]).filter(|[_, j]| *j < field.axes[1].cells)?;
                let half = field.halves(cell)[index as usize % 2];
                (!half.is_hole).then(|| half.corners.map(|corner| field.vertex(corner)))
            }
            Self::Mesh(mesh) => ((index as usize) < mesh.triangles().len()).then(|| mesh.corners(index)),
            Self::World(world) => world.triangle(index),
        }
    }

    /// The most that any triangles are from a limit surface that they stand for, or 0 if there is none such.
    #[inline]
    pub(crate) fn limit_tolerance(&self) -> f32 {
        match self {
            Self::Grid(_) => 0.0,
            Self::Mesh(mesh) => mesh.smooth.as_ref().map_or(0.0, |smooth| smooth.tolerance),
            Self::World(world) => world.contents.limits.tolerance,
        }
    }

    /// The limit surface that a triangle stands for, its own number there, and how a world has placed it.
    #[inline]
    pub(crate) fn limit_behind(
        &self,
        triangle: u32,
    ) -> Option<(&smooth::Smooth, u32, Option<&world::Stance>)> {
        match self {
            Self::Grid(_) => None,
            Self::Mesh(mesh) => Some((mesh.smooth.as_ref()?, triangle, None)),
            Self::World(world) => {
                let (piece, own) = world.locate(triangle).filter(|(piece, _)| !piece.is_page())?;
                let part = &world.contents.parts[piece.slot()];
                Some((part.shape.form.smooth()?, own, Some(part.stance_at(world.is_last))))
            }
        }
    }
}

impl From<Heightfield> for Ground {
    fn from(field: Heightfield) -> Self {
        Self::Grid(field)
    }
}

impl From<TriMesh> for Ground {
    fn from(mesh: TriMesh) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<World> for Ground {
    fn from(world: World) -> Self {
        Self::World(world)
    }
}
