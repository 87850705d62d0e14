use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::output::Output;

/// Print a script with which a shell completes commands and flags
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  trueground completions fish > ~/.config/fish/completions/trueground.fish"
)]
pub struct Args {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // The generator panics if a write fails, so it does not get the output itself.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Command::command(), "trueground", &mut script);
        let mut out = Output::create(None, &[])?;
        out.write_all(&script)?;
        out.finish()
    }
}
