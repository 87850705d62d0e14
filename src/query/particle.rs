//! Particles, and what they do when they meet the ground.

use crate::base::{Error, MAX_MAGNITUDE, Result, flush, is_in_range};
use crate::query::{Probe, Touch};

/// One step of one particle. It is ten words, the same on the CPU and the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Particle {
    /// Where it was. This is only read.
    pub previous: [f32; 3],
    /// Where it would be without the ground, and afterwards where it is.
    pub position: [f32; 3],
    /// In any unit. It is turned as the rest of the step is.
    pub velocity: [f32; 3],
    /// Set to how often it met the ground in this step.
    pub impacts: u32,
}

/// What a particle does when it meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    pub(crate) radius: f32,
    pub(crate) restitution: f32,
    pub(crate) friction: f32,
    pub(crate) response: Response,
    pub(crate) water: f32,
    pub(crate) is_two_sided: bool,
}

/// Numbered as in `step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Response {
    Rebound = 0,
    Stick = 1,
    Report = 2,
}

/// A level that no particle comes near.
pub(crate) const NO_WATER: f32 = -((1u64 << 40) as f32);

impl Collision {
    /// It stops where it lands.
    pub const fn stick() -> Self {
        Self { response: Response::Stick, ..Self::slide() }
    }

    /// It goes on as if there were no ground, and only its `impacts` and its [`Touch`] say what it met first. So you can
    /// end a raindrop, or start a splash. One that starts under the ground meets it straight above.
    pub const fn report() -> Self {
        Self { response: Response::Report, ..Self::slide() }
    }

    /// It loses its motion into the ground, and goes on along it.
    pub const fn slide() -> Self {
        Self::bounce(0.0)
    }

    /// It gets back this share, from 0 to 1, of its motion into the ground, unless it was lying there already.
    pub const fn bounce(restitution: f32) -> Self {
        Self {
            radius: 0.0,
            restitution,
            friction: 0.0,
            response: Response::Rebound,
            water: NO_WATER,
            is_two_sided: false,
        }
    }

    /// Coulomb's coefficient, from 0 to 1000: each impact takes this much motion along the ground for each unit that
    /// it changes across it. So the effect does not depend on the frame rate.
    #[must_use]
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Makes the particles spheres.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Adds an endless level surface at this y, which particles meet from above as they do the ground. Those under it
    /// sink and rise freely.
    #[must_use]
    pub const fn with_water(self, level: f32) -> Self {
        Self { water: level, ..self }
    }

    /// Opens the space under the lowest surface, as for a lone bridge or a floating island. Particles pass beneath, and
    /// none is lifted from there.
    ///
    /// By default that space is solid, as it is for a cast: a particle that starts in it is lifted out, and one that
    /// comes round a rim falls past it.
    #[must_use]
    pub const fn with_open_underside(self) -> Self {
        Self { is_two_sided: true, ..self }
    }

    /// The rule as the kernels take it.
    pub(crate) fn checked(self) -> Result<Self> {
        for (name, value, most) in
            [("restitution", self.restitution, 1.0), ("friction", self.friction, 1000.0)]
        {
            if !(0.0..=most).contains(&value) {
                return Err(Error::input(format!("the {name} is {value:?}; it must be from 0 to {most}")));
            }
        }
        if self.water != NO_WATER && !is_in_range(self.water) {
            let level = self.water;
            return Err(Error::input(format!(
                "the water level is {level:?}; it must be within ±{MAX_MAGNITUDE:e}"
            )));
        }
        let radius = Probe::topmost().with_radius(self.radius).checked()?.radius;
        let [restitution, friction, water] = [self.restitution, self.friction, self.water].map(flush);
        Ok(Self { radius, restitution, friction, water, ..self })
    }
}

/// What [`Terrain::collide_with`](crate::Terrain::collide_with) takes and gives for each particle, beside the particle.
#[derive(Debug, Default)]
pub struct PerParticle<'a> {
    pub(crate) radii: Option<&'a [f32]>,
    pub(crate) touches: Option<&'a mut [Touch]>,
}

impl<'a> PerParticle<'a> {
    /// Nothing.
    pub const fn new() -> Self {
        Self { radii: None, touches: None }
    }

    /// A radius for each, in place of the rule's.
    #[must_use]
    pub const fn with_radii(self, radii: &'a [f32]) -> Self {
        Self { radii: Some(radii), ..self }
    }

    /// Room for what each meets.
    #[must_use]
    pub const fn with_touches(self, touches: &'a mut [Touch]) -> Self {
        Self { touches: Some(touches), ..self }
    }
}
