//! Lifts samples until no witness lies over the baked triangles.

use std::sync::Mutex;

use super::rounded_up;
use crate::bake::lattice::{Cut, Lattice, Patch, Window};
use crate::bake::overlay::{Judge, Witness, overlay};
use crate::bake::source::Source;
use crate::base::{Result, into_inner, lock};

/// The samples of `window`, each lifted by the largest shortfall of the witnesses that it bears on, but not over its cap.
///
/// Then every witness has all its corners lifted at least as far as it asked, so one pass is enough, in any order.
/// Samples and caps need an apron of one cell.
pub fn lifted(
    source: &Source,
    lattice: &Lattice,
    [samples, caps]: [&Patch; 2],
    window: Window,
    sign: f32,
) -> Result<Patch> {
    let lifted = Mutex::new(Patch::new(window)?);
    source.for_each_block(lattice, samples.window, |block| {
        if (0..2).any(|k| block.window.first[k] > window.last[k] || block.window.last[k] < window.first[k]) {
            return;
        }
        let (mut part, caps) = (samples.part(block.window), caps.part(block.window).values);
        let (lifts, noise) = (vec![0.0; caps.len()], source.noise());
        let mut judge = Lifts { samples: &part.values, caps: &caps, lifts, sign: sign.into(), noise };
        overlay(source, lattice, &block, window, &mut judge);
        let lifts = judge.lifts;
        for ((sample, lift), cap) in part.values.iter_mut().zip(lifts).zip(caps) {
            let lifted = rounded_up(f64::from(*sample) + lift);
            *sample = if lifted > cap { cap } else { lifted };
        }
        lock(&lifted).merge(&part, |ours, theirs| if ours > theirs { ours } else { theirs });
    });
    Ok(into_inner(lifted))
}

/// Gives each missing sample the highest ground that bears on it. Lifting its neighbours instead would raise a wall
/// around every hole.
pub fn fill_rims(source: &Source, lattice: &Lattice, samples: &mut Patch) -> Result<()> {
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
    caps: &'a [f32],
    lifts: Vec<f64>,
    sign: f64,
    noise: f64,
}

impl Judge for Lifts<'_> {
    #[inline(always)]
    fn hear<const N: usize>(&mut self, witness: Witness<N>, _: Cut) {
        let shortfall = -Witness { source: self.sign * witness.source, ..witness }.gap(self.samples);
        if shortfall > self.noise {
            let rooms =
                witness.corners.map(|corner| f64::from(self.caps[corner]) - f64::from(self.samples[corner]));
            let lift = under_caps(witness.weights, rooms, shortfall, self.noise);
            witness.corners.into_iter().for_each(|corner| self.lifts[corner] = self.lifts[corner].max(lift));
        }
    }
}

/// The lift of all corners that makes up for a shortfall. Those that have room make up for those that run out of it.
#[inline]
pub fn under_caps<const N: usize>(weights: [f64; N], rooms: [f64; N], shortfall: f64, noise: f64) -> f64 {
    let mut lift = shortfall;
    for _ in 0..N {
        let (mut left, mut free) = (shortfall, 0.0);
        for (weight, room) in weights.into_iter().zip(rooms) {
            left -= weight * if lift < room { lift } else { room };
            free += if lift < room { weight } else { 0.0 };
        }
        if left <= noise || free <= 0.0 {
            break;
        }
        lift += left / free;
    }
    lift
}

struct Highest(Patch);

impl Judge for Highest {
    fn hear<const N: usize>(&mut self, witness: Witness<N>, _: Cut) {
        for corner in witness.corners {
            self.0.values[corner] = self.0.values[corner].max(witness.source as f32);
        }
    }
}
