//! Moves positions onto the ground, in place.

use super::Terrain;
use crate::base::Result;
use crate::cpu::{Clamps, Poses};
use crate::query::{Clamp, Column, Height, Query, Question, Report};

/// Positions handled at once on the stack.
const BLOCK: usize = 1024;

impl Terrain {
    /// Clamps positions to the ground: `[f32; 3]`, or any vector type that converts to and from it.
    ///
    /// ```
    /// use trueground::{Backend, Clamp, Heightfield, Terrain};
    ///
    /// let terrain = Terrain::new(Heightfield::new([2.0; 4], [2, 2])?, &Backend::cpu())?;
    /// let mut positions = [[0.5, -1.0, 0.5], [0.5, 9.0, 0.5]];
    /// terrain.clamp(&mut positions, Clamp::above(0.25))?;
    /// assert_eq!(positions, [[0.5, 2.25, 0.5], [0.5, 9.0, 0.5]]);
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`floors`](Self::floors), or the offset is beyond [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE). Nothing has moved then.
    pub fn clamp<P>(&self, positions: &mut [P], rule: Clamp) -> Result<Report>
    where
        P: Copy + From<[f32; 3]> + Into<[f32; 3]> + Send,
    {
        self.clamp_field(positions, rule, |position| position, |_, _| ())
    }

    /// Clamps the field that `position` picks in each of your items, then tells `answered` the ground under it.
    ///
    /// ```
    /// use trueground::{Backend, Clamp, Heightfield, Terrain};
    ///
    /// struct Particle { position: [f32; 3], alive: bool }
    ///
    /// let terrain = Terrain::new(Heightfield::demo(), &Backend::cpu())?;
    /// let mut particles = [Particle { position: [-5.0, 0.0, 0.0], alive: true }];
    /// terrain.clamp_field(
    ///     &mut particles,
    ///     Clamp::snap(0.0),
    ///     |particle| &mut particle.position,
    ///     |particle, ground| particle.alive = ground.get().is_ok(),
    /// )?;
    /// assert!(!particles[0].alive);
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`clamp`](Self::clamp).
    pub fn clamp_field<T, P>(
        &self,
        items: &mut [T],
        rule: Clamp,
        position: impl Fn(&mut T) -> &mut P + Sync,
        answered: impl Fn(&mut T, Height) + Sync,
    ) -> Result<Report>
    where
        T: Send,
        P: Copy + From<[f32; 3]> + Into<[f32; 3]>,
    {
        let (rule, cpu) = (rule.checked()?, self.backend.cpu);
        let read = |(items, positions): (&mut [T], &mut [[f32; 3]])| {
            items.iter_mut().zip(positions).for_each(|(item, copy)| *copy = (*position(item)).into());
        };
        let write = |(items, heights): (&mut [T], &[Height])| {
            for (item, &ground) in items.iter_mut().zip(heights) {
                let answer = rule.apply(position(item), ground);
                answered(item, answer);
            }
        };

        let question = Question::Drop { probe: rule.probe, has_details: false };
        if self.is_infallible(question.search(), items.len()) {
            let scene = self.scene();
            cpu.for_each(items, 4 * BLOCK, |items| {
                let Clamp { offset, only_lifts, probe } = rule;
                let items = cpu.clamps(
                    scene,
                    probe,
                    Clamps { items, offset, only_lifts, position: &position, answered: &answered },
                );
                if items.is_empty() {
                    return;
                }
                let (mut positions, mut heights) = ([[0.0; 3]; BLOCK], [Height::default(); BLOCK]);
                for items in items.chunks_mut(BLOCK) {
                    let (positions, heights) = (&mut positions[..items.len()], &mut heights[..items.len()]);
                    read((items, positions));
                    let query = Query::new(
                        question,
                        [Column::of(positions), Column::of_mut(heights), Column::none()],
                    );
                    cpu.answer(Poses { now: scene, last: None }, query);
                    write((items, heights));
                }
            });
            return Ok(Report::default());
        }

        // These paths can fail, so nothing moves until every answer is in.
        let (mut positions, mut heights) =
            (vec![[0.0; 3]; items.len()], vec![Height::default(); items.len()]);
        cpu.for_each((&mut *items, &mut positions[..]), 16 * BLOCK, read);
        let report = self.floors(&positions, rule.probe, &mut heights)?;
        cpu.for_each((items, &heights[..]), 16 * BLOCK, write);
        Ok(report)
    }
}
