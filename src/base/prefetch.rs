//! A hint to the cache.

#![allow(unsafe_code)]

/// Asks for the cache line at an address, which need not be a valid one.
#[inline(always)]
pub(crate) fn prefetch_line(_address: *const u8) {
    // SAFETY: a prefetch reads nothing and cannot fault, at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
