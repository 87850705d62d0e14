//! A world with only some of its parts.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::World;
use crate::terrain::Terrain;

/// A [`Terrain`] that has only the parts on some layers: see [`Terrain::on_layers`].
#[derive(Debug)]
pub struct OnLayers<'a> {
    whole: &'a Terrain,
    chosen: Option<Terrain>,
}

impl Terrain {
    /// The same world with only the parts that have one of these bits among their [layers](super::Part::with_layers).
    /// Give it to anything that takes a terrain: queries, views, passes, followers and bakes.
    ///
    /// It copies nothing, on the CPU or the GPU. A grid or a mesh has no layers, and is whole.
    pub fn on_layers(&self, layers: u32) -> OnLayers<'_> {
        let chosen = self.world().map(|world| Self {
            scene: self.scene().sight(World { layers: world.layers & layers, ..world.clone() }).into(),
            placed: self.placed,
            motion: Mutex::default(),
            backend: self.backend.clone(),
            residence: Arc::clone(&self.residence),
            frame: None,
            revision: self.revision,
        });
        OnLayers { whole: self, chosen }
    }
}

impl Deref for OnLayers<'_> {
    type Target = Terrain;

    fn deref(&self) -> &Terrain {
        self.chosen.as_ref().unwrap_or(self.whole)
    }
}
