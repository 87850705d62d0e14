//! Takes a particle through one step, leg by leg. Its position changes only over a leg that has been found clear.

use super::arithmetic::{clamp, divide, flush};
use super::carry::{Moving, ground_motion};
use super::lanes::Lanes;
use super::leg::{GRAZE, Leg, Obstacle, WATER};
use super::meet::OnStillGround;
use super::response::{MOST_PLANES, Planes, SOFT, is_wedged, rebound};
use super::search::Tree;
use super::vector::Vector;
use crate::query::{Collision, Particle, Response, Touch};

/// Two for each impact. A particle that needs more stays where it has got to.
const MOST_LEGS: u32 = 128;

/// A particle that has met this many planes in one place stops bouncing, and slides.
const MOST_BOUNCES_IN_PLACE: usize = 4;

const ZERO: Vector<f32> = Vector([0.0; 3]);

/// Sees the end of each leg, and with `true` the start of a route on the ground as it is now.
pub(crate) type Watch<'a> = &'a mut dyn FnMut([f32; 3], bool);

/// What a step has come to.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub position: Vector<f32>,
    pub velocity: Vector<f32>,
    pub impacts: u32,
    /// Of the last impact.
    pub point: Vector<f32>,
    pub normal: Vector<f32>,
    pub triangle: u32,
    pub is_crushed: bool,
}

impl Outcome {
    /// Writes an outcome to the particle that it came from. With none, nothing was in its way.
    #[inline(always)]
    pub fn apply(outcome: Option<Self>, particle: &mut Particle, rule: Collision) -> Touch {
        particle.impacts = outcome.map_or(0, |outcome| outcome.impacts);
        let Some(outcome) = outcome else { return Touch::default() };
        if rule.response != Response::Report {
            (particle.position, particle.velocity) = (outcome.position.0, outcome.velocity.0);
        }
        let touch = match (outcome.impacts, outcome.triangle) {
            (0, _) => Touch::default(),
            (_, WATER) => Touch::of_water(outcome.point.0),
            (_, triangle) => Touch::of_ground(outcome.point.0, outcome.normal.0, triangle),
        };
        touch.crushed_if(outcome.is_crushed)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub outcome: Outcome,
    /// Where the next leg ends.
    end: Vector<f32>,
    /// Whether that leg only takes the particle up to an obstacle, or out of one. Then `wanted` is its aim.
    is_aside: bool,
    wanted: Vector<f32>,
    /// The whole step, and what is left of it.
    asked: Vector<f32>,
    motion: Vector<f32>,
    /// The motion and the velocity before `planes` turned them.
    arrival: [Vector<f32>; 2],
    planes: Planes,
    radius: f32,
    travel: f32,
    /// The share of the step that is still to come.
    left: f32,
    /// How far the step presses into what the particle was lying on: as a rule, one step of gravity.
    weight: f32,
    has_bounced: bool,
    /// It was put on the ground, so it has not been lying there.
    pub was_lifted: bool,
}

impl Step {
    pub fn new(outcome: Outcome, end: Vector<f32>, radius: f32, travel: f32) -> Self {
        let motion = end - outcome.position;
        Self {
            outcome,
            end,
            is_aside: false,
            wanted: ZERO,
            asked: motion,
            motion,
            arrival: [motion, outcome.velocity],
            planes: Planes::NONE,
            radius,
            travel,
            left: 1.0,
            weight: 0.0,
            has_bounced: false,
            was_lifted: false,
        }
    }

    /// Leaves it nothing to do but to move by this.
    pub fn nudge(&mut self, by: Vector<f32>) {
        (self.motion, self.wanted, self.planes.count) = (ZERO, by, 0);
        (self.end, self.is_aside) = (self.outcome.position + by, true);
    }

    pub fn run<T: Tree>(&mut self, tree: &T, moving: Option<Moving<T>>, rule: Collision, watch: Watch) {
        for _ in 0..MOST_LEGS {
            let Self { motion, radius, travel, is_aside, .. } = *self;
            let from = self.outcome.position;
            let leg = Leg { from, delta: self.end - from, motion, radius, travel, is_bare: is_aside };
            match leg.or_water(leg.search(tree, OnStillGround), rule.water) {
                None => {
                    self.outcome.position = self.end;
                    watch(self.end.0, false);
                    self.planes.shift(leg.delta);
                    if !is_aside || !self.go_on() {
                        return;
                    }
                }
                Some(obstacle) if self.planes.count < MOST_PLANES => {
                    let ground = moving.map_or(ZERO, |moving| {
                        ground_motion(tree, moving.last, obstacle.found, from) * moving.frame_rate
                    });
                    if !self.meet(&leg, obstacle, ground, rule) {
                        return;
                    }
                }
                Some(_) => break,
            }
        }
        // It has been held up, so its velocity must not run on.
        if !self.has_bounced || self.left == 1.0 {
            self.outcome.velocity = self.outcome.velocity * (1.0 - self.left);
        }
    }

