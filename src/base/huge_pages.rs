//! Asks Linux for huge pages under large arrays. Random reads then seldom wait for the page tables.

#![allow(unsafe_code)]

/// The size of a huge page on x86-64, and on Arm as it is usually set up.
const PAGE: usize = 2 << 20;

/// `madvise`'s numbers for "use huge pages from now on" and "move what is there into them now".
const MADV_HUGEPAGE: i32 = 14;
const MADV_COLLAPSE: i32 = 25;

/// For an array that is about to be filled.
pub(crate) fn expect<T>(items: &mut Vec<T>) {
    advise(items.spare_capacity_mut(), MADV_HUGEPAGE);
}

pub(crate) fn with_capacity<T>(count: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(count);
    expect(&mut items);
    items
}

/// Its pages are not touched, so it is a few faults to fill it instead of thousands.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Vec<T> {
    let items = bytemuck::allocation::zeroed_vec(count);
    advise(&items, MADV_HUGEPAGE);
    items
}

/// For an array that is already filled. A small one fits the processor's table of pages as it is.
pub(crate) fn adopt<T>(items: &[T]) {
    if size_of_val(items) >= 4 * PAGE {
        advise(items, MADV_COLLAPSE);
    }
}

/// Covers the whole huge pages inside a slice. It is advice, so a refusal is no error.
fn advise<T>(items: &[T], _advice: i32) {
    let start = items.as_ptr().cast::<u8>();
    let skipped = start.align_offset(PAGE);
    let _length = size_of_val(items).saturating_sub(skipped) / PAGE * PAGE;
    #[cfg(all(target_os = "linux", not(miri)))]
    if _length > 0 {
        unsafe extern "C" {
            fn madvise(start: *mut std::ffi::c_void, length: usize, advice: i32) -> i32;
        }
        // SAFETY: the range lies in the slice, and neither advice changes what it holds.
        unsafe { madvise(start.add(skipped).cast_mut().cast(), _length, _advice) };
    }
}
