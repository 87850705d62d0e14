//! Runs the shaders through wgpu.

mod adapter;
mod buffers;
#[cfg(all(test, feature = "wgpu_31"))]
mod catalogue;
mod device;
mod dispatch;
mod download;
#[cfg(feature = "wgpu_31")]
mod field;
mod ground;
mod mover;
mod pages;
#[cfg(feature = "wgpu_31")]
mod recorded;
#[cfg(feature = "wgpu_31")]
mod recorded_refine;
mod refine;
mod self_test;
mod shader;
pub(crate) mod shaders;
mod staging;
#[cfg(test)]
mod tests;
mod turn;

pub(crate) use adapter::Adapter;
pub(crate) use device::Gpu;
pub(crate) use download::Flight;
pub(crate) use ground::ResidentGround;
pub(crate) use mover::Mover;
pub(crate) use refine::ResidentPlan;
pub(crate) use shader::Arithmetic;
#[cfg(feature = "wgpu_31")]
pub(crate) use {field::Field, recorded::Amount, recorded::Recorded, recorded_refine::RecordedRefine};
