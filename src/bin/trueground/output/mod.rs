//! Where results go: standard output, or a file that is written whole or not at all.

mod draft;
mod messages;
mod signals;

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use draft::Draft;
pub use draft::clean_up_at_termination;
pub use messages::{print_account, progress, tell, warn};
use same_file::Handle;

use crate::input::{self};
use crate::paths::is_standard_stream;

/// A file appears under its name only when it is finished.
pub struct Output {
    writer: BufWriter<Target>,
    name: String,
}

enum Target {
    Standard(io::Stdout),
    /// A pipe or a device, which cannot be replaced.
    Stream(File),
    File(Draft),
}

impl Output {
    /// Standard output if there is no `path`. Refuses whatever is read with `inputs`, or is already being written.
    pub fn create(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let path = path.filter(|path| !is_standard_stream(path));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let target = Target::open(path, inputs).context(name.clone())?;
        Ok(Self { writer: BufWriter::with_capacity(1 << 18, target), name })
    }

    /// For a file that describes the others that it is finished with, and must never lie beside other versions of them.
    pub fn describing_the_rest(mut self) -> Self {
        if let Target::File(draft) = self.writer.get_mut() {
            draft.describes_the_rest = true;
        }
        self
    }

    /// Whether a progress bar would tear the lines.
    pub fn is_terminal(&self) -> bool {
        matches!(self.writer.get_ref(), Target::Standard(stdout) if stdout.is_terminal())
    }

    /// Replaces the first bytes, for a header that counts what follows it.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        self.flush()?;
        let Target::File(Draft { file, .. }) = self.writer.get_mut() else {
            bail!("{}: this format needs a file", self.name)
        };
        file.rewind().and_then(|()| file.write_all(bytes)).context(self.name.clone())
    }

    pub fn finish(self) -> Result<()> {
        Self::finish_together([self])
    }

    /// No file is replaced until all of them are safe on the disk. Then they appear in this order.
    pub fn finish_together(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut drafts = Vec::new();
        for Self { writer, name } in outputs {
            let flushed = writer.into_inner().map_err(|failure| failure.into_error());
            match flushed.and_then(|mut target| target.flush().map(|()| target)) {
                Ok(Target::File(draft)) => drafts.push(draft.synced().context(name)?),
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error).context(name),
                _ => {}
            }
        }
        draft::publish(drafts)
    }

    #[cold]
    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.name))
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}

impl Target {
    fn open(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let is_regular = |handle: &Handle| handle.as_file().metadata().is_ok_and(|file| file.is_file());
        let existing = path.map_or_else(|| Handle::stdout().ok().filter(is_regular), input::regular_file);
        if existing.is_some_and(|file| input::reads(inputs, &file)) {
            bail!("this is also an input; write to another file");
        }
        let Some(path) = path else { return Ok(Self::Standard(io::stdout())) };
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|place| path.starts_with(place));
        // A folder gives the right error here.
        if is_descriptor || fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return Ok(Self::Stream(File::options().append(true).open(path).context("cannot be written")?));
        }
        Draft::new(path).map(Self::File)
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(stdout) => stdout,
            Self::Stream(file) | Self::File(Draft { file, .. }) => file,
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// The reader, such as `head`, has all that it wanted.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Text for an SVG. XML has no way to write most control characters.
pub fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
