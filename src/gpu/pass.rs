//! A task bound to the caller's buffers, as commands for the caller's encoder.

use std::ops::Range;

use super::Gpu;
use super::bindings::Bindings;
use super::command::{Buffer, Command, Dispatch, Usage};
use super::copy::copy;
use super::field::Field;
use super::options::{Options, Records};
use super::task::Task;
use super::wiring::Wiring;
use crate::base::{Count, Error, Result};

/// Where `Batch` has the two halves of its count.
const COUNT_AT: [u64; 2] = [4, 8];

/// Parts that lie apart are gathered this many items at a time, which bounds the memory that they take.
const GATHERED_AT_ONCE: u64 = 1 << 18;

pub(crate) struct BoundPass {
    task: Task,
    /// As many as the device's limits make necessary.
    pieces: Vec<Piece>,
}

struct Piece {
    items: Range<u32>,
    /// For all of the items. It needs no count, and so no copy and no barrier before it.
    whole: Dispatch,
    /// For as many as are copied into its parameters.
    part: Dispatch,
    parameters: Buffer,
    /// Into records of our own, and back. Every part is gathered, so an item beyond the count comes back as it was.
    gathers: Vec<Dispatch>,
    scatters: Vec<Dispatch>,
}

/// How many items one recording takes.
pub(crate) enum Amount {
    Known(u32),
    /// The `u32` in this field.
    Stored(Field),
}

impl BoundPass {
    pub fn new(gpu: &Gpu, task: Task, wiring: &Wiring) -> Result<Self> {
        // So that no recording has to make its buffer.
        gpu.number(0)?;
        let (len, direct, records) = (wiring.len(), wiring.as_two_fields(), Records::of(wiring.question));
        let wired = Task {
            options: wiring.options(task.options, direct.as_ref().map(|[_, answers]| answers)),
            ..task.clone()
        };
        let own = direct.is_none().then(|| 4 * records.words[0].max(records.words[1]) as u64);
        let stride = wiring.parts.iter().map(|part| part.field.stride).chain(own).max().unwrap_or(4);
        // Two fields may be bound as one, from the multiple of the alignment before them.
        let by_binding = (gpu.limits.binding_bytes / 2).saturating_sub(gpu.limits.binding_alignment) / stride;
        let most = by_binding.min(task.rounds.items[0].into()).min(own.map_or(u64::MAX, |_| GATHERED_AT_ONCE))
            as u32;
        if most == 0 {
            return Err(Error::too_large(format!(
                "a stride of {} bytes is more than this GPU can bind",
                Count(stride)
            )));
        }
        let is_gathered = direct.is_none();
        let fields = direct.map_or_else(|| own_fields(gpu, records, most.min(len)), Ok)?;

        let piece = |first: u32| {
            let items = first..len.min(first.saturating_add(most));
            let bound = if is_gathered { 0..items.end - first } else { items.clone() };
            let fields = fields.each_ref().map(|field| field.items(bound.clone()));
            let bind = || {
                let marks = if task.program.sources.walks() { fields[0].len } else { 0 };
                let parameters = gpu.buffer(
                    "parameters",
                    Options::parameter_bytes(marks),
                    Usage::STORAGE | Usage::COPY_DST,
                )?;
                let (dispatch, words) =
                    wired.bind(gpu, fields.each_ref(), (&parameters, &Bindings::default()), [first, len])?;
                gpu.write(&parameters, &words).map(|()| (dispatch, parameters))
            };
            let ((whole, _), (part, parameters)) = (bind()?, bind()?);
            let (mut gathers, mut scatters) = (Vec::new(), Vec::new());
            for part in wiring.parts.iter().filter(|_| is_gathered) {
                let (buffer, at) = records.places[part.column];
                let (theirs, ours) =
                    (part.field.items(items.clone()), fields[buffer].words(at + part.at, part.words()));
                gathers.push(copy(gpu, &theirs, &ours, false)?);
                scatters.extend(part.is_written.then(|| copy(gpu, &ours, &theirs, false)).transpose()?);
            }
            Ok(Piece { items, whole, part, parameters, gathers, scatters })
        };
        let pieces = (0..len).step_by(most as usize).map(piece).collect::<Result<_>>()?;
        Ok(Self { task, pieces })
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Whether it was made for the upload of the ground that a task has.
    pub fn serves(&self, task: &Task) -> bool {
        self.task.ground.is(&task.ground)
    }

    /// The count travels in the encoder, as copies. A queued write would land before the whole submit, and so would
    /// also change an earlier recording of this pass.
    pub fn record(&self, gpu: &Gpu, amount: &Amount, commands: &mut Vec<Command>) -> Result<()> {
        let (halves, most) = match amount {
            Amount::Known(count) => ([gpu.number(*count as u16)?, gpu.number((count >> 16) as u16)?], *count),
            Amount::Stored(count) => ([count.slice(), gpu.number(0)?], u32::MAX),
        };
        for piece in self.pieces.iter().take_while(|piece| piece.items.start < most) {
            let is_whole = matches!(amount, Amount::Known(count) if piece.items.end <= *count);
            for (from, at) in halves.iter().zip(COUNT_AT).filter(|_| !is_whole) {
                commands.push(Command::Copy { from: from.clone(), to: piece.parameters.clone(), at });
            }
            let count = piece.items.end.min(most) - piece.items.start;
            let workgroups = gpu.limits.workgroups_for(count);
            let copy = |dispatch: &Dispatch| Command::Dispatch(Dispatch { workgroups, ..dispatch.clone() });
            commands.extend(piece.gathers.iter().map(copy));
            commands
                .extend(self.task.rounds.commands(if is_whole { &piece.whole } else { &piece.part }, count));
            commands.extend(piece.scatters.iter().map(copy));
        }
        Ok(())
    }
}

/// Room for the queries and the answers of some items.
fn own_fields(gpu: &Gpu, records: Records, len: u32) -> Result<[Field; 2]> {
    let field = |words: usize| {
        let buffer = gpu.buffer("records", 4 * words as u64 * u64::from(len.max(1)), Usage::STORAGE)?;
        Ok::<_, Error>(Field::packed(&buffer, words, len))
    };
    let answers = field(records.words[1])?;
    Ok([if records.words[0] == 0 { answers.clone() } else { field(records.words[0])? }, answers])
}
