//! The driver on wgpu 29, and the calls in which the versions differ.

#[path = "any/mod.rs"]
mod any;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use any::*;
use wgpu_29 as wgpu;

/// This version panics if the device has been lost, or had no room for the buffer.
fn mapped<View>(view: impl FnOnce() -> View) -> Result<View, String> {
    catch_unwind(AssertUnwindSafe(view)).map_err(|_| "the buffer is not mapped".into())
}

fn submitted(index: wgpu::SubmissionIndex) -> Option<wgpu::SubmissionIndex> {
    Some(index)
}
