//! Ground together with what has been built to search it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::world_scene::Built;
use crate::base::{Error, Result, flush, lock};
use crate::ground::smooth::Smooth;
use crate::ground::{Edit, Ground, Heightfield, World};
use crate::index::{MeshIndex, Pyramid};
use crate::kernel::grid::Grid;
use crate::kernel::grid_tree::GridTree;
use crate::kernel::lanes::Isa;
use crate::kernel::mesh_tree::MeshTree;
use crate::kernel::world_tree::WorldTree;
use crate::reference::{Atlas, Judge, LimitSurface};

pub(crate) const MESH_IS_NOT_EDITED: &str =
    "only a grid has heights to edit; a mesh has positions to set, and a world parts to swap";

/// Each part is built when it is first needed.
pub(crate) struct Scene {
    pub ground: Ground,
    pyramid: OnceLock<Pyramid>,
    mesh_index: Option<MeshIndex>,
    atlas: OnceLock<Atlas>,
    /// A world has this in place of those three.
    pub(super) built: Option<Arc<Built>>,
    /// The reference for each limit surface that has been verified, by its serial.
    limits: Mutex<HashMap<u64, Arc<LimitSurface>>>,
    /// Room to list the vertices that move.
    moved: Vec<u32>,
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
    World(WorldTree<'a>),
}

impl Scene {
    /// Every query on a mesh needs its hierarchy, so that is built at once.
    pub fn new(ground: Ground, is_threaded: bool) -> Self {
        let mesh_index =
            if let Ground::Mesh(mesh) = &ground { Some(MeshIndex::new(mesh, is_threaded)) } else { None };
        let (pyramid, atlas, moved) = Default::default();
        let built = if let Ground::World(world) = &ground { Some(Arc::new(Built::new(world))) } else { None };
        Self { ground, pyramid, mesh_index, atlas, built, moved, limits: Mutex::default() }
    }

    /// Another sight of the same world, which shares all with it.
    pub fn sight(&self, world: World) -> Self {
        let (pyramid, mesh_index, atlas, moved) = Default::default();
        Self {
            ground: world.into(),
            pyramid,
            mesh_index,
            atlas,
            built: self.built.clone(),
            moved,
            limits: Mutex::default(),
        }
    }

    /// A copy whose index has the same nodes.
    pub fn twin(&self) -> Self {
        let (mesh_index, (atlas, moved)) =
            (self.mesh_index.as_ref().map(MeshIndex::twin), Default::default());
        Self {
            ground: self.ground.clone(),
            pyramid: self.pyramid.clone(),
            mesh_index,
            atlas,
            built: self.built.clone(),
            moved,
            limits: Mutex::default(),
        }
    }

    #[inline]
    pub fn tree(&self, isa: Isa) -> AnyTree<'_> {
        match &self.ground {
            Ground::Grid(field) => {
                AnyTree::Grid(GridTree { grid: Grid::of(field), pyramid: &self.pyramid, isa })
            }
            Ground::Mesh(mesh) => {
                let index = self.mesh_index.as_ref().expect("a mesh is indexed at once");
                AnyTree::Mesh(MeshTree::new(mesh, index, isa))
            }
            Ground::World(world) => AnyTree::World(WorldTree::new(world, &self.built().index, isa)),
        }
    }

    /// For what does not search it.
    pub fn world_tree(&self) -> Option<WorldTree<'_>> {
        if let AnyTree::World(tree) = self.tree(Isa::SCALAR) { Some(tree) } else { None }
    }

    #[inline]
    fn built(&self) -> &Built {
        self.built.as_ref().expect("a world is indexed at once")
    }

    pub fn judge(&self) -> Judge<'_> {
        match &self.ground {
            Ground::World(world) => Judge::new(&self.ground, self.built().atlas(world)),
            ground => Judge::new(ground, self.atlas.get_or_init(|| Atlas::new(ground))),
        }
    }

    pub fn reference_for(&self, smooth: &Smooth) -> Arc<LimitSurface> {
        Arc::clone(
            lock(&self.limits)
                .entry(smooth.serial)
                .or_insert_with(|| LimitSurface::new(&smooth.cage, &smooth.pose).into()),
        )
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
    pub fn move_vertices(&mut self, positions: &[[f32; 3]]) {
        const RUN: usize = 256;
        let (Ground::Mesh(mesh), Some(index)) = (&mut self.ground, &mut self.mesh_index) else { return };
        // With more than this, it is quicker to refit all than to find them.
        let most_listed = positions.len() / 8;
        self.moved.clear();
        self.moved.reserve(most_listed + RUN);
        for (first, (old, new)) in
            (0..).step_by(RUN).zip(mesh.positions.chunks_mut(RUN).zip(positions.chunks(RUN)))
        {
            if bytemuck::must_cast_slice::<_, u32>(old) == bytemuck::must_cast_slice::<_, u32>(new) {
                continue;
            }
            if self.moved.len() <= most_listed {
                let vertices = (first..).zip(old.iter().zip(new));
                self.moved.extend(vertices.filter(|(_, (old, new))| old != new).map(|(vertex, _)| vertex));
            }
            old.as_flattened_mut()
                .iter_mut()
                .zip(new.as_flattened())
                .for_each(|(old, &new)| *old = flush(new));
        }
        if !self.moved.is_empty() {
            index.follow(mesh, Some(&self.moved[..]).filter(|moved| moved.len() <= most_listed));
            self.atlas.take();
        }
    }
}
