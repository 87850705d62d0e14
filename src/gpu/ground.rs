//! Ground that stays on the GPU.

use std::sync::{Arc, Mutex};

use super::Gpu;
use super::command::{Buffer, Slice};
use super::pages::Pages;
use super::program::{Program, Sources};
use super::shaders::{Kind, MOTION_AT, Mirror, Packed, Traits};
use crate::base::{Result, lock};
use crate::cpu::Scene;
use crate::ground::Edit;
use crate::kernel::world_tree::WorldTree;
use crate::query::Search;

#[derive(Clone)]
pub(crate) struct ResidentGround {
    pub(super) pages: Pages,
    /// For collisions, once frames are marked.
    last_pose: Option<Pages>,
    pub(super) traits: Traits,
    pub kind: Kind,
    has_extras: bool,
    has_limits: bool,
    /// Of a world: where its blocks lie, whether it marks frames, and the layers that are asked.
    mirror: Option<Arc<Mutex<Mirror>>>,
    has_frames: bool,
    pub layers: u32,
}

impl ResidentGround {
    pub fn new(gpu: &Gpu, scene: &Scene, with_extras: bool) -> Result<Self> {
        let (pages, mirror) = match scene.world_tree() {
            Some(tree) => {
                upload_world(gpu, &tree).map(|(pages, mirror)| (pages, Some(Arc::new(mirror.into()))))?
            }
            None => {
                let packed = Packed::new(scene, with_extras);
                (packed.check_length().and_then(|()| Pages::upload(gpu, packed.parts()))?, None)
            }
        };
        Ok(Self {
            pages,
            last_pose: None,
            traits: Traits::of(&scene.ground),
            kind: Kind::of(&scene.ground),
            has_extras: with_extras || mirror.is_some(),
            has_limits: scene.ground.limit_tolerance() > 0.0,
            mirror,
            has_frames: scene.world_tree().is_some_and(|tree| tree.contents.frame_rate.is_some()),
            layers: u32::MAX,
        })
    }

    /// Queues the blocks of a world that have changed, or uploads all again if it has outgrown its buffers.
    pub fn updated(self, gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let (Some(tree), Some(mirror)) = (scene.world_tree(), self.mirror.clone()) else { return Ok(self) };
        let mut mirror = lock(&mirror);
        let blocks = mirror.follows(&tree).then(|| mirror.plan(&tree).ok()).flatten();
        let Some(blocks) = blocks.filter(|_| mirror.length() <= self.pages.length) else {
            drop(self);
            return Self::new(gpu, scene, true);
        };
        self.pages.patch(gpu, |write| mirror.write(&tree, &blocks, write))?;
        Ok(Self {
            has_frames: tree.contents.frame_rate.is_some(),
            has_limits: scene.ground.limit_tolerance() > 0.0,
            ..self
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

    pub fn has_extras(&self) -> bool {
        self.has_extras
    }

    /// Whether both are the same upload, asked in the same way.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.buffers().eq(other.buffers())
            && (self.has_frames, self.has_limits, self.layers)
                == (other.has_frames, other.has_limits, other.layers)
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
        let is_moving = self.last_pose.is_some() || (self.has_frames && search == Search::Collide);
        let sources = match search {
            Search::Heights | Search::Contacts if self.has_limits => Sources::Limits(self.kind),
            _ => Sources::Queries { search, kind: self.kind, is_moving },
        };
        let traits = if sources.walks() { self.traits.for_walk(search) } else { self.traits };
        Program { sources, traits, pages: self.pages.buffers.len() as u32 }
    }

    pub(super) fn refit(&self) -> Program {
        Program { pages: self.pages.buffers.len() as u32, ..Program::plain(Sources::Refit) }
    }
}

/// With room to grow by half, so that tiles can stream through the same buffers.
fn upload_world(gpu: &Gpu, tree: &WorldTree) -> Result<(Pages, Mirror)> {
    let mut mirror = Mirror::new(tree, false);
    let blocks = mirror.plan(tree)?;
    let pages = Pages::with_room(gpu, mirror.length(), mirror.length() / 2 + (1 << 18))?;
    pages.patch(gpu, |write| mirror.write(tree, &blocks, write)).map(|()| (pages, mirror))
}
