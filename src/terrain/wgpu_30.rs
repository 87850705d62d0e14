//! Inside your frame: your wgpu 30 device, your buffers, your encoder. Bevy 0.20 is on this version.
//!
//! wgpu's types appear only in the modules that are named for its versions, which all have the same calls. For an
//! engine on any other version, see [`wgsl`](crate::wgsl).
//!
//! ```no_run
//! use trueground::wgpu_30::{self, Count, Items, Pass, wgpu};
//! use trueground::{Clamp, Heightfield, Terrain};
//! # fn frame(device: wgpu::Device, queue: wgpu::Queue, particles: wgpu::Buffer) -> trueground::Result<()> {
//!
//! let terrain = Terrain::new(Heightfield::demo(), &wgpu_30::adopt(&device, &queue)?)?;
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
pub use wgpu_30 as wgpu;

use crate::gpu::driver::v30 as driver;

const VERSION: u32 = 30;
