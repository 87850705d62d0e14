//! Buffers on their way to the host, and the ways to wait for them.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use super::Gpu;
use super::command::{Buffer, Command, Signal, Slice, Submission, Usage};
use super::device::CAN_BLOCK;
use super::pool::Slot;
use crate::base::{Error, ErrorKind, Result, finish, lock};

/// Read-backs of whole buffers go through one of at most this size.
const DOWNLOAD_BYTES: u64 = 64 << 20;

/// How long a download may stay away when the GPU has nothing left to do.
const IDLE_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Download {
    to: Slice,
    pub submission: Option<Submission>,
    signal: Arc<Mutex<Signal>>,
}

impl Download {
    /// Records a copy into the start of a mappable buffer, which is mapped once that has run.
    pub fn record(commands: &mut Vec<Command>, from: Slice, to: &Buffer) -> Self {
        let (to, signal) = (to.slice(0..from.bytes.end - from.bytes.start), Arc::<Mutex<Signal>>::default());
        commands.push(Command::Copy { from, to: to.buffer.clone(), at: 0 });
        commands.push(Command::Map(to.clone(), Arc::clone(&signal)));
        Self { to, submission: None, signal }
    }

    fn has_arrived(&self, waker: Option<&Waker>) -> bool {
        let mut signal = lock(&self.signal);
        signal.waker = waker.cloned().or(signal.waker.take());
        signal.mapped.is_some()
    }

    pub async fn arrival(&self, gpu: &Gpu) -> Result<()> {
        if !CAN_BLOCK {
            let arrived = |context: &mut Context| {
                if self.has_arrived(Some(context.waker())) { Poll::Ready(Ok(())) } else { Poll::Pending }
            };
            return std::future::poll_fn(arrived).await;
        }
        // Another thread's poll may be the one that runs the callback, a moment after ours returns.
        let mut idle_since = None;
        while !self.has_arrived(None) {
            gpu.guarded(|| gpu.device.wait(self.submission.as_ref()))?;
            match idle_since {
                None => idle_since = Some(Instant::now()),
                Some(since) if since.elapsed() < IDLE_PATIENCE => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                Some(_) => {
                    return Err(Error::input(
                        "the answers have not come; submit their encoder before waiting",
                    ));
                }
            }
        }
        Ok(())
    }

    /// After its arrival.
    pub fn read(&self, gpu: &Gpu, read: impl FnOnce(&[u32])) -> Result<()> {
        let (mapped, mut read) = (lock(&self.signal).mapped.clone(), Some(read));
        let mut as_words = |bytes: &[u8]| {
            let Some(read) = read.take() else { return };
            match bytemuck::try_cast_slice(bytes) {
                Ok(words) => read(words),
                // In a browser they are a copy, of any alignment.
                Err(_) => read(&bytemuck::pod_collect_to_vec(bytes)),
            }
        };
        gpu.guarded(|| {
            let mapped = mapped.unwrap_or_else(|| Err("they have not come".into()));
            mapped.and_then(|()| gpu.device.read(&self.to, &mut as_words)).map_err(|why| {
                Error::new(ErrorKind::Gpu, format!("the answers could not be read back: {why}"))
            })
        })
    }
}

/// Reads whole buffers back, through one that it keeps.
#[derive(Default)]
pub(crate) struct Reader(Option<Buffer>);

impl Reader {
    /// Fills `to` from the start of a buffer.
    pub async fn read(&mut self, gpu: &Gpu, from: &Buffer, to: &mut [u8]) -> Result<()> {
        let size = (to.len() as u64).clamp(4, DOWNLOAD_BYTES);
        let through = match self.0.take() {
            Some(through) if through.size >= size => through,
            _ => gpu.buffer("download", size, Usage::MAP_READ | Usage::COPY_DST)?,
        };
        for (offset, to) in (0..).step_by(size as usize).zip(to.chunks_mut(size as usize)) {
            let mut commands = Vec::new();
            let mut download =
                Download::record(&mut commands, from.slice(offset..offset + to.len() as u64), &through);
            download.submission = gpu.guarded(|| Ok(gpu.device.submit(&commands)))?;
            download.arrival(gpu).await?;
            download.read(gpu, |words| to.copy_from_slice(bytemuck::must_cast_slice(words)))?;
        }
        self.0 = Some(through);
        Ok(())
    }
}

/// Downloads that nobody waits for yet.
pub(crate) struct Flight {
    gpu: Arc<Gpu>,
    downloads: Vec<Download>,
    /// The staging buffers that they use, which go back to the pool once they are read.
    slots: Vec<Slot>,
    /// Dropping this ends the thread that polls the device for a task.
    watched: Option<Arc<()>>,
}

impl Flight {
    pub(super) fn new(gpu: &Arc<Gpu>, downloads: Vec<Download>, slots: Vec<Slot>) -> Self {
        Self { gpu: Arc::clone(gpu), downloads, slots, watched: None }
    }

    /// Whether [`words`](Self::words) would return at once. If not, the waker is woken when that changes.
    pub fn is_ready(&mut self, waker: Option<&Waker>) -> bool {
        let is_lost = self.gpu.guarded(|| self.gpu.device.poll()).is_err();
        let is_ready = is_lost || self.downloads.iter().all(|download| download.has_arrived(waker));
        if !is_ready && CAN_BLOCK && waker.is_some() && self.watched.is_none() {
            // Natively nothing calls back unless the device is polled.
            let (gpu, watched) = (Arc::clone(&self.gpu), Arc::downgrade(self.watched.insert(Arc::new(()))));
            let signals: Vec<_> =
                self.downloads.iter().map(|download| Arc::clone(&download.signal)).collect();
            std::thread::spawn(move || {
                let is_awaited = || {
                    watched.strong_count() > 0 && signals.iter().any(|signal| lock(signal).mapped.is_none())
                };
                // A wait would keep OpenGL's turn from the frame's own calls.
                while is_awaited() && gpu.guarded(|| gpu.device.poll()).is_ok() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                signals.iter().filter_map(|signal| lock(signal).waker.take()).for_each(Waker::wake);
            });
        }
        is_ready
    }

    /// All the downloads, end to end. This waits for them.
    pub fn words(self) -> Result<Vec<u32>> {
        let mut words =
            Vec::with_capacity(self.downloads.iter().map(|part| part.to.bytes.end as usize / 4).sum());
        for download in &self.downloads {
            finish(download.arrival(&self.gpu))?;
            download.read(&self.gpu, |part| words.extend_from_slice(part))?;
        }
        self.gpu.pool.give_back(self.slots);
        Ok(words)
    }
}
