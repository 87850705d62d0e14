//! The greatest gaps between a grid and its source.

use std::sync::Mutex;

use glam::DVec2;

use super::lattice::{Area, Cut, Lattice, Patch, Ruler};
use super::overlay::{Judge, Witness, overlay};
use super::source::Source;
use crate::base::{into_inner, lock};
use crate::ground::{Anchor, Heightfield};

/// How far a grid's triangles lie from the top surface of a source, wherever both have ground.
///
/// It is computed in f64 at every vertex and edge crossing, not sampled. A query of either surface adds its own
/// rounding. A gap under 2⁻³² of the source's greatest height counts as none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Certificate {
    above: Gap,
    below: Gap,
    is_bound: bool,
    /// The largest piece, with its area for a distance.
    bridged: Gap,
}

/// The greatest vertical distance in one direction, and its place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gap {
    distance: f64,
    place: Option<[f64; 2]>,
}

impl Certificate {
    /// As a sidecar has it: the distance and the place, above and below.
    #[cfg(feature = "io")]
    pub(crate) fn recorded(
        gaps: [(f64, Option<[f64; 2]>); 2],
        is_bound: bool,
        bridged: Option<[f64; 2]>,
    ) -> Self {
        let [above, below] = gaps.map(|(distance, place)| Gap { distance, place });
        Self { above, below, is_bound, bridged: Gap { distance: 0.0, place: bridged } }
    }

    /// The farthest that the grid lies over the source.
    pub fn above(&self) -> Gap {
        self.above
    }

    /// The farthest that the grid lies under the source.
    pub fn below(&self) -> Gap {
        self.below
    }

    /// The greater of the two distances.
    pub fn distance(&self) -> f64 {
        self.above.distance.max(self.below.distance)
    }

    /// Whether the source overlaps itself. Then [`above`](Self::above) is a guaranteed bound, which no point need
    /// reach. It is still the least one, unless the layers are too tangled to cut apart. For a
    /// [limit surface](crate::limit), both distances are such bounds.
    pub fn is_bound(&self) -> bool {
        self.is_bound
    }

    /// A place on the map where the grid has ground and the source has none, as in a hole that misses every sample.
    /// Holes that were [filled](super::Bake::with_holes_filled) do not count.
    pub fn bridged_hole(&self) -> Option<[f64; 2]> {
        self.bridged.place
    }

    /// For a surface that lies within `tolerance` of the triangles that were certified. A point of it is so near to one
    /// of theirs, and over that way the grid changes by no more than its steepest slope allows.
    ///
    /// Where it has no gap above or below, it is known to keep `cleared` away from the triangles.
    pub(super) fn widened(self, tolerance: f32, cleared: [f32; 2], grid: &Heightfield) -> Self {
        if tolerance == 0.0 {
            return self;
        }
        let ([columns, rows], mut slopes) = (grid.size(), [0f64; 2]);
        for sample @ [i, j] in (0..rows).flat_map(|j| (0..columns).map(move |i| [i, j])) {
            for (k, next) in [[i + 1, j], [i, j + 1]]
                .into_iter()
                .enumerate()
                .filter(|(_, [i, j])| *i < columns && *j < rows)
            {
                let [from, to] = [sample, next].map(|sample| grid.vertex(sample).map(f64::from));
                slopes[k] = slopes[k].max(((to[1] - from[1]) / (to[2 * k] - from[2 * k])).abs());
            }
        }
        let margin = f64::from(tolerance) * (1.0 + slopes[0] * slopes[0] + slopes[1] * slopes[1]).sqrt();
        let anywhere = grid.anchor().to_map(grid.origin());
        let [above, below] = [(self.above, cleared[0]), (self.below, cleared[1])].map(|(gap, cleared)| {
            let distance = if gap.distance > 0.0 {
                gap.distance + margin
            } else {
                (margin - f64::from(cleared)).max(0.0)
            };
            Gap { distance, place: gap.place.or((distance > 0.0).then_some(anywhere)) }
        });
        Self { above, below, is_bound: true, ..self }
    }

    /// The certificate of two tiles together.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (above, below) = (self.above.greater(other.above), self.below.greater(other.below));
        Self {
            above,
            below,
            is_bound: self.is_bound || other.is_bound,
            bridged: self.bridged.greater(other.bridged),
        }
    }
}

impl Gap {
    /// Never negative.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// In map coordinates, or `None` if there is no gap. At a cliff, the gap is that on one side of this place.
    pub fn place(&self) -> Option<[f64; 2]> {
        self.place
    }

    /// The place settles a tie, so that the order of the blocks cannot.
    fn greater(self, other: Self) -> Self {
        if (other.distance, other.place) > (self.distance, self.place) { other } else { self }
    }
}

