//! One record for each item of a batch, wherever the caller keeps it.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::Clamp;
use super::view::{Access, Floats, FloatsMut, Layout, copy_records};

/// A record is some whole words, laid out as the kernels and shaders take them.
pub(crate) struct Column<'a> {
    words: usize,
    memory: Access<'a>,
}

impl<'a> Column<'a> {
    pub const fn none() -> Self {
        Self { words: 0, memory: Access::Shared(&[]) }
    }

    pub fn of<T: Pod>(records: &'a [T]) -> Self {
        Self { words: size_of::<T>() / 4, memory: Access::Shared(bytemuck::must_cast_slice(records)) }
    }

    pub fn of_mut<T: Pod>(records: &'a mut [T]) -> Self {
        Self::of_words(size_of::<T>() / 4, bytemuck::must_cast_slice_mut(records))
    }

    pub fn of_words(words: usize, records: &'a mut [u32]) -> Self {
        Self { words, memory: Access::Exclusive(records) }
    }

    pub fn viewed(layout: &'a mut Layout) -> Self {
        Self { words: layout.words(), memory: layout.access() }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// `None` for a column that is not used.
    pub fn len(&self) -> Option<usize> {
        match &self.memory {
            Access::Viewed(window) => Some(window.len()),
            _ => self.records::<u32>().len().checked_div(self.words),
        }
    }

    pub fn is_packed(&self) -> bool {
        !matches!(self.memory, Access::Viewed(_))
    }

    /// Whether writing it changes the items that were asked about.
    pub fn moves_items(&self) -> bool {
        matches!(&self.memory, Access::Viewed(window) if window.is_clamp())
    }

    /// The records, unless they can be written or are in a view.
    pub fn shared(&self) -> Option<Self> {
        let Access::Shared(records) = self.memory else { return None };
        Some(Self { words: self.words, memory: Access::Shared(records) })
    }

    /// Of a packed column.
    pub fn records<T: Pod>(&self) -> &[T] {
        match &self.memory {
            Access::Shared(records) => cast_slice(records),
            Access::Exclusive(records) => cast_slice(records),
            Access::Viewed(_) => unreachable!("a view is packed before a kernel sees it"),
        }
    }

    /// Of a packed column that is written.
    pub fn records_mut<T: Pod>(&mut self) -> &mut [T] {
        match &mut self.memory {
            Access::Exclusive(records) => cast_slice_mut(records),
            _ if self.words == 0 => &mut [],
            _ => unreachable!("answers go to a packed column that can be written"),
        }
    }

    /// One record, at the start of a `T` that is otherwise `rest`.
    pub fn get<T: Pod>(&self, index: usize, mut rest: T) -> T {
        self.pack(index..index + 1, cast_slice_mut(std::slice::from_mut(&mut rest)), size_of::<T>() / 4);
        rest
    }

    /// Copies some records to the start of each `stride` words.
    pub fn pack(&self, items: Range<usize>, to: &mut [u32], stride: usize) {
        if let Access::Viewed(window) = &self.memory {
            return window.pack(items, to, stride);
        }
        let from = &self.records()[items.start * self.words..items.end * self.words];
        copy_records(items.len(), self.words, (from, self.words), (to, stride));
    }

    pub fn pack_all<T: Pod>(&self, to: &mut [T]) {
        self.pack(0..to.len(), cast_slice_mut(to), self.words);
    }

    /// The reverse of [`pack`](Self::pack).
    pub fn unpack(&mut self, items: Range<usize>, from: &[u32], stride: usize) {
        if let Access::Viewed(window) = &mut self.memory {
            return window.unpack(items, from, stride);
        }
        let words = self.words;
        let to = &mut self.records_mut()[items.start * words..items.end * words];
        copy_records(items.len(), words, (from, stride), (to, words));
    }

    /// As [`unpack`](Self::unpack), where only the listed records can have changed before the word `common`.
    pub fn unpack_some(&mut self, items: Range<usize>, from: &[u32], listed: &[u16], common: usize) {
        match &mut self.memory {
            Access::Viewed(window) => window.unpack_some(items, from, listed, common),
            _ => self.unpack(items, from, self.words),
        }
    }

    /// One word of each record where it lies, if it is an f32 there, and whether it has the other sign.
    pub fn floats(&self, word: usize) -> Option<(Floats<'_>, bool)> {
        match &self.memory {
            Access::Viewed(window) => window.floats(word),
            _ => Some((Floats::of(self.records(), self.words, word), false)),
        }
    }

    /// The same for records that are a height, with the rule by which a clamp writes them.
    pub fn floats_mut(&mut self) -> Option<(FloatsMut<'_>, Option<Clamp>)> {
        match &mut self.memory {
            Access::Viewed(window) => window.floats_mut(),
            Access::Exclusive(records) => Some((FloatsMut::of(records), None)),
            Access::Shared(_) => None,
        }
    }

    /// Asks the cache for records that will soon be packed or unpacked.
    pub fn prefetch(&self, items: Range<usize>) {
        if let Access::Viewed(window) = &self.memory {
            window.prefetch(items);
        }
    }

    pub fn part(&mut self, items: Range<usize>) -> Column<'_> {
        let words = items.start * self.words..items.end * self.words;
        let memory = match &mut self.memory {
            Access::Shared(records) => Access::Shared(&records[words]),
            Access::Exclusive(records) => Access::Exclusive(&mut records[words]),
            Access::Viewed(window) => Access::Viewed(window.part(items)),
        };
        Column { words: self.words, memory }
    }

    pub fn split_at(self, middle: usize) -> [Self; 2] {
        let (words, at) = (self.words, middle * self.words);
        let halves = match self.memory {
            Access::Shared(records) => <[_; 2]>::from(records.split_at(at)).map(Access::Shared),
            Access::Exclusive(records) => <[_; 2]>::from(records.split_at_mut(at)).map(Access::Exclusive),
            Access::Viewed(window) => window.split_at(middle).map(Access::Viewed),
        };
        halves.map(|memory| Self { words, memory })
    }
}
