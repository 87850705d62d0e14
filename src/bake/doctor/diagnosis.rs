//! Tries every theory against the observations, and keeps the simplest that explains them.

use super::theory::{Theory, placement};
use crate::base::{Error, Random, Result};
use crate::ground::Ground;
use crate::terrain::Terrain;

/// The search looks at no more observations than this. Those that it keeps are then held to all of them.
const SEARCHED: usize = 2000;
const MOST_RIVALS: usize = 8;
const TRIAL_POINTS: usize = 256;

/// A point of the other software's ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    /// Its two horizontal coordinates, on the map.
    pub map: [f64; 2],
    /// Its height.
    pub height: f64,
}

impl Observation {
    /// Give the numbers as they were printed: their digits say how closely an explanation must fit.
    pub const fn new(map: [f64; 2], height: f64) -> Self {
        Self { map, height }
    }
}

/// A theory, and what it takes to turn its heights into those observed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// How the samples were understood.
    pub theory: Theory,
    /// An observed height is the theory's times this, plus the offset.
    pub scale: f64,
    /// See [`scale`](Self::scale).
    pub offset: f64,
    /// The greatest difference from an observed height.
    pub max_error: f64,
    /// The observation with that error.
    pub worst: [f64; 2],
    /// How many observations lie where it has no ground.
    pub missed: usize,
    /// What the rounding of the observations alone could make of `max_error`.
    precision: f64,
}

/// What [`diagnose`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// If it does not fit, this is the one that comes closest.
    pub best: Explanation,
    /// Whether it explains every observation.
    pub fits: bool,
    /// The error that was allowed.
    pub tolerance: f64,
    /// Others that fit as well, each with a point at which it differs from the best.
    pub rivals: Vec<(Explanation, [f64; 2])>,
}

impl Explanation {
    /// Its height at a point of the map, or `None` where it has no ground.
    pub fn height(&self, terrain: &Terrain, map: [f64; 2]) -> Option<f64> {
        Some(self.theory.height(terrain, map)? * self.scale + self.offset)
    }

    fn faults(&self, plain: &Theory) -> u32 {
        self.theory.faults(plain) + 4 * u32::from(self.offset != 0.0) + 5 * u32::from(self.scale != 1.0)
    }
}

/// A dozen observations inside different cells are enough. Without a tolerance, one is worked out from their digits and
/// from what an engine that keeps 15 bits would add.
///
/// # Errors
/// There is no observation, a number is not finite or is beyond ±10³⁰, or the tolerance is negative.
pub fn diagnose(terrain: &Terrain, observed: &[Observation], tolerance: Option<f64>) -> Result<Diagnosis> {
    let is_usable = |one: &Observation| one.map.iter().chain([&one.height]).all(|value| value.abs() < 1e30);
    match (observed.iter().position(|one| !is_usable(one)), tolerance) {
        _ if observed.is_empty() => Err(Error::input("there are no observations")),
        (Some(index), _) => {
            Err(Error::input(format!("observation {index} is not finite, or is beyond ±1e30")))
        }
        (_, Some(tolerance)) if tolerance.is_nan() || tolerance < 0.0 => {
            Err(Error::input(format!("the tolerance is {tolerance}; it must be at least 0")))
        }
        _ => Ok(search(terrain, observed, tolerance)),
    }
}

