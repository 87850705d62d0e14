//! A batch as the query shader takes it: which entry point, with what options, on which words.

#![cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "no shader takes it"))]

use bytemuck::{Pod, Zeroable, must_cast_slice, must_cast_slice_mut};

use crate::query::{
    Casts, Collision, Collisions, Contact, Drops, Landings, Normals, Positions, Probe, Segment, Sightings,
};

/// The place of a field that is not there.
pub(crate) const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    Heights,
    Contacts,
    Spheres,
    Rays,
    Sweeps,
    Collide,
    /// As `Collide`, on ground that has a last pose.
    Carry,
}

impl Entry {
    pub const ALL: [Self; 7] =
        [Self::Heights, Self::Contacts, Self::Spheres, Self::Rays, Self::Sweeps, Self::Collide, Self::Carry];
}

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub entry: Entry,
    pub options: Options,
}

/// `Options` of `queries.wgsl`. Places and strides count words.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Options {
    pub most_steps: u32,
    pub query_at: u32,
    pub query_stride: u32,
    pub answer_at: u32,
    pub answer_stride: u32,
    pub answer_words: u32,
    pub is_flat: u32,
    pub has_step: u32,
    pub step: f32,
    pub radius: f32,
    pub is_smooth: u32,
    pub clamping: u32,
    pub offset: f32,
    pub restitution: f32,
    pub friction: f32,
    pub response: u32,
    pub water: f32,
    pub is_two_sided: u32,
    /// From `answer_at`.
    pub position_at: u32,
    pub velocity_at: u32,
    pub impacts_at: u32,
    pub radius_at: u32,
    pub touch_at: u32,
    pub touch_words: u32,
}

impl Request {
    /// Queries and answers lie end to end, until the caller says otherwise.
    fn new(entry: Entry, [query_stride, answer_words]: [u32; 2], options: Options) -> Self {
        Self {
            entry,
            options: Options { query_stride, answer_stride: answer_words, answer_words, ..options },
        }
    }

    /// The answer is the first `words` of a [`Contact`].
    pub fn drops(probe: Probe, is_flat: bool, words: u32) -> Self {
        let entry = match (probe.radius > 0.0, words) {
            (true, _) => Entry::Spheres,
            (false, 1) => Entry::Heights,
            (false, _) => Entry::Contacts,
        };
        let options = Options {
            is_flat: is_flat.into(),
            has_step: probe.step.is_some().into(),
            step: probe.step.unwrap_or(0.0),
            radius: probe.radius,
            is_smooth: (probe.normals == Normals::Smooth).into(),
            ..Options::default()
        };
        Self::new(entry, [3 - u32::from(is_flat), words], options)
    }

    pub fn casts(with_spheres: bool, with_details: bool) -> Self {
        let entry = if with_spheres { Entry::Sweeps } else { Entry::Rays };
        Self::new(entry, [8, if with_details { 8 } else { 1 }], Options::default())
    }

    pub fn casts_of(segments: &[Segment], with_details: bool) -> Self {
        Self::casts(segments.iter().any(|segment| segment.radius > 0.0), with_details)
    }

    /// In place, on a [`Particle`](crate::Particle), the first `touch_words` of its touch and perhaps its radius.
    pub fn collisions(rule: Collision, touch_words: u32, has_radii: bool) -> Self {
        let options = Options {
            radius: rule.radius,
            restitution: rule.restitution,
            friction: rule.friction,
            response: rule.response as u32,
            water: rule.water,
            is_two_sided: rule.is_two_sided.into(),
            position_at: 3,
            velocity_at: 6,
            impacts_at: 9,
            touch_at: 10,
            touch_words,
            radius_at: if has_radii { 10 + touch_words } else { ABSENT },
            ..Options::default()
        };
        Self::new(Entry::Collide, [10 + touch_words + u32::from(has_radii); 2], options)
    }

