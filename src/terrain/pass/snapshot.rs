//! Copies of the caller's buffers, on their way to be checked.

use bytemuck::Pod;

use crate::base::{Error, Result};
use crate::gpu::{Field, Flight};

pub(crate) struct Copies {
    pub flights: Vec<Flight>,
    pub(super) count: u32,
    pub(super) revision: u64,
}

impl Copies {
    /// Of a pass that has no terrain.
    pub fn new(flights: Vec<Flight>) -> Self {
        Self { flights, count: 0, revision: 0 }
    }

    /// Waits for them. They must be of these fields, perhaps with a count after them.
    pub fn words<'a>(self, fields: impl IntoIterator<Item = &'a Field>) -> Result<Vec<Vec<u32>>> {
        let all: Vec<_> = self.flights.into_iter().map(Flight::words).collect::<Result<_>>()?;
        let mut rest = all.iter();
        let are_theirs =
            fields.into_iter().all(|field| rest.next().is_some_and(|words| field.is_all_of(words)));
        if are_theirs && rest.map(Vec::len).sum::<usize>() <= 1 {
            return Ok(all);
        }
        Err(Error::input("the snapshot is not from this pass"))
    }
}

/// The item at the start of each stride.
pub(crate) fn gathered<T: Pod>(words: &[u32], stride: u64) -> Vec<T> {
    let first =
        |item: &[u32]| bytemuck::pod_read_unaligned(&bytemuck::must_cast_slice(item)[..size_of::<T>()]);
    words.chunks(stride as usize / 4).map(first).collect()
}
