//! The flags that several commands share.

mod cage;
mod compute;
mod dialect;
mod displace;
mod probe;
mod terrain;
mod values;

pub use cage::RuleArgs;
pub use compute::ComputeArgs;
pub use dialect::DialectArgs;
pub use displace::{DisplaceArgs, displaced};
pub use probe::ProbeArgs;
pub use terrain::{Loaded, TerrainArgs};
pub use values::{count, diagonals, engine, finite, radius, size, spacing, tolerance};
