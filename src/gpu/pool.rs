//! Staging buffers, kept from one batch to the next.

use std::sync::Mutex;

use super::Gpu;
use super::bindings::Bindings;
use super::command::{Buffer, Command, Usage};
use super::device::CAN_BLOCK;
use super::download::Mailbox;
use super::options::Options;
use crate::base::{Error, ErrorKind, Result, lock};
use crate::cpu::Cpu;

/// So that one huge batch does not keep its buffers for good. The chunks in flight always fit.
const POOLED_BYTES: u64 = 200 << 20;

/// Where the queries start in an upload, after the parameters.
const QUERIES_AT: u64 = Options::BATCH_BYTES.next_multiple_of(256);

/// The buffers of one chunk.
pub(super) struct Slot {
    pub parameters: Buffer,
    pub queries: Buffer,
    pub answers: Buffer,
    pub bindings: Bindings,
    pub mailbox: Mailbox,
    /// It is mapped whenever the slot is free. A browser's mapping is one more copy, so there the queue does better.
    upload: Option<Buffer>,
    size: Size,
}

/// What a slot has room for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Size {
    pub items: u32,
    pub query_bytes: u64,
    pub answer_bytes: u64,
    pub sent_bytes: u64,
}

impl Size {
    fn max(self, other: Self) -> Self {
        Self {
            items: self.items.max(other.items),
            query_bytes: self.query_bytes.max(other.query_bytes),
            answer_bytes: self.answer_bytes.max(other.answer_bytes),
            sent_bytes: self.sent_bytes.max(other.sent_bytes),
        }
    }
}

impl Slot {
    fn new(gpu: &Gpu, size: Size) -> Result<Self> {
        let storage = Usage::STORAGE | Usage::COPY_DST;
        let upload =
            || gpu.buffer("upload", QUERIES_AT + size.sent_bytes, Usage::MAP_WRITE | Usage::COPY_SRC);
        Ok(Self {
            parameters: gpu.buffer("parameters", Options::parameter_bytes(size.items), storage)?,
            queries: gpu.buffer("queries", size.query_bytes, storage)?,
            answers: gpu.buffer("answers", size.answer_bytes, storage | Usage::COPY_SRC)?,
            bindings: Bindings::default(),
            mailbox: Mailbox::new(gpu, size.answer_bytes)?,
            upload: CAN_BLOCK.then(upload).transpose()?,
            size,
        })
    }

    fn bytes(&self) -> u64 {
        let Size { query_bytes, answer_bytes, sent_bytes, .. } = self.size;
        // A driver gives even the smallest buffer some pages.
        [query_bytes, answer_bytes, answer_bytes, sent_bytes].map(|bytes| bytes.max(1 << 16)).iter().sum()
    }

    /// Sends the parameters, and words for the start of `to`. They are there after the commands that it returns.
    pub fn send(
        &self,
        gpu: &Gpu,
        cpu: Cpu,
        parameters: &[u32],
        to: &Buffer,
        words: &[u32],
    ) -> Result<Vec<Command>> {
        let Some(upload) = &self.upload else {
            return gpu
                .write(&self.parameters, parameters)
                .and_then(|()| gpu.write(to, words))
                .map(|()| Vec::new());
        };
        let parts =
            [(0, bytemuck::must_cast_slice(parameters)), (QUERIES_AT, bytemuck::must_cast_slice(words))];
        gpu.guarded(|| {
            let filled = gpu.device.fill(upload, &parts, gpu.copiers(cpu));
            filled.map_err(|why| Error::new(ErrorKind::Gpu, format!("the queries could not be sent: {why}")))
        })?;
        let copies = parts.into_iter().zip([&self.parameters, to]).map(|((at, bytes), to)| Command::Copy {
            from: upload.slice(at..at + bytes.len() as u64),
            to: to.clone(),
            at: 0,
        });
        Ok(copies.chain([Command::Reopen(upload.clone())]).collect())
    }
}

#[derive(Default)]
pub(super) struct Pool(pub Mutex<Vec<Slot>>);

impl Pool {
    pub fn take(&self, gpu: &Gpu, size: Size) -> Result<Slot> {
        let pooled = lock(&self.0).pop();
        match pooled {
            Some(slot) if slot.size.max(size) == slot.size => Ok(slot),
            _ => Slot::new(gpu, pooled.map_or(size, |slot| slot.size.max(size))),
        }
    }

    /// Only after a success, so that a failure leaves nothing half-mapped here.
    pub fn give_back(&self, slots: Vec<Slot>) {
        // Those that are not kept are dropped after the lock, since that may wait for OpenGL's turn.
        let mut slots = slots.into_iter().peekable();
        let mut pool = lock(&self.0);
        let mut bytes: u64 = pool.iter().map(Slot::bytes).sum();
        while let Some(slot) = slots.next_if(|slot| bytes + slot.bytes() <= POOLED_BYTES) {
            bytes += slot.bytes();
            pool.push(slot);
        }
    }
}
