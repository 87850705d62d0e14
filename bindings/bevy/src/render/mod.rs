//! The ground on Bevy's own device.

mod words;

use std::ops::Deref;

use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{ExtractSchedule, MainWorld, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::shader::Shader;
use trueground::wgsl::Library;
use trueground::{Terrain, wgpu_29};
pub use words::GroundWords;

use crate::ground::MainGround;
use crate::parts::{Change, Parts};

/// Gives the render world a [`RenderGround`] for passes, and shaders the module `trueground` and its [`GroundWords`].
/// Add it after [`GroundPlugin`](crate::GroundPlugin) and Bevy's `RenderPlugin`.
#[derive(Clone, Copy, Debug)]
pub struct GpuGroundPlugin {
    bytes: u32,
    has_texture: bool,
    library: Library,
}

impl Default for GpuGroundPlugin {
    fn default() -> Self {
        Self { bytes: 64 << 20, has_texture: false, library: Library::world().with_collisions() }
    }
}

impl GpuGroundPlugin {
    /// Sets how many bytes the [`GroundWords`] have. They never grow, so that no bind group goes stale. The default, 64 MiB,
    /// holds about 3,000² samples or 600,000 triangles. Ground that passes it is logged as an error, and shaders then see none.
    #[must_use]
    pub const fn with_capacity(self, bytes: u32) -> Self {
        Self { bytes, ..self }
    }

    /// Keeps the words in a [texture](GroundWords::texture) too.
    #[must_use]
    pub const fn with_texture(self) -> Self {
        Self { has_texture: true, ..self }
    }

    /// Has shaders add and multiply in integers: see [`Library::with_soft_float`].
    #[must_use]
    pub const fn with_soft_float(self) -> Self {
        Self { library: self.library.with_soft_float(), ..self }
    }
}

impl Plugin for GpuGroundPlugin {
    fn build(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        let source = [include_str!("module.wgsl"), &self.library.source()].concat();
        let module =
            Module { _shader: app.world_mut().add_asset(Shader::from_wgsl(source, "trueground.wgsl")) };
        let words = GroundWords::new(app.world_mut(), self.bytes, self.has_texture);
        app.insert_resource(module).insert_resource(words.clone());
        app.world_mut().get_resource_or_init::<MainGround>().journal = Some(Vec::new());
        app.sub_app_mut(RenderApp)
            .insert_resource(words)
            .init_resource::<RenderGround>()
            .init_resource::<words::Packer>()
            .add_systems(RenderStartup, adopt)
            .add_systems(ExtractSchedule, extract)
            .add_systems(
                Render,
                (repeat, words::write)
                    .chain()
                    .after(RenderSystems::PrepareAssets)
                    .before(RenderSystems::Queue),
            );
    }
}

/// Keeps the shader loaded.
#[derive(Resource)]
struct Module {
    _shader: Handle<Shader>,
}

/// The render world's [`Terrain`], on Bevy's device: record a [`Pass`](wgpu_29::Pass) of it into Bevy's encoder. From
/// `RenderSystems::Queue` on, it has this frame's ground.
#[derive(Resource, Default)]
pub struct RenderGround {
    parts: Parts,
    pending: Vec<Change>,
}

impl Deref for RenderGround {
    type Target = Terrain;

    fn deref(&self) -> &Terrain {
        &self.parts.terrain
    }
}

/// Bevy runs this again when it has replaced a lost device.
fn adopt(
    mut ground: ResMut<RenderGround>,
    mut packer: ResMut<words::Packer>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    *packer = default();
    let adopted = wgpu_29::adopt(device.wgpu_device(), &queue);
    match adopted.and_then(|backend| Terrain::new(ground.ground().clone(), &backend)) {
        Ok(terrain) => ground.parts.terrain = terrain,
        Err(why) => error!("passes cannot use the ground on this device: {why}"),
    }
}

fn extract(mut main_world: ResMut<MainWorld>, mut ground: ResMut<RenderGround>) {
    if let Some(journal) = &mut main_world.resource_mut::<MainGround>().journal {
        ground.pending.append(journal);
    }
}

fn repeat(mut ground: ResMut<RenderGround>) {
    let RenderGround { parts, pending } = &mut *ground;
    for why in pending.drain(..).filter_map(|change| parts.apply(&change).err()) {
        error!("the render world's ground has missed a change: {why}");
    }
}
