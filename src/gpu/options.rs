//! A question as the query shader takes it.

use bytemuck::{Pod, Zeroable};

use crate::query::{Miss, Normals, Question};

/// The place of a field that is not there.
pub(super) const ABSENT: u32 = u32::MAX;

/// `Options` of `queries.wgsl`. Places and strides count words.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Options {
    pub steps: [u32; 2],
    pub is_in_place: u32,
    pub query_at: u32,
    pub query_stride: u32,
    pub answer_at: u32,
    pub answer_stride: u32,
    pub answer_words: u32,
    pub unfinished_sighting: u32,
    pub turn: u32,
    pub layers: u32,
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

/// How the columns of a query lie in buffers of our own: the first in one buffer, and the others side by side in a
/// second. Particles are answered in place, so all three of theirs lie in the second.
#[derive(Clone, Copy)]
pub(super) struct Records {
    /// In each buffer.
    pub words: [usize; 2],
    /// For each column, its buffer and its first word there.
    pub places: [(usize, usize); 3],
}

impl Records {
    pub fn of(question: Question) -> Self {
        let [items, answers, beside] = question.roles().map(|role| role.words);
        if !question.is_in_place() {
            return Self { words: [items, answers + beside], places: [(0, 0), (1, 0), (1, answers)] };
        }
        // Even without touches, their flags say which particles are crushed.
        let radius_at = items + answers.max(1);
        Self { words: [0, radius_at + beside], places: [(1, 0), (1, items), (1, radius_at)] }
    }
}

impl Options {
    /// For its [`Records`], in the local frame.
    pub fn of(question: Question) -> Self {
        let (Records { words, places }, probe) = (Records::of(question), question.probe());
        let options = Self {
            answer_words: words[1] as u32,
            unfinished_sighting: Miss::Unfinished.bits(),
            is_flat: matches!(question, Question::Heights { .. }).into(),
            has_step: probe.step.is_some().into(),
            step: probe.step.unwrap_or(0.0),
            radius: probe.radius,
            is_smooth: (probe.normals == Normals::Smooth).into(),
            ..Self::default()
        };
        let Question::Collide { rule, has_radii, has_touches } = question else { return options };
        Self {
            radius: rule.radius,
            restitution: rule.restitution,
            friction: rule.friction,
            response: rule.response as u32,
            water: rule.water,
            is_two_sided: rule.is_two_sided.into(),
            position_at: 3,
            velocity_at: 6,
            impacts_at: 9,
            touch_at: places[1].1 as u32,
            touch_words: if has_touches { 8 } else { 1 },
            radius_at: if has_radii { places[2].1 as u32 } else { ABSENT },
            ..options
        }
    }

    /// Room for `Parameters` of `in_rounds.wgsl`: the batch, two counters, and a bit for each query.
    pub fn parameter_bytes(capacity: u32) -> u64 {
        Self::BATCH_BYTES + 4 * (2 + u64::from(capacity.max(1).div_ceil(32)))
    }

    pub const BATCH_BYTES: u64 = size_of::<([u32; 5], Self)>() as u64;

    /// `Batch` of `queries.wgsl`, for `capacity` queries from the `first` on, of `count` in all.
    pub fn parameters(self, count: u32, first: u32, capacity: u32) -> Vec<u32> {
        [&[0, count, 0, first, capacity], bytemuck::must_cast_slice(&[self])].concat()
    }
}

/// The column, and the word of it, that can say that a search is unfinished.
pub(crate) fn status_word(question: Question) -> (usize, usize) {
    match question {
        Question::Collide { .. } => (0, 9),
        Question::Cast { has_details: true, .. } => (1, 3),
        _ => (1, 0),
    }
}
