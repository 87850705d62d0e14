//! Many engines have their threads flush subnormals to zero, which would change the side of a line that a point is on.

#![allow(unsafe_code)]

use std::marker::PhantomData;

/// While this lives, its thread computes with subnormals, as IEEE 754 has it and as Rust assumes.
pub(crate) struct Subnormals {
    /// The mode to go back to, if it was another.
    theirs: Option<control::Word>,
    on_this_thread: PhantomData<*const ()>,
}

impl Subnormals {
    #[inline]
    #[must_use]
    pub fn kept() -> Self {
        let theirs = Some(control::read()).filter(|mode| mode & control::FLUSHING != 0);
        if let Some(mode) = theirs {
            control::write(mode & !control::FLUSHING);
        }
        Self { theirs, on_this_thread: PhantomData }
    }
}

impl Drop for Subnormals {
    #[inline]
    fn drop(&mut self) {
        self.theirs.into_iter().for_each(control::write);
    }
}

#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    pub type Word = u32;
    /// MXCSR's flush-to-zero and denormals-are-zero.
    pub const FLUSHING: Word = 1 << 15 | 1 << 6;

    #[inline]
    pub fn read() -> Word {
        let mut mode = 0;
        // SAFETY: it writes these four bytes and nothing else.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode
    }

    #[cold]
    pub fn write(mode: Word) {
        // SAFETY: the mode is Rust's own, or the one that the caller was running in.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub type Word = u64;
    /// FPCR's FZ and FIZ.
    pub const FLUSHING: Word = 1 << 24 | 1;

    #[inline]
    pub fn read() -> Word {
        let mode;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    #[cold]
    pub fn write(mode: Word) {
        // SAFETY: the mode is Rust's own, or the one that the caller was running in.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub type Word = u32;
    pub const FLUSHING: Word = 1;

    pub fn read() -> Word {
        0
    }

    pub fn write(_: Word) {}
}
