//! A first-person camera.

use glam::{Vec2, Vec3};

use super::easing::trail;
use super::limits::{NOT_NEGATIVE, POSITIVE, check, skin};
use super::pose::{Pose, raised};
use super::riding::Collider;
use super::stride::{Rules, Stride};
use super::survey::{SQUEEZES, Survey, Sweep};
use crate::Result;

/// A first-person camera. Its position is the eye, and it looks level.
///
/// The eye follows the ground at its height, smoothed. Only then is it lifted to its clearance, and until a sphere
/// around its near plane is free. That sphere stays free all along the way, so the camera rides over whatever is lower
/// than its eye. Walls and low ceilings turn it aside.
///
/// At a miss it slides along the edge of the map or the hole, or stops there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    eye_height: f32,
    clearance: f32,
    near_radius: f32,
    smoothing: f32,
}

impl Camera {
    /// A camera with its eye this far above the ground.
    pub const fn new(eye_height: f32) -> Self {
        Self { eye_height, clearance: eye_height / 2.0, near_radius: eye_height / 16.0, smoothing: 0.1 }
    }

    /// The least height above the ground, however the smoothing lags. The default is half the eye height.
    #[must_use]
    pub const fn with_clearance(self, clearance: f32) -> Self {
        Self { clearance, ..self }
    }

    /// The distance from the eye to a corner of the near plane. The default is a sixteenth of the eye height.
    #[must_use]
    pub const fn with_near_radius(self, near_radius: f32) -> Self {
        Self { near_radius, ..self }
    }

    /// The seconds in which the eye makes up 63% of a bump. The default is 0.1, and 0 follows the ground exactly.
    #[must_use]
    pub const fn with_smoothing(self, smoothing: f32) -> Self {
        Self { smoothing, ..self }
    }
}

impl Default for Camera {
    /// An eye at 1.7.
    fn default() -> Self {
        Self::new(1.7)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Eye {
    floor: f32,
    /// How far the smoothed eye is under its height. Lifts do not feed back into it, or the frame rate would.
    lag: f32,
    /// The highest ground that it can ride over in this stride.
    reach: f32,
}

impl Rules for Camera {
    type State = Eye;
    const IS_ROUND: bool = true;

    fn check(&self) -> Result<()> {
        check(
            "camera",
            [
                ("eye height", self.eye_height, POSITIVE),
                ("clearance", self.clearance, NOT_NEGATIVE),
                ("near radius", self.near_radius, NOT_NEGATIVE),
                ("smoothing", self.smoothing, NOT_NEGATIVE),
            ],
        )
    }

    fn longest_stride(&self) -> f32 {
        self.eye_height / 32.0
    }

    fn slides(&self) -> bool {
        true
    }

    fn collider(&self, _: &Pose) -> Option<Collider> {
        Some(Collider { centres: [Vec3::ZERO; 3], radius: self.near_radius / SQUEEZES[0] })
    }

    fn raise(eye: &mut Eye, by: f32) {
        eye.floor += by;
    }

    fn judge(&self, survey: &mut Survey, strides: &mut [Stride<Eye>]) -> Result<()> {
        for Stride { from, state: eye, is_start, .. } in &mut *strides {
            eye.reach = if *is_start { from.y() } else { eye.floor + self.eye_height };
        }
        let under = |stride: &Stride<Eye>| [raised(stride.to.point(), stride.state.reach)];
        survey.floors(strides, 0.0, under, |stride, floors| match floors[0].get() {
            Ok(floor) => self.follow(stride, floor),
            Err(miss) => stride.refuse_for(miss),
        })?;

        // Where this larger sphere is free at both ends of a stride, the swept one is free all along the higher level.
        let radius = self.near_radius / SQUEEZES[0];
        let resting_radius = Vec2::new(radius, self.longest_stride() / 2.0).length() / SQUEEZES[0];
        survey.floors(strides, resting_radius, under, |Stride { to, state: eye, .. }, rests| {
            let rest = rests[0].get().map_or(f32::MIN, |rest| rest + skin(to.position));
            if rest > to.y() {
                (to.position[1], to.clearance) = (rest, Some(rest - eye.floor));
            }
        })?;

        // So the way is up, across and down. A grid has nothing else that could be in it.
        if !survey.has_storeys {
            return Ok(());
        }
        let way = |stride: &Stride<Eye>| {
            let [from, to] = [stride.from.place(), stride.to.place()];
            let corner = if from.y < to.y { from.with_y(to.y) } else { to.with_y(from.y) };
            let legs = [Sweep { from, to: corner, radius }, Sweep { from: corner, to, radius }];
            legs.into_iter().take(if stride.is_start { 0 } else { 2 })
        };
        survey.sweeps(strides, way, Stride::refuse_if_hit)
    }
}

impl Camera {
    fn follow(&self, stride: &mut Stride<Eye>, floor: f32) {
        let eye = &mut stride.state;
        if stride.is_start {
            eye.reach = floor + self.eye_height;
        } else {
            eye.lag = trail(eye.lag, floor - eye.floor, stride.seconds, self.smoothing);
        }
        eye.floor = floor;
        // The margin for rounding never lifts an eye that is at its own height.
        let margin = skin(raised(stride.to.point(), floor));
        let least = (self.clearance + margin).min(self.eye_height).max(self.clearance);
        let height = (self.eye_height - eye.lag).max(least);
        (stride.to.position[1], stride.to.clearance) = (floor + height, Some(height));
    }
}
