//! Room for large jobs. A small file or a flag can ask for more than there is, and that must be an error, not the end
//! of the program.

use std::fmt::Display;

use super::{Count, Error, ErrorKind, Result};

pub fn reserve<T>(items: &mut Vec<T>, more: usize, what: impl Display) -> Result<()> {
    items.try_reserve_exact(more).map_err(|_| none_of(more as u128 * size_of::<T>() as u128, what))
}

/// The pages are not touched until they are written.
#[cfg(feature = "io")]
pub fn zeroed<T: bytemuck::Zeroable>(count: usize, what: impl Display) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count)
        .map_err(|()| none_of(count as u128 * size_of::<T>() as u128, what))
}

/// For work that allocates in many places: asks for all of it at once, and gives it back.
pub fn check(bytes: u64, what: impl Display) -> Result<()> {
    let mut all = Vec::<u8>::new();
    reserve(&mut all, bytes.try_into().unwrap_or(usize::MAX), what)?;
    // Else the compiler may remove an allocation that is never used.
    std::hint::black_box(all);
    Ok(())
}

fn none_of(bytes: u128, what: impl Display) -> Error {
    none_for(format_args!("{what}, about {} MB", Count(bytes.div_ceil(1_000_000))))
}

pub fn none_for(what: impl Display) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("there is no memory for {what}"))
}
