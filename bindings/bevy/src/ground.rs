//! Entities that are ground.

use bevy::asset::UntypedAssetId;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use trueground::world::{self, Part, Shape};

use crate::heightmap::Heightmap;
use crate::meshes::triangles_of;
use crate::parts::{Change, Parts};

/// Makes an entity ground, from the frame in which its asset is there until it is despawned or loses this.
///
/// It follows the transforms of the entity and its ancestors, and changes to the asset. A mesh that moves carries and
/// pushes [followers](crate::Follower) and particles. A heightmap that is not turned joins its neighbours without a seam,
/// and when it moves it is laid afresh and carries nothing.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[require(Transform)]
pub struct Ground {
    pub(crate) source: Source,
    layers: u32,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Mesh(Handle<Mesh>),
    Heightmap(Handle<Heightmap>),
}

impl Ground {
    /// The triangles of a mesh, unskinned. Its data must stay in the main world, as it does by default. Entities that
    /// share a mesh share its index, which is built in the frame in which the first of them needs it.
    pub const fn mesh(mesh: Handle<Mesh>) -> Self {
        Self { source: Source::Mesh(mesh), layers: 1 }
    }

    /// The triangles of a heightmap. Add [`ShowHeightmap`](crate::ShowHeightmap) to draw them.
    pub const fn heightmap(heightmap: Handle<Heightmap>) -> Self {
        Self { source: Source::Heightmap(heightmap), layers: 1 }
    }