fn search(terrain: &Terrain, observed: &[Observation], tolerance: Option<f64>) -> Diagnosis {
    let (judge, plain) = (Judge::new(terrain, observed), Theory::plain(terrain.ground()));
    let some: Vec<_> = observed.iter().copied().step_by(observed.len().div_ceil(SEARCHED)).collect();
    let mut all: Vec<_> =
        Theory::all(terrain.ground()).into_iter().flat_map(|theory| judge.explain(theory, &some)).collect();
    let by_error =
        |a: &Explanation, b: &Explanation| a.missed.cmp(&b.missed).then(a.max_error.total_cmp(&b.max_error));
    all.sort_by(by_error);
    // One is as good as the closest if rounding, or the noise that the closest shows, could explain its error.
    let keep_equals = |all: &mut Vec<Explanation>| {
        let closest = all[0];
        let allowed =
            |other: &Explanation| tolerance.unwrap_or(0.0).max(other.precision).max(1.5 * closest.max_error);
        all.retain(|other| other.missed == closest.missed && other.max_error <= allowed(other));
    };
    keep_equals(&mut all);
    if some.len() < observed.len() {
        all.sort_by_key(|explanation| explanation.faults(&plain));
        all.truncate(4 * MOST_RIVALS);
        all.iter_mut().for_each(|one| {
            *one = judge.measure(
                one.theory,
                [one.scale, one.offset],
                &judge.pairs(one.theory, observed),
                observed.len(),
            )
        });
        all.sort_by(by_error);
        keep_equals(&mut all);
    }

    let allowed = |one: &Explanation| tolerance.unwrap_or(one.precision + judge.slack * one.scale.abs());
    let fits = |one: &Explanation| one.missed == 0 && one.max_error <= allowed(one);
    let closest = all[0];
    all.retain(fits);
    all.sort_by_key(|explanation| explanation.faults(&plain));
    let Some((&best, others)) = all.split_first() else {
        return Diagnosis { best: closest, fits: false, tolerance: allowed(&closest), rivals: Vec::new() };
    };

    let best = judge.shortened(best, observed, allowed(&best));
    let (trials, mut rivals) = (trial_points(terrain, &best.theory), Vec::<(Explanation, _)>::new());
    for other in others {
        let apart = |one: &Explanation| {
            let gap = |&point: &[f64; 2]| {
                Some(((one.height(terrain, point)? - other.height(terrain, point)?).abs(), point))
            };
            let margin =
                4.0 * [one.precision, one.max_error, other.max_error].into_iter().fold(0.0, f64::max);
            trials.iter().filter_map(gap).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(gap, _)| *gap > margin)
        };
        // One that no point can tell from another is the same ground by another name.
        if rivals.len() < MOST_RIVALS
            && let Some((_, point)) = apart(&best)
            && rivals.iter().all(|(rival, _)| apart(rival).is_some())
        {
            rivals.push((*other, point));
        }
    }
    Diagnosis { best, fits: true, tolerance: allowed(&best), rivals }
}

struct Judge<'a> {
    terrain: &'a Terrain,
    /// From the terrain's lowest ground to its highest.
    range: f64,
    /// How far rounding may have moved an observed height, and the terrain's height under an observed point.
    height_rounding: f64,
    terrain_rounding: f64,
    /// What an engine that keeps 15 bits, or a log that rounds positions, may add.
    slack: f64,
}

impl<'a> Judge<'a> {
    fn new(terrain: &'a Terrain, observed: &[Observation]) -> Self {
        let ([low, high], anchor) = (terrain.ground().bounds(), terrain.ground().anchor());
        let ulps = |magnitude: f64| 4.0 * f64::from(f32::EPSILON) * magnitude;
        let tallest = observed.iter().map(|one| one.height.abs()).fold(0.0, f64::max);
        let widest =
            f64::from([low[0], low[2], high[0], high[2]].into_iter().map(f32::abs).fold(0.0, f32::max));
        let (range, steepest) = (f64::from(high[1]) - f64::from(low[1]), steepest(terrain.ground()));
        // Coordinates with few digits were more likely chosen than rounded.
        let drift = last_digit(observed.iter().flat_map(|one| one.map)) * anchor.scale()[1].abs();
        let drift = if drift < 0.02 { drift } else { 0.0 };
        Self {
            terrain,
            range,
            slack: range / 32768.0 + drift * steepest,
            height_rounding: ulps(tallest) + last_digit(observed.iter().map(|one| one.height)),
            terrain_rounding: ulps(low[1].abs().max(high[1].abs()).into()) + ulps(widest) * steepest,
        }
    }

