//! A browser cannot block, so whatever waits for a GPU is `async`. Natively it blocks instead, and so is ready at its
//! first poll.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::base::{Error, ErrorKind, Result};

/// The result of work that does not have to wait for anything outside itself.
pub(crate) fn finish<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => {
            Err(Error::new(ErrorKind::Gpu, "a browser cannot wait for the GPU; use a call that is awaited"))
        }
    }
}
