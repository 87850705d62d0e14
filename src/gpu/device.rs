//! All that is needed of a graphics API.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::pin::Pin;

use super::command::{Buffer, Command, Handle, Slice, Submission, Usage};
use super::late::Late;
use crate::base::Result;
use crate::cpu::Cpu;
use crate::query::Processor;

/// A browser cannot.
pub(super) const CAN_BLOCK: bool = cfg!(not(target_family = "wasm"));

/// As in every entry point's `@workgroup_size`.
pub(super) const WORKGROUP: u32 = 128;

/// An open device. Its failures are raised in [`guard`](Self::guard), so every other call is made inside that.
pub(crate) trait Device: Any + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn about(&self) -> &About;
    fn limits(&self) -> Limits;
    /// A browser raises them later, and so they go to `late`.
    fn guard(&self, late: &Late, work: &mut dyn FnMut() -> Result<()>) -> Result<()>;
    /// Leaves a task to a browser's event loop.
    fn spawn(&self, task: Pin<Box<dyn Future<Output = ()>>>);
    /// Keeps compiled pipelines in a folder from now on, if the API has a cache for them.
    fn cache_pipelines(&self, folder: &Path) -> Result<()>;

    fn buffer(&self, label: &str, size: u64, usage: Usage) -> Buffer;
    fn compile(&self, entry: &str, source: &str) -> Handle;
    /// Binds the slices to the bindings 0, 1, … of a group.
    fn bind(&self, pipeline: &Handle, group: u32, slices: &[Slice]) -> Handle;

    /// It lands before all of the next submission.
    fn write(&self, buffer: &Buffer, at: u64, bytes: &[u8]);
    /// Writes each part at its offset in a buffer that is mapped for that, and unmaps it.
    fn fill(&self, mapped: &Buffer, parts: &[(u64, &[u8])], cpu: Cpu) -> Result<(), String>;
    fn submit(&self, commands: &[Command]) -> Option<Submission>;
    /// Calls back for the work that is done.
    fn poll(&self) -> Result<()>;
    /// For a submission, or else for all so far. In a browser this is an error.
    fn wait(&self, submission: Option<&Submission>) -> Result<()>;
    /// Shows mapped bytes, and unmaps them.
    fn read(&self, mapped: &Slice, read: &mut dyn FnMut(&[u8])) -> Result<(), String>;
}

#[derive(Clone)]
pub(crate) struct About {
    pub name: String,
    pub driver: String,
    pub processor: Processor,
    pub is_discrete: bool,
    pub is_opengl: bool,
    /// Whether every loop takes from one small allowance of turns, even in a branch that is not taken.
    pub rations_turns: bool,
    /// Whether DirectX 12 has only its old compiler. That is not known until the device is open.
    pub uses_fxc: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The most bytes that one storage buffer can offer a shader.
    pub binding_bytes: u64,
    pub binding_alignment: u64,
    pub storage_buffers: u32,
    /// Along each dimension of a dispatch.
    pub workgroups: u32,
    /// In one workgroup.
    pub invocations: u32,
}

impl Limits {
    /// The most invocations in one row of workgroups.
    pub fn row(self) -> u64 {
        u64::from(self.workgroups) * u64::from(WORKGROUP)
    }

    /// At least `count` invocations, in rows if one row would pass the limit.
    pub fn workgroups_for(self, count: u32) -> [u32; 2] {
        let workgroups = count.div_ceil(WORKGROUP).max(1);
        let rows = workgroups.div_ceil(self.workgroups);
        [workgroups.div_ceil(rows), rows]
    }
}
