//! wgpu's device and queue, as a [`Device`].

use std::any::Any;
use std::sync::Arc;

use super::encode::{USAGES, encode, raw};
use super::failure::Watch;
use super::turn::{InTurn, Turn};
use crate::base::Result;
use crate::gpu::command::{Buffer, Command, Handle, Slice, Submission, Usage};
use crate::gpu::device::{About, Device, Limits};
use crate::query::Processor;

pub(crate) struct Wgpu {
    pub device: InTurn<wgpu::Device>,
    pub queue: InTurn<wgpu::Queue>,
    about: About,
    watch: Watch,
}

impl Wgpu {
    /// A device that we opened tells us when it is lost. Another's callback is its owner's.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, is_ours: bool) -> Self {
        let (about, watch) = (about(&device.adapter_info()), Watch::new(&device, is_ours));
        Self {
            device: InTurn::new(device, about.is_opengl),
            queue: InTurn::new(queue, about.is_opengl),
            about,
            watch,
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

    fn guard(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let _turn = Turn::take(self.about.is_opengl);
        self.watch.guard(&self.device, work)
    }

    fn buffer(&self, label: &str, size: u64, usage: Usage) -> Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: USAGES
                .into_iter()
                .filter(|(own, _)| usage.has(*own))
                .fold(wgpu::BufferUsages::empty(), |all, (_, theirs)| all | theirs),
            mapped_at_creation: false,
        };
        Buffer { handle: self.handle(self.device.create_buffer(&descriptor)), size, usage }
    }

    fn compile(&self, entry: &str, source: &str) -> Handle {
        let (label, source) = (Some(entry), wgpu::ShaderSource::Wgsl(source.into()));
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        self.handle(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        }))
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

    fn submit(&self, commands: &[Command]) -> Option<Submission> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder, commands);
        let index = self.queue.submit([encoder.finish()])?;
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
        read(&buffer.get_mapped_range(mapped.bytes.clone()).map_err(|why| why.to_string())?);
        buffer.unmap();
        Ok(())
    }
}

pub(super) fn about(info: &wgpu::AdapterInfo) -> About {
    let api = match info.backend {
        wgpu::Backend::Vulkan => "Vulkan",
        wgpu::Backend::Metal => "Metal",
        wgpu::Backend::Dx12 => "DirectX 12",
        wgpu::Backend::Gl => "OpenGL",
        other => other.to_str(),
    };
    let (processor, label) = match info.device_type {
        wgpu::DeviceType::Cpu => (Processor::SoftwareGpu, ", software adapter"),
        _ => (Processor::Gpu, ""),
    };
    About {
        name: format!("{} on {api}{label}", info.name),
        processor,
        is_opengl: info.backend == wgpu::Backend::Gl,
    }
}
