//! The columns of a packed query, with their types.

use super::blocks::Moved;
use crate::kernel::lanes::Lanes;
use crate::query::{Collision, Contact, Height, Hit, NoHit, Particle, Touch};

#[derive(Clone, Copy)]
pub(super) enum Positions<'a> {
    Flat(&'a [[f32; 2]]),
    Raised(&'a [[f32; 3]]),
}

impl Positions<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Flat(points) => points.len(),
            Self::Raised(positions) => positions.len(),
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> [f32; 3] {
        match self {
            Self::Flat(points) => [points[index][0], 0.0, points[index][1]],
            Self::Raised(positions) => positions[index],
        }
    }

    /// A whole vector of them.
    #[inline(always)]
    pub fn load<L: Lanes>(self, first: usize) -> [L; 3] {
        match self {
            Self::Flat(points) => {
                let [x, z] = L::load_pairs(&points[first..]);
                [x, L::splat(0.0), z]
            }
            Self::Raised(positions) => L::load_triples(&positions[first..]),
        }
    }
}

/// As much of each [`Contact`] as was asked for.
pub(super) enum Landings<'a> {
    Heights(&'a mut [Height]),
    Normals(&'a mut [Height], &'a mut [[f32; 3]]),
    Contacts(&'a mut [Contact]),
}

impl Landings<'_> {
    pub fn has_details(&self) -> bool {
        !matches!(self, Self::Heights(_))
    }

    #[inline]
    pub fn set(&mut self, index: usize, contact: Contact) {
        match self {
            Self::Heights(heights) => heights[index] = contact.height,
            Self::Normals(heights, normals) => {
                (heights[index], normals[index]) = (contact.height, contact.normal)
            }
            Self::Contacts(contacts) => contacts[index] = contact,
        }
    }
}

/// As much of each [`Hit`] as was asked for.
pub(super) enum Sightings<'a> {
    Hits(&'a mut [Hit]),
    AreClear(&'a mut [u32]),
}

impl Sightings<'_> {
    pub fn has_details(&self) -> bool {
        matches!(self, Self::Hits(_))
    }

    /// Where one has hit, if that is kept.
    #[inline]
    pub fn point(&self, index: usize) -> Option<[f32; 3]> {
        if let Self::Hits(hits) = self { hits[index].get().ok().map(|impact| impact.point) } else { None }
    }

    #[inline]
    pub fn set(&mut self, index: usize, hit: Hit) {
        match self {
            Self::Hits(hits) => hits[index] = hit,
            Self::AreClear(are_clear) => are_clear[index] = (hit.get() == Err(NoHit::Clear)).into(),
        }
    }
}

/// Particles that are moved where they lie.
pub(super) struct Swarm<'a> {
    pub particles: &'a mut [Particle],
    pub radii: Option<&'a [f32]>,
    pub touches: Option<&'a mut [Touch]>,
    pub moved: Option<&'a mut Moved>,
}

impl Swarm<'_> {
    #[inline]
    pub fn rule_of(&self, index: usize, rule: Collision) -> Collision {
        self.radii.map_or(rule, |radii| rule.with_radius(radii[index]))
    }

    /// Once for each particle that may have moved.
    #[inline]
    pub fn tell(&mut self, index: usize, touch: Touch) {
        if let Some(touches) = &mut self.touches {
            touches[index] = touch;
        }
        if let Some(moved) = &mut self.moved {
            moved.push(index);
        }
    }
}
