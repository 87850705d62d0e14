//! Batches that are submitted now and read later.

use std::fmt::Debug;

use bytemuck::Pod;

use super::casts::have_radii;
use super::verify::{self, Verify};
use super::{Pending, Terrain, as_arrays};
use crate::base::Result;
use crate::query::{Column, Contact, Height, Hit, Probe, Query, Question, Segment, Turn};

impl Terrain {
    /// As [`heights`](Self::heights), but without waiting for a GPU. The CPU answers at once, and under
    /// [`Backend::auto`](crate::Backend::auto) it takes every batch until a call that waits, or a
    /// [warm-up](Self::warm_up), has timed the GPU.
    ///
    /// The answers are for the ground as it is now. One whose search is too long for a shader stays
    /// [`Unfinished`](crate::Miss::Unfinished).
    ///
    /// ```
    /// use trueground::{Backend, Heightfield, Terrain};
    ///
    /// let terrain = Terrain::new(Heightfield::new([3.0; 4], [2, 2])?, &Backend::auto())?;
    /// let pending = terrain.submit_heights(&[[0.5, 0.5]])?;
    /// // … the rest of the frame …
    /// assert_eq!(pending.wait()?[0].get(), Ok(3.0));
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The GPU fails, or verification does.
    pub fn submit_heights<P: Pod + Into<[f32; 2]>>(&self, points: &[P]) -> Result<Pending<Height>> {
        self.submit(
            Question::Heights { normals: None },
            Column::of(as_arrays::<P, 2>(points)),
            Turn::default(),
        )
    }

    /// As [`contacts`](Self::contacts), in the manner of [`submit_heights`](Self::submit_heights).
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts).
    pub fn submit_contacts<P: Pod + Into<[f32; 3]>>(
        &self,
        positions: &[P],
        probe: Probe,
    ) -> Result<Pending<Contact>> {
        let question = Question::Drop { probe: probe.checked()?, has_details: true };
        self.submit(question, Column::of(as_arrays::<P, 3>(positions)), Turn::default())
    }

    /// As [`cast`](Self::cast), in the manner of [`submit_heights`](Self::submit_heights).
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn submit_cast(&self, segments: &[Segment]) -> Result<Pending<Hit>> {
        self.submit(self.casting(true, || have_radii(segments)), Column::of(segments), Turn::default())
    }

    /// Under verification the CPU answers too, now, since the ground may have changed by the time the GPU has.
    pub(super) fn submit<A: Pod + Send + Sync + Debug>(
        &self,
        question: Question,
        mut items: Column,
        turn: Turn,
    ) -> Result<Pending<A>> {
        let (verify, len) = (self.backend.verify, items.len().unwrap_or(0));
        let (gpu, mut expected) = (self.known_gpu_for(question.search(), len), Vec::new());
        if gpu.is_none() || verify != Verify::Off {
            expected.resize(len, A::zeroed());
            let columns = [items.part(0..len), Column::of_mut(&mut expected), Column::none()];
            self.answer_on(None, verify, Query::new(question, columns))?;
        }
        let turned = move |mut answers: Vec<A>| {
            if turn != Turn::default() {
                question.turn(1, bytemuck::cast_slice_mut(&mut answers), |vector| turn.outward(vector));
            }
            answers
        };
        let Some(gpu) = gpu else { return Ok(Pending::ready(turned(expected))) };
        let flight = self.task(gpu, question)?.launch(
            gpu,
            self.backend.cpu,
            &Query::new(question, [items, Column::none(), Column::none()]),
        )?;
        Ok(Pending::new(flight, move |words| {
            let found: Vec<A> = bytemuck::try_cast_vec(words)
                .unwrap_or_else(|(_, words)| bytemuck::pod_collect_to_vec(&words));
            verify::compare(&found, &expected, question).into_result().map(|_| turned(found))
        }))
    }
}
