//! Finds the adapters that can run our shaders.

use std::sync::OnceLock;

use wgpu::{Backend, DeviceType};

use super::download::CAN_BLOCK;
use crate::base::{Error, ErrorKind, Result};
use crate::query::Processor;

#[derive(Clone)]
pub(crate) struct Adapter {
    pub(super) inner: wgpu::Adapter,
    pub(super) about: About,
}

#[derive(Clone)]
pub(super) struct About {
    pub name: String,
    pub processor: Processor,
    pub is_opengl: bool,
}

impl Adapter {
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
        let instance = wgpu::Instance::new(descriptor.with_env());

        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
        adapters.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
                && adapter.get_info().name.to_lowercase().contains(&wanted)
        });
        adapters.sort_by_cached_key(|adapter| rank(&adapter.get_info()));
        adapters.into_iter().map(|inner| Self { about: About::new(&inner.get_info()), inner }).collect()
    }

    pub fn best() -> Result<Self> {
        Self::first_of(Self::all())
    }

    pub async fn best_async() -> Result<Self> {
        Self::first_of(if CAN_BLOCK { Self::all() } else { Self::list().await })
    }

    fn first_of(adapters: Vec<Self>) -> Result<Self> {
        adapters.into_iter().next().ok_or_else(|| {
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

    pub fn processor(&self) -> Processor {
        self.about.processor
    }
}

impl About {
    pub fn new(info: &wgpu::AdapterInfo) -> Self {
        let api = match info.backend {
            Backend::Vulkan => "Vulkan",
            Backend::Metal => "Metal",
            Backend::Dx12 => "DirectX 12",
            Backend::Gl => "OpenGL",
            other => other.to_str(),
        };
        let (processor, label) = match info.device_type {
            DeviceType::Cpu => (Processor::SoftwareGpu, ", software adapter"),
            _ => (Processor::Gpu, ""),
        };
        Self {
            name: format!("{} on {api}{label}", info.name),
            processor,
            is_opengl: info.backend == Backend::Gl,
        }
    }
}

fn rank(info: &wgpu::AdapterInfo) -> (u8, bool) {
    let device = match info.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    (device, info.backend == Backend::Gl)
}
