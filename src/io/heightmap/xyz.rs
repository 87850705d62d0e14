//! A grid that is listed as points, in any order. Those that it leaves out are holes.

use super::HeightmapOptions;
use super::georeference::{Claim, Georeference};
use super::raster::{self, Grid, Meaning, Raster};
use super::units::Units;
use crate::base::{Count, Error, Result, memory};

/// Of a cell. Files round their coordinates.
const SLACK: f64 = 0.05;
/// Scattered points lie on some very fine lattice too.
const MOST_SAMPLES_FOR_A_POINT: u64 = 64;

/// Evenly spaced.
#[derive(Clone, Copy)]
struct Lines {
    first: f64,
    step: f64,
    count: u64,
}

impl Lines {
    fn through(coordinates: impl Iterator<Item = f64>) -> Option<Self> {
        let mut distinct = Vec::new();
        coordinates.for_each(|at| distinct.extend(Some(at).filter(|at| distinct.last() != Some(at))));
        distinct.sort_unstable_by(f64::total_cmp);
        let (first, span) = (*distinct.first()?, distinct.last()? - distinct.first()?);
        distinct.dedup_by(|later, earlier| *later - *earlier <= 1e-7 * span);
        let gaps = || distinct.windows(2).map(|pair| pair[1] - pair[0]);
        let least = gaps().reduce(f64::min)?;
        let cells: f64 = gaps().map(|gap| (gap / least).round()).sum();
        let lines = Self { first, step: span / cells, count: (cells + 1.0) as u64 };
        let is_on_line = |&at: &f64| ((at - first) / lines.step - lines.index(at) as f64).abs() <= SLACK;
        (lines.step.is_normal() && cells < 1e9 && distinct.iter().all(is_on_line)).then_some(lines)
    }

    fn index(self, coordinate: f64) -> u64 {
        (((coordinate - self.first) / self.step).round() as u64).min(self.count - 1)
    }

    fn last(self) -> f64 {
        self.first + self.step * (self.count - 1) as f64
    }
}

pub struct Lattice<'a> {
    points: &'a [[f64; 3]],
    /// The coordinate that is the height: 2, or 1 in a list whose y is up.
    up: usize,
    lines: [Lines; 2],
}

impl<'a> Lattice<'a> {
    pub fn of(points: &'a [[f64; 3]], up: usize) -> Option<Self> {
        let along = |k: usize| Lines::through(points.iter().map(|point| point[k]));
        let lattice = Self { points, up, lines: [along(0)?, along(3 - up)?] };
        let count = points.len() as u64;
        let shares_lines = lattice.lines.iter().all(|lines| lines.count < count);
        (shares_lines && lattice.samples() <= MOST_SAMPLES_FOR_A_POINT * count).then_some(lattice)
    }

    fn samples(&self) -> u64 {
        self.lines[0].count * self.lines[1].count
    }

    fn index(&self, point: [f64; 3]) -> usize {
        let [across, down] = self.lines;
        (down.index(point[3 - self.up]) * across.count + across.index(point[0])) as usize
    }

    /// Whether three columns of heights would hardly have come out so.
    pub fn is_beyond_chance(&self) -> bool {
        let (points, samples) = (self.points.len() as u64, self.samples());
        let is_dense = (points >= 4 && 4 * points >= 3 * samples) || (points >= 16 && 4 * points >= samples);
        is_dense && {
            let mut is_taken = vec![false; samples as usize];
            self.points.iter().all(|&point| !std::mem::replace(&mut is_taken[self.index(point)], true))
        }
    }

    pub fn read(&self, units: Units, options: &HeightmapOptions) -> Result<Grid> {
        let [across, down] = self.lines;
        let count = raster::sample_count([across.count, down.count])?;
        let mut stored = Vec::new();
        memory::reserve(&mut stored, count, format_args!("{} samples", Count(count)))?;
        stored.resize(count, f64::NAN);
        for &point in self.points {
            let (height, place) = (point[self.up], &mut stored[self.index(point)]);
            if !place.is_nan() && *place != height {
                let [x, y] = [point[0], point[3 - self.up]];
                return Err(Error::input(format!("it has two heights at {x}, {y}: {place} and {height}")));
            }
            *place = height;
        }

        let (mut options, mut claim) = (options.clone(), Claim::none());
        let mut rows: Vec<_> = stored.chunks(across.count as usize).collect();
        if self.up == 2 {
            rows.reverse();
            claim = Claim::new(
                Some(Georeference::new([across.first, down.last()], [across.step, -down.step])),
                units,
            );
        } else {
            let own = options.sidecar.get_or_insert_default();
            own.origin.get_or_insert([across.first, down.first]);
            own.spacing.get_or_insert([across.step, down.step]);
        }
        let mut raster = Raster::new(Meaning { is_single: true, ..Meaning::default() }, &options)?;
        rows.into_iter().try_for_each(|row| raster.extend(row.iter().copied()))?;
        raster.finish([across.count, down.count], claim)
    }
}
