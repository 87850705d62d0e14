//! From commands to wgpu's encoder.

use std::sync::Arc;

use super::wgpu;
use crate::gpu::command::{Buffer, Command, Dispatch, Handle, Usage};
use crate::gpu::driver::turn::InTurn;

pub(super) const USAGES: [(Usage, wgpu::BufferUsages); 7] = [
    (Usage::MAP_READ, wgpu::BufferUsages::MAP_READ),
    (Usage::MAP_WRITE, wgpu::BufferUsages::MAP_WRITE),
    (Usage::COPY_SRC, wgpu::BufferUsages::COPY_SRC),
    (Usage::COPY_DST, wgpu::BufferUsages::COPY_DST),
    (Usage::INDEX, wgpu::BufferUsages::INDEX),
    (Usage::VERTEX, wgpu::BufferUsages::VERTEX),
    (Usage::STORAGE, wgpu::BufferUsages::STORAGE),
];

/// A caller's buffer, as commands name it.
pub(crate) fn lend(buffer: &wgpu::Buffer) -> Buffer {
    let handle = Handle::new(InTurn::new(buffer.clone(), false));
    let usages = USAGES.into_iter().filter(|(_, theirs)| buffer.usage().contains(*theirs));
    Buffer { handle, size: buffer.size(), usage: usages.fold(Usage::NONE, |all, (own, _)| all | own) }
}

pub(crate) fn raw(buffer: &Buffer) -> &wgpu::Buffer {
    buffer.handle.get::<InTurn<_>>()
}

pub(crate) fn encode(encoder: &mut wgpu::CommandEncoder, commands: &[Command]) {
    for run in commands.chunk_by(|a, b| matches!([a, b], [Command::Dispatch(_), Command::Dispatch(_)])) {
        match &run[0] {
            Command::Copy { from, to, at } => {
                let bytes = from.bytes.end - from.bytes.start;
                encoder.copy_buffer_to_buffer(raw(&from.buffer), from.bytes.start, raw(to), *at, bytes);
            }
            Command::Dispatch(_) => compute(&mut encoder.begin_compute_pass(&Default::default()), run),
            Command::Map(slice, arrive) => {
                let arrive = Arc::clone(arrive);
                encoder.map_buffer_on_submit(
                    raw(&slice.buffer),
                    wgpu::MapMode::Read,
                    slice.bytes.clone(),
                    move |mapped| {
                        arrive(mapped.map_err(|why| why.to_string()));
                    },
                );
            }
            Command::Reopen(buffer) => {
                encoder.map_buffer_on_submit(raw(buffer), wgpu::MapMode::Write, .., drop)
            }
        }
    }
}

fn compute(pass: &mut wgpu::ComputePass, dispatches: &[Command]) {
    let mut bound = None;
    for command in dispatches {
        let Command::Dispatch(Dispatch { pipeline, groups, workgroups }) = command else { continue };
        if bound.replace((pipeline, groups)) != Some((pipeline, groups)) {
            pass.set_pipeline(pipeline.get::<InTurn<_>>());
            for (index, group) in (0..).zip(groups) {
                pass.set_bind_group(index, &**group.get::<InTurn<wgpu::BindGroup>>(), &[]);
            }
        }
        pass.dispatch_workgroups(workgroups[0], workgroups[1], 1);
    }
}
