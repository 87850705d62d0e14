//! The heightmap asset, and its mesh.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use trueground::Heightfield;
use trueground::world::Shape;

use crate::ground::{Ground, Source, outdated};
use crate::meshes::mesh_of;

/// A grid of heights. Load one from any heightmap file that trueground reads, or make one with [`new`](Self::new).
///
/// It lies in its entity's frame as [`Heightfield::vertices`] has it: a file's first sample is at the origin, its rows
/// run along +X, and a map's north is −Z. Its anchor is left out, since f32 cannot hold a place on the map.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Heightmap {
    field: Heightfield,
    pub(crate) shape: Shape,
}

impl Heightmap {
    /// Of any field, with its diagonals and holes.
    pub fn new(field: Heightfield) -> Self {
        let shape = field.clone().with_anchor(default()).and_then(Shape::new);
        Self { field, shape: shape.expect("a grid at the map's zero is a shape") }
    }

    /// Its samples, and its anchor: [`Heightfield::to_local`] takes map coordinates to the entity's frame.
    pub fn field(&self) -> &Heightfield {
        &self.field
    }

    /// The very triangles that answer, with smooth normals, and UVs that run from 0 to 1 across the map.
    pub fn mesh(&self) -> Mesh {
        let [columns, rows] = self.field.size();
        let [lowest, _] = self.field.height_range().unwrap_or_default();
        // No triangle uses a missing sample, but Bevy's bounds would.
        let positions = self.field.vertices().map(|[x, y, z]| [x, if y.is_nan() { lowest } else { y }, z]);
        let last = UVec2::new(columns - 1, rows - 1).as_vec2();
        let uvs = (0..rows)
            .flat_map(|row| (0..columns).map(move |column| UVec2::new(column, row).as_vec2() / last));
        mesh_of(positions.collect(), self.field.triangles().flatten().collect())
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, Vec::from_iter(uvs))
            .with_computed_area_weighted_normals()
    }
}

/// Gives an entity whose [`Ground`] is a heightmap the `Mesh3d` of that, and keeps it up to date. Add your own material.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct ShowHeightmap;

pub(crate) fn show(
    mut commands: Commands,
    mut shown: Local<HashMap<AssetId<Heightmap>, Handle<Mesh>>>,
    mut events: MessageReader<AssetEvent<Heightmap>>,
    mut meshes: ResMut<Assets<Mesh>>,
    heightmaps: Res<Assets<Heightmap>>,
    entities: Query<(Entity, &Ground, Option<&Mesh3d>), With<ShowHeightmap>>,
) {
    events.read().filter_map(outdated).for_each(|id| drop(shown.remove(&id.typed::<Heightmap>())));
    for (entity, ground, old) in &entities {
        let Source::Heightmap(handle) = &ground.source else { continue };
        let Some(heightmap) = heightmaps.get(handle) else { continue };
        let mesh = shown.entry(handle.id()).or_insert_with(|| meshes.add(heightmap.mesh()));
        if old.is_none_or(|old| old.0 != *mesh) {
            commands.entity(entity).try_insert(Mesh3d(mesh.clone()));
        }
    }
}
