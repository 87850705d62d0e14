//! A camera on a boom behind its subject.

mod damped;
mod dodge;
mod foresight;
mod rigid;

use std::fmt;

use glam::Vec3;

use super::limits::{ACUTE, NOT_NEGATIVE, POSITIVE, check, check_time};
use super::pose::{Pose, heading, raised};
use super::survey::{Buffers, SQUEEZES, Survey};
use crate::base::Subnormals;
use crate::{Anchor, Report, Result, Terrain};

/// The settings of [`ChaseCameras`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chase {
    boom: f32,
    aim_height: f32,
    elevation: f32,
    max_elevation: f32,
    near_radius: f32,
    smoothing: f32,
    aim_smoothing: f32,
    look_ahead: f32,
}

impl Chase {
    /// A camera this far from the point that it looks at.
    pub const fn new(boom: f32) -> Self {
        let (aim_height, near_radius) = (boom / 4.0, boom / 24.0);
        Self {
            boom,
            aim_height,
            elevation: 0.25,
            max_elevation: 1.0,
            near_radius,
            smoothing: 0.4,
            aim_smoothing: 0.0,
            look_ahead: 0.0,
        }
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

    /// The seconds by which the camera trails its subject, on a critically damped spring that takes up bumps and sudden
    /// turns. The default is 0, and 0.2 suits a person or a car.
    #[must_use]
    pub const fn with_aim_smoothing(self, aim_smoothing: f32) -> Self {
        Self { aim_smoothing, ..self }
    }

    /// How many seconds ahead it looks for what will be in the way, so that the boom can shorten, lift or swing aside
    /// before it must. The default is 0, and 0.8 suits a person or a car.
    #[must_use]
    pub const fn with_look_ahead(self, look_ahead: f32) -> Self {
        Self { look_ahead, ..self }
    }

    /// A little over the near radius, so that rounding leaves that free.
    fn swept_radius(&self) -> f32 {
        self.near_radius / SQUEEZES[0]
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
/// When the ground is in the way, the boom lifts at once, or shortens if lifting does not help. Then it eases back. With
/// [aim smoothing](Chase::with_aim_smoothing) and a [look-ahead](Chase::with_look_ahead) it moves on springs instead,
/// and gives way before it must.
///
/// Where there is no room for its near radius at all, it keeps the view alone and is [`Blocked`](super::Status::Blocked).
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
    /// The settings decide which of the two is used.
    rigid: Vec<rigid::Rig>,
    damped: Vec<damped::Rig>,
    poses: Vec<Pose>,
    /// That of a world, at the last step.
    anchor: Option<Anchor>,
    buffers: Buffers,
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
                ("aim smoothing", chase.aim_smoothing, NOT_NEGATIVE),
                ("look-ahead", chase.look_ahead, NOT_NEGATIVE),
            ],
        )?;
        let (rigid, damped, poses, anchor, buffers) = Default::default();
        Ok(Self { chase, rigid, damped, poses, anchor, buffers })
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
        let Self { chase, rigid, damped, poses, anchor, buffers } = self;
        let now = terrain.world().map(|world| world.anchor());
        if let Some((old, now)) = std::mem::replace(anchor, now).zip(now).filter(|(old, now)| old != now) {
            let [x, z] = now.to_local(old.position());
            rigid
                .iter_mut()
                .for_each(|rig| rig.pose.position = (rig.pose.place() + Vec3::new(x, 0.0, z)).into());
            damped.iter_mut().for_each(|rig| rig.shift(Vec3::new(x, 0.0, z)));
        }
        let mut survey = Survey::new(terrain, buffers);
        if chase.look_ahead == 0.0 && chase.aim_smoothing == 0.0 {
            rigid::step(chase, &mut survey, rigid, subjects, seconds)?;
            poses.clear();
            poses.extend(rigid.iter().map(|rig| rig.pose));
        } else {
            damped::step(chase, &mut survey, damped, subjects, seconds)?;
            poses.clear();
            poses.extend(damped.iter().map(|rig| rig.pose));
        }
        Ok(survey.report)
    }
}

/// The unit vector along a boom, from its foot.
fn backward(yaw: f32, elevation: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(elevation);
    raised(heading(yaw) * -cosine, sine)
}

impl fmt::Debug for ChaseCameras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChaseCameras").field("chase", &self.chase).field("count", &self.poses.len()).finish()
    }
}
