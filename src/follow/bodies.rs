//! Moves any number of bodies of one model, stride by stride.

use std::fmt;
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3Swizzles};

use super::limits::check_time;
use super::pose::{Pose, Status, raised};
use super::riding::Riding;
use super::steering::Move;
use super::stride::{Rules, Stride};
use super::survey::{Buffers, Survey};
use super::trip::Trip;
use super::{Aircraft, Boat, Camera, Car, Walker};
use crate::base::{Count, Error, Result, Subnormals};
use crate::kernel::world_tree::WorldTree;
use crate::{Miss, Report, Terrain};

/// A way to follow the ground. It cannot be implemented elsewhere.
#[allow(private_bounds, reason = "the rules are free to change")]
pub trait Model: Rules {}

impl Model for Aircraft {}
impl Model for Boat {}
impl Model for Camera {}
impl Model for Car {}
impl Model for Walker {}

/// Bodies of one [`Model`], from one to a crowd. They meet the ground, but not each other.
///
/// In a [world](crate::world), a part that has moved since their last step carries the walkers, cars and cameras that stand
/// on it, and pushes those in its way. All bodies keep their place on the map when the origin moves.
///
/// A step is cut into strides that are short beside the body, so a long one jumps nothing, and a body stops within a
/// stride of what is in its way. Many bodies take each stride together, in a few batch queries.
///
/// ```
/// use trueground::follow::{Bodies, Move, Pose, Status, Walker};
/// use trueground::{Backend, Heightfield, Miss, Terrain};
///
/// let yard = Heightfield::new([0.0; 4], [2, 2])?.with_spacing([10.0, 10.0])?;
/// let terrain = Terrain::new(yard, &Backend::auto())?;
/// let mut crowd = Bodies::new(Walker::default())?;
/// crowd.add(&terrain, &[Pose::above([5.0, 5.0], 0.0); 2])?;
///
/// crowd.step(&terrain, &[Move::to([8.0, 5.0]), Move::to([80.0, 5.0])], 1.0)?;
/// assert_eq!(crowd.poses()[0].position, [8.0, 0.0, 5.0]);
/// assert_eq!(crowd.poses()[1].status, Status::Miss(Miss::Outside)); // it stands at the edge
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone)]
pub struct Bodies<M: Model> {
    pub(super) model: M,
    poses: Vec<Pose>,
    /// None until a body has found the ground.
    memories: Vec<Option<Memory<M::State>>>,
    trips: Vec<Trip>,
    strides: Vec<Stride<M::State>>,
    buffers: Buffers,
    riding: Riding,
    /// The bodies that a moving part has pushed since their last step.
    jostled: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Memory<S> {
    state: S,
    /// See [`Trip::carry`].
    carry: Vec2,
}

impl<M: Model> Bodies<M> {
    /// No bodies yet.
    ///
    /// # Errors
    /// One of the model's settings is out of range.
    pub fn new(model: M) -> Result<Self> {
        model.check()?;
        let (poses, memories, trips, strides, buffers, riding, jostled) = Default::default();
        Ok(Self { model, poses, memories, trips, strides, buffers, riding, jostled })
    }

    /// Every body's pose, in the order in which they were added.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// Changes the settings of all bodies from the next step on, as for a crouch or a tide.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn set_model(&mut self, model: M) -> Result<()> {
        model.check().map(|()| self.model = model)
    }

    /// Adds a body at rest at each start. One that finds no ground says why in its status. It then goes wherever it is
    /// sent, at the height of its start, until it finds some.
    ///
    /// # Errors
    /// The GPU fails, or verification does.
    pub fn add(&mut self, terrain: &Terrain, starts: &[Pose]) -> Result<Report> {
        let _mode = Subnormals::kept();
        self.catch_up(terrain);
        let first = self.poses.len();
        self.poses.extend(starts);
        self.memories.resize(self.poses.len(), None);
        self.start(terrain, first, starts)
    }

    /// Puts one body at a new start, whatever lies between.
    ///
    /// # Errors
    /// There is no such body, or as for [`add`](Self::add).
    pub fn teleport(&mut self, terrain: &Terrain, index: usize, start: Pose) -> Result<Report> {
        let _mode = Subnormals::kept();
        if index >= self.poses.len() {
            return Err(Error::input(format!("there is no body {index} among {}", Count(self.poses.len()))));
        }
        self.catch_up(terrain);
        self.start(terrain, index, &[start])
    }

    /// Removes a body, if there is one of that index. The last takes its place.
    pub fn swap_remove(&mut self, index: usize) -> Option<Pose> {
        (index < self.poses.len()).then(|| {
            self.memories.swap_remove(index);
            self.poses.swap_remove(index)
        })
    }

    /// Lets `seconds` pass, with one move for each body. On the CPU, a warm step allocates nothing.
    ///
    /// A body whose move is not finite stands still. One that would need more than 65,536 strides stops after those,
    /// and is [`Status::Blocked`].
    ///
    /// # Errors
    /// The number of moves is wrong, or the time is negative or not finite. Or the GPU or verification fails, which
    /// leaves each body somewhere along its way.
    pub fn step(&mut self, terrain: &Terrain, moves: &[Move], seconds: f32) -> Result<Report> {
        let _mode = Subnormals::kept();
        check_time(seconds)?;
        if moves.len() != self.poses.len() {
            let [moves, bodies] = [moves.len(), self.poses.len()].map(Count);
            return Err(Error::input(format!("there are {moves} moves for {bodies} bodies")));
        }
        let stride = self.model.longest_stride();
        self.catch_up(terrain);
        let report = self.travel(terrain, 0..moves.len(), |body, pose, carry| match carry {
            Some(carry) => Trip::new(body, pose, carry, &moves[body], seconds, stride),
            None => Trip::new(body, pose, Vec2::ZERO, &moves[body], seconds, f32::INFINITY),
        });
        self.jostled.iter().for_each(|&body| self.poses[body].status = Status::Blocked);
        report
    }

