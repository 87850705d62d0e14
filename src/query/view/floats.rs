//! One f32 of each item, for a kernel that reads and writes it where it lies.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::cells::Cells;
use crate::base::prefetch_line;

/// `B` is the borrow: a shared or an exclusive slice.
#[derive(Clone, Copy)]
pub(crate) struct Strided<B> {
    cells: Cells,
    len: usize,
    borrow: PhantomData<B>,
}

pub(crate) type Floats<'a> = Strided<&'a [f32]>;
pub(crate) type FloatsMut<'a> = Strided<&'a mut [f32]>;

impl<B> Strided<B> {
    /// # Safety
    /// So many words lie there, and are borrowed as `B` says.
    pub(super) unsafe fn new(cells: Cells, len: usize) -> Self {
        Self { cells, len, borrow: PhantomData }
    }

    #[inline(always)]
    fn is_packed(&self) -> bool {
        self.cells.stride == 4
    }

    /// Fills `to` from the `first` on.
    #[inline(always)]
    pub fn read(&self, first: usize, to: &mut [f32]) {
        let from = self.from(first, to.len());
        // SAFETY: they lie within the length.
        unsafe {
            if self.is_packed() {
                return from.start.copy_to_nonoverlapping(to.as_mut_ptr().cast(), size_of_val(to));
            }
            to.iter_mut().enumerate().for_each(|(item, value)| *value = from.read(item));
        }
    }

    #[inline(always)]
    fn from(&self, first: usize, count: usize) -> Cells {
        assert!(first <= self.len && count <= self.len - first);
        self.cells.skip(first)
    }

    /// They need not lie within the length.
    #[inline(always)]
    pub fn prefetch(&self, first: usize, count: usize) {
        let (start, step) = (self.cells.skip(first).start, self.cells.stride.max(64));
        let mut offset = 0;
        while offset < count * self.cells.stride {
            prefetch_line(start.wrapping_add(offset));
            offset += step;
        }
    }

    /// Whether they are fields of the same items, and so share their cache lines.
    pub fn is_beside<C>(&self, other: &Strided<C>) -> bool {
        self.cells.start.addr().abs_diff(other.cells.start.addr()) < self.cells.stride.min(64)
    }
}

impl<'a> Floats<'a> {
    /// One word of each record.
    pub fn of(records: &'a [u32], words: usize, word: usize) -> Self {
        assert!(word < words);
        // SAFETY: every whole record has that word.
        unsafe { Self::new(Cells::in_words(records.as_ptr(), words).offset(4 * word), records.len() / words) }
    }
}

impl<'a> FloatsMut<'a> {
    pub fn of(words: &'a mut [u32]) -> Self {
        // SAFETY: it is the slice itself.
        unsafe { Self::new(Cells::in_words(words.as_mut_ptr(), 1), words.len()) }
    }

    #[inline(always)]
    pub fn write(&mut self, first: usize, from: &[f32]) {
        let to = self.from(first, from.len());
        // SAFETY: they lie within the length, and are borrowed exclusively.
        unsafe {
            if self.is_packed() {
                return to.start.copy_from_nonoverlapping(from.as_ptr().cast(), size_of_val(from));
            }
            from.iter().enumerate().for_each(|(item, &value)| to.write(item, value));
        }
    }
}
