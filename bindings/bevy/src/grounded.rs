//! Entities that are kept on the ground.

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use trueground::{Contact, Height, MAX_MAGNITUDE, Miss, Normals, Probe, Terrain};

use crate::ground::MainGround;

/// Keeps an entity on the ground. You set its x and z, and this sets its y. Where there is no ground it stays as it is.
///
/// It stands on the highest floor within its step, so it keeps its storey and passes under a bridge. If it is under all
/// the ground, it rises to the nearest surface. It does not stop at walls: for that, use a [`Follower`](crate::Follower).
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct Grounded {
    /// How far above the ground its origin is. The default is 0.
    pub offset: f32,
    /// How far it climbs in one frame. The default is 0.5, and with infinity it takes the topmost ground.
    pub step: f32,
    /// How far it leans with the slope, from 0, which leaves its rotation alone, to 1. It keeps its heading.
    pub alignment: f32,
    /// The layers that it stands on. The default is all; if it is ground itself, leave out its own.
    pub layers: u32,
}

impl Default for Grounded {
    fn default() -> Self {
        Self { offset: 0.0, step: 0.5, alignment: 0.0, layers: u32::MAX }
    }
}

impl Grounded {
    /// Sets the [`offset`](Self::offset).
    #[must_use]
    pub const fn with_offset(self, offset: f32) -> Self {
        Self { offset, ..self }
    }

    /// Sets the [`step`](Self::step).
    #[must_use]
    pub const fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    /// Sets the [`alignment`](Self::alignment).
    #[must_use]
    pub const fn with_alignment(self, alignment: f32) -> Self {
        Self { alignment, ..self }
    }

    /// Sets the [`layers`](Self::layers).
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The highest point at which a floor counts. Entities with different steps can then share a batch.
    fn ceiling(&self, position: Vec3) -> Vec3 {
        // Taking the offset off again rounds, which must not leave the entity's own floor above it.
        let slack = 4.0 * f32::EPSILON * (position.y.abs() + self.offset.abs());
        position.with_y((position.y - self.offset + self.step.max(slack)).min(MAX_MAGNITUDE))
    }

    fn leaned(&self, rotation: Quat, normal: Vec3) -> Quat {
        let up = Vec3::Y.lerp(normal, self.alignment).normalize_or(Vec3::Y);
        let heading = (rotation * Vec3::NEG_Z).with_y(0.0).normalize_or(Vec3::NEG_Z);
        Transform::IDENTITY.looking_to(heading * up.y - Vec3::Y * heading.dot(up), up).rotation
    }
}

/// The entities that ask the same of the same layers.
#[derive(Default)]
pub(crate) struct Batch {
    layers: u32,
    has_normals: bool,
    ceilings: Vec<Vec3>,
    heights: Vec<Height>,
    contacts: Vec<Contact>,
    taken: usize,
}

const AT_OR_BELOW: Probe = Probe::step(0.0).with_normals(Normals::Smooth);

impl Batch {
    #[inline]
    fn of<'a>(batches: &'a mut Vec<Self>, grounded: &Grounded) -> &'a mut Self {
        let (layers, has_normals) = (grounded.layers, grounded.alignment != 0.0);
        match batches.iter().position(|batch| (batch.layers, batch.has_normals) == (layers, has_normals)) {
            Some(index) => &mut batches[index],
            None => batches.push_mut(Self { layers, has_normals, ..default() }),
        }
    }

    fn ask(&mut self, terrain: &Terrain) -> trueground::Result<()> {
        let terrain = terrain.on_layers(self.layers);
        self.heights.resize(self.ceilings.len(), default());
        if self.has_normals {
            self.contacts.resize(self.ceilings.len(), default());
            terrain.contacts(&self.ceilings, AT_OR_BELOW, &mut self.contacts)?;
            self.heights
                .iter_mut()
                .zip(&self.contacts)
                .for_each(|(height, contact)| *height = contact.height());
        } else {
            terrain.floors(&self.ceilings, Probe::step(0.0), &mut self.heights)?;
        }
        let buried =
            self.heights.iter_mut().enumerate().filter(|(_, height)| **height == Miss::NothingBelow.into());
        for (index, height) in buried {
            let contact = lowest(&terrain, self.ceilings[index]);
            *height = contact.height();
            self.contacts.get_mut(index).into_iter().for_each(|own| *own = contact);
        }
        Ok(())
    }

    /// The next entity's floor and its normal.
    #[inline]
    fn take(&mut self) -> Option<(f32, Option<Vec3>)> {
        self.taken += 1;
        let normal = self.contacts.get(self.taken - 1).map(|contact| contact.normal().into());
        Some((self.heights[self.taken - 1].get().ok()?, normal))
    }
}

