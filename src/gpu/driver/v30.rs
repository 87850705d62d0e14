//! The driver on wgpu 30, and the calls in which the versions differ.

#[path = "any/mod.rs"]
mod any;

pub(crate) use any::*;
use wgpu_30 as wgpu;

fn mapped<View>(view: impl FnOnce() -> Result<View, wgpu::MapRangeError>) -> Result<View, String> {
    view().map_err(|why| why.to_string())
}

fn submitted(index: wgpu::SubmissionIndex) -> Option<wgpu::SubmissionIndex> {
    Some(index)
}
