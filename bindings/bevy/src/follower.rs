//! Walkers, cars, boats, aircraft and cameras, as components.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use trueground::follow::{Bodies, Model, Move, Pose, Status};
use trueground::{Miss, Terrain};

use crate::ground::MainGround;

/// Moves an entity over the ground as one of the models of [`trueground::follow`]: it keeps its storey, stops at walls and
/// rides platforms. Entities with equal models and layers take each step together.
///
/// You set its [`wish`](Self::wish), and it sets the `Transform`, whose `forward` is the way that the body faces. To
/// teleport it, set the translation yourself. It must have no parent.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Follower<M: Model + Send + Sync + 'static> {
    /// Its size and its limits.
    pub model: M,
    /// Where it is to go, in every frame until you change this.
    pub wish: Move,
    /// The layers that it meets. The default is all; if it is ground itself, leave out its own.
    pub layers: u32,
    pose: Option<Pose>,
}

impl<M: Model + Send + Sync + 'static> Follower<M> {
    /// It starts on the highest floor under its `Transform`, or else on the topmost ground, and stands still.
    pub fn new(model: M) -> Self {
        Self { model, wish: Move::default(), layers: u32::MAX, pose: None }
    }

    /// Sets the [`wish`](Self::wish).
    #[must_use]
    pub fn with_wish(self, wish: Move) -> Self {
        Self { wish, ..self }
    }

    /// Where its last step took it, and what it met there.
    pub fn pose(&self) -> Option<Pose> {
        self.pose
    }
}

pub(crate) struct Crowd<M: Model> {
    model: M,
    layers: u32,
    /// `None` if the model is out of range.
    bodies: Option<Bodies<M>>,
    entities: Vec<Entity>,
}

type Followers<'w, 's, M> =
    Query<'w, 's, (Entity, &'static mut Follower<M>, &'static mut Transform, Has<ChildOf>)>;

pub(crate) fn step<M>(
    main: Res<MainGround>,
    time: Res<Time>,
    mut crowds: Local<Vec<Crowd<M>>>,
    mut enrolled: Local<EntityHashSet>,
    mut followers: Followers<M>,
) -> Result
where
    M: Model + Copy + PartialEq + Send + Sync + 'static,
    Bodies<M>: Send,
{
    crowds.retain_mut(|crowd| crowd.dismiss(&followers, &mut enrolled));
    if enrolled.len() < followers.iter().len() {
        for (entity, follower, _, has_parent) in
            followers.iter().filter(|(entity, ..)| enrolled.insert(*entity))
        {
            if has_parent {
                warn!("{entity} is a Follower and has a parent, whose transform is passed over");
            }
            match crowds.iter_mut().find(|crowd| crowd.suits(follower)) {
                Some(crowd) => crowd.entities.push(entity),
                None => crowds.push(Crowd::around(entity, follower)),
            }
        }
    }
    for crowd in &mut *crowds {
        crowd.step(&main.parts.terrain.on_layers(crowd.layers), &mut followers, time.delta_secs())?;
    }
    Ok(())
}

impl<M: Model + Copy + PartialEq + Send + Sync + 'static> Crowd<M> {
    fn around(entity: Entity, &Follower { model, layers, .. }: &Follower<M>) -> Self {
        let bodies =
            Bodies::new(model).inspect_err(|why| error_once!("{entity} cannot follow the ground: {why}"));
        Self { model, layers, bodies: bodies.ok(), entities: vec![entity] }
    }

    fn suits(&self, follower: &Follower<M>) -> bool {
        (self.model, self.layers) == (follower.model, follower.layers)
    }

    /// Lets go of those that have gone or changed, and returns whether any is left.
    fn dismiss(&mut self, followers: &Followers<M>, enrolled: &mut EntityHashSet) -> bool {
        for index in (0..self.entities.len()).rev() {
            if !followers.get(self.entities[index]).is_ok_and(|(_, follower, ..)| self.suits(follower)) {
                enrolled.remove(&self.entities.swap_remove(index));
                self.bodies.as_mut().and_then(|bodies| bodies.swap_remove(index));
            }
        }
        !self.entities.is_empty()
    }

    fn step(&mut self, terrain: &Terrain, followers: &mut Followers<M>, seconds: f32) -> Result {
        let Some(bodies) = &mut self.bodies else { return Ok(()) };
        let newcomers = followers.iter_many(&self.entities[bodies.poses().len()..]);
        bodies.add(terrain, &Vec::from_iter(newcomers.map(|(_, _, transform, _)| pose_of(transform))))?;

        let mut wishes = Vec::with_capacity(self.entities.len());
        for (index, (_, follower, transform, _)) in followers.iter_many(&self.entities).enumerate() {
            if follower.pose.is_some_and(|pose| transform.translation != pose.into()) {
                bodies.teleport(terrain, index, pose_of(transform))?;
            }
            // It began under the ground, or before that was loaded.
            if let Pose {
                position: [x, _, z],
                yaw,
                clearance: None,
                status: Status::Miss(Miss::NothingBelow),
                ..
            } = bodies.poses()[index]
            {
                bodies.teleport(terrain, index, Pose::above([x, z], yaw))?;
            }
            wishes.push(follower.wish);
        }
        bodies.step(terrain, &wishes, seconds)?;

        for (&entity, &pose) in self.entities.iter().zip(bodies.poses()) {
            let (_, mut follower, mut transform, _) = followers.get_mut(entity)?;
            follower.reborrow().map_unchanged(|own| &mut own.pose).set_if_neq(Some(pose));
            transform.set_if_neq(transform_of(pose).with_scale(transform.scale));
        }
        Ok(())
    }
}

pub(crate) fn pose_of(transform: &Transform) -> Pose {
    let forward = transform.rotation * Vec3::NEG_Z;
    Pose::new(transform.translation, ops::atan2(forward.x, forward.z))
}

/// A body faces +Z, and in Bevy things face −Z.
pub(crate) fn transform_of(pose: Pose) -> Transform {
    Transform::from_translation(pose.into())
        .with_rotation(Quat::from(pose) * Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))
}
