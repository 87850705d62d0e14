//! A world whose parts are entities. The main world and the render world each have one, and make the same changes.

use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use trueground::world::{self, Part, PartId, World};
use trueground::{Anchor, Backend, Terrain};

#[derive(Clone)]
pub(crate) enum Change {
    BeginFrame { seconds: f32 },
    Add(Entity, Part),
    Move(Vec<(Entity, world::Transform)>),
    Remove(Entity),
}

pub(crate) struct Parts {
    pub terrain: Terrain,
    ids: EntityHashMap<PartId>,
    entities: HashMap<PartId, Entity>,
}

impl Parts {
    fn new(backend: &Backend) -> trueground::Result<Self> {
        let terrain = Terrain::new(World::new(Anchor::default())?, backend)?;
        Ok(Self { terrain, ids: default(), entities: default() })
    }

    pub fn has(&self, entity: Entity) -> bool {
        self.ids.contains_key(&entity)
    }

    pub fn entity_of(&self, triangle: u32) -> Option<Entity> {
        self.entities.get(&self.terrain.identify(triangle)?.part).copied()
    }

    /// One that fails has changed nothing.
    pub fn apply(&mut self, change: &Change) -> trueground::Result<()> {
        match change {
            Change::BeginFrame { seconds } => self.terrain.begin_frame(*seconds)?,
            Change::Add(entity, part) => {
                let id = self.terrain.add_part(part.clone())?;
                self.ids.insert(*entity, id);
                self.entities.insert(id, *entity);
            }
            Change::Move(moves) => {
                let moves = moves.iter().filter_map(|(entity, to)| Some((*self.ids.get(entity)?, *to)));
                self.terrain.move_parts(&Vec::from_iter(moves))?;
            }
            Change::Remove(entity) => {
                if let Some(id) = self.ids.remove(entity) {
                    self.entities.remove(&id);
                    self.terrain.remove_part(id)?;
                }
            }
        }
        Ok(())
    }
}

impl Default for Parts {
    fn default() -> Self {
        Self::new(&Backend::cpu()).expect("the CPU takes an empty world")
    }
}
