//! Where to compute, and how much to check.

use anyhow::Result;
use clap::ValueEnum;
use trueground::{Backend, Verify};

use crate::output::tell;

/// Below this many points or faces, `--backend auto` does not look for a GPU.
const SMALL_JOB: f64 = 100_000.0;

#[derive(clap::Args)]
#[command(next_help_heading = "Computing")]
pub struct ComputeArgs {
    /// Where to compute; all give the same bits
    #[arg(long, default_value = "auto", ignore_case = true)]
    backend: BackendName,
    /// How many results to check against the CPU's bits and the f64 reference
    #[arg(long, default_value = "full", ignore_case = true)]
    verify: VerifyName,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum VerifyName {
    Full,
    Sample,
    Off,
}

impl ComputeArgs {
    /// `auto` does not open a GPU for a job that the CPU finishes before one would be open.
    pub fn open(&self, items: f64) -> Result<Backend> {
        let backend = match self.backend {
            BackendName::Auto if items >= SMALL_JOB => with_drivers(Backend::auto).unwrap_or_else(|why| {
                tell(format_args!("note: the GPU is not used: {why}"));
                Backend::cpu()
            }),
            BackendName::Auto | BackendName::Cpu => Backend::cpu(),
            BackendName::Gpu => with_drivers(Backend::gpu)??,
        };
        if let Some(notice) = backend.notice() {
            tell(format_args!("note: {notice}"));
        }
        Ok(backend.with_verify(match self.verify {
            VerifyName::Full => Verify::Full,
            VerifyName::Sample => Verify::Sample,
            VerifyName::Off => Verify::Off,
        }))
    }
}

/// A driver that runs out of memory while it is loaded crashes, or makes wgpu panic.
fn with_drivers<T>(open: fn() -> T) -> Result<T> {
    trueground::internal::check_memory(1 << 30, "its driver")?;
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let opened = std::panic::catch_unwind(open);
    std::panic::set_hook(hook);
    opened.map_err(|why| {
        anyhow::anyhow!("its driver failed: {}", why.downcast_ref::<String>().map_or("", String::as_str))
    })
}
