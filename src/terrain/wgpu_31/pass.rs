//! Queries on your buffers, recorded into your encoder.

use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::{Count, Items, gpu_of};
use crate::base::{Error, Result};
use crate::gpu::{Field, Gpu, Recorded};
use crate::query::{ABSENT, Clamp, Collision, Probe, Request};
use crate::terrain::Terrain;

/// A query, bound to a terrain and to your buffers. Make it once, and record it every frame.
///
/// Recording submits nothing, waits for nothing and makes no buffer. Passes in one submit do not disturb each other,
/// nor do two recordings of one. Bytes outside the fields that a pass writes stay as they are.
///
/// The buffers need `STORAGE`. Queries and answers may be fields of the same items. Each constructor fails, and says
/// why, for a wrong usage, alignment or range, for a backend without a GPU, and as its twin on [`Terrain`] does.
#[allow(clippy::missing_errors_doc)]
pub struct Pass {
    pub(super) gpu: Arc<Gpu>,
    pub(super) job: Job,
    pub(super) request: Request,
    pub(super) queries: Field,
    pub(super) answers: Field,
    recorded: Recorded,
}

#[derive(Clone, Copy)]
pub(super) enum Job {
    Drop(Probe),
    Clamp(Clamp),
    Cast,
    Collide(Collision),
}

/// Where the parts of your particles lie: see [`Particle`](crate::Particle).
#[derive(Clone, Copy, Debug)]
pub struct Particles<'a> {
    previous: Items<'a>,
    positions: Items<'a>,
    velocities: Option<Items<'a>>,
    impacts: Option<Items<'a>>,
    radii: Option<Items<'a>>,
    touches: Option<Items<'a>>,
}

impl<'a> Particles<'a> {
    /// Each is three `f32`. The previous positions may be in another buffer.
    pub const fn new(previous: Items<'a>, positions: Items<'a>) -> Self {
        Self { previous, positions, velocities: None, impacts: None, radii: None, touches: None }
    }

    /// Three `f32` in the same items as the positions.
    #[must_use]
    pub const fn with_velocities(self, velocities: Items<'a>) -> Self {
        Self { velocities: Some(velocities), ..self }
    }

    /// A `u32` in the same items as the positions. A particle whose search is too long for a shader stays where it was, and
    /// gets the bits of [`Miss::Unfinished`](crate::Miss::Unfinished) here.
    #[must_use]
    pub const fn with_impacts(self, impacts: Items<'a>) -> Self {
        Self { impacts: Some(impacts), ..self }
    }

    /// An `f32` in the same items as the positions, in place of the rule's radius. A particle whose radius is out of
    /// range is left as it is.
    #[must_use]
    pub const fn with_radii(self, radii: Items<'a>) -> Self {
        Self { radii: Some(radii), ..self }
    }

    /// A [`Touch`](crate::Touch) in the same items as the positions.
    #[must_use]
    pub const fn with_touches(self, touches: Items<'a>) -> Self {
        Self { touches: Some(touches), ..self }
    }
}

impl Pass {
    /// As [`Terrain::heights`]: from two `f32` to a [`Height`](crate::Height).
    pub fn heights(terrain: &Terrain, points: Items, heights: Items) -> Result<Self> {
        let probe = Probe::topmost();
        Self::between(
            terrain,
            Job::Drop(probe),
            Request::drops(probe, true, 1),
            [("points", points), ("heights", heights)],
        )
    }

    /// As [`Terrain::floors`]: from three `f32` to a [`Height`](crate::Height).
    pub fn floors(terrain: &Terrain, positions: Items, probe: Probe, heights: Items) -> Result<Self> {
        let request = Request::drops(probe.checked()?, false, 1);
        Self::between(terrain, Job::Drop(probe), request, [("positions", positions), ("heights", heights)])
    }

    /// As [`Terrain::contacts`]: from three `f32` to a [`Contact`](crate::Contact).
    pub fn contacts(terrain: &Terrain, positions: Items, probe: Probe, contacts: Items) -> Result<Self> {
        let request = Request::drops(probe.checked()?, false, 8);
        Self::between(terrain, Job::Drop(probe), request, [("positions", positions), ("contacts", contacts)])
    }

    /// As [`Terrain::cast`]: from a [`Segment`](crate::Segment) to a [`Hit`](crate::Hit).
    pub fn cast(terrain: &Terrain, segments: Items, hits: Items) -> Result<Self> {
        Self::between(
            terrain,
            Job::Cast,
            Request::casts(true, true),
            [("segments", segments), ("hits", hits)],
        )
    }

    /// As [`Terrain::lines_of_sight`]: from a [`Segment`](crate::Segment) to a `u32` that is 1 just if it is clear.
    pub fn lines_of_sight(terrain: &Terrain, segments: Items, are_clear: Items) -> Result<Self> {
        Self::between(
            terrain,
            Job::Cast,
            Request::casts(true, false),
            [("segments", segments), ("answers", are_clear)],
        )
    }

