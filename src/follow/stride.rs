//! A stride: a move so short that a model may take it or refuse it whole.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::pose::{Pose, Status};
use super::riding::Collider;
use super::survey::{Asker, Survey};
use crate::{Hit, Miss, NoHit, Result};

/// What makes a model.
pub(super) trait Rules {
    /// What a body remembers beside its pose.
    type State: Copy + Default + std::fmt::Debug + Send + Sync;

    /// Whether it can turn where it cannot go on.
    const IS_ROUND: bool = false;

    fn check(&self) -> Result<()>;
    fn longest_stride(&self) -> f32;

    /// Whether it tries to go along what refuses it.
    fn slides(&self) -> bool {
        false
    }

    /// What a moving part carries and pushes. A body that does not stand on the ground has none.
    fn collider(&self, _: &Pose) -> Option<Collider> {
        None
    }

    /// It has been lifted by this much, together with its ground.
    fn raise(_: &mut Self::State, _: f32) {}

    /// Finishes each stride's `to` and `state`, or refuses it.
    fn judge(&self, survey: &mut Survey, strides: &mut [Stride<Self::State>]) -> Result<()>;
}

#[derive(Clone, Copy)]
pub struct Stride<S> {
    pub from: Pose,
    /// Comes with the x, z and yaw that are asked for.
    pub to: Pose,
    pub state: S,
    pub seconds: f32,
    /// The body is not on the ground yet. It comes from nowhere, and `from` only names its storey.
    pub is_start: bool,
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Copy)]
pub struct Refusal {
    pub status: Status,
    /// The unit normal of what is in the way, seen from above, if it is known.
    pub wall: Option<Vec2>,
}

impl<S> Stride<S> {
    pub fn way(&self) -> Vec2 {
        self.to.point() - self.from.point()
    }

    pub fn refuse(&mut self, status: Status, normal: Vec3) {
        self.refusal = Some(Refusal { status, wall: normal.xz().try_normalize() });
    }

    /// To a body on the move, ground that is only above it is a wall.
    pub fn refuse_for(&mut self, miss: Miss) {
        let is_wall = miss == Miss::NothingBelow && !self.is_start;
        self.refuse(if is_wall { Status::Blocked } else { Status::Miss(miss) }, Vec3::ZERO);
    }

    pub fn refuse_if_hit(&mut self, hits: &[Hit]) {
        if let Some(hit) = hits.iter().map(|hit| hit.get()).find(|&hit| hit != Err(NoHit::Clear)) {
            self.refuse(Status::Blocked, hit.map_or(Vec3::ZERO, |impact| impact.normal.into()));
        }
    }
}

impl<S> Asker for Stride<S> {
    fn is_open(&self) -> bool {
        self.refusal.is_none()
    }
}
