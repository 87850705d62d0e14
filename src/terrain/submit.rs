//! Batches that are submitted now and read later.

use bytemuck::Pod;

use super::dispatch::Work;
use super::{Terrain, as_arrays};
use crate::base::Result;
use crate::query::{
    Casts, Contact, Drops, Height, Hit, Landings, Positions, Probe, Report, Request, Segment, Sightings,
};
use crate::terrain::Pending;
use crate::terrain::verify::{self, Verify};

impl Terrain {
    /// As [`heights`](Self::heights), but without waiting for a GPU. The CPU answers at once, and under
    /// [`Backend::auto`](crate::Backend::auto) it takes every batch until a call that waits has timed the GPU.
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
        let (points, probe) = (as_arrays(points), Probe::topmost());
        self.submit(Work::Points, Request::drops(probe, true, 1), points, |verify, heights| {
            self.answer_on_cpu(
                &mut Drops { positions: Positions::Flat(points), probe, answers: Landings::Heights(heights) },
                verify,
            )
        })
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
        let (raised, probe) = (as_arrays(positions), probe.checked()?);
        self.submit(
            Work::of_drops(probe, true),
            Request::drops(probe, false, 8),
            raised,
            |verify, contacts| {
                self.answer_on_cpu(
                    &mut Drops {
                        positions: Positions::Raised(raised),
                        probe,
                        answers: Landings::Contacts(contacts),
                    },
                    verify,
                )
            },
        )
    }

    /// As [`cast`](Self::cast), in the manner of [`submit_heights`](Self::submit_heights).
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn submit_cast(&self, segments: &[Segment]) -> Result<Pending<Hit>> {
        self.submit(Work::of_casts(segments), Request::casts_of(segments, true), segments, |verify, hits| {
            self.answer_on_cpu(&mut Casts { segments, answers: Sightings::Hits(hits) }, verify)
        })
    }

    /// Under verification the CPU answers too, now, since the ground may have changed by the time the GPU has.
    fn submit<Q: Pod, A: Pod + Default + Send + Sync + std::fmt::Debug>(
        &self,
        work: Work,
        request: Request,
        queries: &[Q],
        on_cpu: impl Fn(Verify, &mut [A]) -> Result<Report>,
    ) -> Result<Pending<A>> {
        let (verify, gpu) = (self.backend.verify, self.known_gpu_for(work, queries.len()));
        let mut expected = Vec::new();
        if gpu.is_none() || verify != Verify::Off {
            expected.resize(queries.len(), A::default());
            on_cpu(verify, &mut expected)?;
        }
        let Some(gpu) = gpu else { return Ok(Pending::ready(expected)) };
        let flight = self.resident_for(gpu, request)?.launch(gpu, request, bytemuck::cast_slice(queries))?;
        Ok(Pending::new(flight, move |words| {
            let found: Vec<A> = bytemuck::try_cast_vec(words)
                .unwrap_or_else(|(_, words)| bytemuck::pod_collect_to_vec(&words));
            verify::compare(&found, &expected, request).into_result().map(|_| found)
        }))
    }
}
