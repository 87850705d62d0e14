//! Room for what a file says that it holds. A small file can claim more than there is, and that must be an error,
//! not the end of the program.

use std::fmt::Display;

use crate::base::{Error, ErrorKind, Result};

pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize, what: impl Display) -> Result<()> {
    items.try_reserve_exact(more).map_err(|_| none_for(what))
}

/// The pages are not touched until they are written.
pub(super) fn zeroed<T: bytemuck::Zeroable>(count: usize, what: impl Display) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count).map_err(|()| none_for(what))
}

/// For work that allocates in many places: asks for all of it at once, and gives it back.
pub(super) fn check(bytes: u64, what: impl Display) -> Result<()> {
    let mut all = Vec::<u8>::new();
    reserve(&mut all, bytes.try_into().unwrap_or(usize::MAX), what)?;
    // Else the compiler may remove an allocation that is never used.
    std::hint::black_box(all);
    Ok(())
}

pub(super) fn none_for(what: impl Display) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("there is no memory for {what}"))
}
