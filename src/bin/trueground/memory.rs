//! Remembers an allocation that failed, so that the abort which follows can end as an error does.

#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::output::tell;

static REFUSED_BYTES: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Watched = Watched;

struct Watched;

/// Returns whether there was one. It allocates nothing.
pub fn tell_of_refusal() -> bool {
    let megabytes = REFUSED_BYTES.load(Ordering::Relaxed).div_ceil(1_000_000);
    if megabytes > 0 {
        tell(format_args!("error: there is no memory for the next {megabytes} MB that this job needs"));
    }
    megabytes > 0
}

#[inline]
fn noted(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() {
        REFUSED_BYTES.store(bytes, Ordering::Relaxed);
    }
    block
}

// SAFETY: each method passes its arguments to the system's allocator, and returns what that does.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        noted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        noted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        noted(unsafe { System.realloc(block, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
