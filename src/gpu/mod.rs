//! The GPU's work, as plain data. Only the driver names wgpu.

#![cfg_attr(
    not(any(feature = "wgpu_29", feature = "wgpu_30", feature = "wgpu_31")),
    allow(dead_code, unused_imports, reason = "nothing records a pass")
)]

mod backlog;
mod bindings;
#[cfg(all(test, feature = "wgpu_31"))]
mod catalogue;
mod command;
mod context;
mod copy;
mod device;
mod download;
pub(crate) mod driver;
mod evaluate;
mod field;
mod ground;
mod late;
mod mover;
mod options;
mod pages;
mod paging;
mod pass;
mod pipelines;
mod pool;
mod program;
mod refine;
mod refine_pass;
mod rounds;
mod self_test;
pub(crate) mod shaders;
mod staging;
mod task;
#[cfg(all(test, feature = "gpu"))]
mod tests;
mod wiring;

pub(crate) use command::{Buffer, Command, Usage};
pub(crate) use context::Gpu;
pub(crate) use download::Flight;
pub(crate) use driver::Adapter;
pub(crate) use evaluate::ResidentPatches;
pub(crate) use field::Field;
pub(crate) use ground::ResidentGround;
pub(crate) use mover::Mover;
pub(crate) use options::status_word;
pub(crate) use pass::{Amount, BoundPass};
pub(crate) use pipelines::{ONLY_FXC, Opening};
pub(crate) use program::Arithmetic;
pub(crate) use refine::{Refined, ResidentPlan};
pub(crate) use refine_pass::refinement;
pub(crate) use task::Task;
pub(crate) use wiring::{Part, Wiring};
