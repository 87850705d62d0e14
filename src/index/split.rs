//! Sorts triangles into a binary tree by the binned surface-area heuristic (Wald, 2007).
//!
//! A triangle is never cut in two: the margins of a search are taken from the size of a triangle's whole box.

use glam::{IVec4, Mat4, Vec3A, Vec4};

use super::FAN;
use super::bounds::{Bounds, exposure};
use super::bvh::Child;
use super::collapse::{Binary, MAX_HEIGHT};
use crate::base::fork;

/// Fewer triangles are not worth another thread.
pub(super) const GRAIN: usize = 2048;

/// About so many triangles of a large group choose its cut.
const VOTERS: usize = 96;

/// What each triangle adds to the cost of its leaf.
const EACH: f32 = 1.0 / 16.0;

/// A leaf this near the root is met by many queries, so it is always worth trying to cut.
const SHALLOW: u32 = 8;

/// With this bit, the number of any triangle is a tiny normal float, which arithmetic can carry along.
const TINY_BIT: u32 = 1 << 28;

/// A triangle's box. Beside its low corner is the logarithm of its length, and beside its high one its number.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Item([Vec4; 2]);

impl Item {
    #[inline]
    pub fn new(triangle: u32, Bounds { low, high }: Bounds) -> Self {
        Self([
            low.extend(logarithm((high - low).max_element())),
            high.extend(f32::from_bits(triangle | TINY_BIT)),
        ])
    }

    inline! {
        pub fn triangle(&self) -> u32 { self.0[1].w.to_bits() & !TINY_BIT }
        fn bounds(&self) -> Bounds { Bounds { low: Vec3A::from_vec4(self.0[0]), high: Vec3A::from_vec4(self.0[1]) } }
        /// What a cut can go by: the centre along each axis, or the size, which parts a floor from what stands on it.
        fn keys(&self) -> Vec4 { self.0[0] + self.0[1] }
        fn key(&self, key: usize) -> f32 { self.0[0].as_ref()[key % 4] + self.0[1].as_ref()[key % 4] }
    }
}

/// It rises by eight when a length doubles.
#[inline]
fn logarithm(length: f32) -> f32 {
    (length.to_bits() >> 20) as f32
}

/// Reorders the items so that each leaf is a run of them. The first is number `first`.
pub(super) fn split(items: &mut [Item], first: usize, depth: u32, is_threaded: bool) -> Binary {
    let (mut bounds, mut ranges) = (Bounds::EMPTY, [Vec4::MAX, Vec4::MIN]);
    for item in items.iter() {
        (bounds, ranges) =
            (bounds.joined(item.bounds()), [ranges[0].min(item.keys()), ranges[1].max(item.keys())]);
    }
    let (count, fits_leaf) = (items.len(), items.len() <= FAN);
    let has_room = count.div_ceil(FAN).next_power_of_two().ilog2() + depth < MAX_HEIGHT;
    let is_tight =
        || bounds.exposure() <= 2.0 * items.iter().map(|item| item.bounds().exposure()).sum::<f32>();
    // Where no item is large, a sample of them chooses as well as all do.
    let step =
        if ranges[1].w < logarithm(bounds.size().max_element() / 4.0) { (count / VOTERS) | 1 } else { 1 };
    let cut = match count {
        _ if !has_room || (fits_leaf && depth > SHALLOW && is_tight()) => None,
        ..=64 => Cut::cheapest::<8>(items, step, ranges),
        _ => Cut::cheapest::<16>(items, step, ranges),
    };
    // Most of a leaf's cost is the same however full it is, so one is cut only if much of it is air.
    let cut =
        cut.filter(|cut| !fits_leaf || cut.cost < 0.7 * bounds.exposure() * (1.0 + EACH * count as f32));
    let middle = match cut.map(|cut| cut.partition(items)).filter(|middle| (1..count).contains(middle)) {
        Some(middle) => middle,
        None if fits_leaf => {
            // The halves of a quad usually follow each other in the mesh, and can then share an entry in the bins.
            items.sort_unstable_by_key(Item::triangle);
            return Binary::leaf(bounds, Child::leaf(first, count));
        }
        None => halve(items, (ranges[1] - ranges[0]).truncate().max_position()),
    };
    let (earlier, later) = items.split_at_mut(middle);
    let halves = fork(
        is_threaded && middle.min(count - middle) >= GRAIN / 4,
        || split(earlier, first, depth + 1, is_threaded),
        || split(later, first + middle, depth + 1, is_threaded),
    );
    Binary::fork(bounds, halves.into())
}

