//! Buffers on their way to the host, and the ways to wait for them.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use super::Gpu;
use super::command::{Buffer, Command, Slice, Submission, Usage};
use super::device::CAN_BLOCK;
use super::pool::Slot;
use crate::base::{Error, ErrorKind, Result, finish, lock};
use crate::cpu::Cpu;

/// Read-backs of whole buffers go through ones of at most this size.
pub(super) const DOWNLOAD_BYTES: u64 = 64 << 20;

/// The fewest words that are worth copying on another thread.
pub(super) const COPIED_WORDS: usize = 1 << 16;

/// Where the words start in a mailbox, after its stamp.
const WORDS_AT: u64 = 64;

/// How long a download may stay away when the GPU has nothing left to do.
const IDLE_PATIENCE: Duration = Duration::from_secs(5);

/// A buffer that the host can read. It maps even if the submission that was to fill it has been dropped, so each
/// submission also copies a new stamp into it.
pub(super) struct Mailbox {
    buffer: Buffer,
    stamp: u16,
}

impl Mailbox {
    pub fn new(gpu: &Gpu, bytes: u64) -> Result<Self> {
        Ok(Self {
            buffer: gpu.buffer("download", WORDS_AT + bytes, Usage::MAP_READ | Usage::COPY_DST)?,
            stamp: 0,
        })
    }

    /// Records a copy into it, after which it is mapped.
    pub fn record(&mut self, gpu: &Gpu, commands: &mut Vec<Command>, from: Slice) -> Result<Download> {
        self.stamp = self.stamp % u16::MAX + 1;
        let to = self.buffer.slice(0..WORDS_AT + from.bytes.end - from.bytes.start);
        let download = Download { to, stamp: self.stamp, submission: None, signal: Arc::default() };
        let (late, signal) = (gpu.late.clone(), Arc::clone(&download.signal));
        let arrive = move |mapped| {
            let signal = Arc::clone(&signal);
            late.after_verdicts(move || {
                let before =
                    std::mem::replace(&mut *lock(&signal), Signal { mapped: Some(mapped), waker: None });
                before.waker.into_iter().for_each(Waker::wake);
            });
        };
        commands.extend([
            Command::Copy { from, to: self.buffer.clone(), at: WORDS_AT },
            Command::Copy { from: gpu.number(self.stamp)?, to: self.buffer.clone(), at: 0 },
            Command::Map(download.to.clone(), Arc::new(arrive)),
        ]);
        Ok(download)
    }

    /// Submits the commands, and then a copy into it.
    pub fn fetch(&mut self, gpu: &Gpu, mut commands: Vec<Command>, from: Slice) -> Result<Download> {
        let download = self.record(gpu, &mut commands, from)?;
        Ok(Download { submission: gpu.guarded(|| Ok(gpu.device.submit(&commands)))?, ..download })
    }
}

pub(super) struct Download {
    to: Slice,
    stamp: u16,
    submission: Option<Submission>,
    signal: Arc<Mutex<Signal>>,
}

#[derive(Default)]
struct Signal {
    mapped: Option<Result<(), String>>,
    waker: Option<Waker>,
}

impl Download {
    fn words(&self) -> usize {
        (self.to.bytes.end - WORDS_AT) as usize / 4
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
            let (stamp, bytes) = bytes.split_at(WORDS_AT as usize);
            let Some(read) = read.take_if(|_| stamp[..4] == u32::from(self.stamp).to_le_bytes()) else {
                return;
            };
            match bytemuck::try_cast_slice(bytes) {
                Ok(words) => read(words),
                // In a browser they are a copy, of any alignment.
                Err(_) => read(&bytemuck::pod_collect_to_vec(bytes)),
            }
        };
        let failed = |why| Error::new(ErrorKind::Gpu, format!("the answers could not be read back: {why}"));
        gpu.guarded(|| {
            let mapped = mapped.unwrap_or_else(|| Err("they have not come".into()));
            mapped.and_then(|()| gpu.device.read(&self.to, &mut as_words)).map_err(failed)
        })?;
        read.map_or(Ok(()), |_| Err(failed("the GPU refused the submission that was to make them".into())))
    }
}

/// Reads whole buffers back, through one that it keeps.
#[derive(Default)]
pub(crate) struct Reader(Option<Mailbox>);

impl Reader {
    /// Fills `to` from the start of a buffer.
    pub async fn read(&mut self, gpu: &Gpu, from: &Buffer, to: &mut [u8]) -> Result<()> {
        let size = (to.len() as u64).clamp(4, DOWNLOAD_BYTES);
        let mut through = match self.0.take() {
            Some(through) if through.buffer.size >= WORDS_AT + size => through,
            _ => Mailbox::new(gpu, size)?,
        };
        for (offset, to) in (0..).step_by(size as usize).zip(to.chunks_mut(size as usize)) {
            let download = through.fetch(gpu, Vec::new(), from.slice(offset..offset + to.len() as u64))?;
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
    cpu: Cpu,
    downloads: Vec<Download>,
    /// The staging buffers that they use, which go back to the pool once they are read.
    slots: Vec<Slot>,
    /// Dropping this ends the thread that polls the device for a task.
    watched: Option<Arc<()>>,
}

impl Flight {
    pub(super) fn new(gpu: &Arc<Gpu>, cpu: Cpu, downloads: Vec<Download>, slots: Vec<Slot>) -> Self {
        Self { gpu: Arc::clone(gpu), cpu: gpu.copiers(cpu), downloads, slots, watched: None }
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
        let mut words = vec![0; self.downloads.iter().map(Download::words).sum()];
        let mut rest = &mut words[..];
        for download in &self.downloads {
            let to;
            (to, rest) = rest.split_at_mut(download.words());
            self.gpu.late.check().and_then(|()| finish(download.arrival(&self.gpu)))?;
            download.read(&self.gpu, |from| {
                self.cpu.for_each((to, from), COPIED_WORDS, |(to, from)| to.copy_from_slice(from));
            })?;
        }
        self.gpu.pool.give_back(self.slots);
        Ok(words)
    }
}
