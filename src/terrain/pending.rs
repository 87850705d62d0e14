//! Answers that are on their way.

use std::pin::Pin;
use std::task::{Context, Poll};

use bytemuck::Pod;

use crate::base::{Error, Result};
use crate::gpu::Flight;

/// Answers that a GPU is still working on. Ask [`is_ready`](Self::is_ready) each frame, `.await` it, or
/// [`wait`](Self::wait).
#[must_use = "the answers are lost unless they are taken"]
pub struct Pending<T> {
    flight: Option<Flight>,
    /// Makes the answers from the words that come back.
    finish: Option<Finish<T>>,
}

type Finish<T> = Box<dyn FnOnce(Vec<u32>) -> Result<Vec<T>> + Send + Sync>;

impl<T: Pod + Send + Sync> Pending<T> {
    pub(crate) fn ready(answers: Vec<T>) -> Self {
        Self { flight: None, finish: Some(Box::new(|_| Ok(answers))) }
    }

    pub(crate) fn new(
        flight: Flight,
        finish: impl FnOnce(Vec<u32>) -> Result<Vec<T>> + Send + Sync + 'static,
    ) -> Self {
        Self { flight: Some(flight), finish: Some(Box::new(finish)) }
    }

    /// Whether [`wait`](Self::wait) would return at once. This polls the device, and never blocks.
    pub fn is_ready(&mut self) -> bool {
        self.flight.as_mut().is_none_or(|flight| flight.is_ready(None))
    }

    /// Blocks until the answers are there.
    ///
    /// # Errors
    /// The GPU fails, verification does, or the work was never submitted. In a browser, they are not there yet.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.take()
    }

    fn take(&mut self) -> Result<Vec<T>> {
        let finish = self.finish.take().ok_or_else(|| Error::input("the answers have been taken already"))?;
        finish(self.flight.take().map_or(Ok(Vec::new()), Flight::words)?)
    }
}

impl<T: Pod + Send + Sync> Future for Pending<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let is_ready = self.flight.as_mut().is_none_or(|flight| flight.is_ready(Some(context.waker())));
        if is_ready { Poll::Ready(self.take()) } else { Poll::Pending }
    }
}

impl<T> std::fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}
