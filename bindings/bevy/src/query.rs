//! Questions about the ground, from any system.

use std::ops::Deref;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use trueground::{Probe, Segment, Terrain};

use crate::ground::MainGround;

/// Asks every [`Ground`](crate::Ground) at once, as it was at the last [`Sync`](crate::GroundSystems::Sync).
///
/// It dereferences to a [`Terrain`], which has the batches, the layers and the reason for each miss.
#[derive(SystemParam)]
pub struct GroundQuery<'w> {
    main: Res<'w, MainGround>,
}

/// Where a query met the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundHit {
    /// The one with the [`Ground`](crate::Ground).
    pub entity: Entity,
    /// Of a sweep, the centre of the sphere.
    pub point: Vec3,
    /// A unit vector.
    pub normal: Vec3,
    /// From where the query started.
    pub distance: f32,
}

impl GroundQuery<'_> {
    /// The height of the topmost ground at an x and a z.
    pub fn height_at(&self, point: Vec2) -> Option<f32> {
        self.height(point).get().ok()
    }

    /// The highest floor that is no more than `step` above a position.
    pub fn floor_under(&self, position: Vec3, step: f32) -> Option<GroundHit> {
        let contact = self.contact(position, Probe::step(step));
        self.met(
            position,
            position.with_y(contact.height().get().ok()?),
            contact.normal(),
            contact.triangle()?,
        )
    }

    /// The first ground along a ray. One that starts under the ground meets none.
    pub fn cast_ray(&self, ray: Ray3d) -> Option<GroundHit> {
        self.first_hit(Segment::ray(ray.origin, *ray.direction))
    }

    /// The first ground that a sphere meets on its way. With a radius of 0 that is a segment.
    pub fn sweep(&self, start: Vec3, end: Vec3, radius: f32) -> Option<GroundHit> {
        self.first_hit(Segment::new(start, end).with_radius(radius))
    }

    /// Whose the triangle is that one of the terrain's answers names.
    pub fn entity_of(&self, triangle: u32) -> Option<Entity> {
        self.main.parts.entity_of(triangle)
    }

    fn first_hit(&self, segment: Segment) -> Option<GroundHit> {
        let impact = self.hit(segment).get().ok()?;
        self.met(segment.start().into(), impact.point.into(), impact.normal, impact.triangle)
    }

    fn met(&self, start: Vec3, point: Vec3, normal: [f32; 3], triangle: u32) -> Option<GroundHit> {
        Some(GroundHit {
            entity: self.entity_of(triangle)?,
            point,
            normal: normal.into(),
            distance: start.distance(point),
        })
    }
}

impl Deref for GroundQuery<'_> {
    type Target = Terrain;

    fn deref(&self) -> &Terrain {
        &self.main.parts.terrain
    }
}
