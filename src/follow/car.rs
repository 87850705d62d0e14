//! A car on four sprung wheels.

use glam::{Vec2, Vec3};

use super::bodies::Bodies;
use super::easing::{Spring, Swing};
use super::limits::{NOT_NEGATIVE, POSITIVE, check, skin};
use super::pose::{Pose, raised};
use super::riding::Collider;
use super::stride::{Rules, Stride};
use super::survey::{Survey, Sweep};
use crate::{Height, Miss, Result};

/// Short of a quarter turn, at which the wheels would be over one another.
const GREATEST_TILT: f32 = 1.4;

/// A vehicle on four wheels. Its position is the middle of its belly, the rectangle between the wheels.
///
/// Its height, pitch and roll follow the wheels' contacts through springs. Then it is lifted until no wheel is pushed
/// beyond its travel, and no part of the belly is in the ground. It climbs any slope, and walls stop it.
///
/// At a miss it stops, before a wheel leaves the ground.
///
/// ```
/// use trueground::follow::Car;
///
/// let truck = Car::new(6.0, 2.2).with_wheel_radius(0.55).with_clearance(0.5).with_stiffness(1.0);
/// let bicycle = Car::new(1.05, 0.1).with_wheel_radius(0.35).with_travel(0.01).with_stiffness(8.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Car {
    wheelbase: f32,
    track: f32,
    wheel_radius: f32,
    clearance: f32,
    travel: f32,
    stiffness: f32,
    damping: f32,
}

impl Car {
    /// A car with these distances between its axles, and between its left and right wheels.
    pub const fn new(wheelbase: f32, track: f32) -> Self {
        let (wheel_radius, clearance, travel) = (wheelbase / 8.0, wheelbase / 12.0, wheelbase / 24.0);
        Self { wheelbase, track, wheel_radius, clearance, travel, stiffness: 1.5, damping: 0.5 }
    }

    /// Each wheel is a sphere of this radius. The default is an eighth of the wheelbase.
    #[must_use]
    pub const fn with_wheel_radius(self, wheel_radius: f32) -> Self {
        Self { wheel_radius, ..self }
    }

    /// The belly's height at rest on level ground. The default is a twelfth of the wheelbase.
    #[must_use]
    pub const fn with_clearance(self, clearance: f32) -> Self {
        Self { clearance, ..self }
    }

    /// How far a wheel can move up or down from rest. The default is a twenty-fourth of the wheelbase.
    #[must_use]
    pub const fn with_travel(self, travel: f32) -> Self {
        Self { travel, ..self }
    }

    /// The natural frequency of the springs, in hertz. The default is 1.5.
    #[must_use]
    pub const fn with_stiffness(self, stiffness: f32) -> Self {
        Self { stiffness, ..self }
    }

    /// From 0, which bounces for ever, to 1, which just does not. The default is 0.5.
    #[must_use]
    pub const fn with_damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }
}

impl Default for Car {
    /// A wheelbase of 2.7 and a track of 1.6.
    fn default() -> Self {
        Self::new(2.7, 1.6)
    }
}

