//! Makes buffers within the device's limits, and binds them.

use std::ops::Range;

use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::turn::{BindGroup, Buffer, Pipeline};
use crate::base::{Count, Error, Result};

impl Gpu {
    /// The most bytes that one storage buffer can offer a shader.
    pub(super) fn max_binding(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size).min(u32::MAX.into())
    }

    pub(super) fn check_binding(&self, bytes: u64, what: &str) -> Result<()> {
        let most = self.max_binding();
        if bytes <= most {
            return Ok(());
        }
        let (bytes, most) = (Count(bytes), Count(most));
        Err(Error::too_large(format!(
            "{what} take {bytes} bytes, but this GPU can bind {most}; use the CPU backend"
        )))
    }

    /// A buffer that shaders write and a renderer can draw from.
    pub(super) fn output(&self, label: &str, bytes: u64) -> Result<Buffer> {
        let usage = Usage::STORAGE | Usage::VERTEX | Usage::INDEX | Usage::COPY_SRC | Usage::COPY_DST;
        self.guarded(|| Ok(self.buffer(label, bytes, usage)))
    }

    pub(super) fn filled(&self, label: &str, words: &[u32]) -> Result<Buffer> {
        self.guarded(|| {
            let buffer = self.buffer(
                label,
                size_of_val(words) as u64,
                Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            );
            self.queue.write_buffer(&buffer, 0, bytemuck::must_cast_slice(words));
            Ok(buffer)
        })
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: Usage) -> Buffer {
        self.in_turn(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    /// Binds whole buffers to the bindings 0, 1, … of a group.
    pub(super) fn bind<'a>(
        &self,
        pipeline: &Pipeline,
        group: u32,
        buffers: impl IntoIterator<Item = &'a Buffer>,
    ) -> BindGroup {
        self.bind_ranges(pipeline, group, buffers.into_iter().map(|buffer| (&**buffer, 0..buffer.size())))
    }

    pub(super) fn bind_ranges<'a>(
        &self,
        pipeline: &Pipeline,
        group: u32,
        buffers: impl IntoIterator<Item = (&'a wgpu::Buffer, Range<u64>)>,
    ) -> BindGroup {
        let entry = |(binding, (buffer, bytes)): (u32, (&'a wgpu::Buffer, Range<u64>))| {
            let (offset, size) = (bytes.start, wgpu::BufferSize::new(bytes.end - bytes.start));
            wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }),
            }
        };
        self.in_turn(self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(group),
            entries: &(0..).zip(buffers).map(entry).collect::<Vec<_>>(),
        }))
    }
}
