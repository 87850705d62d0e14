//! Divides the lattice into districts that overlap, and blends their lifts. They are the same for every tile.

use std::ops::Range;
use std::sync::Mutex;

use super::demands::{Demands, KEPT, greater};
use super::press::Start;
use crate::bake::lattice::{Lattice, Patch, Window};
use crate::bake::source::Source;
use crate::base::{Result, into_inner, lock};

/// In cells. Each district has this many in common with the next, across which its share falls to nothing.
const OVERLAP: u32 = 8;
/// Districts start this far past a multiple of their stride, so that a tile which does not needs few beyond it.
const PHASE: u32 = 2;
/// The start of a district's lifts depends on the cells round it, and those on the caps that the next cells give.
const MARGIN: u32 = 2;
/// About so many demands are held by each thread.
const DEMANDS_AT_ONCE: f64 = 1e6;

/// The districts along one axis.
#[derive(Clone, Copy)]
struct Districts {
    stride: u32,
    /// The lattice's last sample.
    last: u32,
}

impl Districts {
    fn of(source: &Source, lattice: &Lattice) -> [Self; 2] {
        // A tile needs the source of the districts round it.
        let stride = if source.triangles_per_cell(lattice) > 2048.0 { OVERLAP } else { 4 * OVERLAP };
        lattice.whole().last.map(|last| Self { stride, last })
    }

    /// The first starts at the border, and the last ends there.
    fn count(self) -> u32 {
        self.last.saturating_sub(PHASE + OVERLAP).div_ceil(self.stride).max(1)
    }

    fn ends(self, number: u32) -> [u32; 2] {
        let first = if number == 0 { 0 } else { number * self.stride + PHASE };
        [first, ((number + 1) * self.stride + PHASE + OVERLAP).min(self.last)]
    }

    /// The two that a sample may be in, each with its share.
    fn at(self, sample: u32) -> [(u32, f32); 2] {
        let later = (sample.saturating_sub(PHASE) / self.stride).min(self.count() - 1);
        let share =
            if later == 0 { 1.0 } else { ((sample - self.ends(later)[0]) as f32 / OVERLAP as f32).min(1.0) };
        [(later - u32::from(share < 1.0), 1.0 - share), (later, share)]
    }

    fn over(self, first: u32, last: u32) -> Range<u32> {
        self.at(first)[0].0..self.at(last)[1].0 + 1
    }
}

fn window_of(districts: [Districts; 2], [columns, rows]: &[Range<u32>; 2]) -> Window {
    let [across, down] = districts;
    Window {
        first: [across.ends(columns.start)[0], down.ends(rows.start)[0]],
        last: [across.ends(columns.end - 1)[1], down.ends(rows.end - 1)[1]],
    }
}

/// The samples that the fit of a window depends on.
pub fn apron(source: &Source, lattice: &Lattice, window: Window) -> Window {
    let (districts, near) = (Districts::of(source, lattice), window.grown(1).within(lattice.whole()));
    window_of(districts, &[0, 1].map(|k| districts[k].over(near.first[k], near.last[k]))).grown(MARGIN)
}

/// The samples of a window with their lifts, and their caps.
pub fn pressed(
    source: &Source,
    lattice: &Lattice,
    samples: &Patch,
    window: Window,
    sign: f32,
) -> Result<(Patch, Patch)> {
    let districts = Districts::of(source, lattice);
    let [columns, rows] = [0, 1].map(|k| districts[k].over(window.first[k], window.last[k]));
    let per_cell = (4.0 + 2.0 * source.triangles_per_cell(lattice)).min(2.0 * f64::from(KEPT));
    let side = (((DEMANDS_AT_ONCE / per_cell).sqrt() as u32) / districts[0].stride).clamp(1, 8);
    let groups = |all: &Range<u32>| {
        Vec::from_iter(all.clone().step_by(side as usize).map(|first| first..all.end.min(first + side)))
    };
    let (across, down) = (groups(&columns), groups(&rows));
    // Four steps of f32, at the source's greatest height.
    let rounding = greater(source.noise() * 4096.0, 1e-30) as f32;

    let place = |[column, row]: [u32; 2]| {
        (row - rows.start) as usize * columns.len() + (column - columns.start) as usize
    };
    let found = Mutex::new((vec![None; columns.len() * rows.len()], Patch::new(window)?));
    source.for_each(across.len() * down.len(), |number| {
        let group = [across[number % across.len()].clone(), down[number / across.len()].clone()];
        let inner = window_of(districts, &group);
        let around = inner.grown(MARGIN).within(lattice.whole());
        let (demands, own) = (Demands::gather(source, lattice, samples, around, sign), samples.part(around));
        let start = Start::new(&demands, &own);
        for district @ [column, row] in
            group[1].clone().flat_map(|row| group[0].clone().map(move |column| [column, row]))
        {
            let window = window_of(districts, &[column..column + 1, row..row + 1]);
            let lifts = Patch { window, values: start.pressed(window, rounding) };
            lock(&found).0[place(district)] = Some(lifts);
        }
        let caps = own.values.iter().zip(&demands.posts).map(|(&sample, post)| greater(sample, post.cap));
        let caps = Patch { window: around, values: caps.collect() }.part(inner);
        lock(&found).1.merge(&caps, |_, cap| cap);
    });

    let ((lifts, caps), mut near) = (into_inner(found), Patch::new(window)?);
    near.merge(samples, |_, sample| sample);
    let (width, mut sums) = (window.size()[0] as usize, Vec::new());
    let shares = Vec::from_iter((window.first[0]..=window.last[0]).map(|column| districts[0].at(column)));
    let lines = near.values.chunks_mut(width).zip(caps.values.chunks(width));
    for (row, (samples, caps)) in (window.first[1]..).zip(lines) {
        sums.clear();
        sums.resize(width, 0.0);
        for (j, down) in districts[1].at(row).into_iter().filter(|&(_, share)| share > 0.0) {
            for i in columns.clone() {
                let own: &Patch = lifts[place([i, j])].as_ref().expect("every district was pressed");
                let Window { first: [first, _], last: [last, _] } = own.window.within(window);
                let (ours, theirs) = (
                    (first - window.first[0]) as usize..=(last - window.first[0]) as usize,
                    own.window.index([first, row]),
                );
                for ((sum, &[earlier, later]), lift) in
                    sums[ours.clone()].iter_mut().zip(&shares[ours]).zip(&own.values[theirs..])
                {
                    let across = if later.0 == i {
                        later.1
                    } else if earlier.0 == i {
                        earlier.1
                    } else {
                        0.0
                    };
                    *sum += down * across * lift;
                }
            }
        }
        for ((sample, &cap), lift) in samples.iter_mut().zip(caps).zip(&sums) {
            *sample = if *sample + lift > cap { cap } else { *sample + lift };
        }
    }
    Ok((near, caps))
}
