//! A boom that is fixed to its subject, and gives way at once.

use glam::{Vec3, Vec3Swizzles};

use super::{Chase, backward};
use crate::follow::easing::{trail, turn};
use crate::follow::limits::skin;
use crate::follow::pose::{Pose, Status};
use crate::follow::search::{Search, Seeker, bisect};
use crate::follow::survey::{Asker, SQUEEZES, Survey, Sweep};
use crate::{Miss, Result};

const ROUNDS: usize = 12;

#[derive(Clone, Copy)]
pub struct Rig {
    pub pose: Pose,
    /// What the camera looks at, and the boom's foot: the same, unless that is too near the ground.
    aim: Vec3,
    pivot: Vec3,
    /// None until there has been a subject.
    subject_yaw: Option<f32>,
    yaw_lag: f32,
    elevation: f32,
    length: f32,
    search: Search,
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

    let radius = chase.swept_radius();
    survey.floors(
        rigs,
        radius / SQUEEZES[0],
        |rig| [rig.aim],
        |rig, rests| {
            if let Ok(rest) = rests[0].get() {
                rig.pivot.y = rig.pivot.y.max(rest + skin(rig.aim));
            }
        },
    )?;

    rigs.iter_mut().for_each(|rig| rig.search = Search::new(rig.elevation, chase.max_elevation));
    bisect(survey, rigs, ROUNDS, |rig, elevation| rig.views(elevation, chase.boom, radius))?;
    for rig in rigs.iter_mut() {
        rig.elevation = if rig.search.has_found { rig.search.best } else { rig.elevation };
        // Part of a clear boom is clear, and so is a line of sight that runs along it.
        let is_clear = rig.search.has_found && rig.pivot == rig.aim;
        rig.search = if is_clear { Search::settled(rig.length) } else { Search::new(rig.length, 0.0) };
    }
    bisect(survey, rigs, ROUNDS, |rig, length| rig.views(rig.elevation, length, radius))?;

    let eye = |rig: &Rig| rig.eye(rig.elevation, rig.search.best);
    survey.floors(
        rigs,
        0.0,
        |rig| [eye(rig)],
        |rig, floors| {
            let (eye, sight) = (eye(rig), rig.aim - eye(rig));
            let pitch =
                if sight == Vec3::ZERO { -rig.elevation } else { libm::atan2f(sight.y, sight.xz().length()) };
            (rig.pose.position, rig.pose.pitch, rig.length) = (eye.into(), pitch, rig.search.best);
            rig.pose.measure(floors[0]);
        },
    )?;
    survey.overlaps(rigs, chase.near_radius, eye, |rig| rig.pose.status = Status::Blocked)
}

impl Rig {
    fn new(chase: &Chase) -> Self {
        let (aim, pivot, subject_yaw, yaw_lag, search) = Default::default();
        let (pose, elevation, length) = (Pose::new(Vec3::ZERO, 0.0), chase.elevation, chase.boom);
        Self { pose, aim, pivot, subject_yaw, yaw_lag, elevation, length, search }
    }

    /// Where the boom would go if there were no ground.
    fn ease(&mut self, chase: &Chase, subject: &Pose, seconds: f32) {
        if !subject.is_finite() {
            self.pose.status = Status::Miss(Miss::NonFinite);
            return;
        }
        let ease = |lag, shift| trail(lag, shift, seconds, chase.smoothing);
        let turned = self.subject_yaw.replace(subject.yaw).map_or(0.0, |before| turn(before, subject.yaw));
        self.yaw_lag = ease(self.yaw_lag, turned);
        self.elevation = chase.elevation + ease(self.elevation - chase.elevation, 0.0);
        self.length = chase.boom + ease(self.length - chase.boom, 0.0);
        self.aim = subject.place() + Vec3::Y * chase.aim_height;
        (self.pivot, self.pose.yaw, self.pose.status) = (self.aim, subject.yaw - self.yaw_lag, Status::Ok);
    }

    fn eye(&self, elevation: f32, length: f32) -> Vec3 {
        self.pivot + backward(self.pose.yaw, elevation) * length
    }

    /// The boom, and the line of sight. That starts at the eye, so that an eye under the ground is never clear.
    fn views(&self, elevation: f32, length: f32, radius: f32) -> [Sweep; 2] {
        let (eye, aim) = (self.eye(elevation, length), self.aim + Vec3::Y * skin(self.aim));
        [Sweep { from: self.pivot, to: eye, radius }, Sweep { from: eye, to: aim, radius: 0.0 }]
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
