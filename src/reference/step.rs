//! One step of a particle, as it is put to the judge.

use glam::DVec3;

use super::plane::Triangle;
use super::{ROUNDING, exact};
use crate::query::{Collision, Particle, Touch};

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub before: Particle,
    pub after: Particle,
    pub touch: Touch,
    pub rule: Collision,
    /// The way that it is said to have taken, from where it was lifted or carried to. This may be empty.
    pub route: &'a [[f32; 3]],
}

impl Step<'_> {
    pub(super) fn ends(&self) -> [DVec3; 2] {
        [self.before.previous, self.before.position].map(exact)
    }

    pub(super) fn radius(&self) -> f64 {
        self.rule.radius.into()
    }

    /// More than any gap that is kept from a triangle, or at which one counts as touched.
    pub(super) fn slack(&self, Triangle(corners): Triangle) -> f64 {
        let ([from, to], [a, b, c]) = (self.ends(), corners);
        let (place, size) = (a.abs().max(b.abs()).max(c.abs()), a.max(b).max(c) - a.min(b).min(c));
        ROUNDING
            * (12.0 * place.length() + 48.0 * size.length() + 192.0 * (from.distance(to) + self.radius()))
            + 1e-11
    }

    /// The same before the triangle is known. The atlas adds what grows with its size.
    pub(super) fn reach(&self) -> f64 {
        self.radius() + 2.0 * self.slack(Triangle([self.ends()[0]; 3]))
    }
}
