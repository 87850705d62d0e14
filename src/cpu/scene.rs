//! Ground together with what has been built to search it.

use std::sync::OnceLock;

use crate::base::{Error, Result};
use crate::ground::{Edit, Ground, Heightfield};
use crate::index::{Bvh, Pyramid};
use crate::kernel::grid::Grid;
use crate::kernel::grid_tree::GridTree;
use crate::kernel::lanes::Isa;
use crate::kernel::mesh_tree::MeshTree;
use crate::reference::{Atlas, Judge};

pub(crate) const MESH_IS_NOT_EDITED: &str = "a mesh has positions to set, not heights to edit";

/// Each part is built when it is first needed.
pub(crate) struct Scene {
    pub ground: Ground,
    pyramid: OnceLock<Pyramid>,
    bvh: OnceLock<Bvh>,
    rings: OnceLock<Vec<u32>>,
    atlas: OnceLock<Atlas>,
}

/// The ground as it is, and as it was when the frame began if it has moved since.
#[derive(Clone, Copy)]
pub(crate) struct Poses<'a> {
    pub now: &'a Scene,
    pub last: Option<LastPose<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct LastPose<'a> {
    pub scene: &'a Scene,
    pub frame_rate: f32,
    /// Of a grid, the first and the last line along x and z of the part that has moved.
    pub cells: [[u32; 2]; 2],
}

pub(crate) enum AnyTree<'a> {
    Grid(GridTree<'a>),
    Mesh(MeshTree<'a>),
}

impl Scene {
    /// Every query on a mesh needs its hierarchy, so that is built at once.
    pub fn new(ground: Ground) -> Self {
        let (pyramid, bvh, rings, atlas) = Default::default();
        let scene = Self { ground, pyramid, bvh, rings, atlas };
        scene.tree(Isa::SCALAR);
        scene
    }

    /// A copy whose index has the same nodes.
    pub fn twin(&self) -> Self {
        let (rings, atlas) = Default::default();
        Self {
            ground: self.ground.clone(),
            pyramid: self.pyramid.clone(),
            bvh: self.bvh.clone(),
            rings,
            atlas,
        }
    }

    #[inline]
    pub fn tree(&self, isa: Isa) -> AnyTree<'_> {
        match &self.ground {
            Ground::Grid(field) => {
                AnyTree::Grid(GridTree { grid: Grid::of(field), pyramid: &self.pyramid, isa })
            }
            Ground::Mesh(mesh) => {
                let bvh = self.bvh.get_or_init(|| Bvh::new(mesh));
                AnyTree::Mesh(MeshTree { mesh, bvh, rings: &self.rings, isa })
            }
        }
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge::new(&self.ground, self.atlas.get_or_init(|| Atlas::new(&self.ground)))
    }

    pub fn edit(&mut self, edit: &Edit) -> Result<()> {
        let Ground::Grid(field) = &mut self.ground else { return Err(Error::input(MESH_IS_NOT_EDITED)) };
        field.apply(edit)?;
        if edit.is_of_samples() {
            self.refresh(edit);
        }
        Ok(())
    }

    /// Takes the samples in an edit's rectangle from its twin, bit for bit.
    pub fn copy_samples(&mut self, twin: &Heightfield, edit: &Edit) {
        if let Ground::Grid(field) = &mut self.ground {
            field.copy_samples(twin, edit);
            self.refresh(edit);
        }
    }

    fn refresh(&mut self, edit: &Edit) {
        if let (Ground::Grid(field), Some(pyramid)) = (&self.ground, self.pyramid.get_mut()) {
            pyramid.refresh(field, field.cells_touched_by(edit));
        }
        self.atlas.take();
    }

    /// Gives a mesh's vertices new positions.
    pub fn move_vertices(&mut self, positions: impl Iterator<Item = [f32; 3]>) {
        if let (Ground::Mesh(mesh), Some(bvh)) = (&mut self.ground, self.bvh.get_mut()) {
            mesh.positions.iter_mut().zip(positions).for_each(|(old, new)| *old = new);
            bvh.refit(mesh);
            self.atlas.take();
        }
    }
}
