//! A fixed workload, whose results hash to the same number on every machine and backend.
//!
//! It covers heights, normals, contacts, spheres, segments, rays, collisions on still and moving ground, subdivision,
//! bakes and followers, on grids and meshes. Run it on a player's machine, and a lockstep game knows that it can trust
//! the bits there.
//!
//! ```
//! use trueground::{Backend, workload};
//!
//! assert_eq!(workload::run(&Backend::cpu())?.hash, workload::HASH);
//! # Ok::<(), trueground::Error>(())
//! ```

mod clients;
mod outcome;
mod queries;
pub(crate) mod town;

pub use outcome::Outcome;

use crate::base::{Random, Result};
use crate::query::Report;
use crate::terrain::Backend;

/// The hash of a backend that is right. It changes only with [`NUMERICS_VERSION`](crate::NUMERICS_VERSION).
pub const HASH: u64 = 0x2e3f_341d_ad06_18e0;

/// Runs the workload. A result that fails verification is counted in the report, and is not an error.
///
/// # Errors
/// The GPU fails.
pub fn run(backend: &Backend) -> Result<Outcome> {
    let (mut outcome, mut random) =
        (Outcome { hash: 0xcbf2_9ce4_8422_2325, report: Report::default() }, Random(1));
    queries::run(backend, &mut random, &mut outcome)?;
    clients::run(backend, &mut random, &mut outcome)?;
    Ok(outcome)
}