    /// As [`Terrain::clamp`]: writes the second of three `f32`. A search too long for a shader counts as a miss.
    pub fn clamp(terrain: &Terrain, positions: Items, rule: Clamp) -> Result<Self> {
        let (rule, positions) = (rule.checked()?, positions.field("positions", 3, Usage::STORAGE)?);
        let mut request = Request::drops(rule.probe, false, 1);
        (request.options.clamping, request.options.offset) = (1 + u32::from(rule.only_lifts), rule.offset);
        let heights = Field { offset: positions.offset + 4, width: 4, ..positions.clone() };
        Self::new(terrain, Job::Clamp(rule), request, positions, heights)
    }

    /// As [`Terrain::collide_with`]. It sees the motion of the frame in which it is submitted.
    pub fn collide(terrain: &Terrain, particles: Particles, rule: Collision) -> Result<Self> {
        let field = |items: Option<Items>, name, words| {
            items.map(|items| items.field(name, words, Usage::STORAGE)).transpose()
        };
        let positions = particles.positions.field("positions", 3, Usage::STORAGE)?;
        let parts = [
            Some(positions.clone()),
            field(particles.velocities, "velocities", 3)?,
            field(particles.impacts, "impacts", 1)?,
            field(particles.touches, "touches", 8)?,
            field(particles.radii, "radii", 1)?,
        ];
        let present: Vec<_> = parts.iter().flatten().collect();
        let written = present
            .iter()
            .try_fold(positions.clone(), |all, part| positions.joined(part).and(all.joined(part)))?;
        if let Some(k) =
            (1..present.len()).find(|&k| present[..k].iter().any(|other| other.overlaps(present[k], 1)))
        {
            return Err(
                Error::input("they share bytes with another field that is written").at(present[k].name)
            );
        }
        let mut request = Request::collisions(rule.checked()?, 8, false);
        let options = &mut request.options;
        [options.position_at, options.velocity_at, options.impacts_at, options.touch_at, options.radius_at] =
            parts.map(|part| part.map_or(ABSENT, |part| (part.offset - written.offset) as u32 / 4));
        let previous = particles.previous.field("previous positions", 3, Usage::STORAGE)?;
        Self::new(terrain, Job::Collide(rule), request, previous, written)
    }

    fn between(
        terrain: &Terrain,
        job: Job,
        request: Request,
        [queries, answers]: [(&'static str, Items); 2],
    ) -> Result<Self> {
        let queries = queries.1.field(queries.0, request.options.query_stride, Usage::STORAGE)?;
        Self::new(
            terrain,
            job,
            request,
            queries,
            answers.1.field(answers.0, request.options.answer_words, Usage::STORAGE)?,
        )
    }

    fn new(
        terrain: &Terrain,
        job: Job,
        request: Request,
        queries: Field,
        mut answers: Field,
    ) -> Result<Self> {
        let (gpu, len) = (Arc::clone(gpu_of(terrain.backend())?), queries.len);
        if answers.len < len {
            let [len, room] = [len, answers.len].map(crate::base::Count);
            return Err(Error::input(format!(
                "there are {len} queries, but room for {room} answers; see Items::with_len"
            )));
        }
        answers.len = len;
        // Otherwise one item's answer could overwrite another's query.
        if queries.overlaps(&answers, len) {
            queries.joined(&answers).map_err(|error| error.at("their ranges overlap"))?;
        }
        let recorded =
            Recorded::new(&gpu, terrain.resident_for(&gpu, request)?, request, [&queries, &answers], len)?;
        Ok(Self { gpu, job, request, queries, answers, recorded })
    }

    /// Records the pass, for the ground as it is when the encoder is submitted.
    ///
    /// A terrain is uploaded again for its first cast or smooth normal, and a grid for its first bits for each cell.
    /// Its first [`begin_frame`](Terrain::begin_frame) adds a last pose. Each of those reaches the next recording, which
    /// binds the new buffers, and not one that is already in an encoder.
    ///
    /// # Errors
    /// The count is more than there is room for, the terrain is on another backend, or the device is lost.
    pub fn record(
        &mut self,
        terrain: &Terrain,
        encoder: &mut wgpu::CommandEncoder,
        count: Count,
    ) -> Result<()> {
        let amount = count.within(self.queries.len)?;
        if !Arc::ptr_eq(&self.gpu, gpu_of(terrain.backend())?) {
            return Err(Error::input("the terrain is not on the backend that this pass was made for"));
        }
        let ground = terrain.resident_for(&self.gpu, self.request)?;
        if !self.recorded.serves(&ground) {
            self.recorded = Recorded::new(
                &self.gpu,
                ground,
                self.request,
                [&self.queries, &self.answers],
                self.queries.len,
            )?;
        }
        self.recorded.record(&self.gpu, encoder, amount)
    }
}

impl std::fmt::Debug for Pass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pass")
            .field("reads", &self.queries.name)
            .field("len", &self.queries.len)
            .finish_non_exhaustive()
    }
}
