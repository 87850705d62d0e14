//! Inside your frame: your wgpu 31 device, your buffers, your encoder.
//!
//! wgpu's types appear only in the modules that are named for its versions, which all have the same calls. For an
//! engine on any other version, see [`wgsl`](crate::wgsl).
//!
//! ```no_run
//! use trueground::wgpu_31::{self, Count, Items, Pass, wgpu};
//! use trueground::{Clamp, Heightfield, Terrain};
//! # fn frame(device: wgpu::Device, queue: wgpu::Queue, particles: wgpu::Buffer) -> trueground::Result<()> {
//!
//! let terrain = Terrain::new(Heightfield::demo(), &wgpu_31::adopt(&device, &queue)?)?;
//! let positions = Items::new(&particles).with_offset(16).with_stride(48);
//! let mut clamp = Pass::clamp(&terrain, positions, Clamp::above(0.1))?;
//!
//! // Every frame:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! clamp.record(&terrain, &mut encoder, Count::All)?;
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```

#[path = "wgpu/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version")]
mod any;

pub use any::*;
pub use wgpu;

use crate::gpu::driver::v31 as driver;

const VERSION: u32 = 31;
