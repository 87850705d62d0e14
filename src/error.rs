//! The crate's one error type.

use std::fmt;

use crate::report::Report;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the cause and the place.
///
/// A point that misses the ground is not an error: see [`Miss`](crate::Miss).
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    report: Option<Box<Report>>,
}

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

    /// What was compared and what differed, for [`ErrorKind::Verification`].
    pub fn report(&self) -> Option<&Report> {
        self.report.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), report: None }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn verification(report: Report) -> Self {
        let message = format!("verification failed: {report}");
        Self { kind: ErrorKind::Verification, message, report: Some(Box::new(report)) }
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

/// Shows a count as `2,101,250`.
pub(crate) struct Count<T>(pub T);

impl<T: fmt::Display> fmt::Display for Count<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.0.to_string();
        for (position, digit) in digits.char_indices() {
            let starts_group = position > 0 && (digits.len() - position).is_multiple_of(3);
            write!(f, "{}{digit}", if starts_group { "," } else { "" })?;
        }
        Ok(())
    }
}
