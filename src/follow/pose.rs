//! Where a body is, how it is turned, and how its last step went.

use std::fmt;

use glam::{Vec2, Vec3};

use crate::{Height, MAX_MAGNITUDE, Miss};

/// The place and attitude of a body.
///
/// A body's own +Z is forward, +Y is up and +X is its left. It is turned by yaw, then pitch, then roll. For a view
/// matrix, look along [`forward`](Self::forward) with [`up`](Self::up). With a feature such as `glam_0_34`, it
/// converts to glam's `Vec3`, `Quat`, `Affine3A` and `Mat4`; the arrays suit any other version or library.
///
/// ```
/// use glam::{Mat4, Quat, Vec3};
/// use trueground::follow::Pose;
///
/// let facing_x = Pose::new([1.0, 2.0, 3.0], 90f32.to_radians());
/// assert!((Quat::from_array(facing_x.rotation()) * Vec3::Z).abs_diff_eq(Vec3::X, 1e-6));
///
/// let nose = Mat4::from_cols_array_2d(&facing_x.matrix()).transform_point3(Vec3::Z);
/// assert!(nose.abs_diff_eq(Vec3::new(2.0, 2.0, 3.0), 1e-6));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// In the terrain's frame. Each model says which point of the body this is.
    pub position: [f32; 3],
    /// 0 faces +Z, and a quarter turn faces +X.
    pub yaw: f32,
    /// Positive with the nose up.
    pub pitch: f32,
    /// Positive with the right side down.
    pub roll: f32,
    /// The height above the ground straight below, if there is any.
    pub clearance: Option<f32>,
    /// What the body met in its last step.
    pub status: Status,
}

/// What a body met in a step. It is that body's own answer, and never fails the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It did as it was asked.
    Ok,
    /// There is no ground where it was to go, or what it was given is not finite.
    Miss(Miss),
    /// A wall, a ceiling, a slope or a ledge stopped it or turned it aside.
    Blocked,
    /// A boat has too little water.
    Aground,
    /// An aircraft could not hold its clearance.
    TooLow,
}

impl Pose {
    /// A level pose. As a start, it names the highest floor at or below its position.
    pub fn new(position: impl Into<[f32; 3]>, yaw: f32) -> Self {
        Self { position: position.into(), yaw, pitch: 0.0, roll: 0.0, clearance: None, status: Status::Ok }
    }

    /// A start that names the topmost ground at `[x, z]`. Its y is [`MAX_MAGNITUDE`].
    pub fn above(point: impl Into<[f32; 2]>, yaw: f32) -> Self {
        let [x, z] = point.into();
        Self::new([x, MAX_MAGNITUDE, z], yaw)
    }

    /// The unit vector along which it faces.
    pub fn forward(&self) -> [f32; 3] {
        self.frame().forward.into()
    }

    /// The unit vector out of its top.
    pub fn up(&self) -> [f32; 3] {
        self.frame().up.into()
    }

    /// How it is turned, as a unit quaternion `[x, y, z, w]`.
    pub fn rotation(&self) -> [f32; 4] {
        // About +Y, then −X, then +Z. It is written out because glam's product rounds by target.
        let [(sy, cy), (sx, cx), (sz, cz)] =
            [self.yaw, -self.pitch, self.roll].map(|angle| libm::sincosf(angle / 2.0));
        let [x, y, z, w] = [cy * sx, sy * cx, -sy * sx, cy * cx];
        [x * cz + y * sz, y * cz - x * sz, z * cz + w * sz, w * cz - z * sz]
    }

    /// From the body's frame to the terrain's, column by column.
    pub fn matrix(&self) -> [[f32; 4]; 4] {
        let Frame { left, up, forward, origin } = self.frame();
        [left.extend(0.0), up.extend(0.0), forward.extend(0.0), origin.extend(1.0)].map(Into::into)
    }

    pub(super) fn frame(&self) -> Frame {
        let [(sin_pitch, cos_pitch), (sin_roll, cos_roll)] = [self.pitch, self.roll].map(libm::sincosf);
        let ahead = raised(heading(self.yaw), 0.0);
        let (left, up) = (Vec3::new(ahead.z, 0.0, -ahead.x), Vec3::Y * cos_pitch - ahead * sin_pitch);
        Frame {
            left: left * cos_roll + up * sin_roll,
            up: up * cos_roll - left * sin_roll,
            forward: ahead * cos_pitch + Vec3::Y * sin_pitch,
            origin: self.place(),
        }
    }

    /// The pitch and roll that turn its top along a normal of any length.
    pub(super) fn tilt_to(&self, normal: Vec3) -> [f32; 2] {
        let level = raised(heading(self.yaw), 0.0);
        let (backward, rightward) = (0.0 - normal.dot(level), normal.z * level.x - normal.x * level.z);
        [libm::atan2f(backward, normal.y), libm::atan2f(rightward, Vec2::new(backward, normal.y).length())]
    }

    #[inline]
    pub(super) fn place(&self) -> Vec3 {
        self.position.into()
    }

    #[inline]
    pub(super) fn point(&self) -> Vec2 {
        Vec2::new(self.position[0], self.position[2])
    }

    #[inline]
    pub(super) fn y(&self) -> f32 {
        self.position[1]
    }

    #[inline]
    pub(super) fn is_finite(&self) -> bool {
        self.place().is_finite() && self.yaw.is_finite()
    }

    /// Takes the clearance, and the status, from the ground straight below.
    pub(super) fn measure(&mut self, ground: Height) {
        self.clearance = ground.get().ok().map(|ground| self.y() - ground);
        self.status = ground.get().err().map_or(Status::Ok, Status::Miss);
    }
}

/// A pose as axes. It uses only glam's scalar types, whose bits are the same on every target.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub left: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    pub origin: Vec3,
}

impl Frame {
    pub fn at(&self, [left, up, forward]: [f32; 3]) -> Vec3 {
        self.origin + (self.left * left + self.up * up + self.forward * forward)
    }
}

pub(super) fn heading(yaw: f32) -> Vec2 {
    libm::sincosf(yaw).into()
}

#[inline]
pub(super) fn raised(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => f.pad("ok"),
            Self::Miss(miss) => miss.fmt(f),
            Self::Blocked => f.pad("blocked"),
            Self::Aground => f.pad("aground"),
            Self::TooLow => f.pad("too-low"),
        }
    }
}
