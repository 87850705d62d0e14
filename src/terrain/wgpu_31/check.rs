//! Verification of a pass that was recorded into the caller's encoder.

use bytemuck::{must_cast, must_cast_slice};

use super::items::{count_field, gathered};
use super::pass::Job;
use super::{Count, Pass};
use crate::base::{Error, Result};
use crate::gpu::{Amount, Field, Flight};
use crate::query::{
    ABSENT, Casts, Collisions, Contact, Drops, Height, Landings, Mismatch, Miss, Particle, Positions, Report,
    Segment, Sightings,
};
use crate::reference::Deviation;
use crate::terrain::Terrain;
use crate::terrain::verify::Verify;

/// Copies of your items from just before and just after one recording, on their way to be checked.
#[must_use = "nothing is checked until this is given to the pass's `check`"]
pub struct Snapshot {
    pub(super) flights: Vec<Flight>,
    pub(super) count: u32,
    pub(super) revision: u64,
}

impl Snapshot {
    /// Whether the check would not have to wait. This polls the device, and never blocks.
    pub fn is_ready(&mut self) -> bool {
        self.flights.iter_mut().all(|flight| flight.is_ready(None))
    }

    pub(super) fn words(self) -> Result<Vec<Vec<u32>>> {
        self.flights.into_iter().map(Flight::words).collect()
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

impl Pass {
    /// As [`record`](Self::record), with copies for [`check`](Self::check). The buffers need `COPY_SRC` too.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or a buffer lacks that usage.
    pub fn record_checked(
        &mut self,
        terrain: &Terrain,
        encoder: &mut wgpu::CommandEncoder,
        count: Count,
    ) -> Result<Snapshot> {
        let (gpu, len) = (self.gpu.clone(), self.queries.len);
        let (known, stored) = match count.within(len)? {
            Amount::Known(count) => (count, None),
            Amount::Stored(buffer, offset) => (len, Some(count_field(buffer, offset)?)),
        };
        let mut flights = Vec::new();
        for field in [&self.queries, &self.answers].into_iter().chain(&stored) {
            flights.push(field.download(&gpu, encoder)?);
        }
        self.record(terrain, encoder, count)?;
        flights.insert(0, self.answers.download(&gpu, encoder)?);
        Ok(Snapshot { flights, count: known, revision: terrain.revision })
    }

    /// After the submit, checks every answer against the CPU's bits and the f64 reference, and that the bytes between
    /// the answers and beyond the count are as they were. This waits for the copies.
    ///
    /// # Errors
    /// Something differs, the GPU fails, or the ground has changed since the recording.
    pub fn check(&self, terrain: &Terrain, snapshot: Snapshot) -> Result<Report> {
        if snapshot.revision != terrain.revision {
            return Err(Error::input(
                "the ground has changed since the recording; check it before the next edit",
            ));
        }
        let (count, words) = (snapshot.count, snapshot.words()?);
        let (stride, options) = (self.answers.stride as usize / 4, self.request.options);
        let [found, queries, before, stored @ ..] = &words[..] else { return Err(foreign_snapshot()) };
        if [(found, &self.answers), (queries, &self.queries)]
            .iter()
            .any(|(words, field)| !field.is_all_of(words))
        {
            return Err(foreign_snapshot());
        }
        let count = stored.first().map_or(count, |stored| stored[0].min(count)) as usize;
        let mut expected = before.clone();
        let queries = &queries[..queries.len().min(count * self.queries.stride as usize / 4)];
        let judged = self.on_cpu(terrain, queries, expected.chunks_mut(stride).take(count).collect())?;

        let mut report = Report { processor: self.gpu.processor(), checked: 0, ..judged };
        let status = if options.clamping == 0 { self.request.status_word() } else { usize::MAX };
        for (index, (found, expected)) in (0..).zip(found.chunks(stride).zip(expected.chunks(stride))) {
            if found.get(status) != Some(&Miss::Unfinished.bits()) || found == expected {
                report.count((found == expected).then(Deviation::default), || Mismatch {
                    index,
                    query: format!("the words from its {} on", self.answers.name),
                    found: format!("{found:08x?}"),
                    expected: format!("the CPU has {expected:08x?}"),
                });
            }
        }
        report.into_result()
    }

    /// Does to `answers` what the shader should have done.
    fn on_cpu(&self, terrain: &Terrain, queries: &[u32], mut answers: Vec<&mut [u32]>) -> Result<Report> {
        let (options, count, stride) = (self.request.options, answers.len(), self.queries.stride);
        let positions = || match options.is_flat {
            0 => gathered(queries, stride),
            _ => {
                gathered(queries, stride).into_iter().map(|[x, z]: [f32; 2]| [x, 0.0, z]).collect::<Vec<_>>()
            }
        };
        let mut store = |words: &[u32], width: usize| {
            let wanted = options.answer_words as usize;
            answers
                .iter_mut()
                .zip(words.chunks(width))
                .for_each(|(to, words)| to[..wanted].copy_from_slice(&words[..wanted]));
        };
        match self.job {
            Job::Drop(probe) => {
                let (positions, mut contacts) = (positions(), vec![Contact::default(); count]);
                let mut drops = Drops {
                    positions: Positions::Raised(&positions),
                    probe: probe.checked()?,
                    answers: Landings::Contacts(&mut contacts),
                };
                terrain
                    .answer_on_cpu(&mut drops, Verify::Full)
                    .inspect(|_| store(must_cast_slice(&contacts), 8))
            }
            Job::Clamp(rule) => {
                let (mut positions, mut heights) = (positions(), vec![Height::default(); count]);
                let mut drops = Drops {
                    positions: Positions::Raised(&positions),
                    probe: rule.probe,
                    answers: Landings::Heights(&mut heights),
                };
                let report = terrain.answer_on_cpu(&mut drops, Verify::Full)?;
                positions
                    .iter_mut()
                    .zip(heights)
                    .for_each(|(position, height)| _ = rule.apply(position, height));
                store(&positions.iter().map(|position| position[1].to_bits()).collect::<Vec<_>>(), 1);
                Ok(report)
            }
            Job::Cast => {
                let (segments, mut hits): (Vec<Segment>, _) =
                    (gathered(queries, stride), vec![crate::Hit::default(); count]);
                let report = terrain.answer_on_cpu(
                    &mut Casts { segments: &segments, answers: Sightings::Hits(&mut hits) },
                    Verify::Full,
                )?;
                match options.answer_words {
                    1 => store(
                        &hits
                            .iter()
                            .map(|hit| (hit.get() == Err(crate::NoHit::Clear)).into())
                            .collect::<Vec<_>>(),
                        1,
                    ),
                    _ => store(must_cast_slice(&hits), 8),
                }
                Ok(report)
            }
            Job::Collide(rule) => {
                let [position_at, velocity_at] =
                    [options.position_at, options.velocity_at].map(|at| at as usize);
                let three = |words: &[u32], at: usize| {
                    words
                        .get(at..)
                        .and_then(<[u32]>::first_chunk::<3>)
                        .map_or([0.0; 3], |&bits| must_cast(bits))
                };
                let particle = |(previous, words): ([f32; 3], &&mut [u32])| Particle {
                    previous,
                    position: three(words, position_at),
                    velocity: three(words, velocity_at),
                    impacts: 0,
                };
                let before: Vec<_> = positions().into_iter().zip(&answers).map(particle).collect();
                let radius =
                    |words: &&mut [u32]| words.get(options.radius_at as usize).copied().map(f32::from_bits);
                let radii: Option<Vec<_>> = answers.iter().map(radius).collect();
                let mut batch = Collisions::new(&before, radii.as_deref(), rule.checked()?, true);
                let report = terrain.answer_on_cpu(&mut batch, Verify::Full)?;
                for (words, (particle, touch)) in
                    answers.into_iter().zip(batch.after.iter().zip(&batch.touches))
                {
                    let parts: [(u32, &[u32]); 4] = [
                        (options.position_at, must_cast_slice(&particle.position)),
                        (options.velocity_at, must_cast_slice(&particle.velocity)),
                        (options.impacts_at, &[particle.impacts]),
                        (options.touch_at, must_cast_slice(std::slice::from_ref(touch))),
                    ];
                    for (at, part) in parts {
                        if at != ABSENT {
                            words[at as usize..][..part.len()].copy_from_slice(part);
                        }
                    }
                }
                Ok(report)
            }
        }
    }
}

pub(super) fn foreign_snapshot() -> Error {
    Error::input("the snapshot is not from this pass")
}

impl Field {
    pub(super) fn is_all_of(&self, words: &[u32]) -> bool {
        let bytes = self.bytes(0..self.len);
        4 * words.len() as u64 == bytes.end - bytes.start
    }
}
