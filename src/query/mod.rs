//! What is asked and answered.

mod batch;
mod clamp;
mod height;
mod hit;
mod particle;
mod probe;
mod report;
mod request;
mod segment;
mod touch;

pub(crate) use batch::*;
pub use clamp::Clamp;
pub use height::{Height, Miss, Normals};
pub use hit::{Contact, Hit, Impact, NoHit};
pub use particle::{Collision, Particle, PerParticle};
pub(crate) use particle::{NO_WATER, Response};
pub use probe::Probe;
pub use report::{Mismatch, Processor, Report};
pub(crate) use request::*;
pub use segment::Segment;
pub use touch::Touch;
