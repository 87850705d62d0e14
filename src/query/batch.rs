//! Batches of queries with room for their answers, as every backend takes them. The slices of each have one length.

use std::sync::OnceLock;

use crate::query::{Collision, Contact, Height, Hit, NoHit, Normals, Particle, Probe, Segment, Touch};

/// Plain heights on a grid, which have the fastest path.
pub(crate) struct Batch<'a> {
    pub points: &'a [[f32; 2]],
    pub heights: &'a mut [Height],
    pub normals: Option<(Normals, &'a mut [[f32; 3]])>,
}

pub(crate) struct Drops<'a> {
    pub positions: Positions<'a>,
    pub probe: Probe,
    pub answers: Landings<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Positions<'a> {
    Flat(&'a [[f32; 2]]),
    Raised(&'a [[f32; 3]]),
}

/// As much of each [`Contact`] as was asked for.
pub(crate) enum Landings<'a> {
    Heights(&'a mut [Height]),
    Normals(&'a mut [Height], &'a mut [[f32; 3]]),
    Contacts(&'a mut [Contact]),
}

pub(crate) struct Casts<'a> {
    pub segments: &'a [Segment],
    pub answers: Sightings<'a>,
}

/// As much of each [`Hit`] as was asked for.
pub(crate) enum Sightings<'a> {
    Hits(&'a mut [Hit]),
    AreClear(&'a mut [bool]),
}

/// Particles that are moved where they lie.
pub(crate) struct Swarm<'a> {
    pub particles: &'a mut [Particle],
    pub radii: Option<&'a [f32]>,
    pub touches: Option<&'a mut [Touch]>,
}

/// Particles that are moved in a copy, so that the batch can fail or be checked.
pub(crate) struct Collisions<'a> {
    pub before: &'a [Particle],
    pub radii: Option<&'a [f32]>,
    pub rule: Collision,
    pub after: Vec<Particle>,
    pub touches: Vec<Touch>,
    /// Without these, only a touch's flags count.
    pub has_details: bool,
    /// All that a shader reads and writes, made when one first needs it.
    pub words: OnceLock<Vec<u32>>,
}

impl Swarm<'_> {
    #[inline]
    pub fn rule_of(&self, index: usize, rule: Collision) -> Collision {
        self.radii.map_or(rule, |radii| rule.with_radius(radii[index]))
    }

    #[inline]
    pub fn tell(&mut self, index: usize, touch: Touch) {
        if let Some(touches) = &mut self.touches {
            touches[index] = touch;
        }
    }
}

impl<'a> Collisions<'a> {
    pub fn new(before: &'a [Particle], radii: Option<&'a [f32]>, rule: Collision, has_details: bool) -> Self {
        let (after, touches) = (before.to_vec(), vec![Touch::default(); before.len()]);
        Self { before, radii, rule, after, touches, has_details, words: OnceLock::new() }
    }

    pub fn rule_of(&self, index: usize) -> Collision {
        self.radii.map_or(self.rule, |radii| self.rule.with_radius(radii[index]))
    }

    /// Whether one result has these bits, as far as it was asked for.
    pub fn has(&self, index: usize, (particle, touch): (Particle, Touch)) -> bool {
        let asked = |touch: Touch| if self.has_details { touch } else { touch.brief() };
        bytemuck::bytes_of(&self.after[index]) == bytemuck::bytes_of(&particle)
            && asked(self.touches[index]) == asked(touch)
    }
}

impl Drops<'_> {
    pub fn reborrow(&mut self) -> Drops<'_> {
        let answers = match &mut self.answers {
            Landings::Heights(heights) => Landings::Heights(heights),
            Landings::Normals(heights, normals) => Landings::Normals(heights, normals),
            Landings::Contacts(contacts) => Landings::Contacts(contacts),
        };
        Drops { answers, ..*self }
    }

    /// Whether no more is asked than a grid's fastest path can answer.
    pub fn is_plain(&self) -> bool {
        self.probe.step.is_none()
            && self.probe.radius == 0.0
            && !matches!(self.answers, Landings::Contacts(_))
    }

    /// The same queries for a grid's fastest path, if they are plain and need no repacking.
    pub fn as_batch(&mut self) -> Option<Batch<'_>> {
        let Positions::Flat(points) = self.positions else { return None };
        match &mut self.answers {
            Landings::Heights(heights) => Some(Batch { points, heights, normals: None }),
            Landings::Normals(heights, normals) => {
                Some(Batch { points, heights, normals: Some((self.probe.normals, normals)) })
            }
            Landings::Contacts(_) => None,
        }
    }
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

    /// What was not asked for comes from `rest`.
    pub fn get(&self, index: usize, rest: Contact) -> Contact {
        match self {
            Self::Heights(heights) => Contact { height: heights[index], ..rest },
            Self::Normals(heights, normals) => {
                Contact { height: heights[index], normal: normals[index], ..rest }
            }
            Self::Contacts(contacts) => contacts[index],
        }
    }
}

impl Casts<'_> {
    pub fn reborrow(&mut self) -> Casts<'_> {
        let answers = match &mut self.answers {
            Sightings::Hits(hits) => Sightings::Hits(hits),
            Sightings::AreClear(are_clear) => Sightings::AreClear(are_clear),
        };
        Casts { answers, ..*self }
    }
}

impl Sightings<'_> {
    pub fn has_details(&self) -> bool {
        matches!(self, Self::Hits(_))
    }

    #[inline]
    pub fn set(&mut self, index: usize, hit: Hit) {
        match self {
            Self::Hits(hits) => hits[index] = hit,
            Self::AreClear(are_clear) => are_clear[index] = hit.get() == Err(NoHit::Clear),
        }
    }
}
