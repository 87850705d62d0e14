//! Copies between the caller's items and records.
//!
//! Every part of a [`Layout`] comes from a view that borrows its memory for as long, and exclusively if it is ever
//! written. The layout has checked that they have one length, and a [`Window`] has its items to itself. That is the
//! safety argument for all that is read and written here.

#![allow(unsafe_code)]

use std::ops::Range;

use super::cells::{Cells, holds};
use super::floats::{Floats, FloatsMut};
use super::layout::{Format, Frame, Layout, Part};
use crate::base::prefetch_line;
use crate::query::{Clamp, Height, Turn};

/// Coordinates that go through the map in one call.
const RUN: usize = 64;

impl Layout<'_> {
    /// The records themselves, if the caller's memory is nothing else.
    pub fn access(&mut self) -> Access<'_> {
        let (len, words) = (self.len(), self.words);
        match *self.parts() {
            [Part { cells: Cells { start, stride }, format, .. }]
                if (format, stride) == (Format::Words(words), 4 * words)
                    && start.cast::<u32>().is_aligned() =>
            // SAFETY: see the module's comment. One run is from one borrow, so if any of it is lent for writing, all is.
            unsafe {
                match self.written_from < words {
                    true => Access::Exclusive(std::slice::from_raw_parts_mut(start.cast(), len * words)),
                    false => Access::Shared(std::slice::from_raw_parts(start.cast(), len * words)),
                }
            },
            _ => Access::Viewed(Window { layout: self, first: 0, len }),
        }
    }
}

