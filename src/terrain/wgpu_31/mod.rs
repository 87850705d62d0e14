//! Inside your frame: your wgpu 31 device, your buffers, your encoder.
//!
//! wgpu's types appear only here, under its version, so that a later wgpu can be added beside this one. For an engine
//! on another version, see [`wgsl`](crate::wgsl).
//!
//! ```no_run
//! use trueground::wgpu_31::{self, Count, Items, Pass, wgpu};
//! use trueground::{Clamp, Heightfield, Terrain};
//! # fn frame(device: wgpu::Device, queue: wgpu::Queue, particles: wgpu::Buffer) -> trueground::Result<()> {
//!
//! let terrain = Terrain::new(Heightfield::demo(), &wgpu_31::adopt(&device, &queue)?)?;
//! let positions = Items::new(&particles).with_offset(16).with_stride(48);
//! let mut clamp = Pass::clamp(&terrain, positions, Clamp::above(0.1))?;
//!
//! // Every frame:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! clamp.record(&terrain, &mut encoder, Count::All)?;
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```

mod items;
mod pass;
mod refine_pass;
mod snapshot;
mod surface;

use std::sync::Arc;

pub use items::{Count, Items, read_back};
pub use pass::{Particles, Pass};
pub use refine_pass::RefinePass;
pub use snapshot::Snapshot;
pub use surface::{SurfaceBuffers, limit, refine};
pub use wgpu;

use crate::base::{Result, finish};
use crate::gpu::driver::Wgpu;
use crate::gpu::{Gpu, Opening};
use crate::terrain::Backend;

/// A backend on your device, within the limits that you opened it with. It takes the self-test, and leaves your
/// callbacks for errors and for a lost device as they are.
///
/// # Errors
/// The device runs no compute shaders, is lost, or cannot give the CPU's bits even in integer arithmetic.
pub fn adopt(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Backend> {
    finish(adopt_async(device, queue))
}

/// As [`adopt`], for a browser, where nothing may block.
///
/// # Errors
/// As for [`adopt`].
pub async fn adopt_async(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Backend> {
    adopted(device, queue, Opening::Warm).await
}

/// As [`adopt_async`], in the manner of [`Backend::gpu_async_cold`].
///
/// # Errors
/// As for [`adopt`].
pub async fn adopt_async_cold(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Backend> {
    adopted(device, queue, Opening::Cold).await
}

async fn adopted(device: &wgpu::Device, queue: &wgpu::Queue, opening: Opening) -> Result<Backend> {
    Gpu::adopt(Arc::new(Wgpu::new(device.clone(), queue.clone(), false)), opening)
        .await
        .map(Backend::with_device)
}

/// The device and queue of a backend that has a GPU, for drawing what it computes.
pub fn device(backend: &Backend) -> Option<(&wgpu::Device, &wgpu::Queue)> {
    Wgpu::of(&*backend.gpu.as_ref()?.device).map(|driver| (&*driver.device, &*driver.queue))
}
