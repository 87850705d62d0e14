//! Staging buffers, kept from one batch to the next.

use std::sync::Mutex;

use super::command::{Buffer, Usage};
use super::device::Device;
use crate::base::lock;

/// So that one huge batch does not keep its buffers for good. The chunks in flight always fit.
const POOLED_BYTES: u64 = 160 << 20;

/// Room for `Parameters` of `queries.wgsl`.
pub(super) const PARAMETER_BYTES: u64 = 128;

/// The buffers of one chunk. Each has its own parameters, because queued writes land before a whole submission.
pub(super) struct Slot {
    pub parameters: Buffer,
    pub queries: Buffer,
    pub answers: Buffer,
    pub download: Buffer,
}

impl Slot {
    fn bytes(&self) -> u64 {
        // A driver gives even the smallest buffer some pages.
        [&self.queries, &self.answers, &self.download].map(|buffer| buffer.size.max(1 << 16)).iter().sum()
    }
}

#[derive(Default)]
pub(super) struct Pool(pub Mutex<Vec<Slot>>);

impl Pool {
    pub fn take(&self, device: &dyn Device, [query_bytes, answer_bytes]: [u64; 2]) -> Slot {
        let pooled = lock(&self.0).pop();
        let (query_bytes, answer_bytes) = match pooled {
            Some(slot) if slot.queries.size >= query_bytes && slot.answers.size >= answer_bytes => {
                return slot;
            }
            Some(slot) => (query_bytes.max(slot.queries.size), answer_bytes.max(slot.answers.size)),
            None => (query_bytes, answer_bytes),
        };
        Slot {
            parameters: device.buffer("parameters", PARAMETER_BYTES, Usage::STORAGE | Usage::COPY_DST),
            queries: device.buffer("queries", query_bytes, Usage::STORAGE | Usage::COPY_DST),
            answers: device.buffer(
                "answers",
                answer_bytes,
                Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            ),
            download: device.buffer("download", answer_bytes, Usage::MAP_READ | Usage::COPY_DST),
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