/// Records, or the way to make them.
pub(crate) enum Access<'a> {
    Shared(&'a [u32]),
    Exclusive(&'a mut [u32]),
    Viewed(Window<'a>),
}

/// Some of a layout's items.
pub(crate) struct Window<'a> {
    layout: &'a Layout<'a>,
    first: usize,
    len: usize,
}

impl Window<'_> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_clamp(&self) -> bool {
        matches!(self.layout.parts(), [Part { format: Format::Clamped { .. }, .. }])
    }

    pub fn part(&mut self, items: Range<usize>) -> Window<'_> {
        assert!(items.start <= items.end && items.end <= self.len);
        Window { layout: self.layout, first: self.first + items.start, len: items.len() }
    }

    pub fn split_at(self, middle: usize) -> [Self; 2] {
        assert!(middle <= self.len);
        [Self { len: middle, ..self }, Self { first: self.first + middle, len: self.len - middle, ..self }]
    }

    /// Copies some items to records at the start of each `stride` words.
    pub fn pack(&self, items: Range<usize>, to: &mut [u32], stride: usize) {
        let (count, map) = (items.len(), self.layout.frame.map);
        assert!(items.end <= self.len && holds(to, count, self.layout.words, stride));
        let records = Cells::in_words(to.as_mut_ptr(), stride);
        for part in self.layout.parts() {
            let (from, to) = (part.cells.skip(self.first + items.start), records.offset(4 * part.at));
            // SAFETY: see the module's comment. The records have just been found to fit.
            unsafe {
                match part.format {
                    Format::Words(words) => from.copy(to, count, words),
                    Format::Reversed => from.convert(to, count, Turn::reversed),
                    Format::Constant(word) => (0..count).for_each(|item| to.write(item, word)),
                    Format::F64 { is_reversed } => {
                        from.convert(to, count, |wide| narrowed(wide, is_reversed))
                    }
                    Format::OnMap(axis) => {
                        for first in (0..count).step_by(RUN) {
                            let (mut wide, mut local, count) =
                                ([0.0; RUN], [0.0; RUN], RUN.min(count - first));
                            (0..count).for_each(|item| wide[item] = from.read(first + item));
                            map.to_local(axis, &wide[..count], &mut local[..count]);
                            (0..count).for_each(|item| to.write(first + item, local[item]));
                        }
                    }
                    Format::Bool | Format::Clamped { .. } => {}
                }
            }
        }
    }

    /// The reverse of [`pack`](Self::pack). If the items were read, an f64 that has not moved keeps all of its digits.
    pub fn unpack(&mut self, items: Range<usize>, from: &[u32], stride: usize) {
        self.unpack_words(0..self.layout.words, items.clone(), (from, stride), 0..items.len(), true);
    }

    pub fn unpack_some(&mut self, items: Range<usize>, from: &[u32], listed: &[u16], common: usize) {
        assert!(listed.iter().all(|&item| usize::from(item) < items.len()));
        let (words, listed) = (self.layout.words, listed.iter().map(|&item| usize::from(item)));
        self.unpack_words(0..common, items.clone(), (from, words), listed, false);
        self.unpack_words(common..words, items.clone(), (from, words), 0..items.len(), true);
    }

    /// Some words of some of the items, which are counted from the first.
    fn unpack_words(
        &mut self,
        words: Range<usize>,
        items: Range<usize>,
        (from, stride): (&[u32], usize),
        each: impl Iterator<Item = usize> + Clone,
        is_every_item: bool,
    ) {
        let &Layout { frame: Frame { map, .. }, written_from, .. } = self.layout;
        assert!(items.end <= self.len && holds(from, items.len(), self.layout.words, stride));
        let (records, was_read) = (Cells::in_words(from.as_ptr(), stride), written_from > 0);
        for part in self.layout.parts() {
            let own = part.at.max(words.start).max(written_from)..(part.at + part.words()).min(words.end);
            if own.is_empty() {
                continue;
            }
            let (from, each) = (records.offset(4 * own.start), each.clone());
            let to = part.cells.skip(self.first + items.start).offset(4 * (own.start - part.at));
            // SAFETY: as in `pack`, and the words that are only read are left out.
            unsafe {
                match part.format {
                    Format::Words(_) if is_every_item => from.copy(to, items.len(), own.len()),
                    Format::Words(_) => (0..own.len()).for_each(|word| {
                        update(from.offset(4 * word), to.offset(4 * word), each.clone(), |new: u32, _| new);
                    }),
                    Format::Reversed => update(from, to, each, |new, _| Turn::reversed(new)),
                    Format::Constant(_) => {}
                    Format::Bool => update(from, to, each, |word: u32, _| word == 1),
                    Format::F64 { is_reversed } => update(from, to, each, |new: f32, old| {
                        let is_same = was_read && narrowed(old, is_reversed).to_bits() == new.to_bits();
                        if is_same { old } else { reversed_if(new, is_reversed).into() }
                    }),
                    Format::OnMap(axis) => update(from, to, each, |new: f32, old| {
                        let mut local = [f32::NAN];
                        map.to_local(axis, &[old][..was_read.into()], &mut local);
                        if was_read && local[0].to_bits() == new.to_bits() {
                            old
                        } else {
                            map.to_map(axis, new)
                        }
                    }),
                    Format::Clamped { rule, is_f64: false } => {
                        update(from, to, each, |ground: Height, y: f32| rule.moved(y, ground))
                    }
                    Format::Clamped { rule, is_f64: true } => {
                        update(from, to, each, |ground: Height, y: f64| rule.moved(y, ground))
                    }
                }
            }
        }
    }

    pub fn floats(&self, word: usize) -> Option<(Floats<'_>, bool)> {
        let part =
            self.layout.parts().iter().find(|part| (part.at..part.at + part.words()).contains(&word))?;
        let cells = part.cells.skip(self.first).offset(4 * (word - part.at));
        // SAFETY: see the module's comment. A clamp writes only the height, which it does not read through this.
        let floats = unsafe { Floats::new(cells, self.len) };
        matches!(part.format, Format::Words(_) | Format::Reversed)
            .then_some((floats, part.format == Format::Reversed))
    }

    pub fn floats_mut(&mut self) -> Option<(FloatsMut<'_>, Option<Clamp>)> {
        let (cells, rule) = match (self.layout.parts(), self.layout.written_from) {
            (&[Part { cells, format: Format::Words(1), .. }], 0) => (cells, None),
            (&[Part { cells, format: Format::Clamped { rule, is_f64: false }, .. }], 0) => {
                (cells, Some(rule))
            }
            _ => return None,
        };
        // SAFETY: see the module's comment.
        Some((unsafe { FloatsMut::new(cells.skip(self.first), self.len) }, rule))
    }

    pub fn prefetch(&self, items: Range<usize>) {
        let mut last = Cells::NONE;
        for Part { cells, .. } in self.layout.parts() {
            // Fields of one item share their lines.
            if cells.start.addr().abs_diff(last.start.addr()) >= cells.stride.min(64) && cells.stride > 0 {
                let first = cells.skip(self.first + items.start);
                for offset in (0..items.len() * cells.stride).step_by(cells.stride.max(64)) {
                    prefetch_line(first.offset(offset).start);
                }
                last = *cells;
            }
        }
    }
}

/// # Safety
/// As for [`Cells::convert`].
#[inline(always)]
unsafe fn update<A, B>(
    from: Cells,
    to: Cells,
    items: impl Iterator<Item = usize>,
    merge: impl Fn(A, B) -> B,
) {
    for item in items {
        // SAFETY: the caller's.
        unsafe { to.write(item, merge(from.read(item), to.read(item))) }
    }
}

#[inline(always)]
fn reversed_if(value: f32, is_reversed: bool) -> f32 {
    if is_reversed { f32::from_bits(Turn::reversed(value.to_bits())) } else { value }
}

#[inline(always)]
fn narrowed(value: f64, is_reversed: bool) -> f32 {
    reversed_if(value as f32, is_reversed)
}