/// Also fills in `errors`, if given, with the worst gap that each sample bears on. `sampled` is the grid before its holes
/// were filled.
pub(super) fn certify(
    source: &Source,
    anchor: Anchor,
    lattice: &Lattice,
    [baked, sampled]: [&Patch; 2],
    errors: Option<&mut Patch>,
) -> Certificate {
    let (certificate, errors) = (Mutex::new(Certificate::default()), errors.map(Mutex::new));
    source.for_each_block(lattice, baked.window, |block| {
        let part = baked.part(block.window);
        let own_errors = errors.as_ref().map(|_| part.values.iter().map(|sample| sample * 0.0).collect());
        let least = Gap { distance: 2.0 * source.noise(), place: None };
        let mut judge = Worst {
            lattice,
            anchor,
            baked: &part,
            sampled,
            gaps: [least; 2],
            bridged: Gap::default(),
            errors: own_errors,
        };
        let is_bound = overlay(source, lattice, &block, baked.window, &mut judge);

        let [above, below] = judge.gaps.map(|gap| if gap.place.is_some() { gap } else { Gap::default() });
        let bridged = judge.bridged;
        if let Some((errors, values)) = errors.as_ref().zip(judge.errors) {
            lock(errors).merge(&Patch { window: block.window, values }, worse);
        }
        let mut certificate = lock(&certificate);
        *certificate = certificate.union(Certificate { above, below, is_bound, bridged });
    });
    into_inner(certificate)
}

fn worse(a: f32, b: f32) -> f32 {
    if a.is_nan() || (b.abs(), b) > (a.abs(), a) { b } else { a }
}

struct Worst<'a> {
    lattice: &'a Lattice<'a>,
    anchor: Anchor,
    baked: &'a Patch,
    sampled: &'a Patch,
    bridged: Gap,
    /// Above, and below.
    gaps: [Gap; 2],
    errors: Option<Vec<f32>>,
}

impl Judge for Worst<'_> {
    #[inline(always)]
    fn hear<const N: usize>(&mut self, witness: Witness<N>, cut: Cut) {
        let gap = witness.gap(&self.baked.values);
        if (gap > self.gaps[0].distance) | (-gap > self.gaps[1].distance) {
            self.record(witness, cut, gap);
        }
        if let Some(errors) = &mut self.errors {
            witness.corners.into_iter().for_each(|corner| errors[corner] = worse(errors[corner], gap as f32));
        }
    }

    const MINDS_GAPS: bool = true;

    fn see_gap(&mut self, middle: DVec2, area: f64) {
        let (window, cut) = (self.baked.window.within(self.sampled.window), self.lattice.cuts[0]);
        let Area { low, high } = self.lattice.area(window);
        if area < self.bridged.distance || middle.cmplt(low).any() || middle.cmpge(high).any() {
            return;
        }
        let cell @ [i, j] = [0, 1]
            .map(|k| window.first[k] + Ruler::new(self.lattice.lines_of(window)[k]).cell(middle[k]) as u32);
        let (first, diagonal) = (self.lattice.point(cell), cut.diagonal(cell));
        let shares = (middle - first) / (self.lattice.point([i + 1, j + 1]) - first);
        let is_clear_or_ground = |(corners, is_hole): ([u32; 3], bool)| {
            // The corner that the triangle lacks is across the diagonal. A point on that is in both triangles.
            let lacking = 6 - corners.iter().sum::<u32>();
            let is_clear =
                (shares - DVec2::new((lacking % 2).into(), (lacking / 2).into())).abs().element_sum() < 0.999;
            let sample = |corner: u32| {
                self.sampled.values[self.sampled.window.index([i + corner % 2, j + corner / 2])]
            };
            is_clear || (!is_hole && corners.into_iter().all(|corner| !sample(corner).is_nan()))
        };
        if diagonal.triangles().into_iter().zip(cut.holes(cell)).all(is_clear_or_ground) {
            self.bridged = self.bridged.greater(Gap { distance: area, place: Some(self.on_map(middle)) });
        }
    }
}

impl Worst<'_> {
    #[cold]
    fn record<const N: usize>(&mut self, witness: Witness<N>, cut: Cut, gap: f64) {
        let samples = witness.corners.map(|corner| self.baked.window.sample(corner));
        if self.is_ground(&samples, cut) {
            let first = self.lattice.point(samples[0]);
            let offsets = (1..N).map(|k| witness.weights[k] * (self.lattice.point(samples[k]) - first));
            let local = first + offsets.sum::<DVec2>();
            self.gaps[usize::from(gap < 0.0)] = Gap { distance: gap.abs(), place: Some(self.on_map(local)) };
        }
    }

    fn on_map(&self, local: DVec2) -> [f64; 2] {
        (DVec2::from(self.anchor.position()) + local / DVec2::from(self.anchor.scale())).into()
    }

    /// Whether some baked triangle has all these samples. An edge between two holes is no ground.
    fn is_ground(&self, samples: &[[u32; 2]], cut: Cut) -> bool {
        let window = self.baked.window;
        let [columns, rows] = [0, 1].map(|k| {
            samples[0][k].saturating_sub(1).max(window.first[k])..(samples[0][k] + 1).min(window.last[k])
        });
        rows.flat_map(|j| columns.clone().map(move |i| [i, j])).any(|cell @ [i, j]| {
            cut.diagonal(cell).triangles().into_iter().zip(cut.holes(cell)).any(|(corners, is_hole)| {
                let corners = corners.map(|corner| [i + corner % 2, j + corner / 2]);
                let is_whole =
                    corners.iter().all(|&corner| !self.baked.values[window.index(corner)].is_nan());
                is_whole && !is_hole && samples.iter().all(|sample| corners.contains(sample))
            })
        })
    }
}
