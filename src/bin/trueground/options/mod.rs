//! The flags that several commands share.

mod compute;
mod dialect;
mod probe;
mod terrain;
mod values;

pub use compute::ComputeArgs;
pub use dialect::DialectArgs;
pub use probe::ProbeArgs;
pub use terrain::{Loaded, TerrainArgs};
pub use values::{count, diagonals, engine, finite, radius, size, spacing};
