//! Ground that stays on the GPU.

use super::Gpu;
use super::command::{Buffer, Slice};
use super::pages::Pages;
use super::program::{Program, Sources};
use super::shaders::{MOTION_AT, Packed, Traits};
use crate::base::Result;
use crate::cpu::Scene;
use crate::ground::{Edit, Ground};
use crate::query::Search;

#[derive(Clone)]
pub(crate) struct ResidentGround {
    pub(super) pages: Pages,
    /// For collisions, once frames are marked.
    last_pose: Option<Pages>,
    pub(super) traits: Traits,
    is_mesh: bool,
    has_extras: bool,
}

impl ResidentGround {
    pub fn new(gpu: &Gpu, scene: &Scene, with_extras: bool) -> Result<Self> {
        let packed = Packed::new(scene, with_extras);
        let pages = packed.check_length().and_then(|()| Pages::upload(gpu, packed.parts()))?;
        let is_mesh = matches!(scene.ground, Ground::Mesh(_));
        Ok(Self {
            pages,
            last_pose: None,
            traits: Traits::of(&scene.ground),
            is_mesh,
            has_extras: with_extras,
        })
    }

    pub fn with_last_pose(self, gpu: &Gpu, last: Self) -> Result<Self> {
        gpu.check_pages(self.pages.length.max(last.pages.length), 2)?;
        Ok(Self { last_pose: Some(last.pages), ..self })
    }

    /// Tells a last pose whether the ground has moved on from it, and then at what frame rate.
    pub fn set_motion(&self, gpu: &Gpu, frame_rate: Option<f32>) -> Result<()> {
        let words = [frame_rate.is_some().into(), frame_rate.unwrap_or(0.0).to_bits()];
        self.pages.patch(gpu, |write| write(MOTION_AT, &words))
    }

    fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.pages.buffers.iter().chain(self.last_pose.iter().flat_map(|pages| &pages.buffers))
    }

    /// What group 1 binds. A last pose has no rings, and so may be short of a page that is never read.
    pub(super) fn slices(&self) -> Vec<Slice> {
        let last_pose =
            self.last_pose.iter().flat_map(|last| last.buffers.iter().cycle().take(self.pages.buffers.len()));
        self.pages.buffers.iter().chain(last_pose).map(Buffer::whole).collect()
    }

    pub fn is_mesh(&self) -> bool {
        self.is_mesh
    }

    pub fn has_extras(&self) -> bool {
        self.has_extras
    }

    /// Whether both are the same upload.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.buffers().eq(other.buffers())
    }

    /// Queues the words that an edit has changed, or uploads all again if their layout has.
    pub fn edited(self, gpu: &Gpu, scene: &Scene, edit: &Edit) -> Result<Self> {
        let (packed, with_extras) = (Packed::new(scene, self.has_extras), self.has_extras);
        if self.pages.patch(gpu, |write| packed.changes(scene, edit, self.pages.length, write))? {
            return Ok(self);
        }
        drop(self);
        Self::new(gpu, scene, with_extras)
    }

    pub(super) fn program(&self, search: Search) -> Program {
        let sources = Sources::Queries { search, is_mesh: self.is_mesh, is_moving: self.last_pose.is_some() };
        let traits = if sources.walks() { self.traits.for_walk(search) } else { self.traits };
        Program { sources, traits, pages: self.pages.buffers.len() as u32 }
    }

    pub(super) fn refit(&self) -> Program {
        Program { pages: self.pages.buffers.len() as u32, ..Program::plain(Sources::Refit) }
    }
}
