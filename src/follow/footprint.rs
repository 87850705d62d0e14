//! Sets props on the ground.

use glam::{Vec2, Vec3};

use super::limits::{ACUTE, POSITIVE, check};
use super::pose::{Frame, Pose, Status, raised};
use super::survey::{Asker, Buffers, Survey};
use crate::base::Subnormals;
use crate::{Height, Miss, Report, Result, Terrain};

/// Probes along each side.
const SIDE: usize = 5;

/// Tilting moves the probes, so the fit is made again.
const FITS: usize = 2;

/// The rectangle on which a prop stands. It is laid in the plane that best fits 5 × 5 probes.
///
/// ```
/// use trueground::follow::{Footprint, Pose};
/// use trueground::{Backend, Heightfield, Terrain};
///
/// let ramp = Heightfield::new([0.0, 0.0, 10.0, 10.0], [2, 2])?.with_spacing([10.0, 10.0])?;
/// let terrain = Terrain::new(ramp, &Backend::auto())?;
///
/// let mut crates = [Pose::above([5.0, 5.0], 0.0)];
/// Footprint::new(1.0, 2.0).place(&terrain, &mut crates)?;
/// assert!((crates[0].pitch.to_degrees() - 45.0).abs() < 1e-3);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    size: Vec2,
    max_tilt: f32,
    seat: Seat,
}

/// How deep a [`Footprint`] sits in uneven ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Seat {
    /// On the highest probe, as a crate does.
    #[default]
    Resting,
    /// At the probes' mean.
    Balanced,
    /// At the lowest probe, so that no gap shows under a house or a rock.
    Sunk,
}

struct Prop {
    fitted: Pose,
    /// The highest floor that counts.
    level: f32,
}

impl Asker for Prop {
    fn is_open(&self) -> bool {
        self.fitted.status == Status::Ok
    }
}

impl Footprint {
    /// A rectangle that is `width` from side to side and `length` from back to front.
    pub const fn new(width: f32, length: f32) -> Self {
        Self { size: Vec2::new(width, length), max_tilt: 1.4, seat: Seat::Resting }
    }

    /// The most that it leans, in radians. The default is 1.4, and 0 keeps a tree or a house upright.
    #[must_use]
    pub const fn with_max_tilt(self, max_tilt: f32) -> Self {
        Self { max_tilt, ..self }
    }

    /// How deep it sits. The default is [`Seat::Resting`].
    #[must_use]
    pub const fn with_seat(self, seat: Seat) -> Self {
        Self { seat, ..self }
    }

    /// Sets the height, pitch and roll of each pose, whose position is the middle of the rectangle. Its floor is the
    /// highest at or below it. If any probe misses, it stays as it was and its status says why.
    ///
    /// # Errors
    /// A setting is out of range, the GPU fails, or verification does.
    pub fn place(&self, terrain: &Terrain, poses: &mut [Pose]) -> Result<Report> {
        let _mode = Subnormals::kept();
        check(
            "footprint",
            [
                ("width", self.size.x, POSITIVE),
                ("length", self.size.y, POSITIVE),
                ("greatest tilt in radians", self.max_tilt, ACUTE),
            ],
        )?;
        let mut buffers = Buffers::default();
        let mut survey = Survey::new(terrain, &mut buffers);
        let prop = |pose: &Pose| Prop { fitted: Pose::new(pose.position, pose.yaw), level: pose.y() };
        let mut props: Vec<_> = poses.iter().map(prop).collect();

        let middle = |prop: &Prop| [raised(prop.fitted.point(), prop.level)];
        survey.floors(&mut props, 0.0, middle, |prop, floors| match floors[0].get() {
            // The uphill side may be higher than the start, by as much as a slope of 45° makes it.
            Ok(floor) => {
                (prop.fitted.position[1], prop.level) =
                    (floor, prop.level.max(floor + self.size.length() / 2.0))
            }
            Err(miss) => prop.fitted.status = Status::Miss(miss),
        })?;
        for round in 0..=FITS {
            let probes = |prop: &Prop| self.probes(prop.fitted.frame()).map(|probe| probe.with_y(prop.level));
            survey.floors(&mut props, 0.0, probes, |Prop { fitted, .. }, floors| {
                match self.ground(fitted, floors) {
                    Ok(ground) if round < FITS => self.tilt(fitted, &ground),
                    Ok(ground) => self.sit(fitted, &ground),
                    Err(miss) => fitted.status = Status::Miss(miss),
                }
            })?;
        }
        for (pose, Prop { fitted, .. }) in poses.iter_mut().zip(props) {
            *pose =
                if fitted.status == Status::Ok { fitted } else { Pose { status: fitted.status, ..*pose } };
        }
        Ok(survey.report)
    }

    fn probes(&self, frame: Frame) -> [Vec3; SIDE * SIDE] {
        std::array::from_fn(|k| frame.at(raised(self.size * lattice(k), 0.0).into()))
    }

    fn ground(&self, pose: &Pose, floors: &[Height]) -> Result<[Vec3; SIDE * SIDE], Miss> {
        let mut points = self.probes(pose.frame());
        for (point, floor) in points.iter_mut().zip(floors) {
            point.y = floor.get()?;
        }
        Ok(points)
    }

    /// On a symmetric lattice, the least-squares plane runs along the points' first moments.
    fn tilt(&self, pose: &mut Pose, ground: &[Vec3]) {
        let moment = |axis: usize| -> Vec3 {
            ground.iter().enumerate().map(|(k, &point)| (point - pose.place()) * lattice(k)[axis]).sum()
        };
        let up = moment(1).cross(moment(0)).normalize_or(Vec3::Y);
        let (sine, cosine) = libm::sincosf(self.max_tilt);
        let up =
            if up.y >= cosine { up } else { up.with_y(0.0).normalize_or_zero() * sine + Vec3::Y * cosine };
        [pose.pitch, pose.roll] = pose.tilt_to(up);
    }

    fn sit(&self, pose: &mut Pose, ground: &[Vec3]) {
        let depths = ground.iter().zip(self.probes(pose.frame())).map(|(ground, probe)| ground.y - probe.y);
        pose.position[1] += match self.seat {
            Seat::Resting => depths.fold(f32::MIN, f32::max),
            Seat::Balanced => depths.sum::<f32>() / ground.len() as f32,
            Seat::Sunk => depths.fold(f32::MAX, f32::min),
        };
        pose.clearance = Some(pose.y() - ground[ground.len() / 2].y);
    }
}

/// A probe's place to the left and ahead, from −½ to ½.
fn lattice(probe: usize) -> Vec2 {
    Vec2::new((probe % SIDE) as f32, (probe / SIDE) as f32) / (SIDE - 1) as f32 - 0.5
}
