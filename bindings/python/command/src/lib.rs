//! The `trueground` command. A source distribution drops a `[lib] path` that leaves its package, so it is a module here.

#[path = "../../../../src/bin/trueground/main.rs"]
mod command;

pub use command::run;
use command::*;
