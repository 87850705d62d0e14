//! Values that lie a fixed distance apart, and the loops that copy them.

#![allow(unsafe_code)]

/// A start and a stride in bytes, with no type, length or lifetime. Whoever holds it keeps those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cells {
    pub start: *mut u8,
    pub stride: usize,
}

// SAFETY: it is only an address, and each use of it is unsafe in itself.
unsafe impl Send for Cells {}
// SAFETY: as above.
unsafe impl Sync for Cells {}

impl Cells {
    pub const NONE: Self = Self { start: std::ptr::null_mut(), stride: 0 };

    /// Words, `stride` of them apart.
    pub fn in_words(start: *const u32, stride: usize) -> Self {
        Self { start: start.cast_mut().cast(), stride: 4 * stride }
    }

    /// Those that lie some bytes further into each item.
    #[inline]
    pub fn offset(self, bytes: usize) -> Self {
        Self { start: self.start.wrapping_add(bytes), ..self }
    }

    /// Those from an item on.
    #[inline]
    pub fn skip(self, items: usize) -> Self {
        self.offset(items * self.stride)
    }

    /// # Safety
    /// A `T` lies there, and nothing else is writing it. It need not be aligned.
    #[inline(always)]
    pub unsafe fn read<T>(self, item: usize) -> T {
        // SAFETY: the caller's.
        unsafe { self.start.add(item * self.stride).cast::<T>().read_unaligned() }
    }

    /// # Safety
    /// A `T` lies there, in memory that was lent for writing, and nothing else is using it.
    #[inline(always)]
    pub unsafe fn write<T>(self, item: usize, value: T) {
        // SAFETY: the caller's.
        unsafe { self.start.add(item * self.stride).cast::<T>().write_unaligned(value) }
    }

    /// Converts `count` values, one to one.
    ///
    /// # Safety
    /// As for [`read`](Self::read) here and for [`write`](Self::write) there, for each of them.
    #[inline(always)]
    pub unsafe fn convert<A, B>(self, to: Self, count: usize, convert: impl Fn(A) -> B) {
        for item in 0..count {
            // SAFETY: the caller's.
            unsafe { to.write(item, convert(self.read(item))) }
        }
    }

    /// Copies `count` runs of some words each.
    ///
    /// # Safety
    /// As for [`convert`](Self::convert), and the two sides share no byte.
    pub unsafe fn copy(self, to: Self, count: usize, words: usize) {
        use std::convert::identity as same;
        // SAFETY: the caller's. Runs of a known length become plain loads and stores.
        unsafe {
            match words {
                0 => {}
                _ if [self.stride, to.stride] == [4 * words; 2] => {
                    self.start.copy_to_nonoverlapping(to.start, 4 * words * count);
                }
                1 => self.convert::<u32, _>(to, count, same),
                2 => self.convert::<[u32; 2], _>(to, count, same),
                3 => self.convert::<[u32; 3], _>(to, count, same),
                4 => self.convert::<[u32; 4], _>(to, count, same),
                6 => self.convert::<[u32; 6], _>(to, count, same),
                8 => self.convert::<[u32; 8], _>(to, count, same),
                9 => self.convert::<[u32; 9], _>(to, count, same),
                10 => self.convert::<[u32; 10], _>(to, count, same),
                _ => {
                    self.copy(to, count, 4);
                    self.offset(16).copy(to.offset(16), count, words - 4);
                }
            }
        }
    }
}

/// Whether a slice holds `count` records of some words, `stride` apart.
pub(super) fn holds(slice: &[u32], count: usize, words: usize, stride: usize) -> bool {
    count == 0 || words == 0 || (words <= stride && (count - 1) * stride + words <= slice.len())
}

/// Copies `count` records of some words between slices, each with its stride.
pub(crate) fn copy_records(count: usize, words: usize, from: (&[u32], usize), to: (&mut [u32], usize)) {
    assert!(holds(from.0, count, words, from.1) && holds(to.0, count, words, to.1));
    let (from, to) = (Cells::in_words(from.0.as_ptr(), from.1), Cells::in_words(to.0.as_mut_ptr(), to.1));
    // SAFETY: both slices have just been found long enough, and one is borrowed exclusively.
    unsafe { from.copy(to, count, words) }
}
