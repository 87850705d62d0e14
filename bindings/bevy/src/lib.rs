#![doc = include_str!("../../../docs/guides/bevy.md")]

mod chase;
#[cfg(any(feature = "avian_0_7", feature = "rapier_0_36"))]
mod colliders;
mod follower;
mod ground;
mod grounded;
mod heightmap;
mod loader;
mod meshes;
mod parts;
mod query;
#[cfg(feature = "render")]
mod render;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;
pub use chase::ChaseCamera;
pub use follower::Follower;
pub use ground::Ground;
pub use grounded::Grounded;
pub use heightmap::{Heightmap, ShowHeightmap};
pub use loader::HeightmapSettings;
pub use meshes::subdivided_mesh;
pub use query::{GroundHit, GroundQuery};
#[cfg(feature = "render")]
pub use render::{GpuGroundPlugin, GroundWords, RenderGround};
pub use trueground;
use trueground::follow::{Aircraft, Boat, Camera, Car, Walker};

/// Keeps one world of every [`Ground`], and moves whatever stands on it. Add it after Bevy's `AssetPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct GroundPlugin;

/// The plugin's work, in this order. It runs in `PostUpdate`, before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GroundSystems {
    /// The world takes this frame's changes to each [`Ground`].
    Sync,
    /// Each [`Follower`] takes its step, and each [`Grounded`] entity lands.
    Move,
    /// Each [`ChaseCamera`] follows its subject.
    Chase,
}

impl Plugin for GroundPlugin {
    fn build(&self, app: &mut App) {
        let followers = (
            follower::step::<Walker>,
            follower::step::<Car>,
            follower::step::<Boat>,
            follower::step::<Aircraft>,
            follower::step::<Camera>,
        );
        app.init_asset::<Heightmap>()
            .register_asset_loader(loader::HeightmapLoader)
            .init_resource::<ground::MainGround>()
            .configure_sets(
                PostUpdate,
                (GroundSystems::Sync, GroundSystems::Move, GroundSystems::Chase)
                    .chain()
                    .after(AssetEventSystems)
                    .before(TransformSystems::Propagate),
            )
            .add_systems(
                PostUpdate,
                (
                    (ground::sync, heightmap::show).in_set(GroundSystems::Sync),
                    (followers, grounded::land).chain().in_set(GroundSystems::Move),
                    chase::step.in_set(GroundSystems::Chase),
                ),
            );
    }

    /// An app that draws nothing has no `MeshPlugin`.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<Assets<Mesh>>() {
            app.init_asset::<Mesh>();
        }
    }
}