    /// The theory as it is, with an offset, with a scale, and with both, each by least squares.
    fn explain(&self, theory: Theory, observed: &[Observation]) -> Vec<Explanation> {
        let pairs = self.pairs(theory, observed);
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            pairs.iter().map(|(ours, theirs)| of(*ours, theirs.height)).sum::<f64>() / pairs.len() as f64
        };
        let (our_mean, their_mean) = (mean(&|ours, _| ours), mean(&|_, theirs| theirs));
        let ratio = mean(&|ours, theirs| ours * theirs) / mean(&|ours, _| ours * ours);
        let slope = mean(&|ours, theirs| (ours - our_mean) * (theirs - their_mean))
            / mean(&|ours, _| (ours - our_mean).powi(2));
        let fitted = [[1.0, their_mean - our_mean], [ratio, 0.0], [slope, their_mean - slope * our_mean]];
        // A scale that flattens the terrain would explain any level ground.
        let is_sound = |&[scale, offset]: &[f64; 2]| {
            (scale + offset).is_finite()
                && (scale == 1.0 || scale.abs() * self.range > 4.0 * self.height_rounding)
        };
        let measure = |line| self.measure(theory, line, &pairs, observed.len());
        [[1.0, 0.0]].into_iter().chain(fitted.into_iter().filter(is_sound)).map(measure).collect()
    }

    /// With as few digits in its scale and offset as fit about as well.
    fn shortened(&self, best: Explanation, observed: &[Observation], tolerance: f64) -> Explanation {
        let (pairs, allowed) =
            (self.pairs(best.theory, observed), tolerance.min(2.0 * best.max_error + self.height_rounding));
        let rounded = |number: f64, digits: usize| format!("{number:.digits$e}").parse().unwrap_or(number);
        let refitted = |scale: f64| match best.offset {
            0.0 => 0.0,
            _ => {
                pairs.iter().map(|(ours, theirs)| theirs.height - scale * ours).sum::<f64>()
                    / pairs.len() as f64
            }
        };
        let scales = (0..12).map(|digits| rounded(best.scale, digits)).map(|scale| [scale, refitted(scale)]);
        let measure = |line| self.measure(best.theory, line, &pairs, observed.len());
        let shortest = |lines: &mut dyn Iterator<Item = [f64; 2]>| {
            lines.map(measure).find(|one| one.max_error <= allowed)
        };
        let Explanation { scale, offset, .. } = shortest(&mut { scales }).unwrap_or(best);
        shortest(&mut (0..12).map(|digits| [scale, rounded(offset, digits)])).unwrap_or(best)
    }

    /// The theory's height beside each observation, where it has one.
    fn pairs(&self, theory: Theory, observed: &[Observation]) -> Vec<(f64, Observation)> {
        observed.iter().filter_map(|&one| Some((theory.height(self.terrain, one.map)?, one))).collect()
    }

    fn measure(
        &self,
        theory: Theory,
        [scale, offset]: [f64; 2],
        pairs: &[(f64, Observation)],
        count: usize,
    ) -> Explanation {
        let errors =
            pairs.iter().map(|(ours, theirs)| ((ours * scale + offset - theirs.height).abs(), theirs.map));
        let (max_error, worst) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        let precision = self.height_rounding + scale.abs() * self.terrain_rounding;
        Explanation { theory, scale, offset, max_error, worst, missed: count - pairs.len(), precision }
    }
}

/// The unit of the last decimal that any of the numbers was printed with, if they seem to have been rounded.
fn last_digit(numbers: impl Iterator<Item = f64> + Clone) -> f64 {
    let is_multiple =
        |unit: f64| numbers.clone().all(|number| (number / unit - (number / unit).round()).abs() < 1e-4);
    let is_dyadic = numbers.clone().all(|number| (number * 1024.0).fract() == 0.0);
    (1..=8).map(|decimals| 0.1f64.powi(decimals)).find(|&unit| !is_dyadic && is_multiple(unit)).unwrap_or(0.0)
}

/// The greatest slope between neighbouring samples. A mesh is taken to be no steeper than 4.
fn steepest(ground: &Ground) -> f64 {
    let Ground::Grid(field) = ground else { return 4.0 };
    let [width, height] = field.size();
    let slope = |from: [u32; 2], to: [u32; 2]| {
        let (a, b) = (field.vertex(from), field.vertex(to));
        (b[1] - a[1]).abs() / ((b[0] - a[0]) + (b[2] - a[2]))
    };
    let cells = (1..height).flat_map(|j| (1..width).map(move |i| [i, j]));
    cells.map(|[i, j]| slope([i - 1, j], [i, j]).max(slope([i, j - 1], [i, j]))).fold(0.0, f32::max).into()
}

/// Points in cells all over the ground, off their middles and diagonals, and short to type.
fn trial_points(terrain: &Terrain, theory: &Theory) -> Vec<[f64; 2]> {
    let (origin, step, cells) = match terrain.ground() {
        Ground::Grid(field) => (placement(field).0, placement(field).1, theory.cells(field)),
        ground => {
            let [low, high] = ground.bounds().map(|[x, _, z]| ground.anchor().to_map([x, z]));
            (low, [0, 1].map(|k| (high[k] - low[k]) / 64.0), [64.0; 2])
        }
    };
    let mut random = Random(0);
    let mut along = |k: usize, fractions: [f64; 2]| {
        let (cell, fraction) = (random.word() % cells[k] as u64, fractions[random.word() as usize % 2]);
        origin[k] + (cell as f64 + fraction + theory.shift[k]) * step[k]
    };
    (0..TRIAL_POINTS).map(|_| [along(0, [0.375, 0.625]), along(1, [0.25, 0.75])]).collect()
}
