//! Runs the GPU's work through wgpu.

mod adapter;
mod cache;
mod device;
mod encode;
mod failure;
mod fxc;
mod turn;

pub(crate) use adapter::Adapter;
pub(crate) use device::Wgpu;
pub(crate) use encode::{encode, lend, raw};
