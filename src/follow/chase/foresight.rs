//! Foresees where a subject goes, and chooses the boom that will be clear there.

use glam::Vec3;

use super::damped::Rig;
use super::dodge::{Demands, Dodge, dodge};
use super::{Chase, backward};
use crate::follow::easing::{Damped, Settling, trail};
use crate::follow::search::{Search, bisect};
use crate::follow::survey::{Asker, SQUEEZES, Survey, Sweep};
use crate::{Hit, Result};

/// Booms that are tried for length: when, as a share of the look-ahead, and how far aside, in radians.
const FEELERS: [(f32, f32); 7] =
    [(0.0, 0.0), (0.25, 0.0), (0.5, 0.0), (0.75, 0.0), (1.0, 0.0), (0.25, 0.3), (0.25, -0.3)];
/// The share of a shortening that can wait, if it is a whole look-ahead away. A feeler aside counts as that far too.
const DEFERRED: f32 = 0.3;
/// When the boom is tried for lift, and when the eye's own course is. The soonest comes last, and so prevails.
const LIFT_TIMES: [f32; 3] = [0.0, 0.5, 1.0];
const SWERVE_TIMES: [f32; 3] = [0.5, 0.25, 0.125];
const LIFT_ROUNDS: usize = 8;

/// In near radii: feelers are wider than the camera, and its own course is given more room still.
const FEELER_RADIUS: f32 = 1.1;
const COURSE_RADIUS: f32 = 1.5;
/// As shares of the look-ahead: the smoothing of the subject's velocity, that of a lift, and the wait before easing back.
const PACE_SMOOTHING: f32 = 0.125;
const LIFT_SMOOTHING: f32 = 0.2;
const HOLD: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Plan {
    /// It trails the aim closely, and its velocity is taken for the subject's.
    pace: Damped<Vec3>,
    /// The seconds and the velocity with which the subject will come to a wall or a slope, and then go along it.
    legs: [(f32, Vec3); 2],
    length: f32,
    elevation: f32,
    shortening: Peak,
    lift: Peak,
    /// Added to the boom's target, to steer the eye round what is in its course.
    swerve: Vec3,
}

/// Rises to a need, holds it for a while, and only then eases back. So a row of pillars does not make the boom pump.
#[derive(Clone, Copy, Default)]
struct Peak {
    value: f32,
    hold: f32,
}

/// The lowest elevation at which the whole boom stays clear, if there is one, and the length that is clear at it.
pub fn choose_boom(chase: &Chase, survey: &mut Survey, rigs: &mut [Rig], seconds: f32) -> Result<()> {
    foresee_subject(chase, survey, rigs)?;
    let radius = feeler_radius(chase);
    let feeler = |rig: &Rig, (share, aside): (f32, f32), elevation: f32, radius: f32| {
        let time = share * chase.look_ahead;
        let from = rig.pivot + rig.plan.travel(time);
        Sweep {
            from,
            to: from + backward(rig.yaw_after(chase, time) + aside, elevation) * chase.boom,
            radius,
        }
    };

    rigs.iter_mut().for_each(|rig| rig.search = Search::new(chase.elevation, chase.max_elevation));
    bisect(survey, rigs, LIFT_ROUNDS, |rig, elevation| {
        LIFT_TIMES.map(|share| feeler(rig, (share, 0.0), elevation, radius / SQUEEZES[0]))
    })?;
    for Rig { plan, search, is_cut, .. } in rigs.iter_mut().filter(|rig| rig.is_open()) {
        let need = if search.has_found { search.best - chase.elevation } else { 0.0 };
        let attack = if *is_cut { 0.0 } else { LIFT_SMOOTHING * chase.look_ahead };
        plan.elevation = chase.elevation + plan.lift.follow(chase, need, attack, seconds);
    }

    survey.sweeps(
        rigs,
        |rig| FEELERS.map(|place| feeler(rig, place, rig.plan.elevation, radius)),
        |rig, hits| {
            let need = |(hit, (share, aside)): (&Hit, (f32, f32))| {
                let distance = if aside == 0.0 { share } else { 1.0 };
                (1.0 - free_share(hit)) * (1.0 - DEFERRED * distance)
            };
            let need = hits.iter().zip(FEELERS).map(need).fold(0.0, f32::max);
            rig.plan.length = chase.boom * (1.0 - rig.plan.shortening.follow(chase, need, 0.0, seconds));
            rig.retarget();
            if rig.is_cut {
                rig.settle();
            }
        },
    )
}

