//! The example of `Heightfield::to_parry`.
//!
#![doc = include_str!("../../src/ground/to_parry.md")]
