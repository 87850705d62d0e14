//! Terrain following: cameras that never see through the ground, crowds, cars, boats, aircraft and props.
//!
//! ```
//! use trueground::follow::{Bodies, Camera, Move, Pose};
//! use trueground::{Backend, Heightfield, Terrain};
//!
//! let terrain = Terrain::new(Heightfield::demo(), &Backend::auto())?;
//! let mut cameras = Bodies::new(Camera::new(50.0).with_smoothing(0.0))?;
//! cameras.add(&terrain, &[Pose::above([100.0, 100.0], 0.0)])?;
//!
//! cameras.step(&terrain, &[Move::heading(0.0, 5.0)], 1.0)?;
//! let ground = terrain.height([100.0, 105.0]).get()?;
//! assert_eq!(cameras.poses()[0].position, [100.0, ground + 50.0, 105.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to move | use |
//! | --- | --- |
//! | a [`Camera`], [`Walker`], [`Car`], [`Boat`] or [`Aircraft`] | [`Bodies`] |
//! | a camera behind any of them | [`ChaseCameras`] |
//! | a prop onto the ground | [`Footprint`] |
//!
//! All of it is built on [`Terrain`](crate::Terrain)'s batch queries, so it works on grids and meshes, and gives the
//! same bits on every backend. Angles are in radians and times in seconds. Lengths are the terrain's, and the defaults
//! take them for metres.

mod aircraft;
mod baseline;
mod boat;
mod bodies;
mod camera;
mod car;
mod chase;
mod easing;
mod footprint;
mod limits;
mod pose;
mod riding;
mod search;
mod steering;
mod stride;
mod survey;
#[cfg(any(feature = "glam_0_32", feature = "glam_0_33", feature = "glam_0_34"))]
mod to_glam;
mod trip;
mod walker;

pub use aircraft::Aircraft;
pub use baseline::Baseline;
pub use boat::Boat;
pub use bodies::{Bodies, Model};
pub use camera::Camera;
pub use car::Car;
pub use chase::{Chase, ChaseCameras};
pub use footprint::{Footprint, Seat};
pub use pose::{Pose, Status};
pub use steering::Move;
pub use walker::Walker;
