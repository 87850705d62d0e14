//! Streams the host's columns through a task, with several chunks in flight so that transfers overlap the work.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::Gpu;
use super::command::Command;
use super::download::{Download, Flight};
use super::field::Field;
use super::options::{Records, status_word};
use super::pool::Slot;
use super::task::Task;
use crate::base::Result;
use crate::query::{Column, Miss, Query, Touch};

/// One chunk uploading, one running, one coming back.
const IN_FLIGHT: usize = 3;

/// Enough to hide a submission's cost, and far too little to trip a driver's watchdog.
const CHUNK_ITEMS: u64 = 1 << 19;

/// A walk takes up to a hundred times as long as a grid's height, so fewer go into one submission.
const WALKS_AT_ONCE: u64 = 1 << 16;

/// What a batch leaves to say.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The items whose search was too long for a shader. Nothing has been written for them.
    pub unfinished: Vec<usize>,
    pub crushed: u64,
}

struct Chunk {
    items: Range<usize>,
    slot: Slot,
    download: Download,
}

impl Task {
    pub async fn answer(&self, gpu: &Gpu, query: &mut Query<'_>) -> Result<Outcome> {
        let (mut outcome, mut flying, mut packed) = (Outcome::default(), VecDeque::new(), Vec::new());
        let mut unsent = self.chunks(gpu, query.len());
        loop {
            for items in unsent.by_ref().take(IN_FLIGHT - flying.len()) {
                flying.push_back(self.send(gpu, query, items, &mut packed)?);
            }
            let Some(Chunk { items, slot, download }) = flying.pop_front() else { return Ok(outcome) };
            download.arrival(gpu).await?;
            download.read(gpu, |words| self.receive(query, items, words, &mut outcome))?;
            gpu.pool.give_back(vec![slot]);
        }
    }

    /// Sends every chunk at once, and does not wait.
    pub fn launch(&self, gpu: &Arc<Gpu>, query: &Query) -> Result<Flight> {
        let mut packed = Vec::new();
        let chunks = self.chunks(gpu, query.len()).map(|items| self.send(gpu, query, items, &mut packed));
        let (downloads, slots) =
            chunks.map(|chunk| chunk.map(|chunk| (chunk.download, chunk.slot))).collect::<Result<_>>()?;
        Ok(Flight::new(gpu, downloads, slots))
    }

    fn most_at_once(&self, gpu: &Gpu) -> usize {
        let [queries, answers] = Records::of(self.question).words;
        let by_binding = gpu.limits.binding_bytes / (4 * queries.max(answers)) as u64;
        (if self.walks() { WALKS_AT_ONCE } else { CHUNK_ITEMS }).min(gpu.limits.row()).min(by_binding).max(1)
            as usize
    }

    fn chunks(&self, gpu: &Gpu, len: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let most = self.most_at_once(gpu);
        (0..len).step_by(most).map(move |start| start..len.min(start + most))
    }

    fn send(&self, gpu: &Gpu, query: &Query, items: Range<usize>, packed: &mut Vec<u32>) -> Result<Chunk> {
        let (records, count) = (Records::of(self.question), items.len());
        let room = count.next_power_of_two().min(self.most_at_once(gpu));
        let sizes = records.words.map(|words| (4 * words.max(1) * room) as u64);
        let slot = gpu.guarded(|| Ok(gpu.pool.take(&*gpu.device, sizes)))?;
        let answers = Field::packed(&slot.answers, records.words[1], count as u32);
        let queries = match self.question.is_in_place() {
            true => answers.clone(),
            false => Field::packed(&slot.queries, records.words[0], count as u32),
        };

        let mut commands = vec![Command::Dispatch(self.bind(
            gpu,
            [&queries, &answers],
            &slot.parameters,
            [0, count as u32],
        )?)];
        let mut download = Download::record(&mut commands, answers.slice(), &slot.download);
        let words = self.input(&query.columns, items.clone(), packed);
        download.submission = gpu.guarded(|| {
            gpu.device.write(&queries.buffer, 0, bytemuck::must_cast_slice(words));
            Ok(gpu.device.submit(&commands))
        })?;
        Ok(Chunk { items, slot, download })
    }

    /// The words that the shader reads: the caller's own, if they lie so already.
    fn input<'a>(
        &self,
        columns: &'a [Column; 3],
        items: Range<usize>,
        packed: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        let records = Records::of(self.question);
        let stride = records.words[records.places[0].0];
        if columns[0].is_packed() && columns[0].words() == stride {
            return &columns[0].records()[items.start * stride..items.end * stride];
        }
        packed.resize(items.len() * stride, 0);
        for ((column, role), (_, at)) in columns.iter().zip(self.question.roles()).zip(records.places) {
            if role.is_read {
                column.pack(items.clone(), &mut packed[at..], stride);
            }
        }
        packed
    }

    fn receive(&self, query: &mut Query, items: Range<usize>, words: &[u32], outcome: &mut Outcome) {
        let (Records { words: [_, stride], places }, (column, word)) =
            (Records::of(self.question), status_word(self.question));
        let known = outcome.unfinished.len();
        for (index, record) in items.clone().zip(words.chunks_exact(stride)).take_while(|_| self.walks()) {
            if record[places[column].1 + word] == Miss::Unfinished.bits() {
                outcome.unfinished.push(index);
            } else if self.question.is_in_place() {
                outcome.crushed += u64::from(Touch::of_flags(record[places[1].1]).is_crushed());
            }
        }
        let mut start = items.start;
        for &end in outcome.unfinished[known..].iter().chain([&items.end]) {
            for ((column, role), (_, at)) in query.columns.iter_mut().zip(self.question.roles()).zip(places) {
                if role.is_written && start < end {
                    column.unpack(start..end, &words[(start - items.start) * stride + at..], stride);
                }
            }
            start = end + 1;
        }
    }
}
