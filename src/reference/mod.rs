//! Slow, obvious answers in f64, against which the fast paths are checked.
//!
//! Nothing here shares arithmetic or lookup with the kernels. A height comes from the emitted triangle that
//! covers the point, found by signed areas, and from the equation of its plane.

mod grid;
mod limit;
mod plane;
mod subdivision;

pub use grid::height;
pub(crate) use grid::judge;
pub(crate) use limit::Limit;
pub use plane::plane_height;
pub(crate) use subdivision::Mesh;

/// The relative error of one rounding to f32.
const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;

/// How far a result lies from the reference, and how far it may.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deviation {
    pub error: f64,
    pub bound: f64,
}

impl Deviation {
    pub fn is_within_bound(self) -> bool {
        self.error <= self.bound
    }

    pub fn share_of_bound(self) -> f64 {
        if self.error == 0.0 { 0.0 } else { self.error / self.bound }
    }
}
