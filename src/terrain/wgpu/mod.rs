//! Passes on the caller's device. Each version's module compiles this one source against its own `wgpu`.

mod items;
mod limit_pass;
mod pass;
mod refine_pass;
mod snapshot;
mod surface;

use std::sync::Arc;

pub use items::{Count, Items, read_back};
pub use limit_pass::LimitPass;
pub use pass::{Particles, Pass};
pub use refine_pass::RefinePass;
pub use snapshot::Snapshot;
pub use surface::{SurfaceBuffers, limit, refine};

use super::driver::{self, Adapter, Wgpu};
use super::{VERSION, wgpu};
use crate::base::{Error, ErrorKind, Result, finish};
use crate::gpu::{Gpu, Opening};
use crate::terrain::Backend;

/// As [`Backend::gpu`], on this version of wgpu whichever others are compiled in.
///
/// # Errors
/// As for [`Backend::gpu`].
pub fn open() -> Result<Backend> {
    finish(async { Gpu::adopt(Adapter::best()?.open().await?, Opening::Warm).await })
        .map(Backend::with_device)
}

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

/// The device and queue of a backend that has a GPU on this version of wgpu, for drawing what it computes.
pub fn device(backend: &Backend) -> Option<(&wgpu::Device, &wgpu::Queue)> {
    Wgpu::of(&*backend.gpu.as_ref()?.device).map(|driver| (&*driver.device, &*driver.queue))
}

/// Two versions of wgpu cannot use each other's objects.
fn gpu_of(backend: &Backend) -> Result<&Arc<Gpu>> {
    let gpu = crate::terrain::pass::gpu_of(backend)?;
    Wgpu::of(&*gpu.device).map(|_| gpu).ok_or_else(|| {
        let message = format!(
            "the backend is on another version of wgpu than {VERSION}; get one from wgpu_{VERSION}::adopt or wgpu_{VERSION}::open"
        );
        Error::new(ErrorKind::NoAdapter, message)
    })
}
