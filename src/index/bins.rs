//! A short cut from a point, seen from above, straight to the triangles over and under it, highest first.
//!
//! A large triangle is listed in just the bins that it crosses, a run of small ones shares an entry, and walls are left
//! out. A point in a crowded bin, or beyond the bins, takes the tree instead.

use std::ops::{Range, RangeInclusive};

use glam::{DVec2, UVec2, Vec2, Vec3A, Vec3Swizzles};

use super::bounds::Bounds;
use super::bvh::{Bvh, Child, Triangle};
use super::footprint::Footprint;
use crate::base::{TINY, fork, huge_pages};

/// A bin is this many steps wide, and all are this many deep, so that a box and its borrows fit in one word.
pub(crate) const STEPS: u32 = 8;
pub(crate) const DEPTHS: u32 = 128;

/// The bit above each side of a box: low x, low z, high x and high z in a nibble each, then bottom and top in a byte.
/// Each side says how far inside the bin it lies, so a query's word less a box's borrows just if they are apart.
pub(crate) const BORROWS: u32 = 0x8080_8888;

/// A bin with more entries than the bits of a word lists none.
pub(crate) const MOST_ENTRIES: u32 = u32::BITS;

/// This bit of a start leaves its bin to the tree.
pub(crate) const CROWDED: u32 = 1 << 31;

/// A box, and a [`Child`] that is a leaf or part of one.
pub(crate) type Entry = [u32; 2];

#[derive(Clone, Default)]
pub(crate) struct Bins {
    pub lattice: Lattice,
    /// Where each bin's entries start, then where the last one's end, and two words to spare.
    pub starts: Vec<u32>,
    /// With some to spare, so that a full bin can be loaded from any.
    pub entries: Vec<Entry>,
    /// How many bins have been given up because something moved into them.
    spoiled: usize,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Lattice {
    /// A position's steps are `(position - origin) * scale`. Depth counts down from the top.
    pub origin: Vec3A,
    pub scale: Vec3A,
    /// Columns and rows.
    pub size: UVec2,
    /// Triangles share an entry if together they are no longer than this.
    small: f32,
}

impl Bins {
    /// Lists the triangles afresh in about `bytes` of memory. It reuses what it has.
    pub(super) fn fill(&mut self, bvh: &Bvh, bytes: usize, is_threaded: bool) {
        let lattice = Lattice::new(bvh, bytes as f32);
        let count = lattice.size.element_product() as usize;
        (self.lattice, self.spoiled) = (lattice, 0);
        refill(&mut self.starts, count + 3);
        let (starts, end) = self.starts.split_at_mut(count);
        let scan = Scan { bvh, lattice: &lattice, rows: 0..lattice.size.y };
        Band { scan: scan.clone(), starts, entries: &mut [], first: 0 }.share(is_threaded, &Band::count);

        // Until they are written, each start is its bin's end.
        for start in starts.iter_mut() {
            let is_crowded = *start > MOST_ENTRIES;
            end[0] += if is_crowded { 0 } else { *start };
            *start = end[0] | if is_crowded { CROWDED } else { 0 };
        }
        refill(&mut self.entries, (end[0] + MOST_ENTRIES) as usize);
        let entries = &mut self.entries[..end[0] as usize];
        Band { scan, starts, entries, first: 0 }.share(is_threaded, &Band::write);
    }

    /// Leaves a triangle's new place to the tree. In its old place it is listed to no harm.
    pub(super) fn spoil(&mut self, triangle: &Triangle) {
        let Some([low, high]) =
            self.lattice.steps_over(Bounds::around(triangle.corners())).filter(|_| !self.is_spoiled())
        else {
            return;
        };
        for row in low[2] / STEPS..=high[2] / STEPS {
            for column in low[0] / STEPS..=high[0] / STEPS {
                let start = &mut self.starts[(row * self.lattice.size.x + column) as usize];
                self.spoiled += usize::from(*start & CROWDED == 0);
                *start |= CROWDED;
            }
        }
    }

