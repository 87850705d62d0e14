//! Buffers on their way to the host, and the ways to wait for them.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use super::Gpu;
use super::staging::Slot;
use super::turn::Buffer;
use crate::base::{Error, ErrorKind, Result, finish, lock};

pub(super) const CAN_BLOCK: bool = cfg!(not(target_family = "wasm"));

/// How long a download may stay away when the GPU has nothing left to do.
const IDLE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Signal {
    mapped: Option<Result<(), wgpu::BufferAsyncError>>,
    waker: Option<Waker>,
}

pub(super) struct Download {
    buffer: Buffer,
    bytes: u64,
    pub submission: Option<wgpu::SubmissionIndex>,
    signal: Arc<Mutex<Signal>>,
}

impl Download {
    /// Records a copy into the start of a mappable buffer, which is mapped once that has run.
    pub fn record(
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Buffer,
        offset: u64,
        to: &Buffer,
        bytes: u64,
    ) -> Self {
        let signal = Arc::<Mutex<Signal>>::default();
        let shared = Arc::clone(&signal);
        encoder.copy_buffer_to_buffer(from, offset, to, 0, bytes);
        encoder.map_buffer_on_submit(to, wgpu::MapMode::Read, ..bytes, move |result| {
            let waker =
                std::mem::replace(&mut *lock(&shared), Signal { mapped: Some(result), waker: None }).waker;
            waker.into_iter().for_each(Waker::wake);
        });
        Self { buffer: to.clone(), bytes, submission: None, signal }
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
            gpu.guarded(|| gpu.wait_for(self.submission.clone()))?;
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
        let failed = |why: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Gpu, format!("the answers could not be read back: {why}"))
        };
        let mapped = lock(&self.signal).mapped.clone();
        gpu.guarded(|| {
            mapped.ok_or_else(|| failed(&"they have not come"))?.map_err(|why| failed(&why))?;
            let bytes = self.buffer.get_mapped_range(..self.bytes).map_err(|why| failed(&why))?;
            match bytemuck::try_cast_slice(&bytes) {
                Ok(words) => read(words),
                // In a browser they are a copy, of any alignment.
                Err(_) => read(&bytemuck::pod_collect_to_vec(&bytes)),
            }
            drop(bytes);
            self.buffer.unmap();
            Ok(())
        })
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
        let is_lost = self.gpu.guarded(|| self.gpu.poll(wgpu::PollType::Poll)).is_err();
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
                while is_awaited() && gpu.guarded(|| gpu.poll(wgpu::PollType::Poll)).is_ok() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                signals.iter().filter_map(|signal| lock(signal).waker.take()).for_each(Waker::wake);
            });
        }
        is_ready
    }

    /// All the downloads, end to end. This waits for them.
    pub fn words(self) -> Result<Vec<u32>> {
        let mut words = Vec::with_capacity(self.downloads.iter().map(|part| part.bytes as usize / 4).sum());
        for download in &self.downloads {
            finish(download.arrival(&self.gpu))?;
            download.read(&self.gpu, |part| words.extend_from_slice(part))?;
        }
        self.gpu.recycle(self.slots);
        Ok(words)
    }
}
