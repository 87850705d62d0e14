//! A camera on springs. What it foresees only moves their targets; the ground has the last word.

use glam::{Vec3, Vec3Swizzles};

use super::dodge::{Demands, Dodge, dodge};
use super::foresight::{self, Plan};
use super::{Chase, backward};
use crate::follow::easing::{Damped, Settling, turn};
use crate::follow::limits::skin;
use crate::follow::pose::{Pose, Status};
use crate::follow::search::{Search, Seeker};
use crate::follow::survey::{Asker, SQUEEZES, Survey};
use crate::{MAX_MAGNITUDE, Miss, Result};

/// The line of sight is swept with this share of the near radius, which rounds a corner enough to slide along it.
const SIGHT_RADIUS: f32 = 0.2;
/// As shares of the aim's smoothing: that of the direction in which it looks, and the least that a short boom keeps.
const GAZE_SMOOTHING: f32 = 0.4;
const LEAST_SMOOTHING: f32 = 0.4;
/// It looks past its aim by this share of what the boom has lost, or it would spin when the two are close.
const OVERSHOOT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Rig {
    pub pose: Pose,
    /// What must stay in view, and the boom's foot: the same, unless that is too near the ground.
    pub aim: Vec3,
    pub pivot: Vec3,
    subject_yaw: f32,
    /// The aim's last shift and its seconds. None until there has been a subject.
    last_move: Option<(Vec3, f32)>,
    /// It starts afresh in this step.
    pub is_cut: bool,
    pub springs: Springs,
    pub plan: Plan,
    /// The direction to the aim, and that in which it looks.
    sight: Vec3,
    gaze: Damped<Vec3>,
    pub dodge: Dodge,
    pub search: Search,
}

#[derive(Clone, Copy, Default)]
pub struct Springs {
    /// These trail the aim, and the subject's yaw.
    focus: Damped<Vec3>,
    yaw: Damped<f32>,
    /// The way from the focus to the eye, and its target.
    boom: Damped<Vec3>,
    target: Vec3,
}

pub fn step(
    chase: &Chase,
    survey: &mut Survey,
    rigs: &mut Vec<Rig>,
    subjects: &[Pose],
    seconds: f32,
) -> Result<()> {
    rigs.resize(subjects.len(), Rig::new(chase));
    rigs.iter_mut().zip(subjects).for_each(|(rig, subject)| rig.ease(chase, subject, seconds));
    survey.floors(
        rigs,
        chase.swept_radius() / SQUEEZES[0],
        |rig| [rig.aim],
        |rig, rests| {
            if let Ok(rest) = rests[0].get() {
                rig.pivot.y = rig.pivot.y.max(rest + skin(rig.aim));
            }
        },
    )?;
    foresight::choose_boom(chase, survey, rigs, seconds)?;
    keep_in_view(chase, survey, rigs, seconds)?;
    foresight::swerve(chase, survey, rigs)
}

/// Puts each eye where its springs have it, or as near to that as is clear.
fn keep_in_view(chase: &Chase, survey: &mut Survey, rigs: &mut [Rig], seconds: f32) -> Result<()> {
    // An eye slides on from where it was, unless that has no room now.
    rigs.iter_mut().filter(|rig| rig.is_cut).for_each(|rig| rig.pose.position = rig.pivot.into());
    let eye = |rig: &Rig| rig.pose.place();
    survey.overlaps(rigs, chase.near_radius, eye, |rig| rig.pose.position = rig.pivot.into())?;

    for rig in rigs.iter_mut() {
        let (aim, pivot, last_eye, eye_radius) = (rig.aim, rig.pivot, eye(rig), chase.swept_radius());
        let boom_radius = SIGHT_RADIUS * eye_radius;
        let demands = Demands { aim, pivot, boom_radius, last_eye, eye_radius, steepest: 2.0 };
        rig.dodge = Dodge::new(aim + rig.springs.eye(), demands);
    }
    dodge(survey, rigs)?;

    let gazing = Settling::new(GAZE_SMOOTHING * chase.aim_smoothing, seconds);
    survey.floors(
        rigs,
        0.0,
        |rig| [rig.dodge.eye(rig.search.best)],
        |rig, floors| {
            rig.pose.position = rig.dodge.eye(rig.search.best).into();
            rig.springs.give_way(eye(rig) - rig.dodge.wanted());
            rig.look(chase, &gazing);
            rig.pose.measure(floors[0]);
        },
    )?;
    survey.overlaps(rigs, chase.near_radius, eye, |rig| rig.pose.status = Status::Blocked)
}

impl Rig {
    fn new(chase: &Chase) -> Self {
        let (aim, pivot, subject_yaw, last_move, springs, sight, gaze, dodge, search) = Default::default();
        let (pose, plan, is_cut) = (Pose::new(Vec3::ZERO, 0.0), Plan::new(chase), true);
        Self { pose, aim, pivot, subject_yaw, last_move, is_cut, springs, plan, sight, gaze, dodge, search }
    }

