//! Changes to a world, and to what has been built to search it.

use std::sync::{Arc, Mutex, OnceLock};

use super::Scene;
use crate::base::{Error, Result, exclusive, lock};
use crate::ground::world::{Contents, World};
use crate::ground::{Anchor, Ground};
use crate::index::{IndexedForm, WorldIndex};
use crate::reference::Atlas;

/// What every choice of a world's layers shares.
pub(crate) struct Built {
    pub index: WorldIndex,
    atlas: OnceLock<Atlas>,
    /// From before the last change. Its meshes need not be surveyed again.
    old_atlas: Mutex<Option<Atlas>>,
}

impl Built {
    pub(super) fn new(world: &World) -> Self {
        Self::of(WorldIndex::new(&world.contents))
    }

    fn of(index: WorldIndex) -> Self {
        Self { index, atlas: OnceLock::new(), old_atlas: Mutex::default() }
    }

    pub(super) fn atlas(&self, world: &World) -> &Atlas {
        self.atlas.get_or_init(|| Atlas::of_world(&world.contents, lock(&self.old_atlas).take()))
    }
}

impl Clone for Built {
    fn clone(&self) -> Self {
        Self::of(self.index.clone())
    }
}

impl Scene {
    /// `form` is that of a part that the change may add.
    pub fn change_world<T>(
        &mut self,
        form: Option<&Arc<IndexedForm>>,
        change: impl FnOnce(&mut Contents) -> Result<T>,
    ) -> Result<T> {
        let (Ground::World(world), Some(built)) = (&mut self.ground, &mut self.built) else {
            return Err(Error::input(
                "only a world has parts and an origin to move; this is one grid or mesh",
            ));
        };
        let (contents, built) = (Arc::make_mut(&mut world.contents), Arc::make_mut(built));
        let (slot, anchor): (_, Anchor) = (contents.parts.next(), contents.anchor);
        let outcome = change(contents);
        if let Some(form) = form.filter(|_| outcome.is_ok()) {
            built.index.hold(slot, Some(Arc::clone(form)));
        }
        let mut touched = std::mem::take(&mut contents.touched);
        touched.drain(..).for_each(|piece| built.index.follow(contents, piece));
        contents.touched = touched;
        built.index.follow_lattices(contents);
        if contents.anchor != anchor {
            built.index.follow_all(contents);
        }
        if let Some(atlas) = built.atlas.take() {
            *exclusive(&mut built.old_atlas) = Some(atlas);
        }
        outcome
    }
}