/// For where no cut parts the items, or the tree would grow too deep.
fn halve(items: &mut [Item], axis: usize) -> usize {
    let middle = items.len().div_ceil(2 * FAN) * FAN;
    items.select_nth_unstable_by(middle, |a, b| a.key(axis).total_cmp(&b.key(axis)));
    middle
}

/// It parts the items whose key is under a threshold from the rest.
#[derive(Clone, Copy)]
struct Cut {
    key: usize,
    threshold: f32,
    cost: f32,
}

impl Cut {
    /// Among equal steps over the range of each key, going by every `step`th item.
    fn cheapest<const BINS: usize>(items: &[Item], step: usize, [low, high]: [Vec4; 2]) -> Option<Self> {
        let scale = (BINS as f32 - 0.01) / (high - low).max(Vec4::splat(1e-20));
        let (mut boxes, mut counts) = ([[Bounds::EMPTY; 4]; BINS], [[0u32; 4]; BINS]);
        for item in items.iter().step_by(step) {
            // The sum has no bits for a fraction, so its lowest ones are the nearest whole number.
            let bins: [u32; 4] = bytemuck::must_cast(((item.keys() - low) * scale - 0.499) + 12_582_912.0);
            for (key, bin) in bins.into_iter().map(|bin| bin as usize % BINS).enumerate() {
                boxes[bin][key] = boxes[bin][key].joined(item.bounds());
                counts[bin][key] += step as u32;
            }
        }

        // All four keys are swept at once.
        let (mut later_costs, mut later) = ([Vec4::ZERO; BINS], Side::EMPTY);
        for bin in (1..BINS).rev() {
            later_costs[bin] = later.take(&boxes[bin], counts[bin]);
        }
        let (mut earlier, mut costs, mut bins) = (Side::EMPTY, Vec4::INFINITY, Vec4::ZERO);
        for bin in 1..BINS {
            let cost = earlier.take(&boxes[bin - 1], counts[bin - 1]) + later_costs[bin];
            (costs, bins) = (costs.min(cost), Vec4::select(cost.cmplt(costs), Vec4::splat(bin as f32), bins));
        }
        let key = costs.min_position();
        costs[key].is_finite().then(|| Self {
            key,
            threshold: low[key] + bins[key] / scale[key],
            cost: costs[key],
        })
    }

    /// Returns how many come before the cut. Every item is swapped, which is cheaper than a branch.
    fn partition(self, items: &mut [Item]) -> usize {
        let mut middle = 0;
        for index in 0..items.len() {
            let is_earlier = items[index].key(self.key) < self.threshold;
            items.swap(middle, index);
            middle += usize::from(is_earlier);
        }
        middle
    }
}

/// What lies on one side of a cut, for each key.
struct Side {
    boxes: [Bounds; 4],
    counts: IVec4,
}

impl Side {
    const EMPTY: Self = Self { boxes: [Bounds::EMPTY; 4], counts: IVec4::ZERO };

    /// Adds a bin, and returns the cost of all so far: its exposure times its leaves, or infinity if it has none.
    #[inline(always)]
    fn take(&mut self, boxes: &[Bounds; 4], counts: [u32; 4]) -> Vec4 {
        self.boxes = std::array::from_fn(|key| self.boxes[key].joined(boxes[key]));
        self.counts += IVec4::from_array(counts.map(u32::cast_signed));
        let [a, b, c, d] = self.boxes.map(|bounds| bounds.size().extend(0.0));
        let sizes = Mat4::from_cols(a, b, c, d).transpose();
        let leaves =
            ((self.counts + (FAN as i32 - 1)) >> FAN.ilog2()).as_vec4() + EACH * self.counts.as_vec4();
        Vec4::select(
            leaves.cmpeq(Vec4::ZERO),
            Vec4::INFINITY,
            exposure([sizes.x_axis, sizes.y_axis, sizes.z_axis]) * leaves,
        )
    }
}
