//! A lattice's skyline, which is built once enough casts have been asked to pay for it, and dropped at any change.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::ground::{Heightfield, page};
use crate::index::Skyline;

/// A cast that marches saves about the time that half of a page takes.
const CASTS_FOR_EACH_PAGE: usize = 2;

/// It spans the pages that are missing too, so a lattice with more of those for each of its own has none.
const MOST_MISSING: usize = 7;

#[derive(Default)]
pub(super) struct LazySkyline {
    casts: AtomicUsize,
    skyline: OnceLock<Option<Skyline>>,
}

impl LazySkyline {
    pub fn get(&self, field: &Heightfield, casts: usize) -> Option<&Skyline> {
        let entries = &field.pages.as_ref()?.entries;
        if self.skyline.get().is_none()
            && self.casts.fetch_add(casts, Relaxed) + casts < CASTS_FOR_EACH_PAGE * entries.len()
        {
            return None;
        }
        let is_dense = || {
            entries.iter().filter(|&&entry| entry != page::VOID).count() * (MOST_MISSING + 1) >= entries.len()
        };
        self.skyline.get_or_init(|| is_dense().then(|| Skyline::of_pages(field))).as_ref()
    }
}
