//! What is asked and answered.

mod axes;
mod batch;
mod clamp;
mod column;
mod height;
mod hit;
mod job;
mod particle;
pub(crate) mod place;
mod probe;
mod question;
mod report;
mod segment;
mod touch;
pub(crate) mod view;

pub use axes::Up;
pub(crate) use axes::{Map, Turn};
pub(crate) use batch::{Copies, Query};
pub use clamp::Clamp;
pub(crate) use column::Column;
pub use height::{Height, Miss, Normals};
pub use hit::{Contact, Hit, Impact, NoHit};
pub use job::Job;
pub use particle::{Collision, Particle, PerParticle};
pub(crate) use particle::{NO_WATER, Response};
pub use probe::Probe;
pub(crate) use question::{Question, Search};
pub use report::{Mismatch, Processor, Report};
pub use segment::Segment;
pub use touch::Touch;
