//! One file for each subcommand.

pub mod bake;
pub mod bench;
pub mod cast;
pub mod clamp;
pub mod completions;
pub mod doctor;
pub mod evaluate;
pub mod follow;
pub mod height;
pub mod info;
pub mod mesh;
pub mod report;
pub mod sphere;
pub mod subdivide;
pub mod verify;