/// Runs the springs ahead. Where they would lose the view, it moves the boom's target just so far that they will not.
pub fn swerve(chase: &Chase, survey: &mut Survey, rigs: &mut [Rig]) -> Result<()> {
    for rig in rigs.iter_mut() {
        rig.plan.swerve = Vec3::ZERO;
        rig.retarget();
    }
    let (boom_radius, eye_radius) = (feeler_radius(chase), COURSE_RADIUS * chase.swept_radius());
    let steepest = libm::sinf(chase.max_elevation);
    for time in SWERVE_TIMES.map(|share| share * chase.look_ahead) {
        let response = Settling::new(chase.smoothing, time).closed();
        if time == 0.0 || response < f32::EPSILON {
            break;
        }
        for rig in rigs.iter_mut() {
            let (travel, last_eye) = (rig.plan.travel(time), rig.pose.place());
            let (aim, pivot) = (rig.aim + travel, rig.pivot + travel);
            let demands = Demands { aim: pivot, pivot, boom_radius, last_eye, eye_radius, steepest };
            rig.dodge = Dodge::new(aim + rig.springs_after(chase, travel, 0.0, time).eye(), demands);
        }
        dodge(survey, rigs)?;
        for rig in rigs.iter_mut().filter(|rig| rig.is_open()) {
            // A target at a bounded distance bounds the spring's speed and acceleration.
            let push = rig.dodge.eye(rig.search.best) - rig.dodge.wanted();
            rig.plan.swerve += (push / response).clamp_length_max(chase.boom);
            rig.retarget();
        }
    }
    Ok(())
}

fn foresee_subject(chase: &Chase, survey: &mut Survey, rigs: &mut [Rig]) -> Result<()> {
    // It stops short of a wall, so that a feeler can start wherever it gets to.
    let (radius, short) = (feeler_radius(chase) / SQUEEZES[0], 0.99);
    for rig in rigs.iter_mut() {
        rig.plan.legs = [(chase.look_ahead, rig.plan.pace.velocity), (0.0, Vec3::ZERO)];
    }
    for leg in 0..2 {
        survey.sweeps(
            rigs,
            |Rig { pivot, plan, .. }| {
                let start = if leg == 0 { 0.0 } else { plan.legs[0].0 };
                let [from, to] = [start, chase.look_ahead].map(|time| pivot + plan.travel(time));
                (from != to).then_some(Sweep { from, to, radius })
            },
            |Rig { plan, .. }, hits| {
                let Ok(impact) = hits[0].get() else { return };
                plan.legs[leg].0 *= short * impact.t;
                if leg == 0 {
                    let ((time, velocity), normal) = (plan.legs[0], Vec3::from(impact.normal));
                    plan.legs[1] =
                        (chase.look_ahead - time, velocity - normal * (velocity.dot(normal) / short));
                }
            },
        )?;
    }
    Ok(())
}

fn feeler_radius(chase: &Chase) -> f32 {
    FEELER_RADIUS * chase.swept_radius()
}

fn free_share(hit: &Hit) -> f32 {
    hit.get().map_or(1.0, |impact| impact.t)
}

impl Plan {
    pub fn new(chase: &Chase) -> Self {
        let (pace, legs, shortening, lift, swerve) = Default::default();
        Self { pace, legs, length: chase.boom, elevation: chase.elevation, shortening, lift, swerve }
    }

    /// Learns the subject's velocity.
    pub fn watch(&mut self, chase: &Chase, shift: Vec3, seconds: f32) {
        self.pace = self.pace.follow(shift, &Settling::new(PACE_SMOOTHING * chase.look_ahead, seconds));
    }

    pub fn boom(&self, yaw: f32) -> Vec3 {
        backward(yaw, self.elevation) * self.length + self.swerve
    }

    /// How far the subject will have gone.
    fn travel(&self, seconds: f32) -> Vec3 {
        let [(first, toward), (second, along)] = self.legs;
        toward * seconds.min(first) + along * (seconds - first).min(second).max(0.0)
    }
}

impl Peak {
    fn follow(&mut self, chase: &Chase, need: f32, attack: f32, seconds: f32) -> f32 {
        let (seconds, smoothing, hold) = match need >= self.value {
            true => (seconds, attack, HOLD * chase.look_ahead),
            false if seconds <= self.hold => (0.0, 1.0, self.hold - seconds),
            false => (seconds - self.hold, 2.0 * chase.smoothing, 0.0),
        };
        *self = Self { value: need + trail(self.value - need, 0.0, seconds, smoothing), hold };
        self.value
    }
}
