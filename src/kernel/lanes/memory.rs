//! Reads that the compiler cannot make fast by itself.

use super::{Ints, Lanes, MAX_WIDTH};
use crate::base::prefetch_line;

/// For each lane, where a 2 × 2 square of a row-major array lies. Its items are words, or halves of words.
///
/// Making this and loading it are separate steps so that a caller can put work between them.
#[derive(Clone, Copy)]
pub(crate) struct Squares<'a, L: Lanes> {
    index: L::Int,
    from: &'a [u32],
    row: usize,
    is_narrow: bool,
}

impl<'a, L: Lanes> Squares<'a, L> {
    /// An index whose square would pass the end is clamped.
    #[inline(always)]
    pub fn new(from: &'a [u32], is_narrow: bool, row: u32, index: L::Int) -> Self {
        let (row, items) = (row as usize, from.len() << u32::from(is_narrow));
        Self {
            index: index.min(L::Int::splat(last_start(items, row.saturating_add(2)))),
            from,
            row,
            is_narrow,
        }
    }

    /// Asks the cache for them, if they are words.
    #[inline(always)]
    pub fn prefetch(&self) {
        for lane in 0..L::WIDTH {
            let corner = self.from.as_ptr().wrapping_add(index_in(&self.index, lane));
            prefetch_line(corner.cast());
            prefetch_line(corner.wrapping_add(self.row).cast());
        }
    }

    /// Two plain loads for each lane.
    #[inline(always)]
    pub fn load(&self) -> [L::Int; 4] {
        if self.is_narrow {
            let [near, far] = self.pairs::<u16>();
            let (near, far) = (
                L::load(bytemuck::cast_slice(&near.0)).to_bits(),
                L::load(bytemuck::cast_slice(&far.0)).to_bits(),
            );
            let (low, half) = (L::Int::splat(0xffff), L::Int::splat(16));
            return [near & low, near >> half, far & low, far >> half];
        }
        let [near, far] = self.pairs::<f32>();
        let ([a, b], [c, d]) = (L::load_pairs(&near.0), L::load_pairs(&far.0));
        [a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()]
    }

    /// `T` is the item that `is_narrow` says.
    #[inline(always)]
    fn pairs<T: bytemuck::Pod>(&self) -> [Pairs<T>; 2] {
        let mut rows = [Pairs(bytemuck::Zeroable::zeroed()); 2];
        for (lane, &index) in self.index.lanes().iter().enumerate() {
            // SAFETY: `new` clamped the index so that item `index + row + 1` lies in the slice.
            unsafe {
                let corner = self.from.as_ptr().cast::<T>().add(index as usize);
                rows[0].0[lane] = corner.cast::<[T; 2]>().read();
                rows[1].0[lane] = corner.add(self.row).cast::<[T; 2]>().read();
            }
        }
        rows
    }
}

#[derive(Clone, Copy)]
#[repr(align(4))]
struct Pairs<T>([[T; 2]; MAX_WIDTH]);

/// For each lane, `LENGTH` words from anywhere in an array.
pub(crate) struct Records<'a, L: Lanes, const LENGTH: usize> {
    words: &'a [f32],
    starts: L::Int,
}

impl<'a, L: Lanes, const LENGTH: usize> Records<'a, L, LENGTH> {
    /// A record that would pass the end is clamped.
    #[inline(always)]
    pub fn new(words: &'a [f32], starts: L::Int) -> Self {
        Self { words, starts: starts.min(L::Int::splat(last_start(words.len(), LENGTH))) }
    }

    /// Four words of each, from word `AT` on.
    #[inline(always)]
    pub fn quads<const AT: usize>(&self) -> [L; 4] {
        const { assert!(AT + 4 <= LENGTH) };
        let words = self.words.as_ptr();
        // SAFETY: `new` clamped each start so that its whole record lies in the slice.
        L::load_quads(|lane| unsafe {
            words.add(index_in(&self.starts, lane) + AT).cast::<[f32; 4]>().read()
        })
    }
}

/// A plain load for each lane. Intel's microcode for its gather instructions takes several times as long.
#[inline(always)]
pub(super) fn gather<L: Lanes>(from: &[f32], index: L::Int) -> L {
    let (index, mut lanes) = (index.min(L::Int::splat(last_start(from.len(), 1))), [0.0; MAX_WIDTH]);
    for (lane, value) in lanes[..L::WIDTH].iter_mut().enumerate() {
        // SAFETY: every index has been clamped into the slice.
        *value = unsafe { *from.get_unchecked(index_in(&index, lane)) };
    }
    L::load(&lanes)
}

/// Read from memory. Left to itself the compiler takes each lane out of its register, which is slower.
#[inline(always)]
fn index_in<I: Ints>(indices: &I, lane: usize) -> usize {
    let index = &indices.lanes()[lane];
    // SAFETY: it is a reference.
    (if size_of::<I>() > 4 { unsafe { std::ptr::read_volatile(index) } } else { *index }) as usize
}

/// The greatest index at which `count` values can be read from `length`.
#[inline(always)]
fn last_start(length: usize, count: usize) -> u32 {
    assert!(length >= count);
    (length - count).min(u32::MAX as usize) as u32
}

/// Asks the cache for the `count` items from `start` on. They need not lie in the slice.
#[inline(always)]
pub(crate) fn prefetch<T>(slice: &[T], start: usize, count: usize) {
    for offset in (0..count * size_of::<T>()).step_by(64) {
        prefetch_line(slice.as_ptr().wrapping_add(start).wrapping_byte_add(offset).cast());
    }
}

/// One lane of each of some vectors. In a loop over lanes they are then put in memory once, not at every turn.
#[inline(always)]
pub(crate) fn lane_of<I: Ints, const N: usize>(vectors: &[I; N], lane: usize) -> [u32; N] {
    let (words, width): (&[u32], _) = (bytemuck::cast_slice(vectors), size_of::<I>() / 4);
    std::array::from_fn(|k| words[k * width + lane % width])
}
