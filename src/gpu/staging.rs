//! Streams the host's columns through a task, with several chunks in flight so that transfers overlap the work.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::Gpu;
use super::download::{COPIED_WORDS, Download, Flight};
use super::field::Field;
use super::options::{Records, status_word};
use super::pool::{Size, Slot};
use super::task::Task;
use crate::base::Result;
use crate::cpu::Cpu;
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

impl Outcome {
    fn append(&mut self, later: Self) {
        self.unfinished.extend(later.unfinished);
        self.crushed += later.crushed;
    }
}

struct Chunk {
    items: Range<usize>,
    slot: Slot,
    download: Download,
}

impl Task {
    pub async fn answer(&self, gpu: &Gpu, cpu: Cpu, query: &mut Query<'_>) -> Result<Outcome> {
        let (mut outcome, mut flying, mut packed) = (Outcome::default(), VecDeque::new(), Vec::new());
        let mut unsent = self.chunks(gpu, query.len());
        loop {
            for items in unsent.by_ref().take(IN_FLIGHT - flying.len()) {
                flying.push_back(self.send(gpu, cpu, query, items, &mut packed)?);
            }
            let Some(Chunk { items, slot, download }) = flying.pop_front() else { return Ok(outcome) };
            download.arrival(gpu).await?;
            download
                .read(gpu, |words| outcome.append(self.receive(gpu.copiers(cpu), query, items, words)))?;
            gpu.pool.give_back(vec![slot]);
        }
    }

    /// Sends every chunk at once, and does not wait.
    pub fn launch(&self, gpu: &Arc<Gpu>, cpu: Cpu, query: &Query) -> Result<Flight> {
        let mut packed = Vec::new();
        let chunks =
            self.chunks(gpu, query.len()).map(|items| self.send(gpu, cpu, query, items, &mut packed));
        let (downloads, slots) =
            chunks.map(|chunk| chunk.map(|chunk| (chunk.download, chunk.slot))).collect::<Result<_>>()?;
        Ok(Flight::new(gpu, cpu, downloads, slots))
    }

    fn most_at_once(&self, gpu: &Gpu) -> usize {
        let [queries, answers] = Records::of(self.question).words;
        let by_binding = gpu.limits.binding_bytes / (4 * queries.max(answers)) as u64;
        (if self.program.sources.walks() { WALKS_AT_ONCE } else { CHUNK_ITEMS })
            .min(self.rounds.items[0].into())
            .min(by_binding)
            .max(1) as usize
    }

    fn chunks(&self, gpu: &Gpu, len: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let most = self.most_at_once(gpu);
        (0..len).step_by(most).map(move |start| start..len.min(start + most))
    }

    fn send(
        &self,
        gpu: &Gpu,
        cpu: Cpu,
        query: &Query,
        items: Range<usize>,
        packed: &mut Vec<u32>,
    ) -> Result<Chunk> {
        let (records, count) = (Records::of(self.question), items.len() as u32);
        // The fields are bound with room to spare, so that batches of about one size share their bind groups.
        let room = count.next_power_of_two().min(self.most_at_once(gpu) as u32);
        let [query_bytes, answer_bytes] =
            records.words.map(|words| 4 * words.max(1) as u64 * u64::from(room));
        let sent_bytes = if self.question.is_in_place() { answer_bytes } else { query_bytes };
        let mut slot = gpu.pool.take(gpu, Size { items: room, query_bytes, answer_bytes, sent_bytes })?;
        let answers = Field::packed(&slot.answers, records.words[1], room);
        let queries = match self.question.is_in_place() {
            true => answers.clone(),
            false => Field::packed(&slot.queries, records.words[0], room),
        };

        let (dispatch, parameters) =
            self.bind(gpu, [&queries, &answers], (&slot.parameters, &slot.bindings), [0, count])?;
        let words = self.input(cpu, &query.columns, items.clone(), packed);
        let mut commands = slot.send(gpu, cpu, &parameters, &queries.buffer, words)?;
        commands.extend(self.rounds.commands(&dispatch, count));
        let download = slot.mailbox.fetch(gpu, commands, answers.items(0..count).slice())?;
        Ok(Chunk { items, slot, download })
    }

    /// The words that the shader reads: the caller's own, if they lie so already.
    fn input<'a>(
        &self,
        cpu: Cpu,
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
        let grain = COPIED_WORDS / stride;
        let mut blocks: Vec<_> = items.step_by(grain).zip(packed.chunks_mut(grain * stride)).collect();
        cpu.for_each(&mut blocks[..], 1, |blocks| {
            for (first, packed) in blocks {
                let parts = columns.iter().zip(self.question.roles()).zip(records.places);
                for ((column, _), (_, at)) in parts.filter(|((_, role), _)| role.is_read) {
                    column.pack(*first..*first + packed.len() / stride, &mut packed[at..], stride);
                }
            }
        });
        packed
    }

    fn receive(&self, cpu: Cpu, query: &mut Query, items: Range<usize>, words: &[u32]) -> Outcome {
        let (stride, first) = (Records::of(self.question).words[1], items.start);
        let unpack = |(query, items): (Query, Range<usize>)| {
            self.unpack(
                query,
                items.start,
                &words[(items.start - first) * stride..(items.end - first) * stride],
            )
        };
        let merge = |mut earlier: Outcome, later| {
            earlier.append(later);
            earlier
        };
        cpu.reduce((query.part(items.clone()), items), COPIED_WORDS / stride, &unpack, &merge)
    }

    /// Of a part of the batch that starts at `first`.
    fn unpack(&self, mut query: Query, first: usize, words: &[u32]) -> Outcome {
        let (Records { words: [_, stride], places }, (column, word)) =
            (Records::of(self.question), status_word(self.question));
        let mut outcome = Outcome::default();
        for (index, record) in
            (first..).zip(words.chunks_exact(stride)).take_while(|_| self.program.sources.walks())
        {
            if record[places[column].1 + word] == Miss::Unfinished.bits() {
                outcome.unfinished.push(index);
            } else if self.question.is_in_place() {
                outcome.crushed += u64::from(Touch::of_flags(record[places[1].1]).is_crushed());
            }
        }
        let mut start = 0;
        for end in outcome.unfinished.iter().map(|index| index - first).chain([query.len()]) {
            for ((column, role), (_, at)) in query.columns.iter_mut().zip(self.question.roles()).zip(places) {
                if role.is_written && start < end {
                    column.unpack(start..end, &words[start * stride + at..], stride);
                }
            }
            start = end + 1;
        }
        outcome
    }
}
