//! Streams slices through a shader, with several chunks in flight so that transfers overlap the work.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::must_cast_slice;
use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::dispatch::{Dispatch, record};
use super::download::{Download, Flight};
use super::turn::{BindGroup, Buffer, Pipeline};
use crate::base::{Result, lock};
use crate::query::Options;

/// One chunk uploading, one running, one coming back.
const IN_FLIGHT: usize = 3;

/// So that one huge batch does not keep its buffers for good. The chunks in flight always fit.
const POOLED_BYTES: u64 = 160 << 20;

/// Enough to hide a submission's cost, and far too little to trip a driver's watchdog.
const CHUNK_ITEMS: u64 = 1 << 19;

/// `Parameters` of `queries.wgsl`, for `capacity` queries from the `first` on, of `count` in all.
pub(super) fn parameters(count: u32, first: u32, capacity: u32, options: Options) -> Vec<u32> {
    [&[0, count, 0, first, capacity], must_cast_slice(&[options])].concat()
}

/// A shader with one invocation for each query. Group 0 holds its parameters, answers and queries.
pub(super) struct Stream {
    pub pipeline: Pipeline,
    pub ground: Option<BindGroup>,
    pub options: Options,
    pub query_words: usize,
    pub answer_words: usize,
    /// The queries are put where the answers will be.
    pub is_in_place: bool,
    pub most_at_once: u64,
}

/// The buffers of one chunk. Each has its own parameters, because queued writes land before a whole submission.
pub(super) struct Slot {
    parameters: Buffer,
    queries: Buffer,
    answers: Buffer,
    download: Buffer,
}

impl Slot {
    fn bytes(&self) -> u64 {
        // A driver gives even the smallest buffer some pages.
        [&self.queries, &self.answers, &self.download].map(|buffer| buffer.size().max(1 << 16)).iter().sum()
    }
}

/// A batch that is partly in flight.
pub(super) struct Streaming<'a> {
    gpu: &'a Gpu,
    stream: &'a Stream,
    unsent: Range<usize>,
    flying: VecDeque<(usize, Landed<'a>)>,
}

pub(super) struct Landed<'a> {
    gpu: &'a Gpu,
    slot: Slot,
    download: Download,
}

impl<'a> Streaming<'a> {
    /// Sends what there is room for, and waits for the earliest chunk. It comes with the index of its first query.
    pub async fn next(&mut self, queries: &[u32]) -> Result<Option<(usize, Landed<'a>)>> {
        while self.flying.len() < IN_FLIGHT && self.send(queries)? {}
        let Some((start, chunk)) = self.flying.pop_front() else { return Ok(None) };
        chunk.download.arrival(self.gpu).await.map(|()| Some((start, chunk)))
    }

    fn send(&mut self, queries: &[u32]) -> Result<bool> {
        let (gpu, stream, start) = (self.gpu, self.stream, self.unsent.start);
        let by_binding = gpu.max_binding() / (4 * stream.query_words.max(stream.answer_words)) as u64;
        let most = CHUNK_ITEMS.min(stream.most_at_once).min(gpu.max_row()).min(by_binding) as usize;
        let count = self.unsent.len().min(most);
        if count > 0 {
            let room = count.next_power_of_two().min(most);
            let slot =
                gpu.slot([stream.query_words, stream.answer_words].map(|words| (4 * words * room) as u64))?;
            let queries = &queries[start * stream.query_words..][..count * stream.query_words];
            let download = gpu.guarded(|| Ok(gpu.submit(stream, &slot, queries, count as u32)))?;
            self.flying.push_back((start, Landed { gpu, slot, download }));
            self.unsent.start += count;
        }
        Ok(count > 0)
    }
}

impl Landed<'_> {
    pub fn read(self, read: impl FnOnce(&[u32])) -> Result<()> {
        self.download.read(self.gpu, read).map(|()| self.gpu.recycle([self.slot]))
    }
}

impl Gpu {
    pub(super) fn streaming<'a>(&'a self, stream: &'a Stream, count: usize) -> Streaming<'a> {
        Streaming { gpu: self, stream, unsent: 0..count, flying: VecDeque::new() }
    }

    /// Sends every chunk at once.
    pub(super) fn launch(self: &Arc<Self>, stream: &Stream, queries: &[u32]) -> Result<Flight> {
        let mut streaming = self.streaming(stream, queries.len() / stream.query_words);
        while streaming.send(queries)? {}
        let (downloads, slots) =
            streaming.flying.into_iter().map(|(_, chunk)| (chunk.download, chunk.slot)).unzip();
        Ok(Flight::new(self, downloads, slots))
    }

    /// Only after a success, so that a failure leaves nothing half-mapped in the pool.
    pub(super) fn recycle(&self, slots: impl IntoIterator<Item = Slot>) {
        let mut pool = lock(&self.slots);
        let mut bytes: u64 = pool.iter().map(Slot::bytes).sum();
        pool.extend(slots.into_iter().take_while(|slot| {
            bytes += slot.bytes();
            bytes <= POOLED_BYTES
        }));
    }

    fn slot(&self, [query_bytes, answer_bytes]: [u64; 2]) -> Result<Slot> {
        let pooled = lock(&self.slots).pop();
        let (query_bytes, answer_bytes) = match pooled {
            Some(slot) if slot.queries.size() >= query_bytes && slot.answers.size() >= answer_bytes => {
                return Ok(slot);
            }
            Some(slot) => (query_bytes.max(slot.queries.size()), answer_bytes.max(slot.answers.size())),
            None => (query_bytes, answer_bytes),
        };
        self.guarded(|| {
            Ok(Slot {
                parameters: self.buffer("parameters", 128, Usage::STORAGE | Usage::COPY_DST),
                queries: self.buffer("queries", query_bytes, Usage::STORAGE | Usage::COPY_DST),
                answers: self.buffer(
                    "answers",
                    answer_bytes,
                    Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
                ),
                download: self.buffer("download", answer_bytes, Usage::MAP_READ | Usage::COPY_DST),
            })
        })
    }

    fn submit(&self, stream: &Stream, slot: &Slot, queries: &[u32], count: u32) -> Download {
        let buffers =
            &[&slot.parameters, &slot.answers, &slot.queries][..3 - usize::from(stream.is_in_place)];
        self.queue.write_buffer(buffers[0], 0, must_cast_slice(&parameters(count, 0, count, stream.options)));
        self.queue.write_buffer(buffers[buffers.len() - 1], 0, must_cast_slice(queries));
        let bindings = [self.bind(&stream.pipeline, 0, buffers.iter().copied())]
            .into_iter()
            .chain(stream.ground.clone());

        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &[Dispatch::bound(self, stream.pipeline.clone(), bindings.collect(), count)]);
        let bytes = 4 * u64::from(count) * stream.answer_words as u64;
        let mut download = Download::record(&mut encoder, &slot.answers, 0, &slot.download, bytes);
        download.submission = self.queue.submit([encoder.finish()]);
        download
    }
}