    /// Whether it needs what is built on first use: a grid's pyramid, or a mesh's rings.
    pub fn needs_extras(&self, is_mesh: bool) -> bool {
        if is_mesh { self.entry == Entry::Contacts && self.options.is_smooth != 0 } else { self.walks(false) }
    }

    /// The word of an answer that can say that it is unfinished.
    pub fn status_word(&self) -> usize {
        match self.entry {
            Entry::Collide => self.options.impacts_at as usize,
            Entry::Rays | Entry::Sweeps if self.options.answer_words > 1 => 3,
            _ => 0,
        }
    }

    /// Whether it walks down a tree, and so may be slow or be left unfinished.
    pub fn walks(&self, is_mesh: bool) -> bool {
        is_mesh || !matches!(self.entry, Entry::Heights | Entry::Contacts)
    }
}

/// A batch on its way to a shader and back.
pub(crate) trait Wire {
    fn request(&self) -> Request;
    fn queries(&self) -> &[u32];
    /// Takes the answers from query `start` on.
    fn receive(&mut self, start: usize, words: &[u32]);
}

fn fill<T: Pod>(to: &mut [T], words: &[u32]) {
    bytemuck::cast_slice_mut(to)[..words.len()].copy_from_slice(words);
}

impl Wire for Drops<'_> {
    fn request(&self) -> Request {
        let words = match self.answers {
            Landings::Heights(_) => 1,
            Landings::Normals(..) => 4,
            Landings::Contacts(_) => 8,
        };
        Request::drops(self.probe, matches!(self.positions, Positions::Flat(_)), words)
    }

    fn queries(&self) -> &[u32] {
        match self.positions {
            Positions::Flat(points) => must_cast_slice(points),
            Positions::Raised(positions) => must_cast_slice(positions),
        }
    }

    fn receive(&mut self, start: usize, words: &[u32]) {
        match &mut self.answers {
            Landings::Heights(heights) => fill(&mut heights[start..], words),
            Landings::Contacts(contacts) => fill(&mut contacts[start..], words),
            answers @ Landings::Normals(..) => {
                for (index, words) in (start..).zip(words.chunks(4)) {
                    let mut contact = [Contact::zeroed()];
                    must_cast_slice_mut(&mut contact)[..4].copy_from_slice(words);
                    answers.set(index, contact[0]);
                }
            }
        }
    }
}

impl Wire for Casts<'_> {
    fn request(&self) -> Request {
        Request::casts_of(self.segments, self.answers.has_details())
    }

    fn queries(&self) -> &[u32] {
        must_cast_slice(self.segments)
    }

    fn receive(&mut self, start: usize, words: &[u32]) {
        match &mut self.answers {
            Sightings::Hits(hits) => fill(&mut hits[start..], words),
            Sightings::AreClear(clear) => {
                clear[start..].iter_mut().zip(words).for_each(|(clear, &word)| *clear = word == 1)
            }
        }
    }
}

impl Wire for Collisions<'_> {
    fn request(&self) -> Request {
        Request::collisions(self.rule, if self.has_details { 8 } else { 1 }, self.radii.is_some())
    }

    fn queries(&self) -> &[u32] {
        self.words.get_or_init(|| {
            let options = self.request().options;
            let mut words = vec![0; self.before.len() * options.query_stride as usize];
            for (index, words) in words.chunks_exact_mut(options.query_stride as usize).enumerate() {
                fill(words, must_cast_slice(&self.before[index..=index]));
                if let Some(radii) = self.radii {
                    words[options.radius_at as usize] = radii[index].to_bits();
                }
            }
            words
        })
    }

    fn receive(&mut self, start: usize, words: &[u32]) {
        let Options { answer_stride, touch_at, touch_words, .. } = self.request().options;
        for (index, words) in (start..).zip(words.chunks_exact(answer_stride as usize)) {
            let (particle, rest) = words.split_at(touch_at as usize);
            fill(&mut self.after[index..], particle);
            fill(&mut self.touches[index..], &rest[..touch_words as usize]);
        }
    }
}
