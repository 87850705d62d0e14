//! One array of words in as many buffers as the device's binding limit makes necessary.

use super::Gpu;
use super::command::{Buffer, Usage};
use super::device::CAN_BLOCK;
use super::paging::Paging;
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
    pub paging: Paging,
    pub buffers: Vec<Buffer>,
    pub length: usize,
}

impl Pages {
    /// Uploads `parts` end to end.
    pub fn upload<'a>(gpu: &Gpu, parts: impl Iterator<Item = &'a [u32]> + Clone) -> Result<Self> {
        let total: usize = parts.clone().map(<[u32]>::len).sum();
        let page_words = gpu.page_words();
        let pages = total.div_ceil(page_words);
        gpu.check_pages(total, 1)?;

        let usage = Usage::STORAGE | Usage::COPY_DST;
        let page =
            |page: usize| gpu.buffer("ground", 4 * page_words.min(total - page * page_words) as u64, usage);
        let buffers: Vec<_> = (0..pages).map(page).collect::<Result<_>>()?;
        let words = if pages == 1 { 0 } else { page_words as u32 };
        let pages = Self { paging: Paging { pages: pages as u32, words }, buffers, length: total };
        let (mut at, mut sent) = (0, 0);
        for piece in parts.flat_map(|part| part.chunks(UPLOAD_WORDS)) {
            gpu.guarded(|| {
                pages.write(gpu, at, piece);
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

    /// Queues new words from index `at` on.
    pub fn write(&self, gpu: &Gpu, mut at: usize, mut words: &[u32]) {
        let page_words = (self.buffers[0].size / 4) as usize;
        while !words.is_empty() {
            let piece;
            (piece, words) = words.split_at(words.len().min(page_words - at % page_words));
            let (buffer, offset) = (&self.buffers[at / page_words], 4 * (at % page_words) as u64);
            gpu.device.write(buffer, offset, bytemuck::must_cast_slice(piece));
            at += piece.len();
        }
    }
}
