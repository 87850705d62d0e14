//! The crate's one error type.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the cause and the place.
///
/// A point that misses the ground is not an error: see [`Miss`](crate::Miss).
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    detail: Option<Arc<dyn Detail>>,
}

/// What a higher layer attaches to an error, such as the report of a verification.
pub(crate) trait Detail: Any + fmt::Debug + Send + Sync + UnwindSafe + RefUnwindSafe {}

/// The class of an [`Error`], for callers that react to some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or a file's content is wrong.
    Input,
    /// The job is valid, but larger than a stated limit.
    TooLarge,
    /// The operating system could not read a file.
    Io,
    /// There is no GPU adapter that runs compute shaders.
    NoAdapter,
    /// The GPU device is gone. Open a new [`Backend`](crate::Backend) to go on.
    DeviceLost,
    /// The host or the GPU ran out of memory.
    OutOfMemory,
    /// The GPU or its driver failed in another way.
    Gpu,
    /// A result differs from the CPU's bits or from the f64 reference: see [`Error::report`].
    Verification,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), detail: None }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn with_detail(self, detail: impl Detail) -> Self {
        Self { detail: Some(Arc::new(detail)), ..self }
    }

    pub(crate) fn detail<T: Detail>(&self) -> Option<&T> {
        (self.detail.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Puts a file, a line or a device in front of the message.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}
