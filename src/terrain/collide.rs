//! Particles that must not pass through the ground.

use super::{Terrain, check_room};
use crate::base::{Count, Error, MAX_MAGNITUDE, Result, is_radius};
use crate::query::{Collision, Column, Particle, PerParticle, Query, Question, Report};

impl Terrain {
    /// Sweeps each particle from its previous position to its new one, and turns it where it meets the ground.
    /// Unlike a clamp, this misses no contact however fast the particle moves.
    ///
    /// A particle ends a hair off the surface that it hit, and from there the next step cannot pass through. One that
    /// starts under the ground is first lifted onto it. One with a coordinate that is not finite, or is beyond ±2³², is
    /// left as it is. For ground that moves, see [`begin_frame`](Self::begin_frame).
    ///
    /// ```
    /// use trueground::{Backend, Collision, Heightfield, Particle, Terrain};
    ///
    /// let terrain = Terrain::new(Heightfield::new([0.0; 4], [2, 2])?, &Backend::cpu())?;
    /// let (previous, position) = ([0.5, 1.0, 0.5], [0.5, -3.0, 0.5]);
    /// let mut particles = [Particle { previous, position, velocity: [0.0, -4.0, 0.0], impacts: 0 }];
    /// terrain.collide(&mut particles, Collision::bounce(0.5))?;
    /// assert_eq!((particles[0].velocity, particles[0].impacts), ([0.0, 2.0, 0.0], 1));
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// A number of the rule is out of range, the GPU fails, or verification does. Nothing has moved then.
    pub fn collide(&self, particles: &mut [Particle], rule: Collision) -> Result<Report> {
        self.collide_with(particles, rule, PerParticle::new())
    }

    /// As [`collide`](Self::collide), with a radius or a [`Touch`](crate::Touch) for each particle.
    ///
    /// ```
    /// use trueground::{Backend, Collision, Heightfield, Particle, PerParticle, Terrain, Touch};
    ///
    /// let terrain = Terrain::new(Heightfield::new([0.0; 4], [2, 2])?, &Backend::cpu())?;
    /// let mut drops = [Particle { previous: [0.3, 1.0, 0.6], position: [0.3, 0.1, 0.6], ..Default::default() }; 2];
    /// let mut touches = [Touch::default(); 2];
    /// let each = PerParticle::new().with_radii(&[0.05, 0.2]).with_touches(&mut touches);
    /// terrain.collide_with(&mut drops, Collision::report(), each)?;
    /// assert_eq!(touches.map(|touch| touch.normal()), [None, Some([0.0, 1.0, 0.0])]);
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`collide`](Self::collide), or the slices differ in length, or a radius is out of range.
    pub fn collide_with(
        &self,
        particles: &mut [Particle],
        rule: Collision,
        each: PerParticle,
    ) -> Result<Report> {
        let (rule, PerParticle { radii, touches }, count) = (rule.checked()?, each, particles.len());
        check_room(count, touches.as_ref().map_or(count, |touches| touches.len()), ["particles", "touches"])?;
        if let Some(radii) = radii.filter(|radii| radii.len() != count) {
            let [radii, particles] = [radii.len(), count].map(Count);
            return Err(Error::input(format!("there are {radii} radii for {particles} particles")));
        }
        let question = Question::Collide { rule, has_radii: radii.is_some(), has_touches: touches.is_some() };
        let (touches, radii) =
            (touches.map_or(Column::none(), Column::of_mut), radii.map_or(Column::none(), Column::of));
        check_radii(&radii)?;
        self.answer(Query::new(question, [Column::of_mut(particles), touches, radii]))
    }
}

pub(super) fn check_radii(radii: &Column) -> Result<()> {
    let (len, mut block) = (radii.len().unwrap_or(0), [0.0; 256]);
    for first in (0..len).step_by(block.len()) {
        let block = &mut block[..(len - first).min(256)];
        radii.pack(first..first + block.len(), bytemuck::must_cast_slice_mut(block), 1);
        if let Some((index, radius)) = (first..).zip(block).find(|(_, radius)| !is_radius(**radius)) {
            return Err(Error::input(format!(
                "radius {index} is {radius:?}; it must be from 0 to {MAX_MAGNITUDE:e}"
            )));
        }
    }
    Ok(())
}
