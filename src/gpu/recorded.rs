//! A query shader bound to the caller's buffers, to be recorded into the caller's encoder.

use std::ops::Range;

use super::dispatch::{Dispatch, record};
use super::field::Field;
use super::staging::parameters;
use super::turn::Buffer;
use super::{Gpu, ResidentGround};
use crate::base::{Count, Error, Result, finish};
use crate::query::{Options, Request};

/// Where `Parameters` has the two halves of its count.
const COUNT_AT: [u64; 2] = [4, 8];

pub(crate) struct Recorded {
    ground: ResidentGround,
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
}

/// How many items one recording takes.
#[derive(Clone, Copy)]
pub(crate) enum Amount<'a> {
    Known(u32),
    /// A `u32` at this offset.
    Stored(&'a wgpu::Buffer, u64),
}

impl Recorded {
    pub fn new(
        gpu: &Gpu,
        ground: ResidentGround,
        request: Request,
        [queries, answers]: [&Field; 2],
        len: u32,
    ) -> Result<Self> {
        finish(gpu.prove(ground.program(request.entry, false)))?;
        gpu.numbers()?;
        let alignment = u64::from(gpu.limits.min_storage_buffer_offset_alignment);
        let stride = queries.stride.max(answers.stride);
        // Two fields may be bound as one, from the multiple of the alignment before them.
        let by_binding = (gpu.max_binding() / 2).saturating_sub(alignment) / stride;
        let most = by_binding.min(gpu.max_row()) as u32;
        if most == 0 {
            return Err(Error::too_large(format!(
                "a stride of {} bytes is more than this GPU can bind",
                Count(stride)
            )));
        }

        let piece = |first: u32| {
            let items = first..len.min(first.saturating_add(most));
            let own = [queries, answers].map(|field| field.bytes(items.clone()));
            let [mut read, mut written] =
                own.clone().map(|bytes| bytes.start / alignment * alignment..bytes.end);
            let is_in_place =
                queries.buffer == answers.buffer && read.start < written.end && written.start < read.end;
            if is_in_place {
                written = read.start.min(written.start)..read.end.max(written.end);
                read = written.clone();
            }
            let [query_at, query_stride, answer_at, answer_stride] =
                [own[0].start - read.start, queries.stride, own[1].start - written.start, answers.stride]
                    .map(|bytes| (bytes / 4) as u32);
            let options =
                Options { query_at, query_stride, answer_at, answer_stride, ..gpu.options(request) };

            let pipeline = gpu.pipeline(ground.program(request.entry, is_in_place))?;
            let bound = || {
                let parameters =
                    gpu.filled("parameters", &parameters(len, first, items.end - first, options))?;
                let ranges = [
                    (&*parameters, 0..parameters.size()),
                    (&answers.buffer, written.clone()),
                    (&queries.buffer, read.clone()),
                ];
                let bindings = gpu.guarded(|| {
                    let own =
                        gpu.bind_ranges(&pipeline, 0, ranges.into_iter().take(3 - usize::from(is_in_place)));
                    Ok(vec![own, gpu.bind(&pipeline, 1, ground.buffers())])
                })?;
                Ok::<_, Error>((
                    Dispatch::bound(gpu, pipeline.clone(), bindings, items.end - first),
                    parameters,
                ))
            };
            let ((whole, _), (part, parameters)) = (bound()?, bound()?);
            Ok(Piece { items, whole, part, parameters })
        };
        let pieces = (0..len).step_by(most as usize).map(piece).collect::<Result<_>>()?;
        Ok(Self { ground, pieces })
    }

    pub fn serves(&self, ground: &ResidentGround) -> bool {
        self.ground.is(ground)
    }

    /// The count travels in the encoder, as copies. A queued write would land before the whole submit, and so would
    /// also change an earlier recording of this pass.
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, amount: Amount) -> Result<()> {
        let numbers = gpu.numbers()?;
        let (sources, most) = match amount {
            Amount::Known(count) => {
                ([count & 0xffff, count >> 16].map(|half| (&**numbers, 4 * u64::from(half))), count)
            }
            Amount::Stored(buffer, offset) => ([(buffer, offset), (&**numbers, 0)], u32::MAX),
        };
        gpu.guarded(|| {
            for Piece { items, whole, part, parameters } in
                self.pieces.iter_mut().take_while(|piece| piece.items.start < most)
            {
                if matches!(amount, Amount::Known(count) if items.end <= count) {
                    record(encoder, [&*whole]);
                    continue;
                }
                for ((from, offset), to) in sources.into_iter().zip(COUNT_AT) {
                    encoder.copy_buffer_to_buffer(from, offset, parameters, to, 4);
                }
                part.resize(gpu, items.end.min(most) - items.start);
                record(encoder, [&*part]);
            }
            Ok(())
        })
    }
}

impl Gpu {
    /// Every 16-bit number, a word each.
    fn numbers(&self) -> Result<&Buffer> {
        if let Some(numbers) = self.numbers.get() {
            return Ok(numbers);
        }
        let numbers = self.filled("numbers", &(0..1 << 16).collect::<Vec<_>>())?;
        Ok(self.numbers.get_or_init(|| numbers))
    }
}
