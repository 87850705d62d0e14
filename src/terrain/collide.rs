//! Particles that must not pass through the ground.

use super::dispatch::Work;
use super::{Terrain, check_room};
use crate::base::{Error, MAX_MAGNITUDE, Result, is_radius};
use crate::query::{Collision, Collisions, Particle, PerParticle, Report, Swarm};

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
        radii.map(|radii| check_radii(radii, count)).transpose()?;
        if self.is_infallible(Work::Collisions, count) {
            let crushed =
                self.backend.cpu.collisions(self.poses(), Swarm { particles, radii, touches }, rule);
            return Ok(Report { crushed, ..Report::default() });
        }

        // These paths can fail, so nothing moves until every answer is in.
        let mut batch = Collisions::new(particles, radii, rule, touches.is_some());
        let report = self.answer(&mut batch)?;
        let Collisions { after, touches: found, .. } = batch;
        particles.copy_from_slice(&after);
        touches.into_iter().for_each(|touches| touches.copy_from_slice(&found));
        Ok(Report { crushed: found.iter().filter(|touch| touch.is_crushed()).count() as u64, ..report })
    }
}

fn check_radii(radii: &[f32], particles: usize) -> Result<()> {
    if radii.len() != particles {
        let [radii, particles] = [radii.len(), particles].map(crate::base::Count);
        return Err(Error::input(format!("there are {radii} radii for {particles} particles")));
    }
    match radii.iter().position(|&radius| !is_radius(radius)) {
        Some(index) => Err(Error::input(format!(
            "radius {index} is {:?}; it must be from 0 to {MAX_MAGNITUDE:e}",
            radii[index]
        ))),
        None => Ok(()),
    }
}
