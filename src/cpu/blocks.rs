//! Packs views into records on the stack, a block at a time.

use crate::query::{Column, Query};

/// Words of the stack for one block. They stay in the first cache.
const SCRATCH: usize = 8192;

/// Clearing all of that would take longer than a few items do.
const SMALL_SCRATCH: usize = 512;

const MOST_ITEMS: usize = 512;

/// The word of a particle that is written whether it has moved or not.
const IMPACTS_AT: usize = 9;

/// The particles of a block that may have moved. As a rule they are few, and the others need not be written back.
pub(super) struct Moved {
    indices: [u16; MOST_ITEMS],
    count: usize,
}

impl Moved {
    #[inline]
    pub fn push(&mut self, index: usize) {
        self.indices[self.count] = index as u16;
        self.count += 1;
    }
}

/// Hands `answer` a packed query whole, and any other in blocks.
pub(super) fn in_blocks(query: Query, answer: &mut dyn FnMut(Query, Option<&mut Moved>)) {
    match query.len() {
        _ if query.is_packed() => answer(query, None),
        0 => {}
        1..=16 => through(&mut [0; SMALL_SCRATCH], query, answer),
        _ => through(&mut [0; SCRATCH], query, answer),
    }
}

fn through(scratch: &mut [u32], mut query: Query, answer: &mut dyn FnMut(Query, Option<&mut Moved>)) {
    let (question, roles, len) = (query.question, query.question.roles(), query.len());
    let viewed = query.columns.each_ref().map(|column| if column.is_packed() { 0 } else { column.words() });
    // A power of two fills whole vectors.
    let block = MOST_ITEMS.min(1 << (scratch.len() / viewed.iter().sum::<usize>()).ilog2());
    let mut moved = Moved { indices: [0; _], count: 0 };
    for items in (0..len).step_by(block).map(|start| start..len.min(start + block)) {
        let mut rest = &mut *scratch;
        let mut copies = viewed.map(|words| rest.split_off_mut(..words * items.len()).unwrap_or_default());
        let mut columns = [const { Column::none() }; 3];
        for (k, (column, copy)) in query.columns.iter_mut().zip(&mut copies).enumerate() {
            if viewed[k] > 0 && roles[k].is_read {
                column.pack(items.clone(), copy, viewed[k]);
            }
            column.prefetch(items.end..len.min(items.end + block));
            columns[k] =
                if viewed[k] > 0 { Column::of_words(viewed[k], copy) } else { column.part(items.clone()) };
        }
        moved.count = 0;
        answer(Query::new(question, columns), Some(&mut moved));
        for k in (0..3).filter(|&k| viewed[k] > 0 && roles[k].is_written) {
            match roles[k].is_read && moved.count < items.len() / 2 {
                true => query.columns[k].unpack_some(
                    items.clone(),
                    copies[k],
                    &moved.indices[..moved.count],
                    IMPACTS_AT,
                ),
                false => query.columns[k].unpack(items.clone(), copies[k], viewed[k]),
            }
        }
    }
}