    /// A bit for each of the 32 layers that it is on. The default is 1.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    fn asset(&self) -> UntypedAssetId {
        match &self.source {
            Source::Mesh(mesh) => mesh.into(),
            Source::Heightmap(heightmap) => heightmap.into(),
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct MainGround {
    pub parts: Parts,
    /// What the render world has yet to repeat, if it has ground.
    pub journal: Option<Vec<Change>>,
}

impl MainGround {
    fn apply(&mut self, change: Change) -> trueground::Result<()> {
        self.parts.apply(&change)?;
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
        Ok(())
    }

    fn remove(&mut self, entity: Entity) {
        if self.parts.has(entity) {
            self.apply(Change::Remove(entity)).expect("the ground is a world");
        }
    }
}

/// How an entity was last placed. One that was refused is tried again only when this changes.
#[derive(PartialEq)]
pub(crate) struct Placement {
    asset: UntypedAssetId,
    layers: u32,
    affine: Affine3A,
}

#[derive(SystemParam)]
pub(crate) struct Shapes<'w, 's> {
    meshes: Res<'w, Assets<Mesh>>,
    heightmaps: Res<'w, Assets<Heightmap>>,
    mesh_events: MessageReader<'w, 's, AssetEvent<Mesh>>,
    heightmap_events: MessageReader<'w, 's, AssetEvent<Heightmap>>,
    indexed: Local<'s, HashMap<UntypedAssetId, Shape>>,
}

impl Shapes<'_, '_> {
    /// The assets that have changed or gone.
    fn take_stale(&mut self) -> HashSet<UntypedAssetId> {
        let (meshes, heightmaps) = (self.mesh_events.read(), self.heightmap_events.read());
        let stale: HashSet<_> = meshes.filter_map(outdated).chain(heightmaps.filter_map(outdated)).collect();
        stale.iter().for_each(|asset| drop(self.indexed.remove(asset)));
        stale
    }

    fn has(&self, source: &Source) -> bool {
        match source {
            Source::Mesh(mesh) => self.meshes.contains(mesh),
            Source::Heightmap(heightmap) => self.heightmaps.contains(heightmap),
        }
    }

    fn part(&mut self, ground: &Ground, affine: Affine3A) -> Result<Part> {
        let transform = decomposed(affine);
        let shape = match (&ground.source, transform) {
            (Source::Heightmap(heightmap), Some(_)) => self.heightmap(heightmap)?.shape.clone(),
            (_, Some(_)) if self.indexed.contains_key(&ground.asset()) => {
                self.indexed[&ground.asset()].clone()
            }
            (source, Some(_)) => {
                let shape = Shape::new(self.triangles(source)?)?;
                self.indexed.entry(ground.asset()).or_insert(shape).clone()
            }
            // A world has no shear, so this entity gets triangles of its own.
            (source, None) => {
                Shape::new(self.triangles(source)?.with_transform(Mat4::from(affine).to_cols_array_2d())?)?
            }
        };
        Ok(Part::new(&shape).with_transform(transform.unwrap_or_default()).with_layers(ground.layers))
    }

    fn heightmap(&self, heightmap: &Handle<Heightmap>) -> Result<&Heightmap> {
        Ok(self.heightmaps.get(heightmap).ok_or("its heightmap is not loaded")?)
    }

    fn triangles(&self, source: &Source) -> Result<trueground::TriMesh> {
        match source {
            Source::Mesh(mesh) => triangles_of(self.meshes.get(mesh).ok_or("its mesh is not loaded")?),
            Source::Heightmap(heightmap) => {
                Ok(self.heightmap(heightmap)?.field().to_mesh()?.with_anchor(default())?)
            }
        }
    }
}

pub(crate) fn outdated<A: Asset>(event: &AssetEvent<A>) -> Option<UntypedAssetId> {
    match *event {
        AssetEvent::Modified { id } | AssetEvent::Removed { id } | AssetEvent::Unused { id } => {
            Some(id.untyped())
        }
        _ => None,
    }
}

pub(crate) fn sync(
    mut main: ResMut<MainGround>,
    mut placements: Local<EntityHashMap<Placement>>,
    mut shapes: Shapes,
    grounds: Query<(Entity, &Ground, NameOrEntity)>,
    transforms: TransformHelper,
    time: Res<Time>,
) -> Result {
    // A paused frame pushes particles, and gives them no speed.
    let seconds = Some(time.delta_secs()).filter(|&seconds| seconds >= 1e-6).unwrap_or(f32::INFINITY);
    main.apply(Change::BeginFrame { seconds })?;

    let stale = shapes.take_stale();
    placements.retain(|&entity, placement| {
        let stays = !stale.contains(&placement.asset)
            && grounds.get(entity).is_ok_and(|(_, ground, _)| {
                (ground.asset(), ground.layers) == (placement.asset, placement.layers)
            });
        if !stays {
            main.remove(entity);
        }
        stays
    });

    let mut moves = Vec::new();
    for (entity, ground, name) in &grounds {
        let Ok(affine) = transforms.compute_global_transform(entity).map(|global| global.affine()) else {
            continue;
        };
        let before = placements.get(&entity).map(|placement| placement.affine);
        if before.is_some_and(|before| has_same_bits(before, affine)) || !shapes.has(&ground.source) {
            continue;
        }
        placements.insert(entity, Placement { asset: ground.asset(), layers: ground.layers, affine });
        let is_tile = matches!(ground.source, Source::Heightmap(_)) && is_unturned(affine);
        let can_move = !is_tile && main.parts.has(entity) && before.and_then(decomposed).is_some();
        if let Some(transform) = decomposed(affine).filter(|_| can_move) {
            moves.push((entity, transform));
            continue;
        }
        main.remove(entity);
        if let Err(why) =
            shapes.part(ground, affine).and_then(|part| Ok(main.apply(Change::Add(entity, part))?))
        {
            error!("{name} is no ground: {why}");
        }
    }

    // One that is out of range must not hold up the others.
    if !moves.is_empty() && main.apply(Change::Move(moves.clone())).is_err() {
        for (entity, transform) in moves {
            if let Err(why) = main.apply(Change::Move(vec![(entity, transform)])) {
                error!("{entity} is no ground: {why}");
                main.remove(entity);
            }
        }
    }
    Ok(())
}

/// So that a NaN is reported once.
fn has_same_bits(a: Affine3A, b: Affine3A) -> bool {
    a.to_cols_array().map(f32::to_bits) == b.to_cols_array().map(f32::to_bits)
}

fn is_unturned(affine: Affine3A) -> bool {
    let Mat3A { x_axis, y_axis, z_axis } = affine.matrix3;
    [x_axis.yz(), y_axis.xz(), z_axis.xy()] == [Vec2::ZERO; 3]
}

/// `None` if it shears, as a turned child of an unevenly scaled parent does.
fn decomposed(affine: Affine3A) -> Option<world::Transform> {
    let Mat3A { x_axis, y_axis, z_axis } = affine.matrix3;
    let [x, y, z] = [x_axis, y_axis, z_axis].map(Vec3A::normalize_or_zero);
    if Vec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element() > 1e-5 {
        return None;
    }
    let (scale, rotation, translation) = affine.as_daffine3().to_scale_rotation_translation();
    let rotation =
        if is_unturned(affine) && x.x > 0.0 && y.y > 0.0 && z.z > 0.0 { default() } else { rotation };
    Some(world::Transform::at(translation.into()).with_rotation(rotation.into()).with_scale(scale.into()))
}
