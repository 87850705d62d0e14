//! What a shader is given, on our device or the user's: its text, its ground and the cases of its self-test.

pub(crate) mod awkward;
pub(crate) mod decimal;
mod kind;
pub(crate) mod limit;
mod mirror;
mod packed;
pub(crate) mod text;
mod traits;

pub(crate) use kind::Kind;
pub(crate) use mirror::Mirror;
pub(crate) use packed::{MOTION_AT, Packed, SECOND_GROUND_AT, SELF_TEST_AT};
pub(crate) use traits::Traits;

/// Enough for any ordinary query, and too few for one to trip a driver's watchdog.
pub(crate) const MOST_STEPS: u32 = 1 << 14;
