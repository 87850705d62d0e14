//! Finds the adapters that can run our shaders.

use std::sync::{Arc, OnceLock};

use super::device::{Wgpu, about};
use super::wgpu::{self, Backend, DeviceType};
use crate::base::{Error, ErrorKind, Result};
use crate::gpu::device::{About, CAN_BLOCK, Device};
use crate::gpu::driver::turn::Turn;

#[derive(Clone)]
pub(crate) struct Adapter {
    pub inner: wgpu::Adapter,
    about: About,
}

impl Adapter {
    pub fn apis() -> Vec<&'static str> {
        let allowed = wgpu::Instance::enabled_backend_features() & wgpu::Backends::all().with_env();
        let native = [Backend::Vulkan, Backend::Metal, Backend::Dx12, Backend::Gl];
        native.into_iter().filter(|&api| allowed.contains(api.into())).map(Backend::to_str).collect()
    }

    /// The best first. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the list, as in other wgpu programs.
    pub fn all() -> Vec<Self> {
        // Listed once: OpenGL adapters from two listings would share one context, but not the lock on it.
        static ADAPTERS: OnceLock<Vec<Adapter>> = OnceLock::new();
        ADAPTERS.get_or_init(|| if CAN_BLOCK { pollster::block_on(Self::list()) } else { Vec::new() }).clone()
    }

    async fn list() -> Vec<Self> {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor.with_env()).await;

        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let mut adapters = if CAN_BLOCK {
            instance.enumerate_adapters(wgpu::Backends::all()).await
        } else {
            // A browser shows one adapter, and unless it is asked otherwise, that which saves power.
            let power_preference = wgpu::PowerPreference::HighPerformance;
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            Vec::from_iter(instance.request_adapter(&options).await)
        };
        adapters.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
                && adapter.get_info().name.to_lowercase().contains(&wanted)
        });
        adapters.sort_by_cached_key(|adapter| rank(&adapter.get_info()));
        adapters.into_iter().map(|inner| Self { about: about(&inner.get_info()), inner }).collect()
    }

    pub fn best() -> Result<Self> {
        Self::first_of(Self::all())
    }

    pub async fn best_async() -> Result<Self> {
        Self::first_of(if CAN_BLOCK { Self::all() } else { Self::list().await })
    }

    fn first_of(adapters: Vec<Self>) -> Result<Self> {
        adapters.into_iter().next().ok_or_else(|| {
            if !CAN_BLOCK {
                let why = "no WebGPU adapter was found; it takes a browser that has WebGPU, a secure page and a call that is awaited";
                return Error::new(ErrorKind::NoAdapter, why);
            }
            let narrowed = ["WGPU_BACKEND", "WGPU_ADAPTER_NAME"]
                .into_iter()
                .filter_map(|name| Some(format!(" with {name}={}", std::env::var(name).ok()?)));
            let message = format!(
                "no GPU adapter that runs compute shaders was found{}; \
                 install a Vulkan, Metal, DirectX 12 or OpenGL driver, or use the CPU backend",
                narrowed.collect::<String>()
            );
            Error::new(ErrorKind::NoAdapter, message)
        })
    }

    pub fn about(&self) -> &About {
        &self.about
    }

    pub async fn open(&self) -> Result<Arc<dyn Device>> {
        self.open_within(self.inner.limits()).await
    }

    pub async fn open_within(&self, required_limits: wgpu::Limits) -> Result<Arc<dyn Device>> {
        // With timestamps, passes on this device can be timed.
        let required_features =
            self.inner.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PIPELINE_CACHE);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("trueground"),
            required_features,
            required_limits,
            ..Default::default()
        };
        // Natively the work is done in the call, and its future is ready.
        let requested = {
            let _turn = Turn::take(self.about.is_opengl);
            self.inner.request_device(&descriptor)
        };
        let (device, queue) = requested.await.map_err(|error| {
            Error::new(ErrorKind::Gpu, format!("the device would not open: {error}")).with_source(error)
        })?;
        Ok(Arc::new(Wgpu::new(device, queue, true)))
    }
}

/// DirectX 12 comes after Vulkan, since it may have only FXC.
fn rank(info: &wgpu::AdapterInfo) -> (u8, bool, bool) {
    let device = match info.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    (device, info.backend == Backend::Gl, info.backend == Backend::Dx12)
}
