//! What a checked recording leaves.

use crate::terrain::pass::Copies;

/// Copies of your items from just before and just after one recording, on their way to be checked.
#[must_use = "nothing is checked until this is given to the pass's `check`"]
pub struct Snapshot(pub(super) Copies);

impl Snapshot {
    /// Whether the check would not have to wait. This polls the device, and never blocks.
    pub fn is_ready(&mut self) -> bool {
        self.0.flights.iter_mut().all(|flight| flight.is_ready(None))
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}