impl Bodies<Car> {
    /// The centres of a car's wheels: front left, front right, rear left, rear right. Each moves straight up and down.
    /// `None` if there is no such car, or it has not found the ground.
    pub fn wheels(&self, index: usize) -> Option<[[f32; 3]; 4]> {
        let (chassis, car) = (self.state(index)?, &self.model);
        let mounts = car.mounts(&self.poses()[index]);
        Some([0, 1, 2, 3].map(|k| mounts[k].with_y(chassis.rests[k].max(mounts[k].y - car.travel)).into()))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Chassis {
    /// Height, pitch and roll.
    springs: [Spring; 3],
    /// How high each wheel's centre is when it touches the ground.
    rests: [f32; 4],
    /// It stands, and the floor under it is not where it was.
    is_on_new_ground: bool,
}

impl Rules for Car {
    type State = Chassis;

    fn check(&self) -> Result<()> {
        check(
            "car",
            [
                ("wheelbase", self.wheelbase, POSITIVE),
                ("track", self.track, POSITIVE),
                ("wheel radius", self.wheel_radius, NOT_NEGATIVE),
                ("clearance", self.clearance, NOT_NEGATIVE),
                ("travel", self.travel, NOT_NEGATIVE),
                ("stiffness", self.stiffness, POSITIVE),
                ("damping", self.damping, 0.0..=1.0),
            ],
        )
    }

    fn longest_stride(&self) -> f32 {
        self.wheelbase / 16.0
    }

    fn collider(&self, pose: &Pose) -> Option<Collider> {
        let frame = Pose { position: [0.0; 3], ..*pose }.frame();
        Some(Collider {
            centres: [0.5, 0.0, -0.5].map(|end| frame.at(self.bumper(end))),
            radius: self.track / 2.0,
        })
    }

    fn raise(chassis: &mut Chassis, by: f32) {
        chassis.springs[0].target += by;
        chassis.rests = chassis.rests.map(|rest| rest + by);
    }

    fn judge(&self, survey: &mut Survey, strides: &mut [Stride<Chassis>]) -> Result<()> {
        // On a mesh, ground higher than this over a part of the car is a wall, or another storey.
        let reach = Vec3::Y * (self.wheel_radius + self.travel + self.longest_stride());
        let wheels = |stride: &Stride<Chassis>| self.mounts(&stride.to).map(|mount| mount + reach);
        survey.floors(strides, self.wheel_radius, wheels, |stride, rests| {
            if touch_down(stride, rests) {
                self.swing(stride);
            }
        })?;

        // Tilting has moved the wheels, so they are dropped again, now with a margin for rounding.
        survey.floors(strides, self.wheel_radius * (1.0 + 1.0 / 1024.0), wheels, |stride, rests| {
            if touch_down(stride, rests) {
                stride.state.rests = stride.state.rests.map(|rest| rest + skin(stride.to.position));
                let mounts = self.mounts(&stride.to);
                lift(&mut stride.to, (0..4).map(|k| stride.state.rests[k] - (mounts[k].y + self.travel)));
            }
        })?;

        let belly = Belly::new(self);
        let under = |stride: &Stride<Chassis>| {
            belly.centres(&stride.to).map(move |at| at + reach - Vec3::Y * belly.depth)
        };
        survey.floors(strides, belly.radius, under, |stride, rests| {
            if rests.contains(&Miss::NothingBelow.into()) {
                return stride.refuse_for(Miss::NothingBelow);
            }
            let spheres = belly.centres(&stride.to).zip(rests);
            lift(&mut stride.to, spheres.filter_map(|(centre, rest)| Some(rest.get().ok()? - centre.y)));
        })?;

        let middle = |stride: &Stride<Chassis>| [raised(stride.to.point(), stride.to.y())];
        survey.floors(strides, 0.0, middle, |stride, floors| {
            stride.to.clearance = floors[0].get().ok().map(|floor| stride.to.y() - floor);
        })?;

        if !survey.has_storeys {
            return Ok(());
        }
        survey.sweeps(strides, |stride| self.bumpers(stride), Stride::refuse_if_hit)?;

        // A car that is astride a wall, or tilts a wheel onto another storey, must not take its middle through.
        // But ground that has moved under a car that stands may have risen past it, and lifts it all the same.
        let behind = |stride: &Stride<Chassis>| {
            (!stride.is_start && stride.way() == Vec2::ZERO).then(|| stride.from.place())
        };
        strides.iter_mut().for_each(|stride| stride.state.is_on_new_ground = false);
        survey.floors(strides, 0.0, behind, |Stride { from, state, .. }, floors| {
            state.is_on_new_ground = floors[0].get().ok().map(|floor| from.y() - floor) != from.clearance;
        })?;
        let way = |stride: &Stride<Chassis>| {
            let middle = Sweep { from: stride.from.place(), to: stride.to.place(), radius: 0.0 };
            (!stride.is_start && !stride.state.is_on_new_ground && middle.from != middle.to).then_some(middle)
        };
        survey.sweeps(strides, way, Stride::refuse_if_hit)
    }
}

impl Car {
    /// Where the wheels' centres are with the springs at rest.
    fn mounts(&self, pose: &Pose) -> [Vec3; 4] {
        let (frame, [left, front]) = (pose.frame(), [self.track / 2.0, self.wheelbase / 2.0]);
        [[left, front], [-left, front], [left, -front], [-left, -front]]
            .map(|[x, z]| frame.at([x, self.wheel_radius - self.clearance, z]))
    }

    /// Lets the body swing after the plane through its wheels.
    fn swing(&self, Stride { to, state: chassis, seconds, is_start, .. }: &mut Stride<Chassis>) {
        let mounts = self.mounts(to);
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| mounts[k].with_y(chassis.rests[k]));
        let tilt = to.tilt_to(((a - c) + (b - d)).cross((a - b) + (c - d)));
        let [pitch, roll] = tilt.map(|angle| angle.clamp(-GREATEST_TILT, GREATEST_TILT));
        let (centre, up) = ((a + b + c + d) / 4.0, Vec3::from(Pose { pitch, roll, ..*to }.up()));
        let aside = (centre - to.place()).with_y(0.0);
        let height = centre.y + (self.clearance - self.wheel_radius + aside.dot(up)) / up.y;

        let swing = Swing::new(self.stiffness, self.damping, *seconds);
        let levers = [1.0, self.wheelbase / 2.0, self.track / 2.0];
        for ((spring, target), lever) in chassis.springs.iter_mut().zip([height, pitch, roll]).zip(levers) {
            *spring = match is_start {
                true => Spring::at_rest(target),
                false => spring.follow(target, &swing, self.travel / lever),
            };
        }
        let [height, pitch, roll] = chassis.springs.map(Spring::value);
        [to.pitch, to.roll] = [pitch, roll].map(|angle| angle.clamp(-GREATEST_TILT, GREATEST_TILT));
        to.position[1] = height;
    }

    /// The centre of a sphere as wide as the car, above whatever the wheels can climb, at a share of the wheelbase.
    fn bumper(&self, along: f32) -> [f32; 3] {
        [0.0, self.wheel_radius + self.travel + self.track / 2.0 - self.clearance, along * self.wheelbase]
    }

    /// One over each axle.
    fn bumpers(&self, stride: &Stride<Chassis>) -> impl Iterator<Item = Sweep> + use<> {
        let (from, to, radius) = (stride.from.frame(), stride.to.frame(), self.track / 2.0);
        let sweeps = [0.5, -0.5].map(|end| {
            let centre = self.bumper(end);
            Sweep { from: from.at(centre), to: to.at(centre), radius }
        });
        let has_moved = stride.way() != Vec2::ZERO || stride.to.yaw != stride.from.yaw;
        sweeps.into_iter().take(if has_moved && !stride.is_start { 2 } else { 0 })
    }
}

/// Notes where the wheels rest, or refuses the stride if one does not.
fn touch_down(stride: &mut Stride<Chassis>, rests: &[Height]) -> bool {
    for (wheel, rest) in rests.iter().enumerate() {
        match rest.get() {
            Ok(rest) => stride.state.rests[wheel] = rest,
            Err(miss) => stride.refuse_for(miss),
        }
    }
    stride.refusal.is_none()
}

/// Raises a pose by the greatest of the depths, if any is positive.
fn lift(pose: &mut Pose, depths: impl Iterator<Item = f32>) {
    let skin = skin(pose.position);
    pose.position[1] += depths.fold(0.0, |deepest, depth| (depth + skin).max(deepest));
}

/// The belly as tiles, each inside a sphere. If every sphere is out of the ground, so is all of the belly: no crest can
/// rise between probes. The spheres are large and set high, so that they bulge out little beneath.
#[derive(Clone, Copy)]
struct Belly {
    tiles: [u32; 2],
    tile: Vec2,
    radius: f32,
    /// From the spheres' centres down to the belly.
    depth: f32,
}

impl Belly {
    fn new(car: &Car) -> Self {
        let count = |side: f32, most| libm::ceilf(side / (2.5 * car.clearance)).clamp(1.0, most);
        let tiles = Vec2::new(count(car.track, 4.0), count(car.wheelbase, 8.0));
        let tile = Vec2::new(car.track, car.wheelbase) / tiles;
        let corner = tile.length() / 2.0;
        let bulge = (car.clearance / 3.0).clamp(corner / 8.0, corner);
        let radius = (corner * corner + bulge * bulge) / (2.0 * bulge);
        Self { tiles: tiles.as_uvec2().into(), tile, radius, depth: radius - bulge }
    }

    fn centres(self, pose: &Pose) -> impl Iterator<Item = Vec3> + use<> {
        let (frame, [across, along]) = (pose.frame(), self.tiles);
        let from_middle = |k: u32, count: u32| k as f32 - (count - 1) as f32 / 2.0;
        (0..across * along).map(move |k| {
            let at = self.tile * Vec2::new(from_middle(k % across, across), from_middle(k / across, along));
            frame.at([at.x, self.depth, at.y])
        })
    }
}