    /// Takes each body along with whatever has happened to a world since the last call.
    fn catch_up(&mut self, terrain: &Terrain) {
        let Self { model, poses, memories, riding, jostled, .. } = self;
        jostled.clear();
        let Some(tree) = terrain.world().and_then(|_| terrain.scene().world_tree()) else { return };
        let (tree, collider) =
            (WorldTree { isa: terrain.backend().cpu.isa, ..tree }, model.collider(&Pose::new([0.0; 3], 0.0)));
        let size = collider.map_or(0.0, |collider| {
            collider.radius + collider.centres.map(|centre| centre.length()).into_iter().fold(0.0, f32::max)
        });
        // A body is no more than so many strides from its floor.
        let shift = riding.look(&tree, size + 64.0 * model.longest_stride());
        if shift == DVec3::ZERO && !(collider.is_some() && riding.has_moves()) {
            return;
        }
        for (body, (pose, memory)) in poses.iter_mut().zip(memories).enumerate() {
            let carry = memory.map_or(Vec2::ZERO, |memory| memory.carry);
            let (y, mut position) =
                (pose.y(), pose.place().as_dvec3() + raised(carry, 0.0).as_dvec3() + shift);
            let shifted = Pose { position: position.as_vec3().into(), ..*pose };
            let ride = collider.and_then(|collider| {
                riding.ride(&tree, &shifted, position, || model.collider(pose).unwrap_or(collider))
            });
            if let Some(ride) = &ride {
                (position, pose.yaw) = (ride.position, ride.yaw);
                jostled.extend(ride.is_jostled.then_some(body));
            } else if shift == DVec3::ZERO {
                continue;
            }
            pose.position = position.as_vec3().into();
            if let Some(memory) = memory {
                memory.carry = (position - pose.place().as_dvec3()).as_vec3().xz();
                M::raise(&mut memory.state, pose.y() - y);
            }
        }
    }

    pub(super) fn state(&self, index: usize) -> Option<M::State> {
        self.memories.get(index)?.map(|memory| memory.state)
    }

    fn start(&mut self, terrain: &Terrain, first: usize, starts: &[Pose]) -> Result<Report> {
        for (body, start) in (first..).zip(starts) {
            (self.poses[body], self.memories[body]) = (Pose::new(start.position, start.yaw), None);
        }
        self.travel(terrain, first..first + starts.len(), |body, pose, _| {
            Trip::new(body, pose, Vec2::ZERO, &Move::default(), 0.0, f32::INFINITY)
        })
    }

    /// In each round, every body that is on its way tries one stride. Others set out as those arrive.
    fn travel(
        &mut self,
        terrain: &Terrain,
        mut waiting: Range<usize>,
        set_out: impl Fn(usize, &Pose, Option<Vec2>) -> Trip,
    ) -> Result<Report> {
        let Self { model, poses, memories, trips, strides, buffers, .. } = self;
        let (mut survey, most) = (Survey::new(terrain, buffers), terrain.backend().batch_in_cache());
        trips.clear();
        while !(trips.is_empty() && waiting.is_empty()) {
            let joining = waiting.by_ref().take(most - trips.len());
            trips.extend(
                joining.map(|body| set_out(body, &poses[body], memories[body].map(|memory| memory.carry))),
            );
            strides.clear();
            strides.extend(trips.iter().map(|trip| stride::<M>(trip, poses[trip.body], memories[trip.body])));
            model.judge(&mut survey, strides)?;

            let mut judged = strides.iter();
            trips.retain_mut(|trip| {
                let (pose, Some(stride)) = (&mut poses[trip.body], judged.next()) else { return false };
                let goes_on = match stride.refusal {
                    None => {
                        (*pose, memories[trip.body]) =
                            (stride.to, Some(Memory { state: stride.state, carry: trip.carry }));
                        trip.advance(pose)
                    }
                    Some(refusal) if stride.is_start => {
                        let position = raised(stride.to.point(), pose.y());
                        *pose = Pose { status: refusal.status, ..Pose::new(position, stride.to.yaw) };
                        false
                    }
                    Some(refusal) => trip.turn_aside(pose, refusal, M::IS_ROUND, model.slides()),
                };
                pose.status = trip.setback.unwrap_or(pose.status);
                goes_on
            });
        }
        Ok(survey.report)
    }
}

#[inline(always)]
fn stride<M: Model>(trip: &Trip, from: Pose, memory: Option<Memory<M::State>>) -> Stride<M::State> {
    let state = memory.map(|memory| memory.state);
    let position = raised(trip.next_point(from.point()), from.y()).into();
    let yaw = if M::IS_ROUND || trip.turns() { trip.yaw } else { from.yaw };
    let to = Pose { position, yaw, status: Status::Ok, ..from };
    let (seconds, is_start) = (trip.next_seconds(), state.is_none());
    let mut stride = Stride { from, to, state: state.unwrap_or_default(), seconds, is_start, refusal: None };
    if !to.is_finite() {
        stride.refuse_for(Miss::NonFinite);
    }
    stride
}

impl<M: Model + fmt::Debug> fmt::Debug for Bodies<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bodies").field("model", &self.model).field("count", &self.poses.len()).finish()
    }
}