    /// Then it no longer keeps track, and must not be used.
    pub(super) fn is_spoiled(&self) -> bool {
        self.spoiled > self.starts.len() / 8
    }
}

fn refill<T: bytemuck::Zeroable + Clone>(items: &mut Vec<T>, count: usize) {
    if items.capacity() < count {
        // The bins of ground that moves vary a little in size from one pose to the next.
        *items = huge_pages::with_capacity(count + items.capacity() / 4);
    }
    items.clear();
    items.resize(count, T::zeroed());
}

impl Lattice {
    /// The finest whose bins and entries take about `bytes`.
    fn new(bvh: &Bvh, bytes: f32) -> Self {
        let extent = bulk_of(bvh);
        let whole = extent.size().xz();
        let small = 1.8 * (32.0 * whole.element_product() / bytes).sqrt();
        // Something of area a and half perimeter p crosses about a / side² + p / side + 1 bins.
        let crossings =
            |size: Vec2, area: f32| Vec3A::new(area.min(size.element_product()), size.element_sum(), 1.0);
        let clipped =
            |bounds: Bounds| (bounds.high.min(extent.high) - bounds.low.max(extent.low)).xz().max(Vec2::ZERO);
        let mut terms = crossings(whole, f32::MAX).as_dvec3() * size_of::<u32>() as f64;
        for (leaf, bounds) in
            bvh.branches.iter().flat_map(|branch| branch.boxes()).filter(|(child, _)| child.is_leaf())
        {
            each_listed(bvh, leaf, bounds, small, |_, bounds, triangle| {
                let area = triangle.map_or(f32::MAX, |triangle| {
                    let [a, b, c] = triangle.from_above.map(Vec2::from);
                    (b - a).perp_dot(c - a).abs() / 2.0
                });
                terms += crossings(clipped(bounds), area).as_dvec3() * size_of::<Entry>() as f64;
            });
        }
        let room = (f64::from(bytes) - terms.z).max(f64::from(bytes) / 8.0);
        let side = (terms.y + (terms.y * terms.y + 4.0 * terms.x * room).sqrt()) / (2.0 * room);
        let side = (side as f32).max(whole.max_element() / 32_768.0).max(1e-9);

        let (across, down) = (STEPS as f32 / side, DEPTHS as f32 / extent.size().y.max(1e-9));
        let (origin, scale) = (extent.low.with_y(extent.high.y), Vec3A::new(across, -down, across));
        Self { origin, scale, size: (whole / side).as_uvec2() + 1, small }
    }

    /// The first and last step of a box along each axis, unless it lies beyond the bins. Rounding is monotonic, so a
    /// point in the box is in these steps.
    #[inline]
    fn steps_over(&self, Bounds { low, high }: Bounds) -> Option<[[u32; 3]; 2]> {
        let (a, b) = ((low - TINY - self.origin) * self.scale, (high + TINY - self.origin) * self.scale);
        let ends = (self.size * STEPS).as_vec2();
        let last = Vec3A::new(ends.x, DEPTHS as f32, ends.y) - 1.0;
        let steps = |at: Vec3A| at.clamp(Vec3A::ZERO, last).to_array().map(|step| step as i32 as u32);
        (b.x >= 0.0 && b.z >= 0.0 && a.x < ends.x && a.z < ends.y).then(|| [steps(a.min(b)), steps(a.max(b))])
    }
}

/// The box around the bulk of the triangles. A few far or huge ones do not stretch it.
fn bulk_of(bvh: &Bvh) -> Bounds {
    const SAMPLES: usize = 256;
    let (mut ends, mut count) = ([[[0.0; SAMPLES]; 2]; 3], 0);
    for Bounds { low, high } in bvh.sample::<SAMPLES>().map(|triangle| Bounds::around(triangle.corners())) {
        (0..3).for_each(|k| (ends[k][0][count], ends[k][1][count]) = (low[k], high[k]));
        count += 1;
    }
    let mut ranked = |end: usize, rank: usize| {
        Vec3A::from_array(
            [0, 1, 2].map(|k| *ends[k][end][..count].select_nth_unstable_by(rank, f32::total_cmp).1),
        )
    };
    let (low, high) = (ranked(0, count / 64), ranked(1, count - 1 - count / 64));
    let (all, margin) = (bvh.branches[0].whole(), (high - low).max_element());
    // An end of the whole is kept if it is near.
    let low = Vec3A::select(all.low.cmpge(low - margin), all.low, low - margin / 16.0);
    Bounds { low, high: Vec3A::select(all.high.cmple(high + margin), all.high, high + margin / 16.0) }
}

/// What is listed of a leaf, with its box: runs of small triangles, and large ones by themselves.
#[inline]
fn each_listed(
    bvh: &Bvh,
    leaf: Child,
    bounds: Bounds,
    small: f32,
    mut list: impl FnMut(Child, Bounds, Option<&Triangle>),
) {
    let (triangles, is_small) =
        (&bvh.triangles[leaf.slots()], |bounds: Bounds| bounds.size().xz().max_element() <= small);
    if is_small(bounds) {
        return if !triangles.iter().all(Triangle::is_wall) {
            list(leaf, bounds, None)
        };
    }
    let mut floors = leaf
        .slots()
        .zip(triangles)
        .filter(|(_, triangle)| !triangle.is_wall())
        .map(|(slot, triangle)| (slot, Bounds::around(triangle.corners())));
    let mut next = floors.next();
    while let Some((first, mut bounds)) = next {
        let mut last = first;
        next = floors.next();
        while let Some((slot, own)) = next.filter(|&(_, own)| is_small(bounds.joined(own))) {
            (last, bounds, next) = (slot, bounds.joined(own), floors.next());
        }
        list(
            Child::leaf(first, last + 1 - first),
            bounds,
            (!is_small(bounds)).then(|| &bvh.triangles[first]),
        );
    }
}

/// Some rows of bins, which one thread fills.
struct Band<'a> {
    scan: Scan<'a>,
    starts: &'a mut [u32],
    /// From number `first` on.
    entries: &'a mut [Entry],
    first: u32,
}

