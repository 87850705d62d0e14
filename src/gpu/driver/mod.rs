//! Runs the GPU's work through each version of wgpu that is compiled in. `Backend::gpu` takes the newest.

#![allow(clippy::duplicate_mod, reason = "`any` is compiled once for each version")]

#[cfg(not(any(feature = "wgpu_29", feature = "wgpu_30", feature = "gpu")))]
mod none;
#[cfg(any(feature = "wgpu_29", feature = "wgpu_30", feature = "gpu"))]
mod turn;
#[cfg(feature = "wgpu_29")]
#[cfg_attr(
    any(feature = "wgpu_30", feature = "gpu"),
    allow(dead_code, reason = "a newer one lists the adapters")
)]
pub(crate) mod v29;
#[cfg(feature = "wgpu_30")]
#[cfg_attr(feature = "gpu", allow(dead_code, reason = "a newer one lists the adapters"))]
pub(crate) mod v30;
#[cfg(feature = "gpu")]
#[cfg_attr(not(feature = "wgpu_31"), allow(dead_code, unused_imports, reason = "nothing records a pass"))]
pub(crate) mod v31;

#[cfg(not(any(feature = "wgpu_29", feature = "wgpu_30", feature = "gpu")))]
pub(crate) use none::Adapter;
#[cfg(all(feature = "wgpu_29", not(any(feature = "wgpu_30", feature = "gpu"))))]
pub(crate) use v29::Adapter;
#[cfg(all(feature = "wgpu_30", not(feature = "gpu")))]
pub(crate) use v30::Adapter;
#[cfg(feature = "gpu")]
pub(crate) use v31::Adapter;

pub(super) const IS_COMPILED: bool = cfg!(any(feature = "wgpu_29", feature = "wgpu_30", feature = "gpu"));
