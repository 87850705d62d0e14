//! One array of words in as many buffers as the device's binding limit makes necessary.

use std::fmt::Write;

use super::Gpu;
use super::download::CAN_BLOCK;
use super::turn::Buffer;
use crate::base::{Count, Error, Result};

/// Storage buffers that a pass needs for its parameters, queries and answers.
const RESERVED_BINDINGS: u32 = 3;

/// About how much is handed to the queue between waits, which bounds its staging memory.
const UPLOAD_WORDS: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Paging {
    pub pages: u32,
    /// Of a full page; 0 when there is just one, so that all small grounds share a pipeline.
    pub words: u32,
}

impl Paging {
    /// The WGSL that binds the pages in group 1 and defines `tg_ground`, and `tg_store` if they are to be written.
    /// The pages of a last pose follow, and are read while `tg_reads_last_pose` is set.
    pub fn accessors(self, is_written: bool, last_pose: Option<Self>) -> String {
        let (mut text, mut choice) = (String::new(), "");
        if let Some(last_pose) = last_pose {
            text = last_pose.bound("last_pose_word", self.pages, false);
            choice = "    if tg_reads_last_pose { return last_pose_word(index); }\n";
        }
        text += &self.bound("ground_word", 0, is_written);
        text + &format!("fn tg_ground(index: u32) -> u32 {{\n{choice}    return ground_word(index);\n}}\n")
    }

    fn bound(self, reader: &str, first_binding: u32, is_written: bool) -> String {
        let access = if is_written { "read_write" } else { "read" };
        let (mut text, mut loads, mut stores) = (String::new(), String::new(), String::new());
        for page in (0..self.pages).rev() {
            let (start, binding) = (page * self.words, first_binding + page);
            _ = writeln!(
                text,
                "@group(1) @binding({binding}) var<storage, {access}> page{binding}: array<u32>;"
            );
            if page > 0 {
                let word = format!("page{binding}[index - {start}u]");
                _ = writeln!(loads, "    if index >= {start}u {{ return {word}; }}");
                _ = writeln!(stores, "    if index >= {start}u {{ {word} = word; return; }}");
            }
        }
        _ = writeln!(
            text,
            "fn {reader}(index: u32) -> u32 {{\n{loads}    return page{first_binding}[index];\n}}"
        );
        if is_written {
            _ = writeln!(text, "fn tg_store(index: u32, word: u32) {{\n{stores}    page0[index] = word;\n}}");
        }
        text
    }
}

impl Gpu {
    fn page_words(&self) -> usize {
        (self.max_binding() / 4).min(1 << 29) as usize
    }

    /// Whether a shader can bind this many copies of some words.
    pub(super) fn check_pages(&self, words: usize, copies: usize) -> Result<()> {
        let pages =
            self.limits.max_storage_buffers_per_shader_stage.saturating_sub(RESERVED_BINDINGS) as usize;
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

        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        let page =
            |page: usize| gpu.buffer("ground", 4 * page_words.min(total - page * page_words) as u64, usage);
        let buffers: Vec<_> = gpu.guarded(|| Ok((0..pages).map(page).collect()))?;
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
                let submission = gpu.queue.submit([]);
                if CAN_BLOCK { gpu.wait_for(submission) } else { Ok(()) }
            })?;
        }
        Ok(pages)
    }

    /// Queues new words from index `at` on.
    pub fn write(&self, gpu: &Gpu, mut at: usize, mut words: &[u32]) {
        let page_words = (self.buffers[0].size() / 4) as usize;
        while !words.is_empty() {
            let piece;
            (piece, words) = words.split_at(words.len().min(page_words - at % page_words));
            let (buffer, offset) = (&self.buffers[at / page_words], 4 * (at % page_words) as u64);
            gpu.queue.write_buffer(buffer, offset, bytemuck::must_cast_slice(piece));
            at += piece.len();
        }
    }
}
