//! Bind groups, kept from one batch to the next by the owner of their buffers.

use std::sync::Mutex;

use super::Gpu;
use super::command::{Handle, Slice};
use crate::base::{Result, lock};

/// The latest for each pipeline.
#[derive(Default)]
pub(super) struct Bindings(Mutex<Vec<Binding>>);

struct Binding {
    pipeline: Handle,
    slices: Vec<Slice>,
    group: Handle,
}

impl Bindings {
    pub fn group(&self, gpu: &Gpu, pipeline: &Handle, index: u32, slices: Vec<Slice>) -> Result<Handle> {
        let mut kept = lock(&self.0);
        if let Some(binding) = kept.iter().find(|own| own.pipeline == *pipeline && own.slices == slices) {
            return Ok(binding.group.clone());
        }
        let group = gpu.guarded(|| Ok(gpu.device.bind(pipeline, index, &slices)))?;
        kept.retain(|own| own.pipeline != *pipeline);
        kept.push(Binding { pipeline: pipeline.clone(), slices, group: group.clone() });
        Ok(group)
    }
}
