//! Runs the shaders through wgpu.

mod adapter;
mod device;
mod heights;
mod pages;
mod refine;
mod self_test;
mod shader;
mod staging;
#[cfg(test)]
mod tests;

pub(crate) use adapter::Adapter;
pub(crate) use device::Gpu;
pub(crate) use heights::ResidentField;
pub(crate) use refine::ResidentPlan;
pub(crate) use shader::Arithmetic;
