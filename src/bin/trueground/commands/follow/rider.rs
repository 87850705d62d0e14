//! Takes a body from waypoint to waypoint.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use trueground::follow::{Bodies, Camera, ChaseCameras, Model, Move, Pose, Status, Walker};
use trueground::{MAX_MAGNITUDE, Miss, Report, Result, Terrain};

use super::path::Waypoint;
use super::plot::Profile;
use crate::site::Site;

/// A leg as long as the terrain is wide takes this many steps. So the plot shows what lies between far waypoints, and
/// a body that was turned aside heads back to the path.
const STEPS_ACROSS: f64 = 1024.0;

/// A body that has fallen behind goes at most this many times as fast as the path.
const CATCH_UP: f64 = 2.0;

/// One body of any model.
pub trait Body {
    fn start(&mut self, terrain: &Terrain, start: Pose) -> Result<Report>;
    fn advance(&mut self, terrain: &Terrain, to: Move, seconds: f32) -> Result<Report>;
    fn pose(&self) -> Pose;

    /// That of whatever takes the path.
    fn leader(&self) -> Pose {
        self.pose()
    }
}

/// How far from its way a body may ask about the ground.
#[derive(Clone, Copy)]
pub struct Reach {
    pub around: f64,
    pub seconds_ahead: f64,
}

pub struct Rider<'a> {
    body: Box<dyn Body>,
    reach: Reach,
    site: &'a mut Site,
    width: f64,
    first_yaw: f32,
    last: Option<Waypoint>,
    pub report: Report,
    pub least_clearance: Option<f32>,
}

impl<'a> Rider<'a> {
    pub fn new(body: Box<dyn Body>, reach: Reach, site: &'a mut Site, first_yaw: f32) -> Self {
        let [low, high] = site.outline().map(|corner| Vec3::from(corner).xz().as_dvec2());
        Self {
            body,
            reach,
            site,
            width: low.distance(high),
            first_yaw,
            last: None,
            report: Report::default(),
            least_clearance: None,
        }
    }

    /// The pose at the waypoint's time, with the first thing that went wrong on the way there. A waypoint that is not
    /// finite, or has strayed, is passed over.
    pub fn reach(&mut self, waypoint: Waypoint, mut profile: Option<&mut Profile>) -> anyhow::Result<Pose> {
        if !waypoint.is_finite() {
            let mut pose = self.last.map_or(Pose::above([f32::NAN; 2], 0.0), |_| self.body.pose());
            pose.status = Status::Miss(Miss::NonFinite);
            return Ok(pose);
        } else if waypoint.is_stray {
            let mut pose =
                Pose::above(waypoint.point, self.last.map_or(self.first_yaw, |_| self.body.pose().yaw));
            pose.status = Status::Miss(Miss::Outside);
            return Ok(pose);
        }
        let Some(last) = self.last.replace(waypoint) else {
            let [x, z] = waypoint.point;
            self.site.prepare(&[waypoint.point; 2], self.reach.around)?;
            let report = self.body.start(
                &self.site.terrain,
                Pose::new([x, waypoint.up.unwrap_or(MAX_MAGNITUDE), z], self.first_yaw),
            )?;
            return Ok(self.note(report, profile));
        };

        let [from, to] = [last, waypoint].map(|waypoint| Vec2::from(waypoint.point).as_dvec2());
        // A leg that is far longer than that is nearly all off the map.
        let widths = from.distance(to) / self.width;
        let steps = if widths <= 4.0 { (widths * STEPS_ACROSS).ceil().max(1.0) } else { 1.0 };
        let seconds = (waypoint.time - last.time).min(f32::MAX.into()) / steps;
        let (farthest, mut setback) = (CATCH_UP * from.distance(to) / steps, None);
        for left in (0..steps as u32).rev().map(f64::from) {
            let (due, here) = ((to + (from - to) * (left / steps)).as_vec2(), self.here());
            let way = due.as_dvec2() - here;
            let is_behind = way.length() > farthest + f64::from(2.0 * f32::EPSILON * due.abs().max_element());
            let point = if is_behind { (here + way.clamp_length_max(farthest)).as_vec2() } else { due };
            self.prepare(here, point.as_dvec2(), seconds)?;
            let report = self.body.advance(&self.site.terrain, Move::to(point), seconds as f32)?;
            let status = self.note(report, profile.as_deref_mut()).status;
            // Where the ground was missing on the way matters only if it still is.
            setback =
                setback.or(Some(status).filter(|status| !matches!(status, Status::Ok | Status::Miss(_))));
        }
        let mut pose = self.body.pose();
        let is_short = pose.status == Status::Ok && self.here() != to;
        pose.status = setback.unwrap_or(if is_short { Status::Blocked } else { pose.status });
        Ok(pose)
    }

