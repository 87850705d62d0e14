//! What a body is asked to do.

use glam::{DVec2, Vec2};

use super::pose::{Pose, heading};

/// Where a body is to go in one step, seen from above. The ground and the model settle the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    aim: Aim,
    yaw: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Aim {
    Velocity(Vec2),
    Point(Vec2),
}

impl Move {
    /// Faces along `yaw` and advances: each second, x grows by `speed` · sin(yaw) and z by `speed` · cos(yaw).
    pub fn heading(yaw: f32, speed: f32) -> Self {
        Self::velocity(heading(yaw) * speed).facing(yaw)
    }

    /// Moves by `[x, z]` each second, and faces that way.
    pub fn velocity(velocity: impl Into<[f32; 2]>) -> Self {
        Self { aim: Aim::Velocity(velocity.into().into()), yaw: None }
    }

    /// Goes straight to `[x, z]` within the step, and faces that way.
    pub fn to(point: impl Into<[f32; 2]>) -> Self {
        Self { aim: Aim::Point(point.into().into()), yaw: None }
    }

    /// Faces along `yaw` wherever it goes.
    #[must_use]
    pub const fn facing(self, yaw: f32) -> Self {
        Self { yaw: Some(yaw), ..self }
    }

    /// The point and the yaw that are asked for, if they are finite. In f64, no speed and time overflow.
    #[inline]
    pub(super) fn goal(&self, from: &Pose, carry: Vec2, seconds: f32) -> Option<(DVec2, f32)> {
        let start = from.point().as_dvec2() + carry.as_dvec2();
        let (goal, way) = match self.aim {
            Aim::Velocity(velocity) => (start + velocity.as_dvec2() * f64::from(seconds), velocity),
            Aim::Point(point) => (point.as_dvec2(), point - from.point()),
        };
        let has_way = way != Vec2::ZERO && !way.is_nan();
        let yaw = self.yaw.unwrap_or_else(|| if has_way { libm::atan2f(way.x, way.y) } else { from.yaw });
        (goal.is_finite() && yaw.is_finite()).then_some((goal, yaw))
    }
}

impl Default for Move {
    /// Stands still.
    fn default() -> Self {
        Self::velocity([0.0, 0.0])
    }
}
