//! One array of words in as many buffers as the device's binding limit makes necessary.

use std::ops::Range;
use std::sync::Arc;

use super::Gpu;
use super::backlog::{Run, SCATTERED_WORDS};
use super::bindings::Bindings;
use super::command::{Buffer, Usage};
use super::device::CAN_BLOCK;
use crate::base::{Count, Error, Result};

/// Storage buffers that a pass needs for its parameters, queries and answers.
const RESERVED_BINDINGS: u32 = 3;

/// About how much is handed to the queue between waits, which bounds its staging memory.
const UPLOAD_WORDS: usize = 4 << 20;

impl Gpu {
    fn page_words(&self) -> usize {
        (self.limits.binding_bytes / 4).min(1 << 29) as usize
    }

    /// Whether a shader can bind this many copies of some words.
    pub(super) fn check_pages(&self, words: usize, copies: usize) -> Result<()> {
        let pages = self.limits.storage_buffers.saturating_sub(RESERVED_BINDINGS) as usize;
        let most = (pages / copies) as u64 * self.page_words() as u64;
        if words as u64 <= most {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "the ground takes {} bytes, but this GPU can bind {}{}; use the CPU backend",
            Count(4 * words as u64),
            Count(4 * most),
            if copies > 1 { " for each of its two poses" } else { "" }
        )))
    }
}

#[derive(Clone)]
pub(super) struct Pages {
    pub buffers: Vec<Buffer>,
    pub length: usize,
    pub bindings: Arc<Bindings>,
}

impl Pages {
    /// For `needed` words, and as many of `spare` as take no further buffer.
    pub fn with_room(gpu: &Gpu, needed: usize, spare: usize) -> Result<Self> {
        gpu.check_pages(needed, 1)?;
        let total = (needed + spare).min(needed.next_multiple_of(gpu.page_words()));
        let page_words = gpu.forced_pages.map_or(gpu.page_words(), |pages| needed.div_ceil(pages as usize));
        let total = if gpu.forced_pages.is_some() { needed } else { total };
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        let page =
            |page: usize| gpu.buffer("ground", 4 * page_words.min(total - page * page_words) as u64, usage);
        let buffers: Vec<_> = (0..total.div_ceil(page_words)).map(page).collect::<Result<_>>()?;
        Ok(Self { buffers, length: total, bindings: Arc::default() })
    }

    /// Uploads `parts` end to end.
    pub fn upload<'a>(gpu: &Gpu, parts: impl Iterator<Item = &'a [u32]> + Clone) -> Result<Self> {
        let total: usize = parts.clone().map(<[u32]>::len).sum();
        let pages = Self::with_room(gpu, total, 0)?;
        let (mut at, mut sent) = (0, 0);
        for piece in parts.flat_map(|part| part.chunks(UPLOAD_WORDS)) {
            gpu.guarded(|| {
                for (Run { buffer, at, .. }, part) in pages.runs(at, piece.len()) {
                    gpu.device.write(buffer, 4 * at as u64, bytemuck::must_cast_slice(&piece[part]));
                }
                at += piece.len();
                if at - sent < UPLOAD_WORDS && at < total {
                    return Ok(());
                }
                sent = at;
                let submission = gpu.device.submit(&[]);
                if CAN_BLOCK { gpu.device.wait(submission.as_ref()) } else { Ok(()) }
            })?;
        }
        Ok(pages)
    }

    /// Where some words from index `first` on lie, and which of them lie there.
    fn runs(&self, first: usize, count: usize) -> impl Iterator<Item = (Run<'_>, Range<usize>)> {
        let page_words = (self.buffers[0].size / 4) as usize;
        (first / page_words..(first + count).div_ceil(page_words)).map(move |page| {
            let (start, end) = (first.max(page * page_words), (first + count).min((page + 1) * page_words));
            let run = Run { buffer: &self.buffers[page], at: start % page_words, words: end - start };
            (run, start - first..end - first)
        })
    }

    /// Sends the runs of new words that `list` gives, together. They hold for all of the next submission.
    pub fn patch<T>(&self, gpu: &Gpu, list: impl FnOnce(&mut dyn FnMut(usize, &[u32])) -> T) -> Result<T> {
        let (mut words, mut runs, mut sent) = (Vec::new(), Vec::new(), Ok(()));
        let listed = list(&mut |first, new| {
            for (first, new) in (first..).step_by(SCATTERED_WORDS).zip(new.chunks(SCATTERED_WORDS)) {
                if words.len() + new.len() > SCATTERED_WORDS {
                    sent = sent.clone().and_then(|()| gpu.scatter(&words, &runs));
                    words.clear();
                    runs.clear();
                }
                words.extend_from_slice(new);
                runs.extend(self.runs(first, new.len()).map(|(run, _)| run));
            }
        });
        sent.and_then(|()| if words.is_empty() { Ok(()) } else { gpu.scatter(&words, &runs) })
            .map(|()| listed)
    }
}
