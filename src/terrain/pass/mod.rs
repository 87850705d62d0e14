//! Queries and refinements on the caller's buffers, as commands. Each version of wgpu puts them into its encoder.

mod check;
mod query;
mod refinement;
mod snapshot;

pub(super) use query::{QueryPass, gpu_of};
pub(super) use refinement::Refinement;
pub(super) use snapshot::{Copies, gathered};
