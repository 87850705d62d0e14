//! How a position is dropped.

use crate::base::{Error, MAX_MAGNITUDE, Result, flush, is_in_range, is_radius};
use crate::query::Normals;

/// How a position is dropped: onto which floor, and as a point or a sphere. The default is [`Probe::topmost`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    pub(crate) step: Option<f32>,
    pub(crate) radius: f32,
    pub(crate) normals: Normals,
}

impl Probe {
    /// Onto the topmost surface. The position's own y plays no part.
    pub const fn topmost() -> Self {
        Self { step: None, radius: 0.0, normals: Normals::Face }
    }

    /// Onto the highest floor at or below the position's own y plus `step`.
    pub const fn step(step: f32) -> Self {
        Self { step: Some(step), ..Self::topmost() }
    }

    /// Drops a sphere. The height is then that of its centre when it rests on faces, edges or vertices.
    ///
    /// With a step, it rests on whatever it touches up to that limit, or up to one radius above the floor under its
    /// centre if that is higher.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets the normal that a [`Contact`](crate::Contact) holds. A sphere's always points at its centre.
    #[must_use]
    pub const fn with_normals(self, normals: Normals) -> Self {
        Self { normals, ..self }
    }

    /// The probe as the kernels take it.
    pub(crate) fn checked(self) -> Result<Self> {
        match self.step {
            Some(step) if !is_in_range(step) => {
                Err(Error::input(format!("the step is {step:?}; it must be within ±{MAX_MAGNITUDE:e}")))
            }
            _ if !is_radius(self.radius) => Err(Error::input(format!(
                "the radius is {:?}; it must be from 0 to {MAX_MAGNITUDE:e}",
                self.radius
            ))),
            _ => Ok(Self { step: self.step.map(flush), radius: flush(self.radius), ..self }),
        }
    }
}

impl Default for Probe {
    fn default() -> Self {
        Self::topmost()
    }
}
