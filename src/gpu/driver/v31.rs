//! The driver on wgpu 31, and the calls in which the versions differ.

#[path = "any/mod.rs"]
mod any;

use ::wgpu;
pub(crate) use any::*;

fn mapped<View>(view: impl FnOnce() -> Result<View, wgpu::MapRangeError>) -> Result<View, String> {
    view().map_err(|why| why.to_string())
}

fn submitted(index: Option<wgpu::SubmissionIndex>) -> Option<wgpu::SubmissionIndex> {
    index
}
