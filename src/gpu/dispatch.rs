//! A shader bound to its buffers, ready to be run again and again.

use super::Gpu;
use super::shader::{Program, WORKGROUP};
use super::turn::{BindGroup, Buffer, Pipeline};
use crate::base::Result;

pub(super) struct Dispatch {
    pipeline: Pipeline,
    bindings: Vec<BindGroup>,
    workgroups: [u32; 2],
}

impl Dispatch {
    pub fn new(gpu: &Gpu, program: Program, groups: &[&[Buffer]], count: u32) -> Result<Self> {
        let pipeline = gpu.pipeline(program)?;
        let bind = |(group, buffers): (u32, &&[_])| gpu.bind(&pipeline, group, *buffers);
        let bindings = gpu.guarded(|| Ok((0..).zip(groups).map(bind).collect()))?;
        Ok(Self::bound(gpu, pipeline, bindings, count))
    }

    pub fn bound(gpu: &Gpu, pipeline: Pipeline, bindings: Vec<BindGroup>, count: u32) -> Self {
        let mut dispatch = Self { pipeline, bindings, workgroups: [0; 2] };
        dispatch.resize(gpu, count);
        dispatch
    }

    /// At least `count` invocations, in rows if one row would pass the device's limit.
    pub fn resize(&mut self, gpu: &Gpu, count: u32) {
        let workgroups = count.div_ceil(WORKGROUP).max(1);
        let rows = workgroups.div_ceil(gpu.limits.max_compute_workgroups_per_dimension);
        self.workgroups = [workgroups.div_ceil(rows), rows];
    }
}

pub(super) fn record<'a>(
    encoder: &mut wgpu::CommandEncoder,
    dispatches: impl IntoIterator<Item = &'a Dispatch>,
) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for Dispatch { pipeline, bindings, workgroups } in dispatches {
        pass.set_pipeline(pipeline);
        (0..).zip(bindings).for_each(|(group, bindings)| pass.set_bind_group(group, &**bindings, &[]));
        pass.dispatch_workgroups(workgroups[0], workgroups[1], 1);
    }
}

impl Gpu {
    pub(super) fn run<'a>(&self, dispatches: impl IntoIterator<Item = &'a Dispatch>) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, dispatches);
        self.queue.submit([encoder.finish()]);
    }

    /// The most invocations in one row of workgroups.
    pub(super) fn max_row(&self) -> u64 {
        u64::from(self.limits.max_compute_workgroups_per_dimension) * u64::from(WORKGROUP)
    }
}