    /// Reads the tiles of a step, in which a body may also be turned aside.
    fn prepare(&mut self, from: DVec2, to: DVec2, seconds: f64) -> anyhow::Result<()> {
        let steps_ahead = if seconds as f32 > 0.0 { self.reach.seconds_ahead / seconds } else { 0.0 };
        let ahead = to + ((to - from) * steps_ahead).clamp_length_max(MAX_MAGNITUDE.into());
        let aside = from.distance(to).min(CATCH_UP * self.width / STEPS_ACROSS);
        self.site.prepare(&[from, to, ahead].map(|point| point.as_vec2().into()), self.reach.around + aside)
    }

    fn here(&self) -> DVec2 {
        Vec3::from(self.body.leader().position).xz().as_dvec2()
    }

    fn note(&mut self, report: Report, profile: Option<&mut Profile>) -> Pose {
        let pose = self.body.pose();
        self.report.absorb(report, 0);
        self.least_clearance = self.least_clearance.into_iter().chain(pose.clearance).reduce(f32::min);
        profile.into_iter().for_each(|profile| profile.add(&pose));
        pose
    }
}

impl<M: Model> Body for Bodies<M> {
    fn start(&mut self, terrain: &Terrain, start: Pose) -> Result<Report> {
        self.add(terrain, &[start])
    }

    fn advance(&mut self, terrain: &Terrain, to: Move, seconds: f32) -> Result<Report> {
        self.step(terrain, &[to], seconds)
    }

    fn pose(&self) -> Pose {
        self.poses()[0]
    }
}

/// A walker, and the point above its feet that is reported.
pub struct Raised {
    pub walker: Bodies<Walker>,
    pub clearance: f32,
}

impl Body for Raised {
    fn start(&mut self, terrain: &Terrain, start: Pose) -> Result<Report> {
        self.walker.start(terrain, start)
    }

    fn advance(&mut self, terrain: &Terrain, to: Move, seconds: f32) -> Result<Report> {
        self.walker.advance(terrain, to, seconds)
    }

    fn pose(&self) -> Pose {
        let mut pose = self.walker.pose();
        if pose.clearance.is_some() {
            (pose.position[1], pose.clearance) = (pose.position[1] + self.clearance, Some(self.clearance));
        }
        pose
    }
}

/// A chase camera, and a subject that takes any slope.
pub struct Chased {
    subject: Bodies<Camera>,
    cameras: ChaseCameras,
}

impl Chased {
    pub fn new(cameras: ChaseCameras, height: f32) -> Result<Self> {
        Ok(Self { subject: Bodies::new(Camera::new(height).with_smoothing(0.0))?, cameras })
    }

    fn chase(&mut self, terrain: &Terrain, mut report: Report, seconds: f32) -> Result<Report> {
        let mut feet = self.subject.pose();
        // A subject that has not found the ground is nowhere to be seen.
        feet.position[1] -= feet.clearance.unwrap_or(f32::NAN);
        report.absorb(self.cameras.step(terrain, &[feet], seconds)?, 0);
        Ok(report)
    }
}

impl Body for Chased {
    fn start(&mut self, terrain: &Terrain, start: Pose) -> Result<Report> {
        let report = self.subject.start(terrain, start)?;
        self.chase(terrain, report, 0.0)
    }

    fn advance(&mut self, terrain: &Terrain, to: Move, seconds: f32) -> Result<Report> {
        let report = self.subject.advance(terrain, to, seconds)?;
        self.chase(terrain, report, seconds)
    }

    fn pose(&self) -> Pose {
        let (subject, mut camera) = (self.subject.pose(), self.cameras.poses()[0]);
        if subject.status != Status::Ok {
            camera.status = subject.status;
        }
        if subject.clearance.is_some() { camera } else { subject }
    }

    fn leader(&self) -> Pose {
        self.subject.pose()
    }
}
