//! What any program needs.

/// Marks short methods `#[inline(always)]`.
macro_rules! inline {
    ($($method:item)+) => {$(#[inline(always)] $method)+};
}

mod count;
mod error;
mod finish;
mod fork;
mod free_list;
pub(crate) mod huge_pages;
mod lock;
pub(crate) mod memory;
mod prefetch;
mod random;
mod range;
mod slots;
mod subnormals;

pub(crate) use count::Count;
pub(crate) use error::Detail;
pub use error::{Error, ErrorKind, Result};
pub(crate) use finish::finish;
pub(crate) use fork::fork;
pub(crate) use free_list::FreeList;
pub(crate) use lock::{exclusive, into_inner, lock};
pub(crate) use prefetch::prefetch_line;
pub use random::Random;
pub use range::MAX_MAGNITUDE;
pub(crate) use range::{TINY, check_values, flush, is_in_range, is_radius};
pub(crate) use slots::{Slots, serial};
pub(crate) use subnormals::Subnormals;
