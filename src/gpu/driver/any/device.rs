//! wgpu's device and queue, as a [`Device`].

use std::any::Any;
use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use super::cache::Cache;
use super::encode::{USAGES, encode, raw};
use super::failure::{Watch, spawn};
use super::fxc;
use super::{submitted, wgpu};
use crate::base::Result;
use crate::cpu::{Cpu, Split};
use crate::gpu::command::{Buffer, Command, Handle, Slice, Submission, Usage};
use crate::gpu::device::{About, Device, Limits};
use crate::gpu::download::COPIED_WORDS;
use crate::gpu::driver::turn::{InTurn, Turn};
use crate::gpu::late::Late;
use crate::query::Processor;

pub(crate) struct Wgpu {
    pub device: InTurn<wgpu::Device>,
    pub queue: InTurn<wgpu::Queue>,
    about: About,
    watch: Watch,
    cache: OnceLock<Cache>,
}

impl Wgpu {
    /// A device that we opened tells us when it is lost. Another's callback is its owner's.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, is_ours: bool) -> Self {
        let about = About { uses_fxc: fxc::is_in_use(&device), ..about(&device.adapter_info()) };
        let watch = Watch::new(&device, is_ours);
        Self {
            device: InTurn::new(device, about.is_opengl),
            queue: InTurn::new(queue, about.is_opengl),
            about,
            watch,
            cache: OnceLock::new(),
        }
    }

    pub fn of(device: &dyn Device) -> Option<&Self> {
        (device as &dyn Any).downcast_ref()
    }

    fn handle<T: PartialEq + Send + Sync + 'static>(&self, object: T) -> Handle {
        Handle::new(InTurn::new(object, self.about.is_opengl))
    }
}

impl Device for Wgpu {
    fn about(&self) -> &About {
        &self.about
    }

    fn limits(&self) -> Limits {
        let limits = self.device.limits();
        Limits {
            binding_bytes: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(u32::MAX.into()),
            binding_alignment: limits.min_storage_buffer_offset_alignment.into(),
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
            workgroups: limits.max_compute_workgroups_per_dimension,
            invocations: limits
                .max_compute_invocations_per_workgroup
                .min(limits.max_compute_workgroup_size_x),
        }
    }

    fn guard(&self, late: &Late, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let _turn = Turn::take(self.about.is_opengl);
        self.watch.guard(&self.device, late, work)
    }

    fn spawn(&self, task: Pin<Box<dyn Future<Output = ()>>>) {
        spawn(task);
    }

    fn cache_pipelines(&self, folder: &Path) -> Result<()> {
        if let Some(cache) = Cache::open(&self.device, folder)? {
            self.cache.get_or_init(|| cache);
        }
        Ok(())
    }

