//! Reads that the compiler cannot make fast by itself.

use super::{Ints, Lanes, MAX_WIDTH, last_start};

/// For each lane, where a 2 × 2 square of a row-major array lies.
///
/// Making this and loading it are separate steps so that a caller can put work between them.
#[derive(Clone, Copy)]
pub(crate) struct Squares<'a, L: Lanes> {
    index: L::Int,
    from: &'a [f32],
    row: usize,
}

impl<'a, L: Lanes> Squares<'a, L> {
    /// An index whose square would pass the end is clamped.
    #[inline(always)]
    pub fn new(from: &'a [f32], row: u32, index: L::Int) -> Self {
        let row = row as usize;
        Self { index: index.min(L::Int::splat(last_start(from, row.saturating_add(2)))), from, row }
    }

    /// Two plain loads for each lane, which measure faster than any gather instruction.
    #[inline(always)]
    pub fn load(&self) -> [L; 4] {
        let indices: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&self.index));
        let (mut near, mut far) = ([[0.0; 2]; MAX_WIDTH], [[0.0; 2]; MAX_WIDTH]);
        for lane in 0..L::WIDTH {
            // SAFETY: `new` clamped the index so that `index + row + 1` lies in the slice.
            unsafe {
                let corner = self.from.as_ptr().add(indices[lane] as usize);
                near[lane] = corner.cast::<[f32; 2]>().read();
                far[lane] = corner.add(self.row).cast::<[f32; 2]>().read();
            }
        }
        let ([a, b], [c, d]) = (L::load_pairs(&near), L::load_pairs(&far));
        [a, b, c, d]
    }
}

/// Asks the cache for the `count` items from `start` on. They need not lie in the slice.
#[inline(always)]
pub(crate) fn prefetch<T>(slice: &[T], start: usize, count: usize) {
    for offset in (0..count * size_of::<T>()).step_by(64) {
        let _line = slice.as_ptr().wrapping_add(start).wrapping_byte_add(offset);
        // SAFETY: a prefetch reads nothing and cannot fault, at any address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
        }
    }
}
