//! A walker, for crowds.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3};

use super::limits::{ACUTE, NOT_NEGATIVE, POSITIVE, check, skin};
use super::pose::{Pose, Status, raised};
use super::riding::Collider;
use super::stride::{Rules, Stride};
use super::survey::{Survey, Sweep, are_clear};
use crate::{Contact, Result};

/// A body on foot. Its position is on the floor, and it stays upright.
///
/// It keeps to its own storey, takes steps, and will not climb a steep slope or walk off a ledge. From the height of a
/// step to its head it is a column of spheres, which walls and low ceilings stop.
///
/// At a miss it slides along the edge of the map or the hole, or stops there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walker {
    height: f32,
    radius: f32,
    step: f32,
    drop: Option<f32>,
    slope_limit: f32,
    slides: bool,
}

impl Walker {
    /// A walker of this height, with the proportions of a person.
    pub const fn new(height: f32) -> Self {
        let slope_limit = std::f32::consts::FRAC_PI_4;
        Self { height, radius: height / 6.0, step: height / 4.0, drop: None, slope_limit, slides: true }
    }

    /// How far it keeps from walls. The default is a sixth of its height.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The highest step that it takes. The default is a quarter of its height.
    #[must_use]
    pub const fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    /// The deepest ledge that it steps down from. The default is its step.
    #[must_use]
    pub const fn with_drop(self, drop: f32) -> Self {
        Self { drop: Some(drop), ..self }
    }

    /// The steepest slope that it climbs by more than a step. The default is 45°.
    #[must_use]
    pub const fn with_slope_limit(self, slope_limit: f32) -> Self {
        Self { slope_limit, ..self }
    }

    /// Whether it slides along what is in its way, as by default, or stops.
    #[must_use]
    pub const fn with_sliding(self, slides: bool) -> Self {
        Self { slides, ..self }
    }
}

impl Default for Walker {
    /// A height of 1.8.
    fn default() -> Self {
        Self::new(1.8)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Feet {
    /// The lowest that it has been since it left gentle ground. A steep face is a step if it ends soon enough.
    footing: f32,
    /// It started with too little headroom, and has not got out yet.
    is_cramped: bool,
}

impl Rules for Walker {
    type State = Feet;
    const IS_ROUND: bool = true;

    fn check(&self) -> Result<()> {
        check(
            "walker",
            [
                ("height", self.height, POSITIVE),
                ("radius", self.radius, NOT_NEGATIVE),
                ("step", self.step, NOT_NEGATIVE),
                ("drop", self.drop.unwrap_or(0.0), NOT_NEGATIVE),
                ("slope limit in radians", self.slope_limit, ACUTE),
            ],
        )
    }

    fn longest_stride(&self) -> f32 {
        self.height / 16.0
    }

    fn slides(&self) -> bool {
        self.slides
    }

    fn collider(&self, _: &Pose) -> Option<Collider> {
        let lowest = self.lowest_centre();
        let highest = lowest.max(self.height - self.radius);
        Some(Collider {
            centres: [lowest, lowest.midpoint(highest), highest].map(|y| Vec3::Y * y),
            radius: self.radius,
        })
    }

    fn raise(feet: &mut Feet, by: f32) {
        feet.footing += by;
    }

    fn judge(&self, survey: &mut Survey, strides: &mut [Stride<Feet>]) -> Result<()> {
        let (sine, cosine) = libm::sincosf(self.slope_limit);
        // The change of level that is a step, or no more than the steepest slope gives.
        let allowance = |stride: &Stride<Feet>, step: f32| {
            // Most strides are too short for the slope to count, and need no root.
            let is_short = stride.is_start || 2.0 * sine * stride.way().abs().element_sum() < step * cosine;
            let most = if is_short { step } else { step.max(stride.way().length() * sine / cosine) };
            most + skin(stride.from.position)
        };
        survey.contacts(
            strides,
            |stride| raised(stride.to.point(), stride.from.y() + allowance(stride, self.step)),
            |stride, contact| {
                let limits =
                    [allowance(stride, self.step), allowance(stride, self.drop.unwrap_or(self.step))];
                self.tread(stride, contact, limits, cosine);
            },
        )?;

        // A grid has nothing for the spheres over the lowest to meet.
        let (radius, knee, lowest) = (self.radius, self.knee(), self.lowest_centre());
        let span = if survey.has_storeys { (self.height - radius - lowest).max(0.0) } else { 0.0 };
        let gaps = if span > 0.0 { libm::ceilf(span / (2.0 * radius)).min(7.0) } else { 0.0 };
        let column = |stride: &Stride<Feet>| {
            let (from, to) = (stride.from.place(), stride.to.place());
            let over = Vec3::new(to.x, to.y.max(from.y), to.z);
            let spheres = if stride.is_start || from == to { 0 } else { 1 + gaps as u32 };
            (0..spheres).map(move |k| {
                let lift = Vec3::Y * if k == 0 { lowest } else { lowest + span * k as f32 / gaps };
                Sweep { from: from + lift, to: over + lift, radius }
            })
        };
        survey.sweeps(strides, column, Stride::refuse_if_hit)?;

        // A step down can leave a sphere in overlap, and squeezed. Still nothing may come between knee and head.
        if !survey.has_storeys {
            return Ok(());
        }
        let spine = |stride: &Stride<Feet>| {
            let [from, to] = [knee, self.height.max(knee)].map(|y| stride.to.place() + Vec3::Y * y);
            [Sweep { from, to, radius: 0.0 }]
        };
        survey.sweeps(strides, spine, |stride, hits| {
            if stride.is_start || stride.state.is_cramped || stride.way() == Vec2::ZERO {
                stride.state.is_cramped = !are_clear(hits);
            } else {
                stride.refuse_if_hit(hits);
            }
        })
    }
}

impl Walker {
    fn knee(&self) -> f32 {
        self.step + self.height / 1024.0
    }

    /// Of the sphere that passes over a step and along the steepest slope.
    fn lowest_centre(&self) -> f32 {
        (self.knee() + self.radius)
            .max(self.radius / libm::sincosf(self.slope_limit).1 + self.height / 1024.0)
    }

    #[inline]
    fn tread(&self, stride: &mut Stride<Feet>, contact: &Contact, [up, down]: [f32; 2], least_upright: f32) {
        let floor = match contact.height().get() {
            Ok(floor) => floor,
            Err(miss) => return stride.refuse_for(miss),
        };
        let (normal, rise) = (Vec3::from(contact.normal()), floor - stride.from.y());
        let is_steep = normal.y < least_upright - 4.0 * f32::EPSILON && !stride.is_start;
        let footing = select_unpredictable(is_steep, stride.state.footing.min(floor), floor);
        // Ground that has changed under a walker does not hold it there.
        if !stride.is_start && stride.way() != Vec2::ZERO {
            if rise > up || (floor - footing > self.step && rise > 0.0) {
                return stride.refuse(Status::Blocked, if is_steep { normal } else { Vec3::ZERO });
            }
            if -rise > down {
                return stride.refuse(Status::Blocked, Vec3::ZERO);
            }
        }
        stride.state.footing = footing;
        (stride.to.position[1], stride.to.clearance) = (floor, Some(0.0));
    }
}
