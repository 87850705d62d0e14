//! Moves samples until the baked triangles stay on one side of the source.

use std::sync::Mutex;

use super::lattice::{Cut, Lattice, Patch, Window};
use super::overlay::{Judge, Witness, overlay};
use super::source::Source;
use crate::base::{Result, into_inner, lock};

/// The side of the source's top surface on which the baked triangles stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// Neither: each sample is the source's height there, as [`Terrain::heights`](crate::Terrain::heights) gives it.
    #[default]
    Exact,
    /// Nowhere under it, so that nothing sinks into what is drawn.
    Above,
    /// Nowhere over it, so that nothing floats.
    Below,
}

/// The samples of `window`, each moved by the largest shortfall of the witnesses that it bears on.
///
/// Then every witness has all its corners moved at least as far as it asked, so one pass is enough, in any order.
/// No sample leaves `range`. The `samples` need an apron of one cell.
pub(super) fn moved(
    source: &Source,
    lattice: &Lattice,
    samples: &Patch,
    window: Window,
    fit: Fit,
    range: [f32; 2],
) -> Result<Patch> {
    // Below is above, upside down.
    let (sign, ceiling) = if fit == Fit::Above { (1.0, range[1]) } else { (-1.0, -range[0]) };
    let moved = Mutex::new(Patch::new(window)?);
    source.for_each_block(lattice, samples.window, |block| {
        if (0..2).any(|k| block.window.first[k] > window.last[k] || block.window.last[k] < window.first[k]) {
            return;
        }
        let mut part = samples.part(block.window);
        let lifts = vec![0.0; part.values.len()];
        let mut judge =
            Lifts { samples: &part.values, lifts, sign, ceiling: ceiling.into(), noise: source.noise() };
        overlay(source, lattice, &block, window, &mut judge);
        let (lifts, sign) = (judge.lifts, sign as f32);
        for (sample, lift) in part.values.iter_mut().zip(lifts) {
            let lifted = rounded_up(f64::from(sign * *sample) + lift);
            *sample = sign * if lifted > ceiling { ceiling } else { lifted };
        }
        lock(&moved).merge(&part, |ours, theirs| if sign * ours > sign * theirs { ours } else { theirs });
    });
    Ok(into_inner(moved))
}

/// Gives each missing sample the highest ground that bears on it. Lifting its neighbours instead would raise a wall
/// around every hole.
pub(super) fn fill_rims(source: &Source, lattice: &Lattice, samples: &mut Patch) -> Result<()> {
    let rims = Mutex::new(Patch::new(samples.window)?);
    source.for_each_block(lattice, samples.window, |block| {
        if samples.part(block.window.within(samples.window)).values.iter().any(|sample| sample.is_nan()) {
            let mut highest =
                Highest(Patch { window: block.window, values: vec![f32::NAN; block.window.count()] });
            overlay(source, lattice, &block, samples.window, &mut highest);
            lock(&rims).merge(&highest.0, f32::max);
        }
    });
    samples.merge(&into_inner(rims), |sample, rim| if sample.is_nan() { rim } else { sample });
    Ok(())
}

struct Lifts<'a> {
    samples: &'a [f32],
    lifts: Vec<f64>,
    sign: f64,
    ceiling: f64,
    noise: f64,
}

impl Judge for Lifts<'_> {
    #[inline(always)]
    fn hear<const N: usize>(&mut self, witness: Witness<N>, _: Cut) {
        let shortfall = -self.sign * witness.gap(self.samples);
        let mut lift = std::hint::select_unpredictable(shortfall > self.noise, shortfall, 0.0);
        let heights = witness.corners.map(|corner| self.sign * f64::from(self.samples[corner]));
        if heights.iter().any(|height| height + lift > self.ceiling) {
            lift = self.under_ceiling(witness, heights, lift);
        }
        for corner in witness.corners {
            let most = &mut self.lifts[corner];
            *most = if lift > *most { lift } else { *most };
        }
    }
}

impl Lifts<'_> {
    /// The corners that are still free make up for those that the ceiling stops.
    #[cold]
    fn under_ceiling<const N: usize>(&self, witness: Witness<N>, heights: [f64; N], mut lift: f64) -> f64 {
        for _ in 0..N {
            let (mut shortfall, mut free) = (0.0, 0.0);
            for (weight, height) in witness.weights.into_iter().zip(heights) {
                shortfall += weight * (self.sign * witness.source - (height + lift).min(self.ceiling));
                free += if height + lift < self.ceiling { weight } else { 0.0 };
            }
            if shortfall > self.noise && free > 0.0 {
                lift += shortfall / free;
            }
        }
        lift
    }
}

struct Highest(Patch);

impl Judge for Highest {
    fn hear<const N: usize>(&mut self, witness: Witness<N>, _: Cut) {
        for corner in witness.corners {
            self.0.values[corner] = self.0.values[corner].max(witness.source as f32);
        }
    }
}

#[inline]
fn rounded_up(value: f64) -> f32 {
    let nearest = value as f32;
    std::hint::select_unpredictable(f64::from(nearest) < value, nearest.next_up(), nearest)
}
