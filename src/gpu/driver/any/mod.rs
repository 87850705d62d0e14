//! The driver's one source. Each version's module compiles it against its own `wgpu`.

mod adapter;
mod cache;
mod device;
mod encode;
mod failure;
mod fxc;

pub(crate) use adapter::Adapter;
pub(crate) use device::Wgpu;
pub(crate) use encode::{encode, lend, raw};

use super::{mapped, submitted, wgpu};
