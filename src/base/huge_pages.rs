//! Asks Linux for huge pages under large arrays. Random reads then seldom wait for the page tables.

#![allow(unsafe_code)]

/// The sizes of a page and of a huge one on x86-64, and on Arm as it is usually set up.
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// `madvise`'s numbers for "use huge pages from now on", "map these pages now" and "move what is there into huge ones".
const MADV_HUGEPAGE: i32 = 14;
const MADV_POPULATE_WRITE: i32 = 23;
const MADV_COLLAPSE: i32 = 25;

/// For an array that is about to be filled.
pub(crate) fn expect<T>(items: &mut Vec<T>) {
    advise(items.spare_capacity_mut(), HUGE_PAGE, MADV_HUGEPAGE);
}

pub(crate) fn with_capacity<T>(count: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(count);
    expect(&mut items);
    items
}

/// For an array that is about to be overwritten. That then takes a few faults instead of thousands.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Vec<T> {
    let items = bytemuck::allocation::zeroed_vec(count);
    advise(&items, HUGE_PAGE, MADV_HUGEPAGE);
    // Its ends stick out of the huge pages. One call maps them for less than a fault for each page.
    let (head, rest) = items.split_at(count.min(HUGE_PAGE / size_of::<T>()));
    if size_of_val(head) >= 32 * PAGE {
        advise(head, PAGE, MADV_POPULATE_WRITE);
        advise(&rest[rest.len().saturating_sub(head.len())..], PAGE, MADV_POPULATE_WRITE);
    }
    items
}

/// For an array that is already filled. A small one fits the processor's table of pages as it is.
pub(crate) fn adopt<T>(items: &[T]) {
    if size_of_val(items) >= 4 * HUGE_PAGE {
        advise(items, HUGE_PAGE, MADV_COLLAPSE);
    }
}

/// Covers the whole pages of a size inside a slice. It is advice, so a refusal is no error.
fn advise<T>(items: &[T], page: usize, _advice: i32) {
    let start = items.as_ptr().cast::<u8>();
    let skipped = start.align_offset(page);
    let _length = size_of_val(items).saturating_sub(skipped) / page * page;
    #[cfg(all(target_os = "linux", not(miri)))]
    if _length > 0 {
        unsafe extern "C" {
            fn madvise(start: *mut std::ffi::c_void, length: usize, advice: i32) -> i32;
        }
        // SAFETY: the range lies in the slice, and no advice changes what it holds.
        unsafe { madvise(start.add(skipped).cast_mut().cast(), _length, _advice) };
    }
}
