//! A camera on a boom behind its subject.

use std::fmt;

use glam::{Vec3, Vec3Swizzles};

use super::easing::{trail, turn};
use super::limits::{ACUTE, NOT_NEGATIVE, POSITIVE, check, check_time, skin};
use super::pose::{Pose, Status, heading, raised};
use super::search::{Search, Seeker, bisect};
use super::survey::{Asker, Buffers, SQUEEZES, Survey, Sweep};
use crate::base::Subnormals;
use crate::{Miss, Report, Result, Terrain};

const ROUNDS: usize = 12;

/// The settings of [`ChaseCameras`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chase {
    boom: f32,
    aim_height: f32,
    elevation: f32,
    max_elevation: f32,
    near_radius: f32,
    smoothing: f32,
}

impl Chase {
    /// A camera this far from the point that it looks at.
    pub const fn new(boom: f32) -> Self {
        let (aim_height, near_radius) = (boom / 4.0, boom / 24.0);
        Self { boom, aim_height, elevation: 0.25, max_elevation: 1.0, near_radius, smoothing: 0.4 }
    }

    /// How far above the subject's position it looks. The default is a quarter of the boom.
    #[must_use]
    pub const fn with_aim_height(self, aim_height: f32) -> Self {
        Self { aim_height, ..self }
    }

    /// The boom's angle above level at rest, and the most to which it lifts. The defaults are 0.25 and 1 radian. If the
    /// two are equal, it only shortens.
    #[must_use]
    pub const fn with_elevation(self, elevation: f32, max_elevation: f32) -> Self {
        Self { elevation, max_elevation, ..self }
    }

    /// The radius around the camera that is kept free; it should reach the corners of the near plane. The default is
    /// a twenty-fourth of the boom.
    #[must_use]
    pub const fn with_near_radius(self, near_radius: f32) -> Self {
        Self { near_radius, ..self }
    }

    /// The seconds in which the boom makes up 63% of a turn, or of the way back to rest. The default is 0.4.
    #[must_use]
    pub const fn with_smoothing(self, smoothing: f32) -> Self {
        Self { smoothing, ..self }
    }
}

impl Default for Chase {
    /// A boom of 6.
    fn default() -> Self {
        Self::new(6.0)
    }
}

/// A camera behind each of some subjects, which always has it in view.
///
/// When the ground is in the way, the boom lifts at once, or shortens if lifting does not help. Then it eases back.
/// Where there is no room for its near radius at all, it keeps the view alone and is [`Status::Blocked`].
///
/// At a miss it stays behind its subject, with no clearance. If the subject is not finite, it stays where it was.
///
/// ```
/// use trueground::follow::{Bodies, Chase, ChaseCameras, Move, Pose, Walker};
/// use trueground::{Backend, Heightfield, Segment, Terrain};
///
/// let terrain = Terrain::new(Heightfield::demo(), &Backend::auto())?;
/// let (mut hero, mut cameras) = (Bodies::new(Walker::default())?, ChaseCameras::new(Chase::default())?);
/// hero.add(&terrain, &[Pose::above([500.0, 500.0], 0.0)])?;
///
/// for _ in 0..60 {
///     hero.step(&terrain, &[Move::heading(1.0, 3.0)], 1.0 / 60.0)?;
///     cameras.step(&terrain, hero.poses(), 1.0 / 60.0)?;
///     let [x, y, z] = hero.poses()[0].position;
///     assert!(terrain.is_clear(Segment::new(cameras.poses()[0].position, [x, y + 1.5, z])));
/// }
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone)]
pub struct ChaseCameras {
    chase: Chase,
    rigs: Vec<Rig>,
    poses: Vec<Pose>,
    buffers: Buffers,
}

#[derive(Clone, Copy)]
struct Rig {
    pose: Pose,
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

impl ChaseCameras {
    /// No cameras yet.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn new(chase: Chase) -> Result<Self> {
        check(
            "chase camera",
            [
                ("boom", chase.boom, POSITIVE),
                ("aim height", chase.aim_height, NOT_NEGATIVE),
                ("elevation in radians", chase.elevation, ACUTE),
                ("greatest elevation in radians", chase.max_elevation, chase.elevation..=*ACUTE.end()),
                ("near radius", chase.near_radius, NOT_NEGATIVE),
                ("smoothing", chase.smoothing, NOT_NEGATIVE),
            ],
        )?;
        Ok(Self { chase, rigs: Vec::new(), poses: Vec::new(), buffers: Buffers::default() })
    }

    /// A pose for each subject of the last step. Its position is the eye.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// Lets `seconds` pass, in which the subjects have come to these poses. A subject beyond the last step's gets a new
    /// camera, at rest. On the CPU, a warm step allocates nothing.
    ///
    /// # Errors
    /// The time is negative or not finite, the GPU fails, or verification does.
    pub fn step(&mut self, terrain: &Terrain, subjects: &[Pose], seconds: f32) -> Result<Report> {
        let _mode = Subnormals::kept();
        check_time(seconds)?;
        let Self { chase, rigs, poses, buffers } = self;
        let mut survey = Survey::new(terrain, buffers);
        rigs.resize(subjects.len(), Rig::new(chase));
        rigs.iter_mut().zip(subjects).for_each(|(rig, subject)| rig.ease(chase, subject, seconds));

        let radius = chase.near_radius / SQUEEZES[0];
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
        bisect(&mut survey, rigs, ROUNDS, |rig, elevation| rig.views(elevation, chase.boom, radius))?;
        for rig in rigs.iter_mut() {
            rig.elevation = if rig.search.has_found { rig.search.best } else { rig.elevation };
            // Part of a clear boom is clear, and so is a line of sight that runs along it.
            let is_clear = rig.search.has_found && rig.pivot == rig.aim;
            rig.search = if is_clear { Search::settled(rig.length) } else { Search::new(rig.length, 0.0) };
        }
        bisect(&mut survey, rigs, ROUNDS, |rig, length| rig.views(rig.elevation, length, radius))?;

        let eye = |rig: &Rig| rig.eye(rig.elevation, rig.search.best);
        survey.floors(
            rigs,
            0.0,
            |rig| [eye(rig)],
            |rig, floors| {
                let (eye, sight) = (eye(rig), rig.aim - eye(rig));
                let pitch = if sight == Vec3::ZERO {
                    -rig.elevation
                } else {
                    libm::atan2f(sight.y, sight.xz().length())
                };
                (rig.pose.position, rig.pose.pitch, rig.length) = (eye.into(), pitch, rig.search.best);
                rig.pose.measure(floors[0]);
            },
        )?;
        survey.overlaps(rigs, chase.near_radius, eye, |rig| rig.pose.status = Status::Blocked)?;

        poses.clear();
        poses.extend(rigs.iter().map(|rig| rig.pose));
        Ok(survey.report)
    }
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
        let (sine, cosine) = libm::sincosf(elevation);
        self.pivot + raised(heading(self.pose.yaw) * -cosine, sine) * length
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

impl fmt::Debug for ChaseCameras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChaseCameras").field("chase", &self.chase).field("count", &self.poses.len()).finish()
    }
}