    /// Plans the next leg, and returns whether there is one. `ground` is the obstacle's velocity.
    fn meet(&mut self, leg: &Leg, obstacle: Obstacle, ground: Vector<f32>, rule: Collision) -> bool {
        let Obstacle { normal, gap, skin, .. } = obstacle;
        let (is_near, is_too_near) = (gap <= 2.0 * skin, gap < 0.25 * skin);
        let is_impact = !self.is_aside && self.travel * GRAZE < 0.0 - normal.dot(self.motion);
        if !self.is_aside {
            self.wanted = ZERO;
        }
        if !self.is_aside && !is_near {
            let closing = Lanes::max(0.0 - normal.dot(leg.delta), skin);
            let t = clamp(divide(flush(gap - skin), closing), 0.0, 1.0);
            (self.wanted, self.motion) = (leg.delta * t, self.motion * (1.0 - t));
            (self.left, self.arrival[0]) = (flush(self.left * (1.0 - t)), self.arrival[0] * (1.0 - t));
            // It has slid into a crease along the planes so far, so they hold it there. Else they are behind it.
            if self.has_bounced || !self.is_wedged(normal) || self.planes.count > 2 {
                (self.arrival, self.planes.count) = ([self.motion, self.outcome.velocity], 0);
            }
        }
        self.planes.add(normal, flush(skin - gap), normal.dot(ground));
        if is_impact {
            let is_lying = is_near && !(is_too_near || self.has_bounced || self.was_lifted);
            let inward = 0.0 - normal.dot(self.asked);
            self.weight = if is_lying { Lanes::max(self.weight, inward) } else { self.weight };
            let is_soft =
                is_lying || (0.0 < self.weight && inward <= SOFT * self.weight && !self.has_bounced);
            self.turn(normal, ground, rule, !is_soft && self.planes.count <= MOST_BOUNCES_IN_PLACE);
            let (point, impacts) = (leg.from + self.wanted, self.outcome.impacts + 1);
            self.outcome =
                Outcome { impacts, point, normal, triangle: obstacle.found.triangle, ..self.outcome };
        }
        if !self.is_aside && is_near && !is_too_near {
            return self.go_on();
        }
        let shift = self.planes.pushed(self.wanted).unwrap_or_else(|| self.squeeze(skin));
        (self.end, self.is_aside) = (leg.from + shift, true);
        true
    }

    /// Whether the step that was asked for presses into the crease between the last impact and this normal.
    fn is_wedged(&self, normal: Vector<f32>) -> bool {
        is_wedged(self.asked, [self.outcome.normal, normal], self.travel * GRAZE)
    }

    fn turn(&mut self, normal: Vector<f32>, ground: Vector<f32>, rule: Collision, may_bounce: bool) {
        if rule.response != Response::Rebound {
            (self.motion, self.outcome.velocity) = (ZERO, ground);
            self.arrival = [ZERO, ground];
        } else if may_bounce && rule.restitution > 0.0 {
            let (motion, is_gripped) = rebound(self.motion, normal, rule.restitution, rule.friction);
            let velocity = rebound(self.outcome.velocity - ground, normal, rule.restitution, rule.friction).0;
            // Left in the air, it would fall a little way in every step, and so creep or rattle for good.
            let is_gripped = is_gripped || (rule.friction > 0.0 && self.is_wedged(normal));
            (self.motion, self.outcome.velocity) =
                (if is_gripped { ZERO } else { motion }, velocity + ground);
            (self.arrival, self.has_bounced) = ([self.motion, self.outcome.velocity], true);
        } else {
            let (planes, mut speeds) = (&self.planes, self.planes.speeds);
            (0..planes.count).for_each(|k| speeds[k] = flush(speeds[k] - planes.normals[k].dot(ground)));
            self.motion = planes.slid(self.arrival[0], &[0.0; _], rule.friction);
            // Friction against one surface does not slow what another pushes.
            let velocity = planes.slid(self.arrival[1] - ground, &speeds, rule.friction);
            self.outcome.velocity = planes.slid(velocity, &speeds, 0.0) + ground;
        }
    }

    /// Aims along what is left of the motion, and back to a skin from the planes. Returns whether any is left.
    fn go_on(&mut self) -> bool {
        let last = self.planes.count.max(1) - 1;
        let settling =
            self.planes.normals[last] * if self.planes.count > 0 { self.planes.needs[last] } else { 0.0 };
        let push = self.planes.pushed(settling).unwrap_or(ZERO);
        (self.end, self.is_aside) = (self.outcome.position + (self.motion + push), false);
        self.motion.largest_magnitude() > 0.0
    }

    /// There is no room. A sphere goes on as one that fits, so that at least its centre passes through nothing.
    fn squeeze(&mut self, skin: f32) -> Vector<f32> {
        let (last, wanted) = (self.planes.count - 1, self.wanted);
        let short = |k: usize| flush(self.planes.needs[k] - self.planes.normals[k].dot(wanted));
        let excess = flush(0.5 * (short(last) + (0..last).map(short).fold(0.0, Lanes::max)));
        if self.radius > 0.0 {
            self.outcome.is_crushed |= excess > 2.0 * skin;
            self.radius = Lanes::max(flush(self.radius - (Lanes::max(excess, 0.0) + skin)), 0.0);
            self.planes.count = 0;
        }
        wanted
    }
}