    /// With the local frame.
    pub fn shift(&mut self, by: Vec3) {
        (self.pose.position, self.aim, self.pivot) =
            ((self.pose.place() + by).into(), self.aim + by, self.pivot + by);
    }

    fn ease(&mut self, chase: &Chase, subject: &Pose, seconds: f32) {
        if !subject.is_finite() {
            (self.pose.status, self.is_cut) = (Status::Miss(Miss::NonFinite), false);
            return;
        }
        let aim = subject.place() + Vec3::Y * chase.aim_height;
        let (shift, turned) = (aim - self.aim, turn(self.subject_yaw, subject.yaw));
        let follows_on = |(last_shift, last_seconds): (Vec3, f32)| {
            let is_steady = shift.distance(last_shift * (seconds / last_seconds)) <= chase.boom;
            shift.length() <= if is_steady { MAX_MAGNITUDE } else { chase.boom }
        };
        self.subject_yaw = subject.yaw;
        if self.last_move.is_some_and(follows_on) {
            (self.springs, self.is_cut) = (self.springs_after(chase, shift, turned, seconds), false);
            self.plan.watch(chase, shift, seconds);
        } else {
            *self = Self { subject_yaw: subject.yaw, ..Self::new(chase) };
        }
        (self.aim, self.pivot, self.pose.status) = (aim, aim, Status::Ok);
        self.last_move = Some((shift, seconds));
    }

    /// When the aim has shifted and the subject has turned, steadily over some time.
    pub fn springs_after(&self, chase: &Chase, shift: Vec3, turned: f32, seconds: f32) -> Springs {
        let Springs { focus, yaw, boom, target } = self.springs;
        // Close up, the same lag would take the subject out of the frame.
        let share = (2.0 * (target + boom.offset).length() / chase.boom).clamp(LEAST_SMOOTHING, 1.0);
        let focus = focus.follow(shift, &Settling::new(share * chase.aim_smoothing, seconds));
        let settling = Settling::new(chase.smoothing, seconds);
        // It goes the shorter way round, however far the subject has spun.
        let yaw = yaw.follow(yaw.offset + turn(yaw.offset, turned), &settling);
        let next = self.plan.boom(self.subject_yaw + yaw.offset);
        Springs { focus, yaw, boom: boom.follow(next - target, &settling), target: next }
    }

    /// The way that the boom faces after some time, if the subject turns no further.
    pub fn yaw_after(&self, chase: &Chase, seconds: f32) -> f32 {
        self.subject_yaw + self.springs.yaw.follow(0.0, &Settling::new(chase.smoothing, seconds)).offset
    }

    /// Takes up a change of plan.
    pub fn retarget(&mut self) {
        let Springs { yaw, boom, target, .. } = &mut self.springs;
        let before = std::mem::replace(target, self.plan.boom(self.subject_yaw + yaw.offset));
        boom.offset += before - *target;
    }

    /// Skips to where the boom's spring would come to rest.
    pub fn settle(&mut self) {
        self.springs.boom = Damped::default();
    }

    fn look(&mut self, chase: &Chase, gazing: &Settling) {
        let (to_aim, yaw) = (self.aim - self.pose.place(), self.subject_yaw + self.springs.yaw.offset);
        let ahead = -backward(yaw, chase.elevation);
        let sight =
            (to_aim + ahead * (OVERSHOOT * (chase.boom - to_aim.length()).max(0.0))).normalize_or(ahead);
        if !self.is_cut {
            self.gaze = self.gaze.follow(sight - self.sight, gazing);
        }
        self.sight = sight;
        let gaze = sight + self.gaze.offset;
        self.pose.pitch = libm::atan2f(gaze.y, gaze.xz().length());
        self.pose.yaw = yaw + turn(yaw, libm::atan2f(gaze.x, gaze.z));
    }
}

impl Springs {
    /// From the aim.
    pub fn eye(&self) -> Vec3 {
        self.focus.offset + self.target + self.boom.offset
    }

    /// The ground has pushed the eye, which loses its speed against the push.
    fn give_way(&mut self, push: Vec3) {
        let normal = push.normalize_or_zero();
        self.boom.offset += push;
        self.boom.velocity -= normal * (self.focus.velocity + self.boom.velocity).dot(normal).min(0.0);
    }
}

impl Asker for Rig {
    fn is_open(&self) -> bool {
        self.pose.status != Status::Miss(Miss::NonFinite)
    }
}

impl Seeker for Rig {
    fn search(&self) -> &Search {
        &self.search
    }

    fn search_mut(&mut self) -> &mut Search {
        &mut self.search
    }
}
