//! One body's way through one step: its strides, and what it tries when one is refused.

use glam::Vec2;

use super::limits::skin;
use super::pose::{Pose, Status};
use super::steering::Move;
use super::stride::Refusal;
use crate::Miss;

/// Bounds the work of a step, however far it is asked to go.
const MOST_STRIDES: f64 = 65_536.0;

/// A slide that keeps less than this share of its stride is a stop.
const LEAST_SLIDE: f32 = 1.0 / 64.0;

#[derive(Clone, Copy)]
pub struct Trip {
    pub body: usize,
    pub yaw: f32,
    /// The first thing that went wrong. It is the status of the whole step.
    pub setback: Option<Status>,
    /// What f32 has dropped from the goal. Without it, short steps far from the origin would drift with the frame rate.
    pub carry: Vec2,
    goal: Vec2,
    strides_left: u32,
    seconds_left: f32,
    /// The goal is only as far as [`MOST_STRIDES`] reach.
    falls_short: bool,
    course: Course,
}

#[derive(Clone, Copy, PartialEq)]
enum Course {
    Straight,
    /// Takes `way` in place of `wanted`.
    Aside {
        wanted: Vec2,
        way: Vec2,
        wall: Option<Vec2>,
        is_second_try: bool,
    },
    /// Has no room to turn, and goes on as it faces, which lets it back away.
    Unturned,
    /// Lets the rest of the time pass on the spot.
    Stopped,
}

impl Trip {
    #[inline]
    pub fn new(
        body: usize,
        from: &Pose,
        carry: Vec2,
        wish: &Move,
        seconds: f32,
        longest_stride: f32,
    ) -> Self {
        let start = from.point();
        let mut trip = Self {
            body,
            yaw: from.yaw,
            setback: None,
            carry: Vec2::ZERO,
            goal: start,
            strides_left: 1,
            seconds_left: seconds,
            falls_short: false,
            course: Course::Straight,
        };
        let Some((mut goal, yaw)) = wish.goal(from, carry, seconds) else {
            return Self { setback: Some(Status::Miss(Miss::NonFinite)), ..trip };
        };
        let way = goal - start.as_dvec2();
        let strides = way.length() / f64::from(longest_stride);
        if strides > MOST_STRIDES {
            goal = start.as_dvec2() + way * (MOST_STRIDES / strides);
            trip.falls_short = true;
        }
        if strides > 1.0 {
            trip.strides_left = libm::ceil(strides.min(MOST_STRIDES)) as u32;
        }
        let rounded = goal.as_vec2().clamp(Vec2::MIN, Vec2::MAX);
        Self { goal: rounded, carry: (goal - rounded.as_dvec2()).as_vec2(), yaw, ..trip }
    }

    #[inline]
    pub fn turns(&self) -> bool {
        !matches!(self.course, Course::Unturned | Course::Stopped)
    }

    #[inline]
    pub fn next_point(&self, from: Vec2) -> Vec2 {
        match self.course {
            Course::Straight | Course::Unturned if self.strides_left == 1 => self.goal,
            Course::Straight | Course::Unturned => from + (self.goal - from) / self.strides_left as f32,
            Course::Aside { way, .. } => from + way,
            Course::Stopped => from,
        }
    }

    #[inline]
    pub fn next_seconds(&self) -> f32 {
        self.seconds_left / self.strides_left as f32
    }

    /// The stride was taken. Returns whether there is another.
    #[inline]
    pub fn advance(&mut self, reached: &Pose) -> bool {
        if let Course::Aside { wanted, way, .. } = self.course {
            self.goal += way - wanted;
        }
        self.seconds_left -= self.next_seconds();
        (self.strides_left, self.course) = (self.strides_left - 1, Course::Straight);
        if reached.status == Status::TooLow {
            self.setback.get_or_insert(Status::TooLow);
        } else if self.strides_left == 0 && self.falls_short && reached.status == Status::Ok {
            self.setback.get_or_insert(Status::Blocked);
        }
        self.strides_left > 0
    }

    /// The stride was refused. Returns whether there is anything left to try.
    ///
    /// A body slides along a wall, and then along a second that it meets. A hole and the map's edge have no normal, so
    /// there it tries one axis and then the other.
    pub fn turn_aside(&mut self, from: &Pose, refusal: Refusal, is_round: bool, slides: bool) -> bool {
        self.setback.get_or_insert(refusal.status);
        self.carry = Vec2::ZERO;
        // A slide leans out a little, lest rounding take it back into the wall.
        let along = |wanted: Vec2, wall: Vec2| {
            wanted.reject_from_normalized(wall) + wall * (skin(from.position) + wanted.length() / 1024.0)
        };
        let tries = match self.course {
            Course::Stopped => return false,
            Course::Straight if !is_round && self.yaw != from.yaw => {
                self.course = Course::Unturned;
                return true;
            }
            Course::Straight if slides => {
                let wanted = self.next_point(from.point()) - from.point();
                let way = refusal.wall.map_or(axes(wanted)[0], |wall| along(wanted, wall));
                Some((wanted, way, false))
            }
            Course::Aside { wanted, wall, is_second_try: false, .. } => {
                let way =
                    refusal.wall.map_or(axes(wanted)[usize::from(wall.is_none())], |w| along(wanted, w));
                wall.is_none_or(|first| way.dot(first) >= 0.0).then_some((wanted, way, true))
            }
            _ => None,
        };
        let gains = |&(wanted, way, _): &(Vec2, Vec2, bool)| {
            way.dot(wanted) > LEAST_SLIDE * LEAST_SLIDE * wanted.length_squared()
        };
        match tries.filter(gains) {
            Some((wanted, way, is_second_try)) => {
                self.course = Course::Aside { wanted, way, wall: refusal.wall, is_second_try };
            }
            None => (self.course, self.strides_left) = (Course::Stopped, 1),
        }
        true
    }
}

/// A vector's parts along X and Z, the longer first.
fn axes(way: Vec2) -> [Vec2; 2] {
    let [x, z] = [way * Vec2::X, way * Vec2::Y];
    if way.x.abs() >= way.y.abs() { [x, z] } else { [z, x] }
}
