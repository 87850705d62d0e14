//! An open device, with the pipelines and buffers that are kept for it.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use super::command::{Buffer, Command, Dispatch, Handle, Slice, Usage};
use super::device::{Device, Limits};
use super::pool::Pool;
use super::program::{Arithmetic, Program, Sources};
use crate::base::{Count, Error, Result, lock};
use crate::query::Processor;

pub(crate) struct Gpu {
    pub device: Box<dyn Device>,
    pub(super) limits: Limits,
    first_arithmetic: Arithmetic,
    pub(super) pipelines: Mutex<HashMap<(Program, bool), Handle>>,
    pub(super) pool: Pool,
    /// The programs that have passed their self-test, or `None` if nothing is tested.
    pub(super) proven: Mutex<Option<Vec<Sources>>>,
    pub(super) fallback: OnceLock<String>,
    pub(super) numbers: OnceLock<Buffer>,
}

impl Gpu {
    pub(super) fn untested(device: Box<dyn Device>, first_arithmetic: Arithmetic) -> Self {
        let (pipelines, pool, proven, fallback, numbers) = Default::default();
        Self { limits: device.limits(), device, first_arithmetic, pipelines, pool, proven, fallback, numbers }
    }

    pub(super) fn arithmetic(&self) -> Arithmetic {
        if self.fallback.get().is_some() { Arithmetic::SOFT_FLOAT } else { self.first_arithmetic }
    }

    pub fn name(&self) -> String {
        let soft = if self.arithmetic() == Arithmetic::SOFT_FLOAT { ", soft-float" } else { "" };
        format!("{}{soft}", self.device.about().name)
    }

    pub fn processor(&self) -> Processor {
        self.device.about().processor
    }

    /// Why the adapter got soft-float arithmetic without asking for it.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.get().map(String::as_str)
    }

    /// Runs calls to the device so that whatever they raise is returned.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (mut work, mut value) = (Some(work), None);
        self.device.guard(&mut || {
            value = work.take().map(|work| work()).transpose()?;
            Ok(())
        })?;
        Ok(value.expect("a guard that succeeds has run its work"))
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
        self.guarded(|| {
            let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
            let buffer = self.device.buffer(label, size_of_val(words) as u64, usage);
            self.device.write(&buffer, 0, bytemuck::must_cast_slice(words));
            Ok(buffer)
        })
    }

    fn pipeline(&self, program: Program) -> Result<Handle> {
        // The arithmetic is part of the key, since it changes if a self-test fails.
        let key = (program, self.fallback().is_some());
        if let Some(pipeline) = lock(&self.pipelines).get(&key) {
            return Ok(pipeline.clone());
        }
        let source = program.source(self.arithmetic());
        let pipeline = self.guarded(|| Ok(self.device.compile(program.entry_point(), &source)))?;
        Ok(lock(&self.pipelines).entry(key).or_insert(pipeline).clone())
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
        let commands: Vec<_> = dispatches.into_iter().cloned().map(Command::Dispatch).collect();
        self.guarded(|| {
            input.into_iter().for_each(|(buffer, bytes)| self.device.write(buffer, 0, bytes));
            self.device.submit(&commands);
            Ok(())
        })
    }
}
