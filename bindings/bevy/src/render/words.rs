//! The ground as the words that shaders read.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::texture::GpuImage;
use trueground::Terrain;
use trueground::wgpu_29::wgpu;
use trueground::wgsl::{self, WorldPacker};

use super::RenderGround;
use crate::parts::Parts;

/// What the shader module `trueground` reads, in both worlds. Each frame writes only the words that have changed.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct GroundWords {
    /// In a material, bind it with `#[storage(200, read_only)]`.
    pub buffer: Handle<ShaderBuffer>,
    /// The same words for `trueground_texel`, [if they were asked for](super::GpuGroundPlugin::with_texture).
    pub texture: Option<Handle<Image>>,
}

/// Room for a world with nothing in it.
const LEAST_BYTES: u32 = 1 << 16;

impl GroundWords {
    pub(super) fn new(world: &mut World, bytes: u32, has_texture: bool) -> Self {
        let [width, height] = wgsl::texture_size(bytes.max(LEAST_BYTES) as usize / 4);
        let (size, usage) = (wgpu::Extent3d { width, height, ..default() }, RenderAssetUsages::default());
        let image =
            Image::new_uninit(size, wgpu::TextureDimension::D2, wgpu::TextureFormat::Rgba8Unorm, usage);
        Self {
            buffer: world.add_asset(ShaderBuffer::with_size(4 * width as usize * height as usize, usage)),
            texture: has_texture.then(|| world.add_asset(image)),
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct Packer {
    packer: WorldPacker,
    /// How many triangles there were, while they did not fit.
    refused: Option<u32>,
}

impl Packer {
    fn update(&mut self, terrain: &Terrain, capacity: usize, mut write: impl FnMut(usize, &[u32])) -> Result {
        let trueground::Ground::World(world) = terrain.ground() else { return Ok(()) };
        let size = Some(world.triangle_numbers().wrapping_add(world.parts().count() as u32));
        if self.refused == size || self.packer.repack(terrain, capacity, &mut write) {
            return Ok(());
        }
        let mut words = self.packer.pack(terrain)?;
        self.refused = size.filter(|_| words.len() > capacity);
        if self.refused.is_some() {
            let [needed, there] = [words.len(), capacity].map(|words| 4 * words);
            error!(
                "shaders see no ground: it takes {needed} bytes, and GpuGroundPlugin::with_capacity has {there}"
            );
            (self.packer, words) = (default(), wgsl::pack(&Parts::default().terrain)?);
        }
        write(0, &words);
        Ok(())
    }
}

pub(super) fn write(
    mut packer: ResMut<Packer>,
    (ground, words): (Res<RenderGround>, Res<GroundWords>),
    (buffers, images): (Res<RenderAssets<GpuShaderBuffer>>, Res<RenderAssets<GpuImage>>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) -> Result {
    let Some(GpuShaderBuffer { buffer, .. }) = buffers.get(&words.buffer) else { return Ok(()) };
    let texture = words.texture.as_ref().map(|texture| images.get(texture).map(|image| &image.texture));
    if let Some(None) = texture {
        return Ok(());
    }
    let mut runs = Vec::new();
    packer.update(&ground, buffer.size() as usize / 4, |at, run| {
        queue.write_buffer(buffer, 4 * at as u64, bytemuck::cast_slice(run));
        runs.push(at as u32..(at + run.len()) as u32);
    })?;

    let Some(texture) = texture.flatten().filter(|_| !runs.is_empty()) else { return Ok(()) };
    let (mut encoder, width) = (device.create_command_encoder(&default()), texture.width());
    for run in runs.into_iter().filter(|run| !run.is_empty()) {
        let (y, height) = (run.start / width, run.end.div_ceil(width) - run.start / width);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 4 * u64::from(y * width),
            bytes_per_row: Some(4 * width),
            rows_per_image: None,
        };
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::Extent3d { width, height, ..default() },
        );
    }
    queue.submit([encoder.finish()]);
    Ok(())
}