fn lowest(terrain: &Terrain, position: Vec3) -> Contact {
    let under = |y: f32| terrain.contact(position.with_y(y), AT_OR_BELOW);
    let mut lowest = under(MAX_MAGNITUDE);
    while let Some(lower) = lowest.height().get().ok().map(|y| under(y - 1e-6 * y.abs().max(1.0))) {
        if lower.height().get().is_err() {
            break;
        }
        lowest = lower;
    }
    lowest
}

type Entities<'w, 's, F> = Query<'w, 's, (&'static mut Transform, &'static Grounded), F>;

pub(crate) fn land(
    main: Res<MainGround>,
    mut batches: Local<Vec<Batch>>,
    mut parents: Local<Vec<Affine3A>>,
    children: Query<(Entity, &ChildOf), (With<Grounded>, With<Transform>)>,
    mut transforms: ParamSet<(TransformHelper, Entities<Without<ChildOf>>, Entities<With<ChildOf>>)>,
) -> Result {
    batches.retain_mut(|batch| {
        batch.ceilings.clear();
        std::mem::take(&mut batch.taken) > 0
    });
    let helper = transforms.p0();
    parents.clear();
    parents.extend(
        children
            .iter()
            .map(|(_, of)| helper.compute_global_transform(of.parent()).unwrap_or_default().affine()),
    );

    let mut enlist = |position, grounded: &Grounded| {
        Batch::of(&mut batches, grounded).ceilings.push(grounded.ceiling(position))
    };
    transforms.p1().iter().for_each(|(transform, grounded)| enlist(transform.translation, grounded));
    for ((transform, grounded), parent) in
        transforms.p2().iter_many(children.iter().map(|(child, _)| child)).zip(&*parents)
    {
        enlist(parent.transform_point3(transform.translation), grounded);
    }

    batches.iter_mut().try_for_each(|batch| batch.ask(&main.parts.terrain))?;

    // What has not moved is not marked as changed, and so costs Bevy nothing more.
    transforms.p1().iter_mut().for_each(|(mut transform, grounded)| {
        let Some((floor, normal)) = Batch::of(&mut batches, grounded).take() else { return };
        transform.reborrow().map_unchanged(|own| &mut own.translation.y).set_if_neq(floor + grounded.offset);
        if let Some(leaned) = normal.map(|normal| grounded.leaned(transform.rotation, normal)) {
            turn(transform, leaned);
        }
    });
    for ((child, _), parent) in children.iter().zip(&*parents) {
        let mut entities = transforms.p2();
        let (mut transform, grounded) = entities.get_mut(child)?;
        let Some((floor, normal)) = Batch::of(&mut batches, grounded).take() else { continue };
        let rise = floor + grounded.offset - parent.transform_point3(transform.translation).y;
        let shift = parent.inverse().transform_vector3(Vec3::Y * rise);
        if shift.is_finite() && rise.abs() > 4.0 * f32::EPSILON * floor.abs().max(parent.translation.y.abs())
        {
            transform.translation += shift;
        }
        if let Some(normal) = normal {
            let (_, above, _) = parent.to_scale_rotation_translation();
            let leaned = above.inverse() * grounded.leaned(above * transform.rotation, normal);
            turn(transform, leaned);
        }
    }
    Ok(())
}

/// Within rounding it is left alone, or its heading would creep from frame to frame.
fn turn(mut transform: Mut<Transform>, rotation: Quat) {
    if rotation.is_finite()
        && ![rotation, -rotation].iter().any(|same| same.abs_diff_eq(transform.rotation, 1e-6))
    {
        transform.rotation = rotation;
    }
}