impl<'a> Band<'a> {
    /// A band this small stays in the cache.
    const MOST_BINS: usize = 16 * 1024;

    fn share(self, is_threaded: bool, job: &(impl Fn(Self) + Sync)) {
        if self.starts.len() <= Self::MOST_BINS || self.scan.rows.len() < 32 {
            return job(self);
        }
        let Self { scan: scan @ Scan { rows: Range { start, end }, .. }, starts, entries, first } = self;
        let middle = start.midpoint(end);
        let starts = starts.split_at_mut(((middle - start) * scan.lattice.size.x) as usize);
        let boundary = if entries.is_empty() { first } else { starts.0[starts.0.len() - 1] & !CROWDED };
        let entries = entries.split_at_mut((boundary - first) as usize);
        let earlier =
            Self { scan: Scan { rows: start..middle, ..scan }, starts: starts.0, entries: entries.0, first };
        let later = Self {
            scan: Scan { rows: middle..end, ..scan },
            starts: starts.1,
            entries: entries.1,
            first: boundary,
        };
        fork(is_threaded, || earlier.share(is_threaded, job), || later.share(is_threaded, job));
    }

    fn count(self) {
        self.scan.under(0, &mut |bin, _| self.starts[bin] += 1);
    }

    fn write(self) {
        let Self { scan, starts, entries, first } = self;
        scan.under(0, &mut |bin, entry| {
            if starts[bin] & CROWDED == 0 {
                starts[bin] -= 1;
                entries[(starts[bin] - first) as usize] = entry;
            }
        });
        let mut end = entries.len();
        for start in starts.iter().rev().map(|start| ((start & !CROWDED) - first) as usize) {
            entries[start..end].sort_unstable_by_key(|[sides, _]| sides >> 24);
            end = start;
        }
    }
}

/// Finds the entries of some rows. Their bins are numbered from 0.
#[derive(Clone)]
struct Scan<'a> {
    bvh: &'a Bvh,
    lattice: &'a Lattice,
    rows: Range<u32>,
}

impl Scan<'_> {
    fn under(&self, branch: usize, add: &mut impl FnMut(usize, Entry)) {
        let Lattice { origin, scale, small, .. } = *self.lattice;
        let row_at = |z: f32| (z - origin.z) * scale.z / STEPS as f32;
        for (child, bounds) in self.bvh.branches[branch].boxes() {
            if row_at(bounds.high.z + TINY) < self.rows.start as f32
                || row_at(bounds.low.z - TINY) >= self.rows.end as f32
            {
                continue;
            }
            match child.is_leaf() {
                true => each_listed(self.bvh, child, bounds, small, |what, bounds, triangle| {
                    self.list(what, bounds, triangle, add)
                }),
                false => self.under(child.place(), add),
            }
        }
    }

    #[inline]
    fn list(
        &self,
        what: Child,
        bounds: Bounds,
        triangle: Option<&Triangle>,
        add: &mut impl FnMut(usize, Entry),
    ) {
        let Some([[left, top, near], [right, bottom, far]]) = self.lattice.steps_over(bounds) else { return };
        let Lattice { origin, scale, size, .. } = *self.lattice;
        let in_steps =
            |corner| (Vec2::from(corner).as_dvec2() - origin.xz().as_dvec2()) * DVec2::splat(scale.x.into());
        let footprint = triangle
            .filter(|_| near / STEPS < far / STEPS)
            .map(|triangle| Footprint::new(triangle.from_above.map(in_steps)));
        let heights = (DEPTHS - 1 - bottom) << 16 | top << 24;
        for row in (near / STEPS).max(self.rows.start)..(far / STEPS + 1).min(self.rows.end) {
            let [left, right] = footprint.as_ref().map_or([left, right], |footprint| {
                let span = footprint.between(f64::from(row * STEPS), f64::from((row + 1) * STEPS));
                span.map(|x| (x as i32).max(left as i32).min(right as i32) as u32)
            });
            let along = heights | sides_within(near..=far, row) << 4;
            for column in left / STEPS..right / STEPS + 1 {
                let bin = (row - self.rows.start) * size.x + column;
                add(bin as usize, [along | sides_within(left..=right, column), what.0]);
            }
        }
    }
}

/// How far inside a bin a range of steps begins, and a byte higher how far inside it ends.
#[inline(always)]
fn sides_within(steps: RangeInclusive<u32>, bin: u32) -> u32 {
    steps.start().saturating_sub(bin * STEPS) | (bin * STEPS + STEPS - 1).saturating_sub(*steps.end()) << 8
}
