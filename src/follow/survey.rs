//! Gathers what many bodies ask into one batch, and hands each its own answers. This is the only way to the terrain.

use glam::Vec3;

use crate::{Contact, Ground, Height, Hit, MAX_MAGNITUDE, NoHit, Probe, Report, Result, Segment, Terrain};

/// A sphere that starts in overlap tries again at these shares of its radius, so that it can get out. The first absorbs
/// rounding. The last is its centre, which still crosses nothing.
pub const SQUEEZES: [f32; 3] = [63.0 / 64.0, 0.5, 0.0];

/// Whatever asks. Once it is settled it is passed over.
pub trait Asker {
    fn is_open(&self) -> bool;
}

/// The way of a sphere's centre.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
}

/// Kept from step to step, so that a warm one allocates nothing.
#[derive(Clone, Default)]
pub struct Buffers {
    /// Each asker's index, and the number of its questions.
    askers: Vec<(usize, usize)>,
    positions: Vec<[f32; 3]>,
    heights: Vec<Height>,
    contacts: Vec<Contact>,
    segments: Vec<Segment>,
    hits: Vec<Hit>,
    /// The sweeps that have no answer yet, their next tries, and the answers of all.
    pending: Vec<usize>,
    retries: Vec<Segment>,
    outcomes: Vec<Hit>,
}

pub struct Survey<'a> {
    terrain: &'a Terrain,
    buffers: &'a mut Buffers,
    /// Whether there can be ground over ground. A grid has none, and no walls either.
    pub has_storeys: bool,
    pub report: Report,
}

impl<'a> Survey<'a> {
    pub fn new(terrain: &'a Terrain, buffers: &'a mut Buffers) -> Self {
        let has_storeys = !matches!(terrain.ground(), Ground::Grid(_));
        Self { terrain, buffers, has_storeys, report: Report::default() }
    }

    /// Drops points or spheres onto the highest floor at or below each. On a grid, that is its only floor.
    pub fn floors<A: Asker, Q: IntoIterator<Item = Vec3>>(
        &mut self,
        askers: &mut [A],
        radius: f32,
        ask: impl Fn(&A) -> Q,
        take: impl FnMut(&mut A, &[Height]),
    ) -> Result<()> {
        let probe = self.probe().with_radius(radius);
        let Buffers { askers: list, positions, heights, .. } = self.buffers;
        gather(askers, list, positions, |asker| ask(asker).into_iter().map(in_range));
        self.report.absorb(self.terrain.floors(positions, probe, room_for(positions, heights))?, 0);
        scatter(askers, list, heights, take);
        Ok(())
    }

    /// As [`Self::floors`] for one point each, with its normal.
    pub fn contacts<A: Asker>(
        &mut self,
        askers: &mut [A],
        ask: impl Fn(&A) -> Vec3,
        mut take: impl FnMut(&mut A, &Contact),
    ) -> Result<()> {
        let probe = self.probe();
        let Buffers { askers: list, positions, contacts, .. } = self.buffers;
        gather(askers, list, positions, |asker| [in_range(ask(asker))]);
        self.report.absorb(self.terrain.contacts(positions, probe, room_for(positions, contacts))?, 0);
        scatter(askers, list, contacts, |asker, contacts| take(asker, &contacts[0]));
        Ok(())
    }

    /// Casts spheres, and [squeezes](SQUEEZES) those that start in overlap.
    pub fn sweeps<A: Asker, Q: IntoIterator<Item = Sweep>>(
        &mut self,
        askers: &mut [A],
        ask: impl Fn(&A) -> Q,
        take: impl FnMut(&mut A, &[Hit]),
    ) -> Result<()> {
        let Buffers { askers: list, segments, retries, hits, pending, outcomes, .. } = self.buffers;
        let segment = |Sweep { from, to, radius }| Segment::new(from, to).with_radius(radius);
        gather(askers, list, segments, |asker| ask(asker).into_iter().map(segment));
        self.report.absorb(self.terrain.cast(segments, room_for(segments, outcomes))?, 0);

        let is_stuck =
            |k: usize, hit: &Hit| hit.get() == Err(NoHit::StartsInside) && segments[k].radius > 0.0;
        pending.clear();
        pending.reserve(segments.capacity());
        pending.extend((0..outcomes.len()).filter(|&k| is_stuck(k, &outcomes[k])));
        retries.clear();
        retries.reserve(segments.capacity());
        room_for(retries, hits);
        for share in SQUEEZES {
            if pending.is_empty() {
                break;
            }
            retries.clear();
            retries.extend(pending.iter().map(|&k| segments[k].with_radius(segments[k].radius * share)));
            self.report.absorb(self.terrain.cast(retries, room_for(retries, hits))?, 0);
            pending.iter().zip(&*hits).for_each(|(&k, &hit)| outcomes[k] = hit);
            pending.retain(|&k| is_stuck(k, &outcomes[k]));
        }
        scatter(askers, list, outcomes, take);
        Ok(())
    }

    /// Tells those whose sphere is in the ground.
    pub fn overlaps<A: Asker>(
        &mut self,
        askers: &mut [A],
        radius: f32,
        centre: impl Fn(&A) -> Vec3,
        mut tell: impl FnMut(&mut A),
    ) -> Result<()> {
        let Buffers { askers: list, segments, hits, .. } = self.buffers;
        gather(askers, list, segments, |asker| {
            [centre(asker)].map(|at| Segment::new(at, at).with_radius(radius))
        });
        self.report.absorb(self.terrain.cast(segments, room_for(segments, hits))?, 0);
        scatter(askers, list, hits, |asker, hits| {
            if hits[0].get() == Err(NoHit::StartsInside) {
                tell(asker);
            }
        });
        Ok(())
    }

    fn probe(&self) -> Probe {
        if self.has_storeys { Probe::step(0.0) } else { Probe::topmost() }
    }
}

pub fn are_clear(hits: &[Hit]) -> bool {
    hits.iter().all(|hit| hit.get() == Err(NoHit::Clear))
}

#[inline]
fn in_range(position: Vec3) -> [f32; 3] {
    [position.x, position.y.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE), position.z]
}

fn gather<A: Asker, Q: IntoIterator>(
    askers: &[A],
    list: &mut Vec<(usize, usize)>,
    questions: &mut Vec<Q::Item>,
    ask: impl Fn(&A) -> Q,
) {
    list.clear();
    list.reserve(askers.len());
    questions.clear();
    for (index, asker) in askers.iter().enumerate().filter(|(_, asker)| asker.is_open()) {
        let before = questions.len();
        ask(asker).into_iter().for_each(|question| questions.push(question));
        let count = questions.len() - before;
        if before == 0 {
            // Room for all, so that a later step in which more of them ask does not allocate.
            questions.reserve(count * (askers.len() - 1));
        }
        if count > 0 {
            list.push((index, count));
        }
    }
}

/// Takes the questions' capacity too, for the same reason.
fn room_for<'a, Q, T: Clone + Default>(questions: &Vec<Q>, answers: &'a mut Vec<T>) -> &'a mut [T] {
    answers.reserve_exact(questions.capacity().saturating_sub(answers.len()));
    answers.resize(questions.len(), T::default());
    answers
}

fn scatter<A, T>(
    askers: &mut [A],
    list: &[(usize, usize)],
    answers: &[T],
    mut take: impl FnMut(&mut A, &[T]),
) {
    let mut start = 0;
    for &(index, count) in list {
        take(&mut askers[index], &answers[start..start + count]);
        start += count;
    }
}
