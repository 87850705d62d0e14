//! An open device, with the pipelines and buffers that are kept for it.

use std::sync::{Arc, Mutex, OnceLock};

use super::backlog::Backlog;
use super::command::{Buffer, Command, Dispatch, Slice, Usage};
use super::device::{Device, Limits};
use super::late::Late;
use super::pipelines::Pipelines;
use super::pool::Pool;
use super::program::{Arithmetic, Program};
use crate::base::{Count, Error, Result};
use crate::cpu::Cpu;
use crate::query::Processor;

pub(crate) struct Gpu {
    pub device: Arc<dyn Device>,
    pub(super) limits: Limits,
    pub(super) pipelines: Pipelines,
    pub(super) late: Late,
    pub(super) pool: Pool,
    pub(super) backlog: Mutex<Backlog>,
    /// For the self-test: the number of buffers over which any ground is spread.
    pub(super) forced_pages: Option<u32>,
    numbers: OnceLock<Buffer>,
    spare: OnceLock<Buffer>,
}

impl Gpu {
    /// It runs any shader as it is.
    pub(super) fn untested(device: Arc<dyn Device>, arithmetic: Arithmetic) -> Self {
        let (late, pool, backlog, forced_pages, numbers, spare) = Default::default();
        let (limits, pipelines) = (device.limits(), Pipelines::new(arithmetic));
        Self { device, limits, pipelines, late, pool, backlog, forced_pages, numbers, spare }
    }

    pub fn name(&self) -> String {
        let soft = if self.pipelines.arithmetic() == Arithmetic::SOFT_FLOAT { ", soft-float" } else { "" };
        format!("{}{soft}", self.device.about().name)
    }

    pub fn processor(&self) -> Processor {
        self.device.about().processor
    }

    /// Runs calls to the device so that whatever they raise is returned.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.late.check()?;
        let (mut work, mut value) = (Some(work), None);
        self.device.guard(&self.late, &mut || {
            value = work.take().map(|work| work()).transpose()?;
            Ok(())
        })?;
        Ok(value.expect("a guard that succeeds has run its work"))
    }

    /// The threads that may copy inside a guard. Under OpenGL, one of them could take up a call that waits for it.
    pub(super) fn copiers(&self, cpu: Cpu) -> Cpu {
        if self.device.about().is_opengl { cpu.single_threaded() } else { cpu }
    }

    pub(super) fn check_binding(&self, bytes: u64, what: &str) -> Result<()> {
        if bytes <= self.limits.binding_bytes {
            return Ok(());
        }
        let (bytes, most) = (Count(bytes), Count(self.limits.binding_bytes));
        Err(Error::too_large(format!(
            "{what} take {bytes} bytes, but this GPU can bind {most}; use the CPU backend"
        )))
    }

    pub(super) fn buffer(&self, label: &str, bytes: u64, usage: Usage) -> Result<Buffer> {
        self.guarded(|| Ok(self.device.buffer(label, bytes, usage)))
    }

    /// A buffer that shaders write and a renderer can draw from.
    pub(super) fn output(&self, label: &str, bytes: u64) -> Result<Buffer> {
        self.buffer(
            label,
            bytes,
            Usage::STORAGE | Usage::VERTEX | Usage::INDEX | Usage::COPY_SRC | Usage::COPY_DST,
        )
    }

    pub(super) fn filled(&self, label: &str, words: &[u32]) -> Result<Buffer> {
        let buffer = self.buffer(
            label,
            size_of_val(words) as u64,
            Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
        )?;
        self.write(&buffer, words).map(|()| buffer)
    }

    /// Queues words for the start of a buffer.
    pub(super) fn write(&self, buffer: &Buffer, words: &[u32]) -> Result<()> {
        self.guarded(|| {
            self.device.write(buffer, 0, bytemuck::must_cast_slice(words));
            Ok(())
        })
    }

    /// A word to copy from. Unlike a queued write, a copy has its place in an encoder.
    pub(super) fn number(&self, number: u16) -> Result<Slice> {
        let numbers = kept(&self.numbers, || self.filled("numbers", &Vec::from_iter(0..1 << 16)))?;
        Ok(numbers.slice(4 * u64::from(number)..4 * u64::from(number) + 4))
    }

    /// For a binding that a shader has, but will not read.
    pub(super) fn spare(&self) -> Result<Slice> {
        kept(&self.spare, || self.buffer("spare", 4, Usage::STORAGE)).map(Buffer::whole)
    }

    /// A program with at least `count` invocations, bound to the slices of each group.
    pub(super) fn dispatch(&self, program: Program, groups: &[&[Slice]], count: u32) -> Result<Dispatch> {
        let pipeline = self.pipeline(program)?;
        let bind = |(group, slices): (u32, &&[Slice])| self.device.bind(&pipeline, group, slices);
        let groups = self.guarded(|| Ok((0..).zip(groups).map(bind).collect()))?;
        Ok(Dispatch { pipeline, groups, workgroups: self.limits.workgroups_for(count) })
    }

    /// Fills the start of a buffer, starts the dispatches, and does not wait for them.
    pub(super) fn run<'a>(
        &self,
        input: Option<(&Buffer, &[u8])>,
        dispatches: impl IntoIterator<Item = &'a Dispatch>,
    ) -> Result<()> {
        self.post(input, &Vec::from_iter(dispatches.into_iter().cloned().map(Command::Dispatch)))
    }
}

fn kept(place: &OnceLock<Buffer>, make: impl FnOnce() -> Result<Buffer>) -> Result<&Buffer> {
    match place.get() {
        Some(buffer) => Ok(buffer),
        None => make().map(|buffer| place.get_or_init(|| buffer)),
    }
}
