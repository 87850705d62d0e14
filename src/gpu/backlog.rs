//! Work that nobody waits for, such as edits. Its memory is held until it has run, so the GPU may not fall far behind.

use super::Gpu;
use super::command::{Buffer, Command, Submission, Usage};
use super::device::CAN_BLOCK;
use crate::base::{Result, lock};

/// At most two such spans are under way.
const SPAN_BYTES: usize = 32 << 20;

/// About what a driver holds for a submission, besides its input.
const SUBMISSION_BYTES: usize = 64 << 10;

/// The most words that one [`Gpu::scatter`] takes.
pub(super) const SCATTERED_WORDS: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Backlog {
    bytes: usize,
    end_of_last_span: Option<Submission>,
    scratch: Option<Buffer>,
}

/// Where some words go.
pub(super) struct Run<'a> {
    pub buffer: &'a Buffer,
    pub at: usize,
    pub words: usize,
}

impl Gpu {
    /// Fills the start of a buffer, and submits the commands.
    pub(super) fn post(&self, input: Option<(&Buffer, &[u8])>, commands: &[Command]) -> Result<()> {
        self.guarded(|| self.post_in(&mut lock(&self.backlog), input, commands))
    }

    /// Sends words in one piece, and has the GPU copy each run of them to its place.
    pub(super) fn scatter(&self, words: &[u32], runs: &[Run]) -> Result<()> {
        let kept = lock(&self.backlog).scratch.clone();
        let usage = Usage::COPY_SRC | Usage::COPY_DST;
        let scratch = kept.map_or_else(|| self.buffer("edits", 4 * SCATTERED_WORDS as u64, usage), Ok)?;
        let mut end = 0;
        let copy = |&Run { buffer, at, words }: &Run| {
            let start = end;
            end += 4 * words as u64;
            Command::Copy { from: scratch.slice(start..end), to: buffer.clone(), at: 4 * at as u64 }
        };
        self.post(
            Some((&scratch, bytemuck::must_cast_slice(words))),
            &Vec::from_iter(runs.iter().map(copy)),
        )?;
        let unused = lock(&self.backlog).scratch.replace(scratch);
        // After the lock, since a drop may wait for OpenGL's turn.
        drop(unused);
        Ok(())
    }

    /// The lock keeps another thread's input from coming between this one's and its commands.
    fn post_in(
        &self,
        backlog: &mut Backlog,
        input: Option<(&Buffer, &[u8])>,
        commands: &[Command],
    ) -> Result<()> {
        if let Some((buffer, bytes)) = input {
            self.device.write(buffer, 0, bytes);
            backlog.bytes += bytes.len();
        }
        let submission = self.device.submit(commands);
        backlog.bytes += SUBMISSION_BYTES;
        if backlog.bytes < SPAN_BYTES {
            return Ok(());
        }
        backlog.bytes = 0;
        match std::mem::replace(&mut backlog.end_of_last_span, submission) {
            Some(earlier) if CAN_BLOCK => self.device.wait(Some(&earlier)),
            _ => Ok(()),
        }
    }
}
