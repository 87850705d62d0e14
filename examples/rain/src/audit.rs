//! Counts the particles that have passed through the ground.
//!
//! A cheap query names the suspects, most of which have only bounced round an edge. Their steps are taken again under
//! full verification, which judges them in f64.

use std::fmt;

use anyhow::Result;
use trueground::{Backend, Ground, Height, Miss, Particle, Segment, Terrain, Verify};

use crate::weather::RULE;

#[derive(Default)]
pub struct Audit {
    /// The ground twice: unchecked, and fully verified.
    terrains: Option<[Terrain; 2]>,
    impacts: u64,
    suspects: u64,
    unfinished: u64,
    pub wrong: u64,
}

impl Audit {
    pub fn forget_ground(&mut self) {
        self.terrains = None;
    }

    pub fn check(&mut self, ground: &Ground, before: &[Particle], after: &[Particle]) -> Result<()> {
        let [quick, careful] = match &self.terrains {
            Some(terrains) => terrains,
            None => {
                let with = |verify| Terrain::new(ground.clone(), &Backend::cpu().with_verify(verify));
                self.terrains.insert([with(Verify::Off)?, with(Verify::Full)?])
            }
        };
        let is_unfinished =
            |particle: &Particle| particle.impacts == Height::from(Miss::Unfinished).to_bits();
        for ((before, after), is_cleared) in before.iter().zip(after).zip(are_cleared(quick, after)?) {
            if is_unfinished(after) {
                self.unfinished += 1;
                continue;
            }
            self.impacts += u64::from(after.impacts);
            if !is_cleared {
                let mut again = [*before];
                self.suspects += 1;
                self.wrong += u64::from(careful.collide(&mut again, RULE).is_err() || again != [*after]);
            }
        }
        Ok(())
    }
}

/// On a grid, whether each has ended over the ground. On a mesh, whether it can see where it was.
fn are_cleared(terrain: &Terrain, particles: &[Particle]) -> Result<Vec<bool>> {
    if let Ground::Grid(_) = terrain.ground() {
        let points: Vec<_> =
            particles.iter().map(|particle| [particle.position[0], particle.position[2]]).collect();
        let mut heights = vec![Height::default(); particles.len()];
        terrain.heights(&points, &mut heights)?;
        let is_over =
            |(particle, height): (&Particle, Height)| !height.get().is_ok_and(|y| particle.position[1] <= y);
        return Ok(particles.iter().zip(heights).map(is_over).collect());
    }
    let ways: Vec<_> =
        particles.iter().map(|particle| Segment::new(particle.previous, particle.position)).collect();
    let mut are_clear = vec![false; particles.len()];
    terrain.lines_of_sight(&ways, &mut are_clear)?;
    Ok(are_clear)
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { impacts, suspects, unfinished, wrong, .. } = self;
        writeln!(f, "{impacts} impacts; {suspects} steps judged in f64; {unfinished} too long for a shader")?;
        write!(f, "{wrong} have passed through the ground")
    }
}