    fn buffer(&self, label: &str, size: u64, usage: Usage) -> Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: USAGES
                .into_iter()
                .filter(|(own, _)| usage.has(*own))
                .fold(wgpu::BufferUsages::empty(), |all, (_, theirs)| all | theirs),
            mapped_at_creation: usage.has(Usage::MAP_WRITE),
        };
        Buffer { handle: self.handle(self.device.create_buffer(&descriptor)), size, usage }
    }

    fn compile(&self, entry: &str, source: &str) -> Handle {
        let cache = self.cache.get();
        let pipeline = compile(&self.device, entry, source, cache.map(|cache| &*cache.pipelines));
        cache.into_iter().for_each(Cache::save);
        self.handle(pipeline)
    }

    fn bind(&self, pipeline: &Handle, group: u32, slices: &[Slice]) -> Handle {
        let entries = (0..).zip(slices).map(|(binding, Slice { buffer, bytes })| {
            let (offset, size) = (bytes.start, wgpu::BufferSize::new(bytes.end - bytes.start));
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: raw(buffer), offset, size });
            wgpu::BindGroupEntry { binding, resource }
        });
        self.handle(self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get::<InTurn<wgpu::ComputePipeline>>().get_bind_group_layout(group),
            entries: &entries.collect::<Vec<_>>(),
        }))
    }

    fn write(&self, buffer: &Buffer, at: u64, bytes: &[u8]) {
        self.queue.write_buffer(raw(buffer), at, bytes);
    }

    fn fill(&self, mapped: &Buffer, parts: &[(u64, &[u8])], cpu: Cpu) -> Result<(), String> {
        for &(at, bytes) in parts {
            let mut view = super::mapped(|| raw(mapped).get_mapped_range_mut(at..at + bytes.len() as u64))?;
            let copy = |(Target(mut to), from): (Target, &[u8])| to.copy_from_slice(from);
            cpu.for_each((Target(view.slice(..)), bytes), 4 * COPIED_WORDS, copy);
        }
        raw(mapped).unmap();
        Ok(())
    }

    fn submit(&self, commands: &[Command]) -> Option<Submission> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder, commands);
        let index = submitted(self.queue.submit([encoder.finish()]))?;
        Some(Arc::new(InTurn::new(index, false)))
    }

    fn poll(&self) -> Result<()> {
        self.watch.poll(&self.device)
    }

    fn wait(&self, submission: Option<&Submission>) -> Result<()> {
        let index = submission
            .and_then(|index| (&**index as &dyn Any).downcast_ref::<InTurn<wgpu::SubmissionIndex>>());
        self.watch.wait(&self.device, index.map(|index| (**index).clone()))
    }

    fn read(&self, mapped: &Slice, read: &mut dyn FnMut(&[u8])) -> Result<(), String> {
        let buffer = raw(&mapped.buffer);
        let view = super::mapped(|| buffer.get_mapped_range(mapped.bytes.clone()))?;
        read(&view);
        drop(view);
        buffer.unmap();
        Ok(())
    }
}

/// Mapped bytes, which several threads fill.
struct Target<'a>(wgpu::WriteOnly<'a, [u8]>);

// SAFETY: it is a `&mut [u8]` that cannot be read. wgpu 31 makes it `Send`; before that, the impl lacked `?Sized`.
#[allow(unsafe_code)]
unsafe impl Send for Target<'_> {}

impl Split for Target<'_> {
    fn items(&self) -> usize {
        self.0.len()
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        let (first, second) = self.0.split_at(middle);
        (Self(first), Self(second))
    }
}

#[allow(unsafe_code)]
pub(super) fn compile(
    device: &wgpu::Device,
    entry: &str,
    source: &str,
    cache: Option<&wgpu::PipelineCache>,
) -> wgpu::ComputePipeline {
    let (label, source) = (Some(entry), wgpu::ShaderSource::Wgsl(source.into()));
    // wgpu would give each loop a counter of its own, in two registers.
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the text is the crate's own, whose every loop ends: after some turns, or with the steps of a walk.
    let module = unsafe {
        device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks)
    };
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache,
    })
}

pub(super) fn about(info: &wgpu::AdapterInfo) -> About {
    let api = match info.backend {
        wgpu::Backend::Vulkan => "Vulkan",
        wgpu::Backend::Metal => "Metal",
        wgpu::Backend::Dx12 => "DirectX 12",
        wgpu::Backend::Gl => "OpenGL",
        wgpu::Backend::BrowserWebGpu => "WebGPU",
        other => other.to_str(),
    };
    let (processor, label) = match info.device_type {
        wgpu::DeviceType::Cpu => (Processor::SoftwareGpu, ", software adapter"),
        _ => (Processor::Gpu, ""),
    };
    // Mesa 22.3's software drivers do ration them, and 26.2's have enough.
    let mesa = info
        .driver_info
        .split_once("Mesa ")
        .and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok());
    // A browser may keep the name to itself.
    let name = if info.name.is_empty() { "an adapter" } else { &info.name };
    About {
        name: format!("{name} on {api}{label}"),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        processor,
        is_discrete: info.device_type == wgpu::DeviceType::DiscreteGpu,
        is_opengl: info.backend == wgpu::Backend::Gl,
        rations_turns: info.name.contains("llvmpipe") && mesa.is_some_and(|major| major < 26),
        uses_fxc: false,
    }
}
