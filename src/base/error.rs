//! The crate's one error type.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the cause and the place.
///
/// Those words include the message of its [`source`](std::error::Error::source), where it has one.
///
/// A point that misses the ground is not an error: see [`Miss`](crate::Miss).
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: Vec<Piece>,
    detail: Option<Arc<dyn Detail>>,
    source: Option<Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>>,
}

/// Some words of a message. If they stand for an option, a program that has its own name for that can replace them.
#[derive(Clone)]
struct Piece {
    text: String,
    option: Option<String>,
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
    /// Options contradict each other, or the name of the file to be written.
    Options,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Gives the options that the message names your program's own names, such as its flags.
    ///
    /// `rename` gets each as a field or a method is called here: `size`, `dialect.skip`, `with_tiles`.
    ///
    /// ```
    /// # #[cfg(feature = "io")] {
    /// let error = trueground::io::parse_heightfield(&[0; 12], "map.r16", &Default::default()).unwrap_err();
    /// assert!(error.to_string().ends_with("give `size` WxH or `sample_type`"));
    /// assert!(error.with_option_names(str::to_uppercase).to_string().ends_with("give SIZE WxH or SAMPLE_TYPE"));
    /// # }
    /// ```
    #[must_use]
    pub fn with_option_names(mut self, rename: impl Fn(&str) -> String) -> Self {
        for Piece { text, option } in &mut self.message {
            option.iter().for_each(|option| *text = rename(option));
        }
        self
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: Vec::new(), detail: None, source: None }.then(message)
    }

    /// Goes on with the message.
    pub(crate) fn then(mut self, text: impl Into<String>) -> Self {
        self.message.push(Piece { text: text.into(), option: None });
        self
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(AssertUnwindSafe(Box::new(source)))), ..self }
    }

    pub(crate) fn with_detail(self, detail: impl Detail) -> Self {
        Self { detail: Some(Arc::new(detail)), ..self }
    }

    pub(crate) fn detail<T: Detail>(&self) -> Option<&T> {
        (self.detail.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Puts a file, a line or a device in front of the message.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.message.insert(0, Piece { text: format!("{place}: "), option: None });
        self
    }
}

#[cfg(feature = "io")]
impl Error {
    /// Goes on with the name of an option.
    pub(crate) fn option(self, name: &str) -> Self {
        self.choice(name, format!("`{name}`"))
    }

    /// Goes on with some words, for which a program may have an option.
    pub(crate) fn choice(mut self, name: &str, text: impl Into<String>) -> Self {
        self.message.push(Piece { text: text.into(), option: Some(name.into()) });
        self
    }

    /// Puts the name of an option in front of the message.
    pub(crate) fn at_option(mut self, name: &str) -> Self {
        self.message.splice(..0, Self::input("").option(name).then(": ").message);
        self
    }

    /// Says that the options that it names are parts of another.
    pub(crate) fn within(mut self, outer: &str) -> Self {
        for Piece { text, option } in &mut self.message {
            option
                .iter_mut()
                .for_each(|name| (*text, *name) = (format!("`{outer}.{name}`"), format!("{outer}.{name}")));
        }
        self
    }

    /// Says what is wrong with a file, and then what the library that read it says.
    pub(crate) fn because(what: &str, why: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::input(format!("{what}: {why}")).with_source(why)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.iter().try_for_each(|piece| f.write_str(&piece.text))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind)
            .field("message", &self.to_string())
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.source.as_ref()?.0)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string()).with_source(error)
    }
}
