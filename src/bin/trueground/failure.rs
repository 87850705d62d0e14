//! What the command says when it fails, and how it exits.

use std::fmt;

use trueground::ErrorKind;

use crate::usage::Usage;

/// Not every backend gave the right bits.
#[derive(Debug)]
pub struct Disagreement(pub String);

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "verification failed: {}", self.0)
    }
}

impl std::error::Error for Disagreement {}

/// The places and the cause. The library's message has its own source in it already.
pub fn message(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        if let Some(error) = cause.downcast_ref::<trueground::Error>() {
            parts.push(error.clone().with_option_names(flag).to_string());
            break;
        }
        parts.push(cause.to_string());
    }
    parts.join(": ")
}

/// The flag that sets one of the library's options.
fn flag(option: &str) -> String {
    match (option, option.strip_prefix("dialect.")) {
        // A command may read a grid and a table of points, so each has flags of its own.
        (_, Some(part)) => format!("--grid-{part}"),
        ("xyz", _) => "--three-columns xyz or heights".into(),
        ("with_spacing", _) => "--out-spacing".into(),
        ("with_size", _) => "--out-size".into(),
        ("with_range", _) => "--out-range".into(),
        ("with_tiles", _) => "--tile".into(),
        ("with_bounds", _) => "--bounds".into(),
        _ => format!("--{}", option.replace('_', "-")),
    }
}

pub fn exit_code(error: &anyhow::Error) -> u8 {
    match error.downcast_ref::<trueground::Error>().map(trueground::Error::kind) {
        Some(ErrorKind::Verification) => 3,
        Some(ErrorKind::Options) => 2,
        _ if error.is::<Disagreement>() => 3,
        _ if error.is::<Usage>() => 2,
        _ => 1,
    }
}
